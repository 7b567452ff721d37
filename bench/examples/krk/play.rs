//! Step 4: play. White searches on the net and the rules alone; Black reads the solution.

use std::collections::HashMap;

use anyhow::{Context, Result};
use engine_core::{Ending, Game, Move, Position};

use crate::net::Net;
use crate::placement::Placement;
use crate::solve::Solution;

const SEARCH_PLIES: usize = 3;
const DRAW: f32 = f32::INFINITY;

/// The net's output for every position. One pass in large batches is far cheaper than asking
/// about each leaf of each search.
pub struct Estimates(HashMap<Placement, f32>);

impl Estimates {
    pub fn new(net: &Net, placements: &[Placement]) -> Result<Self> {
        let mut estimates = HashMap::new();
        for batch in placements.chunks(1024) {
            estimates.extend(
                batch
                    .iter()
                    .copied()
                    .zip(net.plies(batch)?.to_vec1::<f32>()?),
            );
        }
        Ok(Self(estimates))
    }

    /// At least one ply, so that no estimate looks better than a mate that the search can see.
    fn plies(&self, position: &Position) -> f32 {
        Placement::of(position).map_or(DRAW, |placement| self.0[&placement].max(1.0))
    }
}

/// Plays the game to its end.
pub fn play(mut game: Game, estimates: &Estimates, solution: &Solution) -> Result<Game> {
    while game.ending().is_none() {
        let chosen = if game.position().turn().is_white() {
            search(&mut game, SEARCH_PLIES, estimates)?.1
        } else {
            longest_defence(game.position(), solution).context("Black has no move")?
        };
        game.play(chosen)?;
    }
    Ok(game)
}

/// White's moves in a game that White began, if it ended in mate.
pub fn moves_to_mate(game: &Game) -> Option<usize> {
    (game.ending() == Some(Ending::Checkmate)).then_some(game.moves().len().div_ceil(2))
}

/// Minimax on the plies to mate, which White wants low and Black high. Gives them with the move.
fn search(game: &mut Game, depth: usize, estimates: &Estimates) -> Result<(f32, Move)> {
    let mut scored = Vec::new();
    for played in game.position().legal_moves() {
        game.play(played)?;
        let plies_after = match game.ending() {
            Some(Ending::Checkmate) => 0.0,
            Some(_) => DRAW,
            // Coming back to a position gains nothing, however much the net likes it.
            None if game.repetitions() > 0 => DRAW,
            None if depth == 1 => estimates.plies(game.position()),
            None => search(game, depth - 1, estimates)?.0,
        };
        game.undo();
        scored.push((1.0 + plies_after, played));
    }
    scored.sort_by(|a, b| a.0.total_cmp(&b.0));
    let best = if game.position().turn().is_white() {
        scored.first()
    } else {
        scored.last()
    };
    best.copied().context("the game is over")
}

/// A move that draws if there is one, and otherwise one that puts the mate off longest.
fn longest_defence(position: &Position, solution: &Solution) -> Option<Move> {
    position.legal_moves().max_by_key(|&played| {
        let next = Placement::of(&position.after(played));
        next.and_then(|next| solution.plies(next))
            .unwrap_or(usize::MAX)
    })
}
