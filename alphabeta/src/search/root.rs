//! The root: iterative deepening, aspiration windows and MultiPV.

use std::cmp::Reverse;

use engine_core::value::{self, INFINITE, Value};
use engine_core::{Move, Position};

use super::learning::Failures;
use super::{Negamax, Node, Request, is_loss};
use crate::isa::Isa;
use crate::mate::{MateHunt, Solver};
use crate::ordering::Picker;
use crate::{Iteration, Line, MAX_DEPTH, RootJob};

struct RootMove {
    played: Move,
    /// Its value in the latest pass, or minus infinity if it did not raise alpha there.
    value: Value,
    /// A running mean of its values, on which its next window is centred.
    average: Option<Value>,
    variation: Vec<Move>,
    nodes: u64,
}

struct Root<'p> {
    position: &'p Position,
    /// Best first.
    moves: Vec<RootMove>,
    line_count: usize,
    /// The first move of the last report, and whether its value was only a bound.
    reported: Option<(Move, bool)>,
}

impl Root<'_> {
    /// Puts an earlier result's moves first, and returns the depth that it had finished.
    fn take_up(&mut self, earlier: &Iteration) -> u32 {
        for line in earlier.lines.iter().rev() {
            let mut moves = self.moves.iter();
            if let Some(place) = moves.position(|own| own.played == line.moves[0]) {
                self.moves[..=place].rotate_right(1);
                self.moves[0].average = Some(line.value);
                self.reported = Some((line.moves[0], line.is_lower_bound));
            }
        }
        earlier.finished_depth()
    }
}

impl<I: Isa> Negamax<'_, I> {
    pub fn deepen(&mut self, job: &RootJob) {
        let position = job.game.position();
        self.experience.histories.age(self.params.history_kept);
        let moves = self.first_order(position, job.moves);
        let mut root = Root {
            position,
            line_count: job.multi_pv.max(1).min(moves.len()),
            moves,
            reported: None,
        };
        let hunts = root.line_count == 1 && job.thread_index == 0;
        let mut hunt = job
            .mate
            .filter(|_| hunts)
            .map(|moves| MateHunt::new(moves, job.game));
        let earlier = self.meter.earlier_result();
        let finished = earlier.map_or(0, |earlier| root.take_up(earlier));
        for depth in finished + 1..=job.max_depth.clamp(1, MAX_DEPTH) {
            self.root_depth = depth as i32;
            self.selective_depth = 0;
            for line in 0..root.line_count {
                self.aspirate(&mut root, line);
            }
            if self.is_aborted() || root.moves.is_empty() {
                return;
            }
            root.moves[..root.line_count].sort_by_key(|line| Reverse(line.value));
            self.report(&mut root, None);
            if let Some(hunt) = &mut hunt
                && self.hunt_mate(&mut root, hunt)
            {
                return;
            }
        }
    }

    /// Gives the mate solver its share of the nodes so far. If it succeeds, reports its mate, which
    /// no deeper search can better.
    fn hunt_mate(&mut self, root: &mut Root, hunt: &mut MateHunt) -> bool {
        let searched: u64 = root.moves.iter().map(|candidate| candidate.nodes).sum();
        let moves: Vec<_> = root
            .moves
            .iter()
            .map(|candidate| candidate.played)
            .collect();
        let mut solver = Solver {
            hunt,
            table: self.table,
            keys: self.keys,
            meter: &mut self.meter,
            experience: self.experience,
            last_node: searched.saturating_mul(1 + self.params.mate_solver_ratio as u64),
        };
        let Some(line) = solver.solve(root.position, &moves) else {
            if hunt.is_exhausted() {
                self.meter.rule_out_mate();
            }
            return false;
        };
        self.selective_depth = line.len();
        let leader = &mut root.moves[0];
        (leader.played, leader.value) = (line[0], value::mate_in(line.len()));
        leader.variation = line;
        self.report(root, None);
        true
    }

    /// The allowed moves, in the order that an inner node would try them.
    fn first_order(&mut self, position: &Position, allowed: &[Move]) -> Vec<RootMove> {
        let mut node = Node::new(
            position,
            Request::full_window(0, 1, -INFINITE, INFINITE),
            true,
        );
        self.probe_table(&mut node);
        node.adopt_hash_move();
        let hints = self.hints(&node);
        let mut picker = Picker::all_moves(node.hash_move, Move::NULL);
        std::iter::from_fn(|| picker.next(&hints, &self.experience.histories, self.params))
            .filter(|played| allowed.contains(played))
            .map(|played| RootMove {
                played,
                value: -INFINITE,
                average: None,
                variation: vec![played],
                nodes: 0,
            })
            .collect()
    }

    /// Finds the best of the moves from `line` on, in a window that widens until it holds the value.
    fn aspirate(&mut self, root: &mut Root, line: usize) {
        let params = self.params;
        let (mut alpha, mut beta) = (-INFINITE, INFINITE);
        let mut width = params.aspiration_width;
        if let Some(centre) = root.moves[line].average.filter(|_| self.root_depth > 2) {
            width += centre * centre / params.aspiration_divisor;
            alpha = (centre - width).max(-INFINITE);
            beta = (centre + width).min(INFINITE);
        }
        let mut shortfall = 0;
        while !self.is_aborted() {
            let depth = (self.root_depth - shortfall).max(1);
            let value = self.root_pass(root, line, Request::full_window(0, depth, alpha, beta));
            root.moves[line..].sort_by_key(|candidate| Reverse(candidate.value));
            if value <= alpha {
                beta = alpha + (beta - alpha) * params.aspiration_kept / 16 + 1;
                alpha = (value - width).max(-INFINITE);
                shortfall = 0;
            } else if value >= beta {
                alpha += (beta - 1 - alpha) * params.aspiration_raise / 16;
                beta = (value + width).min(INFINITE);
                // A move that keeps failing high is best anyway; only its value is in doubt.
                shortfall = if value::is_decisive(value) {
                    0
                } else {
                    shortfall + 1
                };
            } else {
                return;
            }
            width += 1 + width * params.aspiration_growth / 16;
            // Each failure also narrows the other side, so unstable values could go on failing.
            if width >= INFINITE {
                (alpha, beta) = (-INFINITE, INFINITE);
            }
        }
    }

    /// Searches the moves from `line` on, once.
    fn root_pass(&mut self, root: &mut Root, line: usize, request: Request) -> Value {
        let mut node = Node::new(root.position, request, true);
        self.probe_table(&mut node);
        node.entry.best = root.moves[line].played;
        node.adopt_hash_move();
        self.prepare(&mut node);
        let hints = self.hints(&node);
        root.moves[line..]
            .iter_mut()
            .for_each(|candidate| candidate.value = -INFINITE);

        let (mut best, mut best_value) = (Move::NULL, -INFINITE);
        let mut failed = Failures::new();
        for index in line..root.moves.len() {
            let root_move = &mut root.moves[index];
            let played = root_move.played;
            let candidate = self.candidate(&node, &hints, played, (index - line + 1) as i32);
            let nodes_before = self.meter.nodes();
            let value = self.search_move::<true>(&node, &hints, &candidate, 0, best_value);
            root_move.nodes += self.meter.nodes() - nodes_before;
            if self.is_aborted() {
                return value;
            }
            best_value = best_value.max(value);
            root_move.average = Some(match root_move.average {
                Some(old) if !value::is_decisive(old) && !value::is_decisive(value) => {
                    (old + value) / 2
                }
                _ => value,
            });
            if value <= node.alpha {
                let _ = failed.try_push(played);
                continue;
            }
            best = played;
            root_move.value = value;
            root_move.variation.truncate(1);
            root_move.variation.extend(self.stack.variation(1));
            self.report_change(root, index, value >= node.beta);
            if value >= node.beta {
                break;
            }
            node.alpha = value;
        }

        if best != Move::NULL {
            self.learn_best_move(&node, &hints, best, &failed);
        }
        // A value that covers only some of the moves is not the position's.
        if line == 0 && root.moves.len() == root.position.move_list().len() {
            self.conclude(&mut node, best, best_value);
        }
        best_value
    }

    /// Reports a move that has just raised alpha, if that is news.
    fn report_change(&mut self, root: &mut Root, index: usize, is_lower_bound: bool) {
        let leader = &root.moves[index];
        let is_news = root.reported.is_some_and(|(played, was_bound)| {
            played != leader.played || was_bound && !is_lower_bound
        });
        // A loss is not proven while other moves remain.
        if is_news && root.line_count == 1 && !is_loss(leader.value) {
            self.report(root, Some((index, is_lower_bound)));
        }
    }

    /// Reports the finished depth, or else the mid-depth leader and whether it failed high.
    fn report(&mut self, root: &mut Root, leader: Option<(usize, bool)>) {
        let (first, is_lower_bound) = leader.unwrap_or((0, false));
        let moves = &root.moves[first..first + root.line_count];
        root.reported = Some((moves[0].played, is_lower_bound));
        let lines = moves.iter().map(|root_move| Line {
            value: root_move.value,
            is_lower_bound,
            moves: root_move.variation.clone(),
        });
        self.meter.report(&Iteration {
            depth: self.root_depth as u32,
            selective_depth: self.selective_depth as u32,
            complete: leader.is_none(),
            lines: lines.collect(),
            best_move_node_share: moves[0].nodes as f32 / self.meter.nodes().max(1) as f32,
        });
    }
}
