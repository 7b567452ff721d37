//! Bad settings and failing evaluators.

use hybrid::{Color, Decider, Error, Game, Leaf, Limits, Move, Prediction, SearchMode, Wdl};

use crate::scripted::*;

#[test]
fn a_refused_option_changes_nothing() {
    let mut searcher = small(SearchMode::Hybrid).build().unwrap();
    let before = searcher.settings().clone();
    for option in ["WeightsFile", "EvalFile"] {
        for path in [
            "no/such/net",
            concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"),
        ] {
            let error = searcher.set_option(option, path).unwrap_err();
            assert!(
                matches!(error, Error::Net { .. }) && error.to_string().contains(path),
                "{error}"
            );
        }
    }
    assert!(matches!(
        searcher.set_option("Hash", "33554432"),
        Err(Error::Memory { .. })
    ));
    assert!(matches!(
        searcher.set_option("Device", "cuda:99"),
        Err(Error::Device { .. })
    ));
    assert!(matches!(
        searcher.set_option("BookFile", "no/such/book"),
        Err(Error::Book { .. })
    ));
    assert_eq!(*searcher.settings(), before);
    assert_eq!(
        searcher
            .search(&Game::new(), Limits::nodes(50))
            .unwrap()
            .degraded,
        None
    );
    assert!(matches!(
        small(SearchMode::Hybrid).threads(0).build(),
        Err(Error::BadValue { .. })
    ));
}

#[test]
fn a_failing_policy_degrades_the_result_and_alpha_beta_answers() {
    let changed = |change: fn(&mut Prediction)| {
        predictor(move |leaf: &Leaf<'_>| {
            let mut prediction = level(leaf, Move::NULL);
            change(&mut prediction);
            Ok(prediction)
        })
    };
    for (policy, cause) in [
        (predictor(|_| Err("out of order".into())), "out of order"),
        (predictor(|_| panic!("scripted panic")), "scripted panic"),
        (
            changed(|prediction| prediction.wdl = Wdl::from_q(f32::NAN, 0.0)),
            "chances of NaN",
        ),
        (
            changed(|prediction| prediction.logits[0] = f32::NAN),
            "not a number",
        ),
        (
            changed(|prediction| prediction.logits.clear()),
            "0 logits for 20 moves",
        ),
    ] {
        for (mode, decider) in [
            (SearchMode::Hybrid, Decider::AlphaBeta),
            (SearchMode::Mcts, Decider::Fallback),
        ] {
            let mut searcher = small(mode)
                .policy_evaluator(policy.clone())
                .build()
                .unwrap();
            for _ in 0..2 {
                let outcome = searcher.search(&Game::new(), Limits::nodes(100)).unwrap();
                assert!(
                    outcome
                        .degraded
                        .as_ref()
                        .unwrap()
                        .to_string()
                        .contains(cause),
                    "{:?}",
                    outcome.degraded
                );
                assert!(outcome.best_move.is_some() && outcome.decided_by == decider);
            }
        }
    }
}

#[test]
fn a_panicking_worker_does_not_hang_the_search() {
    let fragile = scorer(Color::White, |position| {
        if position.fullmoves() > 4 {
            panic!("scripted panic")
        } else {
            0
        }
    });
    for mode in [SearchMode::AlphaBeta, SearchMode::Hybrid] {
        let mut searcher = small(mode)
            .threads(2)
            .static_evaluator(fragile.clone())
            .build()
            .unwrap();
        let outcome = searcher.search(&Game::new(), Limits::infinite()).unwrap();
        assert!(
            outcome.best_move.is_some()
                && outcome
                    .degraded
                    .unwrap()
                    .to_string()
                    .contains("scripted panic")
        );
        assert_eq!(
            searcher
                .search(&Game::new(), Limits::depth(1))
                .unwrap()
                .depth,
            1
        );
    }
}

#[test]
fn a_fallback_has_its_full_count_of_lines_and_sees_a_mate() {
    let broken = predictor(|_| Err("out of order".into()));
    let builder = small(SearchMode::Mcts)
        .policy_evaluator(broken)
        .option("MultiPV", 5);
    let game = game("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", "");
    let outcome = builder
        .build()
        .unwrap()
        .search(&game, Limits::nodes(9))
        .unwrap();
    assert_eq!(
        (
            best(&outcome).as_str(),
            outcome.decided_by,
            outcome.lines.len()
        ),
        ("a1a8", Decider::Fallback, 5)
    );
}
