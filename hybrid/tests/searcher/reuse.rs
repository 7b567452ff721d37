//! What one search passes on to the next.

use hybrid::{Decider, Limits, Outcome, Score, SearchMode};

use crate::scripted::*;

#[test]
fn what_was_learnt_does_not_outlive_the_fifty_move_counter() {
    for mode in MODES {
        let mut searcher = small(mode).build().unwrap();
        let mut score = |counters| {
            searcher
                .search(
                    &game(&format!("7k/8/5K2/8/8/8/8/R7 w - - {counters}"), ""),
                    Limits::nodes(20_000),
                )
                .unwrap()
                .score
        };
        assert_eq!(score("0 1"), Score::Mate(2), "{mode}");
        assert!(
            matches!(score("98 80"), Score::Centipawns(-5..=5)),
            "{mode}"
        );
    }
}

#[test]
fn a_reused_drawn_node_is_searched_as_a_root() {
    for mode in MODES {
        let mut searcher = small(mode).build().unwrap();
        let mut game = game(START, "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1");
        searcher.search(&game, Limits::nodes(500)).unwrap();
        game.play_uci("f6g8").unwrap();
        let outcome = searcher.search(&game, Limits::nodes(500)).unwrap();
        assert!(
            outcome.decided_by != Decider::Fallback
                && game.play(outcome.best_move.unwrap()).is_ok()
        );
    }
}

#[test]
fn stepping_back_a_sibling_and_another_multipv_keep_the_tree() {
    let visits = |outcome: Outcome| {
        outcome
            .root_moves
            .iter()
            .map(|entry| entry.visits)
            .sum::<u64>()
    };
    for mode in [SearchMode::Hybrid, SearchMode::Mcts] {
        let mut searcher = small(mode).build().unwrap();
        for moves in ["", "e2e4", "d2d4"] {
            searcher
                .search(&game(START, moves), Limits::nodes(500))
                .unwrap();
        }
        searcher.set_option("MultiPV", "3").unwrap();
        for (moves, least) in [("e2e4", 500), ("", 1490)] {
            let outcome = searcher
                .search(&game(START, moves), Limits::nodes(2))
                .unwrap();
            assert!(visits(outcome) >= least, "{mode} {moves}");
        }
    }
}

#[test]
fn they_keep_the_hash_table_too() {
    let mut searcher = small(SearchMode::AlphaBeta).build().unwrap();
    let mut cost = |moves| {
        searcher
            .search(&game(START, moves), Limits::depth(10))
            .unwrap()
            .nodes
    };
    let mut round = || {
        ["e2e4", "d2d4", "c2c4", "g1f3", "b2b3", "g2g3"]
            .map(&mut cost)
            .iter()
            .sum()
    };
    let (first, again): (u64, u64) = (round(), round());
    assert!(again < first, "{again} {first}");
}
