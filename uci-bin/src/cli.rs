//! The command line. Its options come from the same table as the UCI ones.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Subcommand};
use hybrid::{OptionKind, Settings};

use crate::{analyse, annotate, nets, prepare};

pub struct Invocation {
    pub action: Action,
    pub settings: Settings,
    pub show_tunables: bool,
}

pub enum Action {
    /// With a script, runs those commands and does not read standard input.
    Uci {
        script: Vec<String>,
    },
    Analyse(analyse::Args),
    Annotate(annotate::Args),
    Bench,
    Nets(nets::Command),
    OptionReference,
    Prepare(prepare::Args),
    Spsa,
}

/// `SearchMode` as `search-mode`, `UCI_ShowWDL` as `uci-show-wdl`.
pub fn flag_name(option: &str) -> String {
    let mut flag = String::new();
    let mut after_word = false;
    for letter in option.chars() {
        if letter.is_ascii_uppercase() && after_word {
            flag.push('-');
        }
        after_word = letter.is_ascii_lowercase() || letter.is_ascii_digit();
        flag.push(if letter.is_ascii_alphanumeric() {
            letter.to_ascii_lowercase()
        } else {
            '-'
        });
    }
    flag
}

fn option_argument(name: &'static str) -> Arg {
    let flag = flag_name(name);
    let mut aliases = vec![name.to_owned(), name.to_lowercase()];
    aliases.dedup();
    aliases.retain(|alias| *alias != flag);
    Arg::new(name)
        .visible_aliases((name == "OpponentRating").then_some("rating"))
        .long(flag)
        .aliases(aliases)
        .value_name("VALUE")
        .allow_negative_numbers(true)
        .global(true)
}

fn valued_options() -> impl Iterator<Item = &'static hybrid::OptionSpec> {
    hybrid::options()
        .iter()
        .filter(|option| option.kind != OptionKind::Button)
}

fn command() -> Command {
    let options = valued_options().map(|option| {
        option_argument(option.name)
            .help(option.help)
            .help_heading("Engine options")
    });
    let tunables = hybrid::tunables()
        .into_iter()
        .map(|tunable| option_argument(tunable.name).hide(true));
    Command::new("tribune")
        .version(env!("CARGO_PKG_VERSION"))
        .about("A chess engine: an Lc0-style tree search with alpha-beta vetoes")
        .after_help(
            "With no command it speaks UCI on standard input and output. Other arguments are run as \
             UCI commands, as in: tribune \"position startpos moves e2e4\" \"go depth 12\"",
        )
        .args_override_self(true)
        .allow_external_subcommands(true)
        .external_subcommand_value_parser(clap::value_parser!(String))
        .subcommand(
            analyse::Args::augment_args(Command::new("analyse"))
                .alias("analyze")
                .about("Shows a position's candidate moves, and why each is or is not played")
                .after_help("With no limit it takes 5 s, or 1,000 playouts with --tree or --compare."),
        )
        .subcommand(
            annotate::Args::augment_args(Command::new("annotate"))
                .about("Writes games back with scores, marks and their reasons, refutations and traps")
                .after_help("With no limit it takes 300 ms a position. Threads defaults to every core, and --rating to each player's Elo tag."),
        )
        .subcommand(
            prepare::Args::augment_args(Command::new("prepare"))
                .about("Writes an opening repertoire against people of a rating, as PGN")
                .after_help("--rating is the opponents'. --practical-margin is what a line may risk, here 130 by default."),
        )
        .subcommand(
            nets::Command::augment_subcommands(Command::new("nets"))
                .about("Lists and fetches public nets, and chooses the default ones")
                .subcommand_required(true)
                .arg_required_else_help(true),
        )
        .subcommand(Command::new("bench").about("Does fixed, reproducible work and prints `N nodes M nps`"))
        .subcommand(Command::new("spsa").about("Lists the search's internal constants for OpenBench's SPSA"))
        .subcommand(Command::new("option-reference").hide(true))
        .arg(
            Arg::new("show-tunables")
                .long("show-tunables")
                .action(ArgAction::SetTrue)
                .help("Lists the search's internal constants as UCI options too"),
        )
        .args(options)
        .args(tunables)
}

fn script(first: &str, rest: &ArgMatches) -> Vec<String> {
    let rest = rest
        .get_many::<String>("")
        .into_iter()
        .flatten()
        .map(String::as_str);
    let words: Vec<&str> = [first].into_iter().chain(rest).collect();
    if words.iter().any(|word| word.contains(' ')) {
        words.into_iter().map(str::to_owned).collect()
    } else {
        vec![words.join(" ")]
    }
}

fn arguments<T: FromArgMatches>(given: &ArgMatches) -> T {
    T::from_arg_matches(given).unwrap_or_else(|error| error.exit())
}

pub fn parse() -> Result<Invocation, hybrid::Error> {
    let matches = command().get_matches();
    let names = valued_options()
        .map(|option| option.name)
        .chain(hybrid::tunables().into_iter().map(|tunable| tunable.name));
    let mut settings = Settings::default();
    for name in names {
        if let Some(value) = matches.get_one::<String>(name) {
            settings.set(name, value)?;
        }
    }
    let action = match matches.subcommand() {
        None => Action::Uci { script: Vec::new() },
        Some(("analyse", given)) => Action::Analyse(arguments(given)),
        Some(("annotate", given)) => Action::Annotate(arguments(given)),
        Some(("bench", _)) => Action::Bench,
        Some(("nets", given)) => Action::Nets(arguments(given)),
        Some(("prepare", given)) => Action::Prepare(arguments(given)),
        Some(("spsa", _)) => Action::Spsa,
        Some(("option-reference", _)) => Action::OptionReference,
        Some((first, rest)) => Action::Uci {
            script: script(first, rest),
        },
    };
    Ok(Invocation {
        action,
        settings,
        show_tunables: matches.get_flag("show-tunables") || crate::openbench::IS_ITS_BUILD,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_taken_under_their_flag_and_their_uci_name() {
        command().debug_assert();
        for spelling in [
            "--move-overhead=30",
            "--Move Overhead=30",
            "--move overhead=30",
        ] {
            let matches = command().get_matches_from(["tribune", spelling]);
            assert_eq!(matches.get_one::<String>("Move Overhead").unwrap(), "30");
        }
        assert_eq!(
            ["UCI_ShowWDL", "MultiPV", "CPuct"].map(flag_name),
            ["uci-show-wdl", "multi-pv", "cpuct"]
        );
    }
}
