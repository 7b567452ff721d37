//! Step 2: get the labels, by working backwards from the mates.

use std::collections::HashMap;

use engine_core::{Game, Position};

use crate::placement::Placement;

/// The distance to mate, with best play by both sides, of every position.
pub struct Solution {
    placements: Vec<Placement>,
    /// Drawn positions are absent.
    plies: HashMap<Placement, usize>,
}

impl Solution {
    pub fn new() -> Self {
        let mut solution = Self {
            placements: Vec::new(),
            plies: HashMap::new(),
        };
        let mut unsolved = Vec::new();
        for placement in Placement::all() {
            let Ok(game) = Game::from_fen(&placement.fen()) else {
                continue; // The side that has just moved is in check.
            };
            let successors = successors(game.position());
            if !successors.is_empty() {
                solution.placements.push(placement);
                unsolved.push((placement, successors));
            } else if game.position().is_check() {
                solution.plies.insert(placement, 0);
            }
        }

        // Each round finds the wins that take one ply longer. What is left at the end is drawn.
        for plies in 1.. {
            let is_won =
                |next: &Option<Placement>| next.and_then(|next| solution.plies(next)).is_some();
            let found: Vec<_> = unsolved
                .extract_if(.., |(placement, successors)| {
                    // White needs one good move. Black is lost only when every move loses.
                    if placement.white_to_move {
                        successors.iter().any(is_won)
                    } else {
                        successors.iter().all(is_won)
                    }
                })
                .map(|(placement, _)| (placement, plies))
                .collect();
            if found.is_empty() {
                break;
            }
            solution.plies.extend(found);
        }
        solution
    }

    /// Every legal position in which the game goes on, up to symmetry.
    pub fn placements(&self) -> &[Placement] {
        &self.placements
    }

    /// The plies until White mates, or `None` for a draw.
    pub fn plies(&self, placement: Placement) -> Option<usize> {
        self.plies.get(&placement).copied()
    }
}

/// Where each legal move leads.
fn successors(position: &Position) -> Vec<Option<Placement>> {
    position
        .legal_moves()
        .map(|played| Placement::of(&position.after(played)))
        .collect()
}
