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
        let chosen = outcome.root_moves.first().and_then(|chosen| chosen.wdl);
        let lines = moves.map(|(rank, entry)| self.move_stat(rank, entry, chosen));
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

    fn move_stat(&self, rank: usize, entry: &RootMove, chosen: Option<Wdl>) -> String {
        let verdict = entry.verdict.map_or_else(String::new, |verdict| {
            let veto = if verdict.vetoed { "yes" } else { "no" };
            format!(" (Check: {}) (Veto: {veto})", verdict.depth)
        });
        let (mut wdl, mut figures) = (entry.wdl, entry.figures);
        // A veto leaves a move's mean as it stood, and Nibbler shows nothing else of the move.
        for ceiling in veto_bound(entry)
            .into_iter()
            .flat_map(|own| [Some(own), chosen])
            .flatten()
        {
            wdl = wdl.map(|mean| {
                if mean.q() > ceiling.q() {
                    ceiling
                } else {
                    mean
                }
            });
            figures.terms.q = figures.terms.q.min(ceiling.q());
        }
        format!(
            "info string {} ({rank}) {} {} (Q: {:.5}) (U: {:.5}) (S: {:.5}) {}{verdict}",
            self.written(entry.played),
            counts(entry.visits, figures.in_flight, entry.prior),
            outlook(wdl, figures.moves_left),
            figures.terms.q,
            figures.terms.u,
            figures.terms.score(),
            own_value(figures.own_value),
        )
    }
}

/// The best chances that a vetoed move can have.
fn veto_bound(entry: &RootMove) -> Option<Wdl> {
    let most = entry.verdict.filter(|verdict| verdict.vetoed)?.at_most?;
    Some(Wdl::from_value(most.to_value()))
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
