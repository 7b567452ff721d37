use engine_core::Ending;
use engine_core::value::{self, mate_in};

use super::*;
use crate::MAX_DEPTH;

fn go_mate(game: &Game, moves: &[Move], length: u32, nodes: u64) -> Recorder {
    let job = RootJob {
        mate: Some(length),
        ..job(game, moves, MAX_DEPTH)
    };
    Engine::new().run(&job, nodes)
}

#[test]
fn the_solver_ends_the_search_with_the_shortest_mate() {
    for (fen, plies) in [
        // A rook sacrifice that leaves Black in zugzwang.
        ("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", 3),
        ("r6k/6pp/8/6N1/2Q5/8/8/7K w - - 0 1", 7),
        ("8/5P1k/5K2/8/8/8/8/8 w - - 0 1", 3),
    ] {
        let game = game(fen);
        let search = go_mate(&game, &game.position().move_list(), 6, 3_000_000);
        assert!(search.reports.last().unwrap().depth < 20, "{fen}");
        assert_eq!(
            (search.best().value, search.best().moves.len()),
            (mate_in(plies), plies)
        );
        assert_eq!(
            play_out(&game, &search.best().moves).ending(),
            Some(Ending::Checkmate)
        );
    }
}

#[test]
fn the_solver_respects_the_counter_and_the_allowed_moves() {
    let late = game("7k/8/5K2/8/8/8/8/R7 w - - 98 80");
    assert_eq!(
        go_mate(&late, &late.position().move_list(), 3, 50_000)
            .best()
            .value,
        value::DRAW
    );
    let back_rank = game("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1");
    let only = [uci(&back_rank, "e1e2")];
    let search = go_mate(&back_rank, &only, 2, 50_000);
    assert!(!value::is_mate(search.best().value) && search.best().moves[0] == only[0]);
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn composed_mates_are_found_and_never_shortened() {
    let problems = std::fs::read_to_string(data_folder().join("suites/mates_1to5.epd")).unwrap();
    let mut exact = 0;
    for problem in problems.lines() {
        let (fen, rest) = problem.split_once(" bm #").unwrap();
        let length: u32 = rest.split(';').next().unwrap().parse().unwrap();
        let (game, truth) = (game(fen), mate_in(2 * length as usize - 1));
        let search = go_mate(&game, &game.position().move_list(), length, 1_000_000);
        assert!(
            search
                .reports
                .iter()
                .all(|report| report.lines[0].value <= truth),
            "{fen}"
        );
        exact += usize::from(search.best().value == truth);
    }
    println!("{exact} of {} exact", problems.lines().count());
    assert!(exact * 10 >= problems.lines().count() * 6);
}
