//! Holds every back end to the outputs of Lc0 itself.

use std::path::{Path, PathBuf};
use std::{env, fs};

use engine_core::{Game, Variant};
use serde_json::Value;

use super::{
    FULL_PRECISION, Outputs, Tolerance, assert_close, evaluate, games, load, synthetic,
    tuned_backends,
};
use crate::Device;
use crate::lc0::{Backend, Network, Precision, file};

const REFERENCE_NETS: usize = 21;

fn folder() -> PathBuf {
    Path::new(&env::var_os("TRIBUNE_DATA").expect("TRIBUNE_DATA must name the data folder"))
        .join("lc0")
}

fn record(line: &str) -> (Game, Outputs) {
    let record: Value = serde_json::from_str(line).unwrap();
    let variant = if record["chess960"] == true {
        Variant::Chess960
    } else {
        Variant::Standard
    };
    let mut game = Game::from_variant_fen(record["fen"].as_str().unwrap(), variant).unwrap();
    for played in record["moves"].as_array().unwrap() {
        game.play_uci(played.as_str().unwrap()).unwrap();
    }
    let number = |value: &Value| value.as_f64().unwrap() as f32;
    let moves = game.position().move_list();
    assert_eq!(moves.len(), record["policy"].as_object().unwrap().len());
    let mut probabilities = vec![number(&record["q"]), number(&record["d"])];
    probabilities.extend(
        moves
            .iter()
            .map(|played| number(&record["policy"][played.to_uci(variant)])),
    );
    (
        game,
        Outputs {
            probabilities,
            moves_left: number(&record["m"]),
        },
    )
}

/// Checks every net once for each list of batch sizes.
pub fn check(backend: Backend, precision: Precision, batchings: &[&[usize]], tolerance: Tolerance) {
    let files: Vec<_> = fs::read_dir(folder().join("golden")).unwrap().collect();
    assert_eq!(files.len(), REFERENCE_NETS);
    let mut largest = [0.0_f32; 2];
    for file in files {
        let path = file.unwrap().path();
        let name = path.file_stem().unwrap().display();
        let (games, expected): (Vec<_>, Vec<_>) = fs::read_to_string(&path)
            .unwrap()
            .lines()
            .map(record)
            .unzip();
        assert_eq!(games.len(), 50);
        let network = Network::load_on(
            &folder().join(format!("nets/{name}.pb.gz")),
            backend,
            precision,
        );
        let network = network.unwrap_or_else(|error| panic!("{name}: {error}"));
        for sizes in batchings {
            let what = format!("{name} on {backend} in batches of {sizes:?}");
            let found = assert_close(
                &evaluate(&network, &games, sizes),
                &expected,
                tolerance,
                &what,
            );
            largest = [0, 1].map(|kind| largest[kind].max(found[kind]));
        }
    }
    println!(
        "{backend}, {precision:?}: off by up to {:.1e} in a probability, {:.1e} in moves left",
        largest[0], largest[1]
    );
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn the_tuned_kernels_match_lc0() {
    for backend in tuned_backends() {
        check(
            backend,
            Precision::Exact,
            &[&[1], &[2, 3, 5, 8, 32], &[50]],
            FULL_PRECISION,
        );
    }
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn the_plain_graph_matches_lc0() {
    check(
        Backend::Graph,
        Precision::Exact,
        &[&[1, 2, 7, 40]],
        FULL_PRECISION,
    );
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn a_text_copy_gives_the_same_outputs() {
    let path = folder().join("nets/classical-bn.pb.gz");
    let copy = synthetic::text(&file::read(&path, file::MAX_BYTES).unwrap());
    let outputs = |network: Network| evaluate(&network, &games(), &[8]);
    assert_eq!(
        outputs(load(copy.as_bytes()).unwrap()),
        outputs(Network::load(&path, Device::Cpu, Precision::Exact).unwrap())
    );
}
