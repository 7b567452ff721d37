//! Engines as child processes that speak UCI.
//!
//! The built-in Tribune runs as one too (`serve`), so that every player has its own CPU time and
//! none can take the match down with it.

mod declared;
#[cfg(test)]
mod fuzz;
mod player;
mod process;
mod roster;
pub mod serve;
mod spec;
mod stable;
mod vetoes;

use std::collections::HashMap;
use std::fmt;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use engine_core::{Game, Move, Score, Variant};

pub use player::{Player, own_hash};
pub use process::cpu_model;
pub use roster::ResourceArgs;
pub use spec::{BareWord, Spec};
pub use stable::Stable;
pub use vetoes::Vetoes;

use declared::Declared;
use process::Process;

const CHESS960: &str = "UCI_Chess960";
const STATISTICS_PREFIX: &str = "info string tribune-statistics ";
const ERROR_PREFIX: &str = "info string ERROR ";
/// Loading a large net or table can take this long.
const START_TIMEOUT: Duration = Duration::from_secs(60);
/// An engine that is out of time and ignores `stop` for this long has hung.
const STOP_TIMEOUT: Duration = Duration::from_secs(1);

/// An engine's own failure, which loses it a game.
#[derive(Debug)]
pub enum Fault {
    Crash(String),
    Hang,
    Overrun,
    IllegalMove(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Crash(cause) => write!(f, "crashed ({cause})"),
            Self::Hang => f.write_str("stopped answering"),
            Self::Overrun => f.write_str("ran out of time"),
            Self::IllegalMove(text) => write!(f, "played the illegal move {text:.20}"),
        }
    }
}

/// The end of a search.
#[derive(Debug)]
pub struct Answer {
    pub played: Move,
    pub elapsed: Duration,
    pub info: Info,
}

/// The last that an engine said of its principal variation.
#[derive(Debug, Default)]
pub struct Info {
    pub score: Option<Score>,
    pub depth: u64,
    pub nodes: u64,
    pub vetoes: Option<Vetoes>,
}

pub struct Engine {
    process: Process,
    id: String,
    declared: Vec<Declared>,
    sent: HashMap<String, String>,
}

impl Engine {
    fn start(command: Command) -> Result<Self> {
        let mut process = Process::spawn(command)?;
        let (mut id, mut declared) = (String::new(), Vec::new());
        process.send("uci");
        await_line(&mut process, "uciok", START_TIMEOUT, |line| {
            declared.extend(Declared::parse(line));
            if let Some(name) = line.strip_prefix("id name ") {
                name.clone_into(&mut id);
            }
        })?;
        Ok(Self {
            process,
            id,
            declared,
            sent: HashMap::new(),
        })
    }

    fn set(&mut self, name: &str, value: &str) {
        if self
            .sent
            .insert(name.to_owned(), value.to_owned())
            .as_deref()
            != Some(value)
        {
            self.process
                .send(&format!("setoption name {name} value {value}"));
        }
    }

    fn new_game(&mut self, player: &Player, variant: Variant) -> Result<()> {
        for (name, value) in player.options_to_send() {
            self.set(&name, &value);
        }
        let chess960 = variant == Variant::Chess960;
        if self.declared.iter().any(|option| option.name == CHESS960) {
            self.set(CHESS960, &chess960.to_string());
        } else {
            ensure!(!chess960, "{} does not offer {CHESS960}", player.name);
        }
        self.process.send("ucinewgame");
        // Tribune goes on without a setting that it cannot meet, under a name that would mislead.
        let mut refusal = None;
        self.synchronise(|line| {
            if let Some(cause) = line
                .strip_prefix(ERROR_PREFIX)
                .filter(|_| player.is_tribune())
            {
                refusal = Some(cause.to_owned());
            }
        })?;
        refusal.map_or(Ok(()), |cause| bail!("{cause}"))
    }

    fn synchronise(&mut self, other: impl FnMut(&str)) -> Result<()> {
        self.process.send("isready");
        await_line(&mut self.process, "readyok", START_TIMEOUT, other)
    }

    /// Searches with these arguments of `go`, for at most `allowed`.
    pub fn search(&mut self, game: &Game, go: &str, allowed: Duration) -> Result<Answer> {
        let mut position = format!("position fen {}", game.positions()[0].fen());
        for (ply, played) in game.moves().iter().enumerate() {
            position += if ply == 0 { " moves " } else { " " };
            position += &played.to_uci(game.variant());
        }
        self.process.send(&position);
        self.synchronise(|_| {})?;

        let started = Instant::now();
        self.process.send(&format!("go {go}"));
        let mut info = Info::default();
        while let Some((arrival, line)) = self.process.receive(started + allowed)? {
            let Some(rest) = line.strip_prefix("bestmove") else {
                if arrival > started + allowed {
                    break;
                }
                info.update(&line);
                continue;
            };
            let elapsed = arrival - started;
            ensure!(elapsed <= allowed, Fault::Overrun);
            let text = rest.split_whitespace().next().unwrap_or_default();
            let Ok(played) = game.position().parse_uci(text) else {
                bail!(Fault::IllegalMove(text.to_owned()));
            };
            return Ok(Answer {
                played,
                elapsed,
                info,
            });
        }
        self.process.send("stop");
        await_line(&mut self.process, "bestmove", STOP_TIMEOUT, |_| {})?;
        bail!(Fault::Overrun)
    }

    pub fn cpu_seconds(&mut self) -> Option<f64> {
        self.process.cpu_seconds()
    }
}

fn await_line(
    process: &mut Process,
    start: &str,
    patience: Duration,
    mut other: impl FnMut(&str),
) -> Result<()> {
    let deadline = Instant::now() + patience;
    while let Some((arrival, line)) = process.receive(deadline)?
        && arrival <= deadline
    {
        if line.starts_with(start) {
            return Ok(());
        }
        other(&line);
    }
    bail!(Fault::Hang)
}

impl Info {
    fn update(&mut self, line: &str) {
        if let Some(json) = line.strip_prefix(STATISTICS_PREFIX) {
            self.vetoes = serde_json::from_str(json).ok();
        }
        let words: Vec<&str> = line
            .split_whitespace()
            .take_while(|&word| word != "string")
            .collect();
        let after = |key: &str| {
            words
                .windows(2)
                .find(|pair| pair[0] == key)
                .map(|pair| pair[1])
        };
        if words.first() != Some(&"info") || after("multipv").is_some_and(|rank| rank != "1") {
            return;
        }
        self.nodes = after("nodes")
            .and_then(|text| text.parse().ok())
            .unwrap_or(self.nodes);
        let number = |key: &str| {
            after(key)?
                .parse::<i32>()
                .ok()
                .filter(|&number| number != i32::MIN)
        };
        let score = number("cp")
            .map(Score::Centipawns)
            .or(number("mate").map(Score::Mate));
        let is_bound = words.iter().any(|word| word.ends_with("bound"));
        if score.is_some() && (!is_bound || self.score.is_none()) {
            self.score = score;
            self.depth = after("depth")
                .and_then(|text| text.parse().ok())
                .unwrap_or(self.depth);
        }
    }
}

/// A score as one number, with mates beyond every estimate.
pub fn centipawns(score: Score) -> i32 {
    const MATE: i32 = 100_000;
    match score {
        Score::Centipawns(centipawns) => centipawns.clamp(-MATE, MATE),
        Score::Mate(moves) if moves > 0 => MATE,
        _ => -MATE,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_score_is_the_last_exact_one_of_the_first_line() {
        let mut info = Info::default();
        for line in [
            "info depth 7 multipv 1 score cp 31 nodes 10 pv e2e4",
            "info depth 7 multipv 12 score cp -90 pv a2a3",
            "info depth 8 score cp 80 lowerbound nodes 25 pv e2e4",
            "info string score mate 3",
        ] {
            info.update(line);
        }
        assert_eq!(
            (info.score, info.depth, info.nodes),
            (Some(Score::Centipawns(31)), 7, 25)
        );
    }
}
