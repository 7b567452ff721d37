//! The lab's commands, run as a user runs them.

mod commands;
#[cfg(unix)]
mod distil;
mod durability;
mod large_runs;
#[cfg(unix)]
mod mocks;
mod outputs;
mod people;
mod plans;
mod rate;
mod reading;
mod settings;
mod stored_training;
#[cfg(unix)]
mod suspension;
mod training;

use std::path::{Path, PathBuf};
use std::process::Command;

use engine_core::Variant;
use engine_core::formats::pgn::{self, PgnGame};
use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_tribune-bench");

/// A working folder of its own.
struct Lab(TempDir);

impl Lab {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn program(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.0.path())
            .args(arguments.split_whitespace());
        command
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// All that a command prints.
    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let output = self.program(BINARY, arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{arguments}: {text}");
        text
    }

    fn json(&self, arguments: &str) -> Value {
        let output = self
            .program(BINARY, arguments)
            .arg("--json")
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        serde_json::from_slice(&output.stdout).unwrap()
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, cause: &str) {
        let output = self.program(BINARY, arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(1 | 2)) && message.contains(cause),
            "{arguments}: {message}"
        );
    }

    fn games(&self, folder: &str) -> Vec<PgnGame> {
        let text = self.read(&format!("{folder}/games.pgn"));
        pgn::games(text.as_bytes())
            .map(|raw| raw.unwrap().parse(Variant::Standard).unwrap())
            .collect()
    }

    /// All of a folder's games but their dates and times.
    fn play_of(&self, folder: &str) -> Vec<String> {
        let describe = |game: &PgnGame| {
            let tags = ["Round", "White", "Black", "Result", "FEN"].map(|tag| game.tag(tag));
            format!("{tags:?} {:?}", game.played().moves())
        };
        self.games(folder).iter().map(describe).collect()
    }
}

#[track_caller]
fn assert_warns(report: &Value, part: &str) {
    assert!(
        report["warnings"].to_string().contains(part),
        "no {part:?} in {}",
        report["warnings"]
    );
}
