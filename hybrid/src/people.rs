//! The model of people, and what it expects of them.

use std::sync::Arc;

use engine_core::{EvaluatorError, EvaluatorSession, Game, Leaf, Move, PolicyValueEvaluator, Wdl};

use crate::Error;

#[derive(Clone)]
pub(crate) enum People {
    /// Takes the rating as an input.
    Rated(nets::human::Network),
    /// Stands for people of every rating.
    Fixed(Arc<dyn PolicyValueEvaluator>),
}

impl People {
    pub(crate) fn embedded() -> Result<Self, Error> {
        let net = nets::embedded::human().map_err(|error| Error::Net {
            option: "HumanFile",
            path: "the embedded net".into(),
            cause: error.into(),
        })?;
        Ok(Self::Rated(net))
    }

    pub(crate) fn at(&self, rating: u32) -> Arc<dyn PolicyValueEvaluator> {
        match self {
            Self::Rated(net) => Arc::new(net.at(rating)),
            Self::Fixed(net) => net.clone(),
        }
    }
}

/// What people make of a position.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Forecast {
    /// Every legal move with the share of people who choose it, likeliest first.
    pub moves: Vec<(Move, f32)>,
    /// How games between two such people end from here, for the side to move.
    pub wdl: Wdl,
}

impl Forecast {
    /// The share of people who choose a move.
    pub fn share(&self, played: Move) -> f32 {
        let found = self.moves.iter().find(|(known, _)| *known == played);
        found.map_or(0.0, |(_, share)| *share)
    }

    pub(crate) fn of(
        session: &mut dyn EvaluatorSession,
        game: &Game,
    ) -> Result<Self, EvaluatorError> {
        let legal = game.position().move_list();
        let Some(leaf) = Leaf::new(game.positions(), &[], &legal).filter(|_| !legal.is_empty())
        else {
            let is_mated = game.position().is_check();
            return Ok(Self {
                moves: Vec::new(),
                wdl: if is_mated { Wdl::LOSS } else { Wdl::DRAW },
            });
        };
        session.submit(&[leaf])?;
        let prediction = session.collect()?.pop().ok_or("it gave no answer")?;
        mcts::validate(&leaf, &prediction)?;
        let highest = prediction.logits.iter().copied().fold(f32::MIN, f32::max);
        // `libm` gives the same bits on every CPU, which reproducible searches rely on.
        let weights = prediction
            .logits
            .iter()
            .map(|logit| libm::expf(logit - highest));
        let mut moves = Vec::from_iter(legal.into_iter().zip(weights));
        let total: f32 = moves.iter().map(|(_, weight)| weight).sum();
        moves.iter_mut().for_each(|(_, weight)| *weight /= total);
        moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(Self {
            moves,
            wdl: prediction.wdl,
        })
    }
}
