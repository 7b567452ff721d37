//! Reviewing a game: one search for each position, and a closer look where a move may be an error
//! or a trap.

use engine_core::value;
use engine_core::{Ending, Game, Limits, Move, Score};

use super::bar::Bar;
use super::examiner::{Budget, Examiner, Tools, search_limits};
use super::finding::{Finding, Subject};
use super::lessons::Lesson;
use super::review::{
    Assessment, DECIDED_CENTIPAWNS, TRAP_LOSS, centipawns_expecting, expected, for_white,
};
use super::{Mark, MoveReview, Review, Terms, Trap, Variation};
use crate::{Error, Forecast, Outcome, Searcher, StopHandle};

/// People like a move that this share of them choose.
const TRAP_SHARE: f32 = 0.1;
/// An examination gets as many nodes as its position's search had, and at least these.
const LEAST_NODES: u64 = 10_000;

impl Searcher {
    /// Judges every move of a game, searching each position to `limits`.
    ///
    /// `BookFile`, `VetoShadow`, `Temperature`, `PracticalMargin` and `UCI_LimitStrength` are set aside while it runs.
    ///
    /// ```
    /// use hybrid::analysis::Mark;
    /// use hybrid::{Game, Limits, Searcher};
    ///
    /// let mut game = Game::new();
    /// game.play_uci("f2f3 e7e5 g2g4 d8h4")?;
    /// let review = Searcher::builder().build()?.review(&game, Limits::depth(6))?;
    /// assert_eq!(review.moves[2].mark, Some(Mark::Blunder));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn review(&mut self, game: &Game, limits: Limits) -> Result<Review, Error> {
        self.review_with(game, 0, limits, &StopHandle::new(), |_| {})
    }

    /// Like [`Searcher::review`], but leaves out the first `skipped` moves, and shows each of the
    /// others to `progress`.
    ///
    /// It works backwards, so that the hash table knows how the game went on. After a `stop` the
    /// review therefore holds only the last moves. [`MoveReview::lead_into`] joins two such parts.
    pub fn review_with(
        &mut self,
        game: &Game,
        skipped: usize,
        limits: Limits,
        stop: &StopHandle,
        progress: impl FnMut(&MoveReview),
    ) -> Result<Review, Error> {
        let terms = Terms {
            skipped,
            ..Terms::new(limits)
        };
        self.review_on(game, &terms, stop, progress)
    }

    /// Like [`Searcher::review_with`], but each player can have a rating of their own.
    pub fn review_on(
        &mut self,
        game: &Game,
        terms: &Terms,
        stop: &StopHandle,
        progress: impl FnMut(&MoveReview),
    ) -> Result<Review, Error> {
        self.without_playing_options(|searcher| searcher.judge_moves(game, terms, stop, progress))
    }

    fn judge_moves(
        &mut self,
        game: &Game,
        terms: &Terms,
        stop: &StopHandle,
        mut progress: impl FnMut(&MoveReview),
    ) -> Result<Review, Error> {
        let (mut review, skipped) = (Review::default(), terms.skipped);
        let [white, black] =
            (terms.ratings).map(|given| given.unwrap_or(self.settings.opponent_rating()));
        if game.moves().len() <= skipped {
            return Ok(review);
        }
        let mut tools = Tools::default();
        let mut game = game.clone();
        let mut next: Option<Played> = None;
        loop {
            let (limits, time_kept) = search_limits(&game, &terms.limits, 4);
            let search = || self.search_with(&game, limits, stop, |_| {});
            let outcome = game.ending().is_none().then(search).transpose()?;
            let nodes = outcome.as_ref().map(|done| done.statistics.alphabeta_nodes);
            let budget = Budget::new(nodes.unwrap_or(0).max(LEAST_NODES), time_kept, stop);
            let mut examiner = Examiner {
                searcher: self,
                tools: &mut tools,
            };
            let best = match &outcome {
                Some(outcome) => examiner.best_move(&game, outcome, next.as_ref(), budget)?,
                None => None,
            };
            let rating = game.position().turn().fold_wb(white, black);
            let search = outcome.as_ref().zip(best.as_ref());
            let judge = |next| examiner.judge(&game, &next, rating, search, budget);
            let judged = next.map(judge).transpose()?;
            if stop.is_stopped() {
                break;
            }
            if let Some(fault) = outcome.and_then(|outcome| outcome.degraded) {
                review.degraded.get_or_insert_with(|| fault.to_string());
            }
            review.moves.extend(judged.inspect(&mut progress));
            let after = assessment(&game, best.as_ref());
            let is_due = game.moves().len() > skipped;
            let Some(played) = game.undo().filter(|_| is_due) else {
                break;
            };
            next = Some(Played {
                played,
                reply: best,
                after,
            });
        }
        review.moves.reverse();
        Ok(review)
    }
}

/// A move of the game, and what is known of the position after it.
struct Played {
    played: Move,
    /// The best one. `None` if the move ends the game.
    reply: Option<Finding>,
    after: Assessment,
}

impl Played {
    /// `depth` stands for that of a move that ends the game.
    fn finding(&self, subject: Subject<'_>, depth: u32) -> Finding {
        match &self.reply {
            Some(reply) => subject.answered(self.played, reply),
            None => subject.finding(value::DRAW, depth, &[self.played]),
        }
    }
}

/// Of a position by its best move, or by the rule that ends the game there.
fn assessment(game: &Game, best: Option<&Finding>) -> Assessment {
    let score = match (best, game.ending()) {
        (Some(best), _) => best.score(),
        (None, Some(Ending::Checkmate)) => Score::Mate(0),
        (None, _) => Score::Centipawns(0),
    };
    Assessment {
        score: for_white(score, game.position().turn()),
        line: Variation::new(game, best.map_or(&[], |best| &best.moves)),
    }
}

impl Examiner<'_> {
    /// The search's best move, unless what followed in the game tells against its score.
    fn best_move(
        &mut self,
        game: &Game,
        outcome: &Outcome,
        next: Option<&Played>,
        budget: Budget<'_>,
    ) -> Result<Option<Finding>, Error> {
        let subject = self.subject(game);
        let searched = match outcome.score {
            // The tree may have proven a mate that alpha-beta has yet to see.
            Score::Mate(1..) => None,
            _ => subject.root_search(outcome),
        };
        let searched = searched.or_else(|| subject.reported(outcome));
        let Some((best, next)) = searched.as_ref().zip(next) else {
            return Ok(searched);
        };
        let own = next.finding(subject, best.depth);
        let fall = expected(best.value) - expected(own.value);
        let is_new_proof = value::is_decisive(own.value)
            && !value::is_decisive(best.value)
            && (own.value > 0 || best.played() == next.played);
        if Mark::for_loss(fall.abs()).is_none() && !is_new_proof {
            return Ok(searched);
        }
        if own.value > best.value {
            return Ok(Some(own));
        }
        if outcome.alphabeta_move.is_none() || best.tablebase.is_some() {
            return Ok(searched);
        }

        // The move played has been searched a ply deeper than its rivals, so they get that too.
        let mut rivals = vec![best.played()];
        if best.played() == next.played {
            rivals = game.position().move_list().to_vec();
            rivals.retain(|&rival| rival != next.played);
        }
        let depth = best.depth.max(own.depth);
        let rival = self.best_lines(game, &rivals, 1, depth, budget.part(2))?;
        Ok(match rival.into_iter().next() {
            _ if rivals.is_empty() => Some(own),
            Some(rival)
                if rival.played() == best.played() && rival.authority() < best.authority() =>
            {
                searched
            }
            Some(rival) if rival.value <= own.value => Some(own),
            // A much shallower search is no ground for calling the engine's own choice an error.
            Some(rival) if rival.depth + 1 >= best.depth || rival.tablebase.is_some() => {
                Some(rival)
            }
            _ => searched,
        })
    }

    /// `search` is that of the position and its best move, unless a rule ends the game there.
    fn judge(
        &mut self,
        game: &Game,
        next: &Played,
        rating: u32,
        search: Option<(&Outcome, &Finding)>,
        budget: Budget<'_>,
    ) -> Result<MoveReview, Error> {
        let best = search.map(|(_, best)| best);
        let mut review = MoveReview::unjudged(game, next.played, assessment(game, best));
        let value = best.map_or(value::DRAW, |best| best.value);
        let bar = Bar::of_vetoes(self.searcher.settings.config(), None, value);
        review.bar = bar.0.map(|bar| for_white(bar, game.position().turn()));
        let forecast = self.searcher.forecast(game, rating)?;
        let favourite = forecast
            .moves
            .first()
            .map_or(next.played, |&(favourite, _)| favourite);
        (review.rating, review.human_favourite) = (rating, favourite.to_uci(game.variant()));
        review.human_share = forecast.share(next.played);
        if let Some((outcome, best)) = search {
            review.best_share = Some(forecast.share(best.played()));
            review.depth = outcome.depth;
            review.tablebase = self.subject(game).entry(next.played);
            review.best_tablebase = best.tablebase;
            review.traps = self.traps(game, next.played, &forecast, outcome.depth, best, budget)?;
        }
        review.judge(&next.after);
        if let Some(best) = best {
            let lesson = Lesson {
                game,
                best,
                own: next.finding(self.subject(game), best.depth),
                forecast: &forecast,
                budget,
            };
            self.teach(&mut review, &lesson)?;
            review.explain();
        }
        Ok(review)
    }

    /// If people like the move played, that is among them, for its own review to settle.
    fn traps(
        &mut self,
        game: &Game,
        played: Move,
        forecast: &Forecast,
        depth: u32,
        best: &Finding,
        budget: Budget<'_>,
    ) -> Result<Vec<Trap>, Error> {
        let mut traps = Vec::new();
        let is_decided = best.value.abs() > value::from_centipawns(DECIDED_CENTIPAWNS);
        if !self.searcher.settings.config().uses_alphabeta() || is_decided {
            return Ok(traps);
        }
        let least = centipawns_expecting(expected(best.value) - TRAP_LOSS);
        let bar = value::from_centipawns(least);
        let is_suspect =
            |&&(own, share): &&(Move, f32)| share >= TRAP_SHARE && own != best.played();
        for &(suspect, share) in forecast.moves.iter().filter(is_suspect) {
            let found = match self.subject(game).looked_up(suspect) {
                _ if suspect == played => Some(self.subject(game).finding(0, 0, &[played])),
                Some(known) => Some(known),
                // A zero-window search clears most suspects cheaply.
                None if self.check(game, suspect, bar, depth, budget.part(2))? == Some(false) => {
                    self.line(game, suspect, depth, budget.part(2))?
                }
                None => None,
            };
            let found = found.filter(|found| suspect == played || found.value < bar);
            traps.extend(found.map(|found| Trap {
                line: Variation::new(game, &found.moves),
                prior: share,
                score: for_white(found.score(), game.position().turn()),
                loss: expected(best.value) - expected(found.value),
            }));
        }
        Ok(traps)
    }
}
