//! Sessions that share a device, or the cores.

use std::sync::{Arc, Mutex};
use std::thread;

use engine_core::{EvaluatorSession, Game, Leaf};

use super::synthetic::{Generator, protobuf};
use super::{FULL_PRECISION, Outputs, assert_close, evaluate, games, load, stored};
use crate::isa::InstructionSet;
use crate::lc0::graph::Graph;
use crate::lc0::model::Model;
use crate::lc0::policy::PolicyFormat;
use crate::lc0::session::{Batch, outputs_in};
use crate::lc0::shared::{SharedCores, SharedDevice};
use crate::lc0::{Backend, Network, Precision, cpu, file};

fn content() -> Vec<u8> {
    protobuf(&Generator::new().resnet(7, PolicyFormat::Convolution, 1))
}

fn model() -> Model {
    Model::new(file::read(stored(&content()).path(), file::MAX_BYTES).unwrap()).unwrap()
}

#[test]
fn batches_that_find_the_device_busy_share_a_pass_and_its_failure() {
    const FAILING_SIZE: usize = 5;
    let model = model();
    let graph = Graph::new(&model.program, &model.layers, candle_core::Device::Cpu).unwrap();
    let passes = Arc::new(Mutex::new(Vec::new()));
    let log = passes.clone();
    let forward = move |batch: Batch| {
        log.lock().unwrap().push(batch.planes.len());
        if batch.planes.len() == FAILING_SIZE {
            return Err("out of order".into());
        }
        Ok(outputs_in(graph.forward(&batch)?))
    };
    let device = Arc::new(SharedDevice::new(model.header, Box::new(forward)));
    let mut sessions = [(); 3].map(|()| device.clone().session());

    let games = &games()[..9];
    let expected = evaluate(&load(&content()).unwrap(), games, &[1]);
    let moves: Vec<_> = games
        .iter()
        .map(|game| game.position().move_list())
        .collect();
    let leaves: Vec<_> = (games.iter().zip(&moves))
        .filter_map(|(game, moves)| Leaf::new(game.positions(), &[], moves))
        .collect();

    for (parts, last_two_fail) in [([0..1, 1..3, 3..6], true), ([0..2, 2..5, 5..9], false)] {
        for (session, part) in sessions.iter_mut().zip(parts.clone()) {
            session.submit(&leaves[part]).unwrap();
        }
        for (number, (session, part)) in sessions.iter_mut().zip(parts).enumerate().rev() {
            let answer = session.collect();
            if last_two_fail && number > 0 {
                assert!(answer.unwrap_err().to_string().contains("out of order"));
            } else {
                let found: Vec<_> = answer.unwrap().iter().map(Outputs::from).collect();
                assert_close(&found, &expected[part], FULL_PRECISION, "a shared pass");
            }
        }
    }
    assert_eq!(*passes.lock().unwrap(), [1, FAILING_SIZE, 2, 7]);
}

#[test]
fn small_batches_that_find_the_cores_busy_share_a_pass_even_after_a_panic() {
    let model = model();
    let plan = cpu::prepare(&model, InstructionSet::best(), Precision::Exact).unwrap();
    let cores = Arc::new(SharedCores::new(model.header, 1, 4));
    let passes = Arc::new(Mutex::new(Vec::new()));
    let games = &games()[..7];
    let ask = |game: &Game| {
        let (mut forward, watched, log) = (
            plan.clone().forward().unwrap(),
            cores.clone(),
            passes.clone(),
        );
        let mut session = cores.clone().session(Box::new(move |batch: Batch| {
            log.lock().unwrap().push(batch.planes.len());
            if batch.planes.len() == 1 {
                while watched.waiting() < 6 {
                    thread::yield_now();
                }
                panic!("scripted panic");
            }
            forward(batch)
        }));
        let moves = game.position().move_list();
        session
            .submit(&[Leaf::new(game.positions(), &[], &moves).unwrap()])
            .unwrap();
        Outputs::from(&session.collect().unwrap()[0])
    };
    let found: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = games.iter().map(|game| scope.spawn(|| ask(game))).collect();
        threads.into_iter().map(|thread| thread.join()).collect()
    });
    assert_eq!(*passes.lock().unwrap(), [1, 4, 2]);

    let expected = evaluate(&load(&content()).unwrap(), games, &[1]);
    let (found, expected): (Vec<_>, Vec<_>) = (found.into_iter().zip(expected))
        .filter_map(|(found, expected)| Some((found.ok()?, expected)))
        .unzip();
    assert_eq!(found.len(), 6);
    assert_close(&found, &expected, FULL_PRECISION, "shared cores");
}

#[test]
fn threads_on_one_graph_each_get_their_own_answers() {
    let games = games();
    let expected = evaluate(&load(&content()).unwrap(), &games, &[1]);
    let network =
        Network::load_on(stored(&content()).path(), Backend::Graph, Precision::Exact).unwrap();
    thread::scope(|scope| {
        for size in [1, 2, 3, 7] {
            let (network, games, expected) = (&network, &games, &expected);
            scope.spawn(move || {
                let found = evaluate(network, games, &[size]);
                assert_close(&found, expected, FULL_PRECISION, "a shared graph");
            });
        }
    });
}
