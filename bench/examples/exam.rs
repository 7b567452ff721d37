//! Writes the positions on which the hybrid grades its evaluators.
//!
//! `cargo run --release -p tribune-bench --example exam -- JUDGE.nnue > hybrid/src/exam/positions.txt`

use anyhow::{Context, Result};
use engine_core::openings::Recipe;
use hybrid::{Game, Limits, Move, Score, SearchMode, Searcher};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const POSITIONS: usize = 512;
const PER_GAME: usize = 3;
const PLAYING_NODES: u64 = 1_000;
const JUDGING_NODES: u64 = 150_000;
/// Beyond this any evaluator knows who is ahead.
const MAX_CENTIPAWNS: i32 = 300;
const MAX_PLIES: usize = 130;
/// Nearer the fifty-move limit, a search scales its score down.
const MAX_HALFMOVES: u32 = 12;

/// The best move and the score, if the position is quiet and undecided. A static evaluator is only
/// asked about such positions, so only there can the two kinds be compared.
fn answer(judge: &mut Searcher, game: &Game, nodes: u64) -> Result<(Move, Option<i32>)> {
    let outcome = judge.search(game, Limits::nodes(nodes))?;
    let (position, best) = (game.position(), outcome.best_move.context("no move")?);
    let is_quiet =
        !position.is_check() && position.halfmoves() <= MAX_HALFMOVES && !position.is_noisy(best);
    Ok(match outcome.score {
        Score::Centipawns(score) if is_quiet && score.abs() <= MAX_CENTIPAWNS => {
            (best, Some(score))
        }
        _ => (best, None),
    })
}

fn main() -> Result<()> {
    let net = std::env::args().nth(1).context("name the judge's net")?;
    let builder = Searcher::builder().mode(SearchMode::AlphaBeta).threads(1);
    let mut judge = builder.hash_mib(4).eval_file(net).build()?;
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let recipe = Recipe {
        imbalance: 0..=150,
        ..Recipe::default()
    };
    let mut written = 0;
    while written < POSITIONS {
        let score = |game: &Game, limits| judge.search(game, limits).map(|outcome| outcome.score);
        let opening = recipe.generate(rng.random(), 0, |_| Ok(Game::new()), score)?;
        let (mut game, mut quiet) = (opening.context("no opening")?, Vec::new());
        while game.ending().is_none() && game.moves().len() < MAX_PLIES {
            let (best, score) = answer(&mut judge, &game, PLAYING_NODES)?;
            quiet.extend(score.map(|_| Game::starting_at(*game.position(), game.variant())));
            game.play(best)?;
        }
        for game in quiet.choose_multiple(&mut rng, PER_GAME.min(POSITIONS - written)) {
            if let (best, Some(score)) = answer(&mut judge, game, JUDGING_NODES)? {
                println!("{};{best};{score}", game.position().fen());
                written += 1;
            }
        }
    }
    Ok(())
}
