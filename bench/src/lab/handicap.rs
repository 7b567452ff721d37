//! Material odds: a player who starts each game a man down.

use anyhow::{Result, bail};
use engine_core::shakmaty::fen::Fen;
use engine_core::shakmaty::{EnPassantMode, Position as _};
use engine_core::{Color, Game, Role, Square};
use serde::{Deserialize, Serialize};

use super::openings::Openings;

const ATTEMPTS: u64 = 32;
/// A prime, so that the stand-ins are spread over a book of any length.
const STRIDE: u64 = 1_000_003;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Handicap {
    Knight,
    Bishop,
    Rook,
    Queen,
}

impl Handicap {
    pub fn name(self) -> &'static str {
        ["knight", "bishop", "rook", "queen"][self as usize]
    }

    /// The opening's last position without such a man of `side`: the nearest to the queen's rook's
    /// file that can go.
    fn apply(self, opening: &Game, side: Color) -> Option<Game> {
        let role = [Role::Knight, Role::Bishop, Role::Rook, Role::Queen][self as usize];
        let position = opening.position();
        let mut squares = Vec::from_iter(position.pieces(side, role));
        squares.sort_by_key(|square| square.file());
        let without = |square: Square| {
            let mut setup = position.to_chess().to_setup(EnPassantMode::Legal);
            setup.board.discard_piece_at(square);
            setup.castling_rights.discard(square);
            let fen = Fen::try_from_setup(setup).ok()?.to_string();
            Game::from_variant_fen(&fen, opening.variant()).ok()
        };
        let mut games = squares.into_iter().filter_map(without);
        games.find(|game| game.ending().is_none())
    }
}

/// A round's opening without the men that White and Black give. Where it has none to give, that of
/// a later round stands in.
pub fn opening(openings: &Openings, round: u64, handicaps: [Option<Handicap>; 2]) -> Result<Game> {
    for attempt in 0..ATTEMPTS {
        let whole = openings.of_round(round + attempt * STRIDE)?;
        let mut given = handicaps.into_iter().zip([Color::White, Color::Black]);
        let opening = given.try_fold(whole, |game, (handicap, side)| match handicap {
            Some(handicap) => handicap.apply(&game, side),
            None => Some(game),
        });
        if let Some(opening) = opening {
            return Ok(opening);
        }
    }
    bail!("the openings lack the man that a player is to be without")
}
