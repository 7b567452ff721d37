//! `tribune nets`: the catalogue of public nets, and the only code that uses the network.

mod check;
pub mod defaults;
mod fetch;
mod list;
mod transfer;

use anyhow::{Context, Result, anyhow};
use hybrid::Settings;
use hybrid::catalogue::{self, EMBEDDED, Entry, Slot};

use self::fetch::Fetcher;
use crate::output;
use crate::wording::note;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Shows the public nets, and which of them are here
    List,
    /// Fetches nets; with no name, the strongest for this machine, which become the default
    Get {
        /// Names from `tribune nets list`
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// A web folder that has the files under their own names, in place of the makers' addresses; may be repeated
        #[arg(long = "mirror", value_name = "URL")]
        mirrors: Vec<String>,
    },
    /// Makes a fetched net the default
    Use {
        /// A name from `tribune nets list`, or `embedded` to go back to both embedded nets
        name: String,
    },
}

pub fn run(command: &Command, settings: &Settings) -> Result<()> {
    let text = match command {
        Command::List => format!("{}\n{}", list::table()?, describe_defaults()),
        Command::Get { names, mirrors } if names.is_empty() => get_strongest(settings, mirrors)?,
        Command::Get { names, mirrors } => {
            let entries = names.iter().map(|name| find(name));
            let entries = entries.collect::<Result<Vec<_>>>()?;
            let fetcher = Fetcher::new(mirrors)?;
            entries.iter().try_for_each(|entry| fetcher.get(entry))?;
            let lines = entries.into_iter().map(how_to_use);
            lines.collect::<Vec<_>>().join("\n")
        }
        Command::Use { name } if catalogue::is_embedded(name) => {
            Slot::ALL
                .into_iter()
                .try_for_each(|slot| defaults::set(slot, None))?;
            describe_defaults()
        }
        Command::Use { name } => make_default(find(name)?)?,
    };
    output::result(&text).context("cannot write the result")
}

fn find(name: &str) -> Result<&'static Entry> {
    catalogue::find(name)
        .with_context(|| format!("no net is called {name}: `tribune nets list` shows the names"))
}

fn how_to_use(entry: &Entry) -> String {
    let (name, option) = (entry.name, entry.slot.option());
    if defaults::get(entry.slot) == Some(entry) {
        format!("{name} is the default {option}.")
    } else {
        format!("Set {option} to {name} to use it. `tribune nets use {name}` makes it the default.")
    }
}

fn make_default(entry: &Entry) -> Result<String> {
    let name = entry.name;
    let path = entry.fetched_for(entry.slot);
    let path = path.map_err(|cause| anyhow!("{cause}"))?;
    check::is_sound(entry, &path).map_err(|flaw| match flaw.is_damage {
        true => anyhow!("{name} is damaged: {flaw}; `tribune nets get {name}` replaces it"),
        false => anyhow!("{name} cannot be used: {flaw}"),
    })?;
    defaults::set(entry.slot, Some(entry))?;
    if entry.needs_gpu {
        note(format_args!("{name} is passed over where no GPU runs it"));
    }
    Ok(describe_defaults())
}

/// Each net becomes the default as it arrives. An option that gets none goes back to its embedded net.
fn get_strongest(settings: &Settings, mirrors: &[String]) -> Result<String> {
    let (entries, fetcher) = (catalogue::strongest(settings)?, Fetcher::new(mirrors)?);
    for slot in Slot::ALL {
        let entry = entries.iter().copied().find(|entry| entry.slot == slot);
        if let Some(entry) = entry {
            fetcher.get(entry)?;
        }
        let replaced = defaults::get(slot).filter(|&old| Some(old) != entry);
        defaults::set(slot, entry)?;
        if let Some(Entry { name, .. }) = replaced {
            note(format_args!(
                "{name} is no longer the default: `tribune nets use {name}` brings it back"
            ));
        }
    }
    Ok(describe_defaults())
}

fn describe_defaults() -> String {
    let entries = Slot::ALL.map(defaults::get);
    let [eval, weights] = entries.map(|entry| entry.map_or(EMBEDDED, |entry| entry.name));
    let advice = match defaults::obstacle() {
        _ if entries == [None, None] => {
            "`tribune nets get` fetches the strongest for this machine.".to_owned()
        }
        Some(cause) => format!("They are not used here, since {cause}."),
        None => "`tribune nets use embedded` goes back to the embedded nets.".to_owned(),
    };
    format!("The defaults are EvalFile {eval} and WeightsFile {weights}.\n{advice}")
}
