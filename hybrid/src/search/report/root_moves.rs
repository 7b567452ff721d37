//! What is reported of each root move: the tree's counts, the verdict and the refutation.

use alphabeta::Iteration;
use engine_core::Score;
use engine_core::value::Value;
use mcts::{Bars, EdgeView, Tree};

use super::lines::Lines;
use crate::outcome::{MoveFigures, RootFigures};
use crate::vetoes::rule::is_vetoed;
use crate::{RootMove, Verdict};

pub(super) fn root_move(
    lines: &Lines<'_>,
    tree: &Tree,
    edge: &EdgeView<'_>,
    bars: Option<&Bars>,
    root: Option<&Iteration>,
) -> RootMove {
    let (stored, config) = (edge.verdict, &lines.task.config);
    let score =
        |bound: i16, absent: i16| (bound != absent).then(|| Score::from_value(Value::from(bound)));
    let vetoed = bars.is_some_and(|bars| is_vetoed(tree, edge, bars));
    let verdict = (stored.depth > 0).then(|| Verdict {
        depth: stored.depth.into(),
        at_least: score(stored.lower, mcts::PackedVerdict::NONE.lower),
        at_most: score(stored.upper, mcts::PackedVerdict::NONE.upper),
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
            terms: config.puct.terms(&config.tree, tree.root(), edge),
        },
        refutation: if vetoed {
            lines.refuted_line(edge, root).split_off(1)
        } else {
            Vec::new()
        },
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
