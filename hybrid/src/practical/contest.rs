//! The root's moves: which one to look into next, and which to play.
//!
//! A move's merit is its score from its deepest search, plus what the tree below it expects people
//! to give back. Each look at that tree has twice the budget of the last. Like the vetoes' checks
//! the looks go in order of weight / cost, where the weight falls with the move's rank, so no move
//! is ever given up for good.

use alphabeta::{Iteration, Line};
use engine_core::value::{self, Value};
use engine_core::{Move, Position};
use mcts::PackedVerdict;

use super::chances::{edge, log_odds, logistic, worth_of};
use super::{Objective, Params};
use crate::search::MIN_ROOT_DEPTH;

/// A move is weighed against the others only with at least this part of the greatest budget.
const COMPARABLE_PARTS: u64 = 8;
/// A vetoed move is looked at as often as one of this rank, since its check costs little.
const VETOED_RANK: usize = 8;
/// However far above the bar, a score earns at most this part of the root search's depth as slack.
const SLACK_PARTS: u32 = 5;
/// In a lost position every move gets at least so many times the first budget.
const SWINDLE_LOOKS: u64 = 4;
/// With a greater lead there are no chances left to gain, and alpha-beta makes surer progress.
const WINNING: Value = 500 * value::UNITS_PER_CENTIPAWN;

/// What is asked about one root move. There is no bar where every move is proven to lose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Job {
    pub(super) played: Move,
    pub(super) bar: Option<Value>,
    pub(super) aim: Aim,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aim {
    /// Its score at about the root search's depth.
    Score { depth: u32 },
    /// Its chances, on this budget.
    Explore { nodes: u64 },
}

#[derive(Clone, Debug)]
pub(crate) enum Report {
    Vetoed {
        depth: u32,
        at_most: Value,
    },
    Scored {
        depth: u32,
        line: Line,
        chances: Option<f32>,
    },
}

#[derive(Clone, Debug)]
struct Entrant {
    played: Move,
    /// From its deepest search. The bounds meet unless that ended in a veto.
    verdict: PackedVerdict,
    /// Best play after it, once it has been scored.
    line: Option<Line>,
    /// What its tree adds to the log odds that its score is worth.
    gain: f32,
    /// The budget behind that, and that of the last look, which may have ended in a veto.
    explored_nodes: u64,
    nodes: u64,
    /// Its jobs that are out. A look may last half of the search, so a score does not wait for it.
    scoring: Option<Aim>,
    exploring: Option<Aim>,
}

impl Entrant {
    fn job_like(&mut self, aim: Aim) -> &mut Option<Aim> {
        match aim {
            Aim::Score { .. } => &mut self.scoring,
            Aim::Explore { .. } => &mut self.exploring,
        }
    }

    fn is_idle(&self) -> bool {
        self.scoring.is_none() && self.exploring.is_none()
    }

    fn note(&mut self, depth: u32, lower: Value, upper: Value) -> bool {
        let depth = depth.min(u8::MAX.into()) as u8;
        let is_news = depth >= self.verdict.depth;
        if is_news {
            (self.verdict.lower, self.verdict.upper) = (lower as i16, upper as i16);
            self.verdict.depth = depth;
        }
        is_news
    }
}

/// What the root search says.
#[derive(Clone, Copy)]
struct Standard {
    best: Move,
    value: Value,
    depth: u32,
    bar: Option<Value>,
}

impl Standard {
    fn vetoes(self, entrant: &Entrant) -> bool {
        entrant.played != self.best && self.bar.is_some_and(|bar| entrant.verdict.fails(bar))
    }
}

pub(crate) struct Contest {
    params: Params,
    entrants: Vec<Entrant>,
    margin: Value,
    /// The part of a gain that stands for the rest of the game.
    edge: f32,
    objective: Objective,
    /// `None` while alpha-beta's move is to be played.
    standard: Option<Standard>,
    is_lost: bool,
}

impl Contest {
    /// `is_lost` if the tablebases say so.
    pub(crate) fn new(
        params: Params,
        position: &Position,
        objective: Objective,
        moves: &[Move],
        margin_centipawns: i32,
        is_lost: bool,
    ) -> Self {
        let entrants = moves.iter().map(|&played| Entrant {
            played,
            verdict: PackedVerdict::NONE,
            line: None,
            gain: 0.0,
            explored_nodes: 0,
            nodes: 0,
            scoring: None,
            exploring: None,
        });
        Self {
            edge: edge(&params, position) / params.practical_spread as f32,
            objective,
            params,
            entrants: entrants.collect(),
            margin: value::from_centipawns(margin_centipawns),
            standard: None,
            is_lost,
        }
    }

    pub(crate) fn follow_root(&mut self, root: &Iteration) {
        let best = &root.lines[0];
        let is_lost = self.is_lost || value::is_decisive(best.value);
        self.standard = (root.depth >= MIN_ROOT_DEPTH && best.value <= WINNING).then(|| Standard {
            best: best.moves[0],
            value: best.value,
            depth: root.depth,
            bar: (!is_lost).then(|| self.objective.standard(best.value) - self.margin),
        });
    }

    /// The position's own score, from the root search's.
    pub(crate) fn objective_value(&self, root: Value) -> Value {
        self.objective.value(root)
    }

    /// The depth to which the position's own score is due.
    pub(crate) fn take_objective_job(&mut self) -> Option<u32> {
        let standard = self.standard?;
        self.objective.take_job(standard.value, standard.depth)
    }

    pub(crate) fn record_objective(&mut self, value: Option<Value>) {
        self.objective.record(value);
        if let Some(Standard {
            value,
            bar: Some(bar),
            ..
        }) = &mut self.standard
        {
            *bar = self.objective.standard(*value) - self.margin;
        }
    }

    /// Leaves the move to alpha-beta for good.
    pub(crate) fn abandon(&mut self) {
        self.entrants.clear();
    }

    /// As log odds. No move scores more than the root search's.
    fn merit(&self, standard: Standard, entrant: &Entrant) -> f32 {
        let (value, doubt) = match entrant.played == standard.best {
            true => (standard.value, 0),
            false => (
                standard.value.min(entrant.verdict.upper.into()),
                value::from_centipawns(self.params.practical_doubt),
            ),
        };
        // A drawn line leaves the game no rest.
        let (value, gain) = match self.objective.is_draw(value) {
            true => (value::DRAW, (entrant.gain - self.edge).max(0.0)),
            false => (value, entrant.gain),
        };
        worth_of(&self.params, value - doubt) + gain
    }

    /// The depth that a move's score needs. One that clears the bar by more may be older.
    fn needed_depth(&self, standard: Standard, entrant: &Entrant) -> u32 {
        let room = Value::from(entrant.verdict.lower) - standard.bar.unwrap_or(-value::INFINITE);
        let spare = room.max(0) / value::from_centipawns(self.params.practical_ply_worth);
        let slack = self.params.practical_depth_slack as u32
            + (spare as u32).min(standard.depth / SLACK_PARTS);
        standard.depth.saturating_sub(slack)
    }

    fn is_cleared(&self, standard: Standard, entrant: &Entrant) -> bool {
        let is_deep = u32::from(entrant.verdict.depth) >= self.needed_depth(standard, entrant);
        let passes = standard.bar.is_none_or(|bar| entrant.verdict.passes(bar));
        entrant.played == standard.best || is_deep && passes
    }

    /// The open moves that have been looked into far enough to be compared, best first.
    fn leaders(&self, standard: Standard) -> Vec<&Entrant> {
        let open = self
            .entrants
            .iter()
            .filter(|entrant| !standard.vetoes(entrant));
        let most = open.clone().map(|entrant| entrant.explored_nodes).max();
        let is_comparable = |entrant: &&Entrant| match entrant.played == standard.best {
            true => entrant.explored_nodes > 0,
            false => entrant.explored_nodes >= (most.unwrap_or(0) / COMPARABLE_PARTS).max(1),
        };
        let mut leaders = Vec::from_iter(open.filter(is_comparable));
        leaders.sort_by(|a, b| self.merit(standard, b).total_cmp(&self.merit(standard, a)));
        leaders
    }

    /// The line and the chances of the best move that is known to be sound. `None` until
    /// alpha-beta's own move has been weighed.
    pub(crate) fn choice(&self) -> Option<(&Line, f32)> {
        let standard = self.standard?;
        let leaders = self.leaders(standard);
        leaders.iter().find(|own| own.played == standard.best)?;
        let chosen = leaders
            .iter()
            .find(|leader| self.is_cleared(standard, leader))?;
        Some((
            chosen.line.as_ref()?,
            logistic(self.merit(standard, chosen)),
        ))
    }

    /// The search that stands between the leader and its being played.
    pub(crate) fn open_question(&self) -> Option<Job> {
        self.question(self.standard?)
    }

    /// The same once the root search has finished the depth that it is at.
    pub(crate) fn coming_question(&self) -> Option<Job> {
        let standard = self.standard?;
        let depth = standard.depth + 1;
        self.question(Standard { depth, ..standard })
    }

    /// It goes no deeper than it must, since the leader cannot be played while it lasts.
    fn question(&self, standard: Standard) -> Option<Job> {
        let leader = *self.leaders(standard).first()?;
        let needed = self.needed_depth(standard, leader);
        (!self.is_cleared(standard, leader)).then_some(Job {
            played: leader.played,
            bar: standard.bar,
            aim: Aim::Score {
                depth: needed.max(leader.verdict.depth.into()),
            },
        })
    }

    /// The job is to be handed back to [`Contest::record`].
    pub(crate) fn take_job(&mut self) -> Option<Job> {
        let standard = self.standard?;
        let is_free = |job: &Job| {
            let mut entrants = self.entrants.iter();
            entrants.any(|entrant| entrant.played == job.played && entrant.scoring.is_none())
        };
        let question = self.open_question().filter(is_free);
        // Until every move has had a look, the leader means little.
        let look = self.next_look(standard);
        let is_first = |job: &Job| {
            job.aim
                == Aim::Explore {
                    nodes: self.first_nodes(),
                }
        };
        let job = look.filter(is_first).or(question).or(look)?;
        *self.entrant(job)?.job_like(job.aim) = Some(job.aim);
        Some(job)
    }

    /// The same once the root search has ended. It runs through its depths at once when it sees a
    /// mate, which is no reason to give up the swindle.
    pub(crate) fn take_last_job(&mut self) -> Option<Job> {
        let least = SWINDLE_LOOKS * self.first_nodes();
        let is_due = self
            .entrants
            .iter()
            .any(|own| own.nodes < least && own.is_idle());
        (self.standard?.bar.is_none() && is_due).then(|| self.take_job())?
    }

    fn first_nodes(&self) -> u64 {
        self.params.practical_first_look as u64
    }

    fn next_look(&self, standard: Standard) -> Option<Job> {
        let open = self
            .entrants
            .iter()
            .filter(|entrant| !standard.vetoes(entrant));
        let merits = Vec::from_iter(open.map(|entrant| self.merit(standard, entrant)));
        let cost_by_weight = |entrant: &&Entrant| {
            let (own, is_best) = (
                self.merit(standard, entrant),
                entrant.played == standard.best,
            );
            // The first two are rivals, and alpha-beta's move is the one to beat.
            let rank = match standard.vetoes(entrant) {
                _ if is_best => 1,
                true => VETOED_RANK,
                false => merits.iter().filter(|&&other| other > own).count().max(1),
            };
            (entrant.nodes.saturating_mul(rank as u64), !is_best)
        };
        let free = self.entrants.iter().filter(|entrant| entrant.is_idle());
        let entrant = free.min_by_key(cost_by_weight)?;
        Some(Job {
            played: entrant.played,
            bar: standard.bar.filter(|_| entrant.played != standard.best),
            aim: Aim::Explore {
                nodes: entrant.nodes.saturating_mul(2).max(self.first_nodes()),
            },
        })
    }

    fn entrant(&mut self, job: Job) -> Option<&mut Entrant> {
        let mut entrants = self.entrants.iter_mut();
        entrants.find(|entrant| entrant.played == job.played)
    }

    /// A job with no report was cut short.
    pub(crate) fn record(&mut self, job: Job, report: Option<Report>) {
        let params = self.params.clone();
        let Some(entrant) = self.entrant(job) else {
            return;
        };
        // A question that was asked out of turn must not clear the mark of another thread's job.
        entrant.job_like(job.aim).take_if(|aim| *aim == job.aim);
        let Some(report) = report else { return };
        if let Aim::Explore { nodes } = job.aim {
            entrant.nodes = nodes;
        }
        match report {
            Report::Vetoed { depth, at_most } => {
                entrant.note(depth, PackedVerdict::NONE.lower.into(), at_most);
            }
            Report::Scored {
                depth,
                line,
                chances,
            } => {
                if let Some(chances) = chances {
                    entrant.gain = log_odds(chances) - worth_of(&params, line.value);
                    entrant.explored_nodes = entrant.nodes;
                }
                if entrant.note(depth, line.value, line.value) || entrant.line.is_none() {
                    entrant.line = Some(line);
                }
            }
        }
    }
}
