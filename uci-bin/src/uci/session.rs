//! The order of things: which commands act during a search, and when `bestmove` may be sent.

use std::collections::VecDeque;

use crossbeam_channel::{Receiver, never, select};
use hybrid::StopHandle;

use super::command::Command;
use super::engine::{Engine, Task};
use super::go::Go;
use super::input::Line;
use crate::{bench, genfens, output};

/// A `go` that has not been answered.
struct Pending {
    stop: StopHandle,
    task: Task,
    /// The answer, once the search has ended.
    best_move: Option<String>,
    ends_by_itself: bool,
    is_infinite: bool,
    is_pondering: bool,
    /// Scripts expect all that follows a `go perft` to wait for it, `quit` included.
    is_perft: bool,
}

pub struct Session {
    engine: Engine,
    pending: Option<Pending>,
    /// Commands that wait for the pending `go` to be answered.
    waiting: VecDeque<Command>,
    has_quit: bool,
}

impl Session {
    pub fn new(engine: Engine) -> Self {
        Self {
            engine,
            pending: None,
            waiting: VecDeque::new(),
            has_quit: false,
        }
    }

    /// `first` came before any of `lines`.
    pub fn serve(mut self, first: Option<Command>, lines: &Receiver<Line>) {
        first.into_iter().for_each(|command| self.accept(command));
        while !self.has_quit {
            select! {
                recv(lines) -> line => match line {
                    Ok(line) => self.accept(line.hear()),
                    Err(_) => return self.finish(),
                },
                recv(self.awaited()) -> best_move => self.search_ended(best_move.ok()),
            }
            self.resume();
        }
    }

    /// Ends at the first error, since what follows would not be what was asked for.
    pub fn run_script(mut self, script: Vec<Command>) -> Result<(), String> {
        for command in script {
            if !self.has_quit {
                self.accept(command);
                self.finish();
            }
            output::first_error().map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// Sees every command through when no more can come. A search with a limit runs to it: if its
    /// GUI has died, the next line that it prints ends the process.
    fn finish(&mut self) {
        self.resume();
        while let Some(pending) = &self.pending {
            if !pending.ends_by_itself {
                pending.stop.stop();
            }
            if pending.best_move.is_none() {
                self.search_ended(self.awaited().recv().ok());
            }
            self.resume();
        }
    }

    fn awaited(&self) -> Receiver<String> {
        let searching = self
            .pending
            .as_ref()
            .filter(|pending| pending.best_move.is_none());
        searching.map_or_else(never, |pending| pending.task.answer.clone())
    }

    fn search_ended(&mut self, best_move: Option<String>) {
        if let Some(pending) = &mut self.pending {
            pending.best_move = Some(best_move.unwrap_or_else(|| pending.task.fallback.clone()));
        }
    }

    /// Sends `bestmove` if it is ready and allowed, and goes on to the commands that waited for it.
    fn resume(&mut self) {
        let is_due = |pending: &mut Pending| {
            pending.best_move.is_some()
                && (pending.stop.is_stopped() || !pending.is_infinite && !pending.is_pondering)
        };
        while let Some(answered) = self.pending.take_if(is_due) {
            output::line(&answered.best_move.unwrap_or_default());
            for command in std::mem::take(&mut self.waiting) {
                self.accept(command);
            }
        }
    }

    fn accept(&mut self, command: Command) {
        let Some(pending) = &mut self.pending else {
            return self.execute(command);
        };
        let is_go_waiting = || {
            self.waiting
                .iter()
                .any(|command| matches!(command, Command::Go(_)))
        };
        match command {
            Command::Ignored => {}
            Command::Stop if pending.is_perft && !is_go_waiting() => pending.stop.stop(),
            _ if pending.is_perft => self.waiting.push_back(command),
            Command::Uci => self.engine.identify(),
            // A search that is about to be answered is worth waiting for: then all before is done.
            Command::IsReady if !pending.stop.is_stopped() => output::line("readyok"),
            Command::PonderHit if !is_go_waiting() => {
                pending.is_pondering = false;
                pending.ends_by_itself = !pending.is_infinite;
                pending.stop.ponder_hit();
            }
            // These also apply to each `go` that waits.
            Command::Stop | Command::Quit => {
                pending.stop.stop();
                self.waiting.push_back(command);
            }
            _ => self.waiting.push_back(command),
        }
    }

    fn execute(&mut self, command: Command) {
        if !matches!(command, Command::Uci | Command::Ignored) {
            self.engine.print_first_notes();
        }
        match command {
            _ if self.has_quit => {}
            Command::Uci => self.engine.identify(),
            Command::IsReady => output::line("readyok"),
            Command::NewGame => self.engine.new_game(),
            Command::SetOption { name, value } => self.engine.set_option(&name, &value),
            Command::Position(text) => self.engine.set_position(text),
            Command::Go(go) => self.pending = self.start(*go),
            Command::Board => self.engine.show_board(),
            Command::Eval => self.engine.show_evaluation(),
            Command::Bench => bench::run(Default::default()).unwrap_or_else(output::error),
            Command::Genfens(arguments) => genfens::run(&arguments).unwrap_or_else(output::error),
            Command::Quit => self.has_quit = true,
            Command::Stop | Command::PonderHit | Command::Ignored => {}
            Command::Invalid(cause) => output::error(cause),
        }
    }

    fn start(&mut self, go: Go) -> Option<Pending> {
        let (stop, is_perft) = (StopHandle::new(), go.perft.is_some());
        Some(Pending {
            best_move: None,
            ends_by_itself: is_perft || go.ends_by_itself(),
            is_infinite: !is_perft && go.is_infinite(),
            is_pondering: !is_perft && go.is_ponder(),
            is_perft,
            task: match go.perft {
                Some(depth) => self.engine.start_perft(depth, stop.clone())?,
                None => self.engine.start_search(go, stop.clone()),
            },
            stop,
        })
    }
}
