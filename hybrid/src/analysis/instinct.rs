//! What people do in an analysed position.

use engine_core::{Game, Wdl};
use serde::{Deserialize, Serialize};

use super::{Analysis, in_percent};
use crate::Forecast;
use crate::wire;

/// What the model of people expects in the analysed position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Instinct {
    /// The Lichess rating that it was asked about.
    pub rating: u32,
    /// The move that most people choose, in UCI notation.
    pub favourite: String,
    /// The share of people who choose that.
    pub favourite_share: f32,
    /// The share who find [`Analysis::best_move`].
    pub best_share: f32,
    /// How their games end from here, for the side to move.
    #[serde(with = "wire")]
    pub wdl: Wdl,
    /// The same in English.
    pub summary: String,
}

impl Analysis {
    /// Tells of each candidate, and of the position, what people of this rating do.
    pub(super) fn add_people(&mut self, game: &Game, forecast: &Forecast, rating: u32) {
        let share = |uci: &str| {
            game.position()
                .parse_uci(uci)
                .map(|played| forecast.share(played))
                .ok()
        };
        for candidate in &mut self.candidates {
            candidate.human_share = share(&candidate.uci);
        }
        let Some((best, &(favourite, favourite_share))) =
            self.best_move.as_deref().zip(forecast.moves.first())
        else {
            return;
        };
        let (favourite, best_share) =
            (favourite.to_uci(game.variant()), share(best).unwrap_or(0.0));
        let name = |uci| super::notation::name(game.position(), uci);
        let mut summary = format!(
            "Of players rated {rating}, {} find {}.",
            in_percent(best_share),
            name(best)
        );
        if favourite != best {
            let found = self
                .candidate(&favourite)
                .and_then(|own| own.examination.as_ref());
            let cost = found.map_or_else(String::new, |found| format!(", which {}", found.cost()));
            summary += &format!(
                " Their favourite is {} ({}){cost}.",
                name(&favourite),
                in_percent(favourite_share)
            );
        }
        self.people = Some(Instinct {
            rating,
            favourite,
            favourite_share,
            best_share,
            wdl: forecast.wdl,
            summary,
        });
    }
}
