//! The hybrid's final move: a proven win, or the tree's best cleared move, or else alpha-beta's.

use alphabeta::Iteration;
use engine_core::value;
use mcts::{EdgeView, Proof, Tree};

use crate::Decider;
use crate::settings::Config;
use crate::veto::{self, Clearance, Driver};

/// The tree's edge to play, or `None` for alpha-beta's move. `favourite` is the tree's best move
/// with verdicts left aside.
pub(super) fn choose<'t>(
    config: &Config,
    driver: &Driver,
    tree: &'t Tree,
    root: &Iteration,
    favourite: Option<EdgeView<'t>>,
) -> (Option<EdgeView<'t>>, Decider) {
    let best = &root.lines[0];
    if let Some(Proof::Mated(plies)) = favourite.and_then(|edge| edge.reply_proof()) {
        // The shorter of two mates, so that each move comes nearer to one.
        let is_shorter = value::mate_in(usize::from(plies) + 1) > best.value;
        return (favourite.filter(|_| is_shorter), Decider::Proof);
    }
    let agreement = |edge: &EdgeView<'_>| {
        if edge.played == best.moves[0] {
            Decider::Agreement
        } else {
            Decider::Tree
        }
    };
    if let Some(edge) = favourite.filter(|_| config.shadow) {
        return (Some(edge), agreement(&edge));
    }
    if value::is_mate(best.value) && best.value > 0 {
        return (None, Decider::Proof);
    }
    if veto::is_decided(config, best.value) {
        return (None, Decider::AlphaBeta);
    }

    if let Some(edge) = favourite.filter(|edge| edge.reply_proof() == Some(Proof::TablebaseLoss)) {
        return (Some(edge), agreement(&edge));
    }

    let mut candidates = driver.candidates(tree).into_iter();
    let cleared = candidates.find(|(edge, clearance)| {
        let loses = matches!(
            edge.reply_proof(),
            Some(Proof::Mates(_) | Proof::TablebaseWin)
        );
        *clearance == Clearance::Cleared && !loses
    });
    match cleared {
        Some((edge, _))
            if edge.played != best.moves[0] || driver.own_leader(tree) == Some(edge.played) =>
        {
            (Some(edge), agreement(&edge))
        }
        _ => (None, Decider::AlphaBeta),
    }
}
