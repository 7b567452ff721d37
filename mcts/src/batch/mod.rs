//! Playouts, a batch at a time: gather leaves, evaluate them, back the results up.

mod evaluation;
mod scouting;

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use engine_core::tablebase::{Outcome, Tablebases};
use engine_core::{Game, KeyHistory, Move, Position, Prediction, Wdl};

use self::scouting::Scouts;
use crate::backup::back_up;
use crate::edge::{Prior, sort_edges};
use crate::proof::{Certainty, prove};
use crate::select::enter_child;
use crate::tally::Estimate;
use crate::{Bars, Cache, NodeId, NodeView, Params, Puct, Tree};

/// Playouts that need no evaluation are backed up at once, up to this many for each leaf asked for.
pub const PLAYOUTS_PER_LEAF: u64 = 4;
/// At the fifty-move limit most moves draw at once, and the one that does not may look absurd.
const FIFTY_MOVE_FLATTENING: f32 = 8.0;
/// A tree with fewer visits fits in the processor's cache, so scouts would save nothing.
const SCOUTED_VISITS: u64 = 1024;
/// About as many loads as a processor keeps waiting.
const MAX_SCOUTS: u64 = 32;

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
    line: Range<usize>,
    /// Where its legal moves lie in `Batch::moves`.
    moves: Range<usize>,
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
    moves: Vec<Move>,
    line: Vec<Move>,
    priors: Vec<Prior>,
    edges: Vec<u32>,
    scouts: Scouts,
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
        self.moves.clear();

        let informed = 1 + tree.root().visits() / context.params.tree_visits_per_leaf as u64;
        let max_leaves = informed.min(max_leaves as u64);
        let max_playouts = max_playouts.min(max_leaves * PLAYOUTS_PER_LEAF);
        let max_collisions = max_leaves.max(context.params.tree_max_collisions as u64);
        let mut history = KeyHistory::new(context.game);
        let is_large = tree.root().visits() >= SCOUTED_VISITS && tree.root().edge_count() > 0;
        while !tree.is_full() {
            let pending = self.pending.len() as u64;
            let wanted = (max_leaves - pending)
                .min(max_playouts - self.playouts - pending)
                .min(max_collisions - self.collisions.len() as u64);
            match wanted {
                0 => break,
                2.. if is_large => {
                    let mut scouts = std::mem::take(&mut self.scouts);
                    for route in scouts.send(tree, context, wanted.min(MAX_SCOUTS) as usize) {
                        self.play_out(tree, context, &mut history, &route.nodes);
                    }
                    self.scouts = scouts;
                }
                _ => {
                    tree.root().node.enter();
                    self.play_out(tree, context, &mut history, &[]);
                }
            }
        }
    }

    /// The leaves that wait for evaluation.
    pub fn leaf_count(&self) -> usize {
        self.pending.len()
    }

    /// Whether the batch holds nothing that `back_up` has yet to end.
    pub fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.collisions.is_empty()
    }

    /// Goes on with a playout that is in flight at the root and along `route`.
    fn play_out(
        &mut self,
        tree: &Tree,
        context: &Context<'_>,
        history: &mut KeyHistory,
        route: &[u32],
    ) {
        history.rewind();
        let last = self.pending.last();
        self.positions
            .truncate(last.map_or(0, |leaf| leaf.line.end));
        self.moves.truncate(last.map_or(0, |leaf| leaf.moves.end));
        self.line.clear();
        self.descend(tree, context, history, route);
        // A draw or a new proof may have ended it short of where it was scouted to.
        for &index in route.iter().skip(self.line.len()) {
            tree.nodes[index].leave();
        }
    }

    fn descend(
        &mut self,
        tree: &Tree,
        context: &Context<'_>,
        history: &mut KeyHistory,
        route: &[u32],
    ) {
        let mut view = tree.root();
        let mut position = *context.game.position();
        loop {
            view = match route.get(self.line.len()) {
                Some(&index) => tree.view(index),
                None if view.edge_count() == 0 => {
                    return self.reach_leaf(view, &position, history, context);
                }
                None => match enter_child(view, &self.line, context) {
                    Some(child) => child,
                    None => return self.collisions.push(view.index),
                },
            };
            let played = view.node.edge_in().played;
            position.play(played);
            history.push(&position);
            self.positions.push(position);
            self.line.push(played);
            self.longest_line = self.longest_line.max(self.line.len());
            if history.is_draw(&position) {
                return self.finish(view, Estimate::new(Wdl::DRAW, 0.0), context);
            }
            if let Some(proof) = view.proof() {
                let result = Estimate::new(proof.wdl(), view.node.moves_left());
                return self.finish(view, result, context);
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
        if let Some(result) = self.known_result(position, &moves, context) {
            prove(leaf, result);
            // The tables do not tell how long the game goes on, so the parent's estimate stands.
            let parent = leaf.parent().filter(|_| !moves.is_empty());
            let moves_left = parent.map_or(0.0, |(parent, _)| parent.node.moves_left() - 1.0);
            return self.finish(
                leaf,
                Estimate::new(result.proof().wdl(), moves_left),
                context,
            );
        }
        let first_move = self.moves.len();
        self.moves.extend_from_slice(&moves);
        let moves = first_move..self.moves.len();
        let cache_key = Cache::key(position, history.is_repeated(position));
        match context
            .cache
            .fetch(cache_key, moves.len(), &mut self.priors)
        {
            Some(estimate) => self.expand(leaf, moves, estimate, context),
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
    ) -> Option<Certainty> {
        if moves.is_empty() {
            return Some(if position.is_check() {
                Certainty::Mated(0)
            } else {
                Certainty::Draw
            });
        }
        let outcome = context
            .tablebases
            .filter(|_| !self.line.is_empty())?
            .probe(position)?;
        self.tablebase_hits += 1;
        Some(match outcome {
            Outcome::Win => Certainty::Won(Reverse(0)),
            Outcome::Draw => Certainty::Draw,
            Outcome::Loss => Certainty::Lost(0),
        })
    }

    /// Takes the moves' priors from `self.priors`.
    fn expand(
        &mut self,
        leaf: NodeView<'_>,
        moves: Range<usize>,
        estimate: Estimate,
        context: &Context<'_>,
    ) {
        sort_edges(&self.moves[moves], &self.priors, &mut self.edges);
        if estimate.moves_left > 0.0 && !leaf.tree.knows_moves_left() {
            leaf.tree.has_moves_left.store(true, Relaxed);
        }
        // Any visits so far scored a repetition that the root has since moved past.
        leaf.node.restart(estimate.q);
        leaf.tree.expand(leaf.node, &self.edges);
        self.finish(leaf, estimate, context);
    }

    fn finish(&mut self, leaf: NodeView<'_>, result: Estimate, context: &Context<'_>) {
        back_up(leaf, result, context.report_gate, &mut self.grown);
        self.playouts += 1;
    }
}
