//! The veto rule, applied to exact scores.

use engine_core::Score;
use engine_core::value::{self, UNITS_PER_CENTIPAWN, Value};
use mcts::PackedVerdict;

use crate::Trust;
use crate::settings::Config;
use crate::vetoes::rule;

/// A proven win has no margin below it, so moves are measured against this many centipawns: one
/// that keeps so great a lead is not refuted.
const WON_CENTIPAWNS: i32 = 1000;

/// The least that a move may score. There is none where even the best move is proven to lose.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bar(pub(super) Option<Score>);

impl Bar {
    /// Below this a move is vetoed or refuted. `trust` is the search's, in `hybrid` mode.
    pub(super) fn of_vetoes(config: &Config, trust: Option<Trust>, best: Value) -> Self {
        Self::new(
            config,
            best,
            trust.map_or(config.veto_margin, |trust| trust.veto_margin),
        )
    }

    /// Below this the tree's move is not played.
    pub(super) fn of_guard(config: &Config, trust: Option<Trust>, best: Value) -> Self {
        match trust.and_then(|trust| Some(trust.guard_margin?.min(trust.veto_margin))) {
            Some(margin) => Self::new(config, best, margin),
            None => Self::of_vetoes(config, trust, best),
        }
    }

    fn new(config: &Config, best: Value, margin: i32) -> Self {
        let reference = if value::is_decisive(best) {
            (best > 0).then(|| value::from_centipawns(WON_CENTIPAWNS))
        } else {
            Some(best)
        };
        Self::at(reference.map(|best| rule::bar(config, best, margin)))
    }

    /// Rounds up, which changes nothing for scores in whole centipawns.
    pub(super) fn at(bar: Option<Value>) -> Self {
        Self(bar.map(|bar| Score::Centipawns(-(-bar).div_euclid(UNITS_PER_CENTIPAWN))))
    }

    /// Whether a move that scores at most `value` falls short.
    pub(super) fn stops(self, value: Value) -> bool {
        let verdict = PackedVerdict {
            upper: value as i16,
            ..PackedVerdict::NONE
        };
        self.0.is_some_and(|bar| verdict.fails(bar.to_value()))
    }
}
