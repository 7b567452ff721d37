//! The position's own score, where the root search's is not that.
//!
//! A draw ends the game, and with it the mistakes that a person has yet to make, so the root search
//! counts one as a loss of up to the margin, and when behind it counts trades as a part of that. A
//! shallower search beside it has no such contempt.

use engine_core::value::{self, Value};

/// That search goes this much less deep, and is repeated after every second depth.
const LAG: u32 = 2;
/// By so much the two searches may differ with no cause but their depths.
const DISAGREEMENT: Value = 100 * value::UNITS_PER_CENTIPAWN;

#[derive(Default)]
pub(crate) struct Objective {
    /// What a draw costs in the root search.
    contempt: Value,
    /// That of the last search that was handed out.
    depth: u32,
    value: Option<Value>,
    is_busy: bool,
}

impl Objective {
    pub(crate) fn new(contempt: Value) -> Self {
        Self {
            contempt,
            ..Self::default()
        }
    }

    /// A score above zero owes nothing to draws or trades, and nor does a proof.
    fn may_differ(&self, root: Value) -> bool {
        self.contempt != 0 && root <= value::DRAW && !value::is_decisive(root)
    }

    /// The depth of the search that is due, whose result is to be handed to [`Objective::record`].
    pub(super) fn take_job(&mut self, root: Value, root_depth: u32) -> Option<u32> {
        let depth = root_depth.saturating_sub(LAG);
        let is_due = self.may_differ(root) && !self.is_busy && depth >= self.depth + 2;
        is_due.then(|| {
            (self.depth, self.is_busy) = (depth, true);
            depth
        })
    }

    /// `None` if it was cut short.
    pub(crate) fn record(&mut self, value: Option<Value>) {
        self.is_busy = false;
        self.value = value.or(self.value);
    }

    /// Whether a score of the root search's comes from a line that repeats or dies.
    pub(super) fn is_draw(&self, value: Value) -> bool {
        value == value::DRAW - self.contempt
    }

    /// The position's own score, if it is known. `root` is the root search's.
    fn known(&self, root: Value) -> Option<Value> {
        if !self.may_differ(root) {
            return Some(root);
        }
        if self.is_draw(root) {
            return Some(value::DRAW);
        }
        // Far more than the contempt can explain means that the deeper search has seen something.
        let most = self.ceiling(root);
        let own = self.value.filter(|&own| own <= most + DISAGREEMENT)?;
        Some(own.clamp(root, most))
    }

    fn ceiling(&self, root: Value) -> Value {
        value::DRAW.min(root + self.contempt)
    }

    /// The score to report, which errs low while it is not known.
    pub(crate) fn value(&self, root: Value) -> Value {
        self.known(root).unwrap_or(root)
    }

    /// The score that the margin is counted from, which errs high.
    pub(super) fn standard(&self, root: Value) -> Value {
        self.known(root).unwrap_or_else(|| self.ceiling(root))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shallower_search_explains_no_more_than_the_contempt() {
        for (root, own, reported, standard) in [
            (-300, Some(0), 0, 0),
            (-300, Some(15), 0, 0),
            (-300, Some(-80), -80, -80),
            (-300, Some(-350), -300, -300),
            (-300, None, -300, 0),
            (-470, Some(780), -470, 0),
            (-900, Some(0), -900, -400),
            (-500, None, 0, 0),
            (40, Some(0), 40, 40),
        ] {
            let mut objective = Objective::new(500);
            objective.record(own);
            let found = (objective.value(root), objective.standard(root));
            assert_eq!(found, (reported, standard), "{root} {own:?}");
        }
    }
}
