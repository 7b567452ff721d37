//! The hand-written evaluation. Its terms are in hundredths of a nominal pawn.

mod activity;
mod endgame;
mod king_safety;
mod pawns;
mod placement;
mod tapered;
#[cfg(test)]
mod tests;

pub(crate) use endgame::{freedom, steps_from_post};
use engine_core::{Color, Evaluation, Position, StaticEvaluator, value};

use activity::Activity;
use tapered::Tapered;

const TEMPO: i32 = 12;
/// Normalised centipawns for a nominal pawn; `docs/evaluators.md` gives the fit.
const CENTIPAWNS_PER_PAWN: Tapered = Tapered(158, 98);

/// A tapered evaluation of material, placement, mobility, pawn structure and king safety, which
/// also knows how to mate a bare king and which endings tend to be drawn. It keeps no state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Classical;

impl StaticEvaluator for Classical {
    fn fork(&self) -> Box<dyn StaticEvaluator> {
        Box::new(Self)
    }

    fn score(&mut self, position: &Position) -> Evaluation {
        mating_score(position).unwrap_or_else(|| normalise(general(position), position))
    }
}

/// The score when pieces that can force mate face a bare king. Nets use it too: theirs hardly
/// rises as the mate nears, so a short search drifts into the fifty-move rule.
#[inline]
pub(crate) fn mating_score(position: &Position) -> Option<Evaluation> {
    let is_bare = |side: &Color| !position.by_color(*side).more_than_one();
    let weak = Color::ALL.into_iter().find(is_bare)?;
    endgame::against_bare_king(position, weak).map(|nominal| normalise(nominal, position))
}

fn normalise(nominal: i32, position: &Position) -> Evaluation {
    let pawn = CENTIPAWNS_PER_PAWN.blend(position) * value::UNITS_PER_CENTIPAWN;
    Evaluation::from_value(nominal * pawn / 100)
}

fn general(position: &Position) -> i32 {
    let (us, them) = (position.turn(), !position.turn());
    let (ours, theirs) = (Activity::of(position, us), Activity::of(position, them));
    let lead = side(position, us, &ours, &theirs) - side(position, them, &theirs, &ours);
    let score = lead.blend(position) + TEMPO;
    let leader = if score > 0 { us } else { them };
    score * endgame::winning_chances(position, leader) / endgame::FULL_CHANCES
}

fn side(position: &Position, us: Color, ours: &Activity, theirs: &Activity) -> Tapered {
    placement::score(position, us)
        + pawns::score(position, us, theirs.attacked)
        + ours.score
        + activity::threats(position, us, ours, theirs)
        + king_safety::score(position, us, ours, theirs)
}
