//! Orders a net's activations so that the busy ones share quads, and more quads are all zero.
//! The order changes the speed and never the result.

use std::cmp::Reverse;

use bytemuck::cast_slice;
use engine_core::{Color, Game, Position};

use super::board::Board;
use super::inputs::Inputs;
use super::transformer::Transformer;
use super::update::Update;
use crate::simd::Portable;

const GAMES: usize = 32;
const PLIES: usize = 80;
const PLIES_BETWEEN_SAMPLES: usize = 10;

/// The numbers of the first half's neurons, those first whose product with their partner in the
/// second half most often reaches `threshold`.
pub fn pairs_by_activity<I: Inputs>(transformer: &Transformer, threshold: i32) -> Vec<usize> {
    let half = transformer.width() / 2;
    let mut activity = vec![0_u32; half];
    let (empty, biases) = (Board::default(), transformer.biases());
    let mut sums = biases.to_vec();
    for position in sample_positions() {
        for side in Color::ALL {
            let (view, board) = (I::view(side, position.king(side)), Board::of(&position));
            let update = Update {
                views: [view],
                boards: [&empty, &board],
                source: biases,
                target: &mut sums,
            };
            update.run::<I, _>(Portable, transformer);
            let neurons: &[i16] = cast_slice(&sums);
            let level = |neuron: usize| i32::from(neurons[neuron].max(0));
            for (pair, count) in activity.iter_mut().enumerate() {
                *count += u32::from(level(pair) * level(pair + half) >= threshold);
            }
        }
    }
    let mut pairs = Vec::from_iter(0..half);
    pairs.sort_by_key(|&pair| Reverse(activity[pair]));
    pairs
}

/// Positions from arbitrary games, the same each time.
fn sample_positions() -> Vec<Position> {
    let mut samples = Vec::new();
    for game in 0..GAMES {
        let mut position = *Game::new().position();
        for ply in 1..=PLIES {
            let moves = position.move_list();
            if moves.is_empty() {
                break;
            }
            position.play(moves[(usize::from(position.key() as u16) + game) % moves.len()]);
            if ply % PLIES_BETWEEN_SAMPLES == 0 {
                samples.push(position);
            }
        }
    }
    samples
}
