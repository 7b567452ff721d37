//! A player as it is written on the command line: `name=tight,VetoMargin=30`.

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use crate::lab::Handicap;

/// What a first word with no `=` stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BareWord {
    SearchMode,
    Command,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spec {
    pub name: String,
    /// The program and its arguments. Empty for the built-in Tribune.
    pub command: Vec<String>,
    pub odds: Option<f64>,
    pub playouts: Option<u64>,
    pub without: Option<Handicap>,
    pub options: Vec<(String, String)>,
}

impl Spec {
    pub fn parse(text: &str, bare: BareWord) -> Result<Self> {
        Self::from_items(items(text), bare)
            .with_context(|| format!("cannot read the player {text:?}"))
    }

    fn from_items(items: Vec<String>, bare: BareWord) -> Result<Self> {
        let mut spec = Self::default();
        let (mut program, mut name, mut described) = (None, None, Vec::new());
        for item in &items {
            ensure!(
                !item.is_empty() && !item.contains(char::is_control),
                "it is empty or holds a control character"
            );
            let (key, value) = match (item.split_once('='), bare) {
                (Some((key, value)), _) => (key.trim(), value.trim()),
                (None, _) if item == "default" => continue,
                (None, BareWord::SearchMode) => ("SearchMode", item.as_str()),
                (None, BareWord::Command) => ("cmd", item.as_str()),
            };
            match key {
                "name" if name.is_some() => bail!("name is set twice"),
                "odds" if spec.odds.is_some() => bail!("odds is set twice"),
                "name" => name = Some(value.to_owned()).filter(|name| !name.is_empty()),
                "cmd" => {
                    ensure!(
                        program.replace(value.to_owned()).is_none(),
                        "it names two programs"
                    );
                    described.push(value.rsplit(['/', '\\']).next().unwrap_or(value));
                }
                "arg" => spec.command.push(value.to_owned()),
                "odds" => {
                    let odds = value
                        .parse()
                        .ok()
                        .filter(|odds| (0.001..=1000.0).contains(odds));
                    spec.odds = Some(odds.context("odds is a factor from 0.001 to 1000")?);
                    described.push(item);
                }
                "playouts" => {
                    let count = value.parse().ok().filter(|&count| count > 0);
                    let count = count.context("playouts is a whole number above 0")?;
                    ensure!(
                        spec.playouts.replace(count).is_none(),
                        "playouts is set twice"
                    );
                    described.push(item);
                }
                "without" => {
                    let man = Handicap::from_str(value, true).ok();
                    let man = man.context("without is knight, bishop, rook or queen")?;
                    ensure!(spec.without.replace(man).is_none(), "without is set twice");
                    described.push(item);
                }
                _ if spec.option(key).is_some() => bail!("{key} is set twice"),
                _ => {
                    spec.options.push((key.to_owned(), value.to_owned()));
                    described.push(item);
                }
            }
        }
        ensure!(
            program.is_some() || spec.command.is_empty(),
            "arg needs cmd"
        );
        spec.command.splice(0..0, program);
        spec.name = name.unwrap_or_else(|| {
            if described.is_empty() {
                "default".to_owned()
            } else {
                described.join(",")
            }
        });
        Ok(spec)
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        let found = self
            .options
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// Its program and options as items of a player, without the options named.
    pub fn items_without(&self, names: &[&str]) -> Vec<String> {
        let keys = std::iter::once("cmd").chain(std::iter::repeat("arg"));
        let command = keys
            .zip(&self.command)
            .map(|(key, word)| format!("{key}={word}"));
        let mut options: Vec<String> = self
            .options
            .iter()
            .filter(|(key, _)| !names.iter().any(|name| key.eq_ignore_ascii_case(name)))
            .map(|(key, value)| format!("{key}={value}"))
            .collect();
        options.sort();
        command.chain(options).collect()
    }

    /// The same player with one option changed.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.options
            .retain(|(key, _)| !key.eq_ignore_ascii_case(name));
        self.options.push((name.to_owned(), value.to_owned()));
        self
    }
}

/// The value of an option or an argument may hold commas, unless a `=` follows them.
fn items(text: &str) -> Vec<String> {
    let takes_commas = |item: &str| {
        item.split_once('=').is_some_and(|(key, _)| {
            !["name", "cmd", "odds", "playouts", "without"].contains(&key.trim())
        })
    };
    let mut items: Vec<String> = Vec::new();
    for part in text.split(',') {
        match items.last_mut() {
            Some(last) if !part.contains('=') && takes_commas(last) => {
                *last = format!("{last},{part}")
            }
            _ => items.push(part.trim().to_owned()),
        }
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_takes_arguments_options_and_odds() {
        let spec = Spec::parse(
            "bin/lc0,arg=--x=1,Move Overhead=5,Path=a,b,odds=2",
            BareWord::Command,
        )
        .unwrap();
        assert_eq!(spec.name, "lc0,Move Overhead=5,Path=a,b,odds=2");
        assert_eq!(spec.command, ["bin/lc0", "--x=1"]);
        assert_eq!((spec.option("path"), spec.odds), (Some("a,b"), Some(2.0)));
    }

    #[test]
    fn a_name_or_a_program_swallows_nothing() {
        let spec = Spec::parse("name=sf,stockfish", BareWord::Command).unwrap();
        assert_eq!(spec.name, "sf");
        assert_eq!(spec.command, ["stockfish"]);
        assert!(Spec::parse("cmd=stockfish,Hash16", BareWord::Command).is_err());
    }

    #[test]
    fn slips_are_refused() {
        for text in [
            "",
            "A=1,a=2",
            "mcts,SearchMode=hybrid",
            "odds=0",
            "playouts=0",
            "without=king",
            "arg=x",
            "A=1\nquit",
        ] {
            assert!(Spec::parse(text, BareWord::SearchMode).is_err(), "{text}");
        }
    }
}
