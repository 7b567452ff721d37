//! The hidden `serve` command: the built-in Tribune, speaking just the UCI that the lab sends.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use engine_core::{Clock, Game, Limits, Variant};
use hybrid::{Searcher, Settings};

use super::{CHESS960, STATISTICS_PREFIX, Vetoes};

#[derive(Default)]
struct Session {
    /// Gathered until the first game, so that nothing is loaded twice.
    settings: Settings,
    searcher: Option<Searcher>,
    variant: Variant,
    game: Game,
}

pub fn run() -> Result<()> {
    let (sender, commands) = crossbeam_channel::unbounded();
    std::thread::spawn(move || {
        let _ = std::io::stdin()
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(line));
        // The lab has gone, so even a search under way has nobody to answer.
        std::process::exit(0);
    });
    let mut session = Session::default();
    for line in commands {
        let (command, arguments) = line.split_once(' ').unwrap_or((&line, ""));
        std::io::stdout().write_all(session.obey(command, arguments)?.as_bytes())?;
    }
    Ok(())
}

impl Session {
    fn obey(&mut self, command: &str, arguments: &str) -> Result<String> {
        match command {
            "uci" => {
                return Ok(format!(
                    "option name {CHESS960} type check default false\nuciok\n"
                ));
            }
            "isready" => return Ok("readyok\n".to_owned()),
            "go" => return self.go(arguments),
            "ucinewgame" => self.searcher()?.new_game(),
            "setoption" => {
                let setting = arguments
                    .strip_prefix("name ")
                    .and_then(|rest| rest.split_once(" value "));
                match setting.context("unreadable setoption")? {
                    (CHESS960, "true") => self.variant = Variant::Chess960,
                    (CHESS960, _) => self.variant = Variant::Standard,
                    (name, value) => match &mut self.searcher {
                        Some(searcher) => searcher.set_option(name, value)?,
                        None => self.settings.set(name, value)?,
                    },
                }
            }
            "position" => {
                let (fen, moves) = arguments.split_once(" moves ").unwrap_or((arguments, ""));
                self.game = Game::from_variant_fen(fen.trim_start_matches("fen "), self.variant)?;
                self.game.play_uci(moves)?;
            }
            _ => {}
        }
        Ok(String::new())
    }

    fn searcher(&mut self) -> Result<&mut Searcher> {
        let searcher = match self.searcher.take() {
            Some(searcher) => searcher,
            None => Searcher::builder()
                .settings(self.settings.clone())
                .build()?,
        };
        Ok(self.searcher.insert(searcher))
    }

    fn go(&mut self, arguments: &str) -> Result<String> {
        let game = self.game.clone();
        let outcome = self.searcher()?.search(&game, limits(arguments, &game)?)?;
        if let Some(cause) = &outcome.degraded {
            // A GUI is glad of any move, but an experiment must not measure a broken search.
            bail!("{cause}");
        }
        let played = outcome.best_move.context("there is no move to play")?;
        let vetoes = Vetoes::from(&outcome);
        Ok(format!(
            "{STATISTICS_PREFIX}{}\ninfo depth {} nodes {} score {}\nbestmove {}\n",
            serde_json::to_string(&vetoes)?,
            outcome.depth,
            vetoes.playouts + vetoes.alphabeta_nodes,
            outcome.score,
            played.to_uci(self.variant)
        ))
    }
}

fn limits(arguments: &str, game: &Game) -> Result<Limits> {
    let words: Vec<&str> = arguments.split_whitespace().collect();
    let after = |key: &str| {
        words
            .chunks_exact(2)
            .find(|pair| pair[0] == key)
            .map(|pair| pair[1])
    };
    let number = |key: &str| after(key).and_then(|text| text.parse::<u64>().ok());
    let time = |key: &str| number(key).map(Duration::from_millis);
    let [remaining, increment] = game
        .position()
        .turn()
        .fold_wb(["wtime", "winc"], ["btime", "binc"])
        .map(time);

    let mut limits = Limits::infinite();
    limits.clock = remaining.map(|remaining| Clock::new(remaining, increment.unwrap_or_default()));
    if let Some(clock) = &mut limits.clock {
        clock.moves_to_go = number("movestogo").map(u32::try_from).transpose()?;
    }
    limits.movetime = time("movetime");
    limits.alphabeta_nodes = number("nodes");
    limits.playouts = number("playouts");
    limits.work = number("work");
    limits.depth = number("depth").map(u32::try_from).transpose()?;
    limits.search_moves.extend(
        after("searchmoves")
            .map(|text| game.position().parse_uci(text))
            .transpose()?,
    );
    Ok(limits)
}
