//! No output of the lab costs the user a file.

use crate::Lab;

const GAME: &str = "[White \"A\"]\n[Black \"B\"]\n[Result \"1-0\"]\n\n1. e4 e5 1-0\n";
const MATCH: &str = "ab hybrid mcts --nodes 2 --hash 1 --games 2";

#[test]
fn no_flag_replaces_a_file_of_another_kind_whatever_its_name() {
    let lab = Lab::new();
    let datagen = "datagen alphabeta --eval-file classical --depth 1 --games 2";
    lab.write("games.pgn", GAME);
    lab.write("suite.epd", "8/8/4k3/8/8/4K3/4P3/8 w - - bm Kd4;\n");
    lab.run(&format!("{MATCH} --out match"));
    lab.run(&format!("{datagen} --out a.data"));
    for name in ["mine.pgn", "mine.html"] {
        lab.write(name, GAME);
        for command in [
            "rate games.pgn --html",
            "report match --html",
            "merge match --out merged --html",
            "suite suite.epd --nodes 2 --hash 1 --html",
            "tune --sweep VetoMargin=15,30 --nodes 2 --hash 1 --games 2 --html",
            &format!("{MATCH} --html"),
            &format!("{MATCH} --out"),
            "merge match --out",
            &format!("{datagen} --out"),
            "train nnue a.data --steps 1 --batch 8 --width 128 --out",
        ] {
            lab.refuses(&format!("{command} {name}"), name);
            assert_eq!(lab.read(name), GAME, "{command}");
        }
    }
}

#[test]
fn a_page_that_cannot_be_written_is_refused_before_the_games() {
    let lab = Lab::new();
    let command = format!("{MATCH} --out match --html");
    lab.refuses(&format!("{command} missing/page"), "cannot write missing");
    assert!(!lab.path("match/games.jsonl").exists());
    for _ in 0..2 {
        lab.run(&format!("{MATCH} --out new --html new/page"));
        assert_eq!(lab.read("new/page"), lab.read("new/report.html"));
    }
}

#[cfg(unix)]
#[test]
fn a_page_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let lab = Lab::new();
    lab.write("games.pgn", GAME);
    lab.write("private.html", "");
    let private = lab.path("private.html");
    std::fs::set_permissions(&private, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&private, lab.path("link.html")).unwrap();
    lab.run("rate games.pgn --html link.html");
    assert!(lab.path("link.html").is_symlink() && lab.read("private.html").ends_with("</html>\n"));
    assert_eq!(
        private.metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
    assert!(
        lab.run("rate games.pgn --html /dev/stdout")
            .contains("</html>")
    );
}

/// The engine answers at once, and interrupts the lab at its third search if a file tells it to.
#[cfg(unix)]
#[test]
fn a_suite_goes_on_after_ctrl_c() {
    let lab = Lab::new();
    let engine = r#"while read -r word rest; do case $word in
        uci) echo uciok;; isready) echo readyok;; quit) exit;;
        go) echo >> searches
            if [ -e armed ] && [ $(wc -l < searches) -eq 3 ]; then kill -INT $PPID; exit; fi
            echo 'info depth 1 nodes 7 score cp 0'; echo bestmove e3d4;;
        esac; done"#;
    lab.write("engine", &format!("#!/bin/sh\n{engine}\n"));
    assert!(
        lab.program("chmod", "+x engine")
            .status()
            .unwrap()
            .success()
    );
    let records = ["Kd4", "Kf4", "Kd4", "Ke4", "Kd4"];
    let records = records.map(|best| format!("8/8/4k3/8/8/4K3/4P3/8 w - - bm {best};\n"));
    lab.write("suite.epd", &records.concat());
    let command = "suite suite.epd -p cmd=./engine --nodes 7 --concurrency 1";
    lab.write("armed", "");
    let stopped = lab.program(crate::BINARY, command).output().unwrap();
    assert!(String::from_utf8_lossy(&stopped.stderr).contains("the same command resumes"));
    assert!(!stopped.status.success());
    std::fs::remove_file(lab.path("armed")).unwrap();

    let searched = |command: &str| {
        lab.write("searches", "");
        let report = lab.json(command);
        assert_eq!(report["usage"][0]["nodes"], 5 * 7);
        (lab.read("searches").len(), report["suites"].clone())
    };
    assert_eq!(searched(&command.replace("--nodes 7", "--nodes 8")).0, 5);
    let (resumed, whole) = (searched(command), searched(command));
    assert_eq!((resumed.0, whole.0, resumed.1), (3, 5, whole.1));
}
