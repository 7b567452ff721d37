//! The fuzz target for Lc0's nets.

use engine_core::fuzz::Originals;
use engine_core::{Leaf, fuzz_target};

use super::synthetic::{Generator, TINY, gzip, protobuf, text};
use super::{games, stored};
use crate::lc0::policy::PolicyFormat;
use crate::{Device, Precision, load_policy};

#[test]
fn fuzz_lc0_nets() {
    let mut generator = Generator::new();
    let resnet = protobuf(&generator.resnet(4, PolicyFormat::Convolution, 1));

    let originals = Originals(vec![
        gzip(&resnet),
        resnet,
        protobuf(&generator.transformer(TINY)),
        text(&generator.resnet(2, PolicyFormat::Dense, 1)).into_bytes(),
    ]);
    let game = &games()[3];
    let moves = game.position().move_list();
    let leaf = Leaf::new(game.positions(), &[], &moves).unwrap();
    fuzz_target!(&originals.samples(), |patch| {
        let file = stored(&originals.patched(patch));
        let Ok((net, _)) = load_policy(Some(file.path()), Device::Cpu, Precision::Fast) else {
            return false;
        };
        let mut session = net.session().unwrap();
        session.submit(&[leaf]).unwrap();
        let predictions = session.collect();
        predictions
            .inspect(|all| assert_eq!(all[0].logits.len(), moves.len()))
            .is_ok()
    });
}
