use engine_core::Ending;
use engine_core::value::{self, DRAW, mate_in, mated_in};

use super::*;
use crate::MAX_DEPTH;

#[test]
fn mates_have_their_distance_and_their_whole_line() {
    for (fen, value) in [
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", mate_in(1)),
        ("8/5P1k/5K2/8/8/8/8/8 w - - 0 1", mate_in(3)),
        ("r6k/6pp/8/6N1/2Q5/8/8/7K w - - 0 1", mate_in(7)),
        ("8/8/8/8/8/5k2/r7/6K1 w - - 0 1", mated_in(4)),
    ] {
        let game = game(fen);
        let search = Engine::new().search(&game, 18);
        assert_eq!(search.best().value, value, "{fen}");
        for line in search.reports.iter().map(|report| &report.lines[0]) {
            if value::is_mate(line.value) && !line.is_lower_bound {
                assert_eq!(line.moves.len() as Value, value::MATE - line.value.abs());
                assert_eq!(
                    play_out(&game, &line.moves).ending(),
                    Some(Ending::Checkmate)
                );
            }
        }
    }
}

#[test]
fn a_solved_position_runs_out_of_depths() {
    let search = Engine::new().search(&game("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"), u32::MAX);
    assert_eq!(search.reports.last().unwrap().depth, MAX_DEPTH);
}

#[test]
fn a_capture_is_found_when_the_counter_has_passed_fifty_moves() {
    let search = Engine::new().search(&game("3rk3/8/8/8/8/8/5PPP/3Q2K1 w - - 100 90"), 8);
    assert_eq!(search.best().moves[0].to_string(), "d1d8");
    assert!(search.best().value > DRAW);
}

#[test]
fn the_table_respects_the_counter_both_ways() {
    let mut engine = Engine::new();
    for (counter, value) in [
        (0, mate_in(3)),
        (98, DRAW),
        (0, mate_in(3)),
        (97, mate_in(3)),
    ] {
        let game = game(&format!("7k/8/5K2/8/8/8/8/R7 w - - {counter} 80"));
        assert_eq!(engine.search(&game, 16).best().value, value, "{counter}");
    }
    let last_chance = game("6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80");
    assert_eq!(engine.search(&last_chance, 4).best().value, mate_in(1));
}

#[test]
fn a_line_ends_at_a_threefold_repetition() {
    let game = after("e2e4 g8f6 g1f3 f6g8 f3g1 g8f6 g1f3 f6g8");
    let only = [uci(&game, "f3g1")];
    let search = Engine::new().run(&job(&game, &only, 8), u64::MAX);
    assert_eq!(
        (search.best().value, &search.best().moves[..]),
        (DRAW, &only[..])
    );
}

#[test]
fn a_claimable_draw_at_the_root_is_searched() {
    let game = after("g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8");
    assert!(
        Engine::new()
            .search(&game, 6)
            .reports
            .last()
            .unwrap()
            .complete
    );
}

#[test]
fn the_losing_side_finds_perpetual_check() {
    let game = game("6k1/6p1/8/8/8/rr6/q3Q1PP/7K w - - 0 1");
    assert_eq!(Engine::new().search(&game, 14).best().value, DRAW);
}

#[test]
fn an_aborted_search_keeps_its_grant_and_reports_only_what_it_finished() {
    let game = game(KIWIPETE);
    let moves = game.position().move_list();
    let mut engine = Engine::new();
    for multi_pv in [1, 8] {
        let job = RootJob {
            multi_pv,
            ..job(&game, &moves, MAX_DEPTH)
        };
        let mut run = |nodes| {
            engine.table.clear();
            engine.worker.clear();
            engine.run(&job, nodes)
        };
        let whole = run(20_000);
        for nodes in (0..30).chain((30..6000).step_by(97)) {
            let part = run(nodes);
            assert_eq!(part.spent.nodes, nodes);
            assert!(whole.reports.starts_with(&part.reports), "{nodes}");
        }
    }
}

#[test]
fn a_refused_report_ends_the_search() {
    struct Impatient(u32);
    impl Host for Impatient {
        fn poll(&mut self, _: Effort, _: &mut crate::Experience) -> Option<u64> {
            Some(100)
        }

        fn report(&mut self, iteration: &Iteration) -> bool {
            assert!(self.0 < 3);
            self.0 = iteration.depth;
            self.0 < 3
        }
    }
    let (game, mut engine, mut host) = (Game::new(), Engine::new(), Impatient(0));
    let (context, worker) = engine.parts();
    worker.search_root(
        context,
        &job(&game, &game.position().move_list(), 50),
        &mut host,
    );
    assert_eq!(host.0, 3);
}

#[test]
fn multi_pv_gives_distinct_legal_lines_in_order() {
    for (fen, expected) in [(KIWIPETE, 5), ("7k/8/8/8/8/8/P7/K7 b - - 0 1", 3)] {
        let game = game(fen);
        let moves = game.position().move_list();
        let job = RootJob {
            multi_pv: 5,
            ..job(&game, &moves, 8)
        };
        let reports = Engine::new().run(&job, u64::MAX).reports;
        assert_eq!(reports.len(), 8);
        for Iteration { lines, .. } in reports {
            assert_eq!(lines.len(), expected);
            assert!(lines.is_sorted_by_key(|line| -line.value));
            for (index, line) in lines.iter().enumerate() {
                assert!(!value::is_decisive(line.value) && !line.is_lower_bound);
                assert!(
                    lines[..index]
                        .iter()
                        .all(|other| other.moves[0] != line.moves[0])
                );
                play_out(&game, &line.moves);
            }
        }
    }
}

#[test]
fn a_change_of_mind_is_reported_before_its_depth_ends() {
    let game = game("r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2P1PN2/PP1NBPPP/R2QK2R w KQ - 0 8");
    let reports = Engine::new().search(&game, 13).reports;
    let is_change = |pair: &&[Iteration]| pair[0].lines[0].moves[0] != pair[1].lines[0].moves[0];
    let changes: Vec<_> = reports.windows(2).filter(is_change).collect();
    assert!(!changes.is_empty());
    assert!(changes.iter().all(|pair| !pair[1].complete));
}

#[test]
fn queen_and_rook_mate_a_bare_king() {
    for fen in [
        "8/8/8/4k3/8/8/8/KQ6 w - - 0 1",
        "kr6/8/8/8/4K3/8/8/8 b - - 0 1",
    ] {
        let (mut game, mut engine) = (game(fen), Engine::new());
        while game.ending().is_none() {
            let search = engine.run(&job(&game, &game.position().move_list(), 40), 20_000);
            game.play(search.best().moves[0]).unwrap();
        }
        assert_eq!(game.ending(), Some(Ending::Checkmate), "{fen}");
    }
}

#[test]
fn the_longest_move_list_is_searched() {
    let game = game("3Q4/1Q4Q1/4Q3/2Q4R/Q4Q2/3Q4/1Q4Rp/1K1BBNNk w - - 0 1");
    assert_eq!(Engine::new().search(&game, 5).best().value, mate_in(1));
}

#[test]
fn every_instruction_set_searches_the_same_nodes() {
    let game = game(KIWIPETE);
    let best = Engine::new().search(&game, 12);
    let mut engine = Engine::new();
    engine.worker.use_baseline();
    let baseline = engine.search(&game, 12);
    assert_eq!(
        (best.spent, best.reports),
        (baseline.spent, baseline.reports)
    );
}

#[test]
fn every_constant_works_at_both_ends_of_its_range() {
    let (game, mut engine) = (game(KIWIPETE), Engine::new());
    for tunable in Params::DECLARED {
        for setting in [tunable.min, tunable.max] {
            engine.params = Params::default();
            *engine.params.field(tunable.name).unwrap() = setting;
            engine.table.clear();
            let search = engine.run(&job(&game, &game.position().move_list(), 30), 4000);
            assert!(!value::is_decisive(search.best().value), "{}", tunable.name);
        }
    }
}

#[test]
fn threads_share_a_tiny_table() {
    let (table, params, game) = (Table::new(4096).unwrap(), Params::default(), game(KIWIPETE));
    let context = Context {
        table: &table,
        params: &params,
        tablebases: None,
        contempt: crate::Contempt::NONE,
    };
    let search = |thread_index| {
        let moves = game.position().move_list();
        let job = RootJob {
            thread_index,
            ..job(&game, &moves, MAX_DEPTH)
        };
        let mut host = Recorder::new(50_000);
        Worker::new(Box::new(Centralist::default())).search_root(context, &job, &mut host);
        assert!(!value::is_decisive(host.best().value));
        play_out(&game, &host.best().moves);
    };
    std::thread::scope(|scope| (0..4).for_each(|index| drop(scope.spawn(move || search(index)))));
}

#[test]
fn a_mate_by_sacrifice_is_found_beside_an_easy_win() {
    let game = game("4r2k/6pp/7N/8/2Q5/1PP5/PP3PPP/1NB2BK1 w - - 0 1");
    let depth_of_mate = |sacrifice_lead| {
        let mut engine = Engine::new();
        engine.params.sacrifice_lead = sacrifice_lead;
        let reports = engine.search(&game, 12).reports;
        let found = reports.iter().find(|one| one.lines[0].value == mate_in(3));
        found.unwrap().depth
    };
    let with_rule = depth_of_mate(Params::default().sacrifice_lead);
    let without = depth_of_mate(30000);
    assert!(with_rule < without, "{with_rule} {without}");
}
