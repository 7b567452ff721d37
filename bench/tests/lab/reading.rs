//! Files that are damaged, compressed, in another encoding or too large.

use std::io::Write;

use crate::{Lab, assert_warns};

const PUZZLE: &str = "6k1/5ppp/8/8/8/8/8/R3K3 b - - 0 1";
const PLAYERS: &str = "alphabeta alphabeta --depth 1 --hash 1";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn lab_with(bytes: impl AsRef<[u8]>) -> Lab {
    let lab = Lab::new();
    std::fs::write(lab.path("in"), bytes).unwrap();
    lab
}

#[test]
fn flawed_games_in_an_archive_are_rated_and_imported_with_warnings() {
    let game = |result: &str, moves: &str| {
        let tags = b"[White \"Dvo\xf8\xe1k\"]\n[Black \"B\"]\n";
        [
            &tags[..],
            format!("[Result \"{result}\"]\n{moves}\n").as_bytes(),
        ]
        .concat()
    };
    let games = [
        game("1/2-1/2", "1. e4 e5 2. Ke4 1/2-1/2"),
        game("0-0", "1. d4 d5 0-0"),
        game("1-0", "1. c4 D e5"),
    ];
    let lab = lab_with(gzip(&games.concat()));
    let report = lab.json("rate in --encoding windows-1250");
    assert_eq!(report["player"], "Dvořák");
    assert_eq!(
        ["wins", "draws", "skipped_games"].map(|key| &report[key]),
        [1, 1, 1]
    );
    assert_warns(&report, "partly unreadable: 2");
    assert!(lab.run("rate in").contains("--encoding"));
    for command in ["rate in", "datagen pgn in --out data"] {
        let text = lab.run(command);
        assert!(text.contains("line 4: illegal move Ke4"), "{text}");
        assert!(text.contains("line 12: the game is cut short"), "{text}");
    }
    assert!(lab.run("datagen pgn in --out data").contains("has 3 games"));
}

#[test]
fn a_book_keeps_its_order_and_adds_mended_openings_after_the_sound_ones() {
    let sound = "1. e4 *\n1. d4 *\n1. c4 *\n1. f4 *\n";
    let lab = lab_with(gzip(
        &[
            b"[White \"\xc8\xe2\xe0\xed\"] 1. g3 Ke4 *\n",
            sound.as_bytes(),
        ]
        .concat(),
    ));
    let text = lab.run(&format!("ab {PLAYERS} --games 10 --book in --out run"));
    assert!(text.contains("line 1: illegal move Ke4"), "{text}");
    let games = lab.games("run");
    let firsts = games
        .iter()
        .step_by(2)
        .map(|game| game.main_line.plies[0].played.to_string());
    // The first four are the order in which stored experiments have this book.
    assert_eq!(
        firsts.collect::<Vec<_>>().join(" "),
        "f2f4 e2e4 d2d4 c2c4 g2g3"
    );
}

#[test]
fn a_row_may_span_lines_and_faults_keep_their_line_numbers() {
    let rows = format!(
        "PuzzleId,FEN,Note,Moves\na,{PUZZLE},\"one\n\ntwo\",g8h8 a1a8\n\nb,{PUZZLE},,g8g1\nc,{PUZZLE},,g8h8 a1a8\n"
    );
    let lab = lab_with(gzip(rows.as_bytes()));
    let command = "suite in -p alphabeta --depth 2";
    let suite = &lab.json(command)["suites"][0];
    let positions = suite["positions"].as_array().unwrap();
    assert_eq!(
        positions.iter().map(|case| &case["id"]).collect::<Vec<_>>(),
        ["a", "c"]
    );
    assert!(lab.run(command).contains("line 6: illegal move g8g1"));

    lab.write(
        "in",
        &format!("a,{PUZZLE},g8h8 a1a8,\"open\nb,{PUZZLE},g8h8 a1a8,\n"),
    );
    assert!(lab.run(command).contains("line 1: an open quote"));
}

#[test]
fn one_bad_solution_does_not_cost_the_position() {
    let lab = lab_with("6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Qa8 Ra8#;\n");
    let text = lab.run("suite in -p alphabeta --depth 2");
    assert!(text.contains("line 1: bm: illegal move Qa8"), "{text}");
}

#[test]
fn every_reader_names_the_limit_that_its_input_is_past() {
    let lab = lab_with(gzip(&vec![0; 9 << 20]));
    let book = format!("ab {PLAYERS} --book in");
    for command in ["rate in", "suite in", "datagen pgn in --out data", &book] {
        lab.refuses(command, "limit of 8388608 bytes in a line");
    }
    lab.write("in", &format!("FEN,Moves\n\"{}", "cell\n".repeat(1 << 18)));
    lab.refuses(
        "suite in",
        "line 2: past the limit of 1048576 bytes in a record",
    );
    lab.write("in", &format!("{PUZZLE} c0 {}", "x".repeat(1 << 20)));
    lab.refuses("suite in", "limit of 1048576 bytes in a record");
}
