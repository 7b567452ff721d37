use engine_core::value::{DRAW, INFINITE, mate_in, mated_in};

use super::*;

fn passes(bound: Option<Bound>) -> bool {
    matches!(bound.unwrap(), Bound::AtLeast(_))
}

#[test]
fn checks_agree_with_the_root_search() {
    // Two selective searches do not see exactly the same tactics.
    const MARGIN: Value = 300;
    for game in [game(KIWIPETE), after("e2e4 e7e5 g1f3 b8c6 f1c4 g8f6 f3g5")] {
        let moves = game.position().move_list();
        let job = RootJob {
            multi_pv: moves.len(),
            ..job(&game, &moves, 8)
        };
        let search = Engine::new().run(&job, u64::MAX);
        let mut engine = Engine::new();
        engine.worker.set_line(&game, &[]);
        let lines = &search.reports.last().unwrap().lines;
        let mut disputed = Vec::new();
        for line in lines {
            let (played, value) = (line.moves[0], line.value);
            let is_blunder = value < lines[0].value - MARGIN;
            if !passes(engine.check(played, 8, value - MARGIN))
                || is_blunder && passes(engine.check(played, 8, lines[0].value))
            {
                disputed.push(played);
            }
        }
        assert!(disputed.len() * 10 <= lines.len(), "{disputed:?}");
    }
}

#[test]
fn mates_count_from_the_end_of_the_line() {
    let blunder = after("f2f3 e7e5 g2g4");
    let (line, mut engine) = (blunder.moves(), Engine::new());
    engine.worker.set_line(&Game::new(), &line[..2]);
    assert_eq!(
        engine.check(line[2], 3, mated_in(3)),
        Some(Bound::AtMost(mated_in(2)))
    );
    engine.worker.set_line(&Game::new(), line);
    let mate = uci(&blunder, "d8h4");
    assert_eq!(
        engine.check(mate, 1, DRAW),
        Some(Bound::AtLeast(mate_in(1)))
    );
    assert_eq!(
        engine.check(mate, 3, INFINITE),
        Some(Bound::AtMost(mate_in(1)))
    );
    assert!(passes(engine.check(mate, 3, -INFINITE)));
}

#[test]
fn a_mating_reply_is_seen_behind_many_captures() {
    let game = game("4r1k1/5ppp/pp1p4/PPP5/8/8/5PPP/6K1 w - - 0 1");
    for depth in 1..=4 {
        let mut engine = Engine::new();
        engine.worker.set_line(&game, &[]);
        assert_eq!(
            engine.check(uci(&game, "c5b6"), depth, -9000),
            Some(Bound::AtMost(mated_in(2))),
            "{depth}"
        );
    }
}

#[test]
fn a_repetition_draws_only_if_its_first_occurrence_is_after_the_root() {
    let start = game("4k3/8/8/8/8/8/8/Q3K3 w - - 0 1");
    let mut shuffle = start.clone();
    shuffle.play_uci("a1a2 e8e7 a2a1 e7e8 a1a2").unwrap();
    let (line, mut engine) = (shuffle.moves(), Engine::new());
    engine.worker.set_line(&start, &line[..4]);
    assert_eq!(engine.check(line[4], 3, 1), Some(Bound::AtMost(DRAW)));
    engine.worker.set_line(&play_out(&start, &line[..4]), &[]);
    assert!(passes(engine.check(line[4], 3, 1000)));
}

#[test]
fn an_aborted_check_gives_no_bound_and_leaves_the_line_usable() {
    let (game, mut engine) = (game(KIWIPETE), Engine::new());
    let played = uci(&game, "e2a6");
    engine.worker.set_line(&game, &[]);
    for nodes in 0..40 {
        let mut host = Recorder::new(nodes);
        let (context, worker) = engine.parts();
        assert_eq!(worker.check(context, played, 20, DRAW, &mut host), None);
        assert_eq!(host.spent.nodes, nodes);
    }
    assert!(passes(engine.check(played, 5, -1000)));
}

#[test]
fn an_illegal_move_or_line_gives_no_bound() {
    let (game, mut engine) = (Game::new(), Engine::new());
    let push = uci(&game, "e2e4");
    assert_eq!(engine.check(push, 3, DRAW), None);
    engine.worker.set_line(&game, &[push]);
    assert_eq!(engine.check(push, 3, DRAW), None);
    engine.worker.set_line(&game, &[push, push]);
    assert_eq!(engine.check(push, 3, DRAW), None);
}
