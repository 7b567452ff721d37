//! Searches one position and waits for the answer.
//!
//! `cargo run --release -p tribune-hybrid --example blocking -- [FEN]`

use std::time::Duration;

use hybrid::{Game, Limits, Searcher};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let game = match std::env::args().nth(1) {
        Some(fen) => Game::from_fen(&fen)?,
        None => Game::new(),
    };
    let mut searcher = Searcher::builder().threads(2).hash_mib(64).build()?;
    let outcome = searcher.search(&game, Limits::movetime(Duration::from_secs(1)))?;
    if let Some(fault) = &outcome.degraded {
        eprintln!("warning: {fault}");
    }

    let best = outcome.best_move.ok_or("the game is over")?;
    println!(
        "{} ({}) at depth {}",
        game.position().san(best)?,
        outcome.score,
        outcome.depth
    );
    for entry in &outcome.root_moves {
        if let Some(&reply) = entry.refutation.first() {
            let (position, played) = (game.position(), entry.played);
            println!(
                "{} is vetoed for {}",
                position.san(played)?,
                position.after(played).san(reply)?
            );
        }
    }
    Ok(())
}
