//! Games with no search: a net's policy plays, and the teacher scores every position.
//!
//! The positions of one game have so much in common that a net learns the game by heart. These games
//! cost little more than their labels, so there can be a hundred times as many.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use engine_core::value::{UNITS_PER_CENTIPAWN, Value};
use engine_core::{EvaluatorSession, Game, Move, Position};
use nets::Device;
use nets::train::record::{GameRecord, Ply};
use rand::Rng;
use rand::distr::weighted::WeightedIndex;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::labels::Labeller;
use super::teacher::Teacher;
use super::{Games, LONGEST_GAME, PLAYED_OUT, Player};
use crate::net_eval::{self, softmax};

/// Each game has its own temperature, so that some are careful and some as wild as a search's lines.
const TEMPERATURES: std::ops::Range<f32> = 0.8..1.8;
/// By this share a sure winner's temperature is higher and a loser's lower, which keeps games close.
const HANDICAP: f32 = 0.7;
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
    /// Score each position once its captures are played out, which suits a policy/value net but no NNUE
    #[arg(long)]
    quiescence: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let (teacher, teacher_hash) = args.teacher.load()?;
    let (net, _) = net_eval::load(args.weights.as_deref(), Device::Cpu)?;
    let net_hash = net_eval::sha256(args.weights.as_deref())?;
    let hashes = format!("{teacher_hash} {net_hash}");
    args.games.play(args, hashes, || {
        Ok(Roller {
            session: net.session().map_err(|error| anyhow!(error))?,
            labeller: Labeller(teacher.fork()),
            quiescence: args.quiescence,
        })
    })
}

struct Roller {
    session: Box<dyn EvaluatorSession>,
    labeller: Labeller,
    quiescence: bool,
}

impl Roller {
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
        let mut prediction = net_eval::predict_last(&mut *self.session, history, &moves)?;
        let lead = prediction.wdl.win - prediction.wdl.loss;
        for logit in &mut prediction.logits {
            *logit /= temperature * (1.0 + HANDICAP * lead);
        }
        let place = rng.sample(WeightedIndex::new(softmax(&prediction.logits))?);
        Ok(moves.get(place).copied())
    }
}

impl Player for Roller {
    fn play(&mut self, game: Game, record: &mut GameRecord, rng: &mut ChaCha8Rng) -> Result<()> {
        let temperature = rng.random_range(TEMPERATURES);
        let patience = match rng.random_bool(PLAYED_OUT) {
            true => PLAYED_OUT_PLIES,
            false => WINNING_PLIES,
        };
        let (mut position, mut won_plies) = (*game.position(), 0);
        let mut history = game.positions().to_vec();
        while record.plies.len() < LONGEST_GAME
            && won_plies < patience
            && position.halfmoves() < STALLED_PLIES
            && !position.is_insufficient_material()
            && let Some(played) = self.draw(&history, temperature, rng)?
        {
            let value = match self.quiescence {
                true => Some(self.labeller.quiescence_value(&position)),
                false => self.labeller.static_value(&position),
            };
            won_plies = match value {
                Some(value) if value.abs() < WINNING => 0,
                Some(_) => won_plies + 1,
                None => won_plies,
            };
            record.plies.push(Ply {
                value: value.map(|value| value as i16),
                ..Ply::unlabelled(played)
            });
            position.play(played);
            history.push(position);
        }
        Ok(())
    }
}
