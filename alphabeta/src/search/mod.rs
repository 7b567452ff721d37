//! The principal variation search. Its pruning, reduction and extension rules are in `rules`.

mod check;
mod evaluation;
mod hashing;
mod learning;
mod move_loop;
mod node;
mod pvs;
mod quiescence;
mod root;
mod stack;

use engine_core::tablebase::Tablebases;
use engine_core::{KeyHistory, Move, Position, StaticEvaluator, Value};

pub(crate) use node::{Candidate, Node, Request, is_loss, is_win, temper};
pub(crate) use stack::{LOOKBACK, Stack};

use crate::host::Meter;
use crate::isa::Isa;
use crate::ordering::{Histories, NO_MOVE};
use crate::{Contempt, Experience, Params, Table};

/// One root search or check in progress.
///
/// Once the meter is aborted, returned values mean nothing, and nothing may be stored or learnt.
pub(crate) struct Negamax<'a, I> {
    pub isa: I,
    pub table: &'a Table,
    pub params: &'a Params,
    pub tablebases: Option<&'a Tablebases>,
    pub contempt: Contempt,
    pub evaluator: &'a mut dyn StaticEvaluator,
    pub experience: &'a mut Experience,
    pub stack: &'a mut Stack,
    pub keys: &'a mut KeyHistory,
    pub meter: Meter<'a>,
    pub root_depth: i32,
    pub selective_depth: usize,
    /// Null moves are barred before this ply, while one is being verified.
    pub first_null_ply: usize,
}

impl<I: Isa> Negamax<'_, I> {
    /// Searches a node, by quiescence if no depth is left.
    #[inline(always)]
    pub fn search<const PV: bool>(&mut self, position: &Position, request: Request) -> Value {
        if request.depth <= 0 {
            self.isa.call(
                self,
                position,
                request,
                #[inline(always)]
                |search, position, request| search.quiesce::<PV>(position, request),
            )
        } else {
            self.isa.call(
                self,
                position,
                request,
                #[inline(always)]
                |search, position, request| search.pvs::<PV>(position, request),
            )
        }
    }

    /// Extends the line by a move that leads to `child`. The caller has paid for the node.
    #[inline(always)]
    pub fn descend(&mut self, position: &Position, ply: usize, played: Move, child: &Position) {
        self.table.prefetch(Table::key(child));
        let frame = self.stack.at(ply);
        frame.played = played;
        frame.butterfly = None;
        frame.noisy = None;
        frame.row = if played == Move::NULL {
            NO_MOVE
        } else {
            Histories::continuation_index(position, played)
        } as u16;

        self.experience
            .corrections
            .prefetch(child, &self.stack.continuations(ply + 1));
        self.keys.push(child);
        self.evaluator.push(position, played, child);
    }

    #[inline(always)]
    pub fn ascend(&mut self) {
        self.evaluator.pop();
        self.keys.pop();
    }

    #[inline(always)]
    pub fn is_aborted(&self) -> bool {
        self.meter.is_aborted()
    }
}
