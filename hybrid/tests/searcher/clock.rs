//! How the tree fits its work to the clock. Load on the machine only makes these tests slower.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use hybrid::{
    EvaluatorError, EvaluatorSession, Game, Leaf, Limits, Move, PolicyValueEvaluator, Prediction,
    SearchMode,
};

use crate::scripted::*;

/// Asks for large batches, takes 5 ms a leaf, and notes the size of each batch.
#[derive(Clone, Default)]
struct Slow {
    sizes: Arc<Mutex<Vec<usize>>>,
    ready: Vec<Prediction>,
}

impl PolicyValueEvaluator for Slow {
    fn session(&self) -> Result<Box<dyn EvaluatorSession>, EvaluatorError> {
        Ok(Box::new(self.clone()))
    }

    fn preferred_batch(&self) -> usize {
        256
    }
}

impl EvaluatorSession for Slow {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        self.sizes.lock().unwrap().push(leaves.len());
        std::thread::sleep(Duration::from_millis(5) * leaves.len() as u32);
        self.ready = leaves.iter().map(|leaf| level(leaf, Move::NULL)).collect();
        Ok(())
    }

    fn collect(&mut self) -> Result<Vec<Prediction>, EvaluatorError> {
        Ok(std::mem::take(&mut self.ready))
    }
}

#[test]
fn a_slow_net_s_batches_shrink_when_there_is_a_clock() {
    let largest_batch = |movetime| {
        let net = Slow::default();
        let builder = small(SearchMode::Mcts).policy_evaluator(Arc::new(net.clone()));
        let mut limits = Limits::nodes(200);
        limits.movetime = movetime;
        builder
            .build()
            .unwrap()
            .search(&Game::new(), limits)
            .unwrap();
        net.sizes.lock().unwrap().iter().copied().max().unwrap()
    };
    assert!(largest_batch(None) > 10);
    assert!(largest_batch(Some(Duration::from_secs(600))) <= 10);
}
