//! A rating list by the BayesElo model.
//!
//! With `lead = white - black + advantage`, White wins with the expected score of `lead - draw`
//! and Black with that of `-lead - draw`. The log-likelihood is concave, so Newton's method finds
//! its peak, and its curvature there gives the intervals.

mod curvature;
mod elimination;
mod variance;

use std::collections::BTreeMap;

use serde::Serialize;

use super::Z_95;
use curvature::{Curvature, Link, PRIOR_PRECISION};

/// Virtual draws for each player, spread over its opponents, which keep perfect scores finite.
const PRIOR_DRAWS: f64 = 2.0;
const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
const MAX_ITERATIONS: usize = 100;
const STEP_TOLERANCE: f64 = 1e-3;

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
        let variances = variance::of_ratings(&curvature);
        let rate = |player: usize| Rating {
            name: names[player].clone(),
            elo: (parameters[player] - average) * ELO_PER_LOGIT * scale,
            elo_error: Z_95 * variances[player].sqrt() * ELO_PER_LOGIT * scale,
            games: games[player] as u64,
            score: points[player] / games[player],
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
fn maximise(players: usize, results: &Crosstable) -> (Vec<f64>, Curvature) {
    let draw = players + 1;
    let all_draws: f64 = results.values().map(|counts| counts[1]).sum();
    let mut parameters = vec![0.0; players + 2];
    parameters[draw] = 0.5;
    let mut iterations = 0;
    loop {
        let mut slope: Vec<f64> = parameters
            .iter()
            .map(|value| -PRIOR_PRECISION * value)
            .collect();
        let mut links = Vec::new();
        for (&(white, black), &[losses, draws, wins]) in results {
            let mut link = Link {
                white,
                black,
                weights: [0.0; 2],
            };
            // A draw's chance is the product of both wins' chances and `exp(2 draw) - 1`.
            let counts = [wins + draws, losses + draws];
            let chances = link.logits(&parameters).map(logistic);
            let slopes = [0, 1].map(|side| counts[side] * (1.0 - chances[side]));
            link.spread(slopes, &mut slope);
            link.weights = [0, 1].map(|side| slopes[side] * chances[side]);
            links.push(link);
        }
        slope[draw] += 2.0 * all_draws / (1.0 - (-2.0 * parameters[draw]).exp());
        let curvature = Curvature::new(players, links, all_draws / parameters[draw].sinh().powi(2));
        let step = curvature.solve(slope, STEP_TOLERANCE);
        iterations += 1;
        if step.iter().all(|part| part.abs() < 1e-6) || iterations == MAX_ITERATIONS {
            return (parameters, curvature);
        }
        // Short steps cannot overshoot far, and the draw parameter must stay positive.
        let changes = results
            .keys()
            .map(|&(white, black)| (step[white] - step[black]).abs() / 2.0);
        let longest = changes
            .chain([step[players].abs(), step[draw].abs()])
            .fold(1.0, f64::max);
        let damping = 1.0 / longest.max(-2.0 * step[draw] / parameters[draw]);
        curvature::add(&mut parameters, damping, &step);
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
    fn sampled_intervals_are_near_the_exact_ones() {
        const PLAYERS: usize = 400;
        type Opponent = fn(usize, usize) -> usize;
        let shapes: [(&str, Opponent); 5] = [
            ("open", |_, luck| luck % PLAYERS),
            ("ladder", |white, luck| (white + luck % 6).min(PLAYERS - 1)),
            ("chain", |white, _| (white + 1).min(PLAYERS - 1)),
            ("gauntlet", |_, luck| luck % 3),
            ("clubs", |white, luck| match luck % 50 {
                0 => luck / 50 % PLAYERS,
                _ => white / 10 * 10 + luck / 50 % 10,
            }),
        ];
        for (shape, opponent) in shapes {
            let mut rng = ChaCha8Rng::seed_from_u64(2);
            let mut results = Crosstable::new();
            for white in (0..PLAYERS).cycle().take(10 * PLAYERS) {
                let black = opponent(white, rng.random_range(0..1 << 30));
                if white != black {
                    results.entry((white, black)).or_default()[rng.random_range(0..3)] += 1.0;
                }
            }
            let (_, curvature) = maximise(PLAYERS, &with_prior(&results, &[20.0; PLAYERS]));
            let both = variance::of_ratings(&curvature)
                .into_iter()
                .zip(variance::exact(&curvature));
            let errors: Vec<f64> = both
                .map(|(sampled, exact)| ((sampled / exact).sqrt() - 1.0).abs())
                .collect();
            let mean = errors.iter().sum::<f64>() / PLAYERS as f64;
            let worst = errors.into_iter().fold(0.0, f64::max);
            println!("{shape}: {mean:.4} on average, {worst:.4} at worst");
            assert!(mean < 0.02 && worst < 0.1, "{shape}");
        }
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
