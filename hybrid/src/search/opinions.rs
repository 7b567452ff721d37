//! All that the two searches have found of the root, gathered for the decision.

use std::sync::Arc;

use alphabeta::Iteration;
use engine_core::Wdl;
use mcts::{EdgeSet, EdgeView, NodeId, Tree};

use super::Task;
use crate::decision::{Case, Guard, TreeMove, TreeReport, Trust, Variety};
use crate::vetoes::{Check, Checked, Driver};

pub(super) struct Opinions {
    task: Arc<Task>,
    pub(super) root: Option<Iteration>,
    trust: Option<Trust>,
    pub(super) driver: Driver,
    guard: Guard,
    /// Whether a check of the guard's is with a worker.
    guard_is_checking: bool,
    variety: Variety,
}

impl Opinions {
    pub(super) fn new(task: Arc<Task>, queue_capacity: usize) -> Self {
        let (config, moves) = (task.config.clone(), task.moves.searched.clone());
        Self {
            root: None,
            trust: None,
            variety: Variety::new(config.temperature),
            driver: Driver::new(config, moves, queue_capacity),
            guard: Guard::default(),
            guard_is_checking: false,
            task,
        }
    }

    pub(super) fn follow_root(&mut self, root: &Iteration, trust: Trust) {
        self.trust = Some(trust);
        self.driver.follow_root(&root.lines, trust.veto_margin);
        self.root = Some(root.clone());
    }

    pub(super) fn notice(&mut self, tree: &Tree, grown: &[NodeId]) {
        self.driver.notice(tree, grown);
    }

    pub(super) fn record(&mut self, tree: &Tree, checked: &Checked) {
        if checked.check.for_guard {
            let played = checked.check.played;
            let verdict = checked.applied_to(self.guard.verdict(played));
            self.guard.record(played, verdict);
            self.guard_is_checking = false;
        }
        self.driver.record(tree, checked);
    }

    /// The next message for a worker: the guard's check, or else the head of the queue.
    pub(super) fn next_job(&mut self, tree: &Tree) -> Option<Vec<Check>> {
        if !self.guard_is_checking
            && let Some(check) = self.guard_check(tree)
        {
            self.guard_is_checking = true;
            return Some(vec![check]);
        }
        self.driver.next_job(tree, self.trust?.check_share)
    }

    pub(super) fn guard_check(&self, tree: &Tree) -> Option<Check> {
        let question = self.case(tree)?.open_question()?;
        let edge = tree
            .root()
            .edges()
            .find(|edge| edge.played == question.played)?;
        Some(Check {
            for_guard: true,
            ..Check::new(tree.root(), Vec::new(), &edge, question.depth, question.bar)
        })
    }

    /// `None` until alpha-beta has a result.
    pub(super) fn case(&self, tree: &Tree) -> Option<Case<'_>> {
        Some(Case {
            config: &self.task.config,
            trust: self.trust?,
            root: self.root.as_ref()?,
            tree: self.tree_report(tree),
            veto_bar: self.driver.bars().map(|bars| bars.after(&[])),
            guard: &self.guard,
        })
    }

    pub(super) fn tree_report(&self, tree: &Tree) -> TreeReport {
        let drawn = |blocked: EdgeSet| {
            let ranked = self.ranked(tree, blocked).into_iter();
            let open = ranked.filter(|edge| !blocked.contains(edge.index));
            let mut moves: Vec<TreeMove> = open.map(|edge| tree_move(&edge)).collect();
            self.variety.shuffle(&mut moves);
            moves
        };
        TreeReport {
            open: drawn(self.blocked(tree)),
            favourite: drawn(EdgeSet::default()).first().copied(),
        }
    }

    /// The root moves that are vetoed, or are not to be searched.
    pub(super) fn blocked(&self, tree: &Tree) -> EdgeSet {
        let excluded = tree.root().edges_outside(&self.task.moves.searched);
        let bars = self.driver.applied_bars().map(Arc::as_ref);
        tree.root().blocked_edges(bars, &[], excluded)
    }

    /// The searched root moves, from the tree's best to its worst.
    pub(super) fn ranked<'t>(&self, tree: &'t Tree, blocked: EdgeSet) -> Vec<EdgeView<'t>> {
        let mut edges = tree.root().ranked_edges(blocked);
        // Not by `blocked`, which is empty if a late batch has only just expanded the root.
        edges.retain(|edge| self.task.moves.searched.contains(&edge.played));
        edges
    }
}

fn tree_move(edge: &EdgeView<'_>) -> TreeMove {
    TreeMove {
        played: edge.played,
        index: edge.index,
        prior: edge.prior,
        visits: edge.visits(),
        value: edge.wdl().map(Wdl::q),
        reply_proof: edge.reply_proof(),
        verdict: edge.verdict,
    }
}
