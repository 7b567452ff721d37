//! Answering "why not this move?"

use alphabeta::Line;
use engine_core::{Game, Move, Score, value};

use super::examiner::{Budget, Examiner};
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
    /// Examines `asked` and each search's best move, and returns all that refutes `asked`.
    pub(super) fn question(
        &mut self,
        game: &Game,
        outcome: &Outcome,
        asked: Move,
        budget: Budget<'_>,
        analysis: &mut Analysis,
    ) -> Result<Vec<Examination>, Error> {
        let depth = outcome
            .alphabeta_move
            .map_or(0, |_| outcome.depth)
            .max(LEAST_DEPTH);
        let own = self.lines_by_reply(game, asked, depth, budget)?;
        let mut rivals: Vec<Move> = [outcome.best_move, outcome.alphabeta_move]
            .into_iter()
            .flatten()
            .collect();
        rivals.dedup();
        rivals.retain(|&rival| rival != asked);
        let reached = own.first().map_or(depth, |&(_, depth)| depth);
        let theirs = self.best_lines(game, &rivals, rivals.len(), reached, budget)?;

        let theirs = theirs
            .iter()
            .flat_map(|found| found.lines.iter().map(|line| (line.clone(), found.depth)));
        let lines: Vec<(Line, u32)> = own.first().cloned().into_iter().chain(theirs).collect();
        // With nothing to measure it against, the move would seem to lose nothing.
        if lines.len() <= rivals.len() {
            return Ok(Vec::new());
        }
        let best = lines.iter().map(|(line, _)| line.value).max().unwrap_or(0);
        let margin = self.searcher.settings.config().veto_margin;
        let examined = |(line, depth): &(Line, u32)| Examination::new(game, line, *depth, best);
        for entry in &lines {
            let moves = &entry.0.moves;
            analysis
                .entry(game, moves[0])
                .record(game, examined(entry), moves, margin);
        }
        let all = own
            .iter()
            .filter(|(line, _)| line.moves.len() > 1)
            .map(examined);
        let mut all: Vec<Examination> = all.take_while(|found| found.fails(margin)).collect();
        // Against a bad move even a quiet reply gains something, but it is not the point.
        let greatest = all
            .first()
            .map_or(0, |found| found.loss_cp.unwrap_or(MATE_LOSS_CP));
        let mut is_first = true;
        all.retain(|found| {
            let is_mated = matches!(found.score, Score::Mate(_));
            std::mem::take(&mut is_first)
                || found.loss_cp.map_or(is_mated, |loss| 2 * loss >= greatest)
        });
        Ok(all)
    }

    /// The move's line against each of the best replies, strongest first, with their depth.
    fn lines_by_reply(
        &mut self,
        game: &Game,
        asked: Move,
        depth: u32,
        budget: Budget<'_>,
    ) -> Result<Vec<(Line, u32)>, Error> {
        let mut after = game.clone();
        if after.play(asked).is_err() || after.ending().is_some() {
            let line = self.line(game, asked, depth, budget.part(2))?;
            return Ok(line.map(|line| (line, depth)).into_iter().collect());
        }
        let replies = after.position().move_list();
        let Some(survey) = self.best_lines(
            &after,
            &replies,
            replies.len(),
            SURVEY_DEPTH,
            budget.part(3),
        )?
        else {
            return Ok(Vec::new());
        };
        let best: Vec<Move> = survey
            .lines
            .iter()
            .take(REPLIES)
            .map(|line| line.moves[0])
            .collect();
        // Then one plain search of them all, in case only a deep search shows the best reply.
        let deep = self.best_lines(&after, &replies, 1, depth - 1, budget.part(4))?;
        let late = deep
            .map(|found| found.lines[0].moves[0])
            .filter(|reply| !best.contains(reply));
        let best: Vec<Move> = best.into_iter().chain(late).collect();
        let found = self.best_lines(&after, &best, REPLIES, depth - 1, budget.part(2))?;
        let found = found
            .filter(|found| found.depth >= survey.depth)
            .unwrap_or(survey);
        let from_root = |line: &Line| Line {
            // A mate is one ply further off.
            value: -line.value + i32::from(value::is_decisive(line.value)) * line.value.signum(),
            is_lower_bound: false,
            moves: [&[asked], line.moves.as_slice()].concat(),
        };
        Ok(found
            .lines
            .iter()
            .take(REPLIES)
            .map(|line| (from_root(line), found.depth + 1))
            .collect())
    }
}
