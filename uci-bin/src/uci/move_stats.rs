//! `VerboseMoveStats`.

use hybrid::{Outcome, RootMove, Wdl};

use super::info::Printer;

impl Printer {
    /// In Lc0's layout. Nibbler takes the last move for the best.
    pub(super) fn move_stats(&self, outcome: &Outcome) -> Vec<String> {
        let moves = &outcome.root_moves;
        let mut text: Vec<String> = moves
            .iter()
            .enumerate()
            .rev()
            .map(|(rank, entry)| self.move_stat(rank, entry))
            .collect();
        if !moves.is_empty() {
            let visits = 1 + moves.iter().map(|entry| entry.visits).sum::<u64>();
            let tried: f32 = moves
                .iter()
                .map(|entry| if entry.visits > 0 { entry.prior } else { 0.0 })
                .sum();
            let chances = chances(Some(outcome.wdl));
            text.push(format!(
                "info string node ({}) N: {visits} (+ 0) (P: {:.2}%){chances}",
                moves.len(),
                tried * 100.0
            ));
        }
        text
    }

    fn move_stat(&self, rank: usize, entry: &RootMove) -> String {
        let verdict = entry.verdict.map_or_else(String::new, |verdict| {
            format!(
                " (Check: {}) (Veto: {})",
                verdict.depth,
                if verdict.vetoed { "yes" } else { "no" }
            )
        });
        let (played, chances) = (self.written(entry.played), chances(entry.wdl));
        format!(
            "info string {played} ({rank}) N: {} (+ 0) (P: {:.2}%){chances}{verdict}",
            entry.visits,
            entry.prior * 100.0
        )
    }
}

fn chances(wdl: Option<Wdl>) -> String {
    wdl.map_or_else(String::new, |wdl| {
        format!(
            " (WL: {:.5}) (D: {:.3}) (Q: {:.5})",
            wdl.q(),
            wdl.draw,
            wdl.q()
        )
    })
}
