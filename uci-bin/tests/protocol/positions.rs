//! Positions and moves, good and bad.

use crate::client::{Client, field, in_each_mode, is_legal};

/// A game of four plies a round, which ends at the start.
fn shuffle(rounds: usize) -> String {
    format!(
        "position startpos moves{}",
        " g1f3 g8f6 f3g1 f6g8".repeat(rounds)
    )
}

#[test]
fn a_bad_position_is_named_and_the_old_one_is_not_searched() {
    let [endless, overlong] = [5_001, 60_000].map(shuffle);
    in_each_mode(|client| {
        for (position, cause) in [
            (
                "position fen 4k3/8/8/8/8/8/4P3/8 w - - 0 1",
                "a king is missing",
            ),
            (
                "position fen 4k3/8/8/8/8/8/8/K3R3 w - - 0 1",
                "not to move is in check",
            ),
            (
                "position fen knQQQQQQ/pn5Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1",
                "more material",
            ),
            ("position startpos moves e2e5", "illegal move e2e5"),
            (endless.as_str(), "longer than 20000 plies"),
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
    });
}

#[test]
fn a_game_of_the_greatest_length_is_searched() {
    in_each_mode(|client| {
        assert!(is_legal(
            "",
            &client.send(&shuffle(5_000)).send("go nodes 50").best_move()
        ))
    });
}

#[test]
fn odd_positions_are_repaired_or_taken_as_they_are_and_searched() {
    in_each_mode(|client| {
        client.send("setoption name MultiPV value 500");
        for (fen, notice, moves) in [
            (
                "4k3/8/8/8/8/8/4P3/4K3 w KQkq - 0 1",
                "dropped castling rights",
                6,
            ),
            ("4k3/8/8/2pP4/8/6n1/8/7K w - c6 0 1", "", 3),
            ("4k3/8/8/8/8/8/4P3/4K3 w - -", "", 6),
            (
                "3Q4/1Q4Q1/4Q3/2Q4R/Q4Q2/3Q4/1Q4Rp/1K1BBNNk w - - 0 1",
                "",
                218,
            ),
        ] {
            let text = client
                .send(&format!("position fen {fen}; go depth 2"))
                .until("bestmove");
            assert!(text.contains(notice) && !text.contains("ERROR"), "{text}");
            let last_line = text.lines().nth_back(1).unwrap();
            assert_eq!(field(last_line, "multipv"), moves.to_string(), "{fen}");
        }
    });
}

#[test]
fn a_finished_game_gets_its_score_and_no_move() {
    in_each_mode(|client| {
        let text = client
            .send("position startpos moves f2f3 e7e5 g2g4 d8h4; go nodes 9")
            .until("bestmove");
        assert_eq!(text, "info depth 0 score mate 0\nbestmove (none)");
        let text = client
            .send("position fen 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1; go nodes 9")
            .until("bestmove");
        assert_eq!(text, "info depth 0 score cp 0\nbestmove (none)");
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
    for (played, rank) in [("f1g1", "6KR"), ("f1h1", "5RK1")] {
        let text = client
            .send(&format!(
                "position fen 4k3/8/8/8/8/8/8/5K1R w H - 0 1 moves {played}; d"
            ))
            .until("Fen");
        assert!(text.contains(&format!("/{rank} b")), "{text}");
    }
}
