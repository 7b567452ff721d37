//! Moves with chance in them: `Temperature`, `UCI_LimitStrength` and the book.
//!
//! The draws are not seeded. Each bound leaves a sound engine less than one failure in a billion.

use std::collections::HashMap;

use hybrid::{Builder, Color, Decider, Game, Limits, Move, Role, Score, SearchMode, Searcher};

use crate::scripted::*;

/// How often each move is played in `rounds` fresh searches.
fn tally(builder: Builder, game: &Game, limits: &Limits, rounds: usize) -> HashMap<Move, usize> {
    let mut searcher = builder.hash_mib(1).build().unwrap();
    let mut counts = HashMap::new();
    for _ in 0..rounds {
        searcher.new_game();
        let outcome = searcher.search(game, limits.clone()).unwrap();
        *counts.entry(outcome.pv[0]).or_default() += 1;
    }
    counts
}

#[test]
fn with_one_node_the_policy_is_followed_to_the_power_of_the_temperature() {
    let game = Game::new();
    let favourite = game.position().parse_uci("e2e4").unwrap();
    // Its weight is e^(6 / 2 / T), against 19 moves of weight 1.
    for (temperature, expected) in [
        (0.0, 600..601),
        (0.5, 535..601),
        (1.0, 230..390),
        (100.0, 3..75),
    ] {
        let builder = small(SearchMode::Mcts)
            .policy_evaluator(favouring(favourite))
            .option("PolicyTemperature", 2)
            .option("Temperature", temperature);
        let count = tally(builder, &game, &Limits::nodes(1), 600)[&favourite];
        assert!(expected.contains(&count), "{temperature}: {count}");
    }
}

#[test]
fn temperature_varies_the_move_but_never_to_a_vetoed_one_or_from_a_mate() {
    let [(poisoned, blunder), _] = both_colours(POISONED_PAWN.0, POISONED_PAWN.1);
    let hot = |mode| {
        small(mode)
            .policy_evaluator(favouring(blunder))
            .option("Temperature", 1)
    };
    for playouts in [1, 100] {
        // Only visited moves are drawn, and with no reduction for being untried many are visited.
        let builder = hot(SearchMode::Hybrid)
            .guard_margin(1000)
            .veto_margin(200)
            .option("FpuValue", 0);
        let counts = tally(builder, &poisoned, &Limits::nodes(playouts), 25);
        assert!(
            counts.len() > 1 && !counts.contains_key(&blunder),
            "{playouts}: {counts:?}"
        );
    }
    let mating = game("7k/5K1p/8/8/8/8/8/2B5 w - - 0 1", "");
    assert_eq!(
        tally(hot(SearchMode::Mcts), &mating, &Limits::nodes(300), 10).len(),
        1
    );
}

#[test]
fn a_low_rating_forgives_a_person_s_slip_and_a_high_one_does_not() {
    let [(game, slip), _] = both_colours("4k3/p7/8/8/8/8/P7/4K3 w - - 0 1", "a2a4");
    let costs = |centipawns: i32| {
        scorer(Color::White, move |position| {
            let has_slipped = !position
                .pieces(Color::White, Role::Pawn)
                .contains(slip.from());
            -centipawns * i32::from(has_slipped)
        })
    };
    for mode in MODES {
        let slips = |elo, centipawns| {
            let builder = small(mode)
                .static_evaluator(costs(centipawns))
                .human_evaluator(favouring(slip))
                .option("UCI_LimitStrength", true)
                .option("UCI_Elo", elo);
            tally(builder, &game, &Limits::infinite(), 20)
                .get(&slip)
                .copied()
                .unwrap_or(0)
        };
        assert!(slips(800, 200) > 10, "{mode}");
        assert_eq!((slips(800, 1500), slips(2400, 200)), (0, 0), "{mode}");
    }
}

#[test]
fn the_book_is_played_by_weight_with_a_true_score_and_not_in_analysis() {
    let entry = |from: u128, to: u128, weight: u128| {
        (0x463b_9618_1691_fc9c << 64 | (from << 6 | to) << 48 | weight << 32).to_be_bytes()
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    // a2a3 and h2h3, and b1a3 with no weight.
    std::fs::write(
        &file,
        [entry(8, 16, 1), entry(15, 23, 1), entry(1, 16, 0)].as_flattened(),
    )
    .unwrap();
    for mode in MODES {
        let builder = || {
            small(mode)
                .static_evaluator(scorer(Color::White, |_| 77))
                .option("BookFile", file.path().display())
        };
        let mut played: Vec<String> = tally(builder(), &Game::new(), &Limits::depth(2), 40)
            .keys()
            .map(Move::to_string)
            .collect();
        played.sort();
        assert_eq!(played, ["a2a3", "h2h3"], "{mode}");

        let mut searcher = builder().build().unwrap();
        let search = |searcher: &mut Searcher, moves, limits| {
            searcher.search(&game(START, moves), limits).unwrap()
        };
        let from_book = search(&mut searcher, "", Limits::nodes(u64::MAX));
        assert_eq!(from_book.decided_by, Decider::Book);
        assert!(
            mode == SearchMode::Mcts || matches!(from_book.score, Score::Centipawns(60..=90)),
            "{}",
            from_book.score
        );
        assert_ne!(
            search(&mut searcher, "e2e4", Limits::depth(2)).decided_by,
            Decider::Book
        );
        searcher.set_option("MultiPV", "2").unwrap();
        assert_ne!(
            search(&mut searcher, "", Limits::depth(2)).decided_by,
            Decider::Book
        );
    }
}
