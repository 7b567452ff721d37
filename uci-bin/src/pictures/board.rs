//! A board with arrows, as SVG. The pieces are drawn, since fonts may lack them.

use askama::Template;
use hybrid::{Color, Game, Square, Variant};

#[derive(Template)]
#[template(path = "tree/board.svg")]
pub struct Board<'a> {
    fen: &'a str,
    /// The one at the bottom.
    side: Color,
    arrows: Vec<Arrow>,
}

struct Arrow {
    x: i32,
    y: i32,
    degrees: f64,
    shaft: f64,
    colour: &'static str,
}

impl<'a> Board<'a> {
    pub fn new(fen: &'a str, side: Color) -> Self {
        let arrows = Vec::new();
        Self { fen, side, arrows }
    }

    /// With an arrow, if there is a move in UCI notation.
    pub fn with_arrow(mut self, uci: Option<&String>, colour: &'static str) -> Self {
        let square = |at: usize| Some(self.corner(uci?.get(at..at + 2)?.parse().ok()?));
        if let Some(((x, y), (to_x, to_y))) = square(0).zip(square(2)) {
            let (across, down) = (f64::from(to_x - x), f64::from(to_y - y));
            self.arrows.push(Arrow {
                x: x + 50,
                y: y + 50,
                degrees: down.atan2(across).to_degrees(),
                shaft: across.hypot(down) - 48.0,
                colour,
            });
        }
        self
    }

    fn corner(&self, square: Square) -> (i32, i32) {
        let (file, rank) = (i32::from(square.file()), i32::from(square.rank()));
        self.side.fold_wb(
            (file * 100, (7 - rank) * 100),
            ((7 - file) * 100, rank * 100),
        )
    }

    /// The letter and the corner of each.
    fn men(&self, colour: &Color) -> Vec<(char, (i32, i32))> {
        // Chess960 reads the castling rights of both games.
        let Ok(game) = Game::from_variant_fen(self.fen, Variant::Chess960) else {
            return Vec::new();
        };
        let man = |square| {
            Some((
                game.position().role_at(square)?.upper_char(),
                self.corner(square),
            ))
        };
        let squares = game.position().by_color(*colour);
        squares.into_iter().filter_map(man).collect()
    }
}

pub fn side_to_move(fen: &str) -> Color {
    Color::from_white(fen.contains(" w "))
}
