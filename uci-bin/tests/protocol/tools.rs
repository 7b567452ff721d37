//! What scripts and people use: arguments, `bench`, `d` and `eval`.

use std::process::Stdio;

use crate::client::{Client, field, tribune};

#[test]
fn arguments_are_run_as_commands() {
    let output = tribune()
        .args(["position startpos moves e2e4", "go perft 3", "quit"])
        .output()
        .unwrap();
    assert!(
        String::from_utf8(output.stdout)
            .unwrap()
            .contains("Nodes searched: 13160")
    );
    assert!(!tribune().arg("bnech").output().unwrap().status.success());
    let refused = tribune().arg("--threads=0").output().unwrap();
    assert!(
        !refused.status.success()
            && String::from_utf8(refused.stderr)
                .unwrap()
                .contains("Threads cannot be '0'")
    );
}

/// A change that moves one of these counts changes how that search plays.
#[test]
fn bench_counts_the_pinned_nodes() {
    let runs = [
        ("--search-mode=hybrid", "912426"),
        ("--preset=published", "1662443"),
        ("--search-mode=mcts", "5067"),
        ("--search-mode=alphabeta", "621236"),
    ]
    .map(|(option, nodes)| {
        let run = tribune()
            .args([option, "bench"])
            .stdout(Stdio::piped())
            .spawn();
        (option, nodes, run.unwrap())
    });
    for (option, nodes, run) in runs {
        let text = String::from_utf8(run.wait_with_output().unwrap().stdout).unwrap();
        let words: Vec<&str> = text.lines().last().unwrap().split(' ').collect();
        assert!(matches!(words[..], [_, "nodes", _, "nps"]), "{text}");
        assert_eq!(words[0], nodes, "{option}");
    }
}

#[test]
fn d_shows_the_board() {
    let text = Client::start(&[])
        .send("position startpos moves e2e4 f7f6 d1h5; d")
        .until("Checkers");
    assert!(
        text.contains(" |   |   |   |   |   |   |   | Q | 5\n"),
        "{text}"
    );
    assert!(text.contains("Fen: rnbqkbnr/ppppp1pp/5p2/7Q/4P3/8/PPPP1PPP/RNB1KBNR b KQkq - 1 2\n"));
    assert!(text.ends_with("Checkers: h5"));
}

#[test]
fn eval_gives_both_opinions_from_white_s_side() {
    let mut client = Client::start(&["--eval-file=classical"]);
    for (turn, moves) in [("w", 22), ("b", 7)] {
        let text = client
            .send(&format!(
                "position fen 4k3/p7/8/8/8/8/8/1Q2K3 {turn} - -; eval"
            ))
            .until("Final");
        assert!(
            field(&text, "evaluation").parse::<f32>().unwrap() > 3.0,
            "{text}"
        );
        assert!(text.contains("\nValue win "));
        assert_eq!(text.matches("Policy ").count(), moves);
    }
    let mated = client
        .send("position startpos moves f2f3 e7e5 g2g4 d8h4; eval")
        .until("Final");
    assert_eq!(mated, "Final evaluation: none (in check)");
}

#[test]
fn a_script_ends_at_its_first_error_with_status_1() {
    for failure in [
        "setoption name EvalFile value nope",
        "setoption name Nonsense value 1",
        "position startpos moves e2e5",
        "genfens 1 seed 1 book no/such/book.epd",
    ] {
        let output = tribune().args([failure, "go depth 3"]).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{failure}");
        assert!(!String::from_utf8_lossy(&output.stdout).contains("bestmove"));
        assert!(output.stderr.starts_with(b"error: "));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_a_failure() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let output = tribune().arg("go depth 2").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
}
