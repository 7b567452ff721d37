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
    let bars = search.desk.bars();
    let mut params = search.task.config.tree.clone();
    let seed_weight = search.trust().map_or(1.0, |trust| trust.seed_weight());
    params.tree_seed_share = (f64::from(params.tree_seed_share) * seed_weight) as i32;
    let context = context(search, &params, bars.as_deref());
    if search.tree.read()?.is_full() {
        search.tree.recycle();
    }

    let mut tree = search.tree.read()?;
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
        if let Err(cause) = pipeline.advance(&search.task.game) {
            search.health.report(Fault::Evaluator {
                cause: cause.to_string(),
            });
            search.spending.finish_tree();
            batches_left = 0;
        }

        tree = search.tree.read()?;
        let batch = &mut pipeline.batch;
        batch.back_up(&tree, &context);
        done.playouts += std::mem::take(&mut batch.playouts);
        done.tablebase_hits += std::mem::take(&mut batch.tablebase_hits);
        done.longest_line = done
            .longest_line
            .max(std::mem::take(&mut batch.longest_line));
        grown.append(&mut batch.grown);

        if done.playouts == playouts || tree.is_full() || search.ending.phase() != Phase::Running {
            batches_left = 0;
        }
        if batches_left == 0 && pipeline.is_drained() {
            break;
        }
    }
    let mates = proven_mates(search, &tree);
    // A run that met a new position is no time to ask whether any is left.
    let may_be_exhausted = done.leaves == 0 || tree.root().proof().is_some();
    let (visits, shortest) = (tree.root().visits(), mates.iter().copied().min());
    if has_its_mates(search, &mates)
        || may_be_exhausted && tree.is_exhausted(&search.task.moves.searched)
        || search
            .ending
            .tree_is_deep_enough(&search.task, visits, shortest)
    {
        search.spending.finish_tree();
    }
    Some(())
}

fn context<'a>(
    search: &'a Search,
    params: &'a mcts::Params,
    bars: Option<&'a mcts::Bars>,
) -> mcts::Context<'a> {
    let config = &search.task.config;
    mcts::Context {
        game: &search.task.game,
        root_moves: &search.task.moves.searched,
        puct: &config.puct,
        params,
        cache: &search.memory.cache,
        tablebases: search.task.moves.tablebases.as_ref(),
        bars,
        report_gate: match (config.mode, config.schedule) {
            (SearchMode::Hybrid, VetoSchedule::Eager) => Some(1),
            (SearchMode::Hybrid, VetoSchedule::Lazy) => Some(config.hybrid.check_gate as u64),
            _ => None,
        },
    }
}

/// The length in plies of each searched root move that is proven to mate.
fn proven_mates(search: &Search, tree: &Tree) -> Vec<u32> {
    if tree.root().children().all(|child| child.proof().is_none()) {
        return Vec::new();
    }
    let edges = tree.root().edges();
    let searched = edges.filter(|edge| search.task.moves.searched.contains(&edge.played));
    let mates = searched.filter_map(|edge| match edge.reply_proof()? {
        Proof::Mated(plies) => Some(u32::from(plies) + 1),
        _ => None,
    });
    mates.collect()
}

/// Whether every line to be reported is a mate that is short enough.
fn has_its_mates(search: &Search, mates: &[u32]) -> bool {
    // The first mate that the tree proves need not be the shortest, but on a clock any will do.
    let on_a_clock = search.task.limits.clock.map(|_| u32::MAX);
    let good_enough = search.task.limits.mate.or(on_a_clock).unwrap_or(1);
    let short = mates.iter().filter(|&&plies| plies / 2 < good_enough);
    short.count() >= search.task.config.multi_pv
}
