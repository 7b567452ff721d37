//! The fast path against the exact one.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use engine_core::formats::pgn;
use engine_core::{Game, Variant};

use super::synthetic::{Generator, RAGGED, Shape, protobuf};
use super::{games, predict, stored};
use crate::isa::InstructionSet;
use crate::lc0::policy::PolicyFormat;
use crate::lc0::proto::Net;
use crate::lc0::{Backend, Drift, Network, Precision};

/// What a search can rely on.
pub const LIMIT: Drift = Drift {
    value: 0.01,
    policy: 0.02,
    top_move: 0.02,
};

/// The fast net on each instruction set, with its drift on these games.
fn drifts(path: &Path, games: &[Game]) -> Vec<(InstructionSet, Network, Drift)> {
    let load = |set, precision| Network::load_on(path, Backend::Tuned(set), precision).unwrap();
    let expected = predict(
        &load(InstructionSet::best(), Precision::Exact),
        games,
        &[32],
    );
    let sets = InstructionSet::available().filter(|&set| set != InstructionSet::Scalar);
    let drifts = sets.map(|set| {
        let network = load(set, Precision::Fast);
        let drift = Drift::between(&predict(&network, games, &[32]), &expected);
        (set, network, drift)
    });
    drifts.collect()
}

fn transformer() -> Net {
    Generator::new().transformer(Shape {
        layers: 1,
        width: 128,
        heads: 4,
        feed_forward: 144,
        ..RAGGED
    })
}

#[test]
fn narrow_nets_stay_near_the_exact_ones_and_give_the_same_bits_in_any_batch() {
    let (games, resnet) = (
        games(),
        Generator::new().resnet(48, PolicyFormat::Convolution, 1),
    );
    for (net, numbers) in [(resnet, "in 16 bits"), (transformer(), "in 8 bits")] {
        for (set, network, drift) in drifts(stored(&protobuf(&net)).path(), &games) {
            let is_narrow = match set {
                InstructionSet::Neon => false,
                InstructionSet::NeonDot => numbers == "in 8 bits",
                _ => true,
            };
            assert_eq!(
                network.description().contains(numbers),
                is_narrow,
                "{network:?}"
            );
            assert!(
                drift.is_within(Drift {
                    top_move: 0.1,
                    ..LIMIT
                }),
                "{network:?}: {drift}"
            );
            assert_eq!(
                predict(&network, &games, &[1, 5]),
                predict(&network, &games, &[23])
            );
        }
    }
}

#[test]
fn a_net_that_magnifies_errors_keeps_more_bits() {
    let mut net = transformer();
    for encoder in &mut net.weights.as_mut().unwrap().encoders {
        let queries = &mut encoder.attention.query_weights;
        (queries.lowest, queries.highest) = (300.0 * queries.lowest, 300.0 * queries.highest);
    }
    let byte_layers = |net: &Net| {
        let drifts = drifts(stored(&protobuf(net)).path(), &games());
        let (_, network, drift) = drifts.last().unwrap();
        assert!(
            drift.is_within(Drift {
                top_move: 0.1,
                ..LIMIT
            }),
            "{network:?}: {drift}"
        );
        let description = network.description();
        let (before, _) = description.split_once(" in 8 bits").unwrap_or(("0", ""));
        before
            .split(' ')
            .filter_map(|word| word.parse::<usize>().ok())
            .next_back()
            .unwrap()
    };
    assert!(byte_layers(&net) < byte_layers(&transformer()));
}

/// The trained nets that there are, and 2,000 positions of rated games.
pub fn trained_nets() -> (Vec<PathBuf>, Vec<Game>) {
    let data = env::var_os("TRIBUNE_DATA").expect("TRIBUNE_DATA must name the data folder");
    let data = Path::new(&data);
    let mut games = Vec::new();
    for raw in pgn::games(File::open(data.join("human/lichess_rated.pgn")).unwrap()) {
        let record = raw.unwrap().parse(Variant::Standard).unwrap();
        let mut game = record.start.clone();
        for &played in record.played().moves() {
            games.push(game.clone());
            game.play(played).unwrap();
        }
    }
    let games = Vec::from_iter(games.into_iter().step_by(3).take(2000));
    assert_eq!(games.len(), 2000);
    let files = ["lc0/nets", "human"]
        .into_iter()
        .flat_map(|folder| fs::read_dir(data.join(folder)).unwrap());
    let names = files.map(|file| file.unwrap().path()).filter(|path| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("maia-") || name.starts_with("meangirl-")
    });
    let nets = Vec::from_iter(names);
    assert!(nets.len() >= 5);
    (nets, games)
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn trained_nets_keep_their_top_moves_and_values() {
    let (nets, games) = trained_nets();
    for path in nets {
        for (set, _, drift) in drifts(&path, &games) {
            println!("{} on {set}: {drift}", path.file_name().unwrap().display());
            assert!(drift.is_within(LIMIT));
        }
    }
}
