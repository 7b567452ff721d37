use serde_json::json;

use crate::{BINARY, Lab, assert_warns};

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn every_figure_of_a_fastchess_match_is_reproduced() {
    let data = std::env::var("TRIBUNE_DATA").expect("TRIBUNE_DATA names the test data");
    let games = std::fs::read_to_string(format!("{data}/matches/sf1500-sf1200.pgn")).unwrap();
    let lab = Lab::new();
    lab.write("match.pgn", &games);
    let weaker = lab.json("rate match.pgn");
    assert_eq!(
        (&weaker["player"], &weaker["pentanomial"]),
        (&json!("Sf-1200"), &json!([23, 17, 44, 10, 6]))
    );

    let stronger = lab.json("rate match.pgn --player Sf-1500");
    assert_eq!(
        ["wins", "losses", "draws"].map(|key| stronger[key].clone()),
        [104, 63, 33]
    );
    assert_eq!(stronger["pentanomial"], json!([6, 10, 44, 17, 23]));
    let rounded =
        |value: &serde_json::Value, factor: f64| format!("{:.2}", factor * value.as_f64().unwrap());
    for (key, expected) in [
        ("elo", "72.25"),
        ("elo_error", "40.13"),
        ("normalised_elo", "89.67"),
        ("normalised_elo_error", "48.15"),
    ] {
        assert_eq!(rounded(&stronger[key], 1.0), expected, "{key}");
    }
    assert_eq!(rounded(&weaker["elo"], 1.0), "-72.25");
    assert_eq!(rounded(&stronger["los"], 100.0), "99.99");
    assert_eq!(rounded(&stronger["sprt"]["llr"], 1.0), "0.68");
}

#[test]
fn three_players_get_a_list_and_bad_games_are_named() {
    let game = |white: &str, black: &str, moves: &str| {
        format!("[White \"{white}\"]\n[Black \"{black}\"]\n\n{moves}\n\n")
    };
    let odd = "<script>\\\"&";
    let games = [
        game("b", odd, "1. e4 0-1"),
        game("b", "c", "1. e5 *"),
        game("c", "b", "1. d4 0-1"),
        game(odd, "c", "1. c4 1-0"),
        game(odd, "c", "1. c4 1-0"),
        game("b", "c", "1. e4 *"),
    ];
    let lab = Lab::new();
    lab.write("three.pgn", &games.concat());
    let report = lab.json("rate three.pgn --html page.html");
    let names: Vec<_> = report["rating_list"]["ratings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rating| &rating["name"])
        .collect();
    assert_eq!(names, ["<script>\"&", "b", "c"]);
    assert_eq!(report["skipped_games"], 2);
    assert_warns(&report, "duplicate games");
    let page = lab.read("page.html");
    assert!(page.contains("&#60;script&#62;&#34;&#38;") && !page.contains("<script"));

    let output = lab.program(BINARY, "rate three.pgn").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("three.pgn, line 9: illegal move e5"));
    lab.refuses("rate three.pgn --player d", "no game of d");
    lab.refuses("rate three.pgn --html three.pgn", "not an HTML page");
    lab.write("empty.pgn", "");
    lab.refuses("rate empty.pgn", "no finished game");
}
