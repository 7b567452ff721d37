//! Practical play, against people whose habits a test writes.

use hybrid::{
    Builder, Color, Decider, Fault, Game, Limits, Move, Outcome, Position, Role, Score, SearchMode,
    Settings, Square,
};

use crate::scripted::*;

const PAWNS: &str = "4k3/p6p/8/8/8/8/P6P/4K3 w - - 0 1";
const BAIT: &str = "a2a4";

fn has_pawn(position: &Position, side: Color, square: Square) -> bool {
    position.pieces(side, Role::Pawn).contains(square)
}

/// The bait costs 40 cp, and on the first move draws a reply that loses.
fn baited() -> Builder {
    let is_laid = |position: &Position| {
        has_pawn(position, Color::White, Square::A4) && position.fullmoves() == 1
    };
    let evaluator = scorer(Color::White, move |position| {
        let has_moved = !has_pawn(position, Color::White, Square::A2);
        let has_bitten = !has_pawn(position, Color::Black, Square::H7);
        i32::from(has_moved) * if has_bitten { 400 } else { -40 }
    });
    let reply = |text| game(PAWNS, BAIT).position().parse_uci(text).unwrap();
    let [bite, wait] = ["h7h5", "a7a6"].map(reply);
    let people = predictor(move |leaf| {
        Ok(level(
            leaf,
            if is_laid(leaf.position()) { bite } else { wait },
        ))
    });
    small(SearchMode::Hybrid)
        .static_evaluator(evaluator)
        .human_evaluator(people)
}

fn search(builder: Builder, game: &Game) -> Outcome {
    let mut searcher = builder.build().unwrap();
    searcher.search(game, Limits::work(200_000)).unwrap()
}

#[test]
fn a_trap_is_set_within_the_margin_and_the_score_stays_objective() {
    let game = game(PAWNS, "");
    let (plain, wide) = (
        search(baited(), &game),
        search(baited().practical_margin(60), &game),
    );
    assert!(best(&plain) != BAIT && plain.practical.is_none());
    assert_eq!((&*best(&wide), wide.decided_by), (BAIT, Decider::Practical));
    assert!(
        matches!(wide.score, Score::Centipawns(-5..=5)),
        "{}",
        wide.score
    );
    assert_eq!(wide.pv.first(), wide.best_move.as_ref());

    let narrow = search(baited().practical_margin(20), &game);
    assert_ne!(best(&narrow), BAIT);
    assert!(narrow.practical.unwrap().chances < wide.practical.unwrap().chances);
    assert_eq!(
        search(baited().practical_margin(60), &game).practical,
        wide.practical
    );
}

#[test]
fn analysis_and_the_parents_play_the_best_move() {
    for (name, value) in [("UCI_AnalyseMode", "true"), ("SearchMode", "alphabeta")] {
        let outcome = search(
            baited().practical_margin(60).option(name, value),
            &game(PAWNS, ""),
        );
        assert!(
            best(&outcome) != BAIT && outcome.practical.is_none(),
            "{name}"
        );
    }
}

#[test]
fn a_mate_is_kept_on_any_number_of_threads() {
    let game = game("7k/8/5K2/8/8/8/8/R7 w - - 0 1", "");
    for threads in [1, 3] {
        let outcome = search(
            small(SearchMode::Hybrid)
                .practical_margin(1000)
                .threads(threads),
            &game,
        );
        assert_eq!(
            (outcome.score, outcome.decided_by),
            (Score::Mate(2), Decider::Proof)
        );
    }
}

#[test]
fn a_lost_position_is_played_for_the_swindle() {
    // Every move allows a mate, but whoever takes the rook gives stalemate.
    let game = game("6k1/5p1p/6p1/8/8/1p6/2q5/K6R w - - 0 1", "");
    let lost = search(small(SearchMode::Hybrid), &game);
    assert!(matches!(lost.score, Score::Mate(..0)), "{}", lost.score);
    let greedy = predictor(|leaf| {
        let takes = |played: &&Move| leaf.position().captured(**played).is_some();
        Ok(level(
            leaf,
            *leaf.moves().iter().find(takes).unwrap_or(&leaf.moves()[0]),
        ))
    });
    let swindle = search(
        small(SearchMode::Hybrid)
            .practical_margin(1)
            .human_evaluator(greedy),
        &game,
    );
    assert!(swindle.practical.unwrap().chances > 0.2, "{swindle:?}");
}

#[test]
fn a_model_that_fails_leaves_the_move_to_alpha_beta() {
    let broken = baited().human_evaluator(predictor(|_| Err("no answer".into())));
    let outcome = search(broken.practical_margin(60), &game(PAWNS, ""));
    assert!(matches!(outcome.degraded, Some(Fault::HumanModel { .. })));
    assert!(best(&outcome) != BAIT && outcome.practical.is_none());
}

#[test]
fn the_opponent_s_rating_is_the_last_one_given() {
    let mut settings = Settings::default();
    for (name, value, rating) in [
        ("OpponentRating", "1200", 1200),
        ("UCI_Opponent", "none 1734 human A. Name", 1734),
        ("UCI_Opponent", "none none computer Other", 1200),
        ("UCI_Opponent", "GM 99999 human B", 4000),
        ("OpponentRating", "1300", 1300),
    ] {
        settings.set(name, value).unwrap();
        assert_eq!(settings.opponent_rating(), rating, "{value}");
    }
}

#[test]
fn a_draw_is_shunned_within_the_margin_and_is_still_the_score() {
    let mut game = Game::new();
    game.play_uci("g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1").unwrap();
    let behind = || small(SearchMode::Hybrid).static_evaluator(scorer(Color::White, |_| 300));
    for (margin, repeats) in [(200, true), (500, false)] {
        let outcome = search(behind().practical_margin(margin), &game);
        assert_eq!(
            (best(&outcome) == "f6g8", outcome.score),
            (repeats, Score::Centipawns(0)),
            "{margin}"
        );
    }

    let mut searcher = behind().practical_margin(500).build().unwrap();
    searcher.search(&game, Limits::work(60_000)).unwrap();
    searcher.set_option("PracticalMargin", "0").unwrap();
    game.undo();
    let white = searcher.search(&game, Limits::depth(6)).unwrap();
    assert!(
        matches!(white.score, Score::Centipawns(200..=300)),
        "{}",
        white.score
    );
}

#[test]
fn a_trade_is_shunned_when_behind_and_is_still_the_score() {
    let game = game("3qk3/pp6/8/8/8/8/PP6/3QK3 w - - 0 1", "");
    // The trade of queens gains 30 cp.
    let outcome = |lead: i32, margin| {
        let evaluator = scorer(Color::White, move |position| {
            let [ours, theirs] = [Color::White, Color::Black]
                .map(|side| position.pieces(side, Role::Queen).count() as i32);
            lead + 900 * (ours - theirs) - 30 * ours
        });
        let builder = small(SearchMode::Hybrid).static_evaluator(evaluator);
        let builder = builder.option("fifty_move_damping", "0");
        search(builder.practical_margin(margin), &game)
    };
    for (lead, margin, trades) in [(-400, 20, true), (-400, 500, false), (200, 500, true)] {
        let outcome = outcome(lead, margin);
        let end = (outcome.pv.iter()).fold(*game.position(), |at, &played| at.after(played));
        assert_eq!(
            end.by_role(Role::Queen).is_empty(),
            trades,
            "{lead} {margin}"
        );
        assert!(
            matches!(outcome.score, Score::Centipawns(score) if (score - lead).abs() < 15),
            "{lead} {margin}: {}",
            outcome.score
        );
    }
}
