//! The Elo difference between two players, with its uncertainty.

use serde::Serialize;

use super::{NORMALISED_ELO_SCALE, Z_95};

/// Results from one player's view. Indices count half points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Every game.
    pub games: [u64; 3],
    /// Openings played with both colours.
    pub pairs: [u64; 5],
    /// Games that belong to no pair.
    pub singles: [u64; 3],
}

/// A figure that the results cannot give, such as the Elo of a perfect score, is not finite.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    pub score: f64,
    pub elo: f64,
    /// Half the width of the 95% interval.
    pub elo_error: f64,
    pub elo_interval: [f64; 2],
    pub normalised_elo: f64,
    pub normalised_elo_error: f64,
    /// The likelihood of superiority, from 0 to 1.
    pub los: f64,
}

impl Tally {
    /// Adds the half points of one opening's games.
    pub fn add(&mut self, half_points: [Option<u8>; 2]) {
        let half_points = half_points.map(|game| game.map(usize::from));
        for &game in half_points.iter().flatten() {
            self.games[game] += 1;
        }
        match half_points {
            [Some(one), Some(other)] => self.pairs[one + other] += 1,
            [Some(only), None] | [None, Some(only)] => self.singles[only] += 1,
            [None, None] => {}
        }
    }

    pub fn game_count(&self) -> u64 {
        self.games.iter().sum()
    }

    /// Takes each pair and each single game as one independent trial, which gives the
    /// pentanomial variance when all games are paired and the trinomial one when none is.
    pub fn estimate(&self) -> Estimate {
        let games = self.game_count() as f64;
        let score = (self.games[2] as f64 + self.games[1] as f64 / 2.0) / games;
        let squares = |counts: &[u64], size: f64| -> f64 {
            let terms = counts.iter().zip(0..);
            terms
                .map(|(&count, half_points)| {
                    count as f64 * (f64::from(half_points) / 2.0 - size * score).powi(2)
                })
                .sum()
        };
        let deviation = (squares(&self.pairs, 2.0) + squares(&self.singles, 1.0)).sqrt() / games;
        // Identical trials say nothing about the variance, and must not pass for certainty.
        let deviation = if deviation > 1e-12 {
            deviation
        } else {
            f64::NAN
        };
        let elo_interval = [-Z_95, Z_95].map(|z| elo(score + z * deviation));
        let z = (score - 0.5) / deviation;
        Estimate {
            score,
            elo: elo(score),
            elo_error: (elo_interval[1] - elo_interval[0]) / 2.0,
            elo_interval,
            normalised_elo: NORMALISED_ELO_SCALE * z / games.sqrt(),
            normalised_elo_error: NORMALISED_ELO_SCALE * Z_95 / games.sqrt(),
            los: libm::erfc(-z / std::f64::consts::SQRT_2) / 2.0,
        }
    }
}

fn elo(score: f64) -> f64 {
    let score = score.clamp(0.0, 1.0);
    400.0 * (score / (1.0 - score)).log10()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unpaired_games_get_the_trinomial_interval() {
        let counts = [30, 20, 50];
        let estimate = Tally {
            games: counts,
            singles: counts,
            ..Tally::default()
        }
        .estimate();
        // The score is 0.6 and the variance of a game 0.19.
        assert!((estimate.elo - 70.44).abs() < 0.01);
        assert!((estimate.elo_interval[1] - elo(0.6 + Z_95 * 0.0019_f64.sqrt())).abs() < 1e-9);
    }

    #[test]
    fn uniform_results_claim_no_precision() {
        let mut tally = Tally::default();
        tally.add([Some(2), Some(0)]);
        tally.add([Some(1), Some(1)]);
        assert_eq!(tally.estimate().elo, 0.0);
        assert!(tally.estimate().elo_error.is_nan());
    }
}
