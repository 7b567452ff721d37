//! How uncertain each rating is, relative to the average one.
//!
//! A rating's variance is what it would have if all else were known, plus the variance of the
//! value that all else suggests for it. The second part is a sum over a basis that is orthonormal
//! under the curvature. A large list takes only the loosest directions, and samples the rest.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::curvature::{Curvature, add, dot};

/// The whole basis takes time with the cube of the players, and up to here no more than sampling.
const EXACT_PLAYERS: usize = 300;
const LOOSEST_DIRECTIONS: usize = 32;
const SAMPLES: usize = 64;
/// In standard deviations. A sample strays by one in every direction, but its error may lie in few.
const SAMPLE_ERROR: f64 = 0.15;

pub fn of_ratings(curvature: &Curvature) -> Vec<f64> {
    if curvature.diagonal.len() - 2 <= EXACT_PLAYERS {
        exact(curvature)
    } else {
        estimated(curvature)
    }
}

pub fn exact(curvature: &Curvature) -> Vec<f64> {
    let mut sum = Sum::new(curvature);
    for parameter in 0..curvature.diagonal.len() {
        let mut unit = vec![0.0; curvature.diagonal.len()];
        unit[parameter] = 1.0;
        sum.extend_basis(unit);
    }
    sum.variances
}

fn estimated(curvature: &Curvature) -> Vec<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let tolerance = SAMPLE_ERROR / (curvature.diagonal.len() as f64).sqrt();
    let mut sample = || curvature.solve(curvature.noise(&mut random), tolerance);
    let mut sum = Sum::new(curvature);
    for _ in 0..LOOSEST_DIRECTIONS {
        // Dividing once more favours the directions that the games say least about.
        let rest = sum.outside_basis(sample());
        let weighted = rest.iter().zip(&curvature.diagonal).map(|(a, b)| a * b);
        sum.extend_basis(curvature.solve(weighted.collect(), tolerance));
    }
    for _ in 0..SAMPLES {
        let rest = sum.outside_basis(sample());
        sum.count(&rest, &curvature.times(&rest), 1.0 / SAMPLES as f64);
    }
    sum.variances
}

struct Sum<'a> {
    curvature: &'a Curvature,
    /// Each direction, with the curvature times it.
    basis: Vec<[Vec<f64>; 2]>,
    variances: Vec<f64>,
}

impl<'a> Sum<'a> {
    fn new(curvature: &'a Curvature) -> Self {
        let players = curvature.diagonal.len() - 2;
        // The average follows each rating a little.
        let share = 1.0 - 2.0 / players as f64;
        let diagonal = curvature.diagonal[..players].iter();
        Self {
            curvature,
            basis: Vec::new(),
            variances: diagonal.map(|weight| share / weight).collect(),
        }
    }

    fn outside_basis(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for [direction, image] in &self.basis {
            let overlap = dot(&vector, image);
            add(&mut vector, -overlap, direction);
        }
        vector
    }

    fn extend_basis(&mut self, vector: Vec<f64>) {
        let direction = self.outside_basis(vector);
        let image = self.curvature.times(&direction);
        let length = dot(&direction, &image).sqrt();
        let pair = [direction, image]
            .map(|parts| parts.iter().map(|part| part / length).collect::<Vec<_>>());
        self.count(&pair[0], &pair[1], 1.0);
        self.basis.push(pair);
    }

    fn count(&mut self, vector: &[f64], image: &[f64], weight: f64) {
        let players = self.variances.len();
        let average = vector[..players].iter().sum::<f64>() / players as f64;
        for (player, variance) in self.variances.iter_mut().enumerate() {
            let suggested = vector[player] - image[player] / self.curvature.diagonal[player];
            *variance += weight * (suggested - average).powi(2);
        }
    }
}
