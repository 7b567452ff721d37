//! What a search asks of its caller, and what it tells it.

use engine_core::{Move, Position, Value};

use crate::Experience;

/// Work done since the previous poll.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// Moves played.
    pub nodes: u64,
    /// Positions found in the endgame tables.
    pub tablebase_hits: u64,
}

/// The caller of a search.
pub trait Host {
    /// Called on entry, whenever the nodes that it granted are used, and once on leaving, so that
    /// all effort is reported.
    ///
    /// Returns the nodes until the next poll, or `None` to abort. It may run other work, such as
    /// checks on another [`SearchStack`](crate::SearchStack) with this search's `experience`.
    fn poll(&mut self, effort: Effort, experience: &mut Experience) -> Option<u64>;

    /// Called by a root search after each finished depth. With one line it is also called
    /// mid-depth, when a different move proves better or fails high. `false` ends the search.
    fn report(&mut self, _iteration: &Iteration) -> bool {
        true
    }

    /// The result of an earlier search of this root, which a root search then goes on from. Its
    /// lines are as many as the job asks for, and start with moves of the job's.
    fn earlier_result(&self) -> Option<&Iteration> {
        None
    }

    /// How many plies from the root [`Host::advice`] reaches. Asked after each report.
    fn advised_plies(&self) -> usize {
        0
    }

    /// Another search's opinion of a position near the root.
    fn advice(&self, _position: &Position) -> Option<&Advice> {
        None
    }

    /// Called after each finished depth, once the solver has shown that the mate asked for does
    /// not exist.
    fn mate_is_ruled_out(&mut self) {}
}

/// What another search thinks of a position's moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    /// Its best move.
    pub favourite: Move,
    /// How unlikely each move is to be the best, in tenths of a bit.
    pub surprises: Vec<(Move, i32)>,
    /// The percentage of its full effect that it has on reductions.
    pub weight: i32,
}

/// A root move with its score.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// The score for the side to move at the root.
    pub value: Value,
    /// Whether the move failed high, so that it may be worth more.
    pub is_lower_bound: bool,
    /// The principal variation. Never empty; for an exact mate it ends in the mate.
    pub moves: Vec<Move>,
}

/// What a root search knows at one moment. No score in it comes from an unfinished move.
#[derive(Clone, Debug, PartialEq)]
pub struct Iteration {
    /// The nominal depth in plies.
    pub depth: u32,
    /// The longest principal line of this depth.
    pub selective_depth: u32,
    /// Whether every move has been searched at this depth.
    pub complete: bool,
    /// As many as were asked for, or as there are moves, best first.
    pub lines: Vec<Line>,
    /// The part of all nodes so far that lay under the best move.
    pub best_move_node_share: f32,
}

impl Iteration {
    /// The last depth at which every move has been searched.
    pub fn finished_depth(&self) -> u32 {
        self.depth.saturating_sub(u32::from(!self.complete))
    }
}

/// Counts nodes against the host's grants.
pub(crate) struct Meter<'a> {
    host: &'a mut dyn Host,
    nodes: u64,
    reported: u64,
    next_poll: u64,
    tablebase_hits: u64,
    advised_plies: usize,
    aborted: bool,
}

impl<'a> Meter<'a> {
    pub fn start(host: &'a mut dyn Host, experience: &mut Experience) -> Self {
        let mut meter = Self {
            host,
            nodes: 0,
            reported: 0,
            next_poll: 0,
            tablebase_hits: 0,
            advised_plies: 0,
            aborted: false,
        };
        meter.poll(experience);
        meter
    }

    /// Pays for one node, or returns `false` once the search is aborted.
    #[inline(always)]
    pub fn take_node(&mut self, experience: &mut Experience) -> bool {
        if self.nodes >= self.next_poll && !self.renew(experience) {
            return false;
        }
        self.nodes += 1;
        true
    }

    #[cold]
    fn renew(&mut self, experience: &mut Experience) -> bool {
        if !self.aborted {
            self.poll(experience);
        }
        !self.aborted
    }

    pub fn poll(&mut self, experience: &mut Experience) {
        let effort = Effort {
            nodes: self.nodes - self.reported,
            tablebase_hits: std::mem::take(&mut self.tablebase_hits),
        };
        self.reported = self.nodes;
        match self.host.poll(effort, experience) {
            Some(grant) => self.next_poll = self.nodes.saturating_add(grant.max(1)),
            None => self.abort(),
        }
    }

    pub fn report(&mut self, iteration: &Iteration) {
        if !self.host.report(iteration) {
            self.abort();
        }
        self.advised_plies = self.host.advised_plies();
    }

    #[inline(always)]
    pub fn advice(&self, ply: usize, position: &Position) -> Option<&Advice> {
        (ply < self.advised_plies).then(|| self.host.advice(position))?
    }

    pub fn earlier_result(&self) -> Option<&Iteration> {
        self.host.earlier_result()
    }

    pub fn rule_out_mate(&mut self) {
        self.host.mate_is_ruled_out();
    }

    fn abort(&mut self) {
        self.aborted = true;
        self.next_poll = 0;
    }

    #[inline(always)]
    pub fn is_aborted(&self) -> bool {
        self.aborted
    }

    #[inline(always)]
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    #[inline(always)]
    pub fn count_tablebase_hit(&mut self) {
        self.tablebase_hits += 1;
    }
}
