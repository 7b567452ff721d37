//! `tribune bench`: fixed work whose node count is a fingerprint of the search.

use std::time::Duration;

use hybrid::{Game, Limits, Settings};

use crate::{openbench, output};

/// A depth and not a node limit, which would give nearly the same count for any search.
const DEPTH: u32 = 14;
const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// A FEN, and moves played from it.
const POSITIONS: [(&str, &str); 12] = [
    (START, ""),
    (
        START,
        "e2e4 c7c5 g1f3 d7d6 d2d4 c5d4 f3d4 g8f6 b1c3 a7a6 c1e3 e7e5 d4b3 c8e6 f2f3 f8e7 d1d2 e8g8 e1c1",
    ),
    (
        START,
        "d2d4 g8f6 c2c4 g7g6 b1c3 f8g7 e2e4 d7d6 g1f3 e8g8 f1e2 e7e5 e1g1 b8c6 d4d5 c6e7 f3e1 f6d7",
    ),
    (
        START,
        "e2e4 e7e6 d2d4 d7d5 b1c3 f8b4 e4e5 c7c5 a2a3 b4c3 b2c3 g8e7 d1g4 d8c7 g4g7 h8g8 g7h7 c5d4",
    ),
    (
        START,
        "e2e4 e7e5 g1f3 b8c6 f1b5 g8f6 e1g1 f6e4 d2d4 e4d6 b5c6 d7c6 d4e5 d6f5 d1d8 e8d8",
    ),
    (
        START,
        "d2d4 d7d5 c2c4 e7e6 b1c3 g8f6 c4d5 e6d5 c1g5 c7c6 e2e3 f8e7 f1d3 b8d7 d1c2 e8g8 g1e2 f8e8",
    ),
    (
        START,
        "e2e4 e7e5 f2f4 e5f4 g1f3 g7g5 h2h4 g5g4 f3e5 g8f6 f1c4 d7d5 e4d5 f8d6",
    ),
    (
        "2r2rk1/1b2qpp1/p3p2p/1p1nN3/3P4/PB4Q1/1P3PPP/2R1R1K1 w - - 2 23",
        "",
    ),
    ("8/1p3pk1/p2r2p1/3n3p/P2R3P/1B3PP1/1P3K2/8 b - - 1 36", ""),
    ("8/5pk1/6p1/R6p/P6P/r5P1/5PK1/8 w - - 4 44", ""),
    ("8/2k2p2/1p2p1p1/p2pP1P1/P2P1P2/1P1K4/8/8 w - - 0 41", ""),
    ("6k1/5p1q/4p1p1/3pP3/1Q1P2P1/5PK1/8/8 w - - 3 52", ""),
];

/// A node is an alpha-beta node or a playout, in every mode.
pub fn run(mut settings: Settings) -> Result<(), Box<dyn std::error::Error>> {
    for (name, value) in [("Threads", "1"), ("Hash", "16")] {
        if !settings.is_set(name) {
            settings.set(name, value)?;
        }
    }
    let mut searcher = openbench::searcher_builder()?.settings(settings).build()?;
    let (mut nodes, mut time) = (0, Duration::ZERO);
    for (number, (fen, moves)) in (1..).zip(POSITIONS) {
        let mut game = Game::from_fen(fen).expect("the bench positions are legal");
        game.play_uci(moves).expect("the bench moves are legal");
        searcher.new_game();
        let outcome = searcher.search(&game, Limits::depth(DEPTH))?;
        nodes += outcome.statistics.alphabeta_nodes + outcome.statistics.playouts;
        time += outcome.elapsed;
        let played = outcome
            .best_move
            .map(|played| played.to_string())
            .unwrap_or_default();
        output::line(&format!(
            "position {number:2}: {played:5} {}",
            outcome.score
        ));
    }
    output::line(&format!(
        "{nodes} nodes {} nps",
        (nodes as f64 / time.as_secs_f64()) as u64
    ));
    Ok(())
}
