//! The searcher and the position, and the commands that act on them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread;

use crossbeam_channel::{Receiver, bounded};
use hybrid::{Error, Game, OptionKind, Searcher, Settings, StopHandle, Variant};
use parking_lot::Mutex;

use super::command::PositionText;
use super::go::Go;
use super::info::Printer;
use crate::output;

/// The answer when there is nothing that could be searched.
pub const NO_MOVE: &str = "bestmove 0000";
const MAX_PERFT_DEPTH: u32 = 20;

pub struct Engine {
    /// Held by the search thread while it runs.
    searcher: Arc<Mutex<Searcher>>,
    /// After a bad `position`, its cause.
    game: Result<Game, String>,
    /// By option, the errors that leave another net or device in use than the user asked for.
    unmet_options: BTreeMap<String, String>,
    show_tunables: bool,
    /// As the command line left them. They are declared as the defaults, so that a GUI that resends
    /// those does not undo it.
    initial: Settings,
}

impl Engine {
    pub fn new(searcher: Searcher, show_tunables: bool) -> Self {
        Self {
            initial: searcher.settings().clone(),
            searcher: Arc::new(Mutex::new(searcher)),
            game: Ok(Game::new()),
            unmet_options: BTreeMap::new(),
            show_tunables,
        }
    }

    pub fn identify(&self) {
        let mut text = vec![
            format!("id name Tribune {}", env!("CARGO_PKG_VERSION")),
            "id author the Tribune developers".to_owned(),
        ];
        text.extend(
            hybrid::options()
                .iter()
                .map(|option| declaration(&self.initial, option.name, option.kind)),
        );
        if self.show_tunables {
            text.extend(
                hybrid::tunables()
                    .into_iter()
                    .map(|tunable| declaration(&self.initial, tunable.name, tunable.into())),
            );
        }
        text.push("uciok".to_owned());
        output::line(&text.join("\n"));
    }

    pub fn new_game(&self) {
        self.searcher.lock().new_game();
    }

    pub fn set_option(&mut self, name: &str, value: &str) {
        let mut searcher = self.searcher.lock();
        let settings = searcher.settings();
        let is_resent =
            settings.is_untouched_default(name, value) && !name.eq_ignore_ascii_case("Clear Hash");
        let result = if is_resent {
            let declared = Settings::default().get(name);
            if let Some(kept) = settings
                .get(name)
                .filter(|kept| Some(kept) != declared.as_ref())
            {
                output::info_string(format_args!(
                    "{name} stays at the preset's {kept}; to override it with the default, send another value first"
                ));
            }
            Ok(())
        } else {
            searcher.set_option(name, value)
        };
        searcher
            .take_notes()
            .into_iter()
            .for_each(output::info_string);
        match result {
            Ok(()) => drop(self.unmet_options.remove(&name.to_lowercase())),
            Err(error) => {
                output::error(&error);
                if matches!(error, Error::Net { .. } | Error::Device { .. }) {
                    self.unmet_options
                        .insert(name.to_lowercase(), error.to_string());
                }
            }
        }
    }

    fn is_on(&self, option: &str) -> bool {
        self.searcher.lock().settings().get(option).as_deref() == Some("true")
    }

    fn variant(&self) -> Variant {
        if self.is_on("UCI_Chess960") {
            Variant::Chess960
        } else {
            Variant::Standard
        }
    }

    pub fn set_position(&mut self, text: Result<PositionText, String>) {
        self.game = text.and_then(|text| {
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

    pub fn perft(&self, depth: u32) {
        if !(1..=MAX_PERFT_DEPTH).contains(&depth) {
            return output::error(format_args!(
                "go perft takes a depth from 1 to {MAX_PERFT_DEPTH}"
            ));
        }
        let Some((game, variant)) = self.game() else {
            return;
        };
        let mut total = 0;
        for played in game.position().legal_moves() {
            let leaves = engine_core::perft(&game.position().after(played), depth - 1);
            output::line(&format!("{}: {leaves}", played.to_uci(variant)));
            total += leaves;
        }
        output::line(&format!("\nNodes searched: {total}\n"));
    }

    /// Starts a search, whose `bestmove` line comes on the channel. `None` if there can be none.
    pub fn start(&self, mut go: Go, stop: StopHandle) -> Option<Receiver<String>> {
        let (game, variant) = self.game()?;
        let limits = go.limits(game.position());
        go.faults.iter().for_each(output::error);
        for cause in self.unmet_options.values() {
            output::error(format_args!("{cause}; the earlier setting is still in use"));
        }
        let mode = self.searcher.lock().settings().mode();
        let printer = Printer {
            mode,
            variant,
            show_wdl: self.is_on("UCI_ShowWDL"),
            show_refutations: self.is_on("UCI_ShowRefutations"),
            show_move_stats: self.is_on("VerboseMoveStats"),
        };

        let (sender, receiver) = bounded(1);
        let (searcher, game) = (self.searcher.clone(), game.clone());
        let thread = thread::Builder::new()
            .name("search".to_owned())
            .spawn(move || {
                let result = searcher
                    .lock()
                    .search_with(&game, limits, &stop, |state| printer.progress(state));
                if let Ok(outcome) = result.inspect_err(|error| output::error(error)) {
                    // Nobody listens once the engine is quitting.
                    let _ = sender.send(printer.conclude(&outcome));
                }
            });
        thread
            .inspect_err(|error| {
                output::error(format_args!("the search could not be started: {error}"))
            })
            .ok()?;
        Some(receiver)
    }
}

fn declaration(initial: &Settings, name: &str, kind: OptionKind) -> String {
    let default = initial.get(name).unwrap_or_default();
    let details = match kind {
        OptionKind::Button => "button".to_owned(),
        OptionKind::Check { .. } => format!("check default {default}"),
        OptionKind::Spin { min, max, .. } => format!("spin default {default} min {min} max {max}"),
        OptionKind::Combo { choices, .. } => {
            format!("combo default {default} var {}", choices.join(" var "))
        }
        _ if default.is_empty() => "string default <empty>".to_owned(),
        _ => format!("string default {default}"),
    };
    format!("option name {name} type {details}")
}
