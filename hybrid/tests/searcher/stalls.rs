//! Evaluators that stop answering. Each test waits for events, so load cannot upset it.

use std::collections::HashSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, RwLock};
use std::time::Duration;

use hybrid::{
    Color, Decider, Fault, Game, Limits, Move, Outcome, SearchMode, Searcher, StopHandle,
};

use crate::scripted::*;

/// Holds up every thread that passes while it is shut.
#[derive(Default)]
struct Gate {
    bar: RwLock<()>,
    is_reached: AtomicBool,
    threads: Mutex<HashSet<std::thread::ThreadId>>,
}

impl Gate {
    fn pass(&self) {
        self.threads
            .lock()
            .unwrap()
            .insert(std::thread::current().id());
        self.is_reached.store(true, SeqCst);
        drop(self.bar.read());
    }
}

/// A search whose 10 ms start at the first progress report that `is_time` accepts.
fn search_until(
    searcher: &mut Searcher,
    game: &Game,
    mut is_time: impl FnMut(&Outcome) -> bool,
) -> Outcome {
    let (mut limits, stop) = (
        Limits::movetime(Duration::from_millis(10)),
        StopHandle::new(),
    );
    limits.ponder = true;
    let progress = |state: &Outcome| {
        if is_time(state) {
            stop.ponder_hit();
        }
    };
    searcher.search_with(game, limits, &stop, progress).unwrap()
}

fn gated_policy(mode: SearchMode) -> (Arc<Gate>, Searcher) {
    let gate = Arc::new(Gate::default());
    let waiting = gate.clone();
    let stalling = predictor(move |leaf| {
        waiting.pass();
        Ok(level(leaf, Move::NULL))
    });
    (
        gate,
        small(mode).policy_evaluator(stalling).build().unwrap(),
    )
}

#[test]
fn a_stalled_policy_is_reported_and_left_behind_and_its_late_answer_dropped() {
    let (gate, mut searcher) = gated_policy(SearchMode::Hybrid);
    let mut shut = gate.bar.write().ok();
    let first = search_until(&mut searcher, &Game::new(), |_| {
        gate.is_reached.load(SeqCst)
    });
    let second = search_until(&mut searcher, &game(START, "e2e4"), |state| {
        state.depth >= 9
    });
    for outcome in [first, second] {
        assert_eq!(
            (outcome.decided_by, outcome.nodes, outcome.degraded),
            (Decider::AlphaBeta, 0, Some(Fault::EvaluatorStalled))
        );
    }

    // The evaluator comes back during this search, with an answer for the first one.
    let game = game(START, "d2d4 d7d5 c2c4");
    let recovered = searcher
        .search_with(&game, Limits::nodes(100), &StopHandle::new(), |_| {
            shut = None
        })
        .unwrap();
    assert_eq!(
        (recovered.degraded, recovered.root_moves.len()),
        (None, game.position().legal_moves().len())
    );
    assert_eq!(
        recovered
            .root_moves
            .iter()
            .map(|entry| entry.visits)
            .sum::<u64>(),
        99
    );
}

#[test]
fn the_tree_alone_moves_without_its_policy_and_can_be_dropped() {
    let (gate, mut searcher) = gated_policy(SearchMode::Mcts);
    let _shut = gate.bar.write();
    let outcome = searcher
        .search(&Game::new(), Limits::movetime(Duration::from_millis(20)))
        .unwrap();
    assert!(outcome.best_move.is_some() && outcome.degraded.is_some());
    drop(searcher);
}

#[test]
fn a_stalled_static_evaluator_is_reported_and_takes_only_so_many_threads() {
    let gate = Arc::new(Gate::default());
    let waiting = gate.clone();
    let stalling = scorer(Color::White, move |_| {
        waiting.pass();
        0
    });
    let mut searcher = small(SearchMode::AlphaBeta)
        .static_evaluator(stalling)
        .build()
        .unwrap();
    let shut = gate.bar.write();
    for milliseconds in [250].into_iter().chain([0; 14]) {
        let limits = Limits::movetime(Duration::from_millis(milliseconds));
        let outcome = searcher.search(&Game::new(), limits).unwrap();
        assert!(outcome.best_move.is_some() && outcome.degraded.is_some());
        assert!(milliseconds == 0 || outcome.degraded == Some(Fault::ThreadStalled));
    }
    assert!(gate.threads.lock().unwrap().len() <= 11);

    drop(shut);
    let recovered = searcher.search(&Game::new(), Limits::depth(3)).unwrap();
    assert_eq!((recovered.depth, recovered.degraded), (3, None));
}
