//! King and rook against king: teach a small net to mate, starting from nothing but the rules.
//!
//! ```sh
//! cargo run --release -p tribune-bench --example krk
//! ```
//!
//! The steps are those of any engine's net, in miniature: describe a position (`placement`), get
//! labels (`solve`), fit a net to them (`net`), and search with it (`play`).
//!
//! It plays `8/8/8/8/8/2k5/1R6/K7 w` against perfect defence and prints the game, in about two
//! minutes. No position is held out, since the net's job is to store the whole table.

mod net;
mod placement;
mod play;
mod solve;

use anyhow::{Result, ensure};
use engine_core::formats::pgn::{GameResult, PgnGame, Ply, Variation};
use engine_core::{Color, Game};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use crate::net::Net;
use crate::placement::Placement;
use crate::play::{Estimates, moves_to_mate, play};
use crate::solve::Solution;

const START: &str = "8/8/8/8/8/2k5/1R6/K7 w - - 0 1";
const SEED: u64 = 1;
const SAMPLED_STARTS: usize = 200;

fn main() -> Result<()> {
    let mut random = ChaCha8Rng::seed_from_u64(SEED);

    let solution = Solution::new();
    eprintln!("Solved {} positions.", solution.placements().len());

    let net = Net::trained(&solution, &mut random)?;
    let estimates = Estimates::new(&net, solution.placements())?;

    let starts: Vec<Placement> = (solution.placements().iter().copied())
        .filter(|placement| placement.white_to_move)
        .collect();
    let sample = starts.choose_multiple(&mut random, SAMPLED_STARTS);
    report("Random starts", sample, &estimates, &solution)?;
    let longest = starts.iter().map(|&start| solution.plies(start)).max();
    let hardest = (starts.iter()).filter(|&&start| Some(solution.plies(start)) == longest);
    report("The longest wins", hardest, &estimates, &solution)?;

    let start = Game::from_fen(START)?;
    let game = play(start.clone(), &estimates, &solution)?;
    print!("{}", as_pgn(start, &game));
    ensure!(moves_to_mate(&game).is_some(), "the net failed to mate");
    Ok(())
}

/// Plays from each start, and tells how many moves the net wastes.
fn report<'a>(
    title: &str,
    starts: impl Iterator<Item = &'a Placement>,
    estimates: &Estimates,
    solution: &Solution,
) -> Result<()> {
    let (mut games, mut wasted) = (0, Vec::new());
    for &start in starts {
        let game = play(Game::from_fen(&start.fen())?, estimates, solution)?;
        let fewest = solution.plies(start).map(|plies| plies.div_ceil(2));
        let both = moves_to_mate(&game).zip(fewest);
        wasted.extend(both.map(|(taken, fewest)| taken - fewest));
        games += 1;
    }
    eprintln!(
        "{title}: {} of {games} games end in mate, {} of them in the fewest moves, and none more \
         than {} moves late.",
        wasted.len(),
        wasted.iter().filter(|&&moves| moves == 0).count(),
        wasted.iter().max().unwrap_or(&0),
    );
    Ok(())
}

fn as_pgn(start: Game, game: &Game) -> PgnGame {
    let result = moves_to_mate(game).map_or(GameResult::Draw, |_| GameResult::Win(Color::White));
    let tags = [
        ("Event", "King and rook against king"),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", "-"),
        ("White", "Net, three plies deep"),
        ("Black", "Perfect defence"),
        ("Result", &result.to_string()),
        ("SetUp", "1"),
        ("FEN", &start.position().fen()),
    ];
    PgnGame {
        tags: Vec::from(tags.map(|(name, value)| (name.to_owned(), value.to_owned()))),
        start,
        main_line: Variation {
            comments: Vec::new(),
            plies: game.moves().iter().copied().map(Ply::new).collect(),
        },
        result: Some(result),
        flaws: Vec::new(),
    }
}
