//! A tree and a driver, with the test standing in for alpha-beta.

use alphabeta::{Bound, Line};
use engine_core::value::from_centipawns as cp;
use engine_core::{EvaluatorError, EvaluatorSession, Game, Leaf, Move, Prediction, Value, Wdl};
use mcts::{Batch, Cache, EdgeSet, NodeView, Tree};

use crate::Settings;
use crate::settings::Config;
use crate::vetoes::{Check, Checked, Driver};

/// Each move is half as likely as the one generated before it, and White is a little better.
struct Policy(Vec<Prediction>);

impl EvaluatorSession for Policy {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        let predict = |leaf: &Leaf<'_>| {
            let logits = (0..leaf.moves().len()).map(|rank| -(rank as f32));
            Prediction::new(
                Wdl::from_q(leaf.position().turn().fold_wb(0.1, -0.1), 0.5),
                logits.collect(),
            )
        };
        self.0 = leaves.iter().map(predict).collect();
        Ok(())
    }

    fn collect(&mut self) -> Result<Vec<Prediction>, EvaluatorError> {
        Ok(std::mem::take(&mut self.0))
    }
}

pub struct Rig {
    pub config: Config,
    pub game: Game,
    pub tree: Tree,
    cache: Cache,
    pub driver: Driver,
    /// Checks handed out and not yet taken by the test.
    pub outstanding: Vec<Check>,
}

/// Runs a test with White to move, then with Black, from a root score of +20 on the least likely move.
pub fn for_both_colours(options: &[(&str, &str)], test: impl Fn(&mut Rig)) {
    for opening in ["", "e2e4"] {
        let mut settings = Settings::default();
        [("Preset", "published")]
            .iter()
            .chain(options)
            .for_each(|(name, value)| settings.set(name, value).unwrap());
        let config = settings.config().clone();
        let mut game = Game::new();
        game.play_uci(opening).unwrap();
        let mut tree = Tree::new(1 << 20);
        tree.set_root(&game);
        let driver = Driver::new(config.clone(), game.position().move_list().to_vec(), 1000);
        let mut rig = Rig {
            config,
            game,
            tree,
            cache: Cache::new(0).unwrap(),
            driver,
            outstanding: Vec::new(),
        };
        rig.publish(cp(20), 19);
        test(&mut rig);
    }
}

impl Rig {
    /// The root move with this rank in the policy.
    pub fn root_move(&self, rank: usize) -> Move {
        self.game.position().move_list()[rank]
    }

    pub fn publish(&mut self, value: Value, best_rank: usize) {
        self.driver.follow_root(
            &[Line {
                value,
                is_lower_bound: false,
                moves: vec![self.root_move(best_rank)],
            }],
            self.config.veto_margin,
        );
    }

    pub fn play_out(&mut self, playouts: u64) {
        let mut batch = Batch::default();
        for _ in 0..playouts {
            if self.tree.is_full() {
                self.tree.recycle();
            }
            let context = mcts::Context {
                game: &self.game,
                root_moves: &self.game.position().move_list(),
                puct: &self.config.puct,
                params: &self.config.tree,
                cache: &self.cache,
                tablebases: None,
                bars: self.driver.applied_bars().map(AsRef::as_ref),
                report_gate: Some(1),
            };
            batch.gather(&self.tree, &context, 1, 1);
            batch.evaluate(&self.game, &mut Policy(Vec::new())).unwrap();
            batch.back_up(&self.tree, &context);
        }
        self.driver.notice(&self.tree, &batch.grown);
    }

    pub fn next_check(&mut self) -> Option<Check> {
        if self.outstanding.is_empty() {
            self.outstanding = self.driver.next_job(&self.tree, 1.0)?;
        }
        Some(self.outstanding.remove(0))
    }

    /// Answers a check as a search would that gave the move this score.
    pub fn answer(&mut self, check: Check, score: Value, nodes: u64) {
        let bound = if score >= check.bar {
            Bound::AtLeast(score)
        } else {
            Bound::AtMost(score)
        };
        self.driver.record(
            &self.tree,
            &Checked {
                check,
                bound: Some(bound),
                nodes,
            },
        );
    }

    /// Answers checks until `is_done`, at a cost that doubles with depth, and returns them.
    pub fn answer_until(
        &mut self,
        score: impl Fn(&Check) -> Value,
        is_done: impl Fn(&Self) -> bool,
    ) -> Vec<Check> {
        let mut answered = Vec::new();
        while !is_done(self) {
            let check = self.next_check().unwrap();
            self.answer(check.clone(), score(&check), 100 << check.depth.min(30));
            answered.push(check);
            assert!(answered.len() < 20_000, "the awaited check never came");
        }
        answered
    }

    pub fn answer_first_checks(&mut self, score: impl Fn(&Check) -> Value) -> Vec<Check> {
        self.answer_until(score, |rig| {
            rig.driver.statistics().backlog == 0 && rig.outstanding.is_empty()
        })
    }

    /// A check of the test's own making.
    pub fn check(&self, line: &[Move], rank: usize, depth: u8) -> Check {
        let node = self.node(line);
        let bar = self.driver.bars().unwrap().after(line);
        Check::new(
            node,
            line.to_vec(),
            &node.edges().nth(rank).unwrap(),
            depth,
            bar,
        )
    }

    pub fn judge(&mut self, line: &[Move], rank: usize, depth: u8, score: Value) {
        self.answer(self.check(line, rank, depth), score, 100);
    }

    pub fn node(&self, line: &[Move]) -> NodeView<'_> {
        let step = |node, played: &Move| {
            NodeView::edges(node)
                .find(|edge| edge.played == *played)
                .unwrap()
                .child
                .unwrap()
        };
        line.iter().fold(self.tree.root(), step)
    }

    pub fn is_vetoed(&self, line: &[Move], rank: u8) -> bool {
        let bars = self.driver.applied_bars().map(AsRef::as_ref);
        self.node(line)
            .blocked_edges(bars, line, EdgeSet::default())
            .contains(rank)
    }

    pub fn visits(&self, line: &[Move], rank: usize) -> u64 {
        self.node(line).edges().nth(rank).unwrap().visits()
    }
}
