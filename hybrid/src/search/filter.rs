//! Which root moves are searched. Filters go in the order legal, `searchmoves`, tablebase, and one
//! that would leave nothing yields.

use engine_core::tablebase::{Outcome, Tablebases};
use engine_core::{Game, Limits, Move};

use crate::settings::Config;

pub(crate) struct Filtered {
    pub(crate) searched: Vec<Move>,
    /// What the tables say of the root.
    pub(super) outcome: Option<Outcome>,
    /// The moves that the tables ruled out, best first, each with its result if that is certain.
    pub(super) ruled_out: Vec<(Move, Option<Outcome>)>,
    /// For probing below the root.
    pub(crate) tablebases: Option<Tablebases>,
}

impl Filtered {
    /// The moves that practical play may choose from. `None` in a won ending, which is kept.
    pub(super) fn for_practice(&self) -> Option<Vec<Move>> {
        let others = self.ruled_out.iter().map(|&(played, _)| played);
        match self.outcome {
            Some(Outcome::Win) => None,
            Some(Outcome::Loss) => Some(self.searched.iter().copied().chain(others).collect()),
            _ => Some(self.searched.clone()),
        }
    }

    pub(super) fn new(
        config: &Config,
        game: &Game,
        limits: &Limits,
        tablebases: Option<Tablebases>,
    ) -> Self {
        let mut searched = game.position().move_list().to_vec();
        if searched
            .iter()
            .any(|legal| limits.search_moves.contains(legal))
        {
            searched.retain(|legal| limits.search_moves.contains(legal));
        }
        // The tables know the way to the next capture or pawn move, which may not be the way to the
        // mate. A weakened engine has no use for perfect play.
        let tablebases = tablebases.filter(|_| limits.mate.is_none() && config.depth_cap.is_none());
        // A tree alone cannot tell one won position from another, so it is left only the fastest wins.
        let fastest = !config.uses_alphabeta();
        let ranking = tablebases
            .as_ref()
            .and_then(|tables| tables.rank_root(game, &searched, fastest));
        let Some(ranking) = ranking else {
            return Self {
                searched,
                outcome: None,
                ruled_out: Vec::new(),
                tablebases,
            };
        };

        // With no distances, the fifty-move counter may yet spoil a win.
        let counter_is_known =
            ranking.by_distance || game.position().halfmoves() == 0 || !config.probe_fifty_moves;
        let is_certain = |outcome: &Outcome| counter_is_known || *outcome == Outcome::Draw;
        let others = ranking.others.into_iter();
        Self {
            searched: ranking.moves,
            outcome: Some(ranking.outcome).filter(is_certain),
            ruled_out: others
                .map(|(played, outcome)| (played, outcome.filter(is_certain)))
                .collect(),
            tablebases: tablebases.filter(|_| !ranking.by_distance),
        }
    }
}
