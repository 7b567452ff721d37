//! What is reported of each root move: the tree's counts, the verdict and the refutation.

use alphabeta::Iteration;
use engine_core::value::Value;
use engine_core::{Move, Score};
use mcts::{Bars, EdgeView, Tree};

use super::{Search, guess};
use crate::outcome::{MoveFigures, RootFigures};
use crate::{RootMove, Verdict};

impl Search {
    pub(super) fn root_move(
        &self,
        tree: &Tree,
        edge: &EdgeView<'_>,
        bars: Option<&Bars>,
        root: Option<&Iteration>,
    ) -> RootMove {
        let stored = edge.verdict;
        let score = |bound: i16, absent: i16| {
            (bound != absent).then(|| Score::from_value(Value::from(bound)))
        };
        let vetoed = bars.is_some_and(|bars| is_vetoed(tree, edge, bars));
        let verdict = (stored.depth > 0).then(|| Verdict {
            depth: stored.depth.into(),
            at_least: score(stored.lower, mcts::Verdict::NONE.lower),
            at_most: score(stored.upper, mcts::Verdict::NONE.upper),
            vetoed,
        });
        RootMove {
            played: edge.played,
            visits: edge.visits(),
            prior: edge.prior,
            wdl: edge.wdl(),
            verdict,
            figures: MoveFigures {
                in_flight: edge.in_flight(),
                moves_left: edge.moves_left(),
                own_value: edge.own_value(),
                terms: self.config.puct.terms(&self.config.tree, tree.root(), edge),
            },
            refutation: if vetoed {
                self.refuted_line(edge, root).split_off(1)
            } else {
                Vec::new()
            },
        }
    }

    /// A vetoed move, then its refutation: the root search's own line if it has one, or else what
    /// the check left in the hash table.
    pub(super) fn refuted_line(&self, edge: &EdgeView<'_>, root: Option<&Iteration>) -> Vec<Move> {
        let mut searched = root.into_iter().flat_map(|root| &root.lines);
        if let Some(line) = searched.find(|line| line.moves[0] == edge.played) {
            return self.cut_at_game_end(line.moves.clone());
        }
        let after = self.game.position().after(edge.played);
        let mut line = vec![edge.played];
        line.extend(self.memory.table.line(&after, edge.verdict.depth.into()));
        if line.len() == 1 {
            // The check ended on the static score alone, or its entry has been replaced.
            let reply = guess::best_looking(&after, &after.move_list());
            line.extend(reply.map(|(played, _)| played));
        }
        self.cut_at_game_end(line)
    }
}

pub(super) fn root_figures(tree: &Tree) -> RootFigures {
    let root = tree.root();
    RootFigures {
        visits: root.visits(),
        in_flight: root.in_flight(),
        visited_policy: root.visited_policy(),
        wdl: root.wdl(),
        moves_left: root.moves_left(),
        own_value: root.own_value(),
    }
}

pub(super) fn is_vetoed(tree: &Tree, edge: &EdgeView<'_>, bars: &Bars) -> bool {
    edge.verdict.fails(bars.after(&[]))
        && !bars.protected_edges(tree.root(), &[]).contains(edge.index)
}
