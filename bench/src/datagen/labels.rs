//! The cheap labels: static and quiescence values, of a position, its moves or its side lines.

use engine_core::value::{self, INFINITE, Value};
use engine_core::{Move, MoveList, Position, StaticEvaluator, exchange_value};
use nets::train::record::{SIDE_LINE_PLIES, SideLine, sorted_moves};
use rand::Rng;
use rand::seq::IndexedRandom;

const QUIESCENCE_PLIES: usize = 10;
const STALEMATE_MEN: usize = 6;
/// How often a side line considers a capture, when there is a sound one.
const CAPTURE_CHANCE: f64 = 0.7;
/// What counts against a side line's move that loses an exchange.
const UNSOUND_PENALTY: Value = 200 * value::UNITS_PER_CENTIPAWN;

pub struct Labeller(pub Box<dyn StaticEvaluator>);

impl Labeller {
    /// `None` in check.
    pub fn static_value(&mut self, position: &Position) -> Option<Value> {
        self.0.reset(position);
        (!position.is_check()).then(|| self.0.score(position).value())
    }

    /// What each of the [`sorted_moves`] is worth once the captures have been played out.
    pub fn move_values(&mut self, position: &Position) -> Vec<i16> {
        self.0.reset(position);
        let moves = sorted_moves(position).into_iter();
        let values = moves.map(|played| self.after(position, played, [-INFINITE, INFINITE], 1));
        values.map(|value| value as i16).collect()
    }

    fn after(
        &mut self,
        position: &Position,
        played: Move,
        window: [Value; 2],
        ply: usize,
    ) -> Value {
        let next = position.after(played);
        self.0.push(position, played, &next);
        let value = -self.quiescence(&next, [-window[1], -window[0]], ply);
        self.0.pop();
        value
    }

    fn quiescence(&mut self, position: &Position, [alpha, beta]: [Value; 2], ply: usize) -> Value {
        let (mut best, mut moves) = (value::mated_in(ply), MoveList::new());
        // Only the labelled move itself is worth a test for stalemate, and only in an ending.
        let is_stalemate = ply == 1
            && position.by_color(position.turn()).count() <= STALEMATE_MEN
            && !position.is_check()
            && position.move_list().is_empty();
        if is_stalemate || position.is_insufficient_material() {
            return value::DRAW;
        } else if position.is_check() {
            moves = position.move_list();
        } else {
            best = self.0.score(position).value();
            if best >= beta || ply >= QUIESCENCE_PLIES {
                return best;
            }
            moves.extend(sound_captures(position));
        }
        moves.sort_unstable_by_key(|&played| {
            let victim = position.captured(played).map_or(0, exchange_value);
            (-victim, position.role_at(played.from()), played.to_bits())
        });
        for played in moves {
            best = best.max(self.after(position, played, [alpha.max(best), beta], ply + 1));
            if best >= beta {
                break;
            }
        }
        best
    }

    /// A line like those deep in a search: each move is the better of two chosen at random.
    pub fn side_line(&mut self, start: &Position, rng: &mut impl Rng) -> SideLine {
        let (mut position, mut line) = (*start, SideLine::new());
        // A check cannot be scored, and passes for what the line was worth before.
        let mut worth = 0;
        self.0.reset(start);
        while line.len() < SIDE_LINE_PLIES
            && let Some(candidates) = candidates(&position, rng)
        {
            let [first, second] = candidates.map(|played| {
                let next = position.after(played);
                self.0.push(&position, played, &next);
                let value = (!next.is_check()).then(|| self.0.score(&next).value());
                self.0.pop();
                let penalty = UNSOUND_PENALTY * Value::from(!position.exchange_at_least(played, 0));
                (
                    value.map_or(worth, |value| -value) - penalty,
                    played,
                    next,
                    value,
                )
            });
            let (_, played, next, value) = if first.0 > second.0 { first } else { second };
            self.0.push(&position, played, &next);
            (position, worth) = (next, value.unwrap_or(-worth));
            line.push((played, value.map(|value| value as i16)));
        }
        line
    }
}

fn sound_captures(position: &Position) -> MoveList {
    let mut captures = MoveList::new();
    position.noisy_moves(|played| {
        if position.exchange_at_least(played, 0) {
            captures.push(played);
        }
    });
    captures
}

fn candidates(position: &Position, rng: &mut impl Rng) -> Option<[Move; 2]> {
    let (moves, captures) = (position.move_list(), sound_captures(position));
    let capture = captures
        .choose(rng)
        .filter(|_| rng.random_bool(CAPTURE_CHANCE));
    let first = *capture.or_else(|| moves.choose(rng))?;
    let second = *moves.choose(rng)?;
    match position.exchange_at_least(second, 0) {
        true => Some([first, second]),
        false => Some([first, *moves.choose(rng)?]),
    }
}
