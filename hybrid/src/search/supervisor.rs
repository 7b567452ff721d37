//! The calling thread's part: it sleeps, keeps the deadline, reports progress and takes the result.

use std::time::{Duration, Instant};

use super::health::StallWatch;
use super::report::Reporter;
use super::{Phase, Search};
use crate::{Outcome, SearchMode};

/// En Croissant drops reports that come more than five times a second.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
/// A report with the same depth and move as the last waits this long.
const UNCHANGED_INTERVAL: Duration = Duration::from_secs(1);
/// How long threads get to return. One that is in a slow evaluator is left behind.
const GRACE: Duration = Duration::from_millis(2);
/// The same when there is no result yet, and the alternative is a move with no search behind it.
const GRACE_FOR_A_RESULT: Duration = Duration::from_millis(40);
/// Pure MCTS plans this much more than the target, as it usually stops early.
const TREE_OVERRUN: f64 = 1.5;
/// Lc0's smart pruning factor: the runner-up is not expected to get every remaining playout.
const CATCH_UP_DISCOUNT: f64 = 1.33;
const TREE_LOOKS_PER_TARGET: u32 = 12;

/// Lets go of the threads and the stop handle even if the progress callback panics.
struct Closer<'a>(&'a Search);

impl Drop for Closer<'_> {
    fn drop(&mut self) {
        self.0.ending.close();
        self.0.tree.close();
    }
}

pub(crate) fn supervise(search: &Search, progress: &mut dyn FnMut(&Outcome)) -> Outcome {
    let _closer = Closer(search);
    let (task, ending, reporter) = (&search.task, &search.ending, Reporter::new(search));
    let tree_target = ending
        .target
        .filter(|_| task.config.mode == SearchMode::Mcts);
    let mut next_progress = task.start + PROGRESS_INTERVAL;
    let mut shown: Option<Outcome> = None;
    let mut stalls = StallWatch::new(&search.spending, task.start);

    while search.check_limits() < Phase::Halted {
        stalls.look();
        if Instant::now() >= next_progress {
            if let Some(state) = reporter
                .outcome()
                .filter(|state| is_news(state, shown.as_ref()))
            {
                progress(&state);
                shown = Some(state);
            }
            next_progress = Instant::now() + PROGRESS_INTERVAL;
        }
        if tree_target.is_some_and(|target| tree_is_settled(search, target)) {
            ending.reach_target();
        }
        let look =
            tree_target.map(|target| Instant::now() + (target / TREE_LOOKS_PER_TARGET).max(GRACE));
        let times = ending.deadline().into_iter().chain(look);
        ending.sleep(times.fold(next_progress, Instant::min));
    }

    // A reproducible search must not depend on how soon its thread is scheduled.
    while task.counts_work() && !ending.is_stopped() && ending.is_working() {
        ending.sleep(Instant::now() + PROGRESS_INTERVAL);
    }
    let await_threads = |grace: Duration| {
        let until = Instant::now() + grace;
        while ending.is_working() && ending.sleep(until) {}
    };
    await_threads(GRACE);
    stalls.report_to(&search.health, ending.is_working());
    let outcome = reporter.outcome().or_else(|| {
        // The deadline leaves a quarter of the clock.
        let spare = task
            .limits
            .clock
            .map_or(Duration::MAX, |clock| clock.remaining / 8);
        await_threads(spare.clamp(GRACE, GRACE_FOR_A_RESULT));
        reporter.outcome()
    });
    outcome.unwrap_or_else(|| reporter.fallback())
}

/// Whether the time is up, or the most visited move can no longer be overtaken in it.
fn tree_is_settled(search: &Search, target: Duration) -> bool {
    let (playouts, root_moves) = (search.spending.playouts(), &search.task.moves.searched);
    let Some(tree) = search.tree.read().filter(|_| playouts > 0) else {
        return false;
    };
    let searched = tree
        .root()
        .edges()
        .filter(|edge| root_moves.contains(&edge.played));
    let mut visits: Vec<u64> = searched.map(|edge| edge.visits()).collect();
    visits.sort_unstable_by(|a, b| b.cmp(a));
    let lead = visits.first().unwrap_or(&0) - visits.get(1).unwrap_or(&0);

    root_moves.len() == 1 || is_out_of_reach(lead, playouts, search.task.start.elapsed(), target)
}

/// Whether a lead in visits would outlast the playouts still to come, at the rate so far.
fn is_out_of_reach(lead: u64, playouts: u64, elapsed: Duration, target: Duration) -> bool {
    let time_left = target.as_secs_f64() * TREE_OVERRUN - elapsed.as_secs_f64();
    let playouts_left = playouts as f64 * time_left / elapsed.as_secs_f64();
    lead as f64 > playouts_left / CATCH_UP_DISCOUNT
}

fn is_news(state: &Outcome, shown: Option<&Outcome>) -> bool {
    shown.is_none_or(|shown| {
        (state.depth, state.best_move) != (shown.depth, shown.best_move)
            || state.elapsed >= shown.elapsed + UNCHANGED_INTERVAL
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clear_lead_stops_the_tree_early_and_a_close_race_overruns_the_target() {
        let stops_at = |lead_percent: u64| {
            (1..10_000)
                .find(|&millis| {
                    let (playouts, elapsed) = (100 * millis, Duration::from_millis(millis));
                    is_out_of_reach(
                        lead_percent * millis,
                        playouts,
                        elapsed,
                        Duration::from_secs(1),
                    )
                })
                .unwrap()
        };
        assert!((600..700).contains(&stops_at(100)));
        assert!((1_400..1_500).contains(&stops_at(2)));
        assert_eq!(stops_at(0), 1_501);
    }
}
