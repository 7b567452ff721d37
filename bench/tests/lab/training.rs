//! `datagen` and `train`.

use std::io::Cursor;
use std::process::Stdio;

use hybrid::{Game, Limits, SearchMode, Searcher};
use nets::train::data_file::Index;
use nets::train::record::{GameRecord, MoveLabels};

use crate::{BINARY, Lab};

const DATAGEN: &str = "datagen alphabeta --eval-file classical --depth 1 --side-lines 1";

pub fn records(bytes: &[u8]) -> Vec<GameRecord> {
    let mut file = Cursor::new(bytes);
    let entries = Index::of(&mut file).unwrap().entries;
    entries
        .iter()
        .map(|entry| entry.read(&mut file).unwrap())
        .collect()
}

#[test]
fn a_tiny_run_goes_from_games_to_a_search() {
    let lab = Lab::new();
    lab.run(&format!("{DATAGEN} --games 6 --out a.data"));
    for (net, size) in [
        ("nnue", "128"),
        ("policy", "128"),
        ("resnet", "4 --blocks 1"),
    ] {
        let report = lab.run(&format!(
            "train {net} a.data --out {net} --steps 10 --batch 32 --width {size}"
        ));
        assert!(
            report.contains("with 1 held out") && report.contains("quantisation error"),
            "{report}"
        );
        assert!(lab.read(&format!("{net}/loss.html")).contains("<polyline"));
    }

    let search = |mode, option, file: &str| {
        let mut searcher = Searcher::builder().mode(mode).threads(1).build().unwrap();
        if !file.is_empty() {
            searcher
                .set_option(option, lab.path(file).to_str().unwrap())
                .unwrap();
        }
        let outcome = searcher.search(&Game::new(), Limits::nodes(100)).unwrap();
        assert!(outcome.best_move.is_some() && outcome.degraded.is_none());
        (outcome.pv, outcome.score, outcome.root_moves)
    };
    for (mode, option, file) in [
        (SearchMode::AlphaBeta, "EvalFile", "nnue/nnue.safetensors"),
        (SearchMode::Mcts, "WeightsFile", "policy/policy.safetensors"),
        (SearchMode::Hybrid, "WeightsFile", "resnet/resnet.pb.gz"),
    ] {
        assert_ne!(search(mode, option, file), search(mode, option, ""));
    }
}

#[test]
fn training_that_is_killed_and_resumed_ends_with_the_same_weights() {
    let lab = Lab::new();
    lab.run(&format!("{DATAGEN} --games 6 --out a.data"));
    for (net, steps) in [("nnue", 120), ("policy", 40)] {
        // The buffer holds a part of the data, so the run crosses refills and epochs.
        let train =
            format!("train {net} a.data --steps {steps} --batch 64 --buffer 200 --width 128");
        lab.run(&format!("{train} --out whole-{net} --threads 1"));

        let checkpoint = format!("{net}/checkpoint.safetensors");
        let written = || {
            lab.path(&checkpoint)
                .metadata()
                .and_then(|file| file.modified())
                .ok()
        };
        for _ in 0..2 {
            let before = written();
            let mut command = lab.program(
                BINARY,
                &format!("{train} --out {net} --checkpoint-every 0s"),
            );
            let mut child = command.stderr(Stdio::null()).spawn().unwrap();
            while written() == before {
                assert_eq!(child.try_wait().unwrap(), None);
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
            child.kill().unwrap();
            assert!(!child.wait().unwrap().success());
        }
        let report = lab.run(&format!("{train} --out {net} --threads 3"));
        assert!(!report.contains("from step 0 "), "{report}");
        for file in [checkpoint, format!("{net}/{net}.safetensors")] {
            assert!(
                lab.bytes(&file) == lab.bytes(&format!("whole-{file}")),
                "{file}"
            );
        }
    }
}

#[test]
fn data_is_the_same_whole_resumed_or_in_shards() {
    let lab = Lab::new();
    for (name, source) in [
        ("ab", DATAGEN),
        ("tree", "datagen self-play --playouts 8 --chess960"),
        ("policy", "datagen rollouts"),
        (
            "both",
            "datagen hybrid --nodes 60 --playouts 6 --side-lines 0",
        ),
    ] {
        lab.run(&format!("{source} --games 5 --out {name} --threads 1"));
        let whole = lab.bytes(name);

        std::fs::write(lab.path("cut"), &whole[..whole.len() / 2]).unwrap();
        lab.run(&format!("{source} --games 5 --out cut --threads 3"));
        assert!(lab.bytes("cut") == whole);

        let mut shards = Vec::new();
        for (shard, games) in [(1, 2), (1, 5), (2, 5)] {
            lab.run(&format!(
                "{source} --games {games} --shard {shard}/2 --out {name}{shard}"
            ));
        }
        shards.extend(
            [1, 2]
                .iter()
                .flat_map(|shard| records(&lab.bytes(&format!("{name}{shard}")))),
        );
        shards.sort_by_key(|game| game.number);
        assert!(shards == records(&whole));
    }
}

#[test]
fn a_run_starts_from_a_net_as_from_its_folder() {
    let lab = Lab::new();
    lab.run(&format!("{DATAGEN} --games 3 --out a.data"));
    for (net, shape) in [("nnue", "--shape layered"), ("policy", "--shape briefed")] {
        lab.run(&format!(
            "train {net} a.data {shape} --width 128 --steps 3 --out {net}"
        ));
        let file = format!("{net}/{net}.safetensors");
        for (number, start) in [net, &file].into_iter().enumerate() {
            let out = format!("{net}{number}");
            lab.run(&format!("train {net} --init {start} --steps 0 --out {out}"));
            assert!(lab.bytes(&format!("{out}/{net}.safetensors")) == lab.bytes(&file));
        }
    }
    lab.refuses(
        "train nnue a.data --out b --shape briefed",
        "is for a policy net",
    );
    lab.refuses(
        "train policy a.data --out b --shape flat --init policy/policy.safetensors",
        "its net is a briefed",
    );
    lab.refuses(
        "train nnue a.data --out b --init a.data",
        "neither a run's folder nor",
    );
    lab.refuses(
        "train nnue a.data --out b --shape flat --init nnue/nnue.safetensors",
        "its net is a layered NNUE of width 128, not an NNUE",
    );
}

#[test]
fn self_play_records_visits_and_results_and_its_noise_varies_the_games() {
    let lab = Lab::new();
    let first_visits = |noise: &str| {
        let fixed = "--playouts 30 --games 2 --random-plies 0 --temperature 0";
        lab.run(&format!(
            "datagen self-play {fixed} --noise {noise} --out {noise}"
        ));
        let games = records(&lab.bytes(noise));
        assert!(games.iter().all(|game| game.result.is_some()));
        assert!(
            matches!(&games[0].plies[0].moves, MoveLabels::Visits(visits) if visits.len() == 20)
        );
        [0, 1].map(|game| games[game].plies[0].moves.clone())
    };
    let ([quiet, again], [noisy, other]) = (first_visits("0"), first_visits("0.5"));
    assert_eq!(quiet, again);
    assert_ne!(noisy, other);
}

#[test]
fn a_pgn_is_imported_past_its_bad_games() {
    let lab = Lab::new();
    lab.write("a.pgn", "1. e4 {[%eval 0.2]} e5 1-0\n\n[Event \"x\"]\n\n1. e5 *\n\n[Event \"y\"]\n\n1. f3 e5 2. g4 Qh4# *\n");
    lab.write("empty.pgn", "");
    lab.refuses("datagen pgn empty.pgn --out a.data", "no game");
    assert!(
        lab.run("datagen pgn a.pgn --out a.data")
            .contains("a.pgn: line 5")
    );
    lab.run("datagen pgn a.pgn --out a.data");
    let games = records(&lab.bytes("a.data"));
    let summary = |game: &GameRecord| {
        (
            game.number,
            game.plies[1].value,
            game.outcome(hybrid::Color::White),
        )
    };
    let summaries: Vec<_> = games.iter().map(summary).collect();
    assert_eq!(
        summaries,
        [(0, Some(-60), Some(1.0)), (2, None, Some(-1.0))]
    );
    lab.run("train policy a.data --out net --width 128 --steps 2");
}

#[test]
fn mistakes_are_refused_and_nothing_is_overwritten() {
    let lab = Lab::new();
    lab.write("notes.txt", "my notes");
    lab.run(&format!("{DATAGEN} --games 2 --out a.data"));
    lab.run("train nnue a.data --out net --width 128 --steps 1");
    std::fs::create_dir(lab.path("mine")).unwrap();
    lab.write("mine/nnue.safetensors", "my net");
    let files = || ["notes.txt", "a.data", "net/nnue.safetensors"].map(|name| lab.bytes(name));
    let before = files();
    for (arguments, cause) in [
        (&*format!("{DATAGEN} --out notes.txt"), "not a file of"),
        (
            &format!("{DATAGEN} --out a.data --seed 2"),
            "made with seed 1, not 2",
        ),
        (
            "datagen alphabeta --eval-file notes.txt --out b",
            "cannot load notes.txt",
        ),
        (
            "datagen self-play --weights net/nnue.safetensors --out b",
            "holds a Tribune NNUE",
        ),
        ("train nnue notes.txt --out b", "cannot read notes.txt"),
        ("train nnue a.data --out mine", "exists with no checkpoint"),
        (
            "train nnue a.data --out net --init net --steps 1",
            "with init null",
        ),
        ("train nnue --out b", "name one or more files"),
        ("train nnue a.data --out b --width 100", "multiple of 128"),
        (
            "train nnue a.data --out net --width 128 --steps 2",
            "steps 1, not 2",
        ),
        (
            "train policy a.data --out b --init net",
            "its net is an NNUE",
        ),
    ] {
        lab.refuses(arguments, cause);
    }
    assert!(files() == before);
}
