//! Options by name: their values, the presets, and what they come to for a search.

mod config;
mod kind;
pub(crate) mod practical;
mod protocol;
mod spec;
mod strength;
mod table;

use std::collections::BTreeMap;

use config::LeftToTrust;
pub(crate) use config::{Config, Params};
pub use config::{Preset, SearchMode, VetoSchedule};
use engine_core::tunables::Tunable;
pub use kind::OptionKind;
use kind::{Choice, Setting};
pub use protocol::Protocol;
pub use spec::OptionSpec;
pub use table::options;

use crate::Error;

/// The search constants that [`Settings::set`] also takes. They are for tuning: their names and
/// meanings change without notice.
pub fn tunables() -> Vec<Tunable> {
    [
        Params::DECLARED,
        crate::practical::Params::DECLARED,
        mcts::Params::DECLARED,
        alphabeta::Params::DECLARED,
    ]
    .concat()
}

/// The tunables that replace a figure of the engine's own, which 0 leaves in force. Tuning them
/// along with the others would only switch that figure off.
#[doc(hidden)]
pub const OVERRIDES: [&str; 4] = ["tree_trust", "tree_share", "check_share", "playout_cost"];

/// A value for every option. One that has been set outranks the preset's, whichever came first.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    chosen: BTreeMap<&'static str, Setting>,
    config: Config,
}

impl Default for Settings {
    fn default() -> Self {
        let mut settings = Self {
            chosen: BTreeMap::new(),
            config: Config::default(),
        };
        settings.resolve();
        settings
    }
}

/// An option's or a tunable's own spelling and kind. Names are matched in any letter case.
fn declaration(name: &str) -> Result<(&'static str, OptionKind), Error> {
    let options = options().iter().map(|option| (option.name, option.kind));
    let tunables = || {
        tunables()
            .into_iter()
            .map(|tunable| (tunable.name, OptionKind::from(tunable)))
    };
    let named = |(declared, _): &(&str, OptionKind)| declared.eq_ignore_ascii_case(name);
    { options }
        .find(named)
        .or_else(|| tunables().find(named))
        .ok_or_else(|| Error::UnknownOption {
            name: name.to_owned(),
        })
}

impl Settings {
    /// Sets an option or a tunable from text, as UCI's `setoption` does.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let (name, kind) = declaration(name)?;
        let setting = kind.parse(value).ok_or_else(|| Error::BadValue {
            name,
            value: value.to_owned(),
            expected: kind.expectation(),
        })?;
        if name == "OpponentRating" {
            self.chosen.remove("UCI_Opponent");
        }
        self.chosen.insert(name, setting);
        self.resolve();
        Ok(())
    }

    /// The value in force, as text. `None` for an unknown name.
    pub fn get(&self, name: &str) -> Option<String> {
        let (name, kind) = declaration(name).ok()?;
        Some(self.value(name, kind).to_string())
    }

    /// Whether some preset has a value for this option, and nothing outranks it.
    pub fn follows_preset(&self, name: &str) -> bool {
        let mut values = Preset::ALL.iter().flat_map(|preset| preset.values());
        values.any(|(option, _)| *option == name) && !self.chosen.contains_key(name)
    }

    /// Whether a `hybrid` search sets this option by its [`Trust`](crate::Trust) in the tree.
    pub fn follows_trust(&self, name: &str) -> bool {
        let LeftToTrust { veto_margin, guard } = self.config.leaves_to_trust;
        let is = |option: &str| option.eq_ignore_ascii_case(name);
        self.mode() == SearchMode::Hybrid
            && (is("VetoMargin") && veto_margin || is("GuardMargin") && guard)
    }

    pub(crate) fn unset(&mut self, name: &str) {
        self.chosen.remove(name);
        self.resolve();
    }

    /// `SearchMode`, which `UCI_LimitStrength` overrides.
    pub fn mode(&self) -> SearchMode {
        self.config.mode
    }

    /// `Threads`.
    pub fn threads(&self) -> usize {
        self.config.threads
    }

    /// `Hash`.
    pub fn hash_mib(&self) -> usize {
        self.config.hash_mib
    }

    /// `OpponentRating`, which `UCI_Opponent` may have set.
    pub fn opponent_rating(&self) -> u32 {
        self.config.opponent_rating
    }

    /// `PracticalMargin`, even where the mode leaves it without effect.
    pub fn practical_margin(&self) -> u32 {
        let chosen = self.chosen.get("PracticalMargin");
        chosen.map_or(0, |margin| margin.integer() as u32)
    }

    /// The options that are for a front end.
    pub fn protocol(&self) -> &Protocol {
        &self.config.protocol
    }

    /// Whether an option has been set, to any value.
    pub fn is_set(&self, name: &str) -> bool {
        declaration(name).is_ok_and(|(name, _)| self.chosen.contains_key(name))
    }

    pub(crate) fn config(&self) -> &Config {
        &self.config
    }

    /// The user's value, or else the preset's.
    fn given(&self, name: &str, kind: OptionKind) -> Option<Setting> {
        let opponent = self
            .chosen
            .get("UCI_Opponent")
            .filter(|_| name == "OpponentRating");
        if let Some(rating) = opponent.and_then(|text| practical::rating_of(&text.to_string())) {
            return Some(Setting::Integer(rating));
        }
        let preset = self
            .chosen
            .get("Preset")
            .map_or(Preset::default(), Setting::choice);
        self.chosen.get(name).cloned().or_else(|| {
            let (_, value) = preset.values().iter().find(|(option, _)| *option == name)?;
            Some(kind.parse(value).expect("a preset holds valid values"))
        })
    }

    fn value(&self, name: &str, kind: OptionKind) -> Setting {
        self.given(name, kind)
            .unwrap_or_else(|| kind.default_setting())
    }

    fn resolve(&mut self) {
        let mut config = Config::default();
        for option in options() {
            (option.apply)(&mut config, &self.value(option.name, option.kind));
        }
        for tunable in tunables() {
            if let Some(field) = config.tunable(tunable.name) {
                *field = self.value(tunable.name, tunable.into()).integer() as i32;
            }
        }
        if config.analyses {
            (config.limits_strength, config.temperature) = (false, 0.0);
        }
        let is_unset =
            |name| declaration(name).is_ok_and(|(name, kind)| self.given(name, kind).is_none());
        config.leaves_to_trust = LeftToTrust {
            veto_margin: is_unset("VetoMargin"),
            // The blend would undo a draw by lot.
            guard: is_unset("GuardMargin") && config.temperature == 0.0,
        };
        if config.limits_strength {
            strength::limit(&mut config);
        }
        if config.analyses || config.limits_strength || config.mode != SearchMode::Hybrid {
            config.practical_margin = 0;
        } else if config.practical_margin > 0 {
            practical::make_way(&mut config);
        }
        self.config = config;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_unique_and_presets_use_them() {
        let mut names: Vec<String> = options()
            .iter()
            .map(|option| option.name.to_lowercase())
            .collect();
        names.extend(tunables().iter().map(|tunable| tunable.name.to_owned()));
        let count = names.len();
        names.sort();
        names.dedup();
        assert_eq!(names.len(), count);

        for preset in Preset::ALL {
            let mut settings = Settings::default();
            settings.set("Preset", &preset.to_string()).unwrap();
            for (name, value) in preset.values() {
                assert_eq!(settings.get(name).as_deref(), Some(*value));
            }
        }
    }

    #[test]
    fn a_chosen_value_outranks_the_preset_in_either_order() {
        for order in [
            [("Preset", "published"), ("VetoSchedule", "lazy")],
            [("vetoschedule", "LAZY"), ("Preset", "published")],
        ] {
            let mut settings = Settings::default();
            order
                .iter()
                .for_each(|(name, value)| settings.set(name, value).unwrap());
            assert_eq!(settings.config().schedule, VetoSchedule::Lazy);
            assert_eq!(settings.config().guard_margin, None);
        }
    }

    #[test]
    fn bad_names_and_values_are_named_and_change_nothing() {
        let mut settings = Settings::default();
        for (name, value, cause) in [
            ("VetoMargn", "30", "unknown option VetoMargn"),
            ("Threads", "0", "from 1 to"),
            ("Hash", "big", "a whole number"),
            ("SearchMode", "minimax", "hybrid, mcts, alphabeta"),
            ("CPuct", "NaN", "a number from"),
            ("Ponder", "maybe", "true or false"),
            ("Device", "tpu", "cuda:N"),
            ("tree_share", "101", "to 100"),
        ] {
            let error = settings.set(name, value).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
        assert_eq!(settings, Settings::default());
    }
}
