//! `VerboseMoveStats`, with Lc0's fields, digits and placeholders.

use hybrid::{Outcome, RootMove, Wdl};

use super::info::Printer;

impl Printer {
    /// Nibbler takes the last move for the best, and the root's line for the end of the block.
    pub(super) fn move_stats(&self, outcome: &Outcome) -> Vec<String> {
        let Some(root) = outcome.root_figures else {
            return Vec::new();
        };
        let moves = outcome.root_moves.iter().enumerate().rev();
        let lines = moves.map(|(rank, entry)| self.move_stat(rank, entry));
        let summary = format!(
            "info string node ({}) {} {} (Q: {:.5}) {}",
            outcome.root_moves.len(),
            counts(root.visits, root.in_flight, root.visited_policy),
            outlook(Some(root.wdl), root.moves_left),
            root.wdl.q(),
            own_value(root.own_value),
        );
        lines.chain([summary]).collect()
    }

    fn move_stat(&self, rank: usize, entry: &RootMove) -> String {
        let verdict = entry.verdict.map_or_else(String::new, |verdict| {
            let veto = if verdict.vetoed { "yes" } else { "no" };
            format!(" (Check: {}) (Veto: {veto})", verdict.depth)
        });
        let figures = entry.figures;
        format!(
            "info string {} ({rank}) {} {} (Q: {:.5}) (U: {:.5}) (S: {:.5}) {}{verdict}",
            self.written(entry.played),
            counts(entry.visits, figures.in_flight, entry.prior),
            outlook(entry.wdl, figures.moves_left),
            figures.terms.q,
            figures.terms.u,
            figures.terms.score(),
            own_value(figures.own_value),
        )
    }
}

fn counts(visits: u64, in_flight: u64, policy: f32) -> String {
    format!("N: {visits} (+{in_flight:2}) (P: {:.2}%)", policy * 100.0)
}

fn outlook(wdl: Option<Wdl>, moves_left: Option<f32>) -> String {
    let Some(wdl) = wdl else {
        return "(WL: -.-----) (D: -.---) (M: -.-)".to_owned();
    };
    let moves_left = moves_left.unwrap_or(0.0);
    format!(
        "(WL: {:.5}) (D: {:.3}) (M: {moves_left:.1})",
        wdl.q(),
        wdl.draw
    )
}

fn own_value(value: Option<f32>) -> String {
    value.map_or_else(
        || "(V: -.----)".to_owned(),
        |value| format!("(V: {value:.4})"),
    )
}
