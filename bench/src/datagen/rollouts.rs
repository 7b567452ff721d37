//! Games that no search plays: a net's policy plays, and the teacher scores the positions.
//!
//! The positions of one game have so much in common that a net learns the game by heart. These games
//! cost little more than their labels, so there can be a hundred times as many.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use engine_core::value::{UNITS_PER_CENTIPAWN, Value};
use engine_core::{EvaluatorSession, Game, Move, Position};
use nets::train::record::{GameRecord, Ply};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::labels::Labeller;
use super::teacher::Teacher;
use super::{Games, LONGEST_GAME, PLAYED_OUT, Player};
use crate::net_eval;

/// Each game has its own temperature. Most are low, since an NNUE matters most in sound games.
const COOLEST: f32 = 0.3;
const WARMER: f32 = 1.2;
/// The share of moves that are drawn at a far higher temperature than the game's.
const LAPSES: f32 = 0.03;
const LAPSE_TEMPERATURE: f32 = 2.0;
/// A search's score comes from quiet positions, so only this share of the others get a static one.
const UNQUIET_SCORED: f64 = 0.25;
const WINNING_EXCHANGE: i32 = 50;
/// By this share a sure winner's temperature is higher and a loser's lower, which keeps games close.
const HANDICAP: f32 = 0.7;
/// The score at which a side counts as half way to that.
const HALF_SURE: Value = 150 * UNITS_PER_CENTIPAWN;
/// A game ends once the score has been this high for so many plies, or for more if it is played out.
const WINNING: Value = 700 * UNITS_PER_CENTIPAWN;
const WINNING_PLIES: u32 = 4;
const PLAYED_OUT_PLIES: u32 = 30;
/// It also ends so many plies after the last capture or pawn move.
const STALLED_PLIES: u32 = 20;

#[derive(clap::Args, Serialize)]
#[serde(tag = "source", rename = "rollouts")]
pub struct Args {
    #[command(flatten)]
    #[serde(flatten)]
    games: Games,
    #[command(flatten)]
    #[serde(skip)]
    teacher: Teacher,
    /// The policy/value net that plays [default: the embedded one]
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    weights: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let (teacher, teacher_hash) = args.teacher.load()?;
    let net = net_eval::load_policy_alone(args.weights.as_deref())?;
    let net_hash = net_eval::sha256(args.weights.as_deref())?;
    let hashes = format!("{teacher_hash} {net_hash}");
    args.games.play(args, hashes, || {
        Ok(Roller {
            session: net.session().map_err(|error| anyhow!(error))?,
            labeller: Labeller(teacher.fork()),
        })
    })
}

struct Roller {
    session: Box<dyn EvaluatorSession>,
    labeller: Labeller,
}

/// Nearly `e^x`, for `x` up to zero. The real function would take a tenth of a game's time.
fn rough_exp(x: f32) -> f32 {
    let root = (1.0 + x / 256.0).max(0.8);
    (0..8).fold(root, |power, _| power * power)
}

fn has_winning_capture(position: &Position) -> bool {
    let mut found = false;
    position.noisy_moves(|played| {
        found = found || position.exchange_at_least(played, WINNING_EXCHANGE);
    });
    found
}

impl Roller {
    fn label(&mut self, position: &Position, rng: &mut ChaCha8Rng) -> Option<Value> {
        if rng.random_bool(UNQUIET_SCORED) || !has_winning_capture(position) {
            self.labeller.static_value(position)
        } else {
            None
        }
    }

    /// Draws a move for the last position, unless it has none.
    fn draw(
        &mut self,
        history: &[Position],
        temperature: f32,
        rng: &mut ChaCha8Rng,
    ) -> Result<Option<Move>> {
        let moves = history.last().map(Position::move_list).unwrap_or_default();
        if moves.is_empty() {
            return Ok(None);
        }
        let mut weights = net_eval::predict_last(&mut *self.session, history, &moves)?.logits;
        let highest = weights.iter().copied().fold(f32::MIN, f32::max);
        for weight in &mut weights {
            *weight = rough_exp((*weight - highest) / temperature);
        }
        let mut left = rng.random::<f32>() * weights.iter().sum::<f32>();
        let drawn = moves.iter().zip(weights).find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        Ok(drawn.map(|(played, _)| played).or(moves.last()).copied())
    }
}

impl Player for Roller {
    fn play(&mut self, game: Game, record: &mut GameRecord, rng: &mut ChaCha8Rng) -> Result<()> {
        let temperature = COOLEST + WARMER * libm::powf(rng.random(), 3.0);
        let patience = match rng.random_bool(PLAYED_OUT) {
            true => PLAYED_OUT_PLIES,
            false => WINNING_PLIES,
        };
        let (mut position, mut won_plies, mut score) = (*game.position(), 0, 0);
        let mut history = game.positions().to_vec();
        while record.plies.len() < LONGEST_GAME
            && won_plies < patience
            && position.halfmoves() < STALLED_PLIES
            && !position.is_insufficient_material()
        {
            let value = self.label(&position, rng);
            score = value.unwrap_or(-score);
            let lead = score as f32 / (score.abs() + HALF_SURE) as f32;
            let temperature = match rng.random::<f32>() < LAPSES * (1.0 + lead) {
                true => LAPSE_TEMPERATURE,
                false => temperature * (1.0 + HANDICAP * lead),
            };
            let Some(played) = self.draw(&history, temperature, rng)? else {
                break;
            };
            won_plies = match value {
                Some(value) if value.abs() < WINNING => 0,
                Some(_) => won_plies + 1,
                None => won_plies,
            };
            let mut ply = Ply::unlabelled(played);
            ply.value = value.map(|value| value as i16);
            record.plies.push(ply);
            position.play(played);
            history.push(position);
        }
        Ok(())
    }
}
