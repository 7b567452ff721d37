//! Generated positions like those of games, on which a net's narrow numbers are tried.

use engine_core::{EvaluatorError, Game, Leaf, MoveList, PolicyValueEvaluator, Position};

use super::header::Header;
use super::session::Request;
use crate::embedded;

/// The plies between two positions of a game, which is odd so that both sides move. Each game starts
/// its count elsewhere.
const SPACING: usize = 53;
const LONGEST_GAME: usize = 150;
/// Up to this much is added to each move's logit, for variety.
const NOISE: f32 = 1.5;

/// Each position's history, and its legal moves.
pub struct Specimens(Vec<(Vec<Position>, MoveList)>);

impl Specimens {
    /// From games that the embedded policy plays. They are the same on every machine.
    pub fn new(count: usize) -> Result<Self, EvaluatorError> {
        let mut player = embedded::policy()?.session()?;
        let (mut specimens, mut game, mut games) = (Vec::new(), Game::new(), 0);
        while specimens.len() < count {
            let (moves, ply) = (game.position().move_list(), game.moves().len());
            if game.ending().is_some() || ply == LONGEST_GAME {
                (game, games) = (Game::new(), games + 1);
                continue;
            }
            if (ply + 20 * games).is_multiple_of(SPACING) {
                specimens.push((game.positions().to_vec(), moves.clone()));
            }
            player.submit(Leaf::new(game.positions(), &[], &moves).as_slice())?;
            let logits = player
                .collect()?
                .into_iter()
                .flat_map(|prediction| prediction.logits);
            let scores = moves.iter().zip(logits).map(|(&played, logit)| {
                let luck = game
                    .position()
                    .after(played)
                    .key()
                    .wrapping_mul(2 * games as u64 + 1)
                    >> 48;
                (played, logit + NOISE * luck as f32 / f32::from(u16::MAX))
            });
            let best = scores.max_by(|a, b| a.1.total_cmp(&b.1));
            game.play(best.ok_or("the embedded net gave no move")?.0)?;
        }
        Ok(Self(specimens))
    }

    pub fn request(&self, header: Header) -> Result<Request, EvaluatorError> {
        let leaves = self
            .0
            .iter()
            .filter_map(|(history, moves)| Leaf::new(history, &[], moves));
        Request::new(header, &leaves.collect::<Vec<_>>())
    }
}
