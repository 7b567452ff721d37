//! From an evaluator's output to priors.

use engine_core::{EvaluatorError, Leaf, Prediction, Wdl};

use crate::edge::Prior;

/// Refuses what would poison the tree's averages. A logit of minus infinity masks a move.
pub(crate) fn validate(leaf: &Leaf<'_>, prediction: &Prediction) -> Result<(), EvaluatorError> {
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
    } else if !prediction.logits.iter().all(|logit| *logit < f32::INFINITY)
        || !prediction.logits.iter().any(|logit| logit.is_finite())
    {
        "a policy that is not a number".to_owned()
    } else if !([win, draw, loss].iter().all(|chance| *chance >= -ROUNDING)
        && (win + draw + loss - 1.0).abs() <= ROUNDING)
    {
        format!("chances of {win}, {draw} and {loss}")
    } else {
        return Ok(());
    };
    Err(format!("{fault} in {}", leaf.position().fen()).into())
}

/// Replaces `priors` by the policy at this temperature.
pub(crate) fn softmax(mut logits: Vec<f32>, temperature: f32, priors: &mut Vec<Prior>) {
    let highest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    // `libm` gives the same bits on every CPU, which reproducible searches rely on.
    logits
        .iter_mut()
        .for_each(|logit| *logit = libm::expf((*logit - highest) / temperature));
    let total: f32 = logits.iter().sum();
    priors.clear();
    priors.extend(logits.iter().map(|weight| Prior::new(weight / total)));
}
