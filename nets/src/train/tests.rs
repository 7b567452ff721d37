use std::io::Cursor;

use engine_core::formats::pgn::GameResult;
use engine_core::openings::starting_position;
use engine_core::{Position, StaticEvaluator, Variant, Wdl};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::data_file::{self, DataError, Index};
use super::record::{GameRecord, MoveLabels, Person, Ply, SideLine, sorted_moves};
use super::*;
use crate::classical::Classical;

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

fn worth(position: &Position) -> i16 {
    Classical.score(position).value() as i16
}

/// A random Chess960 game with every kind of label, from the hand-written evaluation.
pub fn game(seed: u64) -> GameRecord {
    let rng = &mut rng(seed);
    let mut game = starting_position(Variant::Chess960, seed);
    let mut record = GameRecord::unlabelled(seed, &game);
    while game.ending().is_none() && game.moves().len() < 90 {
        let (position, moves) = (*game.position(), sorted_moves(game.position()));
        let values: Vec<_> = moves
            .iter()
            .map(|&played| -worth(&position.after(played)))
            .collect();
        let best = (0..moves.len()).max_by_key(|&at| values[at]).unwrap();
        let (mut line, mut end) = (SideLine::new(), position);
        while let Some(&played) = end.move_list().choose(rng).filter(|_| line.len() < 5) {
            end.play(played);
            line.push((played, (!end.is_check()).then(|| worth(&end))));
        }
        let played = *moves.choose(rng).unwrap();
        record.plies.push(Ply {
            played,
            value: Some(worth(&position)),
            best: Some(moves[best]),
            moves: match rng.random_range(0..4) {
                0 => MoveLabels::None,
                1 => MoveLabels::Visits((0..moves.len()).map(|at| u16::from(at == best)).collect()),
                _ => MoveLabels::Values(values),
            },
            side_lines: vec![line],
            person: seed
                .is_multiple_of(2)
                .then(|| Person::new(1500, Wdl::from_value(worth(&position).into()))),
        });
        game.play(played).unwrap();
    }
    record.result = seed.is_multiple_of(2).then_some(GameResult::Draw);
    record
}

pub fn examples<L: Learner>(seeds: std::ops::Range<u64>) -> Vec<L::Example> {
    let mut examples = Vec::new();
    seeds.for_each(|seed| L::examples(&game(seed), 0.1, &mut rng(seed), &mut examples));
    examples
}

fn file(games: &[GameRecord]) -> Vec<u8> {
    let mut bytes = data_file::header("{}");
    bytes.extend(games.iter().flat_map(data_file::encode));
    bytes
}

fn read(bytes: &[u8]) -> Result<Vec<GameRecord>, DataError> {
    let mut file = Cursor::new(bytes);
    let index = Index::of(&mut file)?;
    index
        .entries
        .iter()
        .map(|entry| entry.read(&mut file))
        .collect()
}

#[test]
fn a_file_cut_short_loses_only_its_last_record() {
    let games = [game(1), game(2), game(3)];
    let (whole, two) = (file(&games), file(&games[..2]).len());
    assert_eq!(read(&whole).unwrap(), games);
    assert_eq!(
        read(&[&whole[..two], &[0; 4096]].concat()).unwrap(),
        games[..2]
    );
    for length in (two..two + 20).chain([whole.len() - 1]) {
        assert_eq!(read(&whole[..length]).unwrap(), games[..2]);
    }
}

#[test]
fn damage_anywhere_in_a_file_is_noticed() {
    let (whole, rng) = (file(&[game(1), game(2)]), &mut rng(0));
    for at in (0..60).chain((60..whole.len()).step_by(37)) {
        let mut damaged = whole.clone();
        damaged[at] ^= 1 << rng.random_range(0..8);
        assert!(read(&damaged).is_err(), "byte {at}");
    }
    assert!(matches!(
        read(b"[Event \"?\"]\n1. e4"),
        Err(DataError::Foreign)
    ));
    assert!(matches!(
        read(b"TRIBDATA\x02\0\0\0"),
        Err(DataError::Version(2))
    ));
}

/// Each input is tried as a bare record too, since no damage would get past a file's checksums.
#[test]
fn fuzz_training_data() {
    let mut source = game(4);
    source.plies.truncate(6);
    let rng = &mut rng(0);
    engine_core::fuzz_target!(&[source.encode(), file(&[source])], |bytes| {
        let games = read(bytes).into_iter().flatten();
        let games: Vec<_> = games.chain(GameRecord::decode(bytes)).collect();
        for game in &games {
            let mut runs = Vec::new();
            NnueLearner::examples(game, 0.5, rng, &mut runs);
            runs.iter().flat_map(|run| run.samples()).for_each(drop);
            SparseLearner::examples(game, 0.5, rng, &mut Vec::new());
            HumanLearner::examples(game, 0.5, rng, &mut Vec::new());
        }
        !games.is_empty()
    });
}

#[test]
fn fuzz_own_nets() {
    let samples = [
        NnueLearner::flat(128, &mut rng(0)).unwrap().export(),
        NnueLearner::layered(128, &mut rng(0)).unwrap().export(),
        SparseLearner::new(128, crate::Device::Cpu, &mut rng(0))
            .unwrap()
            .export(),
        SparseLearner::briefed(128, crate::Device::Cpu, &mut rng(0))
            .unwrap()
            .export(),
        HumanLearner::new(256, crate::Device::Cpu, &mut rng(0))
            .unwrap()
            .export(),
    ];
    let originals = engine_core::fuzz::Originals(samples.map(Result::unwrap).into());
    let start = [*engine_core::Game::new().position()];
    engine_core::fuzz_target!(&originals.samples(), |patch| {
        let bytes = &originals.patched(patch);
        let nnue =
            crate::nnue::Network::from_bytes(bytes).map(|net| net.evaluator().score(&start[0]));
        let case = (&start[..], start[0].move_list().to_vec());
        let sparse = crate::sparse::Network::from_bytes(bytes)
            .map(|net| graph::predict(&net, [case.clone()].into_iter()));
        let human = crate::human::Network::from_bytes(bytes)
            .map(|net| graph::predict(&net.at(1500), [case].into_iter()));
        nnue.is_ok() || sparse.is_ok() || human.is_ok()
    });
}

#[test]
fn a_briefed_net_starts_as_the_plain_one_that_it_is_made_from() {
    let examples = examples::<SparseLearner>(0..4);
    let mut plain = SparseLearner::new(128, crate::Device::Cpu, &mut rng(0)).unwrap();
    let mut briefed = SparseLearner::briefed(128, crate::Device::Cpu, &mut rng(1)).unwrap();
    let file = plain.export().unwrap();
    let [plain, briefed] = [&mut plain, &mut briefed].map(|learner| {
        learner.import(&file).unwrap();
        let before = learner.run(&examples, None).unwrap();
        (before, learner.export().unwrap())
    });
    assert_eq!(plain.0, briefed.0);
    assert_eq!(StoredNet::of(&briefed.1).unwrap(), StoredNet::Briefed(128));
}

#[test]
fn a_value_with_no_move_to_learn_teaches_both_nets_even_before_a_capture() {
    let mut game = engine_core::Game::new();
    let mut record = GameRecord::unlabelled(0, &game);
    game.play_uci("e2e4 d7d5 e4d5 d8d5").unwrap();
    record.plies.extend(game.moves().iter().map(|&played| Ply {
        value: Some(90),
        ..Ply::unlabelled(played)
    }));
    let (mut runs, mut examples) = (Vec::new(), Vec::new());
    NnueLearner::examples(&record, 0.0, &mut rng(0), &mut runs);
    SparseLearner::examples(&record, 0.0, &mut rng(0), &mut examples);
    // A run has no place for the position that it starts from.
    assert_eq!((NnueLearner::positions(&runs[0]), examples.len()), (3, 4));
}

/// Trains briefly, and returns how far the exported net is from the floats.
fn learn_and_export<L: Learner>(mut learner: L, games: u64, steps: u64, rate: f32) -> Disagreement {
    let examples = examples::<L>(0..games);
    let before = learner.run(&examples, None).unwrap();
    for number in 1..=steps {
        learner.run(&examples, Some(Step { number, rate })).unwrap();
    }
    let after = learner.run(&examples, None).unwrap();
    assert!(after.value < 0.7 * before.value, "{before:?} {after:?}");
    assert!(after.policy <= 0.9 * before.policy, "{before:?} {after:?}");

    let exported = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&exported, learner.export().unwrap()).unwrap();
    learner.disagreement(&examples, exported.path()).unwrap()
}

#[test]
fn the_nnue_learns_and_its_integers_agree_with_its_floats() {
    let gap = learn_and_export(NnueLearner::flat(128, &mut rng(0)).unwrap(), 4, 30, 0.002);
    assert!(gap.mean < 3.0 && gap.greatest < 15.0, "{gap:?}");
    let gap = learn_and_export(
        NnueLearner::layered(256, &mut rng(0)).unwrap(),
        4,
        30,
        0.002,
    );
    assert!(gap.mean < 1.0 && gap.greatest < 3.0, "{gap:?}");
}

fn assert_import_undoes_export<L: Learner>(new: impl Fn(&mut ChaCha8Rng) -> Result<L, TrainError>) {
    let [mut trained, mut fresh] = [0, 1].map(|seed| new(&mut rng(seed)).unwrap());
    let step = Some(Step {
        number: 1,
        rate: 0.02,
    });
    trained.run(&examples::<L>(0..2), step).unwrap();
    let file = trained.export().unwrap();
    assert!(fresh.export().unwrap() != file);
    fresh.import(&file).unwrap();
    assert!(fresh.export().unwrap() == file);
}

#[test]
fn a_net_comes_back_whole_from_its_file() {
    assert_import_undoes_export(|rng| NnueLearner::flat(128, rng));
    assert_import_undoes_export(|rng| NnueLearner::layered(128, rng));
    assert_import_undoes_export(|rng| HumanLearner::new(256, crate::Device::Cpu, rng));
    assert_import_undoes_export(|rng| SparseLearner::new(128, crate::Device::Cpu, rng));
    assert_import_undoes_export(|rng| SparseLearner::briefed(128, crate::Device::Cpu, rng));
}

#[test]
fn a_widened_net_at_first_gives_the_narrow_one_s_answers() {
    let [mut narrow, mut wide] = [128, 384].map(|width| {
        SparseLearner::new(width, crate::Device::Cpu, &mut rng(width as u64)).unwrap()
    });
    let file = narrow.export().unwrap();
    wide.import(&file).unwrap();
    let start = engine_core::Position::default();
    let [before, after] = [file, wide.export().unwrap()].map(|file| {
        let net = crate::sparse::Network::from_bytes(&file).unwrap();
        let case = (std::slice::from_ref(&start), start.move_list().to_vec());
        super::graph::predict(&net, [case].into_iter()).unwrap()
    });
    assert_eq!(before, after);
}

#[test]
fn a_flat_nnue_gives_the_same_integers_on_every_instruction_set() {
    let file = NnueLearner::flat(384, &mut rng(0)).unwrap().export();
    crate::embedded::tests::assert_same_everywhere(
        &crate::nnue::Network::from_bytes(&file.unwrap()).unwrap(),
    );
}

#[test]
fn the_sparse_net_learns_and_its_integers_agree_with_its_floats() {
    let learner = SparseLearner::new(256, crate::Device::Cpu, &mut rng(0)).unwrap();
    let gap = learn_and_export(learner, 2, 15, 0.003);
    assert!(gap.mean < 0.003 && gap.greatest < 0.03, "{gap:?}");
}

#[test]
fn a_briefed_net_learns_and_its_integers_agree_with_its_floats() {
    let learner = SparseLearner::briefed(256, crate::Device::Cpu, &mut rng(0)).unwrap();
    let gap = learn_and_export(learner, 2, 15, 0.003);
    assert!(gap.mean < 0.003 && gap.greatest < 0.03, "{gap:?}");
}

#[test]
fn the_model_of_people_learns_and_its_integers_agree_with_its_floats() {
    let learner = HumanLearner::new(256, crate::Device::Cpu, &mut rng(0)).unwrap();
    let gap = learn_and_export(learner, 2, 15, 0.003);
    assert!(gap.mean < 0.003 && gap.greatest < 0.03, "{gap:?}");
}

#[test]
fn the_resnet_learns_and_the_tuned_kernels_agree_with_its_graph() {
    let learner = ResnetLearner::new(8, 1, crate::Device::Cpu, &mut rng(0)).unwrap();
    let gap = learn_and_export(learner, 1, 15, 0.01);
    assert!(gap.greatest < 0.002, "{gap:?}");
}
