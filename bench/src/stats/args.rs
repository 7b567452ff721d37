//! The flags of a sequential test.

use anyhow::{Context, Result, ensure};

use super::{Model, Sprt};

/// Beyond this a normalised bound asks for a distribution that pairs of games cannot have.
const MAX_BOUND: f64 = 200.0;

#[derive(clap::Args)]
#[command(next_help_heading = "Sequential test")]
pub struct SprtArgs {
    /// Test whether the first player leads by ELO0 (H0) or by ELO1 (H1)
    #[arg(long, value_name = "ELO0,ELO1", value_parser = bounds, allow_hyphen_values = true)]
    pub sprt: Option<(f64, f64)>,
    /// The unit of the bounds
    #[arg(long, value_name = "MODEL", default_value = "normalised")]
    sprt_model: Model,
    /// The chance of accepting H1 when H0 holds
    #[arg(long, default_value_t = 0.05, value_parser = error_rate)]
    alpha: f64,
    /// The chance of accepting H0 when H1 holds
    #[arg(long, default_value_t = 0.05, value_parser = error_rate)]
    beta: f64,
}

impl SprtArgs {
    pub fn test(&self, (elo0, elo1): (f64, f64)) -> Sprt {
        Sprt {
            elo0,
            elo1,
            alpha: self.alpha,
            beta: self.beta,
            model: self.sprt_model,
        }
    }
}

fn bounds(text: &str) -> Result<(f64, f64)> {
    let (elo0, elo1) = text
        .split_once(',')
        .context("expected two numbers, such as 0,5")?;
    let (elo0, elo1) = (elo0.trim().parse()?, elo1.trim().parse()?);
    ensure!(
        -MAX_BOUND <= elo0 && elo0 < elo1 && elo1 <= MAX_BOUND,
        "ELO0 must be below ELO1, and both within ±{MAX_BOUND}"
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
