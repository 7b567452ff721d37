//! Analysis that goes on from a file, and outcomes as serde types.

use std::fs;
use std::path::Path;

use hybrid::analysis::{Analysis, Request};
use hybrid::{Builder, Error, Game, Limits, Outcome, SearchMode, Searcher, Variant};

use crate::scripted::{favouring, game, small};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const SPANISH: &str = "e2e4 e7e5 g1f3 b8c6 f1b5";

fn analyse(builder: Builder, game: &Game, limits: Limits, path: &Path) -> Result<Analysis, Error> {
    let mut request = Request::new(limits);
    (request.session, request.candidates) = (Some(path.to_owned()), 2);
    builder.build().unwrap().analyse(game, &request)
}

/// Its answers do not depend on the embedded nets.
fn plain(mode: SearchMode) -> Builder {
    let policy = favouring(Game::new().position().parse_uci("e2e4").unwrap());
    small(mode).eval_file("classical").policy_evaluator(policy)
}

fn visits(analysis: &Analysis) -> u64 {
    analysis.candidates.iter().map(|own| own.visits).sum()
}

fn refusal(result: Result<Analysis, Error>) -> String {
    let error = result.map(|_| ()).unwrap_err();
    assert!(matches!(error, Error::Session { .. }));
    error.to_string()
}

#[test]
fn a_short_run_keeps_the_depth_the_visits_and_the_verdicts_of_a_long_one() {
    let game = game(START, SPANISH);
    for (mode, nodes) in [
        (SearchMode::Hybrid, 600),
        (SearchMode::Mcts, 600),
        (SearchMode::AlphaBeta, 60_000),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("spanish");
        let long = analyse(small(mode), &game, Limits::nodes(nodes), &path).unwrap();
        let mut depth = long.depth;
        for hash_mib in [1, 7] {
            let short = analyse(
                small(mode).hash_mib(hash_mib),
                &game,
                Limits::nodes(1),
                &path,
            )
            .unwrap();
            assert!(
                short.depth >= depth && visits(&short) >= visits(&long),
                "{mode}"
            );
            assert_eq!(short.session.as_ref().unwrap().earlier_depth, Some(depth));
            depth = short.depth;
            for known in long.candidates.iter().filter(|own| own.check.is_some()) {
                assert!(short.candidate(&known.uci).unwrap().check.is_some());
            }
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_position_on_the_main_line_starts_from_the_depth_that_it_was_searched_to() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game");
    let run = |game: &Game, depth| {
        analyse(plain(SearchMode::Hybrid), game, Limits::depth(depth), &path).unwrap()
    };
    let mut game = game(START, SPANISH);
    let first = run(&game, 11);
    game.play_uci(&first.pv.uci[0]).unwrap();
    let later = run(&game, 1);
    assert_eq!(
        (later.depth, later.session.unwrap().earlier_depth),
        (10, Some(10))
    );
    assert_eq!(run(&game, 12).depth, 12);
}

#[test]
fn later_positions_inherit_the_tree_and_the_first_one_keeps_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game");
    let run =
        |game: &Game, nodes| analyse(small(SearchMode::Mcts), game, Limits::nodes(nodes), &path);
    let first = game(START, SPANISH);
    let root = run(&first, 800).unwrap();
    let mut later = first.clone();
    later.play_uci(&root.pv.uci[0]).unwrap();
    assert!(visits(&run(&later, 300).unwrap()) >= root.candidates[0].visits + 290);
    assert!(visits(&run(&first, 2).unwrap()) >= 1090);

    let kept = fs::read(&path).unwrap();
    for other in [game(START, "d2d4"), game(START, "e2e4 e7e5")] {
        assert!(refusal(run(&other, 2)).contains("do not lead through"));
        assert_eq!(fs::read(&path).unwrap(), kept);
    }
    later.play_uci(&root.pv.uci[1]).unwrap();
    assert!(visits(&run(&game(&later.position().fen(), ""), 2).unwrap()) > 10);
    assert!(visits(&run(&later, 2).unwrap()) > 10);
    assert!(run(&first, 2).unwrap().session.unwrap().earlier_seconds > 0.0);
}

#[test]
fn a_damaged_or_foreign_file_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (path, game) = (folder.path().join("session"), Game::new());
    let run = |builder| analyse(builder, &game, Limits::nodes(20), &path);
    let hybrid = || plain(SearchMode::Hybrid);
    run(hybrid()).unwrap();
    let sound = fs::read(&path).unwrap();
    let changed = |place: usize, byte: u8| {
        let mut bytes = sound.clone();
        bytes[place] ^= byte;
        bytes
    };
    for (bytes, builder, cause) in [
        (changed(sound.len() / 2, 1), hybrid(), "checksum"),
        (sound[..sound.len() - 9].to_vec(), hybrid(), "damaged"),
        (changed(34, b'1' ^ b'2'), hybrid(), "later release"),
        (
            b"1. e4 e5 *\n".to_vec(),
            hybrid(),
            "not an analysis session",
        ),
        (
            sound.clone(),
            hybrid().eval_file("embedded"),
            "EvalFile, which was then classical",
        ),
        (
            sound.clone(),
            hybrid().weights_file("embedded"),
            "WeightsFile",
        ),
        (sound.clone(), plain(SearchMode::Mcts), "SearchMode hybrid"),
    ] {
        fs::write(&path, &bytes).unwrap();
        let error = refusal(run(builder));
        assert!(error.contains(cause), "{error}");
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
}

#[test]
fn a_session_of_version_1_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("session");
    fs::write(&path, include_bytes!("../fixtures/session-v1.bin")).unwrap();
    let game = game(START, SPANISH);
    let analysis = analyse(plain(SearchMode::Hybrid), &game, Limits::depth(1), &path).unwrap();
    assert_eq!((analysis.depth, visits(&analysis)), (10, 43));
    assert_eq!(
        analysis.candidates[1].examination.as_ref().unwrap().depth,
        10
    );
}

#[test]
fn an_outcome_reads_back_with_its_castling_and_en_passant() {
    for (fen, variant, castling) in [
        (
            "r3k2r/8/8/3pP3/8/8/1p6/R3K2R w KQkq d6 0 2",
            Variant::Standard,
            "e1g1",
        ),
        (
            "r4k1r/8/8/3pP3/8/8/8/R4K1R w HAha d6 0 2",
            Variant::Chess960,
            "f1h1",
        ),
    ] {
        let game = Game::from_variant_fen(fen, variant).unwrap();
        let mut searcher: Searcher = small(SearchMode::Hybrid).build().unwrap();
        let mut outcome = searcher.search(&game, Limits::nodes(200)).unwrap();
        // By default `serde_json` may read an `f64` a bit off.
        outcome.trust = None;
        let json = serde_json::to_string(&outcome).unwrap();
        assert!(json.contains(&format!("\"played\":\"{castling}\"")));
        assert_eq!(serde_json::from_str::<Outcome>(&json).unwrap(), outcome);
        let illegal = serde_json::from_str::<Outcome>(&json.replace("e5d6", "e5f6"));
        assert!(illegal.unwrap_err().to_string().contains("e5f6"));
    }
}
