//! The nets that the engine and the analysis commands use while their options are empty.
//!
//! Each option's default is a file such as `EvalFile.default`, beside the nets, that holds a name.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};
use engine_core::output::{Destination, Kind};
use hybrid::Builder;
use hybrid::catalogue::{self, Entry, NO_DEFAULTS_VARIABLE, Slot};

use crate::openbench;
use crate::wording::note;

/// Why this run takes no defaults, if it takes none.
pub fn obstacle() -> Option<String> {
    if openbench::IS_ITS_BUILD {
        return Some("this program was built for OpenBench".to_owned());
    }
    env::var_os(NO_DEFAULTS_VARIABLE)
        .filter(|value| !value.is_empty())
        .map(|_| format!("{NO_DEFAULTS_VARIABLE} is set"))
}

pub fn offer(builder: Builder) -> Builder {
    let slots = Slot::ALL.into_iter().filter(|_| obstacle().is_none());
    slots.filter_map(get).fold(builder, Builder::default_net)
}

fn path(slot: Slot) -> Result<PathBuf> {
    Ok(catalogue::folder()?.join(format!("{}.default", slot.option())))
}

/// A file that makes no sense gets a warning, and counts as none.
pub fn get(slot: Slot) -> Option<&'static Entry> {
    let path = path(slot).ok()?;
    let cause = match fs::read_to_string(&path) {
        Ok(name) => match catalogue::find(name.trim()) {
            Some(entry) if entry.slot == slot => return Some(entry),
            _ => format!("it names no net for {}", slot.option()),
        },
        Err(error) if error.kind() == ErrorKind::NotFound => return None,
        Err(error) => error.to_string(),
    };
    note(format_args!(
        "warning: {} is ignored: {cause}",
        path.display()
    ));
    None
}

/// With no entry, goes back to the embedded net.
pub fn set(slot: Slot, entry: Option<&Entry>) -> Result<()> {
    let path = path(slot)?;
    match entry {
        Some(entry) => Ok(Destination::new(&path, Kind::OWN)?.write(format!("{}\n", entry.name))?),
        None => match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("cannot remove {}", path.display())),
        },
    }
}
