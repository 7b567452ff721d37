//! Moves and FENs as they are written in files.

use crate::{FenError, FenRepair, Game, Move, MoveError, Position, Variant};

/// Reads a legal move in SAN, long algebraic or coordinate notation, with figurines, `0-0`, and
/// any check or quality marks.
pub fn parse_move(position: &Position, text: &str) -> Result<Move, MoveError> {
    let plain: String = text
        .trim_end_matches(['+', '#', '!', '?'])
        .trim_end_matches("e.p.")
        .trim_end_matches("e.p")
        .trim_end_matches("ep")
        .chars()
        .filter_map(|letter| match letter {
            '♔' | '♚' => Some('K'),
            '♕' | '♛' => Some('Q'),
            '♖' | '♜' => Some('R'),
            '♗' | '♝' => Some('B'),
            '♘' | '♞' => Some('N'),
            '×' | ':' => Some('x'),
            '0' | 'o' => Some('O'),
            '♙' | '♟' | '-' | '–' | '‑' | '=' | '/' => None,
            other => Some(other),
        })
        .collect();
    let san = match plain.as_str() {
        "OO" => "O-O".to_owned(),
        "OOO" => "O-O-O".to_owned(),
        other => match other.strip_suffix(['Q', 'R', 'B', 'N', 'q', 'r', 'b', 'n']) {
            Some(pawn_move) => format!("{pawn_move}={}", other[pawn_move.len()..].to_uppercase()),
            None => other.to_owned(),
        },
    };
    let coordinates = || position.parse_uci(&plain.replace('x', ""));
    position
        .parse_san(&san)
        .or_else(|_| coordinates())
        .map_err(|_| position.refuse(text))
}

/// Castling rights written as files, which orthodox chess cannot honour, mark a FEN as Chess960.
pub fn parse_fen(fen: &str, variant: Variant) -> Result<Game, FenError> {
    let game = Game::from_variant_fen(fen, variant)?;
    let castling = fen.split_whitespace().nth(2).unwrap_or_default();
    let names_files = castling.contains(|letter| !"KQkq-".contains(letter));
    if names_files && game.repairs().contains(&FenRepair::CastlingRights) {
        return Game::from_variant_fen(fen, Variant::Chess960);
    }
    Ok(game)
}

/// Whether a game starts from a shuffled array whose castling rights were dropped. Chess960
/// positions often come with nothing else to say what they are.
pub fn needs_chess960(game: &Game) -> bool {
    game.position().occupied() == Position::default().occupied()
        && game.repairs().contains(&FenRepair::CastlingRights)
}

/// A FEN that [`parse_fen`] reads back in either variant. Castling rights that orthodox chess
/// cannot honour are written as files.
pub fn write_fen(position: &Position) -> String {
    let fen = position.fen();
    let loses_rights =
        Game::from_fen(&fen).is_ok_and(|game| game.repairs().contains(&FenRepair::CastlingRights));
    if !loses_rights {
        return fen;
    }
    let mut fields: Vec<&str> = fen.split(' ').collect();
    let squares = |rank: Option<&str>| -> String {
        let widen = |c: char| c.to_string().repeat(c.to_digit(10).unwrap_or(1) as usize);
        rank.unwrap_or_default().chars().map(widen).collect()
    };
    let mut ranks = fields[0].split('/');
    let (black, white) = (squares(ranks.next()), squares(ranks.next_back()));
    // In X-FEN these letters stand for the outermost rooks.
    let as_file = |right: char| {
        let (first, file) = match right {
            'K' => (b'A', white.rfind('R')),
            'Q' => (b'A', white.find('R')),
            'k' => (b'a', black.rfind('r')),
            'q' => (b'a', black.find('r')),
            _ => return right,
        };
        file.map_or(right, |file| char::from(first + file as u8))
    };
    let rights: String = fields[2].chars().map(as_file).collect();
    fields[2] = &rights;
    fields.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_move_agree() {
        let game = Game::from_fen("r3k3/1P6/8/3pP3/8/8/8/R3K1NR w KQ d6").unwrap();
        for (uci, spellings) in [
            ("g1f3", "Nf3 Ng1-f3 g1f3 g1-f3 ♘f3 Nf3!?"),
            ("e1c1", "O-O-O 0-0-0 o-o-o e1c1 e1a1"),
            ("b7a8q", "bxa8=Q+ bxa8Q bxa8=q b7a8q b7xa8=Q"),
            ("e5d6", "exd6 exd6e.p. exd6ep+ e5xd6"),
        ] {
            for text in spellings.split(' ') {
                assert_eq!(parse_move(game.position(), text).unwrap().to_string(), uci);
            }
        }
        assert_eq!(parse_move(game.position(), "0-0").unwrap_err().text, "0-0");
    }
}
