//! What a search prints.

use hybrid::{Decider, Line, Move, Outcome, RootMove, Score, SearchMode, Variant};

use crate::output;

/// Stands for a mate whose distance is not settled: the highest evaluation.
const UNSETTLED_MATE_CENTIPAWNS: i32 = 10_000;

#[derive(Clone, Copy)]
pub struct Printer {
    pub mode: SearchMode,
    pub variant: Variant,
    pub show_wdl: bool,
    pub show_refutations: bool,
    pub show_move_stats: bool,
}

impl Printer {
    /// Prints the lines. Nothing may follow `pv` on one.
    pub fn progress(&self, outcome: &Outcome) {
        let mut text = if self.show_move_stats {
            self.move_stats(outcome)
        } else {
            Vec::new()
        };
        if self.show_refutations {
            text.extend(
                outcome
                    .root_moves
                    .iter()
                    .filter_map(|entry| self.refutation(entry)),
            );
        }
        text.extend(outcome.practical.map(|practical| {
            let (percent, rating) = (100.0 * practical.chances, practical.rating);
            format!("info string practical_chances {percent:.1} against {rating}")
        }));
        let work = outcome.statistics.alphabeta_nodes + outcome.statistics.playouts;
        // Nibbler divides each move's visits by `nodes`.
        let root = outcome.root_figures.filter(|_| self.show_move_stats);
        let counts = format!(
            "nodes {} nps {} hashfull {} tbhits {} time {}",
            root.map_or(work, |root| root.visits),
            (work as f64 / outcome.elapsed.as_secs_f64().max(1e-6)) as u64,
            outcome.hash_permille,
            outcome.statistics.tablebase_hits,
            outcome.elapsed.as_millis(),
        );
        for (rank, line) in (1..).zip(&outcome.lines) {
            let score = self.score(line);
            text.push(if line.moves.is_empty() {
                format!("info depth 0 {score}")
            } else {
                let moves = self.written_line(&line.moves);
                let (depth, selective_depth) = (outcome.depth, outcome.selective_depth);
                format!("info depth {depth} seldepth {selective_depth} multipv {rank} {score} {counts} pv {moves}")
            });
        }
        output::line(&text.join("\n"));
    }

    /// Prints all but `bestmove`, which may have to wait, and returns that.
    pub fn conclude(&self, outcome: &Outcome) -> String {
        if let Some(cause) = &outcome.degraded {
            output::error(cause);
        }
        if self.mode == SearchMode::Hybrid && outcome.best_move.is_some() {
            output::info_string(veto_summary(outcome));
        }
        self.progress(outcome);
        match outcome.pv[..] {
            [] => "bestmove (none)".to_owned(),
            [best] => format!("bestmove {}", self.written(best)),
            [best, reply, ..] => format!(
                "bestmove {} ponder {}",
                self.written(best),
                self.written(reply)
            ),
        }
    }

    pub(super) fn written(&self, played: Move) -> String {
        played.to_uci(self.variant)
    }

    fn written_line(&self, moves: &[Move]) -> String {
        let words: Vec<String> = moves.iter().map(|&played| self.written(played)).collect();
        words.join(" ")
    }

    /// To UCI, a move with no line is one that has no refutation, so that is not printed.
    fn refutation(&self, entry: &RootMove) -> Option<String> {
        let (played, line) = (
            self.written(entry.played),
            self.written_line(&entry.refutation),
        );
        (!line.is_empty()).then(|| format!("info refutation {played} {line}"))
    }

    /// Clients drop a line marked `lowerbound`, and it may be the only one, so none is marked.
    fn score(&self, line: &Line) -> String {
        let score = match line.score {
            Score::Mate(moves) if line.is_lower_bound => {
                Score::Centipawns(moves.signum() * UNSETTLED_MATE_CENTIPAWNS)
            }
            score => score,
        };
        if !self.show_wdl {
            return format!("score {score}");
        }
        let permille = |chance: f32| (chance.clamp(0.0, 1.0) * 1000.0).round() as u32;
        let win = permille(line.wdl.win);
        let loss = permille(line.wdl.loss).min(1000 - win);
        format!("score {score} wdl {win} {} {loss}", 1000 - win - loss)
    }
}

fn veto_summary(outcome: &Outcome) -> String {
    let decider = match outcome.decided_by {
        Decider::Agreement => "agreement",
        Decider::Tree => "tree",
        Decider::AlphaBeta => "alphabeta",
        Decider::Proof => "proof",
        Decider::Book => "book",
        Decider::Practical => "practical",
        _ => "fallback",
    };
    let counts = &outcome.statistics;
    format!(
        "checks {} vetoes {} reversals {} backlog {} alphabeta_nodes {} decided_by {decider} playouts {} trust {:.0}",
        counts.checks,
        counts.vetoes,
        counts.reversals,
        counts.backlog,
        counts.alphabeta_nodes,
        counts.playouts,
        outcome.trust.map_or(0.0, |trust| 100.0 * trust.level),
    )
}
