//! Seeded sessions of commands in no sensible order.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::client::{Client, is_legal};

const LINES: [&str; 4] = [
    "",
    "e2e4",
    "f2f3 e7e5 g2g4",
    "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8",
];
const LIMITS: [&str; 10] = [
    "infinite",
    "ponder wtime 50 btime 50",
    "wtime -1 btime 20",
    "movetime 1",
    "nodes 20",
    "depth 3",
    "mate 1",
    "work 500",
    "searchmoves a2a3 a7a6 e1e8 nodes 5",
    "nodes x",
];
const OTHERS: [&str; 22] = [
    "stop",
    "ponderhit",
    "ucinewgame",
    "uci",
    "d",
    "eval",
    "",
    "\u{0}\u{fffd} nonsense",
    "setoption name",
    "setoption name Clear Hash",
    "setoption name Hash value 1",
    "setoption name Hash value 2",
    "setoption name MultiPV value 1",
    "setoption name MultiPV value 5",
    "setoption name SearchMode value mcts",
    "setoption name SearchMode value hybrid",
    "setoption name SearchMode value alphabeta",
    "setoption name Preset value published",
    "setoption name Temperature value 1",
    "setoption name VerboseMoveStats value true",
    "setoption name UCI_LimitStrength value true",
    "setoption name UCI_LimitStrength value false",
];

#[test]
fn each_go_gets_one_legal_move_and_each_isready_one_answer() {
    for (seed, threads) in [(1, "--threads=1"), (2, "--threads=4")] {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut client = Client::start(&[threads]);
        // The moves of the position in force, or `None` after a bad one.
        let (mut position, mut searched, mut pings) = (Some(""), Vec::new(), 0);
        for _ in 0..600 {
            let command = match random.random_range(0..20) {
                0 => {
                    position = None;
                    "position fen 8/8/8/8/8/8/8/8 w".to_owned()
                }
                1..5 => format!(
                    "position startpos moves {}",
                    position.insert(LINES.choose(&mut random).unwrap())
                ),
                5..10 => {
                    searched.push(position);
                    format!("go {}", LIMITS.choose(&mut random).unwrap())
                }
                10 => {
                    pings += 1;
                    "isready".to_owned()
                }
                11..14 => "stop".to_owned(),
                _ => (*OTHERS.choose(&mut random).unwrap()).to_owned(),
            };
            client.send(&command);
        }
        let text = client.send("quit").until_exit();
        let answers: Vec<&str> = text
            .lines()
            .filter_map(|line| line.strip_prefix("bestmove "))
            .collect();
        assert_eq!(
            (answers.len(), text.matches("readyok").count()),
            (searched.len(), pings)
        );
        assert!(!text.contains("panicked"), "{text}");
        for (answer, position) in answers.into_iter().zip(searched) {
            let is_right = position.map_or(answer == "0000", |moves| {
                is_legal(moves, &answer.replace("ponder", ""))
            });
            assert!(is_right, "{answer} after {position:?}");
        }
    }
}
