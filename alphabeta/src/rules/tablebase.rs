//! Endgame tables inside the search.

use engine_core::Move;
use engine_core::tablebase::Outcome;
use engine_core::value::{INFINITE, MAX_PLY, TABLEBASE_WIN, Value};

use crate::isa::Isa;
use crate::search::{Negamax, Node};
use crate::table::Kind;

/// The range in which a node's value is known to lie.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub floor: Value,
    pub ceiling: Value,
}

impl<I: Isa> Negamax<'_, I> {
    /// `Err` holds the node's value if the tables settle it. A win may still turn out to be a mate,
    /// so on the principal variation it may only limit the value.
    #[inline(always)]
    pub fn probe_tablebases(&mut self, node: &mut Node) -> Result<Limits, Value> {
        let mut limits = Limits {
            floor: -INFINITE,
            ceiling: INFINITE,
        };
        let Some(tablebases) = self.tablebases.filter(|_| !node.is_singular_search()) else {
            return Ok(limits);
        };
        let Some(outcome) = tablebases.probe_at_depth(node.position, node.depth as u32) else {
            return Ok(limits);
        };
        self.meter.count_tablebase_hit();
        let win = TABLEBASE_WIN - node.ply as Value;
        let (value, kind, settled) = match outcome {
            Outcome::Win => (win, Kind::Lower, win >= node.beta),
            Outcome::Loss => (-win, Kind::Upper, -win <= node.alpha),
            Outcome::Draw => (self.contempt.draw(node.position), Kind::Exact, true),
        };
        if settled {
            let depth = (node.depth + self.params.tablebase_depth_bonus).min(MAX_PLY as i32);
            self.store(node, depth, kind, value, Move::NULL);
            return Err(value);
        }
        if node.is_pv && outcome == Outcome::Win {
            limits.floor = value;
            node.alpha = node.alpha.max(value);
        } else if node.is_pv {
            limits.ceiling = value;
        }
        Ok(limits)
    }
}
