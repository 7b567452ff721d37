//! The solver behind `go mate`: a search for the shortest mate that prunes nothing.
//!
//! Composed problems turn on quiet sacrifices and zugzwang, which the selective search finds late.
//! This one needs no evaluator, so its nodes are cheap.

use std::cmp::Reverse;

use engine_core::value::MAX_PLY;
use engine_core::{Game, KeyHistory, Move, MoveList, Position, Role, exchange_value};

use crate::Experience;
use crate::host::Meter;
use crate::ordering::Checks;
use crate::table::{Entry, Kind, SCRAMBLE, Table};

/// Keeps the solver's entries apart from those of the main search.
const SALT: u64 = SCRAMBLE.rotate_left(17);

/// What the solver keeps between its turns. The table holds the rest.
pub(crate) struct MateHunt {
    /// The length, in moves, to try next. No shorter mate exists.
    length: usize,
    longest: usize,
    /// Repetitions make a stored result good only for the game that it was found in.
    salt: u64,
    /// How often each move has worked, by side, origin and target.
    successes: Vec<u32>,
    /// The defence that worked last, by the moves left.
    killers: Vec<Move>,
}

impl MateHunt {
    pub fn new(longest: u32, game: &Game) -> Self {
        let history = game.positions().iter().map(Position::key);
        let longest = (longest as usize).min(MAX_PLY / 2);
        Self {
            salt: history.fold(0, |salt, key| salt.rotate_left(1) ^ key),
            length: 1,
            longest,
            successes: vec![0; 2 << 12],
            killers: vec![Move::NULL; longest + 1],
        }
    }

    /// Whether every length has been tried in vain.
    pub fn is_exhausted(&self) -> bool {
        self.length > self.longest
    }
}

/// One turn of the solver. Its functions return `None` once the nodes have run out.
pub(crate) struct Solver<'a, 'h> {
    pub hunt: &'a mut MateHunt,
    pub table: &'a Table,
    pub keys: &'a mut KeyHistory,
    pub meter: &'a mut Meter<'h>,
    pub experience: &'a mut Experience,
    /// The meter's reading at which this turn ends.
    pub last_node: u64,
}

impl Solver<'_, '_> {
    /// A shortest mate that starts with one of `moves`, against the longest defence.
    pub fn solve(&mut self, root: &Position, moves: &[Move]) -> Option<Vec<Move>> {
        while self.hunt.length <= self.hunt.longest {
            let length = self.hunt.length;
            if let Some(first) = self.first_to_mate(root, moves, length)? {
                self.last_node = u64::MAX;
                return self.line(root, first, length);
            }
            self.hunt.length += 1;
        }
        None
    }

    /// `played` mates in `length` moves, and no move mates sooner.
    fn line(&mut self, position: &Position, played: Move, length: usize) -> Option<Vec<Move>> {
        if length == 1 {
            return Some(vec![played]);
        }
        self.within(position, played, |solver, defender| {
            for reply in defender.move_list() {
                let rest = solver.within(defender, reply, |solver, attacker| {
                    if solver.can_mate(attacker, length - 2)? {
                        return Some(None);
                    }
                    let next =
                        solver.first_to_mate(attacker, &attacker.move_list(), length - 1)??;
                    solver.line(attacker, next, length - 1).map(Some)
                })?;
                if let Some(rest) = rest {
                    return Some([vec![played, reply], rest].concat());
                }
            }
            None
        })
    }

    /// Whether the side to move mates in at most `length` moves.
    fn can_mate(&mut self, position: &Position, length: usize) -> Option<bool> {
        if length == 0 || self.keys.is_draw(position) {
            return Some(false);
        }
        if length == 1 {
            let mate = self.first_to_mate(position, &possible_checks(position), 1)?;
            return Some(mate.is_some());
        }
        // The exact counter enters the key wherever the fifty-move rule could cut a mate short.
        let overrun = (position.halfmoves() as usize + 2 * length).saturating_sub(100);
        let key = position.key()
            ^ self.hunt.salt.rotate_left(32)
            ^ SALT.wrapping_mul(2 * overrun as u64 + 1);
        let known = self.table.probe(key).unwrap_or(Entry::BLANK);
        let depth = length as i32;
        match known.kind {
            Kind::Lower if known.depth <= depth => return Some(true),
            Kind::Upper if known.depth >= depth => return Some(false),
            _ => {}
        }
        let moves = self.ordered(position, Move::NULL);
        let mates = self.first_to_mate(position, &moves, length)?.is_some();
        let entry = Entry {
            kind: if mates { Kind::Lower } else { Kind::Upper },
            depth,
            ..Entry::BLANK
        };
        self.table.store(key, &entry);
        Some(mates)
    }

    fn first_to_mate(
        &mut self,
        position: &Position,
        moves: &[Move],
        length: usize,
    ) -> Option<Option<Move>> {
        for &played in moves {
            if self.within(position, played, |solver, child| {
                solver.is_lost(child, length - 1)
            })? {
                self.credit(position, played);
                return Some(Some(played));
            }
        }
        Some(None)
    }

    /// Whether the side to move is mated, or will be within `length` more moves.
    fn is_lost(&mut self, position: &Position, length: usize) -> Option<bool> {
        if length == 0 {
            return Some(position.is_checkmate());
        }
        if self.keys.is_draw(position) {
            return Some(false);
        }
        let killer = self.hunt.killers[length];
        let loses = |solver: &mut Self, reply| {
            solver.within(position, reply, |solver, child| {
                solver.can_mate(child, length)
            })
        };
        let has_killer = position.is_legal(killer);
        if has_killer && !loses(self, killer)? {
            return Some(false);
        }
        let replies = self.ordered(position, killer);
        for &reply in &replies {
            if !loses(self, reply)? {
                self.hunt.killers[length] = reply;
                self.credit(position, reply);
                return Some(false);
            }
        }
        Some(has_killer || !replies.is_empty() || position.is_check())
    }

    /// Runs `work` on the position after a move.
    fn within<T>(
        &mut self,
        position: &Position,
        played: Move,
        work: impl FnOnce(&mut Self, &Position) -> Option<T>,
    ) -> Option<T> {
        if self.meter.nodes() >= self.last_node || !self.meter.take_node(self.experience) {
            return None;
        }
        let child = position.after(played);
        self.keys.push(&child);
        let result = work(self, &child);
        self.keys.pop();
        result
    }

    /// The legal moves but one: checks, which leave few answers, then captures, then by success.
    fn ordered(&self, position: &Position, except: Move) -> MoveList {
        let checks = Checks::for_mover(position);
        let mut moves = position.move_list();
        moves.retain(|&mut other| other != except);
        moves.sort_by_cached_key(|&played| {
            let role = position.role_at(played.from()).unwrap_or(Role::Pawn);
            Reverse((
                checks.is_check(role, played),
                position.captured(played).map(exchange_value),
                self.hunt.successes[success_index(position, played)],
            ))
        });
        moves
    }

    fn credit(&mut self, position: &Position, played: Move) {
        let count = &mut self.hunt.successes[success_index(position, played)];
        *count = count.saturating_add(1);
    }
}

fn success_index(position: &Position, played: Move) -> usize {
    (position.turn() as usize) << 12 | usize::from(played.to_bits() & 0xfff)
}

/// Every move that gives check, and a few that do not.
fn possible_checks(position: &Position) -> MoveList {
    let checks = Checks::for_mover(position);
    let mut moves = position.move_list();
    moves.retain(|&mut played| {
        let role = position.role_at(played.from()).unwrap_or(Role::Pawn);
        checks.is_check(role, played)
            || played.promotion().is_some()
            || played.is_castle()
            || played.is_en_passant()
    });
    moves
}
