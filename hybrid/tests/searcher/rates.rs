//! Vetoes beside a net of any speed. Each test waits for events, so load cannot upset it.

use std::time::{Duration, Instant};

use hybrid::{Builder, Game, Limits, Move, Outcome, SearchMode, StopHandle, VetoSchedule};

use crate::scripted::*;

/// Ends a search in which the verdicts are stuck.
const PATIENCE: Duration = Duration::from_secs(120);
const FIRST_DEPTH: u32 = 3;

fn with_rate(evaluations_a_second: u32, threads: usize) -> Builder {
    let period = Duration::from_secs(1) / evaluations_a_second;
    let policy = predictor(move |leaf| {
        let done = Instant::now() + period;
        // A sleep is too coarse for a fast net.
        if period > Duration::from_millis(1) {
            std::thread::sleep(period);
        }
        while Instant::now() < done {}
        let edgy = leaf.position().parse_uci("h2h4").unwrap_or(Move::NULL);
        Ok(level(leaf, edgy))
    });
    small(SearchMode::Hybrid)
        .hash_mib(32)
        .threads(threads)
        .option("tree_share", 50)
        .policy_evaluator(policy)
}

fn deepest_root_verdict(state: &Outcome) -> u32 {
    let verdicts = state.root_moves.iter().filter_map(|entry| entry.verdict);
    verdicts.map(|verdict| verdict.depth).max().unwrap_or(0)
}

/// Searches until the root's verdicts are two plies deeper than a first check. The guard, whose
/// checks are deep from the start, is off.
fn deepened(builder: Builder) -> Outcome {
    let stop = StopHandle::new();
    let progress = |state: &Outcome| {
        if deepest_root_verdict(state) >= FIRST_DEPTH + 2 {
            stop.stop();
        }
    };
    let mut searcher = builder
        .option("VetoDepth", FIRST_DEPTH)
        .guard_margin(1000)
        .build()
        .unwrap();
    let outcome = searcher
        .search_with(&Game::new(), Limits::movetime(PATIENCE), &stop, progress)
        .unwrap();
    assert!(deepest_root_verdict(&outcome) >= FIRST_DEPTH + 2);
    outcome
}

#[test]
fn root_verdicts_deepen_beside_a_slow_net() {
    for schedule in [VetoSchedule::Lazy, VetoSchedule::Eager] {
        let outcome = deepened(with_rate(5, 2).veto_schedule(schedule));
        assert!(outcome.statistics.playouts > 0);
    }
}

#[test]
fn root_verdicts_deepen_beside_a_fast_net_and_its_backlog_is_reported() {
    for threads in [2, 16] {
        deepened(with_rate(100_000, threads));
        let eager = deepened(with_rate(100_000, threads).veto_schedule(VetoSchedule::Eager));
        assert!(eager.statistics.backlog > 0);
    }
}
