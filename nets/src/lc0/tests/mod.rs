//! Tests of whole nets.

mod golden;

use engine_core::{Game, Leaf, PolicyValueEvaluator, Prediction};

use super::{Backend, Network};
use crate::isa::InstructionSet;

/// The tuned kernels for every instruction set that has its own.
fn tuned_backends() -> impl Iterator<Item = Backend> {
    InstructionSet::available()
        .filter(|&set| set <= InstructionSet::Avx512)
        .map(Backend::Tuned)
}

/// Evaluates the games in one session, in batches whose sizes cycle through `sizes`.
fn evaluate(network: &Network, games: &[Game], sizes: &[usize]) -> Vec<Outputs> {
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
        outputs.extend(session.collect().unwrap().iter().map(Outputs::from));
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
const HALF_PRECISION: Tolerance = [3e-2, 1.0];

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
