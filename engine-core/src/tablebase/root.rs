//! Choosing the root moves that keep the best result.

use std::cmp::Reverse;
use std::collections::HashSet;

use shakmaty_syzygy::Wdl;

use super::{Outcome, Tablebases};
use crate::{Game, Move, Position};

const FIFTY_MOVES: u32 = 100;
/// A search may choose its own way to win while the counter would be reset by this many plies.
const COMFORTABLE_PLIES: u32 = 80;

/// The moves that the tables allow at the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RootRanking {
    /// The candidates that keep the best result. Never empty.
    pub moves: Vec<Move>,
    /// That result.
    pub outcome: Outcome,
    /// Whether DTZ tables ranked the moves. If so, a search should not probe: all its lines would
    /// score alike, and it could not tell progress.
    pub by_distance: bool,
    /// The other legal candidates, best first, each with its result if the tables have it.
    pub others: Vec<(Move, Option<Outcome>)>,
}

/// What one root move leads to, for its mover.
#[derive(Clone, Copy)]
struct Grade {
    result: Wdl,
    /// Plies from the root to the next capture or pawn move, 0 for a mate, `None` without DTZ.
    distance: Option<u32>,
}

impl Grade {
    const DRAW: Self = Self {
        result: Wdl::Draw,
        distance: Some(0),
    };
}

impl Tablebases {
    /// The legal `candidates` that keep the best result, given the game's history and the
    /// fifty-move counter. `None` if the tables do not settle it.
    ///
    /// With `fastest`, only the wins of least DTZ are kept, so that even a search with no idea of
    /// progress wins.
    pub fn rank_root(
        &self,
        game: &Game,
        candidates: &[Move],
        fastest: bool,
    ) -> Option<RootRanking> {
        let root = game.position();
        if !self.covers(root) {
            return None;
        }
        let past = Past::of(game);
        let graded: Vec<_> = candidates
            .iter()
            .filter(|&&candidate| root.is_legal(candidate))
            .map(|&candidate| (candidate, self.grade(root, candidate, &past)))
            .collect();
        let known = || graded.iter().filter_map(|&(_, grade)| grade);
        let result = known().map(|grade| grade.result).max()?;
        let all_known = known().count() == graded.len();
        if !all_known && result != Wdl::Win {
            return None;
        }

        let best = || known().filter(|grade| grade.result == result);
        let by_distance = all_known && best().all(|grade| grade.distance.is_some());
        let distances = || best().filter_map(|grade| grade.distance);
        let (shortest, longest) = (distances().min(), distances().max());
        let has_time = |distance| distance + root.halfmoves() <= COMFORTABLE_PLIES;
        let hurry = fastest || result == Wdl::CursedWin || !past.twice.is_empty();
        // A mate, or a capture or pawn move that wins, is progress even without DTZ.
        let take_progress = hurry && shortest.is_some_and(|distance| distance <= 1);

        let keeps = |grade: Option<Grade>| match grade {
            // A move with no table may be the only way forward, such as a promotion.
            None => !take_progress,
            Some(grade) if grade.result != result => false,
            Some(grade) if result > Wdl::Draw && (by_distance || take_progress) => {
                grade.distance == shortest || !hurry && grade.distance.is_some_and(has_time)
            }
            Some(grade) if result < Wdl::Draw && by_distance => {
                let hopeless = longest.is_some_and(|distance| has_time(2 * distance));
                grade.distance == longest || !fastest && hopeless
            }
            Some(_) => true,
        };
        let (kept, mut others): (Vec<_>, Vec<_>) =
            graded.iter().partition(|&&(_, grade)| keeps(grade));
        others.sort_by_key(|&(_, grade): &(Move, Option<Grade>)| {
            Reverse(grade.map(|grade| grade.result))
        });
        let result_of = |grade: Grade| self.outcome(grade.result);
        Some(RootRanking {
            moves: kept.iter().map(|&(candidate, _)| candidate).collect(),
            outcome: self.outcome(result),
            by_distance,
            others: others
                .iter()
                .map(|&(candidate, grade)| (candidate, grade.map(result_of)))
                .collect(),
        })
    }

    /// The result of one legal move, if it is certain. A win or loss comes with its DTZ, counting the
    /// move itself, where the tables have that.
    pub fn judge(&self, game: &Game, played: Move) -> Option<(Outcome, Option<u32>)> {
        let root = game.position();
        let grade = self.covers(&root.after(played));
        let grade = grade.then(|| self.grade(root, played, &Past::of(game)))??;
        let counter_is_known =
            grade.distance.is_some() || root.halfmoves() == 0 || !self.options.fifty_move_rule;
        match self.outcome(grade.result) {
            Outcome::Draw => Some((Outcome::Draw, None)),
            outcome => counter_is_known.then(|| (outcome, grade.distance.map(|dtz| dtz.max(1)))),
        }
    }

    fn grade(&self, root: &Position, candidate: Move, past: &Past) -> Option<Grade> {
        let after = root.after(candidate);
        let replies = after.move_list();
        if replies.is_empty() && after.is_check() {
            return Some(Grade {
                result: Wdl::Win,
                distance: Some(0),
            });
        }
        let is_claimable = |position: &Position| past.twice.contains(&position.key());
        let out_of_time = self.options.fifty_move_rule && after.halfmoves() >= FIFTY_MOVES;
        if replies.is_empty() || out_of_time || is_claimable(&after) {
            return Some(Grade::DRAW);
        }

        let result = -self.wdl(&after)?;
        let reply_draws = || {
            replies
                .iter()
                .any(|&reply| is_claimable(&after.after(reply)))
        };
        if result == Wdl::Draw || result > Wdl::Draw && reply_draws() {
            return Some(Grade::DRAW);
        }
        if after.halfmoves() == 0 {
            return Some(Grade {
                result: self.under_rules(result, false),
                distance: Some(1),
            });
        }
        let dtz = self.tables.probe_dtz(&after.to_chess()).ok();
        let distance = dtz.map(|dtz| dtz.ignore_rounding().0.unsigned_abs() + 1);
        let too_slow = distance.is_some_and(|plies| plies + root.halfmoves() > FIFTY_MOVES);
        Some(Grade {
            result: self.under_rules(result, too_slow),
            distance,
        })
    }

    /// A decisive result, marked as spoilt exactly if the fifty-move rule applies and spoils it.
    fn under_rules(&self, result: Wdl, too_slow: bool) -> Wdl {
        let spoilt = too_slow || matches!(result, Wdl::CursedWin | Wdl::BlessedLoss);
        match (result > Wdl::Draw, spoilt && self.options.fifty_move_rule) {
            (true, false) => Wdl::Win,
            (true, true) => Wdl::CursedWin,
            (false, true) => Wdl::BlessedLoss,
            (false, false) => Wdl::Loss,
        }
    }
}

/// The part of the game that can still be repeated.
struct Past {
    /// Keys of the positions that have stood twice or more.
    twice: HashSet<u64>,
}

impl Past {
    fn of(game: &Game) -> Self {
        let reach = game.position().reversible_plies() + 1;
        let keys = game.positions().iter().rev().take(reach).map(Position::key);
        let mut once = HashSet::new();
        Self {
            twice: keys.filter(|&key| !once.insert(key)).collect(),
        }
    }
}
