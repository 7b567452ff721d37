//! What a leaf is worth against a person.

use std::sync::LazyLock;

use engine_core::value::{self, UNITS_PER_CENTIPAWN, Value};
use engine_core::{Color, Position, Wdl};

use super::Params;

/// A greater lead is no surer. A mate counts as more, and for less the further off it is, since a
/// person may not see it.
const GREATEST_LEAD: f32 = 1_500.0;
const MATE_LEAD: f32 = 2_500.0;
const LEAD_LOST_PER_PLY: f32 = 60.0;
/// The model is never taken to be surer than this.
const SUREST: f32 = 0.99;

static FULL_BOARD: LazyLock<f32> = LazyLock::new(|| material(&Position::default()));

fn material(position: &Position) -> f32 {
    let [white, black] = Color::ALL.map(|side| alphabeta::material(position, side));
    (white + black) as f32
}

/// A position in which it is our move.
pub(super) struct Leaf<'a> {
    pub(super) position: &'a Position,
    /// Alpha-beta's.
    pub(super) value: Value,
    /// How games between people end from here.
    pub(super) instinct: Wdl,
}

// `libm` gives the same bits on every CPU, which reproducible searches rely on.
pub(super) fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-log_odds))
}

pub(super) fn log_odds(chances: f32) -> f32 {
    let chances = chances.clamp(1e-6, 1.0 - 1e-6);
    libm::logf(chances / (1.0 - chances))
}

/// What alpha-beta's score adds to our log odds.
pub(super) fn worth_of(params: &Params, value: Value) -> f32 {
    let lead = match value::is_mate(value) {
        true => {
            let plies = (value::MATE - value.abs()) as f32;
            value.signum() as f32 * (MATE_LEAD - LEAD_LOST_PER_PLY * plies).max(GREATEST_LEAD)
        }
        false => (value as f32 / UNITS_PER_CENTIPAWN as f32).clamp(-GREATEST_LEAD, GREATEST_LEAD),
    };
    (100 - params.practical_instinct) as f32 / 100.0 * lead / params.practical_spread as f32
}

/// The centipawns that a person is yet to give back. The fewer the men, the fewer the mistakes.
pub(crate) fn edge(params: &Params, position: &Position) -> f32 {
    params.practical_edge as f32 * material(position) / *FULL_BOARD
}

/// Our expected score, from 0 to 1.
pub(super) fn chances(params: &Params, leaf: &Leaf<'_>) -> f32 {
    if value::is_decisive(leaf.value) && leaf.value > 0 {
        return 1.0;
    }
    let edge = edge(params, leaf.position) / params.practical_spread as f32;
    let instinct = log_odds(((1.0 + leaf.instinct.q()) / 2.0).clamp(1.0 - SUREST, SUREST));
    logistic(
        worth_of(params, leaf.value) + edge + params.practical_instinct as f32 / 100.0 * instinct,
    )
}
