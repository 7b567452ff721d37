//! The searcher and the position, and the commands that act on them.

use std::sync::Arc;
use std::thread;

use crossbeam_channel::{Receiver, bounded};
use hybrid::{Game, Searcher, StopHandle, Variant};
use parking_lot::Mutex;

use super::command::PositionText;
use super::declared::Declared;
use super::go::Go;
use super::info::Printer;
use super::inspect;
use super::options::Options;
use crate::output;

/// The answer when there is nothing that could be searched.
const NO_MOVE: &str = "bestmove 0000";
const MAX_PERFT_DEPTH: u32 = 20;
/// The 75-move rule ends every game before its 17,700th ply.
const MAX_GAME_PLIES: usize = 20_000;
/// The standard default, stated so that the environment cannot shrink it.
const STACK_BYTES: usize = 2 << 20;

/// A `go` under way.
pub struct Task {
    /// Its closing line comes on this.
    pub answer: Receiver<String>,
    /// What to say if none does.
    pub fallback: String,
}

impl Task {
    fn spawn(fallback: String, work: impl FnOnce() -> Option<String> + Send + 'static) -> Self {
        let (sender, answer) = bounded(1);
        let builder = thread::Builder::new()
            .name("search".to_owned())
            .stack_size(STACK_BYTES);
        // Nobody listens once the engine is quitting.
        let spawned = builder.spawn(move || work().map(|line| sender.send(line)));
        if let Err(error) = spawned {
            output::error(format_args!("the search could not be started: {error}"));
        }
        Self { answer, fallback }
    }
}

pub struct Engine {
    /// Held by the search thread while it runs.
    searcher: Arc<Mutex<Searcher>>,
    /// After a bad `position`, its cause.
    game: Result<Game, String>,
    options: Options,
    /// From the first loading. They wait for the handshake to be over.
    first_notes: Vec<String>,
}

impl Engine {
    pub fn new(mut searcher: Searcher, declared: Declared) -> Self {
        Self {
            first_notes: searcher.take_notes(),
            searcher: Arc::new(Mutex::new(searcher)),
            game: Ok(Game::new()),
            options: Options::new(declared),
        }
    }

    pub fn identify(&self) {
        self.options.declared.identify();
    }

    pub fn print_first_notes(&mut self) {
        self.first_notes.drain(..).for_each(output::info_string);
    }

    pub fn new_game(&mut self) {
        self.searcher.lock().new_game();
        self.options.new_game();
    }

    pub fn set_option(&mut self, name: &str, value: &str) {
        self.options.set(&mut self.searcher.lock(), name, value);
    }

    fn variant(&self) -> Variant {
        self.searcher.lock().settings().protocol().variant()
    }

    pub fn set_position(&mut self, text: Result<PositionText, String>) {
        self.game = text.and_then(|text| {
            if text.moves.split_whitespace().count() > MAX_GAME_PLIES {
                return Err(format!("the game is longer than {MAX_GAME_PLIES} plies"));
            }
            let mut game = match text.fen {
                Some(fen) => Game::from_variant_fen(&fen, self.variant())
                    .map_err(|error| error.to_string())?,
                None => Game::new(),
            };
            game.repairs().iter().for_each(output::info_string);
            game.play_uci(&text.moves)
                .map_err(|error| error.to_string())?;
            Ok(game)
        });
        if let Err(cause) = &self.game {
            output::error(cause);
        }
    }

    /// The game with the notation for its moves, or `None` with an error if there is none.
    fn game(&self) -> Option<(&Game, Variant)> {
        let game = self
            .game
            .as_ref()
            .inspect_err(|cause| output::error(format_args!("no position to search: {cause}")))
            .ok()?;
        Some((
            game,
            if game.variant() == Variant::Standard {
                self.variant()
            } else {
                game.variant()
            },
        ))
    }

    pub fn show_board(&self) {
        if let Some((game, _)) = self.game() {
            output::line(&inspect::diagram(game.position()));
        }
    }

    pub fn show_evaluation(&self) {
        if let Some((game, variant)) = self.game() {
            inspect::evaluation(&self.searcher.lock(), game, variant);
        }
    }

    /// `None` after an error.
    pub fn start_perft(&self, depth: u32, stop: StopHandle) -> Option<Task> {
        if !(1..=MAX_PERFT_DEPTH).contains(&depth) {
            output::error(format_args!(
                "go perft takes a depth from 1 to {MAX_PERFT_DEPTH}"
            ));
            return None;
        }
        let (game, variant) = self.game()?;
        let position = *game.position();
        let count = move || Some(inspect::perft(&position, depth, variant, &stop));
        Some(Task::spawn(
            "info string ERROR perft has failed".to_owned(),
            count,
        ))
    }

    pub fn start_search(&mut self, mut go: Go, stop: StopHandle) -> Task {
        self.options.remind();
        let Some((game, variant)) = self.game() else {
            let (_, answer) = bounded(0);
            return Task {
                answer,
                fallback: NO_MOVE.to_owned(),
            };
        };
        let limits = go.limits(game.position());
        go.faults.iter().for_each(output::error);
        let settings = self.searcher.lock().settings().clone();
        let printer = Printer {
            mode: settings.mode(),
            variant,
            show_wdl: settings.protocol().shows_wdl,
            show_refutations: settings.protocol().shows_refutations,
            show_move_stats: settings.protocol().shows_move_stats,
        };

        // Any legal move is better than a forfeit.
        let any_move = limits
            .search_moves
            .first()
            .copied()
            .or(game.position().legal_moves().next());
        let fallback = any_move.map_or(NO_MOVE.to_owned(), |played| {
            format!("bestmove {}", played.to_uci(variant))
        });
        let (searcher, game) = (self.searcher.clone(), game.clone());
        Task::spawn(fallback, move || {
            let mut searcher = searcher.lock();
            let result =
                searcher.search_with(&game, limits, &stop, |state| printer.progress(state));
            searcher.take_notes().iter().for_each(output::info_string);
            Some(printer.conclude(&result.inspect_err(|error| output::error(error)).ok()?))
        })
    }
}
