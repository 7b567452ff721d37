use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use engine_core::{
    EvaluatorError, EvaluatorSession, Game, Leaf, Limits, PolicyValueEvaluator, Prediction, Wdl,
};

use super::pipeline::Pipeline;
use crate::{SearchMode, Searcher};

/// Stands in for a GPU, and holds its sessions to the order of `submit` and `collect`.
#[derive(Clone, Default)]
struct Device {
    submitted: Arc<AtomicU64>,
    collected: Arc<AtomicU64>,
    failing_batch: Option<u64>,
    ready: Option<Vec<Prediction>>,
}

impl PolicyValueEvaluator for Device {
    fn session(&self) -> Result<Box<dyn EvaluatorSession>, EvaluatorError> {
        Ok(Box::new(self.clone()))
    }

    fn preferred_batch(&self) -> usize {
        4
    }

    fn is_asynchronous(&self) -> bool {
        true
    }
}

impl EvaluatorSession for Device {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        assert!(self.ready.is_none(), "two batches were submitted");
        self.submitted.fetch_add(1, SeqCst);
        let level = |leaf: &Leaf<'_>| Prediction::new(Wdl::DRAW, vec![0.0; leaf.moves().len()]);
        self.ready = Some(leaves.iter().map(level).collect());
        Ok(())
    }

    fn collect(&mut self) -> Result<Vec<Prediction>, EvaluatorError> {
        if Some(self.collected.fetch_add(1, SeqCst)) == self.failing_batch {
            return Err("out of order".into());
        }
        Ok(self.ready.take().expect("a batch was submitted"))
    }
}

fn searcher(device: &Device, threads: usize) -> Searcher {
    let builder = Searcher::builder().mode(SearchMode::Mcts).hash_mib(4);
    let builder = builder.policy_evaluator(Arc::new(device.clone()));
    builder.threads(threads).build().unwrap()
}

#[test]
fn the_next_batch_is_gathered_while_one_is_in_flight() {
    let (game, device) = (Game::new(), Device::default());
    let tree = mcts::Tree::new(1 << 20);
    let context = mcts::Context {
        game: &game,
        root_moves: &game.position().move_list(),
        puct: &Default::default(),
        params: &Default::default(),
        cache: &mcts::Cache::new(0).unwrap(),
        tablebases: None,
        bars: None,
        report_gate: None,
    };
    let mut pipeline = Pipeline::new(Arc::new(device.clone()));
    let mut overlaps = 0;
    for _ in 0..20 {
        pipeline.batch.gather(&tree, &context, 4, 4);
        let is_busy = device.submitted.load(SeqCst) > device.collected.load(SeqCst);
        overlaps += usize::from(is_busy && pipeline.batch.leaf_count() > 0);
        pipeline.advance(&game).unwrap();
        pipeline.batch.back_up(&tree, &context);
    }
    assert!(overlaps >= 15, "{overlaps}");
    assert_eq!(tree.root().in_flight(), pipeline.playouts_in_flight());
}

#[test]
fn overlapping_batches_keep_to_the_node_limit() {
    for threads in [1, 3] {
        let mut searcher = searcher(&Device::default(), threads);
        let outcome = searcher.search(&Game::new(), Limits::nodes(1501)).unwrap();
        let visits: u64 = outcome.root_moves.iter().map(|entry| entry.visits).sum();
        assert_eq!(
            (outcome.nodes, visits, outcome.degraded),
            (1501, 1500, None)
        );
    }
}

#[test]
fn a_failure_with_a_batch_waiting_is_reported_and_the_next_search_is_sound() {
    for failing_batch in 100..104 {
        let device = Device {
            failing_batch: Some(failing_batch),
            ..Device::default()
        };
        let mut searcher = searcher(&device, 1);
        let failed = searcher.search(&Game::new(), Limits::nodes(1000)).unwrap();
        let fault = failed.degraded.unwrap().to_string();
        assert!(fault.contains("out of order"), "{fault}");
        let sound = searcher.search(&Game::new(), Limits::nodes(1000)).unwrap();
        assert_eq!((sound.nodes, sound.degraded), (1000, None));
    }
}

#[test]
fn the_embedded_net_counts_as_fast() {
    assert!(nets::embedded::policy().unwrap().nominal_cost() <= super::FAST_NET_COST);
}
