//! The `tribune` binary as GUIs and scripts use it.

mod client;

use std::io::Write;
use std::process::Stdio;

use client::{Client, in_each_mode, tribune};
use hybrid::Game;

const MATE_IN_ONE: &str = "position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";

fn is_legal(moves: &str, played: &str) -> bool {
    Game::new().play_uci(&format!("{moves} {played}")).is_ok()
}

#[test]
fn the_handshake_declares_what_clients_set() {
    let text = Client::start(&[]).send("uci").until("uciok");
    assert!(text.starts_with("id name Tribune") && text.contains("\nid author "));
    for declared in [
        "SearchMode type combo default hybrid var hybrid var mcts var alphabeta",
        "Hash type spin default 4 ",
        "Move Overhead type spin",
        "SyzygyPath type string default <empty>",
        "UCI_ShowWDL type check default false",
        "Clear Hash type button",
    ] {
        assert!(
            text.contains(&format!("option name {declared}")),
            "{declared}"
        );
    }
    assert!(!text.contains("tree_share"));
    let published = Client::start(&["--preset=published"])
        .send("uci")
        .until("uciok");
    assert!(published.contains("Preset type combo default published"));
    assert!(
        Client::start(&["--show-tunables"])
            .send("uci")
            .until("uciok")
            .contains("option name tree_share type spin")
    );
}

#[test]
fn resending_every_default_does_not_undo_a_preset() {
    let search = |resend: bool| {
        let mut client = Client::start(&["--threads=1"]);
        client.send("setoption name Preset value published");
        let others = hybrid::options()
            .iter()
            .filter(|option| resend && !["Preset", "Threads", "Hash"].contains(&option.name));
        for option in others {
            client.send(&format!(
                "setoption name {} value {}",
                option.name,
                option.kind.default_value()
            ));
        }
        assert!(!client.send("isready").until("readyok").contains("ERROR"));
        client
            .send("go nodes 300")
            .until("info string checks")
            .lines()
            .last()
            .unwrap()
            .to_owned()
    };
    assert_eq!(search(true), search(false));
}

#[test]
fn odd_clocks_and_limits_get_a_score_and_a_legal_move() {
    in_each_mode(|client| {
        for limits in [
            "wtime -40 btime 900 winc 10 binc 10",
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
                .send("go infinite; go depth 99")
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
fn a_bad_position_is_named_and_the_old_one_is_not_searched() {
    let mut client = Client::start(&[]);
    let overlong = format!(
        "position startpos moves{}",
        " g1f3 g8f6 f3g1 f6g8".repeat(60_000)
    );
    for (position, cause) in [
        (
            "position fen 4k3/8/8/8/8/8/4P3/8 w - - 0 1",
            "a king is missing",
        ),
        ("position fen nonsense", "unreadable FEN"),
        ("position startpos moves e2e4 e7e4", "illegal move e7e4"),
        ("position", "startpos"),
        (overlong.as_str(), "longer than"),
    ] {
        assert!(is_legal(
            "",
            &client.send("position startpos; go nodes 20").best_move()
        ));
        let text = client
            .send(&format!("{position}; go nodes 20"))
            .until("bestmove");
        assert!(
            text.starts_with("info string ERROR")
                && text.contains(cause)
                && text.ends_with("bestmove 0000"),
            "{text}"
        );
    }
    let repaired = client
        .send("position fen 4k3/8/8/8/8/8/4P3/4K3 w KQkq - 0 1; go perft 1")
        .until("Nodes searched");
    assert!(repaired.contains("dropped castling rights") && repaired.ends_with(": 6"));
}

#[test]
fn a_finished_game_gets_its_score_and_no_move() {
    in_each_mode(|client| {
        let text = client
            .send("position startpos moves f2f3 e7e5 g2g4 d8h4; go nodes 9")
            .until("bestmove");
        assert_eq!(text, "info depth 0 score mate 0\nbestmove (none)");
    });
}

#[test]
fn illegal_search_moves_are_dropped() {
    in_each_mode(|client| {
        assert_eq!(
            client.send("go searchmoves a1a5 h2h3 nodes 50").best_move(),
            "h2h3"
        );
        let text = client
            .send("go nodes 50 searchmoves 0000")
            .until("bestmove");
        assert!(text.contains("ERROR searchmoves has no legal move") && !text.ends_with("0000"));
    });
}

#[test]
fn a_net_that_failed_to_load_is_reported_at_each_search_until_it_is_replaced() {
    let mut client = Client::start(&[]);
    client.send_bytes(b"\xef\xbb\xbfsetoption name WeightsFile value no time \xc9.pb.gz\r\n");
    let text = client.send("isready").until("readyok");
    assert!(
        text.starts_with("info string ERROR WeightsFile no 'time' "),
        "{text}"
    );
    for _ in 0..2 {
        assert!(
            client
                .send("go nodes 5")
                .until("bestmove")
                .contains("ERROR WeightsFile")
        );
    }
    assert!(
        !client
            .send("setoption name WeightsFile value <empty>; go nodes 5")
            .until("bestmove")
            .contains("ERROR")
    );
}

#[test]
fn bad_options_and_commands_are_errors_and_a_missing_table_folder_is_said_once() {
    let mut client = Client::start(&[]);
    for command in [
        "setoption name Nonsense value 1",
        "setoption name Hash value -1",
        "setoption",
        "nonsense",
        "go perft 0",
    ] {
        assert!(
            client
                .send(&format!("{command}; isready"))
                .until("readyok")
                .starts_with("info string ERROR"),
            "{command}"
        );
    }
    let set = "setoption name SyzygyPath value no/such/folder; go nodes 5";
    assert!(
        client
            .send(set)
            .until("bestmove")
            .contains("no/such/folder")
    );
    assert!(
        !client
            .send(set)
            .until("bestmove")
            .contains("no/such/folder")
    );
}

#[test]
fn castling_is_written_as_the_gui_expects() {
    let mut client = Client::start(&[]);
    let castle = "position fen 4k3/8/8/8/8/8/8/4K2R w K - 0 1; go nodes 5 searchmoves e1h1";
    assert_eq!(client.send(castle).best_move(), "e1g1");
    assert_eq!(
        client
            .send("setoption name UCI_Chess960 value true")
            .send(castle)
            .best_move(),
        "e1h1"
    );
    assert_eq!(
        client
            .send("position fen 4k3/8/8/8/8/8/8/6KR w H - 0 1; go nodes 5 searchmoves g1h1")
            .best_move(),
        "g1h1"
    );
}

#[test]
fn chances_and_move_statistics_are_printed_on_request() {
    let text = Client::start(&["--uci-show-wdl=true", "--verbose-move-stats=true"])
        .send("go nodes 200")
        .until("bestmove");
    let chances = text.rsplit_once(" wdl ").unwrap().1.split(' ').take(3);
    assert_eq!(
        chances
            .map(|chance| chance.parse::<u32>().unwrap())
            .sum::<u32>(),
        1000
    );

    let lines: Vec<&str> = text.lines().collect();
    let summary = lines
        .iter()
        .rposition(|line| line.starts_with("info string node (20) N: 200 "))
        .unwrap();
    let best = &text.rsplit_once("bestmove ").unwrap().1[..4];
    assert!(
        lines[summary - 1].starts_with(&format!("info string {best} ")),
        "the chosen move is last"
    );
}

#[test]
fn refutations_are_printed_on_request() {
    let search = "position fen 3qk3/pp3ppp/4p3/3p4/8/4P3/PP3PPP/3QK3 w - - 0 1; go nodes 300";
    let mut client = Client::start(&["--preset=published", "--threads=1", "--eval-file=classical"]);
    assert!(!client.send(search).until("bestmove").contains("refutation"));
    client.send("setoption name UCI_ShowRefutations value true");
    let text = client.send(search).until("bestmove");
    let line = text.rsplit_once("info refutation d1d5 ").unwrap().1;
    assert_eq!(&line[2..4], "d5", "{text}");
}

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

#[test]
fn bench_counts_the_same_nodes_each_time() {
    let [first, second] = [(); 2]
        .map(|()| {
            tribune()
                .arg("bench")
                .stdout(Stdio::piped())
                .spawn()
                .unwrap()
        })
        .map(|process| {
            let text = String::from_utf8(process.wait_with_output().unwrap().stdout).unwrap();
            let words: Vec<String> = text
                .lines()
                .last()
                .unwrap()
                .split(' ')
                .map(str::to_owned)
                .collect();
            assert_eq!(
                (words.len(), words[1].as_str(), words[3].as_str()),
                (4, "nodes", "nps")
            );
            words[0].parse::<u64>().unwrap()
        });
    assert_eq!(first, second);
}
