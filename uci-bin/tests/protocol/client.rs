//! A GUI's end of the pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, unbounded};
use hybrid::Game;

use crate::support::{BINARY, command};

/// Only there to turn a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    process: Child,
    input: Option<ChildStdin>,
    output: Receiver<String>,
}

pub fn tribune() -> Command {
    command(BINARY)
}

pub fn is_legal(moves: &str, played: &str) -> bool {
    Game::new().play_uci(&format!("{moves} {played}")).is_ok()
}

/// The word after the last `name`.
pub fn field<'t>(text: &'t str, name: &str) -> &'t str {
    let words: Vec<&str> = text.split_whitespace().collect();
    let place = words.iter().rposition(|word| *word == name);
    words[place.unwrap_or_else(|| panic!("no {name} in {text}")) + 1]
}

pub fn in_each_mode(test: impl Fn(&mut Client)) {
    for mode in ["hybrid", "mcts", "alphabeta"] {
        println!("mode {mode}");
        test(&mut Client::start(&[&format!("--SearchMode={mode}")]));
    }
}

impl Client {
    pub fn start(arguments: &[&str]) -> Self {
        Self::of(tribune().arg("--hash=4").args(arguments))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, output) = unbounded();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        std::thread::spawn(move || {
            lines
                .map(Result::unwrap)
                .try_for_each(|line| sender.send(line))
        });
        Self {
            input: process.stdin.take(),
            process,
            output,
        }
    }

    /// Sends commands separated by `; ` in one write.
    pub fn send(&mut self, commands: &str) -> &mut Self {
        self.send_bytes(format!("{}\n", commands.replace("; ", "\n")).as_bytes())
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
        self
    }

    /// Everything up to and with the first line that starts with `prefix`.
    pub fn until(&mut self, prefix: &str) -> String {
        let mut text = String::new();
        loop {
            let line = self
                .output
                .recv_timeout(PATIENCE)
                .unwrap_or_else(|_| panic!("no {prefix} after:\n{text}"));
            text += &line;
            if line.starts_with(prefix) {
                return text;
            }
            text.push('\n');
        }
    }

    pub fn best_move(&mut self) -> String {
        self.until("bestmove")
            .lines()
            .last()
            .unwrap()
            .split(' ')
            .nth(1)
            .unwrap()
            .to_owned()
    }

    /// A figure from the kernel's account of the process.
    #[cfg(target_os = "linux")]
    pub fn status(&self, name: &str) -> u64 {
        let text = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        field(&text, name).parse().unwrap()
    }

    pub fn close_input(&mut self) -> &mut Self {
        self.input = None;
        self
    }

    /// The rest of the output, once the engine has ended by itself.
    pub fn until_exit(&mut self) -> String {
        let next = || match self.output.recv_timeout(PATIENCE) {
            Err(RecvTimeoutError::Timeout) => panic!("the engine did not end"),
            line => line.ok(),
        };
        let lines: Vec<String> = std::iter::from_fn(next).collect();
        assert!(self.process.wait().unwrap().success());
        lines.join("\n")
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
