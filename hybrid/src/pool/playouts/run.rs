//! One run of batches, from the first leaf gathered to the last backed up.

use mcts::{NodeId, Proof, Tree};

use super::pipeline::Pipeline;
use crate::search::{Phase, Search};
use crate::{Fault, SearchMode, VetoSchedule};

/// The most that one run may do.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) batches: usize,
    pub(super) leaves_per_batch: usize,
}

/// What one run did.
#[derive(Default)]
pub(super) struct Done {
    pub(super) playouts: u64,
    pub(super) leaves: u64,
    pub(super) tablebase_hits: u64,
    pub(super) longest_line: usize,
}

/// Runs up to `playouts` playouts, and leaves none in flight. `None` if the search has returned
/// meanwhile. The tree is let go during each evaluation, so that a stalled one holds nobody up.
pub(super) fn run(
    pipeline: &mut Pipeline,
    search: &Search,
    plan: Plan,
    playouts: u64,
    done: &mut Done,
    grown: &mut Vec<NodeId>,
) -> Option<()> {
    let bars = search.bars();
    let context = context(search, bars.as_deref());
    if search.tree()?.is_full() {
        search.recycle_tree();
    }

    let mut tree = search.tree()?;
    let mut batches_left = plan.batches;
    loop {
        let playouts_left = playouts - done.playouts - pipeline.playouts_in_flight();
        if batches_left > 0 {
            batches_left -= 1;
            pipeline
                .batch
                .gather(&tree, &context, plan.leaves_per_batch, playouts_left);
            done.leaves += pipeline.batch.leaf_count() as u64;
        }
        drop(tree);
        if let Err(cause) = pipeline.advance(&search.game) {
            search.report_fault(Fault::Evaluator {
                cause: cause.to_string(),
            });
            search.finish_tree();
            batches_left = 0;
        }

        tree = search.tree()?;
        let batch = &mut pipeline.batch;
        batch.back_up(&tree, &context);
        done.playouts += std::mem::take(&mut batch.playouts);
        done.tablebase_hits += std::mem::take(&mut batch.tablebase_hits);
        done.longest_line = done
            .longest_line
            .max(std::mem::take(&mut batch.longest_line));
        grown.append(&mut batch.grown);

        if done.playouts == playouts || tree.is_full() || search.phase() != Phase::Running {
            batches_left = 0;
        }
        if batches_left == 0 && pipeline.is_drained() {
            break;
        }
    }
    if is_solved(search, &tree) {
        search.finish_tree();
    }
    search.note_root_visits(tree.root().visits());
    Some(())
}

fn context<'a>(search: &'a Search, bars: Option<&'a mcts::Bars>) -> mcts::Context<'a> {
    let config = &search.config;
    mcts::Context {
        game: &search.game,
        root_moves: &search.root_moves,
        puct: &config.puct,
        params: &config.tree,
        cache: &search.memory.cache,
        tablebases: search.tablebases.as_ref(),
        bars,
        report_gate: match (config.mode, config.schedule) {
            (SearchMode::Hybrid, VetoSchedule::Eager) => Some(1),
            (SearchMode::Hybrid, VetoSchedule::Lazy) => Some(config.hybrid.check_gate as u64),
            _ => None,
        },
    }
}

/// Whether more playouts could not change what is reported.
fn is_solved(search: &Search, tree: &Tree) -> bool {
    if tree.root().children().all(|child| child.proof().is_none()) {
        return false;
    }
    let searched = || {
        tree.root()
            .edges()
            .filter(|edge| search.root_moves.contains(&edge.played))
    };
    // The first mate that the tree proves need not be the shortest, but on a clock any will do.
    let good_enough = search
        .limits
        .mate
        .unwrap_or(if search.limits.clock.is_some() {
            u32::MAX
        } else {
            1
        });
    let mates = searched().filter(|edge| {
        matches!(edge.reply_proof(), Some(Proof::Mated(plies)) if u32::from(plies / 2) < good_enough)
    });
    mates.count() >= search.config.multi_pv || searched().all(|edge| edge.reply_proof().is_some())
}
