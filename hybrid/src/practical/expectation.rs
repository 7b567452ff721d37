//! The tree below one root move. Their nodes average over the likely replies, ours take the best
//! of the sound moves, and each line gets a share of the budget by how likely it is.

use alphabeta::{Bound, Line};
use engine_core::value::{self, Value};
use engine_core::{Ending, Game, Move};

use super::Params;
use super::chances::{Leaf, chances};
use super::contest::{Aim, Job, Report};
use crate::Forecast;

/// A search to depth 1 takes about so many nodes, and each further ply nearly twice as many.
const FIRST_PLY_NODES: f32 = 30.0;
const NODES_PER_PLY: f32 = 1.9;
/// The moves that are tried beside alpha-beta's below the root, and the part of a budget that vets each.
const ALTERNATIVES: usize = 3;
const VETTING_PARTS: f32 = 8.0;
/// Beyond this score a line needs no more looking into.
const DECIDED: Value = 1_000 * value::UNITS_PER_CENTIPAWN;
const LONGEST_LINE: usize = 16;

/// What the tree asks about the position after a `line` from the root. `None` ends the job.
pub(crate) trait Oracle {
    /// A move's exact score, with its line.
    fn score(&mut self, line: &[Move], played: Move, depth: u32) -> Option<Line>;

    /// Whether a move reaches the bar.
    fn check(&mut self, line: &[Move], played: Move, depth: u32, bar: Value) -> Option<Bound>;

    /// What people make of the game's last position, which has a move.
    fn forecast(&mut self, game: &Game) -> Option<Forecast>;
}

/// Counting the move that is scored.
fn depth_for(nodes: f32) -> u32 {
    let plies = libm::logf((nodes / FIRST_PLY_NODES).max(1.0)) / libm::logf(NODES_PER_PLY);
    2 + plies as u32
}

pub(crate) struct Explorer<'a, O> {
    params: &'a Params,
    oracle: O,
    /// Up to the node in hand.
    game: Game,
    /// The moves of the game before the root.
    past: usize,
}

impl<'a, O: Oracle> Explorer<'a, O> {
    pub(crate) fn new(params: &'a Params, oracle: O, game: &Game) -> Self {
        let game = game.recent();
        Self {
            params,
            oracle,
            past: game.moves().len(),
            game,
        }
    }

    /// `None` if the job was cut short.
    pub(crate) fn run(mut self, job: Job) -> Option<Report> {
        let Job { played, bar, aim } = job;
        let (depth, nodes) = match aim {
            Aim::Score { depth } => (depth, None),
            Aim::Explore { nodes } => (depth_for(nodes as f32 / 4.0), Some(nodes as f32)),
        };
        if let Some(bar) = bar
            && let Bound::AtMost(at_most) = self.oracle.check(&[], played, depth, bar)?
        {
            return Some(Report::Vetoed { depth, at_most });
        }
        let line = self.score(played, depth)?;
        let slack = bar.map_or(0, |bar| (line.value - bar).max(0));
        let chances = match nodes {
            Some(nodes) => Some(self.our_move(&line, nodes, slack)?),
            None => None,
        };
        Some(Report::Scored {
            depth,
            line,
            chances,
        })
    }

    fn score(&mut self, played: Move, depth: u32) -> Option<Line> {
        let line = &self.game.moves()[self.past..];
        self.oracle.score(line, played, depth)
    }

    /// Runs `onward` after a move, unless that ends the game. `mate` is what a mate is worth to us.
    fn after(
        &mut self,
        played: Move,
        mate: f32,
        onward: impl FnOnce(&mut Self) -> Option<f32>,
    ) -> Option<f32> {
        self.game.play(played).ok()?;
        let chances = match self.game.ending() {
            Some(Ending::Checkmate) => Some(mate),
            Some(_) => Some(0.5),
            None => onward(self),
        };
        self.game.undo();
        chances
    }

    /// Our chances after the first move of `line`. `slack` is what the margin has left.
    fn our_move(&mut self, line: &Line, nodes: f32, slack: Value) -> Option<f32> {
        self.after(line.moves[0], 1.0, |own| own.their_node(line, nodes, slack))
    }

    /// `best` is the line of our last move, from a deeper search than any reply will get.
    fn their_node(&mut self, best: &Line, nodes: f32, slack: Value) -> Option<f32> {
        let forecast = self.oracle.forecast(&self.game)?;
        let (least_share, best_reply) = (self.params.practical_least_share, best.moves.get(1));
        let (mut replies, mut least) = (Vec::new(), Value::MAX);
        for (rank, (reply, share)) in forecast.moves.into_iter().enumerate() {
            if rank == 0 || share * 1000.0 >= least_share as f32 || best_reply == Some(&reply) {
                let depth = depth_for(nodes * share / 2.0);
                let found = self.score(reply, depth)?;
                least = least.min(-found.value);
                replies.push((share, depth, found));
            }
        }
        // These searches are too shallow for their scores to count, beyond what a reply gives away.
        let least = least.max(best.value);
        let (mut sum, mut total) = (0.0, 0.0);
        for (share, depth, found) in replies {
            let (reply, answer) = (found.moves[0], found.moves.get(1).copied());
            let value = match -found.value {
                own if [own, best.value].into_iter().any(value::is_decisive) => own.max(best.value),
                _ if best_reply == Some(&reply) => best.value + self.surplus(0, depth),
                own => best.value + self.surplus((own - least).max(0), depth),
            };
            let onward = |own: &mut Self| own.our_node(value, answer, nodes * share, slack);
            sum += share * self.after(reply, 0.0, onward)?;
            total += share;
        }
        Some(sum / total)
    }

    /// By how much a reply's loss is believed to exceed the usual one, which the leaves allow for
    /// already. The best of many shallow estimates is mostly noise.
    fn surplus(&self, loss: Value, depth: u32) -> Value {
        let (usual, sure) = (
            self.params.practical_usual_loss,
            self.params.practical_sure_depth,
        );
        (loss - value::from_centipawns(usual)) * (depth as i32 - 1).min(sure - 1) / (sure - 1)
    }

    fn our_node(
        &mut self,
        value: Value,
        best: Option<Move>,
        nodes: f32,
        slack: Value,
    ) -> Option<f32> {
        let forecast = self.oracle.forecast(&self.game)?;
        let plies = self.game.moves().len() - self.past;
        let goes_on = nodes >= self.params.practical_branching as f32
            && value.abs() < DECIDED
            && plies < LONGEST_LINE;
        let Some(best) = best.filter(|_| goes_on) else {
            let leaf = Leaf {
                position: self.game.position(),
                value,
                instinct: forecast.wdl,
            };
            return Some(chances(self.params, &leaf));
        };

        let depth = depth_for(nodes / VETTING_PARTS);
        let mut lines = vec![self.score(best, depth)?];
        let (top, others) = (
            lines[0].value,
            forecast.moves.iter().map(|&(other, _)| other),
        );
        for other in others.filter(|&other| other != best).take(ALTERNATIVES) {
            let line = &self.game.moves()[self.past..];
            if let Bound::AtLeast(_) = self.oracle.check(line, other, depth, top - slack)? {
                lines.push(self.score(other, depth)?);
            }
        }
        let (own_nodes, mut greatest) = (nodes / 2.0 / lines.len() as f32, 0.0_f32);
        for line in &mut lines {
            // The deeper search above knows the node's value, and these only what each move gives up.
            let cost = (top - line.value).clamp(0, slack);
            line.value = value - cost;
            greatest = greatest.max(self.our_move(line, own_nodes, slack - cost)?);
        }
        Some(greatest)
    }
}
