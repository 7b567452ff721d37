//! Plays a game by a search, and labels it with that search and with the teacher.

use anyhow::Result;
use engine_core::formats::pgn::GameResult;
use engine_core::value::{UNITS_PER_CENTIPAWN, Value};
use engine_core::{Game, Move, StaticEvaluator};
use nets::train::record::{GameRecord, MoveLabels, Ply};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::labels::Labeller;
use super::teacher::Teacher;
use super::{LONGEST_GAME, PLAYED_OUT, Player, result_of};
use crate::pool;

/// A game is won once the score has been this high for so many plies.
const WINNING: Value = 1000 * UNITS_PER_CENTIPAWN;
const WINNING_PLIES: u32 = 4;
/// A game is drawn once it is this level, so many plies after the last capture or pawn move.
const LEVEL: Value = 30 * UNITS_PER_CENTIPAWN;
const STALLED_PLIES: u32 = 30;

#[derive(clap::Args, Serialize)]
pub struct Labelling {
    #[command(flatten)]
    #[serde(skip)]
    pub teacher: Teacher,
    /// Leave out the quiescence value of every legal move, which only policies learn from
    #[arg(long)]
    no_move_values: bool,
    /// Lines of 12 random plies from each position, with static values, which only an NNUE learns from; at most 255
    #[arg(long, value_name = "N", default_value_t = 2)]
    side_lines: u8,
    /// Have the side that leads play random moves, so that shallow games reach varied, close endings;
    /// results are then not recorded
    #[arg(long)]
    keep_close: bool,
}

/// A search. Its answers may depend on nothing before the last new game.
pub trait Chooser: Send {
    fn new_game(&mut self);

    /// The best of the game's legal `moves`, and its value.
    fn choose(&mut self, game: &Game, moves: &[Move]) -> Result<(Move, Value)>;
}

impl Labelling {
    pub fn player<C>(&self, chooser: C, teacher: &dyn StaticEvaluator) -> LabellingPlayer<'_, C> {
        LabellingPlayer {
            args: self,
            chooser,
            labeller: Labeller(teacher.fork()),
        }
    }
}

pub struct LabellingPlayer<'a, C> {
    args: &'a Labelling,
    chooser: C,
    labeller: Labeller,
}

/// How likely the side to move is to play at random under `--keep-close`.
fn lapse_chance(value: Value) -> f64 {
    let lead = f64::from(value / UNITS_PER_CENTIPAWN);
    ((lead - 100.0) / 800.0).clamp(0.01, 0.5)
}

impl<C: Chooser> Player for LabellingPlayer<'_, C> {
    fn play(
        &mut self,
        mut game: Game,
        record: &mut GameRecord,
        rng: &mut ChaCha8Rng,
    ) -> Result<()> {
        self.chooser.new_game();
        let is_played_out = rng.random_bool(PLAYED_OUT);
        let (mut won_plies, mut result) = (0, result_of(&game));
        while result.is_none() && game.moves().len() < LONGEST_GAME {
            let (position, moves) = (*game.position(), game.position().move_list());
            let chosen = self.chooser.choose(&game, &moves);
            // An interrupted search has no answer, or a shallow one.
            let (best, value) = pool::check_interrupt().and(chosen)?;
            let lapses =
                self.args.keep_close && !is_played_out && rng.random_bool(lapse_chance(value));
            let played = moves
                .choose(rng)
                .filter(|_| lapses)
                .map_or(best, |lapse| *lapse);
            let side_lines =
                (0..self.args.side_lines).map(|_| self.labeller.side_line(&position, rng));
            let side_lines = side_lines.collect();
            record.plies.push(Ply {
                played,
                value: Some(value as i16),
                best: Some(best),
                moves: match self.args.no_move_values {
                    true => MoveLabels::None,
                    false => MoveLabels::Values(self.labeller.move_values(&position)),
                },
                side_lines,
                person: None,
            });
            game.play(played)?;

            won_plies = if value.abs() >= WINNING {
                won_plies + 1
            } else {
                0
            };
            let is_stalled = position.halfmoves() >= STALLED_PLIES
                && (value.abs() <= LEVEL || self.args.keep_close);
            let leader = position.turn() ^ (value < 0);
            result = result_of(&game)
                .or(is_stalled.then_some(GameResult::Draw))
                .or((won_plies >= WINNING_PLIES && !is_played_out)
                    .then_some(GameResult::Win(leader)));
        }
        record.result = result.filter(|_| !self.args.keep_close);
        Ok(())
    }
}
