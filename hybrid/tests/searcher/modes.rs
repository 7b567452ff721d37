//! What holds in all three modes.

use std::time::Duration;

use hybrid::{Clock, Ending, Game, Limits, Outcome, Score, SearchMode, StopHandle};

use crate::scripted::*;

fn in_each_mode(game: &Game, limits: &Limits, test: impl Fn(Outcome)) {
    for mode in MODES {
        for threads in [1, 3] {
            let outcome = small(mode)
                .threads(threads)
                .build()
                .unwrap()
                .search(game, limits.clone())
                .unwrap();
            assert_eq!(outcome.pv.first().copied(), outcome.best_move);
            test(outcome);
        }
    }
}

fn mate(moves: u32) -> Limits {
    let mut limits = Limits::infinite();
    limits.mate = Some(moves);
    limits
}

#[test]
fn a_limit_of_zero_gives_a_legal_move() {
    let zero = Duration::ZERO;
    for limits in [
        Limits::nodes(0),
        Limits::work(0),
        Limits::depth(0),
        Limits::movetime(zero),
        Limits::clock(Clock::new(zero, zero)),
    ] {
        in_each_mode(&Game::new(), &limits, |outcome| {
            assert!(Game::new().play(outcome.best_move.unwrap()).is_ok())
        });
    }
}

#[test]
fn node_and_depth_limits_are_met() {
    for mode in MODES {
        let mut searcher = small(mode).build().unwrap();
        assert_eq!(
            searcher
                .search(&Game::new(), Limits::nodes(3000))
                .unwrap()
                .nodes,
            3000,
            "{mode}"
        );
        searcher.new_game();
        assert_eq!(
            searcher
                .search(&Game::new(), Limits::depth(9))
                .unwrap()
                .depth,
            9,
            "{mode}"
        );
    }
    for mode in [SearchMode::Hybrid, SearchMode::Mcts] {
        let mut searcher = small(mode).threads(4).build().unwrap();
        assert_eq!(
            searcher
                .search(&Game::new(), Limits::nodes(2000))
                .unwrap()
                .nodes,
            2000,
            "{mode}"
        );
    }
}

#[test]
fn the_work_limit_charges_playouts_and_nodes_alike() {
    for mode in MODES {
        let mut searcher = small(mode)
            .option("playout_cost", 50)
            .option("tree_share", 20)
            .build()
            .unwrap();
        let counts = searcher
            .search(&Game::new(), Limits::work(100_000))
            .unwrap()
            .statistics;
        let work = counts.alphabeta_nodes + 50 * counts.playouts;
        assert!((100_000..101_500).contains(&work), "{mode}: {work}");
        if mode == SearchMode::Hybrid {
            assert!(
                (350..=450).contains(&counts.playouts),
                "the tree has a fifth of the work: {counts:?}"
            );
        }
    }
}

#[test]
fn one_thread_with_no_clock_is_reproducible() {
    for mode in MODES {
        let mut searcher = small(mode).build().unwrap();
        let [first, second] = [(); 2].map(|()| {
            searcher.new_game();
            let outcome = searcher
                .search(&game(START, "d2d4 g8f6"), Limits::work(60_000))
                .unwrap();
            (
                outcome.lines,
                outcome.root_moves,
                outcome.statistics.alphabeta_nodes,
                outcome.statistics.checks_by_depth,
            )
        });
        assert_eq!(first, second);
    }
}

#[test]
fn every_kind_of_limit_ends_on_a_proven_mate() {
    let game = game("6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80", "");
    for limits in [
        Limits::depth(20),
        Limits::nodes(100_000),
        Limits::infinite(),
        mate(1),
    ] {
        in_each_mode(&game, &limits, |outcome| {
            assert_eq!(
                (best(&outcome).as_str(), outcome.score),
                ("a1a8", Score::Mate(1))
            )
        });
    }
}

#[test]
fn a_hunt_for_a_mate_that_is_not_there_ends() {
    let game = game("4k3/4p3/8/8/8/8/4P3/4K3 w - - 0 1", "");
    in_each_mode(&game, &mate(1), |outcome| {
        assert!(matches!(outcome.score, Score::Centipawns(_)))
    });
    for mode in [SearchMode::Hybrid, SearchMode::AlphaBeta] {
        let mut searcher = small(mode).build().unwrap();
        let mut limits = mate(2);
        assert_eq!(
            searcher.search(&Game::new(), limits.clone()).unwrap().depth,
            4,
            "the solver's proof ends it"
        );
        limits.depth = Some(7);
        assert_eq!(searcher.search(&Game::new(), limits).unwrap().depth, 7);
    }
}

#[test]
fn a_search_cut_short_anywhere_claims_no_mate_that_its_line_does_not_show() {
    let start = game(
        "r2qkb1r/pp2nppp/3p4/2pNN1B1/2BnP3/3P4/PPP2PPP/R2bK2R w KQkq - 1 10",
        "",
    );
    let mut mates = 0;
    for mode in MODES {
        for (threads, line_count) in [(1, 1), (1, 8), (4, 1), (4, 8)] {
            let mut searcher = small(mode)
                .hash_mib(1)
                .threads(threads)
                .option("MultiPV", line_count)
                .build()
                .unwrap();
            for work in (0..20).map(|step| step * step * step) {
                searcher.new_game();
                let outcome = searcher.search(&start, Limits::work(work)).unwrap();
                assert_eq!(
                    (outcome.lines.len(), outcome.best_move),
                    (line_count, Some(outcome.pv[0]))
                );
                for line in &outcome.lines {
                    let mut game = start.clone();
                    line.moves
                        .iter()
                        .for_each(|&played| game.play(played).unwrap());
                    if let (Score::Mate(moves), false) = (line.score, line.is_lower_bound) {
                        let plies = if moves > 0 { 2 * moves - 1 } else { -2 * moves };
                        assert_eq!(
                            (line.moves.len() as i32, game.ending()),
                            (plies, Some(Ending::Checkmate)),
                            "{mode} {work}"
                        );
                        mates += 1;
                    }
                }
            }
        }
    }
    assert!(mates > 0);
}

#[test]
fn a_mate_comes_with_its_whole_line_and_no_stalemate() {
    let start = game("8/5P1k/5K2/8/8/8/8/8 w - - 0 1", "");
    in_each_mode(&start, &mate(2), |outcome| {
        assert_eq!(
            (best(&outcome).as_str(), outcome.score),
            ("f7f8r", Score::Mate(2))
        );
        let mut game = start.clone();
        outcome
            .pv
            .iter()
            .for_each(|&played| game.play(played).unwrap());
        assert_eq!(game.ending(), Some(Ending::Checkmate));
    });
}

#[test]
fn a_finished_game_has_no_move() {
    for (game, score) in [
        (game(START, "f2f3 e7e5 g2g4 d8h4"), Score::Mate(0)),
        (
            game("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", ""),
            Score::Centipawns(0),
        ),
    ] {
        in_each_mode(&game, &Limits::nodes(9), |outcome| {
            assert_eq!((outcome.best_move, outcome.score), (None, score))
        });
    }
}

#[test]
fn an_only_move_is_played() {
    let game = game("7k/8/8/8/8/8/6q1/7K w - - 0 1", "");
    in_each_mode(&game, &Limits::nodes(200), |outcome| {
        assert_eq!(best(&outcome), "h1g2")
    });
}

#[test]
fn past_fifty_moves_the_move_that_resets_the_counter_is_found() {
    let game = game("3rk3/8/8/8/8/8/5PPP/3Q2K1 w - - 100 90", "");
    in_each_mode(&game, &Limits::nodes(5000), |outcome| {
        assert_eq!(best(&outcome), "d1d8")
    });
}

#[test]
fn search_moves_are_kept_to_and_the_line_ends_at_a_threefold() {
    let game = game(START, "e2e4 g8f6 g1f3 f6g8 f3g1 g8f6 g1f3 f6g8");
    let mut limits = Limits::nodes(200);
    limits.search_moves = vec![game.position().parse_uci("f3g1").unwrap()];
    in_each_mode(&game, &limits, |outcome| {
        assert_eq!(outcome.pv, limits.search_moves)
    });
}

#[test]
fn progress_is_reported_until_the_handle_stops_the_search() {
    for mode in MODES {
        let mut searcher = small(mode)
            .hash_mib(1)
            .threads(2)
            .option("MultiPV", 3)
            .build()
            .unwrap();
        let (stop, mut depths) = (StopHandle::new(), Vec::new());
        let outcome = searcher.search_with(&Game::new(), Limits::infinite(), &stop, |state| {
            assert_eq!(state.lines.len(), 3);
            depths.push(state.depth);
            if depths.len() == 2 {
                stop.stop();
            }
        });
        depths.push(outcome.unwrap().depth);
        assert!(
            depths.len() == 3 && depths.is_sorted(),
            "{mode}: {depths:?}"
        );

        let stopped_before_it_began =
            searcher.search_with(&Game::new(), Limits::infinite(), &stop, |_| {});
        assert!(stopped_before_it_began.unwrap().best_move.is_some());
    }
}

#[test]
fn the_clock_does_not_run_until_the_ponder_hit() {
    for mode in MODES {
        let mut limits = Limits::clock(Clock::new(Duration::from_millis(50), Duration::ZERO));
        limits.ponder = true;
        let (stop, mut has_hit) = (StopHandle::new(), false);
        let mut searcher = small(mode).build().unwrap();
        let outcome = searcher.search_with(&Game::new(), limits, &stop, |_| {
            has_hit = true;
            stop.ponder_hit();
        });
        assert!(has_hit && outcome.unwrap().best_move.is_some(), "{mode}");
    }
}

#[test]
fn with_alpha_beta_a_queen_mates() {
    for mode in [SearchMode::Hybrid, SearchMode::AlphaBeta] {
        let mut searcher = small(mode).hash_mib(16).build().unwrap();
        let mut game = game("8/8/8/4k3/8/8/8/KQ6 w - - 0 1", "");
        while game.ending().is_none() {
            game.play(
                searcher
                    .search(&game, Limits::work(50_000))
                    .unwrap()
                    .best_move
                    .unwrap(),
            )
            .unwrap();
        }
        assert_eq!(game.ending(), Some(Ending::Checkmate), "{mode}");
    }
}
