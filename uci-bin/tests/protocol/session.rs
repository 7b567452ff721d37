//! Limits, `stop`, pondering, and the life of the process.

use std::io::Write;
use std::process::Stdio;

use crate::client::{Client, in_each_mode, is_legal, tribune};

const MATE_IN_ONE: &str = "position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";

#[test]
fn odd_clocks_and_limits_get_a_score_and_a_legal_move() {
    in_each_mode(|client| {
        for limits in [
            "wtime -40 btime 900 winc 10 binc 10",
            "wtime 900 btime -40 winc -10 binc -10",
            "wtime 1 btime 1",
            "wtime 60 btime 60 winc 2000 binc 2000",
            "wtime 0 btime 0",
            "wtime 1 winc 2000",
            "btime 100",
            "wtime 200 btime 200 movestogo 0",
            "movetime 0",
            "nodes 0",
            "depth",
            "depth 2 wtime 99999999999999999999999 winc 99999999999999999999999 movetime 99999999999999999999999",
        ] {
            let text = client
                .send(&format!("position startpos; go {limits}"))
                .until("bestmove");
            let (info, best) = text.rsplit_once("\nbestmove ").unwrap();
            assert!(is_legal("", &best[..4]), "{limits}");
            assert!(
                info.lines()
                    .last()
                    .unwrap()
                    .contains(&format!(" pv {}", &best[..4]))
                    && info.contains(" score cp "),
                "{text}"
            );
        }
    });
}

#[test]
fn each_go_of_a_flood_gets_one_move_for_its_own_position() {
    in_each_mode(|client| {
        let round = "position startpos moves e2e4; go ponder wtime 900 btime 900; stop; position startpos; go movetime 5; go infinite; stop";
        client.send(&[round; 50].join("; "));
        for moves in ["e2e4", "", ""].repeat(50) {
            assert!(is_legal(moves, &client.best_move()));
        }
        assert_eq!(client.send("isready").until("readyok"), "readyok");
    });
}

#[test]
fn a_finished_search_holds_its_move_while_infinite_or_pondering() {
    in_each_mode(|client| {
        for (go, release) in [
            ("go infinite", "stop"),
            ("go ponder wtime 500 btime 500", "ponderhit"),
            ("go ponder depth 3", "stop"),
        ] {
            let text = client
                .send(&format!("{MATE_IN_ONE}; {go}"))
                .until("info depth");
            assert!(!(text + &client.send("isready").until("readyok")).contains("bestmove"));
            assert_eq!(client.send(release).best_move(), "a1a8");
        }
    });
}

#[test]
fn an_option_sent_during_a_search_waits_and_blocks_nothing() {
    in_each_mode(|client| {
        client
            .send("go infinite; setoption name MultiPV value 2; isready")
            .until("readyok");
        assert!(!client.send("stop").until("bestmove").contains("multipv 2"));
        assert!(
            client
                .send("go depth 4")
                .until("bestmove")
                .contains("multipv 2")
        );
    });
}

#[test]
fn the_engine_ends_on_quit_and_when_either_pipe_closes() {
    in_each_mode(|client| {
        assert!(
            client
                .send("go infinite; quit")
                .until_exit()
                .contains("bestmove")
        )
    });
    in_each_mode(|client| {
        assert!(
            client
                .send("go infinite; go ponder depth 99")
                .close_input()
                .until_exit()
                .contains("bestmove")
        )
    });

    let mut process = tribune()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = process.stdin.take().unwrap();
    drop(process.stdout.take());
    input.write_all(b"go infinite\n").unwrap();
    let ended = process.wait_with_output().unwrap();
    assert!(ended.status.success() && ended.stderr.is_empty());
}

#[test]
fn perft_ends_on_stop_and_on_nothing_else() {
    let mut client = Client::start(&[]);
    let stopped = client.send("go perft 20; isready; stop").until("readyok");
    assert_eq!(stopped, "info string perft was stopped\nreadyok");
    let finished = client
        .send("go perft 5; isready; quit")
        .close_input()
        .until_exit();
    assert!(
        finished.ends_with("Nodes searched: 4865609\n\nreadyok"),
        "{finished}"
    );
}
