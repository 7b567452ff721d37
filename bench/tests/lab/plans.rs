//! A report says which of the planned games are missing.

use serde_json::{Value, json};

use crate::{Lab, assert_warns};

const MATCH: &str = "ab alphabeta mcts --nodes 2 --hash 1 --concurrency 1";

fn counts(report: &Value) -> Value {
    json!([
        report["games"],
        report["planned_games"],
        report["missing_games"]
    ])
}

fn keep_first_games(lab: &Lab, journal: &str, games: usize) {
    let lines = lab.read(journal);
    lab.write(
        journal,
        &String::from_iter(lines.split_inclusive('\n').take(games)),
    );
}

#[test]
fn the_last_games_are_missed_until_they_are_played() {
    let lab = Lab::new();
    lab.run(&format!("{MATCH} --games 6 --out run"));
    keep_first_games(&lab, "run/games.jsonl", 2);
    let report = lab.json("report run");
    assert_warns(&report, "missing from the 6 planned: 4");
    assert_eq!(counts(&report), json!([2, 6, 4]));
    assert!(lab.read("run/report.html").contains("2 of 6 games"));

    let run = |games| lab.json(&format!("{MATCH} --games {games} --out run"));
    assert_eq!(counts(&run(4)), json!([4, 6, 2]));
    let extended = run(8);
    assert_eq!(counts(&extended), json!([8, 8, 0]));
    assert!(!extended["warnings"].to_string().contains("missing"));
}

#[test]
fn the_last_shard_is_missed_in_a_shared_folder_and_in_a_merged_one() {
    let lab = Lab::new();
    for (shard, folder) in [(1, "shared"), (2, "shared"), (3, "apart")] {
        lab.run(&format!(
            "{MATCH} --games 6 --shard {shard}/3 --out {folder}"
        ));
    }
    for command in ["report shared", "merge shared --out all", "report all"] {
        let report = lab.json(command);
        assert_warns(&report, "unfinished shards: 3/3 lacks 2\"");
        assert_eq!(counts(&report), json!([4, 6, 2]));
    }
    assert_eq!(counts(&lab.json("merge apart --out all")), json!([6, 6, 0]));
}

#[test]
fn a_test_is_unfinished_until_its_verdict_and_a_tuning_until_its_end() {
    let lab = Lab::new();
    let report = lab.json("ab alphabeta,odds=100 alphabeta --nodes 10 --hash 1 --sprt 200,400 --sprt-model logistic --concurrency 1 --out test");
    assert_eq!(report["missing_games"], 0);
    assert!(!report["warnings"].to_string().contains("unfinished"));
    keep_first_games(&lab, "test/games.jsonl", 0);
    assert_warns(&lab.json("report test"), "not reached a verdict");

    lab.run("tune --spsa tree_share --nodes 2 --hash 1 --games 4 --pairs 1 --out tuning");
    keep_first_games(&lab, "tuning/games.jsonl", 2);
    assert_warns(&lab.json("report tuning"), "missing from the 4 planned: 2");
}

#[test]
fn a_folder_without_a_plan_resumes_and_gets_one() {
    let lab = Lab::new();
    lab.run(&format!("{MATCH} --games 2 --out run"));
    std::fs::remove_file(lab.path("run/plan.json")).unwrap();
    assert_eq!(counts(&lab.json("report run")), json!([2, null, 0]));
    let resumed = lab.json(&format!("{MATCH} --games 4 --out run"));
    assert_eq!(counts(&resumed), json!([4, 4, 0]));
}

#[test]
fn a_plan_of_version_1_opens() {
    let lab = Lab::new();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
    for (folder, name) in [
        ("experiment-v1", "experiment.json"),
        ("experiment-v1", "games.jsonl"),
        ("plan-v1", "plan-1-of-2.json"),
    ] {
        std::fs::copy(format!("{fixtures}/{folder}/{name}"), lab.path(name)).unwrap();
    }
    assert_warns(&lab.json("report ."), "shards: 2/2 lacks 2");
}
