//! The searches' own board against shakmaty, and against published leaf counts.

use std::collections::HashSet;

use engine_core::shakmaty::{Chess, EnPassantMode, Position as _, fen::Fen};
use engine_core::{
    Color, Ending, FenError, FenRepair, Game, KeyHistory, Move, Position, Variant, perft,
};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

const STARTS: [&str; 5] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r3k2r/1Ppp1ppp/8/1p2P3/2P2p2/8/p2PP1PP/R3K2R w KQkq - 0 1",
    "1rkr4/pppppppp/8/8/8/8/PPPPPPPP/4RKR1 w GEdb - 0 1",
    "q1r1k1r1/8/8/8/8/8/8/RK5R w HAgc - 0 1",
    "8/2p1p3/8/K2P3r/1R3p1k/8/4P1P1/8 w - - 0 1",
];

fn chess960(fen: &str) -> Game {
    Game::from_variant_fen(fen, Variant::Chess960).unwrap()
}

/// Plays each random game on both boards.
fn along_random_games(mut visit: impl FnMut(&Position, &Chess)) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for fen in STARTS.iter().cycle().take(150) {
        let mut position = *chess960(fen).position();
        let mut chess = position.to_chess();
        for _ in 0..120 {
            visit(&position, &chess);
            let Some(&played) = chess.legal_moves().choose(&mut random) else {
                break;
            };
            chess.play_unchecked(played);
            position.play(Move::from_shakmaty(played).unwrap());
        }
    }
}

#[test]
fn moves_and_positions_match_shakmaty() {
    along_random_games(|position, chess| {
        let expected: HashSet<Move> = chess
            .legal_moves()
            .into_iter()
            .filter_map(Move::from_shakmaty)
            .collect();
        assert_eq!(position.legal_moves().len(), expected.len(), "{position:?}");
        assert_eq!(
            position.legal_moves().collect::<HashSet<_>>(),
            expected,
            "{position:?}"
        );
        position.noisy_moves(|played| assert!(position.is_noisy(played)));
        position.quiet_moves(|played| assert!(!position.is_noisy(played)));
        assert_eq!(position.is_check(), chess.is_check());
        assert_eq!(
            position.is_insufficient_material(),
            chess.is_insufficient_material()
        );

        let fen = Fen::from_position(chess, EnPassantMode::Legal).to_string();
        assert_eq!(position.fen(), fen);
        let fresh = *chess960(&fen).position();
        let keys = |p: &Position| {
            (
                p.key(),
                p.pawn_key(),
                p.piece_key(Color::White),
                p.piece_key(Color::Black),
            )
        };
        assert_eq!(keys(position), keys(&fresh), "{fen}");
    });
}

#[test]
fn of_all_bit_patterns_only_the_legal_moves_pass() {
    let mut visited = 0;
    along_random_games(|position, _| {
        visited += 1;
        if visited % 40 == 0 {
            let passing: HashSet<Move> = (0..=u16::MAX)
                .map(Move::from_bits)
                .filter(|&any| position.is_legal(any))
                .collect();
            assert_eq!(passing, position.legal_moves().collect(), "{position:?}");
        }
    });
}

#[test]
fn notation_round_trips() {
    along_random_games(|position, _| {
        for played in position.legal_moves().step_by(7) {
            assert_eq!(
                position.parse_uci(&played.to_uci(Variant::Chess960)),
                Ok(played)
            );
            assert_eq!(
                position.parse_san(&position.san(played).unwrap()),
                Ok(played)
            );
        }
    });
}

#[test]
fn castling_is_read_in_both_notations_where_that_is_unambiguous() {
    let standard = *Game::from_fen("4k3/8/8/8/8/8/8/4K2R w K - 0 1")
        .unwrap()
        .position();
    assert!(standard.parse_uci("e1g1").unwrap().is_castle());
    assert_eq!(standard.parse_uci("e1h1").unwrap().to_string(), "e1g1");

    let beside = *chess960("4k3/8/8/8/8/8/8/5K1R w H - 0 1").position();
    assert!(!beside.parse_uci("f1g1").unwrap().is_castle());
    assert!(beside.parse_uci("f1h1").unwrap().is_castle());

    let mut in_place = chess960("4k3/8/8/8/8/8/8/6KR w H - 0 1");
    in_place.play_uci("g1h1").unwrap();
    assert_eq!(in_place.position().fen(), "4k3/8/8/8/8/8/8/5RK1 b - - 1 1");
}

#[test]
fn contradictory_parts_of_a_fen_are_dropped_and_named() {
    let no_rooks = Game::from_fen("4k3/8/8/8/8/8/4P3/4K3 w KQkq - 0 1").unwrap();
    assert_eq!(
        (no_rooks.repairs(), no_rooks.position().legal_moves().len()),
        (&[FenRepair::CastlingRights][..], 6)
    );
    let no_pawn = Game::from_fen("4k3/8/8/3P4/8/8/8/7K w - c6").unwrap();
    assert_eq!(no_pawn.repairs(), [FenRepair::EnPassant]);
    let in_check = Game::from_fen("4k3/8/8/2pP4/8/6n1/8/7K w - c6 0 1").unwrap();
    assert_eq!(
        (
            in_check.position().en_passant(),
            in_check.position().legal_moves().len()
        ),
        (None, 3)
    );
}

#[test]
fn unplayable_positions_are_refused_with_the_cause() {
    for (fen, cause) in [
        ("4k3/8/8/8/8/8/4P3/8 w - - 0 1", "king is missing"),
        ("4k3/8/8/8/8/8/8/K3R3 w - - 0 1", "not to move is in check"),
        (
            "knQQQQQQ/pn5Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1",
            "more material",
        ),
        ("4k2P/8/8/8/8/8/8/K7 w - - 0 1", "last rank"),
    ] {
        assert!(
            Game::from_fen(fen).unwrap_err().to_string().contains(cause),
            "{fen}"
        );
    }
    assert!(matches!(Game::from_fen("hello"), Err(FenError::Syntax(_))));
    let most = Game::from_fen("3Q4/1Q4Q1/4Q3/2Q4R/Q4Q2/3Q4/1Q4Rp/1K1BBNNk w - - 0 1").unwrap();
    assert_eq!(most.position().legal_moves().len(), 218);
}

/// Whether the search sees a draw after each move of `line`, from a root after `before`.
fn draws_along(before: &str, line: &str) -> Vec<bool> {
    let mut game = Game::new();
    game.play_uci(before).unwrap();
    let mut history = KeyHistory::new(&game);
    let mut step = |text| {
        game.play_uci(text).unwrap();
        history.push(game.position());
        history.is_draw(game.position())
    };
    line.split(' ').map(&mut step).collect()
}

#[test]
fn a_repetition_is_a_draw_if_threefold_or_wholly_after_the_root() {
    const THERE_AND_BACK: &str = "g1f3 g8f6 f3g1 f6g8";
    assert_eq!(
        draws_along("", "g1f3 g8f6 f3g1 f6g8 g1f3"),
        [false, false, false, false, true]
    );
    assert_eq!(
        draws_along(THERE_AND_BACK, THERE_AND_BACK),
        [false, false, false, true]
    );
}

#[test]
fn an_unusable_en_passant_square_does_not_hide_a_threefold() {
    let mut game = Game::new();
    game.play_uci("e2e4 g8f6 g1f3 f6g8 f3g1 g8f6 g1f3 f6g8")
        .unwrap();
    assert_eq!(game.ending(), None);
    game.play_uci("f3g1").unwrap();
    assert_eq!(game.ending(), Some(Ending::Repetition));
}

#[test]
fn mate_outranks_the_fifty_move_rule() {
    let game = Game::from_fen("6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80").unwrap();
    for (text, is_draw) in [("a1a8", false), ("a1a7", true)] {
        let next = game
            .position()
            .after(game.position().parse_uci(text).unwrap());
        let mut history = KeyHistory::new(&game);
        history.push(&next);
        assert_eq!(history.is_draw(&next), is_draw);
    }
}

#[test]
fn exchanges_come_to_their_exact_value() {
    for (fen, text, gain) in [
        ("4k3/8/8/3p4/4P3/8/8/4K3 w - - 0 1", "e4d5", 100),
        ("4k3/8/2p5/3p4/4P3/8/8/4K3 w - - 0 1", "e4d5", 0),
        ("4k3/8/2p5/3p4/8/8/8/3RK3 w - - 0 1", "d1d5", -530),
        ("3rk3/8/8/3p4/8/8/3R4/3RK3 w - - 0 1", "d2d5", 100),
        ("8/8/4k3/3p4/8/8/3R4/3RK3 w - - 0 1", "d2d5", 100),
        ("8/8/4k3/3p4/8/8/3R4/4K3 w - - 0 1", "d2d5", -530),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1", "e5d6", 100),
        ("3r3k/4P3/8/8/8/8/8/4K3 w - - 0 1", "e7e8q", -100),
    ] {
        let position = *Game::from_fen(fen).unwrap().position();
        let played = position.parse_uci(text).unwrap();
        assert!(
            position.exchange_at_least(played, gain)
                && !position.exchange_at_least(played, gain + 1),
            "{fen}"
        );
    }
}

#[test]
#[ignore = "reads TRIBUNE_DATA"]
fn every_perft_suite_agrees() {
    /// Deeper counts are left out, unless a position has no smaller one.
    const MAX_LEAVES: u64 = 3_000_000;
    let suites =
        std::path::Path::new(&std::env::var_os("TRIBUNE_DATA").expect("TRIBUNE_DATA is set"))
            .join("suites");
    let mut positions = 0;
    for entry in suites.read_dir().unwrap().map(Result::unwrap) {
        if !entry.file_name().to_string_lossy().starts_with("perft") {
            continue;
        }
        let text = std::fs::read_to_string(entry.path()).unwrap();
        for record in text.lines().filter(|line| !line.trim().is_empty()) {
            // Some of the files end each record with a NUL.
            let mut fields = record.trim_end_matches('\0').split(';');
            let position = *chess960(fields.next().unwrap()).position();
            let counts = fields.filter_map(|field| field.trim().strip_prefix('D')?.split_once(' '));
            let counts: Vec<(u32, u64)> = counts
                .map(|(depth, leaves)| (depth.parse().unwrap(), leaves.trim().parse().unwrap()))
                .collect();
            let affordable = counts
                .iter()
                .skip(1)
                .filter(|(_, leaves)| *leaves <= MAX_LEAVES);
            for &(depth, leaves) in [&counts[0]].into_iter().chain(affordable) {
                assert_eq!(perft(&position, depth), leaves, "depth {depth} of {record}");
            }
            positions += 1;
        }
    }
    assert_eq!(positions, 128 + 960 + 174 + 184 + 1000);
}
