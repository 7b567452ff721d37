use super::*;
use crate::train::tests::{examples, rng};

#[test]
fn gradients_agree_with_finite_differences() {
    const NUDGE: f32 = 0.002;
    let mut learner = NnueLearner::new(128, &mut rng(0)).unwrap();
    let batch = Batch::of(&examples::<NnueLearner>(0..2));
    let (_, slopes) = learner.errors(&batch);
    learner.tiles[1].backward(&batch, &slopes);
    learner.bypass.backward(&batch, &slopes);
    let neurons = learner.tiles[1].with_gradient().1.to_vec();
    let bypass = learner.bypass.with_gradient().1.to_vec();

    let sections = [
        0..768,
        768..1536,
        1536..SHARED_ROW,
        SHARED_ROW..BIAS_ROW,
        OUTPUT_ROW..ROWS,
    ];
    let biases = BIAS_ROW * NEURONS..OUTPUT_ROW * NEURONS;
    let mut cases = vec![(1, &neurons, biases)];
    for rows in sections {
        cases.push((1, &neurons, rows.start * NEURONS..rows.end * NEURONS));
        cases.push((2, &bypass, rows));
    }
    for (parameter, gradient, places) in cases {
        // Rounding would drown the small ones.
        let mut places: Vec<_> = places.collect();
        places.sort_by(|&a, &b| gradient[b].abs().total_cmp(&gradient[a].abs()));
        for &place in &places[..4] {
            let original = learner.parameters()[parameter].values[place];
            let [above, below, _] = [NUDGE, -NUDGE, 0.0].map(|nudge| {
                learner.parameters()[parameter].values[place] = original + nudge;
                learner.errors(&batch).0
            });
            let (measured, derived) = ((above - below) as f32 / (2.0 * NUDGE), gradient[place]);
            assert!(derived != 0.0, "{parameter} {place}");
            assert!(
                (measured / derived - 1.0).abs() < 0.02,
                "{parameter} {place}: {measured} {derived}"
            );
        }
    }
}
