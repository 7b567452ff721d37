//! Headers, and files that must be refused.

use engine_core::Game;

use super::reference::{RandomNet, load};
use crate::isa::InstructionSet;
use crate::nnue::Network;
use crate::nnue::file::{Family, Format, LEB128_MARK};

/// The test files' version, hash, description and input hash.
const HEADER: usize = 20;

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let message = load(bytes).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

fn with(file: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    [&file[..at], bytes, &file[at + bytes.len()..]].concat()
}

#[test]
fn the_releases_have_their_published_hashes() {
    for (family, width, hash) in [
        (Family::HalfKp, 256, 0x3e5a_a6ee),
        (Family::HalfKa, 128, 0x1c10_3c92),
        (Family::HalfKa, 1024, 0x1c10_2ef2),
        (Family::HalfKa, 1536, 0x1c10_2b72),
        (Family::HalfKa, 2560, 0x1c10_3072),
        (Family::HalfKa, 3072, 0x1c10_20f2),
        (Family::Threats, 1024, 0xec10_2ef2),
    ] {
        let format = Format { family, width };
        assert_eq!(
            Format::identify(&[family], hash, format.input_hash()),
            Some(format)
        );
    }
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let net = RandomNet::new(Family::HalfKa, 128);
    for file in [net.file(false), net.file(true)] {
        assert_refused(
            &with(&file, 0, b"\xfa\x8a\x44\x6a"),
            "unknown version 6A448AFA",
        );
        assert_refused(
            &with(&file, 4, &[1; 4]),
            "unknown NNUE architecture 01010101",
        );
        assert_refused(&with(&file, 8, &[0xff; 4]), "bad description length");
        assert_refused(&with(&file, 16, &[0xff; 4]), "unknown NNUE architecture");
        for length in 0..60 {
            assert_refused(&file[..length], "truncated");
        }
        assert_refused(&file[..file.len() / 2], "end in the input weights");
        assert_refused(&file[..file.len() - 1], "end in the hidden layers");
        assert_refused(&[&file[..], &[0]].concat(), "oversized");
    }

    let (file, length_at) = (net.file(true), HEADER + LEB128_MARK.len());
    assert_refused(&with(&file, length_at, &[0xff; 4]), "bad input biases");
    assert_refused(&with(&file, length_at + 4, &[0x80; 8]), "bad input biases");
    assert_refused(
        &with(&file, length_at + 4, &[0xff, 0xff, 0x3f]),
        "bad input biases",
    );
    assert_refused(&with(&file, length_at + 4, &[0; 100]), "bad input biases");
    let layers = Format {
        family: Family::HalfKa,
        width: 128,
    }
    .layer_bytes();
    assert_refused(&with(&file, file.len() - layers, &[0; 4]), "bad hash");

    let folder = tempfile::tempdir().unwrap();
    let refusal = |path: &_| Network::load(path).unwrap_err().to_string();
    assert!(refusal(folder.path()).contains("not a regular file"));
    assert!(refusal(&folder.path().join("missing")).contains("cannot read"));
}

/// A header that promises a gigabyte of weights is refused by the file's length alone.
#[test]
fn a_huge_net_in_a_tiny_file_is_refused() {
    let format = Format {
        family: Family::Threats,
        width: 8192,
    };
    let header = [0x7af3_2f20, format.hash(), 0, format.input_hash()].map(u32::to_le_bytes);
    let file = [header.as_flattened(), &[0; 20_000]].concat();
    assert_refused(&file, "end in the threat weights");
}

#[test]
fn extreme_weights_wrap_alike_on_every_instruction_set() {
    let format = Format {
        family: Family::HalfKa,
        width: 128,
    };
    let mut file = RandomNet::new(format.family, format.width).file(false);
    let layers_at = file.len() - format.layer_bytes();
    let (first_layer, stacks) = file[HEADER..].split_at_mut(layers_at - HEADER);
    let stacks = stacks.chunks_mut(format.layer_bytes() / format.stacks());
    for part in stacks.map(|stack| &mut stack[4..]).chain([first_layer]) {
        for (at, byte) in part.iter_mut().enumerate() {
            *byte = if at.count_ones() % 3 == 0 { 0x80 } else { 0x7f };
        }
    }
    let network = load(&file).unwrap();
    let start = *Game::new().position();
    for position in start.legal_moves().map(|played| start.after(played)) {
        let answer = |instructions| {
            let mut evaluator = network.evaluator_for(instructions);
            (evaluator.output(&position), evaluator.score(&position))
        };
        assert!(
            InstructionSet::available().all(|set| answer(set) == answer(InstructionSet::Scalar))
        );
    }
}

#[test]
fn stockfish_15_is_told_by_its_padding() {
    let mut net = RandomNet::new(Family::HalfKa, 128);
    for [_, (_, weights), _] in &mut net.stacks {
        weights.chunks_mut(32).for_each(|row| row[15..].fill(0));
    }
    assert_refused(&net.file(false), "that of Stockfish 15,");
}
