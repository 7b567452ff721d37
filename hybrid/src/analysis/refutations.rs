//! Lines for the vetoed moves that were not examined. A check leaves only what the hash table has
//! kept, which may not refute the move.

use engine_core::Game;
use mcts::Bars;

use super::bar::Bar;
use super::examiner::{Budget, Examiner};
use super::{Analysis, Check, SearchTree, Standing, Variation};
use crate::Error;

/// Enough to find again what a check has seen.
const NODES_PER_VETO: u64 = 20_000;

impl Examiner<'_> {
    /// Gives each its refutation, or lifts a veto that this search does not bear out.
    pub(super) fn refute_vetoed_moves(
        &mut self,
        game: &Game,
        analysis: &mut Analysis,
        budget: Budget<'_>,
    ) -> Result<(), Error> {
        let candidates = analysis.candidates.iter_mut();
        let vetoed: Vec<_> = candidates
            .filter(|own| own.standing == Standing::Vetoed && own.examination.is_none())
            .collect();
        for (left, candidate) in (1..=vetoed.len() as u32).rev().zip(vetoed) {
            candidate.refutation = None;
            let Ok(played) = game.position().parse_uci(&candidate.uci) else {
                continue;
            };
            let budget = budget.with_nodes(NODES_PER_VETO).part(left);
            let Some(found) = self.line(game, played, analysis.depth, budget)? else {
                continue;
            };
            if Bar(analysis.bar).stops(found.value) {
                candidate.refutation = Variation::reply(game, &found.moves);
            } else if candidate
                .check
                .is_some_and(|check| check.depth <= found.depth)
            {
                candidate.standing = Standing::Open;
                candidate.check = Some(Check {
                    depth: found.depth,
                    at_least: analysis.bar,
                    at_most: None,
                });
            }
        }
        Ok(())
    }

    /// Those below the root, at the depth of their checks and against the `bars` that vetoed them.
    pub(super) fn refute_vetoed_nodes(
        &mut self,
        game: &Game,
        tree: &mut SearchTree,
        bars: Option<&Bars>,
        budget: Budget<'_>,
    ) -> Result<(), Error> {
        let (game, budget) = (game.recent(), budget.with_nodes(NODES_PER_VETO));
        let nodes = tree.nodes.iter_mut();
        for node in nodes.filter(|node| node.vetoed && node.line.uci.len() > 1) {
            let mut onward = game.clone();
            let reached = onward.play_uci(&node.line.uci.join(" ")).ok();
            if let Some((played, check)) = reached.and_then(|()| onward.undo()).zip(node.check) {
                let bar =
                    Bar::at(bars.map(|bars| bars.after(&onward.moves()[game.moves().len()..])));
                let found = self.line(&onward, played, check.depth, budget)?;
                let found = found.filter(|found| bar.stops(found.value));
                node.refutation = found.and_then(|found| Variation::reply(&onward, &found.moves));
            }
        }
        Ok(())
    }
}
