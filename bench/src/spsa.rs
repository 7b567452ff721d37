//! Simultaneous perturbation stochastic approximation, with the gains that OpenBench uses.
//!
//! The values are a function of the seed and the stored games, so a run has no state to save.

use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::report::{Block, Chart, Document, Point, Series, Table, fixed};

/// Spall's exponents for the decay of the learning rate and of the perturbation.
const RATE_DECAY: f64 = 0.602;
const PERTURBATION_DECAY: f64 = 0.101;
/// The rate decays as if this share of the iterations had already passed.
const STABILITY: f64 = 0.1;
/// Keeps these random numbers apart from those of the openings, which share the seed.
const SEED_OFFSET: u64 = u64::from_be_bytes(*b"SPSASPSA");
const CURVE_POINTS: u64 = 200;

/// The first player's half points in each game of a pair, as far as they have been played.
pub type Results<'a> = &'a dyn Fn(u64) -> [Option<u8>; 2];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub start: i32,
    pub min: i32,
    pub max: i32,
    /// The perturbation at the end of the run.
    pub step: i32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spsa {
    pub parameters: Vec<Parameter>,
    pub iterations: u64,
    /// Pairs of games in each iteration.
    pub pairs: u64,
    /// The final learning rate.
    pub rate: f64,
    /// The rest of the player that is tuned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub base: Vec<String>,
}

/// Where a run has got to.
#[derive(Serialize)]
pub struct Tuned {
    iterations: u64,
    parameters: Vec<TunedParameter>,
    /// The base player with the rounded values.
    player: String,
}

#[derive(Serialize)]
struct TunedParameter {
    #[serde(flatten)]
    declared: Parameter,
    value: f64,
    #[serde(skip)]
    path: Vec<Point>,
}

impl Spsa {
    pub fn start(&self) -> Vec<f64> {
        self.parameters
            .iter()
            .map(|parameter| parameter.start.into())
            .collect()
    }

    pub fn games(&self) -> u64 {
        self.iterations.saturating_mul(self.pairs).saturating_mul(2)
    }

    pub fn games_of(&self, iteration: u64) -> Range<u64> {
        2 * self.pairs * iteration..2 * self.pairs * (iteration + 1)
    }

    /// Each parameter's signed perturbation, and a dither that makes its rounding unbiased.
    fn perturbations(
        &self,
        iteration: u64,
        seed: u64,
    ) -> impl Iterator<Item = (&Parameter, f64, f64)> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed ^ SEED_OFFSET);
        rng.set_stream(iteration);
        let widening = (self.iterations as f64 / (iteration + 1) as f64).powf(PERTURBATION_DECAY);
        self.parameters.iter().map(move |parameter| {
            let sign = if rng.random() { 1.0 } else { -1.0 };
            (
                parameter,
                sign * widening * f64::from(parameter.step),
                rng.random(),
            )
        })
    }

    /// The options of the iteration's two players.
    pub fn probes(&self, values: &[f64], iteration: u64, seed: u64) -> [Vec<(String, String)>; 2] {
        [1.0, -1.0].map(|side| {
            let probes = self.perturbations(iteration, seed).zip(values).map(
                |((parameter, shift, dither), value)| {
                    let probe = (value + side * shift + dither).floor() as i32;
                    (
                        parameter.name.clone(),
                        probe.min(parameter.max).max(parameter.min).to_string(),
                    )
                },
            );
            probes.collect()
        })
    }

    /// The first player's wins less its losses, once the iteration is complete.
    pub fn lead(&self, results: Results<'_>, iteration: u64) -> Option<i32> {
        let pairs = self
            .games_of(iteration)
            .step_by(2)
            .map(|index| results(index / 2));
        pairs
            .flatten()
            .map(|half_points| Some(i32::from(half_points?) - 1))
            .sum()
    }

    pub fn step(&self, values: &mut [f64], iteration: u64, seed: u64, lead: i32) {
        let (total, done) = (self.iterations as f64, (iteration + 1) as f64);
        let rate =
            self.rate * ((STABILITY * total + total) / (STABILITY * total + done)).powf(RATE_DECAY);
        for ((parameter, shift, _), value) in self.perturbations(iteration, seed).zip(values) {
            let moved = *value + rate * f64::from(parameter.step).powi(2) * f64::from(lead) / shift;
            *value = moved.min(parameter.max.into()).max(parameter.min.into());
        }
    }

    pub fn describe(&self, values: &[f64]) -> String {
        let settings = self
            .parameters
            .iter()
            .zip(values)
            .map(|(parameter, value)| format!("{}={}", parameter.name, value.round() as i32));
        settings.collect::<Vec<_>>().join(",")
    }

    pub fn replay(&self, results: Results<'_>, seed: u64) -> Tuned {
        let mut values = self.start();
        let mut history = vec![(0, values.clone())];
        let mut iterations = 0;
        while iterations < self.iterations
            && let Some(lead) = self.lead(results, iterations)
        {
            self.step(&mut values, iterations, seed, lead);
            iterations += 1;
            if iterations % self.iterations.div_ceil(CURVE_POINTS) == 0 {
                history.push((self.games_of(iterations).start, values.clone()));
            }
        }
        let parameters = self.parameters.iter().enumerate().map(|(index, declared)| {
            let steps = |value: f64| (value - f64::from(declared.start)) / f64::from(declared.step);
            let path = history
                .iter()
                .map(|(games, values)| Point::new(*games as f64, steps(values[index])));
            TunedParameter {
                declared: declared.clone(),
                value: values[index],
                path: path.collect(),
            }
        });
        Tuned {
            iterations,
            parameters: parameters.collect(),
            player: [&self.base[..], &[self.describe(&values)]]
                .concat()
                .join(","),
        }
    }
}

impl Tuned {
    pub fn add_to(&self, document: &mut Document) {
        let rows = self.parameters.iter().map(
            |TunedParameter {
                 declared, value, ..
             }| {
                let declaration = [declared.start, declared.min, declared.max, declared.step]
                    .map(|number| number.to_string());
                [declared.name.clone(), fixed(*value, 2)]
                    .into_iter()
                    .chain(declaration)
                    .collect()
            },
        );
        let title = format!("After {} iterations", self.iterations);
        document.add(Block::Table(Table::new(
            &title,
            &["Parameter", "Value", "Start", "Min", "Max", "Step"],
            rows,
        )));
        document.add(Block::Text(format!(
            "Confirm these with ab and another --seed: {}",
            self.player
        )));
        let series = self.parameters.iter().map(|parameter| Series {
            name: parameter.declared.name.clone(),
            points: parameter.path.clone(),
        });
        document.add(Block::Chart(Chart::new(
            "Movement of the parameters",
            "games",
            "steps from the start",
            series.collect(),
        )));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::expected_score;

    #[test]
    fn simulated_games_lead_to_a_known_optimum() {
        let parameter = |name: &str, start, max, step| Parameter {
            name: name.to_owned(),
            start,
            min: 0,
            max,
            step,
        };
        let parameters = vec![
            parameter("wide", 200, 1000, 50),
            parameter("narrow", 9, 10, 1),
        ];
        let spsa = Spsa {
            parameters,
            iterations: 3000,
            pairs: 8,
            rate: 0.002,
            base: Vec::new(),
        };
        let elo = |options: Vec<(String, String)>| {
            let [wide, narrow] = [0, 1].map(|index| options[index].1.parse::<f64>().unwrap());
            -((wide - 400.0) / 25.0).powi(2) - 4.0 * (narrow - 5.0).powi(2)
        };
        let mut rng = ChaCha8Rng::seed_from_u64(3);
        let mut values = spsa.start();
        for iteration in 0..spsa.iterations {
            let [plus, minus] = spsa.probes(&values, iteration, 1).map(elo);
            let lead = (0..16)
                .map(|_| {
                    if rng.random_bool(expected_score(plus - minus)) {
                        1
                    } else {
                        -1
                    }
                })
                .sum();
            spsa.step(&mut values, iteration, 1, lead);
        }
        assert!(
            (values[0] - 400.0).abs() < 25.0 && (values[1] - 5.0).abs() < 0.5,
            "{values:?}"
        );
    }
}
