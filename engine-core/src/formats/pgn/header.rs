//! The position that a game's tags start it from.

use crate::formats::epd::{self, plain_dashes};
use crate::formats::notation::{needs_chess960, parse_fen};
use crate::formats::text::Line;
use crate::{FenError, Game, Variant};

/// Names without their spaces, punctuation and the word "chess".
const STANDARD: &str = "standard normal regular orthodox classical classic fromposition setup \
    customposition thematic odds none bullet lightning blitz rapid untimed correspondence";
const CHESS960: &str = "960 frc dfrc fischerandom fischerrandom fischer fischer960 \
    fischerrandom960 doublefischerrandom freestyle wildfr";

/// The variant of a `Variant` tag. `assumed` applies if the tag is empty.
pub(super) fn variant_named(name: &str, assumed: Variant) -> Option<Variant> {
    let name: String = name.to_lowercase().matches(char::is_alphanumeric).collect();
    let is_among = |names: &str| {
        names
            .split(' ')
            .any(|known| known == name.replace("chess", ""))
    };
    match name.as_str() {
        "" => Some(assumed),
        _ if name == "chess" || is_among(STANDARD) => Some(Variant::Standard),
        _ => is_among(CHESS960).then_some(Variant::Chess960),
    }
}

/// The position of a `FEN` tag, and whether more than a FEN stood there, as in a line of EPD.
pub(super) fn start_at(fen: &str, variant: Variant) -> Result<(Game, bool), FenError> {
    // Control characters are written back as spaces, so they must be read as such.
    let text = plain_dashes(fen).replace(char::is_control, " ");
    let (game, has_more) = match parse_fen(&text, variant) {
        Ok(game) => (game, false),
        Err(error) => {
            let record = epd::Record::parse(Line { number: 1, text }, variant);
            (record.map_err(|_| error)?.game, true)
        }
    };
    if variant != Variant::Chess960 && needs_chess960(&game) {
        return start_at(fen, Variant::Chess960);
    }
    Ok((game, has_more))
}
