//! From the root score R to the bars that moves must reach.

use alphabeta::Line;
use engine_core::value::{self, Value};
use mcts::{Bars, EdgeView, Reference, Tree};

use crate::settings::Config;

/// Margins start to widen beyond this root score, in centipawns.
const BALANCED: i32 = 100;

/// The least that a move may score, when `root` is R seen from the side that plays it.
pub(crate) fn bar(config: &Config, root: Value, margin_centipawns: i32) -> Value {
    let excess = i64::from((root.abs() / value::UNITS_PER_CENTIPAWN - BALANCED).max(0));
    let margin = i64::from(value::from_centipawns(margin_centipawns));
    let widening = margin * excess * i64::from(config.hybrid.check_widening) / (100 * 100);
    (i64::from(root) - margin - widening).max((-value::MAX_EVALUATION).into()) as Value
}

/// Whether a root move is under its bar, and is not one of the root search's own.
pub(crate) fn is_vetoed(tree: &Tree, edge: &EdgeView<'_>, bars: &Bars) -> bool {
    edge.verdict.fails(bars.after(&[]))
        && !bars.protected_edges(tree.root(), &[]).contains(edge.index)
}

/// The bars, which follow the root search's lines with some hysteresis.
#[derive(Default)]
pub(super) struct BarTracker {
    /// For each line, the score that its bars were set from.
    anchors: Vec<Value>,
}

impl BarTracker {
    /// The bars for these lines, and whether any has moved. A decisive score has no margin below
    /// it, so there are no bars under a decisive best line, and any other such line has none of its own.
    pub(super) fn follow(
        &mut self,
        config: &Config,
        lines: &[Line],
        margin: i32,
    ) -> (Option<Bars>, bool) {
        let hysteresis = value::from_centipawns(config.hybrid.check_hysteresis);
        let lines = lines
            .iter()
            .take_while(|line| !value::is_decisive(line.value));
        let anchors: Vec<Value> = lines
            .clone()
            .enumerate()
            .map(|(rank, line)| {
                let held = self
                    .anchors
                    .get(rank)
                    .filter(|anchor| (line.value - **anchor).abs() < hysteresis);
                held.copied().unwrap_or(line.value)
            })
            .collect();
        let references = lines.zip(&anchors).map(|(line, &root)| Reference {
            bars: [root, -root].map(|seen| bar(config, seen, margin)),
            moves: line.moves.clone(),
        });
        let bars = (!anchors.is_empty()).then(|| Bars(references.collect()));
        let moved = anchors != self.anchors;
        self.anchors = anchors;
        (bars, moved)
    }
}
