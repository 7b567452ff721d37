//! Plays one game: keeps the clocks, applies the rules, and charges faults to their engine.

use std::time::Duration;

use anyhow::Result;
use engine_core::formats::pgn::GameResult;
use engine_core::{Color, Ending, Game};
use serde::{Deserialize, Serialize};

use super::adjudication::{Adjudication, Threshold};
use super::termination::Termination;
use super::usage::Usage;
use crate::engine::{Answer, Fault, Player, Stable, centipawns};
use crate::limit::Limit;

#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
pub struct RuleArgs {
    /// Play every game to its end
    #[arg(long, conflicts_with_all = ["resign", "draw"])]
    no_adjudication: bool,
    /// A game is won when both engines see this lead for so many moves
    #[arg(long, value_name = "CP,MOVES", default_value = "600,4", value_parser = Threshold::parse)]
    resign: Threshold,
    /// From move 35 a game is drawn when both engines stay within this score for so many moves
    #[arg(long, value_name = "CP,MOVES", default_value = "10,8", value_parser = Threshold::parse)]
    draw: Threshold,
    /// Milliseconds by which a move may overrun its time
    #[arg(long, value_name = "MS", default_value_t = 100)]
    time_margin: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rules {
    pub adjudication: Option<Adjudication>,
    time_margin_ms: u32,
    timeout_seconds: u32,
}

impl RuleArgs {
    pub fn rules(&self, timeout_seconds: u32) -> Rules {
        let adjudication = (!self.no_adjudication).then_some(Adjudication {
            win: self.resign,
            draw: self.draw,
        });
        Rules {
            adjudication,
            time_margin_ms: self.time_margin,
            timeout_seconds,
        }
    }
}

pub struct Conclusion {
    pub result: GameResult,
    pub termination: Termination,
    pub reason: String,
}

pub struct Side<'a> {
    pub player: &'a Player,
    pub limit: Limit,
    pub usage: Usage,
    seat: usize,
    remaining: Duration,
    cpu_at_start: Option<f64>,
}

/// A game in play, or played.
pub struct Table<'a> {
    /// White, then Black.
    pub sides: [Side<'a>; 2],
    pub game: Game,
    /// One for each move after the opening.
    pub answers: Vec<Answer>,
    rules: Rules,
}

impl<'a> Side<'a> {
    pub fn new(seat: usize, player: &'a Player, limit: Limit) -> Self {
        let limit = player.limit(limit);
        let remaining = match limit {
            Limit::Clock(control) => Duration::from_millis(control.base_ms),
            _ => Duration::ZERO,
        };
        Self {
            player,
            limit,
            usage: Usage::default(),
            seat,
            remaining,
            cpu_at_start: None,
        }
    }

    fn charge(&mut self, answer: &Answer) {
        self.usage.add_search(answer);
        if let Limit::Clock(control) = self.limit {
            let new_period = control
                .moves
                .is_some_and(|moves| self.usage.moves.is_multiple_of(moves));
            let income = control.increment_ms + if new_period { control.base_ms } else { 0 };
            self.remaining =
                self.remaining.saturating_sub(answer.elapsed) + Duration::from_millis(income);
        }
    }
}

impl<'a> Table<'a> {
    pub fn new(sides: [Side<'a>; 2], opening: Game, rules: Rules) -> Self {
        Self {
            sides,
            game: opening,
            answers: Vec::new(),
            rules,
        }
    }

    /// An error is the lab's own, and says nothing about the players.
    pub fn play(&mut self, stable: &mut Stable) -> Result<Conclusion> {
        let mut acting = Color::White;
        let conclusion = self.play_out(stable, &mut acting);
        for side in &mut self.sides {
            let now = stable
                .engine(side.seat)
                .ok()
                .and_then(|engine| engine.cpu_seconds());
            side.usage.cpu_seconds = now
                .zip(side.cpu_at_start)
                .map_or(0.0, |(now, start)| (now - start).max(0.0));
        }
        conclusion.or_else(|error| {
            let fault: Fault = error.downcast()?;
            stable.take(self.sides[place(acting)].seat);
            let termination = match fault {
                Fault::Crash(_) => Termination::Crash,
                Fault::Hang => Termination::Hang,
                Fault::Overrun => Termination::Time,
                Fault::IllegalMove(_) => Termination::IllegalMove,
            };
            let reason = format!("{} {fault}", acting.fold_wb("White", "Black"));
            Ok(Conclusion {
                result: GameResult::Win(!acting),
                termination,
                reason,
            })
        })
    }

    fn play_out(&mut self, stable: &mut Stable, acting: &mut Color) -> Result<Conclusion> {
        for (side, colour) in self.sides.iter_mut().zip([Color::White, Color::Black]) {
            *acting = colour;
            side.cpu_at_start = stable
                .ready(side.seat, side.player, self.game.variant())?
                .cpu_seconds();
        }
        let mut scores = Vec::new();
        loop {
            if let Some(conclusion) = self.conclusion(&scores) {
                return Ok(conclusion);
            }
            *acting = self.game.position().turn();
            let (go, allowed) = self.orders(*acting);
            let side = &mut self.sides[place(*acting)];
            let answer = stable.engine(side.seat)?.search(&self.game, &go, allowed)?;
            side.charge(&answer);
            scores.push(
                answer
                    .info
                    .score
                    .map(|score| centipawns(score) * acting.fold_wb(1, -1)),
            );
            self.game.play(answer.played)?;
            self.answers.push(answer);
        }
    }

    /// The arguments of `go`, and the time after which the game is lost.
    fn orders(&self, colour: Color) -> (String, Duration) {
        let side = &self.sides[place(colour)];
        let margin = Duration::from_millis(self.rules.time_margin_ms.into());
        match side.limit {
            Limit::Clock(own) => {
                let [winc, binc] = self.sides.each_ref().map(|side| match side.limit {
                    Limit::Clock(control) => control.increment_ms,
                    _ => 0,
                });
                let [wtime, btime] = self
                    .sides
                    .each_ref()
                    .map(|side| side.remaining.as_millis().max(1));
                let mut go = format!("wtime {wtime} btime {btime} winc {winc} binc {binc}");
                if let Some(moves) = own.moves {
                    go += &format!(" movestogo {}", moves - side.usage.moves % moves);
                }
                (go, side.remaining + margin)
            }
            Limit::Movetime(time) => (side.limit.to_string(), Duration::from_millis(time) + margin),
            limit => (
                side.player.go(limit),
                Duration::from_secs(self.rules.timeout_seconds.into()),
            ),
        }
    }

    fn conclusion(&self, scores: &[Option<i32>]) -> Option<Conclusion> {
        let position = self.game.position();
        let (result, termination, reason) = match self.game.ending() {
            Some(Ending::Checkmate) => (
                GameResult::Win(!position.turn()),
                Termination::Normal,
                "checkmate",
            ),
            Some(Ending::Stalemate) => (GameResult::Draw, Termination::Normal, "stalemate"),
            Some(Ending::FiftyMoves) => (GameResult::Draw, Termination::Normal, "fifty moves"),
            Some(Ending::Repetition) => (
                GameResult::Draw,
                Termination::Normal,
                "threefold repetition",
            ),
            Some(_) => (
                GameResult::Draw,
                Termination::Normal,
                "insufficient material",
            ),
            None => (
                self.rules
                    .adjudication?
                    .verdict(scores, position.fullmoves())?,
                Termination::Adjudication,
                "adjudicated",
            ),
        };
        Some(Conclusion {
            result,
            termination,
            reason: reason.to_owned(),
        })
    }
}

fn place(colour: Color) -> usize {
    colour.fold_wb(0, 1)
}
