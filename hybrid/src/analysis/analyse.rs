//! Analysing a position: a search, then a closer look at the moves that matter.

use std::sync::Arc;
use std::time::Instant;

use engine_core::{Game, Move};

use super::examiner::{Budget, Examiner, Tools, search_limits};
use super::trends::Recorder;
use super::{Analysis, Examination, Request, SearchTree, Variation, explain};
use crate::{Error, Outcome, RootMove, SearchMode, Searcher, StopHandle};

/// Enough to find again what a check has seen.
const NODES_PER_VETO: u64 = 20_000;
/// With no limit of time, an examination gets as many nodes as the search had, and at least these.
const LEAST_NODES: u64 = 500_000;

impl Searcher {
    /// Searches the game's current position, and explains the result.
    pub fn analyse(&mut self, game: &Game, request: &Request) -> Result<Analysis, Error> {
        self.analyse_with(game, request, &StopHandle::new(), |_| {})
    }

    /// Like [`Searcher::analyse`], but `stop` can end it, and `progress` is shown its state as in
    /// [`Searcher::search_with`]. Until the end, and after a stop, there are no examinations.
    pub fn analyse_with(
        &mut self,
        game: &Game,
        request: &Request,
        stop: &StopHandle,
        mut progress: impl FnMut(&Analysis),
    ) -> Result<Analysis, Error> {
        let start = Instant::now();
        let mode = self.settings.mode();
        let why = request.why.filter(|&asked| game.position().is_legal(asked));
        let (limits, time_kept) = search_limits(game, &request.limits, why.map_or(4, |_| 2));
        let wants_tree = request.tree_nodes > 0 && mode != SearchMode::AlphaBeta;
        let recorder = wants_tree.then(Arc::<Recorder>::default);
        self.observer = recorder.clone().map(Recorder::observer);
        let outcome = self.search_with(game, limits, stop, |state| {
            let mut analysis = Analysis::new(game, mode, state);
            analysis.summary = explain::summary(game, &analysis);
            progress(&analysis);
        });
        self.observer = None;
        let outcome = outcome?;

        let mut analysis = Analysis::new(game, mode, &outcome);
        let nodes = match time_kept {
            Some(_) => u64::MAX,
            None => outcome.statistics.alphabeta_nodes.max(LEAST_NODES),
        };
        let budget = Budget::new(nodes, time_kept, stop);
        let mut examiner = Examiner {
            searcher: self,
            tools: &mut Tools::default(),
        };
        if let Some(asked) = why {
            let refutations = examiner.question(game, &outcome, asked, budget, &mut analysis)?;
            let candidate = analysis.entry(game, asked).clone();
            analysis.why = Some(explain::why(game, &analysis, &candidate, refutations));
        } else if mode != SearchMode::Mcts && outcome.best_move.is_some() {
            let (moves, count) = shortlist(game, &outcome, request);
            if let Some(found) = examiner.best_lines(game, &moves, count, outcome.depth, budget)? {
                let margin = self.settings.config().veto_margin;
                for line in &found.lines {
                    let examined = Examination::new(game, line, found.depth, found.lines[0].value);
                    analysis
                        .entry(game, line.moves[0])
                        .record(game, examined, &line.moves, margin);
                }
            }
        }
        if let Some(recorder) = recorder.filter(|_| outcome.best_move.is_some()) {
            let mut tree = SearchTree::new(&self.memory.tree.read(), game, &recorder, request);
            examiner.refute_vetoed_nodes(
                game,
                &mut tree,
                Budget::new(NODES_PER_VETO, None, stop),
            )?;
            analysis.tree = Some(tree);
        }
        analysis.summary = explain::summary(game, &analysis);
        analysis.seconds = start.elapsed().as_secs_f64();
        Ok(analysis)
    }
}

impl Examiner<'_> {
    fn refute_vetoed_nodes(
        &mut self,
        game: &Game,
        tree: &mut SearchTree,
        budget: Budget<'_>,
    ) -> Result<(), Error> {
        for node in tree.nodes.iter_mut().filter(|node| node.vetoed) {
            let mut game = game.clone();
            let reached = game.play_uci(&node.line.uci.join(" ")).ok();
            if let Some((played, check)) = reached.and_then(|()| game.undo()).zip(node.check) {
                let line = self.line(&game, played, check.depth, budget)?;
                node.refutation = line.and_then(|line| Variation::reply(&game, &line.moves));
            }
        }
        Ok(())
    }
}

/// The moves to examine, and how many of them get a score.
fn shortlist(game: &Game, outcome: &Outcome, request: &Request) -> (Vec<Move>, usize) {
    if outcome.root_moves.is_empty() {
        let mut moves = game.position().move_list().to_vec();
        let allowed = &request.limits.search_moves;
        if moves.iter().any(|legal| allowed.contains(legal)) {
            moves.retain(|legal| allowed.contains(legal));
        }
        return (moves, request.candidates);
    }

    let mut moves = Vec::new();
    let mut add = |played: Move, room: usize| {
        if moves.len() < room && !moves.contains(&played) {
            moves.push(played);
        }
    };
    let leaders = [outcome.best_move, outcome.alphabeta_move, outcome.tree_move];
    leaders
        .into_iter()
        .flatten()
        .for_each(|played| add(played, usize::MAX));
    // By visits and by prior in turn: a natural move that was vetoed early has few visits.
    let mut by_prior: Vec<&RootMove> = outcome.root_moves.iter().collect();
    by_prior.sort_by(|a, b| b.prior.total_cmp(&a.prior));
    let mut by_visits = by_prior.clone();
    by_visits.sort_by_key(|root_move| std::cmp::Reverse(root_move.visits));
    for (visited, natural) in by_visits.into_iter().zip(by_prior) {
        add(visited.played, request.candidates);
        add(natural.played, request.candidates);
    }
    let count = moves.len();
    (moves, count)
}
