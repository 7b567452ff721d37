//! A rating list by the BayesElo model.
//!
//! With `lead = white - black + advantage`, White wins with the expected score of `lead - draw`
//! and Black with that of `-lead - draw`. The log-likelihood is concave, so Newton's method finds
//! its peak, and its curvature there gives the intervals.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Z_95;

/// Virtual draws for each player, spread over its opponents, which keep perfect scores finite.
const PRIOR_DRAWS: f64 = 2.0;
/// A faint pull towards zero, which settles what the games leave open.
const PRIOR_PRECISION: f64 = 1e-4;
const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
const MAX_ITERATIONS: usize = 100;

/// For each White and Black: White's losses, draws and wins.
pub type Crosstable = BTreeMap<(usize, usize), [f64; 3]>;

#[derive(Debug, Serialize)]
pub struct Rating {
    pub name: String,
    /// Relative to the average player.
    pub elo: f64,
    pub elo_error: f64,
    pub games: u64,
    pub score: f64,
}

#[derive(Debug, Serialize)]
pub struct RatingList {
    /// Strongest first.
    pub ratings: Vec<Rating>,
    /// In the model's own units, like `draw_elo`.
    pub advantage: f64,
    pub draw_elo: f64,
    /// What the model's ratings were multiplied by, so that small differences read as ordinary Elo.
    pub scale: f64,
}

impl RatingList {
    /// The fit's time grows with the cube of the number of players.
    pub const MAX_PLAYERS: usize = 2000;

    pub fn fit(names: &[String], results: &Crosstable) -> Self {
        let players = names.len();
        let (mut games, mut points) = (vec![0.0; players], vec![0.0; players]);
        for (&(white, black), &[losses, draws, wins]) in results {
            for (player, wins) in [(white, wins), (black, losses)] {
                games[player] += results[&(white, black)].iter().sum::<f64>();
                points[player] += wins + draws / 2.0;
            }
        }
        let (parameters, curvature) = maximise(players, &with_prior(results, &games));

        let [advantage, draw] = [parameters[players], parameters[players + 1]];
        let scale = 4.0 * logistic(draw) * logistic(-draw);
        let average = parameters[..players].iter().sum::<f64>() / players as f64;
        let rate = |player: usize| {
            let mut contrast = vec![-1.0 / players as f64; players];
            contrast[player] += 1.0;
            contrast.extend([0.0, 0.0]);
            let variance: f64 = curvature
                .forward(contrast)
                .iter()
                .map(|part| part * part)
                .sum();
            Rating {
                name: names[player].clone(),
                elo: (parameters[player] - average) * ELO_PER_LOGIT * scale,
                elo_error: Z_95 * variance.sqrt() * ELO_PER_LOGIT * scale,
                games: games[player] as u64,
                score: points[player] / games[player],
            }
        };
        let mut ratings: Vec<Rating> = (0..players)
            .filter(|&player| games[player] > 0.0)
            .map(rate)
            .collect();
        ratings.sort_by(|one, other| other.elo.total_cmp(&one.elo));
        Self {
            ratings,
            advantage: advantage * ELO_PER_LOGIT,
            draw_elo: draw * ELO_PER_LOGIT,
            scale,
        }
    }
}

fn logistic(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}

fn with_prior(results: &Crosstable, games: &[f64]) -> Crosstable {
    let mut padded = results.clone();
    for (&(white, black), counts) in results {
        let share = counts.iter().sum::<f64>() * (1.0 / games[white] + 1.0 / games[black]) / 2.0;
        for colours in [(white, black), (black, white)] {
            padded.entry(colours).or_default()[1] += PRIOR_DRAWS * share / 2.0;
        }
    }
    padded
}

/// Returns the ratings, the advantage and the draw parameter, in logits, and the curvature.
fn maximise(players: usize, results: &Crosstable) -> (Vec<f64>, Cholesky) {
    let (advantage, draw) = (players, players + 1);
    let mut parameters = vec![0.0; players + 2];
    parameters[draw] = 0.5;
    let mut iterations = 0;
    loop {
        let mut slope: Vec<f64> = parameters
            .iter()
            .map(|value| -PRIOR_PRECISION * value)
            .collect();
        let mut curvature = vec![vec![0.0; players + 2]; players + 2];
        (0..players + 2).for_each(|index| curvature[index][index] = PRIOR_PRECISION);
        for (&(white, black), &[losses, draws, wins]) in results {
            // A draw's chance is the product of both wins' chances and `exp(2 draw) - 1`.
            for (side, count) in [(1.0, wins + draws), (-1.0, losses + draws)] {
                let terms = [
                    (white, side),
                    (black, -side),
                    (advantage, side),
                    (draw, -1.0),
                ];
                let chance = logistic(
                    terms
                        .iter()
                        .map(|&(index, sign)| sign * parameters[index])
                        .sum(),
                );
                for (row, sign) in terms {
                    slope[row] += sign * count * (1.0 - chance);
                    for (column, other_sign) in terms {
                        curvature[row][column] +=
                            sign * other_sign * count * chance * (1.0 - chance);
                    }
                }
            }
            slope[draw] += 2.0 * draws / (1.0 - (-2.0 * parameters[draw]).exp());
            curvature[draw][draw] += draws / parameters[draw].sinh().powi(2);
        }
        let curvature = Cholesky::new(curvature);
        let step = curvature.solve(slope);
        let longest = step
            .iter()
            .fold(0.0, |longest, part| part.abs().max(longest));
        iterations += 1;
        if longest < 1e-6 || iterations == MAX_ITERATIONS {
            return (parameters, curvature);
        }
        // Short steps cannot overshoot far, and the draw parameter must stay positive.
        let damping = 1.0 / longest.max(1.0).max(-2.0 * step[draw] / parameters[draw]);
        parameters
            .iter_mut()
            .zip(step)
            .for_each(|(value, part)| *value += damping * part);
    }
}

/// The lower triangle L of a positive definite matrix L Lᵀ.
struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    fn new(matrix: Vec<Vec<f64>>) -> Self {
        let mut factor = Self(Vec::new());
        for (index, source) in matrix.into_iter().enumerate() {
            let mut row = factor.forward(source[..index].to_vec());
            row.push((source[index] - row.iter().map(|part| part * part).sum::<f64>()).sqrt());
            factor.0.push(row);
        }
        factor
    }

    /// Solves L x = `values`.
    fn forward(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.0.iter().enumerate() {
            let known: f64 = row.iter().zip(&values[..index]).map(|(a, b)| a * b).sum();
            values[index] = (values[index] - known) / row[index];
        }
        values
    }

    fn solve(&self, values: Vec<f64>) -> Vec<f64> {
        let mut values = self.forward(values);
        for (index, row) in self.0.iter().enumerate().rev() {
            let solved = values[index] / row[index];
            values[index] = solved;
            values[..index]
                .iter_mut()
                .zip(row)
                .for_each(|(value, part)| *value -= part * solved);
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::stats::expected_score;

    const TRUE_RATINGS: [f64; 5] = [-250.0, -60.0, 0.0, 90.0, 220.0];
    const ADVANTAGE: f64 = 35.0;
    const DRAW_ELO: f64 = 120.0;

    /// Each player meets only the next two, and the weaker has White three times in four.
    fn simulate(seed: u64, games: usize) -> RatingList {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut results = Crosstable::new();
        for (weak, strong) in [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (2, 4), (3, 4)] {
            for game in 0..games {
                let (white, black) = if game % 4 == 0 {
                    (strong, weak)
                } else {
                    (weak, strong)
                };
                let lead = TRUE_RATINGS[white] - TRUE_RATINGS[black] + ADVANTAGE;
                let luck: f64 = rng.random();
                let half_points = [lead - DRAW_ELO, lead + DRAW_ELO]
                    .into_iter()
                    .filter(|&bar| luck < expected_score(bar))
                    .count();
                results.entry((white, black)).or_default()[half_points] += 1.0;
            }
        }
        RatingList::fit(&["0", "1", "2", "3", "4"].map(String::from), &results)
    }

    #[test]
    fn known_ratings_are_recovered() {
        let list = simulate(1, 20_000);
        assert!(
            (list.advantage - ADVANTAGE).abs() < 3.0 && (list.draw_elo - DRAW_ELO).abs() < 3.0,
            "{list:?}"
        );
        for (rating, truth) in list.ratings.iter().rev().zip(TRUE_RATINGS) {
            assert!((rating.elo / list.scale - truth).abs() < 5.0, "{list:?}");
        }
    }

    #[test]
    fn intervals_cover_the_truth_95_times_in_100() {
        let mut covered = 0;
        for seed in 0..200 {
            let list = simulate(seed, 200);
            for rating in &list.ratings {
                let truth = TRUE_RATINGS[rating.name.parse::<usize>().unwrap()] * list.scale;
                covered += usize::from((rating.elo - truth).abs() < rating.elo_error);
            }
        }
        assert!((925..=975).contains(&covered), "{covered} of 1000");
    }

    #[test]
    fn perfect_scores_and_separate_groups_stay_finite() {
        let results = Crosstable::from([((0, 1), [0.0, 0.0, 500.0]), ((2, 3), [0.0, 9.0, 0.0])]);
        let list = RatingList::fit(&["a", "b", "c", "d"].map(String::from), &results);
        assert_eq!(list.ratings[0].name, "a");
        assert!(
            list.ratings
                .iter()
                .all(|rating| rating.elo.is_finite() && rating.elo_error / list.scale > 1000.0)
        );
    }
}
