//! OpenBench's contract. `make check` sets `TRIBUNE_EXE` to hold its own binary to it.

mod support;

use std::collections::HashSet;
use std::process::{Output, Stdio};

use hybrid::{Game, Variant};

fn run(arguments: &[&str]) -> Output {
    let mut command = match std::env::var_os("TRIBUNE_EXE") {
        Some(binary) => support::command(binary),
        None => {
            let mut command = support::command(support::BINARY);
            command.arg("--show-tunables");
            command
        }
    };
    command.args(arguments).stdin(Stdio::null());
    command.output().unwrap()
}

fn tribune(arguments: &[&str]) -> String {
    let output = run(arguments);
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    String::from_utf8(output.stdout).unwrap()
}

fn genfens(arguments: &str) -> Vec<String> {
    let output = tribune(&[&format!("genfens {arguments}"), "quit"]);
    output
        .lines()
        .map(|line| {
            line.strip_prefix("info string genfens ")
                .expect(line)
                .to_owned()
        })
        .collect()
}

#[test]
fn copies_of_bench_that_run_at_once_agree() {
    let copies = [(); 2].map(|()| std::thread::spawn(|| tribune(&["bench"])));
    let [first, second] = copies.map(|copy| {
        let output = copy.join().unwrap();
        let [nodes, "nodes", speed, "nps"] = output
            .lines()
            .last()
            .unwrap()
            .split(' ')
            .collect::<Vec<_>>()[..]
        else {
            panic!("{output}");
        };
        assert!(speed.parse::<u64>().unwrap() > 0);
        nodes.parse::<u64>().unwrap()
    });
    assert!(first > 0 && first == second);
}

#[test]
fn genfens_prints_distinct_positions_that_follow_from_the_seed() {
    let fens = genfens("6 seed 18446744073709551615 book None ");
    assert_eq!(fens.iter().collect::<HashSet<_>>().len(), 6);
    assert!(
        fens.iter()
            .all(|fen| Game::from_fen(fen).unwrap().position().fen() == *fen)
    );
    assert_eq!(genfens("2 seed 18446744073709551615 book None"), fens[..2]);
    assert!(!fens.contains(&genfens("1 seed 2 book None")[0]));
    let mistyped = run(&["genfens 1 seed 1 book None plys 3", "quit"]);
    assert_eq!(mistyped.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&mistyped.stdout).contains("ERROR"));
}

#[test]
fn genfens_plays_on_from_a_book() {
    let folder = tempfile::tempdir().unwrap();
    let book = folder.path().join("my DFRC.epd");
    std::fs::write(
        &book,
        "rbbkqrnn/pppppppp/8/8/8/8/PPPPPPPP/BNRKRQNB w KQkq - 0 20\n",
    )
    .unwrap();
    let fens = genfens(&format!("3 seed 1 book {} min 0 max 300", book.display()));
    assert_eq!(fens.len(), 3);
    for fen in fens {
        let game = Game::from_variant_fen(&fen, Variant::Chess960).unwrap();
        assert!(
            game.position().fullmoves() == 21 && game.position().castling_rooks().count() >= 2,
            "{fen}"
        );
    }
}

#[test]
fn every_line_of_the_spsa_list_is_a_listed_option() {
    let options = tribune(&["uci ", "quit"]);
    assert!(
        ["Threads", "Hash"]
            .iter()
            .all(|name| options.contains(&format!("option name {name} type spin")))
    );
    let list = tribune(&["spsa"]);
    assert!(list.lines().count() > 10);
    for line in list.lines() {
        let [name, "int", start, min, max, c_end, r_end] = line.split(", ").collect::<Vec<_>>()[..]
        else {
            panic!("{line}");
        };
        assert!(
            options.contains(&format!(
                "option name {name} type spin default {start} min {min} max {max}\n"
            )),
            "{line}"
        );
        assert!(
            [c_end, r_end]
                .iter()
                .all(|gain| gain.parse::<f64>().unwrap() > 0.0)
        );
    }
}
