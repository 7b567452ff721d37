use std::fs;
use std::path::Path;
use std::process::Output;

use serde_json::Value;

use crate::{closed_pipe, printed, refusal, tribune, tribune_into};

const STAFFORD: &str = "1.e4 e5 2.Nf3 Nf6 3.Nxe5 Nc6 4.Nxc6 dxc6 5.d3 Bc5";

fn analyse(position: &str, flags: &str) -> Output {
    tribune(Path::new("."), "analyse", position, flags)
}

#[test]
fn the_stafford_pin_is_refuted_by_the_queen_sacrifice() {
    let output = analyse(STAFFORD, "--nodes 100 --why 6.Bg5");
    // 6...Bxf2+ wins too, and evaluators differ on which wins more.
    let text = printed(&output).replace('\n', " ");
    assert!(
        text.contains("refutes 6.Bg5.") && text.contains("6...Nxe4"),
        "{text}"
    );
}

#[test]
fn json_is_one_object_in_every_mode() {
    for (mode, has_alphabeta, shares) in [
        ("hybrid", true, 1e-9..=0.999),
        ("mcts", false, 1.0..=1.0),
        ("alphabeta", true, 0.0..=0.0),
    ] {
        let flags = format!("--nodes 300 --json --search-mode {mode}");
        let json: Value = serde_json::from_str(printed(&analyse(
            "3qk3/8/8/7q/8/8/6P1/3RKB1R w - -",
            &flags,
        )))
        .unwrap();
        assert_eq!(json["best_move"], json["candidates"][0]["uci"], "{mode}");
        assert_eq!(json["candidates"][0]["standing"], "chosen");
        assert_eq!(json["alphabeta_move"].is_string(), has_alphabeta, "{mode}");
        assert!(
            shares.contains(&json["tree_time_share"].as_f64().unwrap()),
            "{json}"
        );
    }
}

#[test]
fn a_finished_game_is_said_to_be_over() {
    assert!(printed(&analyse("f3 e5 g4 Qh4", "")).contains("Checkmate"));
}

#[test]
fn each_format_draws_the_nodes_that_json_lists() {
    let folder = tempfile::tempdir().unwrap();
    for (file, node) in [
        ("t.svg", "class=\"node\""),
        ("t.dot", "fillcolor="),
        ("t.HTML", "data-node="),
    ] {
        let flags = format!("--nodes 200 --compare --json --min-visits 3 --tree {file}");
        let json: Value = serde_json::from_str(printed(&tribune(
            folder.path(),
            "analyse",
            STAFFORD,
            &flags,
        )))
        .unwrap();
        assert_eq!([&json["nodes"], &json["mcts"]["nodes"]], [200, 200]);
        let listed =
            [&json, &json["mcts"]].map(|side| side["tree"]["nodes"].as_array().unwrap().len());
        let picture = fs::read_to_string(folder.path().join(file)).unwrap();
        assert_eq!(
            picture.matches(node).count(),
            listed[0] + listed[1],
            "{file}"
        );
    }
}

#[test]
fn bad_requests_name_their_cause() {
    for (position, flags, cause) in [
        ("e4 e5 Ke3", "", "illegal move Ke3"),
        ("8/8/8/8/8/8/8/8 w - -", "", "the board is empty"),
        (
            "4k3/8/8/8/8/8/8/R3K3 w - - Ke3 ; note",
            "",
            "illegal move Ke3",
        ),
        ("e4", "--why Bg5", "--why: illegal move Bg5"),
        ("e4", "--tree t.png", ".svg, .dot or .html"),
        ("e4", "--tree missing/t.svg", "cannot write missing/t.svg"),
        ("e4", "--tree t.svg --search-mode alphabeta", "no tree"),
    ] {
        let output = analyse(position, flags);
        assert!(refusal(&output).contains(cause), "{output:?}");
    }
}

fn fen_read_from(position: &str) -> String {
    let output = analyse(position, "--nodes 1 --depth 1 --json");
    assert!(
        !String::from_utf8_lossy(&output.stderr).contains("warning"),
        "{output:?}"
    );
    let json: Value = serde_json::from_str(printed(&output)).unwrap();
    json["fen"].as_str().unwrap().to_owned()
}

#[test]
fn a_chess960_position_is_read_one_way_and_pastes_back() {
    let array = "bqnbrkrn/pppppppp/8/8/8/8/PPPPPPPP/BQNBRKRN w KQkq -";
    for (rest, state) in [
        ("", "BQNBRKRN w GEge - 0 1"),
        ("bm e4;", "BQNBRKRN w GEge - 0 1"),
        ("0 1 O-O", "BQNBRRKN b ge - 1 1"),
        ("e4 e5", "BQNBRKRN w GEge - 0 2"),
    ] {
        let fen = fen_read_from(&format!("{array} {rest}"));
        assert!(fen.ends_with(state), "{fen}");
        assert_eq!(fen_read_from(&fen), fen);
    }
}

#[test]
fn a_semicolon_does_not_decide_between_operations_and_moves() {
    for (rest, state) in [
        ("- - bm e4", "w - - 0 1"),
        ("- - c4 \"a note\"; fmvn 7", "w - - 0 7"),
        ("- -; hmvc 3;", "w - - 3 1"),
        ("bm e4 e3;", "w - - 0 1"),
        ("- - 1.e4 ; note", "b - - 0 1"),
        ("- - 0 1 e4; note\nKe7", "w - - 1 2"),
    ] {
        let fen = fen_read_from(&format!("4k3/8/8/8/8/8/4P3/4K3 w {rest}"));
        assert!(fen.ends_with(state), "{rest}: {fen}");
    }
}

#[test]
fn a_result_that_cannot_be_written_is_an_error_unless_nobody_reads_it() {
    let run = |stdout| tribune_into(stdout, Path::new("."), "analyse", "e4", "--depth 1 --json");
    assert!(run(closed_pipe()).status.success());
    #[cfg(target_os = "linux")]
    {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        assert!(refusal(&run(full.into())).contains("cannot write the result"));
    }
}
