//! The state of a search as an [`Outcome`].

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use alphabeta::Iteration;
use engine_core::value;
use engine_core::{Game, Score, Wdl};
use mcts::{EdgeView, Tree};

use super::ending::tree_depth;
use super::root_moves::{is_vetoed, root_figures};
use super::{Role, Search, choice, guess};
use crate::veto::Driver;
use crate::{Decider, Fault, Line, Outcome, SearchMode, Statistics};

/// The outcome of checkmate or stalemate at the root.
pub(crate) fn game_over(game: &Game) -> Outcome {
    let value = if game.position().is_check() {
        value::mated_in(0)
    } else {
        value::DRAW
    };
    let line = Line {
        score: Score::from_value(value),
        is_lower_bound: false,
        wdl: Wdl::from_value(value),
        moves: Vec::new(),
    };
    led_by(vec![line], Decider::Fallback)
}

/// An outcome with nothing in it but its lines, of which there is at least one.
fn led_by(lines: Vec<Line>, decided_by: Decider) -> Outcome {
    Outcome {
        best_move: lines[0].moves.first().copied(),
        score: lines[0].score,
        wdl: lines[0].wdl,
        pv: lines[0].moves.clone(),
        lines,
        depth: 0,
        selective_depth: 0,
        decided_by,
        alphabeta_move: None,
        tree_move: None,
        veto_changed_move: false,
        root_moves: Vec::new(),
        root_figures: None,
        root_search: None,
        nodes: 0,
        elapsed: Duration::ZERO,
        hash_permille: 0,
        statistics: Statistics::default(),
        degraded: None,
    }
}

impl Search {
    /// `None` until either search has a result.
    pub(super) fn outcome(&self) -> Option<Outcome> {
        // Held throughout, so that the driver's root score is this one.
        let roots = self.roots.lock();
        let root = roots.best();
        let mut outcome = match self.config.mode {
            SearchMode::AlphaBeta => led_by(self.alphabeta_lines(root?), Decider::AlphaBeta),
            _ => self.drive(|driver, tree| self.outcome_with_tree(driver, tree, root))??,
        };
        if let Some(root) = root {
            outcome.depth = roots.reported_depth;
            outcome.selective_depth = outcome.selective_depth.max(root.selective_depth);
            outcome.root_search = Some(root.clone());
            outcome.alphabeta_move = root.lines[0].moves.first().copied();
        }
        Some(self.completed(outcome))
    }

    /// For when every search has failed or stalled: the move that looks best one ply ahead.
    pub(super) fn fallback(&self) -> Outcome {
        self.report_fault(Fault::NoResult);
        let (played, value) =
            guess::best_looking(self.game.position(), &self.root_moves).expect("a root has moves");
        self.completed(led_by(
            vec![self.valued_line(value, vec![played])],
            Decider::Fallback,
        ))
    }

    fn alphabeta_lines(&self, root: &Iteration) -> Vec<Line> {
        root.lines
            .iter()
            .map(|line| self.alphabeta_line(line))
            .collect()
    }

    fn outcome_with_tree(
        &self,
        driver: &Driver,
        tree: &Tree,
        root: Option<&Iteration>,
    ) -> Option<Outcome> {
        let bars = driver.applied_bars().map(AsRef::as_ref);
        if let Some(observer) = &self.observer {
            observer(tree, bars);
        }
        let excluded = tree.root().edges_outside(&self.root_moves);
        let blocked = tree.root().blocked_edges(bars, &[], excluded);
        let favourite = driver.preferred(tree, excluded).first().copied();
        let mut edges = driver.ranked(tree, blocked);

        let mut outcome = match root {
            Some(root) => {
                let (edge, decider) = choice::choose(&self.config, driver, tree, root, favourite);
                led_by(self.hybrid_lines(driver, tree, root, edge), decider)
            }
            // The hybrid plays no move that alpha-beta has not seen, unless alpha-beta has failed.
            None if self.config.uses_alphabeta() && self.fault.lock().is_none() => return None,
            None => {
                let is_proof = matches!(favourite?.reply_proof(), Some(mcts::Proof::Mated(_)));
                let drawn = driver.preferred(tree, blocked).first()?.played;
                edges.sort_by_key(|edge| edge.played != drawn);
                let is_exhausted = tree.is_exhausted(&self.root_moves);
                let lines = edges.iter().take(self.config.multi_pv).map(|edge| {
                    if is_exhausted {
                        self.final_tree_line(edge, bars)
                    } else {
                        self.tree_line(edge, tree.root().wdl(), bars)
                    }
                });
                let depth = tree_depth(tree.root().visits());
                Outcome {
                    depth,
                    ..led_by(
                        lines.collect(),
                        if is_proof {
                            Decider::Proof
                        } else {
                            Decider::Tree
                        },
                    )
                }
            }
        };
        edges.sort_by_key(|edge| Some(edge.played) != outcome.best_move);
        outcome.root_moves = edges
            .iter()
            .map(|edge| self.root_move(tree, edge, driver.bars().map(AsRef::as_ref), root))
            .collect();
        outcome.root_figures = (!edges.is_empty()).then(|| root_figures(tree));
        outcome.tree_move = favourite.map(|edge| edge.played);
        let is_overruled = self.config.shadow || outcome.tree_move != outcome.best_move;
        outcome.veto_changed_move =
            is_overruled && favourite.is_some_and(|edge| driver.refuses(&edge));
        outcome.selective_depth = self.counters.longest_playout.load(Relaxed).max(1) as u32;
        outcome.hash_permille = tree.permille_full();
        outcome.statistics = driver.statistics();
        Some(outcome)
    }

    /// The chosen move's line, then alpha-beta's others. Those have exact scores, so a vetoed move
    /// shows what its refutation is worth and not the average that the tree was left with.
    fn hybrid_lines(
        &self,
        driver: &Driver,
        tree: &Tree,
        root: &Iteration,
        chosen: Option<EdgeView<'_>>,
    ) -> Vec<Line> {
        let bars = driver.applied_bars().map(AsRef::as_ref);
        let mut lines = self.alphabeta_lines(root);
        let Some(edge) = chosen else { return lines };
        let searched = lines.iter().position(|line| line.moves[0] == edge.played);
        let own = match (edge.reply_proof(), searched) {
            (Some(mcts::Proof::Mated(_)), _) => self.tree_line(&edge, Wdl::WIN, bars),
            (_, Some(rank)) => lines[rank].clone(),
            (_, None) => {
                let value = root.lines[0].value.min(edge.verdict.upper.into());
                // A mate score needs a line that mates, which the tree does not have here.
                let value = value.clamp(-value::MAX_EVALUATION, value::MAX_EVALUATION);
                // Only under `VetoShadow` is a vetoed move chosen.
                let moves = match driver.bars() {
                    Some(bars) if is_vetoed(tree, &edge, bars) => self.refuted_line(&edge, None),
                    _ => edge.principal_variation(bars),
                };
                self.valued_line(value, moves)
            }
        };
        lines.remove(searched.unwrap_or(lines.len() - 1));
        lines.insert(0, own);
        lines
    }

    fn completed(&self, mut outcome: Outcome) -> Outcome {
        self.add_reply(&mut outcome.lines[0]);
        outcome.pv.clone_from(&outcome.lines[0].moves);
        self.fill_lines(&mut outcome.lines);
        let time =
            |role: Role| Duration::from_nanos(self.counters.nanos[role as usize].load(Relaxed));
        let statistics = &mut outcome.statistics;
        statistics.playouts = self.counters.playouts.load(Relaxed);
        statistics.alphabeta_nodes = self.counters.alphabeta_nodes.load(Relaxed);
        statistics.tablebase_hits =
            self.counters.tablebase_hits.load(Relaxed) + self.root_outcome.map_or(0, |_| 1);
        (
            statistics.tree_time,
            statistics.check_time,
            statistics.root_time,
        ) = (time(Role::Tree), time(Role::Checks), time(Role::Root));
        outcome.nodes = if self.config.uses_tree() {
            statistics.playouts
        } else {
            statistics.alphabeta_nodes
        };
        outcome.elapsed = self.start.elapsed();
        outcome.hash_permille = outcome.hash_permille.max(self.memory.table.permille_full());
        let is_stalled = outcome.nodes == 0 && self.was_held_up.load(Relaxed);
        let fault = self.fault.lock().clone();
        outcome.degraded = is_stalled.then_some(Fault::EvaluatorStalled).or(fault);
        outcome
    }
}
