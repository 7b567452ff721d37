//! Memory, threads and stacks, as Linux accounts for them.

use crate::client::{Client, field, in_each_mode, is_legal, tribune};
use crate::support;

#[test]
fn a_full_hash_stops_growing_and_the_search_goes_on() {
    in_each_mode(|client| {
        client.send("setoption name Threads value 1; setoption name Hash value 1");
        client
            .send("setoption name tree_share value 80; go playouts 10000")
            .until("bestmove");
        let filled_kib = client.status("VmRSS:");
        // Kept whole, these playouts would take about 8 MiB.
        let text = client.send("go playouts 40000").until("bestmove");
        let count = if text.contains(" playouts ") {
            "playouts"
        } else {
            "nodes"
        };
        assert_eq!(field(&text, count), "40000");
        assert!(client.status("VmRSS:") < filled_kib + 2048);
    });
}

#[test]
fn no_thread_is_started_beyond_the_option_and_three_that_sleep() {
    in_each_mode(|client| {
        client
            .send("setoption name Threads value 1; go infinite")
            .until("info depth");
        assert!(client.status("Threads:") <= 1 + 3);
    });
}

#[test]
fn small_stacks_are_enough() {
    let mut command = support::command("sh");
    command
        .args(["-c", "ulimit -s 512 && exec \"$0\" --hash=1"])
        .arg(tribune().get_program());
    let mut client = Client::of(command.env("RUST_MIN_STACK", "131072"));
    assert!(is_legal(
        "",
        &client.send("uci; eval; go playouts 300").best_move()
    ));
    // Nothing can happen here, so the search goes very deep at once.
    let text = client
        .send("position fen k7/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 0 1; go depth 30")
        .until("bestmove");
    assert_eq!(field(&text, "depth"), "30");
}

#[test]
fn threads_that_do_not_fit_the_address_space_are_refused_and_the_old_ones_go_on() {
    for kib in [1_000_000, 1_030_000, 2_500_000] {
        let mut command = support::command("sh");
        command
            .args([
                "-c",
                &format!("ulimit -v {kib} && exec \"$0\" --hash=4 --threads=1"),
            ])
            .arg(tribune().get_program());
        let mut client = Client::of(&mut command);
        let text = client
            .send("setoption name Threads value 300; isready")
            .until("readyok");
        assert!(text.contains("ERROR a search thread"), "{text}");
        assert!(is_legal("", &client.send("go depth 8").best_move()));
    }
}
