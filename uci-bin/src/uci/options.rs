//! `setoption`, with the habits of GUIs allowed for.

use std::collections::BTreeMap;

use hybrid::{Error, Searcher};

use super::declared::Declared;
use super::log;
use crate::output;

/// Nibbler sends these, declared or not, to an engine that its user has marked as Leela-like, and
/// would show the user an error for each.
const IGNORED_LC0_OPTIONS: [&str; 3] = ["LogLiveStats", "ScoreType", "SmartPruningFactor"];
const LC0_OVERHEAD: &str = "MoveOverheadMs";

#[derive(Clone, Copy, PartialEq)]
enum Sent {
    Nothing,
    OnlyItsDefault,
    AnotherValue,
}

pub struct Options {
    pub declared: Declared,
    /// The declared options that a preset may set.
    preset_options: Vec<(&'static str, Sent)>,
    /// By option, the errors that leave another net or device in use than the user asked for.
    unmet: BTreeMap<String, String>,
    is_reminder_due: bool,
}

impl Options {
    pub fn new(declared: Declared) -> Self {
        let names = declared.options.iter().map(|&(name, _)| name);
        let preset_options = names.filter(|name| declared.defaults.follows_preset(name));
        Self {
            preset_options: preset_options.map(|name| (name, Sent::Nothing)).collect(),
            declared,
            unmet: BTreeMap::new(),
            is_reminder_due: false,
        }
    }

    pub fn set(&mut self, searcher: &mut Searcher, name: &str, value: &str) {
        let is_named = |option: &str| option.eq_ignore_ascii_case(name);
        if is_named(LC0_OVERHEAD) {
            return self.set(searcher, "Move Overhead", value);
        }
        if IGNORED_LC0_OPTIONS.into_iter().any(is_named) {
            return output::info_string(format_args!("Lc0's option {name} has no effect here"));
        }
        if is_named(log::OPTION)
            && let Err(cause) = switch_log(searcher, value)
        {
            return output::error(cause);
        }
        let result = searcher
            .set_option(name, value)
            .and_then(|()| self.spare_preset(searcher, name));
        searcher
            .take_notes()
            .into_iter()
            .for_each(output::info_string);
        match result {
            Ok(()) => drop(self.unmet.remove(&name.to_lowercase())),
            Err(error) => {
                output::error(&error);
                if matches!(error, Error::Net { .. } | Error::Device { .. }) {
                    self.unmet.insert(name.to_lowercase(), error.to_string());
                    self.is_reminder_due = true;
                }
            }
        }
    }

    /// Some GUIs resend every default, which must not undo a preset. They give themselves away by
    /// sending all of the options that presets set, and then a mere default counts as not sent.
    fn spare_preset(&mut self, searcher: &mut Searcher, name: &str) -> Result<(), Error> {
        let mut options = self.preset_options.iter_mut();
        let Some((_, sent)) = options.find(|(option, _)| option.eq_ignore_ascii_case(name)) else {
            return Ok(());
        };
        let defaults = &self.declared.defaults;
        let is_default = searcher.settings().get(name) == defaults.get(name);
        *sent = if is_default && *sent != Sent::AnotherValue {
            Sent::OnlyItsDefault
        } else {
            Sent::AnotherValue
        };
        if self
            .preset_options
            .iter()
            .any(|&(_, sent)| sent == Sent::Nothing)
        {
            return Ok(());
        }
        for &(option, _) in self
            .preset_options
            .iter()
            .filter(|(_, sent)| *sent == Sent::OnlyItsDefault)
        {
            let before = searcher.settings().get(option);
            let followed_trust = searcher.settings().follows_trust(option);
            searcher.unset_option(option)?;
            if searcher.settings().follows_trust(option) && !followed_trust {
                output::info_string(format_args!(
                    "{option} is left to trust; to fix it at its default, send another value first"
                ));
            }
            if let Some(kept) = searcher
                .settings()
                .get(option)
                .filter(|kept| Some(kept) != before.as_ref())
            {
                output::info_string(format_args!(
                    "{option} stays at the preset's {kept}; to override it with the default, send another value first"
                ));
            }
        }
        Ok(())
    }

    pub fn new_game(&mut self) {
        self.is_reminder_due = true;
    }

    /// Many clients show only what comes during a search, so a net that failed is named again at
    /// the first search of each game.
    pub fn remind(&mut self) {
        if std::mem::take(&mut self.is_reminder_due) {
            for cause in self.unmet.values() {
                output::error(format_args!("{cause}; the earlier setting is still in use"));
            }
        }
    }
}

fn switch_log(searcher: &Searcher, value: &str) -> Result<(), String> {
    let mut settings = searcher.settings().clone();
    settings
        .set(log::OPTION, value)
        .map_err(|error| error.to_string())?;
    match &settings.protocol().log_file {
        path if *path == searcher.settings().protocol().log_file => Ok(()),
        path => log::open(path),
    }
}
