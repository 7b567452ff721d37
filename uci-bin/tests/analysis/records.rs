//! What is said of a move in the positions where that is hard to get right.

use std::fs;
use std::path::Path;

use engine_core::formats::pgn::Ply;
use serde_json::{Value, json};

use crate::agreement::{eval, games};
use crate::support::{BINARY, command};
use crate::{printed, tribune};

const LEGAL_S_TRAP: &str = "1.e4 e5 2.Nf3 d6 3.Bc4 Bg4 4.Nc3 g6 5.Nxe5";
const KING_AND_PAWN: &str = "8/8/4k3/8/8/4K3/4P3/8 w - - 0 1";

fn table(position: &str, flags: &str) -> String {
    printed(&tribune(Path::new("."), "analyse", position, flags)).to_owned()
}

fn analysis(position: &str, flags: &str) -> Value {
    serde_json::from_str(&table(position, &format!("{flags} --json"))).unwrap()
}

fn annotated(fen: &str, moves: &str, flags: &str) -> Vec<Ply> {
    let folder = tempfile::tempdir().unwrap();
    let game = format!("[FEN \"{fen}\"]\n\n{moves} *\n");
    fs::write(folder.path().join("in.pgn"), game).unwrap();
    let output = tribune(folder.path(), "annotate", "in.pgn", flags);
    games(printed(&output)).remove(0).main_line.plies
}

fn candidate<'a>(json: &'a Value, san: &str) -> &'a Value {
    let mut candidates = json["candidates"].as_array().unwrap().iter();
    candidates.find(|own| own["san"] == san).unwrap()
}

#[test]
fn a_reply_that_loses_is_no_refutation() {
    let englund = "1.d4 e5 2.dxe5 Nc6 3.Nf3 Qe7 4.Bf4 Qb4+ 5.Bd2 Qxb2";
    let json = analysis(englund, "--nodes 1000 --why Bc3");
    let refutations = json["why"]["refutations"].as_array().unwrap();
    let replies: Vec<&Value> = refutations
        .iter()
        .map(|own| &own["line"]["uci"][1])
        .collect();
    assert_eq!(replies, ["f8b4"]);
}

#[test]
fn the_tree_s_opinion_is_labelled_and_is_not_the_move_s() {
    let json = analysis(LEGAL_S_TRAP, "--nodes 300 --candidates 3");
    let grab = candidate(&json, "Bxd1");
    assert_eq!(grab["wdl"], json!({"win": 0.0, "draw": 0.0, "loss": 1.0}));
    let best = &json["candidates"][0];
    assert_eq!(best["wdl"], json["wdl"]);
    assert!(best["tree_wdl"].is_object() && best["tree_wdl"] != best["wdl"]);
    assert!(table(LEGAL_S_TRAP, "--nodes 20").contains("Tree W/D/L"));
}

#[test]
fn words_fit_the_mode_and_the_size_of_an_error() {
    let mate_in_one = "1.e4 e5 2.Bc4 Nc6 3.Qh5 Nf6";
    let text = table(mate_in_one, "--nodes 50 --why Qxe5 --search-mode mcts");
    assert!(
        text.contains("misses a forced win and stands worse"),
        "{text}"
    );
    assert!(text.contains("The tree chooses 4.Qxf7#"), "{text}");
}

#[test]
fn a_deeper_search_lifts_a_shallow_veto() {
    // The checks stay shallow and hit many moves under a tight margin.
    let flags = "--depth 10 --veto-margin 25 --veto-schedule eager --candidates 20";
    let mut lifted = 0;
    for opening in [
        "1.e4 e5 2.Nf3 Nc6 3.Bb5",
        "1.d4 d5",
        "1.c4",
        "1.e4 c5 2.Nf3",
    ] {
        let json = analysis(opening, flags);
        let best = json["score"]["cp"].as_i64().unwrap();
        for own in json["candidates"].as_array().unwrap() {
            if own["examination"]["loss_cp"]
                .as_i64()
                .is_some_and(|loss| loss <= 25)
            {
                assert!(
                    own["standing"] == "open" || own["standing"] == "chosen",
                    "{own}"
                );
                let most = own["check"]["at_most"]["cp"].as_i64();
                lifted += usize::from(most.is_some_and(|most| most < best - 25));
            }
        }
    }
    assert!(lifted > 0);
}

#[test]
fn each_why_is_answered() {
    let flags = "--nodes 100 --why Bxd1 --why 5...dxe5 --why g4d1";
    let json = analysis(LEGAL_S_TRAP, flags);
    assert_eq!(
        [&json["why"]["uci"], &json["also_why"][0]["uci"]],
        ["g4d1", "d6e5"]
    );
    assert!(json["also_why"][1].is_null());
    let text = table(LEGAL_S_TRAP, flags);
    assert!(
        text.contains("refutes 5...Bxd1") && text.contains("5...dxe5 is the chosen"),
        "{text}"
    );
}

#[test]
fn a_move_that_is_shown_to_fail_is_not_the_chosen_one() {
    let json = analysis(LEGAL_S_TRAP, "--search-mode mcts --nodes 1 --why Bxd1");
    assert_eq!(json["tree_move"], "g4d1");
    assert_eq!(candidate(&json, "Bxd1")["standing"], "refuted");
}

#[test]
fn options_for_play_change_nothing() {
    let results = |flags: &str| {
        let json = analysis(LEGAL_S_TRAP, &format!("--nodes 50 --candidates 2 {flags}"));
        ["mode", "depth", "candidates"].map(|key| json[key].clone())
    };
    for mode in ["--search-mode hybrid", "--search-mode alphabeta"] {
        let plain = results(mode);
        for option in [
            "--UCI_LimitStrength=true",
            "--Temperature=50",
            "--VetoShadow=true",
        ] {
            assert_eq!(results(&format!("{mode} {option}")), plain, "{option}");
        }
    }
}

#[test]
fn a_rule_that_ends_the_game_ends_its_score_and_its_lines() {
    for (fen, moves) in [
        ("8/8/8/4k3/8/8/7P/KR6 w - - 98 90", "Rc1 Kd4"),
        (
            "7k/8/8/8/8/8/8/KQ6 b - - 0 1",
            "Kg7 Qc1 Kh8 Qb1 Kg8 Qd1 Kh8 Qb1",
        ),
        ("7k/8/8/8/8/8/1r6/KB6 w - - 0 1", "Kxb2"),
        ("7k/8/8/8/8/8/8/KQ6 w - - 0 1", "Qg6"),
    ] {
        for mode in ["hybrid", "alphabeta", "mcts"] {
            let flags = format!("--nodes 200 --search-mode {mode}");
            let last = annotated(fen, moves, &flags).pop().unwrap();
            assert_eq!(eval(&last), "0.00", "{fen} {mode}");
            let mut lines = last.alternatives.iter().map(|line| &line.plies);
            assert!(lines.all(|line| line[0].played != last.played || line.len() == 1));

            let json = analysis(&format!("{fen} {moves}"), &flags);
            assert_eq!(
                [&json["score"], &json["pv"]["uci"]],
                [&json!({"cp": 0}), &json!([])]
            );
        }
        let (earlier, last) = moves.rsplit_once(' ').unwrap_or(("", moves));
        let json = analysis(
            &format!("{fen} {earlier}"),
            &format!("--depth 4 --why {last}"),
        );
        let found = &candidate(&json, last)["examination"];
        assert_eq!(found["score"], json!({"cp": 0}), "{fen}");
        assert_eq!(found["line"]["uci"].as_array().unwrap().len(), 1, "{fen}");
    }
}

#[test]
fn a_decided_game_has_no_traps() {
    let start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
    let moves = format!("{LEGAL_S_TRAP} Bxd1 6.Bxf7+ Ke7 7.Nd5#");
    let plies = annotated(start, &moves, "--nodes 100");
    assert!(plies[9].comments.concat().contains("trap"));
    assert!(plies[10..].iter().all(|ply| ply.alternatives.is_empty()));
}

#[test]
fn a_vetoed_move_is_not_shown_as_winning_in_the_move_statistics() {
    let moves = "position startpos moves e2e4 e7e5 g1f3 d7d6 f1c4 c8g4 b1c3 g7g6 f3e5";
    let output = command(BINARY)
        .args([
            "--threads=1",
            "--verbose-move-stats=true",
            moves,
            "go depth 12",
        ])
        .output()
        .unwrap();
    let text = printed(&output);
    let figure = |uci: &str, name: &str| -> f32 {
        let line = text
            .lines()
            .rfind(|line| line.starts_with(&format!("info string {uci} ")));
        let rest = line.unwrap().split_once(name).unwrap().1;
        rest.split_once(')').unwrap().0.parse().unwrap()
    };
    let chosen = &text.rsplit_once("bestmove ").unwrap().1[..4];
    for name in ["(Q: ", "(WL: "] {
        assert!(
            figure("g4d1", name) < figure(chosen, name).min(-0.9),
            "{text}"
        );
    }
}

#[test]
#[cfg(unix)]
fn an_interrupt_ends_the_search_and_not_its_report() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    let folder = tempfile::tempdir().unwrap();
    let mut child = command(BINARY)
        .current_dir(&folder)
        .args(
            "analyse e4 --threads=1 --depth 200 --json --tree t.svg --syzygy-path none".split(' '),
        )
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // The missing tables are named once all is loaded.
    let mut notes = BufReader::new(child.stderr.take().unwrap());
    notes.read_line(&mut String::new()).unwrap();
    let sent = command("sh")
        .arg("-c")
        .arg(format!("kill -INT {}", child.id()))
        .status();
    assert!(sent.unwrap().success());
    let json: Value = serde_json::from_str(printed(&child.wait_with_output().unwrap())).unwrap();
    assert_eq!(json["candidates"][0]["standing"], "chosen");
    let picture = fs::read_to_string(folder.path().join("t.svg")).unwrap();
    assert!(picture.starts_with("<svg") && picture.ends_with("</svg>\n"));
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn the_tablebases_give_every_move_its_result() {
    let data = std::env::var("TRIBUNE_DATA").expect("TRIBUNE_DATA names the test data");
    for mode in ["hybrid", "alphabeta", "mcts"] {
        let flags = format!("--nodes 200 --search-mode {mode} --syzygy-path {data}/syzygy");
        let json = analysis(KING_AND_PAWN, &flags);
        let text = table(KING_AND_PAWN, &format!("{flags} --candidates 1"));
        let mut results = Vec::new();
        for own in json["candidates"].as_array().unwrap() {
            let entry = &own["examination"]["tablebase"];
            let (result, wins) = (entry["result"].as_str().unwrap(), entry["result"] == "win");
            assert_eq!(own["wdl"][result], 1.0);
            assert_eq!(own["standing"] == "refuted", !wins, "{own}");
            assert_eq!(entry["dtz"].as_u64().unwrap() > 0, wins);
            let row = text
                .lines()
                .find(|row| row.starts_with(own["san"].as_str().unwrap()));
            let words = if wins {
                format!("wins, DTZ {}", entry["dtz"])
            } else {
                "draws".to_owned()
            };
            assert!(row.unwrap().ends_with(&words), "{text}");
            results.push(result);
        }
        assert_eq!(results, [["win"; 3].as_slice(), &["draw"; 4]].concat());

        let plies = annotated(KING_AND_PAWN, "Ke4 Kd6 e3 Ke6 Kd3", &flags);
        let notes = |ply: &Ply| ply.comments.concat().replace('\n', " ");
        assert!(
            notes(&plies[0]).contains("Tablebases: White wins, DTZ"),
            "{plies:?}"
        );
        let thrown = plies.iter().find(|ply| ply.nags == [4]).unwrap();
        assert!(eval(thrown) == "0.00" && notes(thrown).contains("Tablebases: a draw"));
    }
}
