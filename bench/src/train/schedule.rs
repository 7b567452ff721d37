//! The learning rate over a run, or over several that follow each other.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// The rate rises over this share of each run.
const WARM_UP: f32 = 0.01;
/// From this share of all the rounds on, it falls in a straight line.
const COOL_DOWN: f32 = 0.3;

/// A run's place among those of one schedule: its number from 1, and how many there are.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Round(u32, u32);

impl Default for Round {
    fn default() -> Self {
        Self(1, 1)
    }
}

impl Round {
    pub fn parse(text: &str) -> Result<Self> {
        let (number, count) = text.split_once('/').context("expected I/N, such as 1/4")?;
        let (number, count) = (number.parse()?, count.parse()?);
        ensure!((1..=count).contains(&number), "I runs from 1 to N");
        Ok(Self(number, count))
    }

    /// The share of the peak rate at a step, counted from 1.
    pub fn share_of_rate(self, step: u64, steps: u64) -> f32 {
        let Self(number, count) = self;
        let (steps, done) = (steps as f32, step as f32);
        let rising = done / (WARM_UP * steps);
        let left = (count - number + 1) as f32 * steps - done + 1.0;
        let falling = left / ((1.0 - COOL_DOWN) * steps * count as f32);
        rising.min(falling).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_follow_the_rate_of_one_long_run_once_they_are_warm() {
        for (number, step) in [(1, 100), (2, 50), (3, 10), (4, 1000)] {
            let whole = Round::default().share_of_rate(1000 * u64::from(number - 1) + step, 4000);
            assert_eq!(Round(number, 4).share_of_rate(step, 1000), whole);
        }
        assert_eq!(Round(2, 4).share_of_rate(1, 1000), 0.1);
    }
}
