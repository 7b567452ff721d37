use engine_core::{Game, Position, StaticEvaluator};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::Classical;

fn position(fen: &str) -> Position {
    *Game::from_fen(fen).unwrap().position()
}

fn centipawns(fen: &str) -> i32 {
    Classical.score(&position(fen)).centipawns()
}

/// The position with the colours exchanged and the board turned half way round.
fn rotated(original: &Position) -> Position {
    let fen = original.fen();
    let swap_case = |c: char| match c.is_ascii_alphabetic() {
        true => char::from(c as u8 ^ 0x20),
        false => c,
    };
    let board = fen.split(' ').next().unwrap();
    let board: String = board.chars().rev().map(swap_case).collect();
    position(&format!("{board} {} - -", (!original.turn()).char()))
}

#[test]
fn neither_colour_nor_wing_is_favoured() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..40 {
        let mut current = *Game::default().position();
        for _ in 0..400 {
            let Some(&played) = current.move_list().choose(&mut random) else {
                break;
            };
            current.play(played);
            if !current.is_check() {
                let twin = Classical.score(&rotated(&current));
                assert_eq!(Classical.score(&current), twin, "{}", current.fen());
            }
        }
    }
}

#[test]
fn each_kind_of_knowledge_ranks_its_pair() {
    #[rustfmt::skip]
    let pairs = [
        ("material", "4k3/pppp4/8/8/8/8/PPPP4/R3K3", "4k3/pppp4/8/8/8/8/PPPP4/N3K3"),
        ("placement", "4k3/pppp4/8/8/4N3/8/PPPP4/4K3", "4k3/pppp4/8/8/7N/8/PPPP4/4K3"),
        ("open file", "4k3/pp3ppp/8/8/8/8/PP3PPP/2R1K3", "4k3/pp3ppp/8/8/8/8/PP3PPP/4KR2"),
        ("structure", "4k3/ppp5/8/8/8/8/PPP5/4K3", "4k3/ppp5/8/8/8/P7/P1P5/4K3"),
        ("passed pawn", "6k1/6pp/P7/8/8/8/6PP/6K1", "6k1/6pp/8/8/8/P7/6PP/6K1"),
        ("shelter", "r2q1rk1/ppp2ppp/8/8/8/8/PPP2PPP/R2Q1RK1", "r2q1rk1/ppp2ppp/8/8/5PPP/8/PPP5/R2Q1RK1"),
        ("edge", "7k/8/5K2/8/8/8/8/R7", "8/8/5K2/8/3k4/8/8/R7"),
        ("bishop's corner", "7k/8/5K2/8/8/8/8/2B1N3", "k7/8/2K5/8/8/8/8/2B1N3"),
    ];
    for (knowledge, better, worse) in pairs {
        let [better, worse] = [better, worse].map(|board| centipawns(&format!("{board} w - -")));
        assert!(better > worse, "{knowledge}: {better} against {worse}");
    }
}

#[test]
fn drawn_endings_score_near_zero() {
    for fen in [
        "8/8/3k4/8/8/8/8/1NN1K3 w - -",
        "8/8/3k4/3p4/8/8/8/2B1K3 w - -",
        "8/8/3k1b2/8/8/8/8/1R2K3 w - -",
        "7k/8/8/7P/8/8/8/4KB2 w - -",
        "8/8/4k3/8/4P3/4K3/8/8 w - -",
        "k7/2Q5/8/8/8/8/8/4K3 b - -",
    ] {
        assert!(centipawns(fen).abs() < 60, "{fen}: {}", centipawns(fen));
    }
    assert!(centipawns("7k/8/8/7P/8/8/8/2B1K3 w - -") > 200);
}
