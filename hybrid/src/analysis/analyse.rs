//! Analysing a position: a search, then a closer look at the moves that matter.

use std::sync::Arc;
use std::time::{Duration, Instant};

use engine_core::{Game, Move};

use super::examiner::{Budget, Examiner, Tools, search_limits};
use super::finding::Subject;
use super::ledger::Ledger;
use super::session::Session;
use super::trends::Recorder;
use super::{Analysis, Request, SearchTree, explain, question};
use crate::{Error, Forecast, Outcome, RootMove, Searcher, StopHandle};

/// With no limit of time, an examination gets as many nodes as the search had, and at least these.
const LEAST_NODES: u64 = 500_000;
/// What examinations still get when the search has been stopped.
const TIME_AFTER_STOP: Duration = Duration::from_millis(200);

impl Searcher {
    /// Searches the game's current position, and explains the result.
    ///
    /// `BookFile`, `VetoShadow`, `Temperature`, `PracticalMargin` and `UCI_LimitStrength` are set aside while it runs.
    ///
    /// ```
    /// use hybrid::analysis::Request;
    /// use hybrid::{Game, Limits, Searcher};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// let mut request = Request::new(Limits::depth(8));
    /// request.session = Some(folder.join("start.session"));
    /// Searcher::builder().build()?.analyse(&Game::new(), &request)?;
    ///
    /// // Another searcher goes on from the file.
    /// request.limits = Limits::depth(1);
    /// let resumed = Searcher::builder().build()?.analyse(&Game::new(), &request)?;
    /// assert!(resumed.depth >= 8);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn analyse(&mut self, game: &Game, request: &Request) -> Result<Analysis, Error> {
        self.analyse_with(game, request, &StopHandle::new(), |_| {})
    }

    /// Like [`Searcher::analyse`], but `stop` can end it, and `progress` is shown its state as in
    /// [`Searcher::search_with`]. A stopped search is followed by 0.2 s of examination at most.
    pub fn analyse_with(
        &mut self,
        game: &Game,
        request: &Request,
        stop: &StopHandle,
        progress: impl FnMut(&Analysis),
    ) -> Result<Analysis, Error> {
        let start = Instant::now();
        let mut analysis = self.without_playing_options(|searcher| match game.ending() {
            Some(ending) => Ok(Analysis::ended(game, searcher.settings.mode(), ending)),
            None => searcher.search_and_examine(game, request, stop, progress),
        })?;
        analysis.summary = explain::summary(game, &analysis);
        analysis.seconds = start.elapsed().as_secs_f64();
        Ok(analysis)
    }

    fn search_and_examine(
        &mut self,
        game: &Game,
        request: &Request,
        stop: &StopHandle,
        mut progress: impl FnMut(&Analysis),
    ) -> Result<Analysis, Error> {
        let (config, tables) = (self.settings.config().clone(), self.tablebases.clone());
        let asked = request.questions(game);
        let parts = if asked.is_empty() { 4 } else { 2 };
        let (limits, time_kept) = search_limits(game, &request.limits, parts);
        let allowed = limits.search_moves.clone();
        let tables = tables.as_ref();
        let mut ledger = Ledger::new(Subject { game, tables }, &allowed, &config);

        let open = |path| Session::open(path, self, game);
        let mut session = request.session.as_deref().map(open).transpose()?;
        if let Some(session) = &session {
            ledger.enter(session.findings(ledger.subject));
        }
        let is_of_every_move = allowed.len() == game.position().move_list().len();

        let rating = config.opponent_rating;
        let forecast = self.forecast(game, rating)?;

        let recorder =
            (request.tree_nodes > 0 && config.uses_tree()).then(Arc::<Recorder>::default);
        self.observer = recorder.clone().map(Recorder::observer);
        self.earlier = session.as_ref().map(Session::earlier);
        let outcome = self.search_with(game, limits, stop, |state| {
            if let Some(session) = &mut session {
                session.follow(state, is_of_every_move);
            }
            let mut analysis = ledger.clone().analysis(&config, state);
            analysis.summary = explain::summary(game, &analysis);
            analysis.add_people(game, &forecast, rating);
            progress(&analysis);
        });
        self.observer = None;
        let outcome = outcome?;
        if let Some(session) = &mut session {
            session.follow(&outcome, is_of_every_move);
        }

        let nodes = match time_kept {
            Some(_) => u64::MAX,
            None => outcome.statistics.alphabeta_nodes.max(LEAST_NODES),
        };
        let unstopped = StopHandle::new();
        let budget = match stop.is_stopped() {
            true => Budget::new(nodes, Some(TIME_AFTER_STOP), &unstopped),
            false => Budget::new(nodes, time_kept, stop),
        };
        let mut examiner = Examiner {
            searcher: self,
            tools: &mut Tools::default(),
        };
        let threat = examiner.threat(game, outcome.score, budget.part(8))?;
        // The rest of the time goes to the lines of bad moves.
        let main_budget = budget.all_but(5);
        let replies = examiner.question(&mut ledger, &outcome, &asked, main_budget)?;
        if asked.is_empty() && config.uses_alphabeta() && !ledger.is_complete() {
            let (moves, count) = shortlist(&allowed, &outcome, &forecast, request.candidates);
            ledger.enter(examiner.best_lines(game, &moves, count, outcome.depth, main_budget)?);
        }

        let mut analysis = ledger.clone().analysis(&config, &outcome);
        analysis.add_people(game, &forecast, rating);
        analysis.threat = threat;
        examiner.give_reasons(game, &mut analysis, &asked, budget.all_but(3))?;
        let mut answers = asked.iter().zip(&replies).map(|(&asked, replies)| {
            let refutations = question::refutations(game, &analysis, asked, replies);
            explain::why(game, &analysis, asked, refutations)
        });
        (analysis.why, analysis.also_why) = (answers.next(), answers.collect());

        examiner.refute_vetoed_moves(game, &mut analysis, budget)?;
        if let Some(recorder) = recorder {
            let mut tree = SearchTree::new(&self.memory.tree.read(), game, &recorder, request);
            tree.follow(&analysis.candidates);
            examiner.refute_vetoed_nodes(game, &mut tree, recorder.bars().as_ref(), budget)?;
            analysis.tree = Some(tree);
        }
        analysis.session = session.map(|session| session.close(ledger.findings()));
        Ok(analysis)
    }
}

/// The moves to examine, and how many of them get a score.
fn shortlist(
    allowed: &[Move],
    outcome: &Outcome,
    forecast: &Forecast,
    wanted: usize,
) -> (Vec<Move>, usize) {
    if outcome.root_moves.is_empty() {
        return (allowed.to_vec(), wanted);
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
    // By people's choice and by visits in turn: a natural move that was vetoed early has few visits.
    let natural = forecast.moves.iter().map(|&(played, _)| played);
    let mut by_visits: Vec<&RootMove> = outcome.root_moves.iter().collect();
    by_visits.sort_by(|a, b| b.prior.total_cmp(&a.prior));
    by_visits.sort_by_key(|root_move| std::cmp::Reverse(root_move.visits));
    for (visited, natural) in by_visits
        .into_iter()
        .zip(natural.filter(|played| allowed.contains(played)))
    {
        add(natural, wanted);
        add(visited.played, wanted);
    }
    let count = moves.len();
    (moves, count)
}
