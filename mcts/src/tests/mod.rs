//! Tests of whole trees, grown on a mock evaluator.

mod memory;
mod playouts;
mod results;

use std::collections::HashSet;

use engine_core::{EvaluatorError, EvaluatorSession, Game, Leaf, Prediction, Wdl};
use parking_lot::RwLock;

use crate::{Batch, Cache, Context, EdgeSet, NodeView, Params, Puct, Tree};

const ROOMY: usize = 32 << 20;

/// Arbitrary but repeatable priors and values, drawn from each position's key.
fn noise(leaf: &Leaf<'_>) -> Prediction {
    let unit = |bits: u64| (bits % 1000) as f32 / 1000.0;
    let logits =
        (leaf.moves().iter()).map(|&played| 5.0 * unit(leaf.position().after(played).key()));
    Prediction::new(
        Wdl::from_q(0.2 * unit(leaf.position().key()) - 0.1, 0.5),
        logits.collect(),
    )
}

struct Session {
    predict: fn(&Leaf<'_>) -> Prediction,
    ready: Vec<Prediction>,
    evaluated: usize,
    largest_batch: usize,
}

impl EvaluatorSession for Session {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        self.ready = leaves.iter().map(self.predict).collect();
        self.evaluated += leaves.len();
        self.largest_batch = self.largest_batch.max(leaves.len());
        Ok(())
    }

    fn collect(&mut self) -> Result<Vec<Prediction>, EvaluatorError> {
        Ok(std::mem::take(&mut self.ready))
    }
}

struct Fixture {
    tree: RwLock<Tree>,
    cache: Cache,
    game: Game,
    predict: fn(&Leaf<'_>) -> Prediction,
    params: Params,
}

impl Fixture {
    fn new(bytes: usize, game: Game) -> Self {
        let mut fixture = Self {
            tree: RwLock::new(Tree::new(bytes)),
            cache: Cache::new(1 << 20).unwrap(),
            game,
            predict: noise,
            params: Params::default(),
        };
        fixture.move_root();
        fixture
    }

    fn move_root(&mut self) {
        self.tree.get_mut().set_root(&self.game);
    }

    fn with_context<T>(&self, work: impl FnOnce(&Context<'_>) -> T) -> T {
        work(&Context {
            game: &self.game,
            root_moves: &self.game.position().move_list(),
            puct: &Puct::default(),
            params: &self.params,
            cache: &self.cache,
            tablebases: None,
            bars: None,
            report_gate: None,
        })
    }

    fn run(&self, playouts: u64, batch_size: usize) -> Session {
        let mut session = Session {
            predict: self.predict,
            ready: Vec::new(),
            evaluated: 0,
            largest_batch: 0,
        };
        let (mut batch, mut left) = (Batch::default(), playouts);
        self.with_context(|context| {
            while left > 0 {
                if self.tree.read().is_full() {
                    self.tree.write().recycle();
                }
                batch.gather(&self.tree.read(), context, batch_size, left);
                batch.evaluate(&self.game, &mut session).unwrap();
                batch.back_up(&self.tree.read(), context);
                left -= batch.playouts;
            }
        });
        session
    }

    fn root_visits(&self) -> u64 {
        self.tree.read().root().visits()
    }

    fn best_line(&self) -> Vec<String> {
        let tree = self.tree.read();
        let line = tree.root().ranked_edges(EdgeSet::default())[0].principal_variation(None);
        line.iter().map(ToString::to_string).collect()
    }
}

fn for_each_node(root: NodeView<'_>, mut visit: impl FnMut(NodeView<'_>)) {
    let (mut stack, mut seen) = (vec![root], HashSet::new());
    while let Some(view) = stack.pop() {
        assert!(seen.insert(view.index), "a slot is in the tree twice");
        assert_eq!(view.in_flight(), 0);
        visit(view);
        stack.extend(view.children());
    }
}
