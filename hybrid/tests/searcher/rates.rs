//! Vetoes beside a net of any speed. A budget for each search stands for that speed.

use hybrid::{Game, Limits, Move, Outcome, SearchMode, VetoSchedule};

use crate::scripted::*;

const FIRST_DEPTH: u32 = 3;
const NODES: u64 = 400_000;

/// Checks that the root's verdicts get two plies deeper than a first check. The guard, whose
/// checks are deep from the start, is off.
fn deepened(playouts: u64, schedule: VetoSchedule) -> Outcome {
    let policy = predictor(|leaf| {
        let edgy = leaf.position().parse_uci("h2h4").unwrap_or(Move::NULL);
        Ok(level(leaf, edgy))
    });
    let builder = small(SearchMode::Hybrid)
        .hash_mib(32)
        .policy_evaluator(policy)
        .veto_schedule(schedule)
        .option("VetoDepth", FIRST_DEPTH)
        .guard_margin(1000);
    let mut limits = Limits::default();
    (limits.alphabeta_nodes, limits.playouts) = (Some(NODES), Some(playouts));
    let outcome = builder
        .build()
        .unwrap()
        .search(&Game::new(), limits)
        .unwrap();

    let verdicts = outcome.root_moves.iter().filter_map(|entry| entry.verdict);
    assert!(verdicts.map(|verdict| verdict.depth).max() >= Some(FIRST_DEPTH + 2));
    assert_eq!(outcome.statistics.playouts, playouts);
    outcome
}

#[test]
fn root_verdicts_deepen_beside_a_slow_net() {
    deepened(20, VetoSchedule::Lazy);
    deepened(20, VetoSchedule::Eager);
}

#[test]
fn root_verdicts_deepen_beside_a_fast_net_and_its_backlog_is_reported() {
    deepened(NODES / 10, VetoSchedule::Lazy);
    assert!(deepened(NODES / 10, VetoSchedule::Eager).statistics.backlog > 0);
}
