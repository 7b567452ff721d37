//! The fuzz target for Stockfish's NNUE files.

use engine_core::fuzz::Originals;
use engine_core::{Game, fuzz_target};

use super::reference::{Kind, RandomNet, load};

#[test]
fn fuzz_stockfish_nets() {
    let net = RandomNet::new(Kind::HalfKa, 128);
    let light = RandomNet::new(Kind::Light, 128).file(true);
    let originals = Originals(vec![net.file(false), net.file(true), light]);
    fuzz_target!(&originals.samples(), |patch| {
        let scored = load(&originals.patched(patch))
            .map(|net| net.evaluator().score(Game::new().position()));
        scored.is_ok()
    });
}
