//! What a reviewed move has to teach: how an error fails, what would have done, and whether a good
//! move was hard to find.

use engine_core::value::{self, Value};
use engine_core::{Game, Move};

use super::continuation::NODES;
use super::examiner::{Budget, Examiner};
use super::finding::Finding;
use super::review::{DECIDED_CENTIPAWNS, Remedies, centipawns_expecting, expected, for_white};
use super::{Mark, MoveReview};
use crate::{Error, Forecast};

/// A good move is a find if no more than this share of people choose it.
const RARE_SHARE: f32 = 0.12;
/// Players a little stronger are rated so much higher.
const STRONGER_BY: u32 = 200;
/// Most moves fail at this depth already.
const FIRST_DEPTH: u32 = 5;

/// A move of a game, with the best one in its place.
pub(super) struct Lesson<'a> {
    pub(super) game: &'a Game,
    pub(super) best: &'a Finding,
    /// The move played, with best play after it.
    pub(super) own: Finding,
    pub(super) forecast: &'a Forecast,
    pub(super) budget: Budget<'a>,
}

impl Lesson<'_> {
    /// A move that scores less than this gets at least that mark. `None` if no move can lose so much.
    fn bar(&self, mark: Mark) -> Option<Value> {
        let least = expected(self.best.value) - mark.least_loss();
        (least > 0.0).then(|| value::from_centipawns(centipawns_expecting(least)))
    }
}

impl Examiner<'_> {
    /// Adds to a review that has been judged. These searches are small, and do not heed the time.
    pub(super) fn teach(
        &mut self,
        review: &mut MoveReview,
        lesson: &Lesson<'_>,
    ) -> Result<(), Error> {
        let (game, budget) = (lesson.game, lesson.budget.untimed());
        if review.refutation.is_some() {
            review.continuation = self.continuation(game, &lesson.own, review.rating, budget)?;
            if let Some(continuation) = &mut review.continuation {
                continuation.score = for_white(continuation.score, game.position().turn());
            }
        }
        if !self.searcher.settings.config().uses_alphabeta() {
            return Ok(());
        }
        match review.mark {
            Some(Mark::Inaccuracy) => {}
            Some(_) => review.remedies = Some(self.remedies(lesson, review.rating)?),
            None => {
                let favourite = lesson.forecast.moves.first().map(|&(played, _)| played);
                let rival = favourite.filter(|&favourite| favourite != lesson.own.played());
                let is_rare = review.human_share <= RARE_SHARE && review.loss == 0.0;
                let is_open = lesson.best.value.abs() <= value::from_centipawns(DECIDED_CENTIPAWNS);
                if let Some((rival, bar)) = rival.zip(lesson.bar(Mark::Mistake))
                    && is_rare
                    && is_open
                {
                    review.is_find = self.fails(lesson, rival, bar, lesson.best.depth)?;
                }
            }
        }
        Ok(())
    }

    fn remedies(&mut self, lesson: &Lesson<'_>, rating: u32) -> Result<Remedies, Error> {
        let (game, best) = (lesson.game, lesson.best);
        let mut sound = vec![best.played()];
        for &(other, _) in &lesson.forecast.moves {
            let is_new = other != best.played() && other != lesson.own.played();
            if let Some(bar) = lesson.bar(Mark::Inaccuracy).filter(|_| is_new)
                && !self.fails(lesson, other, bar, FIRST_DEPTH.min(best.depth))?
                && !self.fails(lesson, other, bar, best.depth)?
            {
                sound.push(other);
            }
        }
        let stronger = (self.searcher).forecast(game, rating.saturating_add(STRONGER_BY))?;
        let share = |forecast: &Forecast| sound.iter().map(|&own| forecast.share(own)).sum::<f32>();
        Ok(Remedies {
            moves: sound.iter().map(|own| own.to_uci(game.variant())).collect(),
            share: share(lesson.forecast).min(1.0),
            stronger_share: share(&stronger).min(1.0),
        })
    }

    fn fails(
        &mut self,
        lesson: &Lesson<'_>,
        played: Move,
        bar: Value,
        depth: u32,
    ) -> Result<bool, Error> {
        match self.subject(lesson.game).looked_up(played) {
            Some(known) => Ok(known.value < bar),
            None => {
                let budget = lesson.budget.untimed().with_nodes(NODES);
                // The deepest check that the nodes pay for.
                let mut depths = (1..=depth.max(1)).rev().step_by(3);
                let verdict = depths.find_map(|depth| {
                    self.check(lesson.game, played, bar, depth, budget)
                        .transpose()
                });
                Ok(verdict.transpose()? == Some(false))
            }
        }
    }
}
