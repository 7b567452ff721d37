//! Declaring and setting options.

use crate::client::{Client, field, tribune};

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
fn resending_every_default_undoes_neither_a_preset_nor_trust() {
    let search = |preset: &str, resend: bool| {
        let mut client = Client::start(&["--threads=1"]);
        client.send(&format!("setoption name Preset value {preset}"));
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
            .send("go playouts 300")
            .until("info string checks")
            .lines()
            .last()
            .unwrap()
            .to_owned()
    };
    for preset in ["published", "bignet"] {
        assert_eq!(search(preset, true), search(preset, false));
    }
}

#[test]
fn a_net_that_failed_to_load_is_reported_once_a_game_until_it_is_replaced() {
    let mut client = Client::start(&[]);
    client.send_bytes(b"\xef\xbb\xbfsetoption name WeightsFile value no time \xc9.pb.gz\r\n");
    let text = client.send("isready").until("readyok");
    assert!(
        text.starts_with("info string ERROR WeightsFile no 'time' "),
        "{text}"
    );
    for (commands, is_reported) in [
        ("go nodes 5", true),
        ("go nodes 5", false),
        ("ucinewgame; go nodes 5", true),
    ] {
        let text = client.send(commands).until("bestmove");
        assert_eq!(text.contains("ERROR WeightsFile"), is_reported, "{text}");
    }
    assert!(
        !client
            .send("setoption name WeightsFile value <empty>; ucinewgame; go nodes 5")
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
        "setoption name Hash value 33554432",
        "setoption name Threads value 1025",
        "setoption name BookFile value Cargo.toml",
        "setoption name Debug Log File value no/such/folder/log",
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
    let separator = if cfg!(windows) { ';' } else { ':' };
    let set =
        &format!("setoption name SyzygyPath value no/such  value folder{separator}\ngo nodes 5");
    assert!(
        client
            .send(set)
            .until("bestmove")
            .contains("\"no/such  value folder\"")
    );
    assert!(!client.send(set).until("bestmove").contains("no/such"));
}

#[test]
fn one_default_sent_on_purpose_outranks_a_preset() {
    let counts = |arguments: &[&str], commands: &str| {
        let mut client = Client::start(&[arguments, &["--threads=1"]].concat());
        let text = client
            .send(commands)
            .send("go playouts 300")
            .until("info string checks");
        text.lines().last().unwrap().to_owned()
    };
    let lazy = "setoption name VetoSchedule value lazy";
    let expected = counts(&["--preset=published", "--veto-schedule=lazy"], "");
    assert_ne!(counts(&["--preset=published"], ""), expected);
    assert_eq!(counts(&["--preset=published"], lazy), expected);
    assert_eq!(
        counts(
            &[],
            &format!("{lazy}; setoption name Preset value published")
        ),
        expected
    );
}

#[test]
fn the_command_line_s_files_are_reported_on() {
    let text = Client::start(&["--syzygy-path=no/such/folder"])
        .send("uci; isready")
        .until("readyok");
    assert!(
        text.split_once("uciok")
            .unwrap()
            .1
            .contains("no/such/folder")
    );

    let refused = tribune()
        .arg("--weights-file=no/such/net")
        .output()
        .unwrap();
    assert!(
        !refused.status.success()
            && String::from_utf8_lossy(&refused.stderr).contains("no/such/net")
    );
}

#[test]
fn the_log_gains_both_sides_until_it_is_closed_and_loses_nothing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "earlier\n").unwrap();
    let set = "setoption name Debug Log File value";
    let mut client = Client::start(&[]);
    client
        .send(&format!("{set} {}; go nodes 5", file.path().display()))
        .until("bestmove");
    client
        .send(&format!("{set} <empty>; isready"))
        .until("readyok");
    let log = std::fs::read_to_string(&file).unwrap();
    assert!(
        log.starts_with("earlier\n")
            && log.contains(" >> go nodes 5\n")
            && log.contains(" << bestmove "),
        "{log}"
    );
    assert!(!log.contains("ready"), "{log}");
}

#[test]
fn analyse_mode_sets_the_book_and_the_weakening_aside() {
    // One Polyglot entry: the start's key, and a2a3.
    let entry = [0x463b_9618_1691_fc9c_u64, 0x0210_0001 << 32];
    let book = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&book, entry.map(u64::to_be_bytes).concat()).unwrap();
    for for_play in [
        format!("--book-file={}", book.path().display()),
        "--uci-limit-strength=true".to_owned(),
    ] {
        let mut client = Client::start(&[&for_play]);
        assert!(
            client
                .send("uci")
                .until("uciok")
                .contains("UCI_AnalyseMode type check")
        );
        for (mode, is_full) in [("false", false), ("true", true), ("false", false)] {
            let text = client
                .send(&format!(
                    "setoption name UCI_AnalyseMode value {mode}; go depth 10"
                ))
                .until("bestmove");
            assert_eq!(field(&text, "depth") == "10", is_full, "{text}");
        }
    }
}
