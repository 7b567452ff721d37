//! No two outputs of one analysis disagree about a move, in positions from real games.

use std::fs;
use std::path::Path;

use engine_core::formats::pgn::{self, PgnGame, Ply};
use hybrid::{Game, Variant};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::{printed, tribune};

/// Morphy at the opera, Anderssen against Kieseritzky, and Réti against Tartakower.
const GAMES: &str = "\
1.e4 e5 2.Nf3 d6 3.d4 Bg4 4.dxe5 Bxf3 5.Qxf3 dxe5 6.Bc4 Nf6 7.Qb3 Qe7 8.Nc3 c6 9.Bg5 b5 10.Nxb5 cxb5
11.Bxb5+ Nbd7 12.O-O-O Rd8 13.Rxd7 Rxd7 14.Rd1 Qe6 15.Bxd7+ Nxd7 16.Qb8+ Nxb8 17.Rd8# 1-0

1.e4 e5 2.f4 exf4 3.Bc4 Qh4+ 4.Kf1 b5 5.Bxb5 Nf6 6.Nf3 Qh6 7.d3 Nh5 8.Nh4 Qg5 9.Nf5 c6 10.g4 Nf6
11.Rg1 cxb5 12.h4 Qg6 13.h5 Qg5 14.Qf3 Ng8 15.Bxf4 Qf6 16.Nc3 Bc5 17.Nd5 Qxb2 18.Bd6 Bxg1
19.e5 Qxa1+ 20.Ke2 Na6 21.Nxg7+ Kd8 22.Qf6+ Nxf6 23.Be7# 1-0

1.e4 c6 2.d4 d5 3.Nc3 dxe4 4.Nxe4 Nf6 5.Qd3 e5 6.dxe5 Qa5+ 7.Bd2 Qxe5 8.O-O-O Nxe4 9.Qd8+ Kxd8
10.Bg5+ Kc7 11.Bd8# 1-0
";
const MODES: [&str; 3] = ["hybrid", "alphabeta", "mcts"];
/// `VetoMargin`, which widens beyond a lead of a pawn.
const MARGIN: i64 = 60;
const MATE: i64 = 1_000_000;

pub fn games(text: &str) -> Vec<PgnGame> {
    let raw = pgn::games(text.as_bytes()).map(Result::unwrap);
    raw.map(|raw| raw.parse(Variant::Standard).unwrap())
        .collect()
}

/// Centipawns, with mates beyond them all.
fn worth(score: &Value) -> i64 {
    match score["mate"].as_i64() {
        Some(moves) => moves.signum() * MATE - moves,
        None => score["cp"].as_i64().unwrap(),
    }
}

fn written(score: &Value) -> String {
    match (score["mate"].as_i64(), worth(score)) {
        (Some(moves), _) => format!("#{moves}"),
        (None, 0) => "0.00".to_owned(),
        (None, centipawns) => format!("{:+.2}", centipawns as f64 / 100.0),
    }
}

fn read(score: &str) -> i64 {
    match score.strip_prefix('#') {
        Some(moves) => worth(&serde_json::json!({"mate": moves.parse::<i64>().unwrap()})),
        None => (score.parse::<f64>().unwrap() * 100.0).round() as i64,
    }
}

fn chances(wdl: &Value) -> String {
    let percent = |key: &str| (wdl[key].as_f64().unwrap() as f32 * 100.0).round() as i32;
    let (win, loss) = (percent("win"), percent("loss").min(100 - percent("win")));
    format!("{win}/{}/{loss}", 100 - win - loss)
}

fn list(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

fn text(string: &Value) -> &str {
    string.as_str().unwrap()
}

fn assert_stops_with_the_game(game: &Game, line: &Value) {
    let mut game = game.clone();
    for uci in list(&line["uci"]) {
        assert_eq!(game.ending(), None, "{line}");
        game.play_uci(text(uci)).unwrap();
    }
}

/// The records agree among themselves, and with what is said of the position.
fn check_records(game: &Game, json: &Value, margin: i64) {
    let candidates = list(&json["candidates"]);
    let chosen = &candidates[0];
    assert_eq!(chosen["uci"], json["best_move"]);
    assert_eq!(chosen["wdl"], json["wdl"]);
    assert_stops_with_the_game(game, &json["pv"]);
    let examined = || {
        candidates
            .iter()
            .filter(|own| !own["examination"].is_null())
    };
    let scores = examined().map(|own| worth(&own["examination"]["score"]));
    let Some(best) = scores.max() else {
        assert!(json["alphabeta_move"].is_null());
        return;
    };
    assert_eq!(chosen["examination"]["score"], json["score"]);
    assert_eq!(chosen["examination"]["line"], json["pv"]);
    assert!(worth(&json["score"]) == best || text(&json["summary"]).contains("within its margin"));

    let bar = (!json["bar"].is_null()).then(|| worth(&json["bar"]));
    assert!(bar.is_none_or(|bar| bar <= best - MARGIN));
    assert!(best.abs() > 100 || bar == Some(best - margin), "{json}");
    let falls_short = |score: &Value| bar.is_some_and(|bar| worth(score) < bar);
    let lead =
        |own: &Value| own["wdl"]["win"].as_f64().unwrap() - own["wdl"]["loss"].as_f64().unwrap();
    for own in candidates {
        let is_bad = matches!(text(&own["standing"]), "vetoed" | "refuted");
        assert!(is_bad || own["refutation"].is_null(), "{own}");
        let found = &own["examination"];
        if found.is_null() {
            let most = &own["check"]["at_most"];
            assert_eq!(is_bad, !most.is_null() && falls_short(most), "{own}");
            assert!(own["wdl"].is_null(), "{own}");
            continue;
        }
        assert_eq!(is_bad, falls_short(&found["score"]), "{own}");
        assert!(!is_bad || lead(own) <= lead(chosen), "{own}");
        if let Some(loss) = found["loss_cp"].as_i64() {
            assert_eq!(loss, best - worth(&found["score"]), "{own}");
        }
        assert_stops_with_the_game(game, &found["line"]);
        if is_bad {
            assert_eq!(
                list(&own["refutation"]["uci"]),
                &list(&found["line"]["uci"])[1..]
            );
        }
    }

    for why in [&json["why"]].into_iter().chain(list(&json["also_why"])) {
        let Some(own) = candidates.iter().find(|own| own["uci"] == why["uci"]) else {
            continue;
        };
        let (answer, found) = (text(&why["answer"]), &own["examination"]);
        let refutations = list(&why["refutations"]);
        assert!(answer.contains(&format!("({}", written(&found["score"]))));
        assert!(answer.contains(&format!("At depth {}, ", found["depth"])));
        assert_eq!(
            answer.starts_with("Nothing refutes"),
            own["standing"] == "open"
        );
        assert_eq!(answer.contains("vetoed"), own["standing"] == "vetoed");
        assert_eq!(
            refutations.first(),
            Some(found).filter(|_| !own["refutation"].is_null())
        );
        assert!(
            refutations.iter().all(|each| falls_short(&each["score"])),
            "{why}"
        );
    }
}

fn check_table(json: &Value, table: &str) {
    let position = format!(
        ": {} (W/D/L {})\n",
        written(&json["score"]),
        chances(&json["wdl"])
    );
    assert!(table.contains(&position), "{position}");
    for own in list(&json["candidates"]) {
        let mut rows = table.lines().skip(4).take_while(|row| !row.is_empty());
        let row = rows.find(|row| row.starts_with(&format!("{} ", text(&own["san"]))));
        let found = &own["examination"];
        assert!(row.is_none_or(|row| row.contains(text(&own["standing"]))));
        if !found.is_null() {
            let cells: Vec<&str> = row.unwrap().split_whitespace().collect();
            let depth = found["depth"].to_string();
            assert_eq!(
                cells[1..4],
                [written(&found["score"]), chances(&own["wdl"]), depth]
            );
        }
    }
}

fn check_picture(json: &Value, picture: &str) {
    let root_moves = list(&json["tree"]["nodes"]).iter().enumerate();
    for (index, node) in root_moves.filter(|(_, node)| node["parent"] == 0) {
        let mut candidates = list(&json["candidates"]).iter();
        let own = candidates.find(|own| own["san"] == node["san"]).unwrap();
        assert_eq!(node["vetoed"], own["standing"] == "vetoed", "{own}");
        let drawn = picture
            .lines()
            .find(|line| line.contains(&format!(" n0_{index} [label")));
        let found = &own["examination"];
        if !found.is_null() {
            let (score, depth) = (written(&found["score"]), &found["depth"]);
            let record = format!("{score} at depth {depth}: {}", text(&own["standing"]));
            assert!(drawn.unwrap().contains(&record), "{drawn:?} {record}");
            assert_eq!(node["refutation"], own["refutation"]);
        }
    }
}

fn check_positions(games: &[PgnGame], rounds: usize) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let folder = tempfile::tempdir().unwrap();
    let mut refutations = 0;
    for round in 0..rounds {
        let plies = &games.choose(&mut random).unwrap().main_line.plies;
        let (past, future) = plies.split_at(random.random_range(0..plies.len()));
        let mut game = Game::new();
        past.iter().for_each(|ply| game.play(ply.played).unwrap());
        if game.ending().is_some() {
            continue;
        }
        let moves: Vec<String> = past
            .iter()
            .map(|ply| ply.played.to_uci(game.variant()))
            .collect();
        let mode = MODES[[0, 1, 0, 2, 0][round % 5]];
        let nodes = if mode == "alphabeta" { 20_000 } else { 150 };
        let mut flags = format!("--search-mode {mode} --nodes {nodes}");
        if mode != "alphabeta" {
            flags += " --tree t.dot --min-visits 1";
        }
        if round % 7 == 4 {
            flags += " --preset published";
        }
        if round % 3 == 0 {
            let other = *game.position().move_list().choose(&mut random).unwrap();
            let [played, other] = [future[0].played, other].map(|own| own.to_uci(game.variant()));
            flags += &format!(" --why {played} --why {other}");
        }
        let run = |flags: &str| {
            printed(&tribune(folder.path(), "analyse", &moves.join(" "), flags)).to_owned()
        };
        let table = run(&flags);
        println!("analyse '{}' {flags}\n{table}", moves.join(" "));
        let json: Value = serde_json::from_str(&run(&format!("{flags} --json"))).unwrap();
        check_records(&game, &json, MARGIN);
        check_table(&json, &table);
        if mode != "alphabeta" {
            check_picture(
                &json,
                &fs::read_to_string(folder.path().join("t.dot")).unwrap(),
            );
        }
        if json["why"].is_null() {
            // On the clock, the examination is shallower than the search.
            let timed = run(&format!("--search-mode {mode} --movetime 40 --json"));
            let timed: Value = serde_json::from_str(&timed).unwrap();
            // Trust widens the margin, and here it follows the work that each search got done.
            let margin = timed["trust"]["veto_margin"].as_i64().unwrap_or(MARGIN);
            check_records(&game, &timed, margin);
        }
        refutations += table.matches("refuted by").count();
    }
    assert!(refutations > rounds / 2, "{refutations}");
}

/// What follows `label` in a move's comments, up to `end`.
fn noted(ply: &Ply, label: &str, end: char) -> Option<String> {
    let comments = ply.comments.join(" ");
    let words: Vec<&str> = comments.split_whitespace().collect();
    let comments = words.join(" ");
    let (note, _) = comments.split_once(label)?.1.rsplit_once(end)?;
    Some(note.split(']').next()?.to_owned())
}

pub fn eval(ply: &Ply) -> String {
    noted(ply, "[%eval ", ']').unwrap()
}

/// The score that ends the variation with this label.
fn line_score(ply: &Ply, label: &str) -> Option<i64> {
    let mut ends = ply.alternatives.iter().filter_map(|line| line.plies.last());
    ends.find_map(|last| noted(last, label, '.'))
        .map(|score| read(&score))
}

fn check_annotations(input: &str, flags: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.pgn"), input).unwrap();
    let output = tribune(folder.path(), "annotate", "in.pgn", flags);
    println!("{flags}\n{}", printed(&output));
    let mut refutations = 0;
    for game in games(printed(&output)) {
        for (index, pair) in game.main_line.plies.windows(2).enumerate() {
            let (ply, sign) = (&pair[1], [-1, 1][index % 2]);
            let [before, after] = [&pair[0], ply].map(|ply| read(&eval(ply)));
            let Some(best) = line_score(ply, "Best, ") else {
                continue;
            };
            assert_eq!(best, before, "ply {index}");
            let expected = |score: i64| 1.0 / (1.0 + (-(sign * score) as f64 / 270.0).exp());
            let loss = expected(before) - expected(after);
            let marks = [(0.05..0.10, 6), (0.10..0.15, 2), (0.15..1.01, 4)];
            let is_due = |(losses, nag): &(std::ops::Range<f64>, u8)| {
                [-1e-4, 1e-4]
                    .iter()
                    .any(|slack| losses.contains(&(loss + slack)))
                    && ply.nags.contains(nag)
            };
            assert!(marks.iter().any(is_due), "ply {index} loses {loss}");
            if let Some(refuted) = line_score(ply, "Refutation, ") {
                assert_eq!(refuted, after, "ply {index}");
                assert!(sign * (best - refuted) > MARGIN, "ply {index}");
                refutations += 1;
            }
        }
    }
    assert!(refutations > 0);
}

#[test]
fn the_outputs_of_an_analysis_agree() {
    check_positions(&games(GAMES), 15);
}

#[test]
fn the_scores_marks_and_lines_of_an_annotation_agree() {
    for (mode, nodes) in MODES.into_iter().zip([20, 2000, 100]) {
        check_annotations(GAMES, &format!("--search-mode {mode} --nodes {nodes}"));
    }
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn outputs_agree_in_games_from_lichess() {
    let data = std::env::var("TRIBUNE_DATA").expect("TRIBUNE_DATA names the test data");
    let text = fs::read_to_string(Path::new(&data).join("human/lichess_rated.pgn")).unwrap();
    let mut games = games(&text);
    games.retain(|game| !game.main_line.plies.is_empty());
    check_positions(&games, 150);
    let bare = games.iter_mut().take(12).map(|game| {
        let plies = game.main_line.plies.iter_mut();
        plies.for_each(|ply| *ply = Ply::new(ply.played));
        game.to_string()
    });
    check_annotations(&bare.collect::<String>(), "--nodes 100");
}
