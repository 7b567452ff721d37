//! Tests of whole nets.

#[cfg(feature = "cudarc")]
mod cuda;
mod fuzz;
mod generated;
mod golden;
mod narrow;
mod refusals;
mod sharing;
mod synthetic;

use std::io::Write;

use engine_core::{Game, Leaf, PolicyValueEvaluator, Prediction};
use tempfile::NamedTempFile;

use super::{Backend, NetError, Network, Precision};
use crate::Device;
use crate::isa::InstructionSet;

fn stored(content: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content).unwrap();
    file
}

fn load(content: &[u8]) -> Result<Network, NetError> {
    Network::load(stored(content).path(), Device::Cpu, Precision::Exact)
}

/// Every stage of two games, with castling, en passant, repetitions and promotions between them.
fn games() -> Vec<Game> {
    let ending = Game::from_fen("1n1r2k1/P1P2ppp/8/8/8/8/p4PPP/6K1 w - - 4 30").unwrap();
    let opening = "e2e4 g8f6 e4e5 d7d5 e5d6 e7d6 g1f3 f8e7 f1e2 e8g8 b1c3 b8c6 c3b1 c6b8 b1c3 b8c6";
    let mut games = Vec::new();
    for (mut game, moves) in [
        (Game::new(), opening),
        (ending, "h2h3 a2a1n c7c8r g8f8 g1h2 f8e7 a7b8b"),
    ] {
        for played in moves.split(' ') {
            games.push(game.clone());
            game.play_uci(played).unwrap();
        }
    }
    games
}

/// The tuned kernels for every instruction set.
fn tuned_backends() -> impl Iterator<Item = Backend> {
    InstructionSet::available().map(Backend::Tuned)
}

fn evaluate(network: &Network, games: &[Game], sizes: &[usize]) -> Vec<Outputs> {
    Vec::from_iter(predict(network, games, sizes).iter().map(Outputs::from))
}

/// Evaluates the games in one session, in batches whose sizes cycle through `sizes`.
fn predict(network: &Network, games: &[Game], sizes: &[usize]) -> Vec<Prediction> {
    let moves: Vec<_> = games
        .iter()
        .map(|game| game.position().move_list())
        .collect();
    let leaves = games.iter().zip(&moves).map(|(game, moves)| {
        // As in a search, the history is partly the game's and partly a line from its end.
        let (played, line) = game
            .positions()
            .split_at(game.positions().len().div_ceil(2));
        Leaf::new(played, line, moves).unwrap()
    });
    let leaves: Vec<_> = leaves.collect();
    let mut session = network.session().unwrap();
    let mut outputs = Vec::new();
    for &size in sizes.iter().cycle() {
        let rest = &leaves[outputs.len()..];
        if rest.is_empty() {
            break;
        }
        session.submit(&rest[..size.min(rest.len())]).unwrap();
        outputs.extend(session.collect().unwrap());
    }
    outputs
}

/// What a net says of one position.
#[derive(Debug, PartialEq)]
struct Outputs {
    /// Win minus loss, the draw probability, and each legal move's probability.
    probabilities: Vec<f32>,
    moves_left: f32,
}

impl From<&Prediction> for Outputs {
    fn from(prediction: &Prediction) -> Self {
        let weights = prediction
            .logits
            .iter()
            .map(|&logit| f64::from(logit).exp());
        let total: f64 = weights.clone().sum();
        let mut probabilities = vec![prediction.wdl.q(), prediction.wdl.draw];
        probabilities.extend(weights.map(|weight| (weight / total) as f32));
        Self {
            probabilities,
            moves_left: prediction.moves_left,
        }
    }
}

/// The largest differences allowed in a probability and in the moves left.
type Tolerance = [f32; 2];
const FULL_PRECISION: Tolerance = [1e-4, 1e-2];

/// Returns the largest differences found.
fn assert_close(
    found: &[Outputs],
    expected: &[Outputs],
    tolerance: Tolerance,
    what: &str,
) -> Tolerance {
    assert_eq!(found.len(), expected.len(), "{what}");
    let mut largest = [0.0_f32; 2];
    for (number, (found, expected)) in (1..).zip(found.iter().zip(expected)) {
        assert_eq!(
            found.probabilities.len(),
            expected.probabilities.len(),
            "{what}"
        );
        let pairs = found
            .probabilities
            .iter()
            .zip(&expected.probabilities)
            .map(|pair| (0, pair));
        for (kind, (a, b)) in pairs.chain([(1, (&found.moves_left, &expected.moves_left))]) {
            assert!(
                (a - b).abs() <= tolerance[kind],
                "{what}, position {number}: {a} is not {b}"
            );
            largest[kind] = largest[kind].max((a - b).abs());
        }
    }
    largest
}
