//! From an evaluator's output to priors.

use std::f32::consts::{LN_2, LOG2_E};

use engine_core::{EvaluatorError, Leaf, Prediction, Wdl};

use crate::edge::Prior;

/// Refuses what would poison the tree's averages. A logit of minus infinity masks a move.
pub fn validate(leaf: &Leaf<'_>, prediction: &Prediction) -> Result<(), EvaluatorError> {
    const ROUNDING: f32 = 0.01;
    let Wdl {
        win, draw, loss, ..
    } = prediction.wdl;
    let fault = if prediction.logits.len() != leaf.moves().len() {
        format!(
            "{} logits for {} moves",
            prediction.logits.len(),
            leaf.moves().len()
        )
    } else if !(prediction.logits.iter()).fold(true, |all, logit| all & (*logit < f32::INFINITY))
        || !prediction.logits.iter().any(|logit| logit.is_finite())
    {
        "a policy that is not a number".to_owned()
    } else if !([win, draw, loss].iter().all(|chance| *chance >= -ROUNDING)
        && (win + draw + loss - 1.0).abs() <= ROUNDING)
    {
        format!("chances of {win}, {draw} and {loss}")
    } else if prediction.moves_left.is_nan() {
        "a count of moves left that is not a number".to_owned()
    } else {
        return Ok(());
    };
    Err(format!("{fault} in {}", leaf.position().fen()).into())
}

/// Replaces `priors` by the policy at this temperature. The logits have passed `validate`.
pub(crate) fn softmax(logits: &mut [f32], temperature: f32, priors: &mut Vec<Prior>) {
    let highest = logits.iter().copied().fold(f32::NEG_INFINITY, higher);
    let scale = LOG2_E / temperature;
    for logit in &mut *logits {
        *logit = exp2((*logit - highest) * scale);
    }
    let share = 1.0 / logits.iter().sum::<f32>();
    priors.clear();
    priors.extend(logits.iter().map(|weight| Prior::new(weight * share)));
}

/// One instruction, where `f32::max` takes several for the sake of NaN.
#[inline]
fn higher(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Two to a power of 0 or less, to 1 part in 10,000, which is finer than a prior is stored.
///
/// It has no branch, so a loop over it is vectorised. It only adds and multiplies, so it gives the
/// same bits on every CPU, which reproducible searches rely on.
#[inline]
fn exp2(power: f32) -> f32 {
    /// Adding this rounds a float to an integer, and leaves that in its lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    const EXPONENT_BIAS: u32 = 127;
    let power = higher(power, -(EXPONENT_BIAS as f32));
    let rounded = power + ROUNDER;
    let whole = f32::from_bits(rounded.to_bits().wrapping_add(EXPONENT_BIAS) << 23);
    let x = (power - (rounded - ROUNDER)) * LN_2;
    whole * (1.0 + x * (1.0 + x * (1.0 / 2.0 + x * (1.0 / 6.0 + x * (1.0 / 24.0)))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_of_two_are_close_and_a_masked_move_gets_nothing() {
        for power in (0..12_000).map(|step| step as f32 / -100.0) {
            assert!((exp2(power) / power.exp2() - 1.0).abs() < 1e-4, "{power}");
        }
        let mut priors = Vec::new();
        softmax(&mut [3.0, f32::NEG_INFINITY, 3.0], 1.359, &mut priors);
        assert_eq!(priors, [0.5, 0.0, 0.5].map(Prior::new));
    }
}
