//! What must hold on a GPU.

use std::thread;

use super::generated::every_architecture;
use super::narrow::{LIMIT, trained_nets};
use super::synthetic::{BT4, Generator, RAGGED, Shape, protobuf};
use super::{
    FULL_PRECISION, Tolerance, assert_close, evaluate, games, golden, load, predict, stored,
};
use crate::Device;
use crate::isa::InstructionSet;
use crate::lc0::policy::PolicyFormat;
use crate::lc0::proto::Net;
use crate::lc0::{Backend, Drift, Network, Precision};

const GPU: Backend = Backend::Cuda(0);
const HALF_PRECISION: Tolerance = [1e-2, 0.5];

/// In batches that are padded, that fill the buffers, and that take several passes.
fn assert_agrees_with_the_cpu(net: &Net) {
    let (content, games) = (protobuf(net), games());
    let expected = evaluate(&load(&content).unwrap(), &games, &[8]);
    let network = Network::load_on(stored(&content).path(), GPU, Precision::Fast).unwrap();
    let many = Vec::from_iter(games.iter().cycle().take(40 * games.len()).cloned());
    let found = evaluate(&network, &many, &[1, 19, 256, 3, 600]);
    for round in found.chunks(games.len()) {
        assert_close(round, &expected, HALF_PRECISION, &network.description());
    }
}

#[test]
#[ignore = "needs a GPU"]
fn every_shape_agrees_with_the_cpu() {
    let mut generator = Generator::new();
    // Heads of 72 and 35 channels take several slices each, in packs and singly.
    let deep_heads = [144, 70].map(|width| {
        generator.transformer(Shape {
            width,
            heads: 2,
            ..RAGGED
        })
    });
    let packed = generator.resnet(64, PolicyFormat::Convolution, 1);
    (every_architecture().iter())
        .chain(&deep_heads)
        .chain([&packed])
        .for_each(assert_agrees_with_the_cpu);
}

#[test]
#[ignore = "needs a GPU"]
fn a_net_of_bt4s_size_agrees_with_the_cpu() {
    assert_agrees_with_the_cpu(&Generator::new().transformer(BT4));
}

#[test]
#[ignore = "needs a GPU and TRIBUNE_DATA"]
fn both_precisions_match_lc0() {
    golden::check(GPU, Precision::Exact, &[&[1, 2, 7, 40]], FULL_PRECISION);
    golden::check(GPU, Precision::Fast, &[&[1, 2, 7, 40]], HALF_PRECISION);
}

#[test]
#[ignore = "needs a GPU and TRIBUNE_DATA"]
fn half_precision_keeps_the_top_moves_and_values_of_trained_nets() {
    let (nets, games) = trained_nets();
    for path in nets {
        let on = |backend, precision| {
            let network = Network::load_on(&path, backend, precision).unwrap();
            predict(&network, &games, &[256])
        };
        let exact = on(Backend::Tuned(InstructionSet::best()), Precision::Exact);
        let drift = Drift::between(&on(GPU, Precision::Fast), &exact);
        println!("{}: {drift}", path.file_name().unwrap().display());
        assert!(drift.is_within(LIMIT));
    }
}

#[test]
#[ignore = "needs a GPU"]
fn threads_that_load_and_share_nets_each_get_their_own_answers() {
    let content = protobuf(&Generator::new().resnet(16, PolicyFormat::Attention, 1));
    let (file, games) = (stored(&content), games());
    let expected = evaluate(&load(&content).unwrap(), &games, &[8]);
    let on_gpu = || Network::load_on(file.path(), GPU, Precision::Fast).unwrap();
    let shared = on_gpu();
    let ask = |size| {
        for _ in 0..4 {
            Device::Cuda(0).probe().unwrap();
            for network in [&shared, &on_gpu(), &shared] {
                let found = evaluate(network, &games, &[size]);
                assert_close(&found, &expected, HALF_PRECISION, "a shared GPU");
            }
        }
    };
    thread::scope(|scope| {
        for size in [1, 2, 3, 7] {
            scope.spawn(move || ask(size));
        }
    });
}

#[test]
#[ignore = "needs a GPU"]
fn a_net_that_does_not_fit_half_precision_is_left_to_the_cpu() {
    let mut net = Generator::new().resnet(16, PolicyFormat::Attention, 1);
    net.weights.as_mut().unwrap().stem.weights.highest = 1e7;
    let file = stored(&protobuf(&net));
    let network = Network::load(file.path(), Device::Auto, Precision::Fast).unwrap();
    let description = network.description();
    assert!(description.contains("on the CPU"), "{description}");
    assert!(description.contains("too large"), "{description}");
}
