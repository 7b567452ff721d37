//! What must hold for any net, shown on generated ones.

use std::collections::BTreeSet;
use std::time::Instant;
use std::{fs, thread};

use engine_core::shakmaty::Rank;
use engine_core::{Game, Move, PolicyValueEvaluator, Position, Role, Square};

use super::synthetic::{BT4, Generator, RAGGED, Shape, gzip, protobuf, text};
use super::{FULL_PRECISION, assert_close, evaluate, games, load, stored, tuned_backends};
use crate::Device;
use crate::isa::InstructionSet;
use crate::lc0::policy::{PolicyFormat, reach};
use crate::lc0::proto::{Net, Tensor};
use crate::lc0::tensor::{BFLOAT16, FLOAT16, FLOAT32};
use crate::lc0::view::View;
use crate::lc0::{Backend, Network, Precision};

pub fn every_architecture() -> [Net; 5] {
    let mut generator = Generator::new();
    [
        generator.resnet(7, PolicyFormat::Dense, 1),
        generator.resnet(35, PolicyFormat::Convolution, 2),
        generator.resnet(18, PolicyFormat::Attention, 133),
        generator.transformer(RAGGED),
        generator.transformer(Shape {
            code: None,
            smolgen: None,
            heads: 1,
            ..RAGGED
        }),
    ]
}

#[test]
fn every_back_end_agrees_with_the_plain_graph() {
    let games = games();
    for net in every_architecture() {
        let file = stored(&protobuf(&net));
        let on = |backend, precision| Network::load_on(file.path(), backend, precision).unwrap();
        let expected = evaluate(
            &on(Backend::Graph, Precision::Exact),
            &games,
            &[games.len()],
        );
        assert!(expected.windows(2).all(|pair| pair[0] != pair[1]));
        for backend in tuned_backends() {
            let network = on(backend, Precision::Exact);
            let found = evaluate(&network, &games, &[1, 19, 3]);
            assert_close(&found, &expected, FULL_PRECISION, &network.description());
        }
    }
}

#[test]
fn neither_the_batch_nor_other_threads_change_a_bit() {
    let games = games();
    for net in every_architecture() {
        let network = load(&protobuf(&net)).unwrap();
        let alone = evaluate(&network, &games, &[1]);
        thread::scope(|scope| {
            for size in [2, 7, games.len()] {
                let (network, games, alone) = (&network, &games, &alone);
                scope.spawn(move || assert_eq!(&evaluate(network, games, &[size]), alone));
            }
        });
    }
}

#[test]
fn the_format_is_told_from_the_content() {
    let net = Generator::new().resnet(4, PolicyFormat::Dense, 1);
    let (games, binary, text) = (games(), protobuf(&net), text(&net));
    let outputs = |content: &[u8]| evaluate(&load(content).unwrap(), &games, &[8]);
    let expected = outputs(&binary);
    assert_eq!(outputs(&gzip(&binary)), expected);
    assert_eq!(outputs(text.as_bytes()), expected);
    assert_eq!(outputs(&gzip(text.as_bytes())), expected);
    assert_eq!(outputs(text.replace('\n', " \r\n").as_bytes()), expected);
}

#[test]
fn tensors_may_hold_floats() {
    let decode = |encoding, data: &'static [u8]| {
        let tensor = Tensor {
            encoding,
            data: data.into(),
            ..Tensor::default()
        };
        tensor.values("tensor").unwrap()
    };
    assert_eq!(decode(FLOAT16, &[0x00, 0x3e, 0x00, 0xc0]), [1.5, -2.0]);
    assert_eq!(decode(BFLOAT16, &[0xc0, 0x3f, 0x00, 0xc0]), [1.5, -2.0]);
    assert_eq!(decode(FLOAT32, &[0x00, 0x00, 0xc0, 0x3f]), [1.5]);
}

#[test]
fn a_canonical_net_cannot_tell_symmetrical_positions_apart() {
    let net = Generator::new().resnet(8, PolicyFormat::Convolution, 5);
    let fens = [
        "8/8/8/3k4/8/8/1R6/2K5 w - - 3 1",
        "8/8/8/4k3/8/8/6R1/5K2 w - - 3 1",
        "2K5/1R6/8/8/3k4/8/8/8 w - - 3 1",
        "8/8/8/8/4k3/K7/1R6/8 w - - 3 1",
        "2k5/1r6/8/8/3K4/8/8/8 b - - 3 1",
    ];
    let games = fens.map(|fen| Game::from_fen(fen).unwrap());
    let mut outputs = evaluate(&load(&protobuf(&net)).unwrap(), &games, &[5]);
    for output in &mut outputs {
        output.probabilities[2..].sort_by(f32::total_cmp);
    }
    for pair in outputs.windows(2) {
        assert_close(&pair[..1], &pair[1..], [1e-6, 0.0], "a symmetry");
    }
}

#[test]
fn every_conceivable_move_has_its_own_slot() {
    let plain = Square::ALL
        .into_iter()
        .flat_map(|from| reach(from).into_iter().map(move |to| (from, to)));
    let mut moves = Vec::new();
    for (from, to) in plain {
        let bits = (from.to_u32() | to.to_u32() << 6) as u16;
        let promotes =
            (from.rank(), to.rank()) == (Rank::Seventh, Rank::Eighth) && from.distance(to) == 1;
        let variants = (0..8).map(|kind| Move::from_bits(bits | kind << 12));
        let own_slot =
            |played: &Move| promotes && played.promotion().is_some_and(|role| role != Role::Knight);
        moves.extend(variants.filter(own_slot).chain([Move::from_bits(bits)]));
    }
    assert_eq!(moves.len(), PolicyFormat::Dense.slots());
    let view = View::of_mover(&Position::default());
    for format in [
        PolicyFormat::Dense,
        PolicyFormat::Convolution,
        PolicyFormat::Attention,
    ] {
        let slots: BTreeSet<_> = moves
            .iter()
            .map(|&played| format.slot(played, view))
            .collect();
        assert_eq!(slots.len(), moves.len(), "{format:?}");
        assert!(slots.last().is_some_and(|&last| last < format.slots()));
    }
}

#[test]
fn a_net_describes_itself_and_its_cost() {
    let mut generator = Generator::new();
    let file = stored(&protobuf(&generator.transformer(RAGGED)));
    let network = Network::load_on(
        file.path(),
        Backend::Tuned(InstructionSet::Scalar),
        Precision::Fast,
    )
    .unwrap();
    let expected = "2x21 transformer, attention policy, WDL value, moves left, on the CPU (portable), in 32 bits";
    assert_eq!(network.description(), expected);
    let cost = |net| load(&protobuf(&net)).unwrap().nominal_cost();
    let [narrow, wide] =
        [16, 64].map(|width| cost(generator.resnet(width, PolicyFormat::Convolution, 1)));
    assert!(wide > 3 * narrow, "{narrow} and {wide}");
}

#[test]
#[ignore = "writes 350 MiB and takes over a GiB of memory"]
fn a_net_of_bt4s_size_loads_and_evaluates() {
    let content = protobuf(&Generator::new().transformer(BT4));
    let (file, mebibytes) = (stored(&content), content.len() >> 20);
    drop(content);
    let start = Instant::now();
    let network = Network::load(file.path(), Device::Cpu, Precision::Fast).unwrap();
    let loading = start.elapsed();
    let outputs = evaluate(&network, &games()[..4], &[4]);
    println!(
        "{mebibytes} MiB loaded in {loading:.1?}, 4 positions in {:.2?}",
        start.elapsed() - loading
    );
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    println!(
        "{}",
        status
            .lines()
            .find(|line| line.starts_with("VmHWM"))
            .unwrap_or("peak memory unknown")
    );
    assert!(outputs.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(evaluate(&network, &games()[..1], &[1]), outputs[..1]);
}

#[test]
fn the_cuda_kernels_number_their_enums_as_rust_does() {
    use crate::kernels::activation::Activation;
    use crate::lc0::policy::PolicyFormat::*;

    let activations = Activation::ALL.map(|own| (own as usize, format!("{own:?}")));
    let formats = [Dense, Convolution, Attention].map(|own| (own as usize, format!("{own:?}")));
    for variants in [&activations[..], &formats] {
        let (numbers, names): (Vec<_>, Vec<_>) = variants.iter().cloned().unzip();
        assert_eq!(numbers, Vec::from_iter(0..variants.len()));
        let body = format!("{{ {} }};", names.join(", "));
        assert!(include_str!("../cuda/kernels.cu").contains(&body), "{body}");
    }
}
