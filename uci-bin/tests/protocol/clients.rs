//! What particular GUIs, match runners and bots expect.

use crate::client::{Client, field, in_each_mode, is_legal};

#[test]
fn chances_and_move_statistics_are_printed_on_request() {
    let text = Client::start(&["--uci-show-wdl=true", "--verbose-move-stats=true"])
        .send("go playouts 200")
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
fn move_statistics_have_each_of_lc0_s_fields_and_its_placeholders() {
    let mut client = Client::start(&[
        "--search-mode=mcts",
        "--threads=1",
        "--verbose-move-stats=true",
    ]);
    let text = client.send("go nodes 2").until("bestmove");
    let line = |marker: &str| text.lines().rfind(|line| line.contains(marker)).unwrap();
    let number = |line, name| {
        field(line, name)
            .trim_end_matches(')')
            .parse::<f32>()
            .unwrap()
    };
    let (visited, unvisited, root) = (line(" N: 1 "), line(" N: 0 "), line(" node "));
    for (line, expected) in [
        (visited, "P WL D M Q U S V"),
        (unvisited, "P WL D M Q U S V"),
        (root, "P WL D M Q V"),
    ] {
        let names = line
            .split(' ')
            .filter_map(|word| word.strip_prefix('(')?.strip_suffix(':'));
        assert_eq!(names.collect::<Vec<_>>().join(" "), expected);
    }
    assert!(
        unvisited.contains("(WL: -.-----) (D: -.---) (M: -.-)")
            && unvisited.ends_with("(V: -.----)")
    );
    let is_near = |a: f32, b: f32| (a - b).abs() < 0.002;
    assert!(
        is_near(
            number(unvisited, "(S:"),
            number(unvisited, "(Q:") + number(unvisited, "(U:")
        ),
        "{text}"
    );
    // With one visit each, the means follow from the two evaluations.
    assert!(
        is_near(number(visited, "(Q:"), number(visited, "(V:")),
        "{text}"
    );
    assert!(
        is_near(
            2.0 * number(root, "(Q:"),
            number(root, "(V:") + number(visited, "(V:")
        ),
        "{text}"
    );
}

#[test]
fn refutations_are_printed_on_request() {
    let search = "position fen 3qk3/pp3ppp/4p3/3p4/8/4P3/PP3PPP/3QK3 w - - 0 1; go playouts 300";
    let mut client = Client::start(&["--preset=published", "--threads=1", "--eval-file=classical"]);
    assert!(!client.send(search).until("bestmove").contains("refutation"));
    client.send("setoption name UCI_ShowRefutations value true");
    let text = client.send(search).until("bestmove");
    let line = text.rsplit_once("info refutation d1d5 ").unwrap().1;
    assert_eq!(&line[2..4], "d5", "{text}");
}

#[test]
fn fastchess_gets_a_score_and_a_move_for_any_clock_and_no_bare_keyword_in_free_text() {
    in_each_mode(|client| {
        for option in ["VerboseMoveStats", "UCI_ShowRefutations", "UCI_ShowWDL"] {
            client.send(&format!("setoption name {option} value true"));
        }
        client
            .send("ucinewgame; position startpos; isready")
            .until("readyok");
        for limits in [
            "wtime 100",
            "btime 100",
            "binc 10 winc 10 btime 100 wtime 100",
            "nodes 200 time score pv",
        ] {
            let text = client.send(&format!("go {limits}")).until("bestmove");
            let scored = text.lines().nth_back(1).unwrap();
            for count in ["time", "nps", "nodes", "depth"] {
                field(scored, count).parse::<u64>().unwrap();
            }
            assert!(is_legal("", scored.split_once(" pv ").unwrap().1));
            assert_eq!(field(scored, "pv"), field(&text, "bestmove"));
            let mut free_words = text
                .lines()
                .filter(|line| line.starts_with("info string"))
                .flat_map(|line| line.split(' '));
            assert!(
                !free_words.any(|word| ["time", "score", "pv"].contains(&word)),
                "{text}"
            );
        }
    });
}

#[test]
fn python_chess_finds_no_keyword_in_an_option_s_name_or_default() {
    let text = Client::start(&["--show-tunables"])
        .send("uci")
        .until("uciok");
    for line in text.lines().filter(|line| line.starts_with("option")) {
        for keyword in ["name", "type", "default", "min", "max"] {
            assert!(
                line.split(' ').filter(|word| *word == keyword).count() <= 1,
                "{line}"
            );
        }
        assert!(
            !line.contains(" var ") || line.contains(" type combo "),
            "{line}"
        );
    }
}

#[test]
fn lichess_bot_s_stock_settings_give_moves_and_no_error() {
    in_each_mode(|client| {
        for (name, value) in [
            ("Move Overhead", "100"),
            ("Threads", "4"),
            ("Hash", "16"),
            ("SyzygyPath", "./syzygy/"),
            ("UCI_ShowWDL", "true"),
            ("Ponder", "true"),
        ] {
            client.send(&format!("setoption name {name} value {value}"));
        }
        assert!(
            !client
                .send("ucinewgame; isready")
                .until("readyok")
                .contains("ERROR")
        );
        let clock = "wtime 1 btime 60000 winc 2000 binc 2000";
        assert!(is_legal(
            "",
            &client.send(&format!("go {clock}")).best_move()
        ));
        client.send(&format!(
            "position startpos moves e2e4 e7e5; go ponder {clock}; ponderhit"
        ));
        assert!(is_legal("e2e4 e7e5", &client.best_move()));
    });
}

#[test]
fn nibbler_s_options_for_leela_give_no_error() {
    let mut client = Client::start(&[]);
    for (name, value) in [
        ("UCI_Chess960", "true"),
        ("VerboseMoveStats", "true"),
        ("LogLiveStats", "true"),
        ("MultiPV", "500"),
        ("MoveOverheadMs", "0"),
        ("ScoreType", "WDL_mu"),
        ("SmartPruningFactor", "0"),
    ] {
        client.send(&format!("setoption name {name} value {value}"));
    }
    let text = client
        .send("position startpos moves e2e4 e7e5 g1f3 g8f6 f1e2 f8e7 e1h1; go playouts 30")
        .until("bestmove");
    assert!(
        !text.contains("ERROR") && text.contains("info string e8h8 "),
        "{text}"
    );
}

#[test]
fn cute_chess_may_send_a_clock_with_depth_and_nodes_and_the_first_reached_ends_the_search() {
    in_each_mode(|client| {
        for limits in [
            "wtime 36000000 btime 36000000 depth 3 nodes 1000000000",
            "wtime 36000000 btime 36000000 depth 99 nodes 300",
            "wtime -20 btime 36000000 depth 99 nodes 1000000000",
        ] {
            assert!(is_legal(
                "",
                &client.send(&format!("go {limits}")).best_move()
            ));
        }
    });
}

#[test]
fn en_croissant_gets_whole_blocks_whose_depth_never_falls() {
    in_each_mode(|client| {
        let mut text = client
            .send("setoption name MultiPV value 4; go infinite")
            .until("info depth");
        text = format!("{text}\n{}", client.send("stop").until("bestmove"));
        let lines: Vec<&str> = text
            .lines()
            .filter(|line| line.starts_with("info depth"))
            .collect();
        assert!(lines.len() >= 8 && lines.len().is_multiple_of(4), "{text}");
        assert!(lines.is_sorted_by_key(|line| field(line, "depth").parse::<u32>().unwrap()));
        for block in lines.chunks(4) {
            for (rank, line) in (1..).zip(block) {
                assert_eq!(field(line, "multipv"), rank.to_string());
                assert_eq!(field(line, "depth"), field(block[0], "depth"));
                assert!(
                    is_legal("", line.split_once(" pv ").unwrap().1) && !line.contains("bound")
                );
            }
        }
    });
}
