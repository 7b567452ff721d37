//! Keeping the options for play out of analysis.

use crate::{Error, Searcher, Settings};

/// These make the engine choose a move other than its best, which analysis would take for the best.
const PLAYING_OPTIONS: [&str; 4] = [
    "VetoShadow",
    "Temperature",
    "PracticalMargin",
    "UCI_LimitStrength",
];

impl Searcher {
    /// The options that are set but that analysis does without, with their values.
    pub fn playing_options(&self) -> Vec<(&'static str, String)> {
        let defaults = Settings::default();
        let changed = |name| {
            let value = self.settings.get(name)?;
            (Some(&value) != defaults.get(name).as_ref()).then_some((name, value))
        };
        PLAYING_OPTIONS.into_iter().filter_map(changed).collect()
    }

    pub(super) fn without_playing_options<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let set_aside = self.playing_options();
        self.is_analysing = true;
        let result = set_aside
            .iter()
            .try_for_each(|(name, _)| self.unset_option(name))
            .and_then(|()| work(self));
        self.is_analysing = false;
        for (name, value) in set_aside {
            self.set_option(name, &value)?;
        }
        result
    }
}
