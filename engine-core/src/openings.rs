//! Random openings with a chosen imbalance, for matches and for training data.

use std::ops::RangeInclusive;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Color, Game, Limits, Move, Position, Score, Variant};

/// A glance discards most candidates, and a longer search confirms the rest.
const GLANCE_NODES: u64 = 500;
const CONFIRMING_NODES: u64 = 8_000;
const GLANCE_TOLERANCE: i32 = 30;
const MAX_ATTEMPTS: usize = 2_000;

/// What kind of opening to make.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// Random plies to play; half of the openings get one more, so that either side may start.
    pub plies: u32,
    /// How far ahead one side must be, in centipawns.
    pub imbalance: RangeInclusive<i32>,
    /// Which side that is, if it matters.
    pub leader: Option<Color>,
}

impl Default for Recipe {
    /// Around the lead at which half the games are won, where a result says most.
    fn default() -> Self {
        Self {
            plies: 8,
            imbalance: 60..=130,
            leader: None,
        }
    }
}

impl Recipe {
    /// Makes opening number `index` of a seed, which depends on no other opening.
    ///
    /// `start` gives a position to play on from, and `judge` searches one from a cleared state.
    /// `None` means that the imbalance could not be reached.
    pub fn generate<E>(
        &self,
        seed: u64,
        index: u64,
        mut start: impl FnMut(u64) -> Result<Game, E>,
        mut judge: impl FnMut(&Game, Limits) -> Result<Score, E>,
    ) -> Result<Option<Game>, E> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(index);
        let mut fits = |game: &Game, nodes, tolerance: i32| {
            let (low, high) = (*self.imbalance.start(), *self.imbalance.end());
            let range = low.saturating_sub(tolerance)..=high.saturating_add(tolerance);
            let score = judge(game, Limits::nodes(nodes))?;
            let lead = |score: i32| match self.leader {
                None => score.abs(),
                Some(side) if side == game.position().turn() => score,
                Some(_) => -score,
            };
            Ok(matches!(score, Score::Centipawns(score) if range.contains(&lead(score))))
        };
        for _ in 0..MAX_ATTEMPTS {
            let plies = self.plies.saturating_add(rng.random_range(0..=1));
            if let Some(game) = wander(start(rng.random())?, plies, &mut rng)
                && fits(&game, GLANCE_NODES, GLANCE_TOLERANCE)?
                && fits(&game, CONFIRMING_NODES, 0)?
            {
                return Ok(Some(game));
            }
        }
        Ok(None)
    }
}

/// Plays random moves that neither give material away at once nor walk the king.
fn wander(mut game: Game, plies: u32, rng: &mut ChaCha8Rng) -> Option<Game> {
    for _ in 0..plies {
        let position = game.position();
        let king = position.king(position.turn());
        let moves = position.move_list();
        let is_sound = |&played: &Move| {
            played.is_castle() || played.from() != king && position.exchange_at_least(played, 0)
        };
        let sound: Vec<Move> = moves.iter().copied().filter(is_sound).collect();
        game.play(*sound.choose(rng).or(moves.choose(rng))?).ok()?;
    }
    game.ending().is_none().then_some(game)
}

/// The start of a game: in Chess960, the one that `random` picks.
pub fn starting_position(variant: Variant, random: u64) -> Game {
    if variant == Variant::Standard {
        return Game::starting_at(Position::default(), variant);
    }
    let mut rng = ChaCha8Rng::seed_from_u64(random);
    let mut pieces: Vec<char> = "rnbqkbnr".chars().collect();
    loop {
        pieces.shuffle(&mut rng);
        let black: String = pieces.iter().collect();
        let bishop_files: usize = black.match_indices('b').map(|(file, _)| file).sum();
        let fen = format!(
            "{black}/pppppppp/8/8/8/8/PPPPPPPP/{} w KQkq -",
            black.to_uppercase()
        );
        if bishop_files % 2 == 1
            && black.replace(['n', 'b', 'q'], "") == "rkr"
            && let Ok(game) = Game::from_variant_fen(&fen, variant)
        {
            return game;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn chess960_has_960_starts() {
        let starts = (0..12_000).map(|random| starting_position(Variant::Chess960, random));
        let keys: HashSet<u64> = starts.map(|game| game.position().key()).collect();
        assert_eq!(keys.len(), 960);
    }

    #[test]
    fn openings_keep_to_their_range_and_follow_from_their_number() {
        let lead = |game: &Game| (game.position().key() % 600) as i32 - 300;
        let generate = |recipe: &Recipe, index| {
            let judge = |game: &Game, _| Ok::<_, ()>(Score::Centipawns(lead(game)));
            recipe
                .generate(7, index, |_| Ok(Game::new()), judge)
                .unwrap()
        };
        let recipe = Recipe::default();
        for index in 0..20 {
            let game = generate(&recipe, index).unwrap();
            assert!(recipe.imbalance.contains(&lead(&game).abs()));
            assert_eq!(generate(&recipe, index).as_ref(), Some(&game));
            assert_ne!(generate(&recipe, index + 1), Some(game));
        }
        assert_eq!(
            generate(
                &Recipe {
                    imbalance: 900..=999,
                    ..recipe
                },
                0
            ),
            None
        );
    }
}
