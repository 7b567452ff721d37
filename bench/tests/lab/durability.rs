//! No game is lost or counted twice, however a run is cut up.

use std::process::{Child, Stdio};
use std::time::Duration;

use crate::{BINARY, Lab};

const GAMES: usize = 16;
const MATCH: &str = "ab hybrid mcts --nodes 12 --hash 1 --games 16 --concurrency 1";

fn start(lab: &Lab, arguments: &str) -> Child {
    lab.program(BINARY, arguments)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

fn stored_games(lab: &Lab, folder: &str) -> usize {
    let journal = std::fs::read_to_string(lab.path(&format!("{folder}/games.jsonl")));
    journal.unwrap_or_default().matches('\n').count()
}

/// Starts a match with no end in sight, and waits until it has stored so many games.
fn under_way(lab: &Lab, folder: &str, games: usize) -> Child {
    let mut child = start(
        lab,
        &format!("{} --out {folder}", MATCH.replace("16", "1000")),
    );
    while stored_games(lab, folder) < games {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(2));
    }
    child
}

fn whole(lab: &Lab) -> Vec<String> {
    assert_eq!(lab.json(&format!("{MATCH} --out whole"))["games"], GAMES);
    lab.play_of("whole")
}

#[test]
fn a_match_is_the_same_whole_killed_or_out_of_space() {
    let lab = Lab::new();
    let whole = whole(&lab);

    let mut killed = under_way(&lab, "killed", 3);
    killed.kill().unwrap();
    killed.wait().unwrap();
    let mut interrupted = under_way(&lab, "killed", stored_games(&lab, "killed") + 2);
    lab.refuses(
        &format!("{MATCH} --out killed"),
        "another process is writing",
    );
    lab.program("sh", "-c")
        .arg(format!("kill -INT {}", interrupted.id()))
        .status()
        .unwrap();
    assert_eq!(interrupted.wait().unwrap().code(), Some(130));
    let report = lab.json(&format!("{MATCH} --out killed"));
    assert_eq!(report["games"], stored_games(&lab, "killed"));
    assert_eq!(lab.play_of("killed")[..GAMES], whole);
    assert!(!report["warnings"].to_string().contains("forfeited"));

    // A limit on file size cuts a write short and fails it, as a full disk does.
    let cramped = format!("trap '' XFSZ; ulimit -f 32; exec \"$0\" {MATCH} --out full");
    let output = lab
        .program("sh", "-c")
        .args([&cramped, BINARY])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("the same command resumes"));
    assert!((1..GAMES).contains(&stored_games(&lab, "full")) && !output.status.success());
    lab.json(&format!("{MATCH} --out full"));
    assert_eq!(
        (lab.play_of("full"), stored_games(&lab, "full")),
        (whole, GAMES)
    );
}

#[test]
fn shards_merge_into_the_whole_match() {
    let lab = Lab::new();
    for number in 1..=4 {
        assert_eq!(
            lab.json(&format!("{MATCH} --shard {number}/4 --out s{number}"))["games"],
            GAMES / 4
        );
    }
    crate::assert_warns(&lab.json("merge s1 s3 --out merged"), "still missing");
    assert_eq!(
        lab.json("merge s1 s2 s2 s3 s4 --out merged")["games"],
        GAMES
    );
    assert_eq!(
        (lab.play_of("merged"), stored_games(&lab, "merged")),
        (whole(&lab), GAMES)
    );
}

#[test]
#[ignore = "needs GNU parallel"]
fn four_shards_under_gnu_parallel_give_the_whole_match() {
    let lab = Lab::new();
    let mut parallel = lab.program("parallel", "--will-cite --quote --jobs 4");
    parallel
        .arg(BINARY)
        .args(format!("{MATCH} --out shared --shard {{}}/4 ::: 1 2 3 4").split(' '));
    assert!(parallel.output().unwrap().status.success());
    lab.json("report shared");
    assert_eq!(lab.play_of("shared"), whole(&lab));
}

#[test]
fn shards_that_start_together_share_one_measured_rate() {
    let lab = Lab::new();
    let command = "ab hybrid mcts --work 300 --hash 1 --games 4 --concurrency 1";
    let shards =
        [1, 2].map(|number| start(&lab, &format!("{command} --shard {number}/2 --out shared")));
    assert!(shards.map(|mut shard| shard.wait().unwrap().success()) == [true; 2]);
    let cost = &lab.json("report shared")["experiment"]["players"][0]["playout_cost"];
    lab.json(&format!("{command} --playout-cost {cost} --out given"));
    assert_eq!(lab.play_of("given"), lab.play_of("shared"));
    lab.refuses(
        &format!("{command} --playout-cost 99999 --out shared"),
        "playout_cost",
    );
}

#[test]
fn other_settings_or_hashes_are_neither_resumed_nor_merged() {
    let lab = Lab::new();
    lab.write("book.pgn", "1. e4 e5 *");
    let command = "ab hybrid mcts --nodes 2 --hash 1 --games 2 --book book.pgn";
    lab.json(&format!("{command} --out first"));
    let journal = lab.read("first/games.jsonl");
    lab.refuses(
        &format!("{command} --out first --each VetoMargin=7"),
        "VetoMargin",
    );
    lab.refuses(&format!("{command} --out first --seed 2"), "seed: 1, not 2");
    lab.write("book.pgn", "1. d4 d5 *");
    lab.refuses(&format!("{command} --out first"), "openings/sha256");
    lab.json(&format!("{command} --out second"));
    lab.refuses("merge first second --out merged", "different experiments");
    lab.refuses("merge second --out first", "different experiments");
    assert_eq!(lab.read("first/games.jsonl"), journal);
}
