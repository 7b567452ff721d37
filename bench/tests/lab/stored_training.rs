//! Version 1 of the data, checkpoint and net formats, which every release must read.
//!
//! A net or checkpoint runs to megabytes, so the fixtures keep the header that version 1 wrote,
//! and the numbers after it are made up here.

use engine_core::{Game, Leaf, PolicyValueEvaluator};
use nets::isa::InstructionSet;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::Lab;
use crate::training::records;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/tests/fixtures/training-v1/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn restore(lab: &Lab, header: &str, name: &str) {
    let header = fixture(header);
    let layout: Value = serde_json::from_slice(&header).unwrap();
    let tensors = layout.as_object().unwrap().values();
    let mut tensors: Vec<_> = tensors
        .filter(|tensor| tensor["dtype"].is_string())
        .collect();
    tensors.sort_by_key(|tensor| tensor["data_offsets"][0].as_u64());
    let (mut bytes, mut state) = (
        [&(header.len() as u64).to_le_bytes()[..], &header].concat(),
        1_u32,
    );
    for tensor in tensors {
        let shape = tensor["shape"].as_array().unwrap().iter();
        for _ in 0..shape.map(|size| size.as_u64().unwrap()).product() {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let small = (state >> 26) as i16 - 30;
            match tensor["dtype"].as_str().unwrap() {
                "I8" => bytes.push(small as u8),
                "I16" => bytes.extend(small.to_le_bytes()),
                "I32" => bytes.extend(i32::from(small).to_le_bytes()),
                _ => bytes.extend((f32::from(small) / 512.0).to_le_bytes()),
            }
        }
    }
    std::fs::create_dir_all(lab.path(name).parent().unwrap()).unwrap();
    std::fs::write(lab.path(name), bytes).unwrap();
}

fn digest(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))[..16].to_owned()
}

/// A net's outputs along the games of the data fixture.
fn outputs(lab: &Lab, name: &str) -> String {
    let games = records(&fixture("games.data"));
    let positions = games
        .iter()
        .flat_map(|game| game.replay())
        .map(|(position, _)| position);
    let lines: Vec<String> = if name.contains("nnue") {
        let net = nets::nnue::Network::load(&lab.path(name)).unwrap();
        let mut evaluator = net.evaluator_for(InstructionSet::best());
        let outputs = positions.map(|position| evaluator.output(&position));
        outputs
            .map(|output| format!("{} {}", output.psqt, output.positional))
            .collect()
    } else {
        let session = match nets::human::Network::load(&lab.path(name)).unwrap() {
            Some(net) => net.at(1400).session(),
            None => nets::sparse::Network::load(&lab.path(name))
                .unwrap()
                .unaided()
                .session(),
        };
        let (mut session, mut history) = (session.unwrap(), Vec::new());
        let predictions = positions.map(|position| {
            history.push(position);
            let moves = nets::train::record::sorted_moves(&position);
            session
                .submit(Leaf::new(&history, &[], &moves).as_slice())
                .unwrap();
            let prediction = session.collect().unwrap().remove(0);
            format!("{:?} {:?}", prediction.wdl.q(), prediction.logits)
        });
        predictions.collect()
    };
    digest(&lines.join("\n"))
}

#[test]
fn version_1_data_is_read_whole() {
    let describe = |name| {
        let mut text = String::new();
        for game in records(&fixture(name)) {
            text += &format!(
                "{} {:?}",
                game.number,
                game.outcome(Game::new().position().turn())
            );
            for (position, ply) in game.replay() {
                let labels = (ply.played, ply.value, ply.best, &ply.moves, &ply.side_lines);
                text += &format!("{} {labels:?}", position.fen());
                text.extend(
                    ply.person
                        .map(|person| format!("{} {:?}", person.rating, person.chances())),
                );
            }
        }
        digest(&text)
    };
    assert_eq!(
        ["games.data", "self-play.data", "people.data"].map(describe),
        ["baca2af1bead3007", "4bfd91199aa2faae", "ee7d6f092b9a534b"]
    );
}

#[test]
fn version_1_nets_give_the_same_outputs() {
    let lab = Lab::new();
    let outputs = ["nnue", "policy", "layered-nnue", "human"].map(|net| {
        restore(&lab, &format!("{net}.json"), net);
        outputs(&lab, net)
    });
    assert_eq!(
        outputs,
        [
            "70da52c406e2b4ef",
            "f9525cf6d196e4b2",
            "979f46e8b101bf4a",
            "81e944264114858b"
        ]
    );
}

#[test]
fn version_1_checkpoints_resume_and_hold_the_same_nets() {
    let lab = Lab::new();
    std::fs::write(lab.path("games.data"), fixture("games.data")).unwrap();
    let settings = "games.data --width 128 --steps 2 --batch 16 --learning-rate 0.001";
    let outputs = [
        ("nnue", "nnue", ""),
        ("policy", "policy", ""),
        ("layered-nnue", "nnue", "--shape layered"),
    ]
    .map(|(run, net, shape)| {
        let checkpoint = format!("{run}/checkpoint.safetensors");
        restore(&lab, &format!("{run}-checkpoint.json"), &checkpoint);
        let report = lab.run(&format!("train {net} {settings} --out {run} {shape}"));
        assert!(report.contains("from step 2 of 2"), "{report}");
        outputs(&lab, &format!("{run}/{net}.safetensors"))
    });
    assert_eq!(
        outputs,
        ["77d353365b1d77f4", "027f5666711ebe13", "931aae2d3ba46c62"]
    );
}

/// Its values are not pinned, since they follow the embedded NNUE.
#[test]
fn version_1_of_a_briefed_net_loads_and_its_checkpoint_resumes() {
    let lab = Lab::new();
    restore(&lab, "briefed.json", "net");
    let net = nets::sparse::Network::load(&lab.path("net")).unwrap();
    assert_eq!(net.description(), "Tribune briefed net 128");

    std::fs::write(lab.path("games.data"), fixture("games.data")).unwrap();
    restore(
        &lab,
        "briefed-checkpoint.json",
        "run/checkpoint.safetensors",
    );
    let settings = "--shape briefed --width 128 --steps 2 --batch 16 --learning-rate 0.001";
    let report = lab.run(&format!("train policy games.data {settings} --out run"));
    assert!(report.contains("from step 2 of 2"), "{report}");
}
