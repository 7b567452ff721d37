//! Answering "why not this move?"

use engine_core::{Game, Move, value};

use super::bar::Bar;
use super::examiner::{Budget, Examiner};
use super::finding::{Finding, Subject};
use super::ledger::Ledger;
use super::{Analysis, Examination};
use crate::{Error, Outcome};

/// The question is answered at this depth even after a shallower search.
const LEAST_DEPTH: u32 = 14;
/// Every reply is scored at this depth, as a plain search may prune a sacrifice for many plies.
const SURVEY_DEPTH: u32 = 7;
/// The best of them are searched to the full depth.
const REPLIES: usize = 4;
/// What a mate counts as when other replies are compared with it.
const MATE_LOSS_CP: u32 = 1000;

impl Examiner<'_> {
    /// Examines the moves `asked`, the best of the others and the chosen one. Returns for each move
    /// asked its findings against the best replies, strongest first.
    pub(super) fn question(
        &mut self,
        ledger: &mut Ledger<'_>,
        outcome: &Outcome,
        asked: &[Move],
        budget: Budget<'_>,
    ) -> Result<Vec<Vec<Finding>>, Error> {
        let subject = ledger.subject;
        let searched = outcome.alphabeta_move.map_or(0, |_| outcome.depth);
        let depth = searched.max(LEAST_DEPTH);
        let mut all = Vec::new();
        for (index, &played) in asked.iter().enumerate() {
            let budget = budget.part((asked.len() - index) as u32);
            let own = self.lines_by_reply(subject, played, depth, budget)?;
            ledger.enter(own.first().cloned());
            all.push(own);
        }
        if asked.is_empty() || ledger.is_complete() {
            return Ok(all);
        }

        let depths = all.iter().flatten().map(|own| own.depth);
        let depth = depths.filter(|&depth| depth > 0).max().unwrap_or(depth);
        let mut others = ledger.allowed.to_vec();
        others.retain(|other| !asked.contains(other));
        let known = subject.root_search(outcome);
        let rival =
            match known.filter(|best| best.depth >= depth && !asked.contains(&best.played())) {
                Some(best) => vec![best],
                None => self.best_lines(subject.game, &others, 1, depth, budget.part(2))?,
            };
        others.retain(|&other| {
            let leads = [outcome.best_move, outcome.alphabeta_move].contains(&Some(other));
            leads && rival.iter().all(|rival| rival.played() != other)
        });
        ledger.enter(rival);
        ledger.enter(self.best_lines(subject.game, &others, others.len(), depth, budget)?);
        Ok(all)
    }

    fn lines_by_reply(
        &mut self,
        subject: Subject<'_>,
        asked: Move,
        depth: u32,
        budget: Budget<'_>,
    ) -> Result<Vec<Finding>, Error> {
        if let Some(known) = subject.looked_up(asked) {
            return Ok(vec![known]);
        }
        let mut after = subject.game.recent();
        if after.play(asked).is_err() || after.ending().is_some() {
            return Ok(vec![subject.finding(value::DRAW, depth, &[asked])]);
        }
        let replies = self.surveyed_lines(&after, depth - 1, budget)?;
        Ok(Vec::from_iter(
            replies.iter().map(|reply| subject.answered(asked, reply)),
        ))
    }

    /// The best few moves, best first, with the sacrifices that a plain search would prune.
    pub(super) fn surveyed_lines(
        &mut self,
        after: &Game,
        depth: u32,
        budget: Budget<'_>,
    ) -> Result<Vec<Finding>, Error> {
        let replies = after.position().move_list();
        let survey =
            self.best_lines(after, &replies, replies.len(), SURVEY_DEPTH, budget.part(3))?;
        // Then one plain search of them all, in case only a deep search shows the best reply.
        let deep = self.best_lines(after, &replies, 1, depth, budget.part(4))?;
        let best = survey.iter().take(REPLIES).chain(&deep);
        let best: Vec<Move> = best.map(Finding::played).collect();
        let last = self.best_lines(after, &best, REPLIES, depth, budget.part(2))?;
        let reached = |found: &Vec<Finding>| found.iter().map(|reply| reply.depth).max();
        let deepest = [deep, survey, last].into_iter().max_by_key(reached);
        Ok(deepest.into_iter().flatten().take(REPLIES).collect())
    }
}

/// The record of a refuted move, then its worth against the other `replies` that refute it.
pub(super) fn refutations(
    game: &Game,
    analysis: &Analysis,
    asked: Move,
    replies: &[Finding],
) -> Vec<Examination> {
    let candidate = analysis.candidate(&asked.to_uci(game.variant()));
    let refuted = candidate.filter(|candidate| candidate.refutation.is_some());
    let record = refuted.and_then(|candidate| candidate.examination.as_ref());
    let Some((record, (_, best))) = record.zip(analysis.best_examined()) else {
        return Vec::new();
    };
    let (own, best) = (record.score.to_value(), best.score.to_value());
    // Against a bad move even a quiet reply gains something, but it is not the point.
    let greatest = record.loss_cp.unwrap_or(MATE_LOSS_CP);
    let is_telling = |found: &&Finding| {
        let is_lost = value::is_decisive(found.value);
        let is_near = |loss: u32| 2 * loss >= greatest;
        found.value >= own
            && Bar(analysis.bar).stops(found.value)
            && found.loss_cp(best).map_or(is_lost, is_near)
    };
    let others = replies.iter().filter(is_telling);
    let others = others.map(|found| found.examination(game, best));
    let others = others.filter(|other| other.line.uci.get(1) != record.line.uci.get(1));
    std::iter::once(record.clone()).chain(others).collect()
}
