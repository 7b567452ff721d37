//! Real nets against the integers that Stockfish computes.

use std::path::{Path, PathBuf};
use std::{env, fs};

use engine_core::{Game, Variant};

use crate::isa::InstructionSet;
use crate::nnue::{Network, Output};

pub fn path_in(variable: &str) -> PathBuf {
    let path = env::var_os(variable);
    path.unwrap_or_else(|| panic!("{variable} is not set"))
        .into()
}

fn assert_golden(net: &Path, name: &str, description: &str) {
    let network = Network::load(net).unwrap();
    assert_eq!(network.description(), description);
    let golden = path_in("TRIBUNE_DATA").join(format!("nnue/{name}.golden.csv"));
    let golden = fs::read_to_string(golden).unwrap();
    assert_eq!(golden.lines().count(), 328);
    for instructions in InstructionSet::available() {
        let mut evaluator = network.evaluator_for(instructions);
        for record in golden.lines().skip(1) {
            let fields = Vec::from_iter(record.split(','));
            let game = Game::from_variant_fen(fields[0], Variant::Chess960).unwrap();
            let expected = Output {
                psqt: fields[1].parse().unwrap(),
                positional: fields[2].parse().unwrap(),
            };
            evaluator.reset(game.position());
            assert_eq!(
                evaluator.output(game.position()),
                expected,
                "{instructions}: {record}"
            );
        }
    }
    assert_pawn_is_about_a_pawn(&network);
}

pub fn assert_pawn_is_about_a_pawn(network: &Network) {
    // Taking both turns cancels the worth of the move.
    let [ahead, behind] = ["w", "b"].map(|turn| {
        let fen = format!("rnbqkbnr/pppp1ppp/8/8/8/8/PPPPPPPP/RNBQKBNR {turn} KQkq -");
        network
            .evaluator()
            .score(Game::from_fen(&fen).unwrap().position())
    });
    let centipawns = (ahead.centipawns() - behind.centipawns()) / 2;
    assert!((60..250).contains(&centipawns), "a pawn is {centipawns} cp");
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn the_small_net_of_stockfish_17() {
    let net = path_in("TRIBUNE_DATA").join("nnue/nn-37f18f62d772.nnue");
    assert_golden(&net, "nn-37f18f62d772", "HalfKAv2_hm 128");
}

#[test]
#[ignore = "needs TRIBUNE_DATA and TRIBUNE_SF15_NET"]
fn the_net_of_stockfish_15_1() {
    assert_golden(
        &path_in("TRIBUNE_SF15_NET"),
        "nn-ad9b42354671",
        "HalfKAv2_hm 1024",
    );
}

#[test]
#[ignore = "needs TRIBUNE_DATA and TRIBUNE_STOCKFISH_NETS"]
fn the_big_net_of_stockfish_18() {
    let net = path_in("TRIBUNE_STOCKFISH_NETS").join("nn-c288c895ea92.nnue");
    assert_golden(&net, "nn-c288c895ea92", "HalfKAv2_hm+FullThreats 1024");
}
