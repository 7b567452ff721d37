use super::*;
use crate::train::tests::{examples, rng};

/// In each of a few stretches of each parameter, the greatest gradients are tried, since rounding
/// would drown the small ones.
fn assert_gradients_agree_with_finite_differences(mut learner: NnueLearner) {
    const NUDGE: f32 = 0.0005;
    let runs = examples::<NnueLearner>(0..2);
    let batch = learner.body.batch(&runs);
    // At no rate, a first step leaves a tenth of the gradient in the means.
    learner
        .run(
            &runs,
            Some(Step {
                number: 1,
                rate: 0.0,
            }),
        )
        .unwrap();
    let (inputs, count) = (learner.body.inputs(), learner.parameters().len());
    let mut tried = 0;
    for parameter in 1..count {
        let means = learner.parameters()[parameter].means.clone();
        let ends = match (parameter, count - parameter) {
            (1, _) => [inputs, inputs + 768, inputs + 769].map(|row| row * tile::NEURONS),
            (_, 1) => [inputs / 2, inputs, inputs + 768],
            _ => [16, 16 + 1024, 16 + 1024 + 32],
        };
        let bounds = [0, ends[0], ends[1], ends[2], means.len()];
        for stretch in bounds.windows(2) {
            let size = |&place: &usize| means[place].abs().to_bits();
            let place = (stretch[0]..stretch[1]).max_by_key(size).unwrap();
            let derived = 10.0 * means[place];
            if derived.abs() < 1e-3 {
                continue;
            }
            let original = learner.parameters()[parameter].values[place];
            let [above, below, _] = [NUDGE, -NUDGE, 0.0].map(|nudge| {
                learner.parameters()[parameter].values[place] = original + nudge;
                learner.errors(&batch).0
            });
            let measured = (above - below) as f32 / (2.0 * NUDGE);
            assert!(
                (measured / derived - 1.0).abs() < 0.05,
                "{parameter} {place}: {measured} {derived}"
            );
            tried += 1;
        }
    }
    assert!(tried >= 8 + (count - 3), "{tried}");
}

#[test]
fn the_flat_gradients_agree_with_finite_differences() {
    let learner = NnueLearner::flat(128, &mut rng(0));
    assert_gradients_agree_with_finite_differences(learner.unwrap());
}

#[test]
fn the_layered_gradients_agree_with_finite_differences() {
    let learner = NnueLearner::new(128, || layered::Layered::<false>::new(128, &mut rng(0)));
    assert_gradients_agree_with_finite_differences(learner.unwrap());
}
