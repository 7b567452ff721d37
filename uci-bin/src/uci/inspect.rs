//! The commands for people and scripts: `d`, `eval` and `go perft`.

use engine_core::shakmaty::{File, Rank};
use hybrid::{Color, Game, Position, Searcher, Square, StopHandle, Variant};

use crate::output;

const RULE: &str = " +---+---+---+---+---+---+---+---+";
/// A count this shallow takes milliseconds, so it need not listen for `stop`.
const UNINTERRUPTED_PERFT_DEPTH: u32 = 3;

/// In Stockfish's layout, from which scripts read the FEN.
pub fn diagram(position: &Position) -> String {
    let mut text = format!("\n{RULE}\n");
    for rank in Rank::ALL.into_iter().rev() {
        for file in File::ALL {
            let piece = position.piece_at(Square::from_coords(file, rank));
            text += &format!(" | {}", piece.map_or(' ', |piece| piece.char()));
        }
        text += &format!(" | {rank}\n{RULE}\n");
    }
    let us = position.turn();
    let checkers =
        position.attackers(position.king(us), position.occupied()) & position.by_color(!us);
    let checkers: Vec<String> = checkers
        .into_iter()
        .map(|square| square.to_string())
        .collect();
    format!(
        "{text}   a   b   c   d   e   f   g   h\n\nFen: {}\nKey: {:016X}\nCheckers: {}",
        position.fen(),
        engine_core::polyglot::key(position),
        checkers.join(" ")
    )
}

/// What each evaluator says with no search, from White's side.
pub fn evaluation(searcher: &Searcher, game: &Game, variant: Variant) {
    let position = game.position();
    let is_white = position.turn() == Color::White;
    match searcher.policy_opinion(game) {
        Ok(Some(prediction)) => {
            let highest = prediction.logits.iter().copied().fold(f32::MIN, f32::max);
            let weights = prediction
                .logits
                .iter()
                .map(|logit| (logit - highest).exp());
            let total: f32 = weights.clone().sum();
            let mut policy: Vec<_> = position.legal_moves().zip(weights).collect();
            policy.sort_by(|(_, a), (_, b)| b.total_cmp(a));
            for (played, weight) in policy {
                output::line(&format!(
                    "Policy {:5} {:5.1}%",
                    played.to_uci(variant),
                    100.0 * weight / total
                ));
            }
            let wdl = if is_white {
                prediction.wdl
            } else {
                prediction.wdl.flipped()
            };
            let [win, draw, loss] = [wdl.win, wdl.draw, wdl.loss].map(|chance| 100.0 * chance);
            output::line(&format!(
                "Value win {win:.1}% draw {draw:.1}% loss {loss:.1}% (white side)"
            ));
        }
        Ok(None) => {}
        Err(cause) => output::error(format_args!("the policy/value evaluator failed: {cause}")),
    }
    output::line(&match searcher.static_opinion(position) {
        Some(score) => {
            let centipawns = if is_white {
                score.centipawns()
            } else {
                -score.centipawns()
            };
            format!(
                "Final evaluation {:+.2} (white side)",
                f64::from(centipawns) / 100.0
            )
        }
        None => "Final evaluation: none (in check)".to_owned(),
    });
}

/// Prints each move's count, and returns the closing line.
pub fn perft(position: &Position, depth: u32, variant: Variant, stop: &StopHandle) -> String {
    let mut total = 0;
    for played in position.legal_moves() {
        let Some(leaves) = leaves(&position.after(played), depth - 1, stop) else {
            return "info string perft was stopped".to_owned();
        };
        output::line(&format!("{}: {leaves}", played.to_uci(variant)));
        total += leaves;
    }
    format!("\nNodes searched: {total}\n")
}

fn leaves(position: &Position, depth: u32, stop: &StopHandle) -> Option<u64> {
    if depth <= UNINTERRUPTED_PERFT_DEPTH {
        return Some(engine_core::perft(position, depth));
    }
    if stop.is_stopped() {
        return None;
    }
    position
        .legal_moves()
        .map(|played| leaves(&position.after(played), depth - 1, stop))
        .sum()
}
