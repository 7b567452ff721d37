//! Headers, and files that must be refused.

use engine_core::Game;

use super::reference::{Kind, RandomNet, load};
use crate::isa::InstructionSet;
use crate::nnue::Network;
use crate::nnue::file::{Block, Format, LEB128_MARK};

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
    for (kind, width, hash) in [
        (Kind::HalfKp, 256, 0x3e5a_a6ee),
        (Kind::HalfKa, 128, 0x1c10_3c92),
        (Kind::HalfKa, 1024, 0x1c10_2ef2),
        (Kind::HalfKa, 1536, 0x1c10_2b72),
        (Kind::HalfKa, 2560, 0x1c10_3072),
        (Kind::HalfKa, 3072, 0x1c10_20f2),
        (Kind::Threats, 1024, 0xec10_2ef2),
        (Kind::PawnPairs, 1024, 0xa85b_2205),
        (Kind::Light, 1024, 0x0c10_35ae),
    ] {
        let format = kind.format(width);
        let found = Format::identify(
            &[format.family],
            format.family.version,
            hash,
            format.input_hash(),
        );
        assert_eq!(found.unwrap().to_string(), format.to_string());
    }
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let net = RandomNet::new(Kind::HalfKa, 128);
    for file in [net.file(false), net.file(true)] {
        assert_refused(&with(&file, 8, &[0xff; 4]), "bad description length");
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
    let layers = net.format.layer_bytes();
    assert_refused(&with(&file, file.len() - layers, &[0; 4]), "bad hash");

    let folder = tempfile::tempdir().unwrap();
    let refusal = |path: &_| Network::load(path).unwrap_err().to_string();
    assert!(refusal(folder.path()).contains("not a regular file"));
    assert!(refusal(&folder.path().join("missing")).contains("cannot read"));
}

const SUPPORTED: &str =
    "the supported nets are those of Stockfish 12, 13, 15.1 to 17.1, 18, 19, 19 Lite";

#[test]
fn unknown_headers_are_refused_with_the_supported_releases() {
    let net = RandomNet::new(Kind::Light, 128);
    let (file, hash) = (net.file(true), net.format.hash());
    let older_version = Kind::HalfKa.format(128).family.version.to_le_bytes();
    for (at, word, cause) in [
        (
            0,
            [1; 4],
            "unknown architecture (version 01010101)".to_owned(),
        ),
        (
            0,
            older_version,
            format!("unknown NNUE architecture {hash:08X}"),
        ),
        (4, [1; 4], "unknown NNUE architecture 01010101".to_owned()),
        (
            16,
            [0xff; 4],
            format!("unknown NNUE architecture {hash:08X}"),
        ),
    ] {
        assert_refused(&with(&file, at, &word), &format!("{cause}: {SUPPORTED}"));
    }
}

/// Nets between releases 18 and 19 have 18's header and fewer threats.
#[test]
fn a_whole_net_of_other_sizes_is_not_called_truncated() {
    let net = RandomNet::new(Kind::Threats, 128);
    let (file, format) = (net.file(false), net.format);
    let unknown = format!(
        "unknown NNUE architecture {:08X}, or a damaged file: {SUPPORTED}",
        format.hash()
    );
    let threats_at = HEADER + 2 * format.width;
    let surplus = (format.inputs(Block::Relations) - 60_144) * format.width;
    let fewer = [&file[..threats_at], &file[threats_at + surplus..]].concat();
    assert_refused(&fewer, &unknown);
    let more = [&file[..threats_at + surplus], &file[threats_at..]].concat();
    assert_refused(&more, &unknown);

    let (first_layer, stacks) = file.split_at(file.len() - format.layer_bytes());
    let stack = stacks.len() / format.family.stacks;
    let shorter = Vec::from_iter(stacks.chunks(stack).map(|bytes| &bytes[..stack - 96]));
    assert_refused(&[first_layer, &shorter.concat()].concat(), &unknown);
    assert_refused(&file[..file.len() - stack], "truncated");
}

#[test]
fn a_cut_net_of_any_family_is_called_truncated() {
    for kind in [Kind::HalfKp, Kind::PawnPairs, Kind::Light] {
        let file = RandomNet::new(kind, 128).file(true);
        for length in [file.len() / 2, file.len() - 5000, file.len() - 1] {
            assert_refused(&file[..length], "truncated");
        }
    }
}

/// A header that promises a gigabyte of weights is refused by the file's length alone.
#[test]
fn a_huge_net_in_a_tiny_file_is_refused() {
    let format = Kind::Threats.format(8192);
    let header = [0x7af3_2f20, format.hash(), 0, format.input_hash()].map(u32::to_le_bytes);
    let file = [header.as_flattened(), &[0; 20_000]].concat();
    assert_refused(&file, "end in the threat weights");
}

#[test]
fn extreme_weights_wrap_alike_on_every_instruction_set() {
    assert_extremes_agree(&RandomNet::new(Kind::HalfKa, 128));
    assert_extremes_agree(&RandomNet::new(Kind::Light, 128));
}

fn assert_extremes_agree(net: &RandomNet) {
    let (format, mut file) = (net.format, net.file(false));
    let layers_at = file.len() - format.layer_bytes();
    let (first_layer, stacks) = file[HEADER..].split_at_mut(layers_at - HEADER);
    let stacks = stacks.chunks_mut(format.layer_bytes() / format.family.stacks);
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
    let mut net = RandomNet::new(Kind::HalfKa, 128);
    for [_, (_, weights), _] in &mut net.stacks {
        weights.chunks_mut(32).for_each(|row| row[15..].fill(0));
    }
    assert_refused(&net.file(false), "that of Stockfish 15,");
}
