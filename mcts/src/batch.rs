//! Playouts, a batch at a time: gather leaves, evaluate them, back the results up.

use std::cmp::Reverse;
use std::sync::atomic::Ordering::Relaxed;

use engine_core::tablebase::{Outcome, Tablebases};
use engine_core::{
    EvaluatorError, EvaluatorSession, Game, KeyHistory, Leaf, Move, MoveList, Position, Prediction,
    Wdl,
};

use crate::backup::{back_up, propagate_mate, withdraw};
use crate::edge::{Edge, Prior};
use crate::prediction::{softmax, validate};
use crate::{Bars, Cache, EdgeSet, NodeId, NodeView, Params, Proof, Puct, Tree};

/// Playouts that need no evaluation are backed up at once, up to this many for each leaf asked for.
pub const PLAYOUTS_PER_LEAF: u64 = 4;
/// At the fifty-move limit most moves draw at once, and the one that does not may look absurd.
const FIFTY_MOVE_FLATTENING: f32 = 8.0;

/// What the playouts of one search have in common.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The game that the tree's root was set to.
    pub game: &'a Game,
    /// The root moves to consider. Never empty.
    pub root_moves: &'a [Move],
    /// The selection options.
    pub puct: &'a Puct,
    /// The other constants.
    pub params: &'a Params,
    /// Evaluations to reuse.
    pub cache: &'a Cache,
    /// Endings that need no evaluation.
    pub tablebases: Option<&'a Tablebases>,
    /// With none, verdicts are ignored.
    pub bars: Option<&'a Bars>,
    /// The visits from which nodes are listed in [`Batch::grown`]. With none, no node is.
    pub report_gate: Option<u64>,
}

/// A claimed leaf that waits for its evaluation.
struct Pending {
    node: u32,
    cache_key: u64,
    /// A factor on the policy temperature.
    flattening: f32,
    /// Where its line from the root lies in `Batch::positions`.
    line: std::ops::Range<usize>,
    moves: MoveList,
}

/// One thread's playouts in flight.
///
/// The tree is not needed during [`Batch::evaluate`], so a slow evaluator holds nobody up.
#[derive(Default)]
pub struct Batch {
    /// Playouts finished since [`Batch::gather`] began.
    pub playouts: u64,
    /// Tablebase hits among them.
    pub tablebase_hits: u64,
    /// The longest line among them.
    pub longest_line: usize,
    /// Nodes whose weight has grown notably, for the caller to drain.
    pub grown: Vec<NodeId>,
    pending: Vec<Pending>,
    /// Playouts that ran into a claimed leaf. They stay in flight to turn later ones aside.
    collisions: Vec<u32>,
    predictions: Vec<Prediction>,
    positions: Vec<Position>,
    line: Vec<Move>,
    priors: Vec<Prior>,
    edges: Vec<Edge>,
}

impl Batch {
    /// Starts up to `max_playouts` playouts, of which up to `max_leaves` wait for evaluation.
    pub fn gather(
        &mut self,
        tree: &Tree,
        context: &Context<'_>,
        max_leaves: usize,
        max_playouts: u64,
    ) {
        (self.playouts, self.tablebase_hits, self.longest_line) = (0, 0, 0);
        self.pending.clear();
        self.collisions.clear();
        self.predictions.clear();
        self.positions.clear();

        let informed = 1 + tree.root().visits() / context.params.tree_visits_per_leaf as u64;
        let max_leaves = informed.min(max_leaves as u64);
        let max_playouts = max_playouts.min(max_leaves * PLAYOUTS_PER_LEAF);
        let mut history = KeyHistory::new(context.game);
        while (self.pending.len() as u64) < max_leaves
            && self.playouts + (self.pending.len() as u64) < max_playouts
            && self.collisions.len() < context.params.tree_max_collisions as usize
            && !tree.is_full()
        {
            history.rewind();
            self.positions
                .truncate(self.pending.last().map_or(0, |leaf| leaf.line.end));
            self.descend(tree, context, &mut history);
        }
    }

    /// The leaves that wait for evaluation.
    pub fn leaf_count(&self) -> usize {
        self.pending.len()
    }

    fn descend(&mut self, tree: &Tree, context: &Context<'_>, history: &mut KeyHistory) {
        let mut view = tree.root();
        let mut position = *context.game.position();
        self.line.clear();
        view.node.in_flight.fetch_add(1, Relaxed);
        loop {
            if view.edge_count() == 0 {
                return self.reach_leaf(view, &position, history, context);
            }
            let restricted =
                self.line.is_empty() && context.root_moves.len() < view.edge_count().into();
            let excluded = if restricted {
                view.edges_outside(context.root_moves)
            } else {
                EdgeSet::default()
            };
            let blocked = view.blocked_edges(context.bars, &self.line, excluded);
            let chosen = context.puct.select(context.params, view, blocked);
            let Some(child) = chosen.and_then(|index| tree.child_or_new(view, index)) else {
                return self.collisions.push(view.index);
            };
            view = child;
            view.node.in_flight.fetch_add(1, Relaxed);

            let played = view.node.edge_in().played;
            position.play(played);
            history.push(&position);
            self.positions.push(position);
            self.line.push(played);
            self.longest_line = self.longest_line.max(self.line.len());
            if history.is_draw(&position) {
                return self.finish(view, Wdl::DRAW, context);
            }
            if let Some(proof) = view.proof() {
                return self.finish(view, proof.wdl(), context);
            }
        }
    }

    fn reach_leaf(
        &mut self,
        leaf: NodeView<'_>,
        position: &Position,
        history: &KeyHistory,
        context: &Context<'_>,
    ) {
        if !leaf.node.claim() {
            return self.collisions.push(leaf.index);
        }
        let moves = position.move_list();
        if let Some(proof) = self.known_result(position, &moves, context) {
            leaf.node.prove(proof);
            propagate_mate(leaf);
            return self.finish(leaf, proof.wdl(), context);
        }
        let cache_key = Cache::key(position, history.is_repeated(position));
        match context
            .cache
            .fetch(cache_key, moves.len(), &mut self.priors)
        {
            Some(wdl) => self.expand(leaf, &moves, wdl, context),
            None => {
                let line = self.positions.len() - self.line.len()..self.positions.len();
                let flattening = if position.halfmoves() >= 99 {
                    FIFTY_MOVE_FLATTENING
                } else {
                    1.0
                };
                self.pending.push(Pending {
                    node: leaf.index,
                    cache_key,
                    flattening,
                    line,
                    moves,
                });
            }
        }
    }

    fn known_result(
        &mut self,
        position: &Position,
        moves: &[Move],
        context: &Context<'_>,
    ) -> Option<Proof> {
        if moves.is_empty() {
            return Some(if position.is_check() {
                Proof::Mated(0)
            } else {
                Proof::Draw
            });
        }
        let outcome = context
            .tablebases
            .filter(|_| !self.line.is_empty())?
            .probe(position)?;
        self.tablebase_hits += 1;
        Some(match outcome {
            Outcome::Win => Proof::TablebaseWin,
            Outcome::Draw => Proof::Draw,
            Outcome::Loss => Proof::TablebaseLoss,
        })
    }

    /// Has the gathered leaves evaluated. After an error, `back_up` withdraws them.
    pub fn evaluate(
        &mut self,
        game: &Game,
        session: &mut dyn EvaluatorSession,
    ) -> Result<(), EvaluatorError> {
        let leaves: Vec<Leaf<'_>> = self
            .pending
            .iter()
            .filter_map(|leaf| {
                Leaf::new(
                    game.positions(),
                    &self.positions[leaf.line.clone()],
                    &leaf.moves,
                )
            })
            .collect();
        if leaves.is_empty() {
            return Ok(());
        }
        session.submit(&leaves)?;
        let predictions = session.collect()?;
        if predictions.len() != leaves.len() {
            return Err(format!(
                "{} predictions for {} positions",
                predictions.len(),
                leaves.len()
            )
            .into());
        }
        leaves
            .iter()
            .zip(&predictions)
            .try_for_each(|(leaf, prediction)| validate(leaf, prediction))?;
        self.predictions = predictions;
        Ok(())
    }

    /// Ends every playout in flight.
    pub fn back_up(&mut self, tree: &Tree, context: &Context<'_>) {
        let mut pending = std::mem::take(&mut self.pending);
        let mut predictions = std::mem::take(&mut self.predictions).into_iter();
        for leaf in &pending {
            let view = tree.view(leaf.node);
            let Some(prediction) = predictions.next() else {
                view.node.release_claim();
                withdraw(view);
                continue;
            };
            let temperature = context.puct.policy_temperature * leaf.flattening;
            softmax(prediction.logits, temperature, &mut self.priors);
            context
                .cache
                .store(leaf.cache_key, prediction.wdl, &self.priors);
            self.expand(view, &leaf.moves, prediction.wdl, context);
        }
        pending.clear();
        self.pending = pending;
        self.collisions
            .drain(..)
            .for_each(|index| withdraw(tree.view(index)));
    }

    /// Takes the moves' priors from `self.priors`.
    fn expand(&mut self, leaf: NodeView<'_>, moves: &[Move], wdl: Wdl, context: &Context<'_>) {
        self.edges.clear();
        self.edges.extend(
            moves
                .iter()
                .zip(&self.priors)
                .map(|(&played, &prior)| Edge { played, prior }),
        );
        self.edges.sort_by_key(|edge| Reverse(edge.prior));
        // Any visits so far scored a repetition that the root has since moved past.
        leaf.node.forget_visits();
        leaf.tree.expand(leaf.node, &self.edges);
        self.finish(leaf, wdl, context);
    }

    fn finish(&mut self, leaf: NodeView<'_>, wdl: Wdl, context: &Context<'_>) {
        back_up(leaf, wdl, context.report_gate, &mut self.grown);
        self.playouts += 1;
    }
}
