use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;

use engine_core::{EvaluatorError, EvaluatorSession, Game, Leaf, Prediction, Wdl};
use parking_lot::RwLock;

use crate::node::{Node, Tally};
use crate::{Batch, Cache, Context, EdgeSet, NodeView, Params, Proof, Puct, Tree};

const ROOMY: usize = 32 << 20;

/// Arbitrary but repeatable priors and values, drawn from each position's key.
#[derive(Default)]
struct Noise {
    ready: Vec<Prediction>,
    evaluated: usize,
    largest_batch: usize,
}

impl EvaluatorSession for Noise {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        let unit = |bits: u64| (bits % 1000) as f32 / 1000.0;
        let predict = |leaf: &Leaf<'_>| {
            let logits = leaf
                .moves()
                .iter()
                .map(|&played| 5.0 * unit(leaf.position().after(played).key()));
            Prediction::new(
                Wdl::from_q(0.2 * unit(leaf.position().key()) - 0.1, 0.5),
                logits.collect(),
            )
        };
        self.ready = leaves.iter().map(predict).collect();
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
}

impl Fixture {
    fn new(bytes: usize, game: Game) -> Self {
        let mut fixture = Self {
            tree: RwLock::new(Tree::new(bytes)),
            cache: Cache::new(1 << 20).unwrap(),
            game,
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
            params: &Params::default(),
            cache: &self.cache,
            tablebases: None,
            bars: None,
            report_gate: None,
        })
    }

    fn run(&self, playouts: u64, batch_size: usize) -> Noise {
        let (mut noise, mut batch, mut left) = (Noise::default(), Batch::default(), playouts);
        self.with_context(|context| {
            while left > 0 {
                if self.tree.read().is_full() {
                    self.tree.write().recycle();
                }
                batch.gather(&self.tree.read(), context, batch_size, left);
                batch.evaluate(&self.game, &mut noise).unwrap();
                batch.back_up(&self.tree.read(), context);
                left -= batch.playouts;
            }
        });
        noise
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
        assert_eq!(view.node.in_flight.load(Relaxed), 0);
        visit(view);
        stack.extend(view.children());
    }
}

#[test]
fn threads_lose_no_visit_and_leave_none_in_flight() {
    let fixture = Fixture::new(ROOMY, Game::new());
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert!(fixture.run(5_000, 16).largest_batch > 8));
        }
    });
    assert_eq!(fixture.root_visits(), 20_000);
    for_each_node(fixture.tree.read().root(), |view| {
        if view.edge_count() > 0 {
            assert_eq!(
                view.visits(),
                1 + view.children().map(NodeView::visits).sum::<u64>()
            );
        }
    });
}

#[test]
fn the_first_visits_follow_the_priors() {
    let fixture = Fixture::new(ROOMY, Game::new());
    fixture.run(2, 1);
    let tree = fixture.tree.read();
    let edges: Vec<_> = tree.root().edges().collect();
    assert!(edges.is_sorted_by(|a, b| a.prior >= b.prior));
    assert!((edges.iter().map(|edge| edge.prior).sum::<f32>() - 1.0).abs() < 0.005);
    assert_eq!(edges[0].visits(), 1);
}

#[test]
fn a_full_tree_recycles_and_goes_on_growing_where_it_matters() {
    const BYTES: usize = 512 << 10;
    let fixture = Fixture::new(BYTES, Game::new());
    fixture.run(200, 4);
    let early: Vec<_> = {
        let mut ids = Vec::new();
        for_each_node(fixture.tree.read().root(), |view| ids.push(view.id()));
        ids
    };
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| fixture.run(30_000, 4));
        }
    });

    let tree = fixture.tree.read();
    assert_eq!(tree.root().visits(), 60_200);
    assert!((tree.nodes.extent() + tree.edges.extent()) as usize * 64 <= BYTES);
    assert!(
        early.iter().any(|&id| tree.node(id).is_none()),
        "a recycled node's id is outdated"
    );
    for_each_node(tree.root(), |view| {
        let mut game = Game::new();
        view.line()
            .into_iter()
            .for_each(|played| game.play(played).unwrap());
        assert!(
            view.edges()
                .all(|edge| game.position().is_legal(edge.played))
        );
    });
    drop(tree);
    assert!(fixture.best_line().len() >= 4);
}

#[test]
fn the_tree_is_kept_going_forwards_and_back() {
    let mut fixture = Fixture::new(ROOMY, Game::new());
    fixture.run(2_000, 1);
    let best = fixture.tree.read().root().ranked_edges(EdgeSet::default())[0].played;
    fixture.game.play(best).unwrap();
    fixture.move_root();
    assert!(fixture.root_visits() > 100);

    fixture.run(500, 1);
    fixture.game.undo();
    fixture.move_root();
    assert_eq!(fixture.root_visits(), 2_500);

    fixture.game = Game::from_fen("4k3/8/8/8/8/8/4P3/4K3 w - - 0 1").unwrap();
    fixture.move_root();
    assert_eq!(fixture.root_visits(), 0);
}

#[test]
fn a_batch_left_in_flight_does_not_block_the_next_search() {
    let mut fixture = Fixture::new(ROOMY, Game::new());
    fixture.run(100, 1);
    fixture.with_context(|context| Batch::default().gather(&fixture.tree.read(), context, 8, 8));
    fixture.move_root();
    fixture.run(100, 1);
    for_each_node(fixture.tree.read().root(), |view| {
        assert!(view.visits() == 0 || view.edge_count() > 0)
    });
}

#[test]
fn cached_positions_are_not_evaluated_again() {
    let mut fixture = Fixture::new(ROOMY, Game::new());
    let first = fixture.run(300, 1).evaluated;
    let line = fixture.best_line();
    fixture.tree.get_mut().start_afresh();
    assert!(fixture.run(300, 1).evaluated < first / 10);
    assert_eq!(fixture.best_line(), line);
}

#[test]
fn mates_are_proven_with_their_distance_unless_fifty_moves_come_first() {
    let fixture = Fixture::new(
        ROOMY,
        Game::from_fen("7k/8/5K2/8/8/8/8/R7 w - - 0 1").unwrap(),
    );
    fixture.run(20_000, 4);
    assert_eq!(fixture.tree.read().root().proof(), Some(Proof::Mates(3)));
    assert_eq!(fixture.best_line().len(), 3);

    let fixture = Fixture::new(
        ROOMY,
        Game::from_fen("7k/8/5K2/8/8/8/8/R7 w - - 98 80").unwrap(),
    );
    fixture.run(5_000, 4);
    assert_eq!(fixture.tree.read().root().proof(), None);
    assert!(fixture.tree.read().root().wdl().draw > 0.99);
}

#[test]
fn means_stay_accurate_past_the_precision_of_a_float() {
    let node = Node::default();
    node.add(Tally::of(Wdl::from_q(0.25, 0.5)));
    for _ in 0..33 {
        node.add(node.tally());
    }
    let before = node.tally();
    node.add(Tally::of(Wdl::WIN));
    assert_eq!((node.visits(), node.q()), ((1 << 33) + 1, 0.25));

    let last = Node::default();
    last.add(node.tally().since(before));
    assert_eq!(last.q(), 1.0);
}
