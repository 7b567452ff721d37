use candle_core::Tensor;

use super::model::{Batch, Model};
use super::ops::Ops;
use super::*;
use crate::Device;
use crate::train::tests::{examples, rng};

#[test]
fn the_cpu_ops_give_the_loss_and_gradients_of_the_plain_graph() {
    let learner = SparseLearner::briefed(256, Device::Cpu, &mut rng(0)).unwrap();
    let batch = learner.batch(&examples::<SparseLearner>(0..1));
    assert_ops_agree(learner.model, &batch);
    let learner = HumanLearner::new(384, Device::Cpu, &mut rng(0)).unwrap();
    assert_ops_agree(
        learner.0,
        &HumanLearner::batch(&examples::<HumanLearner>(0..1)),
    );
}

fn assert_ops_agree(mut learner: Model, batch: &Batch) {
    let [plain, custom] = [Ops::Plain, Ops::Cpu].map(|ops| {
        learner.ops = ops;
        let weights = learner.store.tensors(&learner.device).unwrap();
        let logits = learner.forward(&weights, batch).unwrap();
        let (objective, _) = batch.targets.objective(&logits, 1.0).unwrap();
        let gradients = objective.backward().unwrap();
        let tensors = weights.iter().map(|tensor| gradients.get(tensor).unwrap());
        let numbers = |tensor: &Tensor| tensor.flatten_all().unwrap().to_vec1::<f32>().unwrap();
        tensors.chain([&objective]).map(numbers).collect::<Vec<_>>()
    });
    for (plain, custom) in plain.iter().zip(&custom) {
        let largest = plain.iter().fold(0.0, |largest, x| x.abs().max(largest));
        assert!(largest > 0.0 && plain.len() == custom.len());
        assert!(
            plain
                .iter()
                .zip(custom)
                .all(|(a, b)| (a - b).abs() <= 1e-4 * largest)
        );
    }
}
