//! What `go` counts, that each limit is run to, and what the counts in the output mean.

use crate::client::{Client, field, in_each_mode};

fn count(text: &str, name: &str) -> u64 {
    field(text, name).parse().unwrap()
}

fn search(mode: &str, commands: &str) -> String {
    Client::start(&["--threads=1", &format!("--search-mode={mode}")])
        .send(commands)
        .until("bestmove")
}

#[test]
fn go_nodes_counts_alpha_beta_s_nodes_and_the_output_counts_both_searches() {
    let text = search("hybrid", "go nodes 30000");
    let playouts = count(&text, "playouts");
    assert_eq!(count(&text, "alphabeta_nodes"), 30_000);
    assert!((1..30_000).contains(&playouts));
    assert_eq!(count(&text, "nodes"), 30_000 + playouts);
}

#[test]
fn go_playouts_counts_the_tree_s() {
    assert_eq!(count(&search("hybrid", "go playouts 300"), "playouts"), 300);
    for (mode, limits, nodes) in [
        ("mcts", "nodes 300", 300),
        ("mcts", "playouts 300", 300),
        ("mcts", "nodes 200 playouts 300", 300),
        ("alphabeta", "nodes 5000 playouts 300", 5000),
        ("alphabeta", "playouts 300", 300),
    ] {
        let text = search(mode, &format!("go {limits}"));
        assert_eq!(count(&text, "nodes"), nodes, "{mode} {limits}");
    }
}

#[test]
fn a_budget_for_each_side_is_spent_whole_and_reproducibly() {
    for (nodes, playouts) in [(10_000, 2_000), (100, 3_000), (60_000, 3)] {
        let go = format!("go nodes {nodes} playouts {playouts}");
        let [first, second] = [(); 2].map(|()| search("hybrid", &go));
        assert_eq!(
            [count(&first, "alphabeta_nodes"), count(&first, "playouts")],
            [nodes, playouts]
        );
        for name in ["checks", "vetoes", "cp", "depth", "bestmove"] {
            assert_eq!(field(&first, name), field(&second, name));
        }

        let shared = Client::start(&["--threads=3"]).send(&go).until("bestmove");
        assert!(count(&shared, "alphabeta_nodes") >= nodes);
        assert_eq!(count(&shared, "playouts"), playouts);
    }
}

#[test]
fn move_statistics_add_up_to_the_nodes_in_a_reused_tree() {
    for mode in ["hybrid", "mcts"] {
        let mut client = Client::start(&[
            "--verbose-move-stats=true",
            &format!("--search-mode={mode}"),
        ]);
        client.send("go playouts 2000").until("bestmove");
        let text = client.send("go playouts 100").until("bestmove");
        let of_moves = text.lines().rev().filter(|line| line.contains("(U: "));
        let visits: u64 = of_moves.take(20).map(|line| count(line, "N:")).sum();
        assert!(visits > 2000);
        assert_eq!(count(&text, "nodes"), visits + 1, "{text}");
    }
}

#[test]
fn hashfull_follows_the_tree() {
    let [little, much] = [500, 60_000]
        .map(|playouts| count(&search("mcts", &format!("go nodes {playouts}")), "hashfull"));
    assert!((1..100).contains(&little) && much > 900, "{little} {much}");
}

#[test]
fn searches_with_a_limit_run_to_it_after_the_input_has_closed() {
    let text = Client::start(&["--threads=1"])
        .send("go movetime 1500; position startpos moves e2e4; go depth 11")
        .close_input()
        .until_exit();
    let (first, second) = text.split_once("bestmove").unwrap();
    assert!(count(first, "time") > 1400, "{first}");
    assert_eq!(count(second, "depth"), 11);
}

#[test]
fn a_search_ends_once_every_line_is_drawn_by_rule() {
    in_each_mode(|client| {
        for fen in [
            "7k/8/8/8/8/8/8/K7 w - - 0 1",
            "7k/8/8/8/8/8/8/KN6 w - - 0 1",
            "7k/8/8/8/8/8/8/KR6 w - - 99 80",
            "7k/8/8/8/8/8/8/KR6 w - - 98 80",
        ] {
            let text = client
                .send(&format!("position fen {fen}; go depth 60"))
                .until("bestmove");
            assert_eq!(field(&text, "cp"), "0", "{fen}");
        }
    });
}

#[test]
fn a_search_to_a_depth_ends_soon_after_the_tree_proves_a_mate() {
    let text = search(
        "mcts",
        "position fen 7k/8/5K2/8/8/8/8/R7 w - - 0 1; go depth 60",
    );
    assert_eq!(field(&text, "mate"), "2");
}
