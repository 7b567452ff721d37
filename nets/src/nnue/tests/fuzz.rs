//! The fuzz target for Stockfish's NNUE files.

use engine_core::{Game, fuzz};

use super::reference::{Kind, RandomNet, load};

#[test]
fn fuzz_nnue_files() {
    let net = RandomNet::new(Kind::HalfKa, 128);
    let light = RandomNet::new(Kind::Light, 128).file(true);
    let samples = [net.file(false), net.file(true), light];
    fuzz::run(&samples, 40, |bytes| {
        let scored = load(bytes).map(|net| net.evaluator().score(Game::new().position()));
        scored.is_ok()
    });
}
