//! The pieces that a game is reviewed in, so that one game can keep several threads busy.

use engine_core::formats::pgn::PgnGame;
use hybrid::{Color, Game};

/// The moves of a stretch. Each stretch costs one more search.
const MOVES: usize = 16;
/// The earlier moves that a stretch carries: more than the fifty-move rule or a net looks back.
const HISTORY: usize = 128;

pub struct Stretch {
    /// Ends with the moves to review.
    pub game: Game,
    /// Its moves before those.
    pub skipped: usize,
    /// White's and Black's, where their tags are to be used.
    pub ratings: [Option<u32>; 2],
}

/// The stretches of the main line, each made only when it is asked for.
pub fn stretches(source: &PgnGame, uses_tags: bool) -> impl Iterator<Item = Stretch> + use<> {
    let ratings =
        [Color::White, Color::Black].map(|side| source.rating(side).filter(|_| uses_tags));
    let plies = source.main_line.plies.iter();
    let mut moves = plies.map(|ply| ply.played).collect::<Vec<_>>().into_iter();
    let mut game = source.start.clone();
    let next = move || {
        moves.as_slice().first()?;
        let skipped = game.moves().len();
        let has_passed = (moves.by_ref().take(MOVES)).any(|played| game.play(played).is_err());
        let onward = if has_passed {
            // After a null move the game goes on with no history.
            let mut position = *game.position();
            position.play_null();
            Game::starting_at(position, game.variant())
        } else {
            last_moves(&game)
        };
        let game = std::mem::replace(&mut game, onward);
        Some(Stretch {
            game,
            skipped,
            ratings,
        })
    };
    std::iter::from_fn(next).filter(|stretch| stretch.game.moves().len() > stretch.skipped)
}

fn last_moves(game: &Game) -> Game {
    let start = game.moves().len().saturating_sub(HISTORY);
    let mut recent = Game::starting_at(game.positions()[start], game.variant());
    for &played in &game.moves()[start..] {
        recent.play(played).expect("it has been played before");
    }
    recent
}
