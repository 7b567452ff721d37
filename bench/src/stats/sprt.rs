//! The generalised sequential probability ratio test, on pairs of games.

use serde::{Deserialize, Serialize};

use super::{NORMALISED_ELO_SCALE, Tally, expected_score};

/// Stands in for outcomes not yet seen, so that every hypothesis stays possible.
const UNSEEN_COUNT: f64 = 1e-3;
const MAX_ITERATIONS: usize = 100;
const TOLERANCE: f64 = 1e-9;

/// The unit of an SPRT's bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Model {
    #[value(alias = "normalized")]
    Normalised,
    Logistic,
}

/// A test of H0, that the lead is `elo0`, against H1, that it is `elo1`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
    pub alpha: f64,
    pub beta: f64,
    pub model: Model,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Hypothesis {
    H0,
    H1,
}

/// Where a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SprtResult {
    pub accepted: Hypothesis,
    pub games: u64,
    pub llr: f64,
}

impl Sprt {
    /// The ratios at which H0 and H1 are accepted.
    pub fn thresholds(&self) -> [f64; 2] {
        [
            (self.beta / (1.0 - self.alpha)).ln(),
            ((1.0 - self.beta) / self.alpha).ln(),
        ]
    }

    /// The log-likelihood ratio of H1 to H0.
    pub fn llr(&self, tally: &Tally) -> f64 {
        self.group_llr(tally.pairs) + self.group_llr(tally.singles)
    }

    fn group_llr<const N: usize>(&self, counts: [u64; N]) -> f64 {
        if counts == [0; N] {
            return 0.0;
        }
        let counts = counts.map(|count| (count as f64).max(UNSEEN_COUNT));
        let total: f64 = counts.iter().sum();
        let seen = counts.map(|count| count / total);
        let [h0, h1] = [self.elo0, self.elo1].map(|elo| self.likeliest(&seen, elo));
        (0..N)
            .map(|outcome| counts[outcome] * (h1[outcome] / h0[outcome]).ln())
            .sum()
    }

    /// The distribution of outcomes that best explains `seen`, among those with this Elo.
    fn likeliest<const N: usize>(&self, seen: &[f64; N], elo: f64) -> [f64; N] {
        let scores: [f64; N] = std::array::from_fn(|outcome| outcome as f64 / (N - 1) as f64);
        if self.model == Model::Logistic {
            return constrain(seen, scores.map(|score| score - expected_score(elo)));
        }
        // The constraint `mean - 1/2 = ratio * deviation` is linearised about the last estimate.
        let games_per_trial = (N - 1) as f64 / 2.0;
        let ratio = elo / NORMALISED_ELO_SCALE * games_per_trial.sqrt();
        let mut chances = [1.0 / N as f64; N];
        for _ in 0..MAX_ITERATIONS {
            let average = |values: [f64; N]| {
                (0..N)
                    .map(|outcome| chances[outcome] * values[outcome])
                    .sum::<f64>()
            };
            let mean = average(scores);
            let deviation = average(scores.map(|score| (score - mean).powi(2))).sqrt();
            let excess = scores.map(|score| {
                score - 0.5 - ratio * (deviation + (score - mean).powi(2) / deviation) / 2.0
            });
            let last = std::mem::replace(&mut chances, constrain(seen, excess));
            if (0..N).all(|outcome| (chances[outcome] - last[outcome]).abs() < TOLERANCE) {
                break;
            }
        }
        chances
    }
}

/// The likeliest distribution under which `excess` averages zero. It has the form
/// `seen / (1 + multiplier * excess)`, and Newton's method finds the multiplier within a bracket.
fn constrain<const N: usize>(seen: &[f64; N], excess: [f64; N]) -> [f64; N] {
    let mut low = -1.0 / excess.into_iter().fold(TOLERANCE, f64::max);
    let mut high = -1.0 / excess.into_iter().fold(-TOLERANCE, f64::min);
    let mut multiplier = 0.0;
    for _ in 0..MAX_ITERATIONS {
        let (mut mean, mut slope) = (0.0, 0.0);
        for (chance, excess) in seen.iter().zip(excess) {
            let term = excess / (1.0 + multiplier * excess);
            mean += chance * term;
            slope += chance * term * term;
        }
        if mean.abs() < TOLERANCE * 1e-3 {
            break;
        }
        *(if mean > 0.0 { &mut low } else { &mut high }) = multiplier;
        multiplier += mean / slope;
        if multiplier <= low || multiplier >= high {
            multiplier = (low + high) / 2.0;
        }
    }
    std::array::from_fn(|outcome| seen[outcome] / (1.0 + multiplier * excess[outcome]))
}

/// A running test. Its verdict is the first threshold crossed, whatever is played afterwards.
#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    test: Sprt,
    tally: Tally,
    pub verdict: Option<SprtResult>,
}

impl Sequence {
    pub fn new(test: Sprt) -> Self {
        Self {
            test,
            tally: Tally::default(),
            verdict: None,
        }
    }

    /// Adds the next opening's games.
    pub fn push(&mut self, half_points: [Option<u8>; 2]) {
        if self.verdict.is_some() {
            return;
        }
        self.tally.add(half_points);
        let llr = self.test.llr(&self.tally);
        let [lower, upper] = self.test.thresholds();
        self.verdict = (llr <= lower || llr >= upper).then(|| SprtResult {
            accepted: if llr >= upper {
                Hypothesis::H1
            } else {
                Hypothesis::H0
            },
            games: self.tally.game_count(),
            llr,
        });
    }
}

#[cfg(test)]
mod tests {
    use rand::distr::weighted::WeightedIndex;
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use rayon::prelude::*;

    use super::*;

    const TRIALS: u64 = 1000;

    /// How often the test accepts H1 when pairs fall with these weights.
    fn pass_rate(test: Sprt, weights: [u64; 5]) -> f64 {
        let outcomes = WeightedIndex::new(weights).unwrap();
        let passes = (0..TRIALS).into_par_iter().filter(|&seed| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            let mut sequence = Sequence::new(test);
            loop {
                let sum = rng.sample(&outcomes) as u8;
                sequence.push([Some(sum / 2), Some(sum - sum / 2)]);
                if let Some(verdict) = sequence.verdict {
                    return verdict.accepted == Hypothesis::H1;
                }
            }
        });
        passes.count() as f64 / TRIALS as f64
    }

    #[test]
    fn simulated_error_rates_are_near_the_nominal_ones() {
        let (equal, stronger) = ([5, 22, 46, 22, 5], [4, 19, 46, 25, 6]);
        // Pairs that score 52.5% with a variance of 0.051875.
        let logistic = 400.0 * (0.525_f64 / 0.475).log10();
        let normalised = NORMALISED_ELO_SCALE * 0.025 / (2.0 * 0.051_875_f64).sqrt();
        for (model, elo1, alpha, beta) in [
            (Model::Normalised, normalised, 0.05, 0.05),
            (Model::Logistic, logistic, 0.05, 0.1),
        ] {
            let test = Sprt {
                elo0: 0.0,
                elo1,
                alpha,
                beta,
                model,
            };
            let errors = [pass_rate(test, equal), 1.0 - pass_rate(test, stronger)];
            println!("{model:?}: {errors:.3?} against {:?}", [alpha, beta]);
            for (found, nominal) in errors.into_iter().zip([alpha, beta]) {
                let noise = (nominal * (1.0 - nominal) / TRIALS as f64).sqrt();
                assert!(
                    (found - nominal).abs() < 3.0 * noise,
                    "{model:?}: {found} for {nominal}"
                );
            }
        }
    }

    #[test]
    fn one_sided_results_give_a_finite_ratio_of_the_right_sign() {
        for model in [Model::Normalised, Model::Logistic] {
            for elo1 in [2.0, 200.0] {
                let test = Sprt {
                    elo0: 0.0,
                    elo1,
                    alpha: 0.05,
                    beta: 0.05,
                    model,
                };
                for count in [1, 100, 100_000] {
                    let llr = |pairs| {
                        test.llr(&Tally {
                            pairs,
                            ..Tally::default()
                        })
                    };
                    assert!(
                        (0.0..count as f64).contains(&llr([0, 0, 0, 0, count])),
                        "{test:?} {count}"
                    );
                    assert!(
                        (-1e6..0.0).contains(&llr([count, 0, 0, 0, 0])),
                        "{test:?} {count}"
                    );
                    assert!(
                        (-1e6..0.0).contains(&llr([0, 0, count, 0, 0])),
                        "{test:?} {count}"
                    );
                }
            }
        }
    }
}
