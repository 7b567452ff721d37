//! The reader, the parser and the first greeting.

use crossbeam_channel::unbounded;
use hybrid::Position;

use super::*;

fn lines(mut bytes: &[u8]) -> Vec<Line> {
    std::iter::from_fn(|| input::next_line(&mut bytes).unwrap()).collect()
}

#[test]
fn uci_is_answered_before_the_nets_are_loaded() {
    let (sender, receiver) = unbounded();
    lines(b"\nuci\nisready\n")
        .into_iter()
        .for_each(|line| sender.send(line).unwrap());
    let (greeted, greeting) = unbounded();
    let load = || {
        greeting
            .recv_timeout(std::time::Duration::from_secs(60))
            .is_ok()
    };
    let result = greet_while(load, &receiver, || greeted.send(()).unwrap()).unwrap();
    // `isready` is either handed back or still unread.
    let next = result
        .1
        .or_else(|| receiver.try_recv().ok().map(Line::hear));
    assert_eq!((result.0, next), (true, Some(Command::IsReady)));
}

#[test]
fn a_path_is_read_as_utf8_or_else_as_latin1() {
    for bytes in [
        &b"setoption name A value \xc9t\xe9\r\n"[..],
        "\u{feff}setoption name A value \u{c9}t\u{e9}".as_bytes(),
    ] {
        let expected = Command::SetOption {
            name: "A".into(),
            value: "\u{c9}t\u{e9}".into(),
        };
        assert_eq!(lines(bytes).remove(0).hear(), expected);
    }
}

#[test]
fn fuzz_uci() {
    const SEEDS: [&str; 5] = [
        "position fen r3k2r/1P6/8/3pP3/8/8/8/R3K2R w KQkq d6 0 1 moves e5d6 e8g8 b7a8q",
        "position startpos moves e2e4 e7e5",
        "go wtime 100 btime -5 winc 1e30 binc 0.5 movestogo 3 searchmoves e2e4 g1f3 depth 4 ponder",
        "go mate 4294967296 nodes 18446744073709551616 movetime nan perft 3 infinite",
        "setoption name Move Overhead value 30",
    ];
    engine_core::fuzz_target!(&SEEDS, |bytes| {
        let mut is_understood = false;
        for command in lines(bytes).into_iter().map(Line::hear) {
            is_understood |= matches!(
                command,
                Command::Go(_) | Command::Position(_) | Command::SetOption { .. }
            );
            match command {
                Command::Go(mut go) => {
                    let start = Position::default();
                    assert!(
                        go.limits(&start)
                            .search_moves
                            .iter()
                            .all(|&played| start.is_legal(played))
                    );
                }
                Command::Position(Ok(text)) => {
                    let game = text.fen.map(|fen| hybrid::Game::from_fen(&fen));
                    if let Ok(mut game) = game.unwrap_or_else(|| Ok(hybrid::Game::new())) {
                        is_understood &= game.play_uci(&text.moves).is_ok();
                        let fen = game.position().fen();
                        assert!(inspect::diagram(game.position()).contains(&fen));
                    }
                }
                Command::SetOption { name, value } => drop(Settings::default().set(&name, &value)),
                _ => {}
            }
        }
        is_understood
    });
}
