//! Reviewing a game: one search for each position, and a closer look where a move may be a trap.

use engine_core::formats::write_fen;
use engine_core::{Color, Ending, Game, Limits, Move, Score, value};

use super::examiner::{Budget, Examiner, Tools, search_limits};
use super::notation::{negated, san};
use super::review::centipawns_expecting;
use super::{Mark, MoveReview, Review, Trap, Variation, expected_score};
use crate::{Error, Outcome, SearchMode, Searcher, Settings, StopHandle};

/// The policy likes a move that it gives this probability.
const TRAP_PRIOR: f32 = 0.1;
const TRAP_LOSS: f32 = Mark::Mistake.least_loss();
/// An examination gets as many nodes as its position's search had, and at least these.
const LEAST_NODES: u64 = 10_000;
/// These make the engine choose a move other than its best, which a review would take for the best.
const PLAYING_OPTIONS: [&str; 3] = ["VetoShadow", "Temperature", "UCI_LimitStrength"];

/// A position's score for the side to move, and the line that goes with it.
struct Assessment {
    score: Score,
    line: Vec<Move>,
    depth: u32,
}

impl Searcher {
    /// Judges every move of a game, searching each position to `limits`.
    ///
    /// `VetoShadow`, `Temperature` and `UCI_LimitStrength` are set aside while it runs.
    pub fn review(&mut self, game: &Game, limits: Limits) -> Result<Review, Error> {
        self.review_with(game, 0, limits, &StopHandle::new(), |_| {})
    }

    /// Like [`Searcher::review`], but leaves out the first `skipped` moves, and shows each of the
    /// others to `progress`.
    ///
    /// It works backwards, so that the hash table knows how the game went on. After a `stop` the
    /// review therefore holds only the last moves.
    pub fn review_with(
        &mut self,
        game: &Game,
        skipped: usize,
        limits: Limits,
        stop: &StopHandle,
        progress: impl FnMut(&MoveReview),
    ) -> Result<Review, Error> {
        let set_aside = self.playing_options();
        let review = set_aside
            .iter()
            .try_for_each(|(name, _)| self.unset_option(name))
            .and_then(|()| self.judge_moves(game, skipped, limits, stop, progress));
        for (name, value) in set_aside {
            self.set_option(name, &value)?;
        }
        review
    }

    /// The options that are set but that a review does without, with their values.
    #[doc(hidden)]
    pub fn playing_options(&self) -> Vec<(&'static str, String)> {
        let defaults = Settings::default();
        let changed = |name| {
            let value = self.settings.get(name)?;
            (Some(&value) != defaults.get(name).as_ref()).then_some((name, value))
        };
        PLAYING_OPTIONS.into_iter().filter_map(changed).collect()
    }

    fn judge_moves(
        &mut self,
        game: &Game,
        skipped: usize,
        limits: Limits,
        stop: &StopHandle,
        mut progress: impl FnMut(&MoveReview),
    ) -> Result<Review, Error> {
        let mut review = Review::default();
        if game.moves().len() <= skipped {
            return Ok(review);
        }
        let mut tools = Tools::default();
        let mut game = game.clone();
        let mut next: Option<(Move, Assessment)> = None;
        loop {
            let (limits, time_kept) = search_limits(&game, &limits, 4);
            let outcome = self.search_with(&game, limits, stop, |_| {})?;
            let nodes = outcome.statistics.alphabeta_nodes.max(LEAST_NODES);
            let budget = Budget::new(nodes, time_kept, stop);
            let mut examiner = Examiner {
                searcher: self,
                tools: &mut tools,
            };
            let here = examiner.assess(&game, &outcome, budget.part(4))?;
            let judged = next
                .map(|(played, after)| {
                    examiner.judge(&game, played, &outcome, [&here, &after], budget)
                })
                .transpose()?;
            if stop.is_stopped() {
                break;
            }
            if let Some(fault) = &outcome.degraded {
                review.degraded.get_or_insert_with(|| fault.to_string());
            }
            review.moves.extend(judged.inspect(&mut progress));
            let is_due = game.moves().len() > skipped;
            match game.undo().filter(|_| is_due) {
                Some(played) => next = Some((played, here)),
                None => break,
            }
        }
        review.moves.reverse();
        Ok(review)
    }

    /// A new searcher with the same settings, which shares this one's nets.
    #[doc(hidden)]
    pub fn twin(&self) -> Result<Self, Error> {
        Self::builder()
            .settings(self.settings.clone())
            .option("WeightsFile", "")
            .option("EvalFile", "")
            .static_evaluator(self.evaluators.static_evaluator.clone())
            .policy_evaluator(self.evaluators.policy.clone())
            .build()
    }
}

impl Examiner<'_> {
    fn assess(
        &mut self,
        game: &Game,
        outcome: &Outcome,
        budget: Budget<'_>,
    ) -> Result<Assessment, Error> {
        let mut line = outcome.pv.clone();
        // A line of the tree's trails off into moves that were visited once and never checked.
        if let Some(best) = outcome.best_move
            && outcome.alphabeta_move.is_some_and(|own| own != best)
            && !matches!(outcome.score, Score::Mate(_))
            && let Some(found) = self.line(game, best, outcome.depth, budget)?
        {
            line = found.moves;
        }
        // The search plays on where a draw could be claimed.
        let is_drawn = match game.ending() {
            Some(Ending::Repetition | Ending::FiftyMoves) => expected_score(outcome.score) < 0.5,
            ending => ending == Some(Ending::InsufficientMaterial),
        };
        let score = if is_drawn {
            Score::Centipawns(0)
        } else {
            outcome.score
        };
        Ok(Assessment {
            score,
            line,
            depth: outcome.depth,
        })
    }

    fn judge(
        &mut self,
        game: &Game,
        played: Move,
        outcome: &Outcome,
        [before, after]: [&Assessment; 2],
        budget: Budget<'_>,
    ) -> Result<MoveReview, Error> {
        let mover = game.position().turn();
        let left = 1.0 - expected_score(after.score);
        let mut loss = (expected_score(before.score) - left).max(0.0);
        if is_endorsed(outcome, played) {
            loss = 0.0;
        } else if let Some(best) = outcome
            .alphabeta_move
            .filter(|_| Mark::for_loss(loss).is_some())
        {
            // Two searches differ by chance too, so one search of both moves has to agree.
            let depth = before.depth.max(after.depth + 1);
            let found = self.best_lines(game, &[best, played], 2, depth, budget.part(2))?;
            if let Some(found) = found.filter(|found| found.depth > after.depth)
                && let Some(own) = found.lines.iter().find(|line| line.moves[0] == played)
            {
                let [best, own] = [&found.lines[0], own].map(|line| Score::from_value(line.value));
                loss = loss.min(expected_score(best) - expected_score(own));
            }
        }
        let mark = Mark::for_loss(loss);
        let refutation = [&[played], after.line.as_slice()].concat();
        Ok(MoveReview {
            fen: write_fen(game.position()),
            uci: played.to_uci(game.variant()),
            san: san(game.position(), played),
            depth: outcome.depth,
            score_before: for_white(before.score, mover),
            score_after: for_white(after.score, !mover),
            expected_after: mover.fold_wb(left, 1.0 - left),
            loss,
            mark,
            best: Variation::from_game(game, &before.line),
            refutation: mark.and_then(|_| Variation::reply(game, &refutation)),
            traps: self.traps(game, outcome, budget)?,
        })
    }

    fn traps(
        &mut self,
        game: &Game,
        outcome: &Outcome,
        budget: Budget<'_>,
    ) -> Result<Vec<Trap>, Error> {
        let mut traps = Vec::new();
        let expected = expected_score(outcome.score);
        if self.searcher.settings.mode() != SearchMode::Hybrid || expected <= TRAP_LOSS {
            return Ok(traps);
        }
        let bar = value::from_centipawns(centipawns_expecting(expected - TRAP_LOSS));
        for liked in &outcome.root_moves {
            let played = liked.played;
            // A zero-window search clears most suspects cheaply.
            if liked.prior >= TRAP_PRIOR
                && !is_endorsed(outcome, played)
                && self.falls_short(game, played, bar, outcome.depth, budget.part(2))?
                && let Some(line) = self.line(game, played, outcome.depth, budget.part(2))?
                && line.value < bar
            {
                let score = Score::from_value(line.value);
                traps.push(Trap {
                    line: Variation::from_game(game, &line.moves),
                    prior: liked.prior,
                    score: for_white(score, game.position().turn()),
                    loss: expected - expected_score(score),
                });
            }
        }
        traps.sort_by(|a, b| b.prior.total_cmp(&a.prior));
        Ok(traps)
    }
}

/// If the score falls after the engine's own choice, the player could have done no better.
fn is_endorsed(outcome: &Outcome, played: Move) -> bool {
    [outcome.best_move, outcome.alphabeta_move].contains(&Some(played))
}

fn for_white(score: Score, seen_by: Color) -> Score {
    seen_by.fold_wb(score, negated(score))
}
