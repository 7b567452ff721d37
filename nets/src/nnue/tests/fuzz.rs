//! The fuzz target for NNUE files.

use engine_core::{Game, fuzz};

use super::reference::{RandomNet, load};
use crate::embedded;

use crate::nnue::file::Family;

#[test]
fn fuzz_nnue_files() {
    let net = RandomNet::new(Family::HalfKa, 128);
    let samples = [net.file(false), net.file(true), embedded::NNUE.to_vec()];
    fuzz::run(&samples, 40, |bytes| {
        let scored = load(bytes).map(|net| net.evaluator().score(Game::new().position()));
        scored.is_ok()
    });
}
