//! The curvature of the log-likelihood: a sparse matrix, in which each game links two players.

use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::elimination::Elimination;

/// A faint pull towards zero, which settles what the games leave open.
pub const PRIOR_PRECISION: f64 = 1e-4;
const MAX_STEPS: usize = 500;

/// The games of one White against one Black.
pub struct Link {
    pub white: usize,
    pub black: usize,
    /// The curvature along White's logit of a win, and along Black's.
    pub weights: [f64; 2],
}

impl Link {
    /// Each side's logit of a win. The advantage and the draw parameter follow the ratings.
    pub fn logits(&self, parameters: &[f64]) -> [f64; 2] {
        let players = parameters.len() - 2;
        let lead = parameters[self.white] - parameters[self.black] + parameters[players];
        let draw = parameters[players + 1];
        [lead - draw, -lead - draw]
    }

    /// Turns slopes along the two logits into slopes along the parameters.
    pub fn spread(&self, [for_white, for_black]: [f64; 2], slopes: &mut [f64]) {
        let (players, lead) = (slopes.len() - 2, for_white - for_black);
        slopes[self.white] += lead;
        slopes[self.black] -= lead;
        slopes[players] += lead;
        slopes[players + 1] -= for_white + for_black;
    }
}

pub struct Curvature {
    links: Vec<Link>,
    /// What each parameter has apart from its links.
    own: Vec<f64>,
    pub diagonal: Vec<f64>,
    elimination: Elimination,
}

impl Curvature {
    pub fn new(players: usize, links: Vec<Link>, of_draws: f64) -> Self {
        let mut own = vec![PRIOR_PRECISION; players + 2];
        own[players + 1] += of_draws;
        let mut diagonal = own.clone();
        let edges = links
            .iter()
            .map(|link| ([link.white, link.black], link.weights.iter().sum::<f64>()));
        for ([white, black], weight) in edges.clone() {
            for parameter in [white, black, players, players + 1] {
                diagonal[parameter] += weight;
            }
        }
        let alone = [&own[..players], &diagonal[players..]].concat();
        Self {
            elimination: Elimination::new(alone, edges),
            links,
            own,
            diagonal,
        }
    }

    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let scaled = vector.iter().zip(&self.own).map(|(part, own)| part * own);
        let mut product: Vec<f64> = scaled.collect();
        for link in &self.links {
            let logits = link.logits(vector);
            link.spread(
                [0, 1].map(|side| logits[side] * link.weights[side]),
                &mut product,
            );
        }
        product
    }

    /// A random vector that has this matrix for its covariance.
    pub fn noise(&self, random: &mut ChaCha8Rng) -> Vec<f64> {
        let mut draw =
            |variance: f64| variance.sqrt() * (f64::from(random.random::<u32>() & 2) - 1.0);
        let mut noise: Vec<f64> = self.own.iter().map(|&own| draw(own)).collect();
        for link in &self.links {
            link.spread(link.weights.map(&mut draw), &mut noise);
        }
        noise
    }

    /// Divides a vector by this matrix, by conjugate gradients, to a relative `tolerance`.
    pub fn solve(&self, mut residual: Vec<f64>, tolerance: f64) -> Vec<f64> {
        let mut solution = vec![0.0; residual.len()];
        let mut direction = self.elimination.solve(&residual);
        let mut error = dot(&residual, &direction);
        let goal = error * tolerance * tolerance;
        for _ in 0..MAX_STEPS {
            if error <= goal {
                break;
            }
            let image = self.times(&direction);
            let length = error / dot(&direction, &image);
            add(&mut solution, length, &direction);
            add(&mut residual, -length, &image);
            let mut next = self.elimination.solve(&residual);
            let before = std::mem::replace(&mut error, dot(&residual, &next));
            add(&mut next, error / before, &direction);
            direction = next;
        }
        solution
    }
}

pub fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

pub fn add(sum: &mut [f64], factor: f64, vector: &[f64]) {
    for (total, part) in sum.iter_mut().zip(vector) {
        *total += factor * part;
    }
}
