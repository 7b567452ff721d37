//! The whole hybrid on scripted evaluators, with real checks.

use hybrid::{
    Builder, Decider, Game, Limits, Move, Outcome, Preset, Role, Score, SearchMode, VetoSchedule,
    Wdl,
};

use crate::scripted::*;

fn search(builder: Builder, game: &Game, playouts: u64) -> Outcome {
    builder
        .build()
        .unwrap()
        .search(game, Limits::nodes(playouts))
        .unwrap()
}

fn is_vetoed(outcome: &Outcome, played: Move) -> bool {
    root_move(outcome, played)
        .verdict
        .is_some_and(|verdict| verdict.vetoed)
}

#[test]
fn a_blunder_that_the_policy_loves_is_vetoed_under_each_schedule() {
    for (game, blunder) in both_colours(POISONED_PAWN.0, POISONED_PAWN.1) {
        let with_policy = |mode| small(mode).policy_evaluator(favouring(blunder));
        assert_eq!(
            search(with_policy(SearchMode::Mcts), &game, 500).best_move,
            Some(blunder)
        );
        for preset in [Preset::Tuned, Preset::Published] {
            let outcome = search(with_policy(SearchMode::Hybrid).preset(preset), &game, 500);
            assert_ne!(outcome.best_move, Some(blunder));
            assert!(is_vetoed(&outcome, blunder) && root_move(&outcome, blunder).visits < 50);
            assert!(outcome.statistics.vetoes > 0 && outcome.statistics.checks_by_depth[3] > 0);
        }
    }
}

#[test]
fn a_vetoed_move_and_no_other_has_a_legal_refutation() {
    for (game, blunder) in both_colours(POISONED_PAWN.0, POISONED_PAWN.1) {
        let builder = small(SearchMode::Hybrid)
            .preset(Preset::Published)
            .policy_evaluator(favouring(blunder));
        let outcome = search(builder, &game, 500);
        assert_eq!(
            root_move(&outcome, blunder).refutation[0].to(),
            blunder.to()
        );
        for entry in &outcome.root_moves {
            assert_eq!(
                entry.refutation.is_empty(),
                !is_vetoed(&outcome, entry.played)
            );
            let mut game = game.clone();
            game.play(entry.played).unwrap();
            entry
                .refutation
                .iter()
                .for_each(|&played| game.play(played).unwrap());
        }
    }
}

#[test]
fn a_shadow_veto_is_recorded_and_has_no_effect() {
    for (game, blunder) in both_colours(POISONED_PAWN.0, POISONED_PAWN.1) {
        let builder = small(SearchMode::Hybrid)
            .policy_evaluator(favouring(blunder))
            .option("VetoShadow", true);
        let outcome = search(builder, &game, 500);
        assert!(is_vetoed(&outcome, blunder) && root_move(&outcome, blunder).visits > 300);
        assert!(outcome.veto_changed_move);
        assert_eq!(outcome.pv[1..], root_move(&outcome, blunder).refutation);
        assert_eq!(outcome.best_move, Some(blunder));
    }
}

#[test]
fn a_sound_sacrifice_is_vetoed_at_depth_3_and_later_reopened() {
    // After Ba6 bxa6 the pawn queens on the seventh ply. Until then the side is a piece down.
    for (game, sacrifice) in both_colours("8/1p6/8/2P5/8/3B4/7k/K7 w - - 0 1", "d3a6") {
        let side = game.position().turn();
        let has_piece = scorer(side, move |position| {
            if (position.pieces(side, Role::Bishop) | position.pieces(side, Role::Queen)).any() {
                0
            } else {
                -300
            }
        });
        let after = |playouts| {
            let builder = small(SearchMode::Hybrid)
                .preset(Preset::Published)
                .option("playout_cost", 300);
            search(
                builder
                    .static_evaluator(has_piece.clone())
                    .policy_evaluator(favouring(sacrifice)),
                &game,
                playouts,
            )
        };
        let early = (1..20)
            .map(after)
            .find(|outcome| is_vetoed(outcome, sacrifice))
            .unwrap();
        assert_eq!(root_move(&early, sacrifice).verdict.unwrap().depth, 3);
        assert_ne!(early.best_move, Some(sacrifice));

        let late = after(2000);
        let verdict = root_move(&late, sacrifice).verdict.unwrap();
        assert!(
            !verdict.vetoed && verdict.depth > 3 && late.statistics.reversals > 0,
            "{verdict:?}"
        );
        assert_ne!(late.alphabeta_move, Some(sacrifice));
        assert_eq!(
            (late.best_move, late.decided_by),
            (Some(sacrifice), Decider::Tree)
        );
    }
}

#[test]
fn the_guard_refuses_what_the_veto_margin_lets_through() {
    for (game, slip) in both_colours("4k3/pp4pp/8/8/8/8/PP4PP/4K3 w - - 0 1", "a2a4") {
        let side = game.position().turn();
        let costs_40 = scorer(side, move |position| {
            if position.pieces(side, Role::Pawn).contains(slip.from()) {
                0
            } else {
                -40
            }
        });
        let with_guard = |margin| {
            let builder = small(SearchMode::Hybrid)
                .static_evaluator(costs_40.clone())
                .policy_evaluator(favouring(slip));
            search(builder.guard_margin(margin), &game, 200)
        };
        let tight = with_guard(12);
        assert!(tight.best_move != Some(slip) && !is_vetoed(&tight, slip));
        assert!(tight.tree_move == Some(slip) && tight.veto_changed_move);
        for margin in [50, 1000] {
            let loose = with_guard(margin);
            assert_eq!(
                (loose.best_move, loose.decided_by, loose.veto_changed_move),
                (Some(slip), Decider::Tree, false)
            );
        }
    }
}

#[test]
fn a_large_share_for_the_tree_leaves_the_checks_their_turn() {
    let mut searcher = small(SearchMode::Hybrid)
        .option("tree_share", 90)
        .option("check_share", 5)
        .option("playout_cost", 6)
        .build()
        .unwrap();
    let outcome = searcher.search(&Game::new(), Limits::work(24_000)).unwrap();
    assert!(outcome.statistics.checks > 0);
}

#[test]
fn even_one_playout_does_not_walk_into_mate() {
    let game = game(START, "f2f3 e7e5");
    let fatal = game.position().parse_uci("g2g4").unwrap();
    for preset in [Preset::Tuned, Preset::Published, Preset::BigNet] {
        let outcome = search(
            small(SearchMode::Hybrid)
                .preset(preset)
                .policy_evaluator(favouring(fatal)),
            &game,
            1,
        );
        assert_ne!(outcome.best_move, Some(fatal), "{preset:?}");
        assert!(outcome.depth >= 4, "{preset:?}");
    }
    let mut pure = small(SearchMode::Mcts)
        .policy_evaluator(favouring(fatal))
        .build()
        .unwrap();
    assert_ne!(
        pure.search(&game, Limits::nodes(3000)).unwrap().best_move,
        Some(fatal)
    );
    assert_eq!(
        pure.search(&game, Limits::nodes(1)).unwrap().best_move,
        Some(fatal),
        "one node is the policy alone"
    );
}

#[test]
fn with_no_schedule_the_published_tree_equals_that_of_pure_mcts() {
    // The values depend on the history, so that a difference in the cache would show too.
    let by_history = predictor(|leaf| {
        let hash = leaf
            .history()
            .take(3)
            .fold(0_u64, |hash, position| hash.rotate_left(7) ^ position.key());
        let mut prediction = level(leaf, leaf.moves()[hash as usize % leaf.moves().len()]);
        prediction.wdl = Wdl::from_q((hash % 100) as f32 / 250.0 - 0.2, 0.5);
        Ok(prediction)
    });
    for policy in [None, Some(by_history)] {
        let mut searchers = [SearchMode::Mcts, SearchMode::Hybrid].map(|mode| {
            let builder = small(mode)
                .hash_mib(16)
                .preset(Preset::Published)
                .veto_schedule(VetoSchedule::Off);
            policy
                .iter()
                .cloned()
                .fold(builder, Builder::policy_evaluator)
                .build()
                .unwrap()
        });
        // Going on from move to move compares the subtrees as well as the root.
        let mut game = game(START, "e2e4 e7e5");
        for _ in 0..4 {
            let [pure, hybrid] = searchers
                .each_mut()
                .map(|searcher| searcher.search(&game, Limits::nodes(1000)).unwrap());
            assert_eq!(
                (&hybrid.root_moves, hybrid.best_move),
                (&pure.root_moves, pure.best_move)
            );
            assert_eq!(hybrid.statistics.checks, 0);
            game.play(pure.best_move.unwrap()).unwrap();
        }
    }
}

#[test]
fn under_multipv_a_bad_move_shows_the_score_of_its_refutation() {
    for (game, blunder) in both_colours(POISONED_PAWN.0, POISONED_PAWN.1) {
        let builder = small(SearchMode::Hybrid)
            .policy_evaluator(favouring(blunder))
            .option("MultiPV", 256);
        let outcome = search(builder, &game, 300);
        assert_eq!(outcome.lines.len(), game.position().legal_moves().len());
        assert_ne!(outcome.best_move, Some(blunder));
        let line = outcome
            .lines
            .iter()
            .find(|line| line.moves[0] == blunder)
            .unwrap();
        assert!(
            matches!(line.score, Score::Centipawns(..-300) | Score::Mate(..0)),
            "{line:?}"
        );
    }
}

#[test]
fn alpha_beta_picks_the_move_in_a_decided_position() {
    for (game, idle) in both_colours("4k3/pp4pp/8/8/8/8/PP4PP/4K3 w - - 0 1", "h2h3") {
        let side = game.position().turn();
        // A little less after the tree's move, so that it is not alpha-beta's too.
        let far_ahead = scorer(side, move |position| {
            if position.pieces(side, Role::Pawn).contains(idle.from()) {
                900
            } else {
                895
            }
        });
        let decider = |handover| {
            let builder = small(SearchMode::Hybrid)
                .static_evaluator(far_ahead.clone())
                .policy_evaluator(favouring(idle));
            search(
                builder.guard_margin(10).option("guard_handover", handover),
                &game,
                50,
            )
            .decided_by
        };
        assert_eq!(
            (decider(500), decider(10_000)),
            (Decider::AlphaBeta, Decider::Tree)
        );
    }
}

#[test]
fn the_tree_s_advice_reaches_the_root_search_and_only_in_the_hybrid() {
    let nodes = |mode, plies| {
        let builder = small(mode)
            .preset(Preset::BigNet)
            .option("advice_plies", plies);
        let outcome = builder
            .build()
            .unwrap()
            .search(&Game::new(), Limits::depth(9));
        outcome.unwrap().statistics.alphabeta_nodes
    };
    assert_ne!(nodes(SearchMode::Hybrid, 10), nodes(SearchMode::Hybrid, 0));
    assert_eq!(
        nodes(SearchMode::AlphaBeta, 10),
        nodes(SearchMode::AlphaBeta, 0)
    );
}
