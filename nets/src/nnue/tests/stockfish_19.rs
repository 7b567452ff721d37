//! The nets of Stockfish 19 against the engine itself, in its builds for Node.js.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use engine_core::{Game, Position, Variant};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::golden::{assert_pawn_is_about_a_pawn, path_in};
use crate::isa::InstructionSet;
use crate::nnue::{Network, Output};

/// The length of the random game that is played from each position.
const PLIES: usize = 12;

/// What the engine's `eval` gives for each position, in its internal unit.
fn ask_stockfish(build: &str, positions: &[Position]) -> Vec<i32> {
    let mut engine = Command::new("node")
        .arg(path_in("TRIBUNE_STOCKFISH_NETS").join(build))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("node runs");
    let mut commands = engine.stdin.take().unwrap();
    let replies = BufReader::new(engine.stdout.take().unwrap()).lines();
    let mut values = replies.map(Result::unwrap).filter_map(|line| {
        let value = line.strip_suffix(" (side to move, internal units)")?;
        Some(value.rsplit(' ').next()?.parse::<i32>().unwrap())
    });
    let answers = Vec::from_iter(positions.iter().map(|position| {
        // The nets see only the men and the turn.
        let fen = position.fen().to_string();
        let seen = Vec::from_iter(fen.split(' ').take(2)).join(" ");
        writeln!(commands, "position fen {seen} - - 0 1\neval").unwrap();
        values
            .next()
            .unwrap_or_else(|| panic!("no value for {fen}"))
    }));
    engine.kill().unwrap();
    engine.wait().unwrap();
    answers
}

/// The positions on which the earlier nets are compared.
fn starts() -> Vec<Game> {
    let golden = path_in("TRIBUNE_DATA").join("nnue/nn-c288c895ea92.golden.csv");
    let golden = fs::read_to_string(golden).unwrap();
    let fens = golden
        .lines()
        .skip(1)
        .filter_map(|line| line.split(',').next());
    fens.map(|fen| Game::from_variant_fen(fen, Variant::Chess960).unwrap())
        .collect()
}

fn assert_matches_stockfish(net: &str, build: &str, description: &str) {
    let network = Network::load(&path_in("TRIBUNE_STOCKFISH_NETS").join(net)).unwrap();
    assert_eq!(network.description(), description);
    assert_pawn_is_about_a_pawn(&network);

    let mut random = ChaCha8Rng::seed_from_u64(19);
    let mut along_games =
        Vec::from_iter(InstructionSet::available().map(|set| (set, network.evaluator_for(set))));
    let (mut positions, mut outputs) = (Vec::new(), Vec::new());
    for game in starts() {
        let mut position = *game.position();
        along_games.iter_mut().for_each(|(_, e)| e.reset(&position));
        for _ in 0..=PLIES {
            let fresh = network
                .evaluator_for(InstructionSet::best())
                .output(&position);
            for (set, evaluator) in &mut along_games {
                assert_eq!(
                    evaluator.output(&position),
                    fresh,
                    "{set}: {}",
                    position.fen()
                );
            }
            // Stockfish scores no position in check.
            if !position.is_check() {
                positions.push(position);
                outputs.push(fresh);
            }
            let Some(&played) = position.move_list().choose(&mut random) else {
                break;
            };
            let after = position.after(played);
            along_games
                .iter_mut()
                .for_each(|(_, e)| e.push(&position, played, &after));
            position = after;
        }
    }
    let buckets = BTreeSet::from_iter(positions.iter().map(|p| (p.occupied().count() - 1) / 4));
    assert!(
        buckets.len() == 8 && positions.len() > 3000,
        "{buckets:?} {}",
        positions.len()
    );

    let expected = ask_stockfish(build, &positions);
    for ((position, Output { psqt, positional }), value) in
        positions.iter().zip(outputs).zip(expected)
    {
        assert_eq!(psqt / 16 + positional / 16, value, "{}", position.fen());
    }
}

#[test]
#[ignore = "needs TRIBUNE_DATA, TRIBUNE_STOCKFISH_NETS and node"]
fn the_full_net() {
    assert_matches_stockfish(
        "nn-1a298aa575a0.nnue",
        "stockfish-19-single.js",
        "HalfKAv2_hm+FullThreats+PP_3Wide 1024",
    );
}

#[test]
#[ignore = "needs TRIBUNE_DATA, TRIBUNE_STOCKFISH_NETS and node"]
fn the_light_net() {
    assert_matches_stockfish(
        "nn-61e7af4bb97d.nnue",
        "stockfish-19-lite-single.js",
        "P_hm 1024",
    );
}
