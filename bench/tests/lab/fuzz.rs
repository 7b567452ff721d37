//! The fuzz target for match records.

use crate::{BINARY, Lab};

const EXPERIMENT: &str = include_str!("../fixtures/experiment-v1/experiment.json");
const GAMES: &str = include_str!("../fixtures/experiment-v1/games.jsonl");

#[test]
fn fuzz_match_records() {
    let lab = Lab::new();
    engine_core::fuzz::run(&[EXPERIMENT, GAMES], 200, |bytes| {
        // Only the journal has a record on its first line.
        let (experiment, games) = match bytes.starts_with(b"{\"") {
            true => (EXPERIMENT.as_bytes(), bytes),
            false => (bytes, GAMES.as_bytes()),
        };
        std::fs::write(lab.path("experiment.json"), experiment).unwrap();
        std::fs::write(lab.path("games.jsonl"), games).unwrap();
        let output = lab.program(BINARY, "report .").output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(0 | 1)), "{message}");
        output.status.success()
    });
}
