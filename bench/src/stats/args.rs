//! The flags of a sequential test.

use anyhow::{Context, Result, ensure};

use super::{Model, Sprt};

/// A little beyond this, the search for the likeliest distribution has no point to start from.
const MAX_NORMALISED_BOUND: f64 = 200.0;
const MAX_LOGISTIC_BOUND: f64 = 1000.0;

#[derive(clap::Args)]
#[command(next_help_heading = "Sequential test")]
pub struct SprtArgs {
    /// Test whether the first player leads by ELO0 (H0) or by ELO1 (H1); both within ±200
    /// normalised Elo, or ±1000 logistic
    #[arg(long, value_name = "ELO0,ELO1", value_parser = bounds, allow_hyphen_values = true)]
    pub sprt: Option<(f64, f64)>,
    /// The unit of the bounds
    #[arg(long, value_name = "MODEL", default_value = "normalised")]
    sprt_model: Model,
    /// The chance of accepting H1 when H0 holds, below 0.5
    #[arg(long, default_value_t = 0.05, value_parser = error_rate)]
    alpha: f64,
    /// The chance of accepting H0 when H1 holds, below 0.5
    #[arg(long, default_value_t = 0.05, value_parser = error_rate)]
    beta: f64,
}

impl SprtArgs {
    pub fn test(&self, (elo0, elo1): (f64, f64)) -> Result<Sprt> {
        ensure!(
            self.sprt_model == Model::Logistic || elo1.max(-elo0) <= MAX_NORMALISED_BOUND,
            "--sprt takes normalised bounds within ±{MAX_NORMALISED_BOUND}: for wider ones give --sprt-model logistic"
        );
        Ok(Sprt {
            elo0,
            elo1,
            alpha: self.alpha,
            beta: self.beta,
            model: self.sprt_model,
        })
    }
}

fn bounds(text: &str) -> Result<(f64, f64)> {
    let (elo0, elo1) = text
        .split_once(',')
        .context("expected two numbers, such as 0,5")?;
    let (elo0, elo1) = (elo0.trim().parse()?, elo1.trim().parse()?);
    ensure!(
        -MAX_LOGISTIC_BOUND <= elo0 && elo0 < elo1 && elo1 <= MAX_LOGISTIC_BOUND,
        "ELO0 must be below ELO1, and both within ±{MAX_LOGISTIC_BOUND}"
    );
    Ok((elo0, elo1))
}

fn error_rate(text: &str) -> Result<f64> {
    let rate = text.parse()?;
    ensure!(
        0.0 < rate && rate < 0.5,
        "expected a chance above 0 and below 0.5"
    );
    Ok(rate)
}
