//! `Temperature`: drawing the move to play, in place of taking the most visited.
//!
//! Each root move gets one random number for the whole search, and the moves are ranked by weight
//! and luck together (the Gumbel-max trick). The leader is then a fair draw at any moment, yet stays
//! put long enough for the guard to check it; and if it is refused, the next is a fair draw too.

use mcts::Proof;
use rand::Rng;
use rand::distr::Open01;

use super::TreeMove;

pub(crate) struct Variety {
    /// By edge index, scaled by the temperature. Empty at a temperature of 0.
    luck: Vec<f64>,
}

impl Variety {
    pub(crate) fn new(temperature: f32) -> Self {
        let draw = |_| -(-rand::rng().sample::<f64, _>(Open01).ln()).ln() * f64::from(temperature);
        let edges = if temperature > 0.0 { 1 << u8::BITS } else { 0 };
        Self {
            luck: (0..edges).map(draw).collect(),
        }
    }

    /// Reorders open moves, which come best first. A move's chance to lead is in
    /// proportion to its visits, or before any visits to its prior, to the power of 1 / temperature.
    /// A proven win is not left to chance.
    pub(crate) fn shuffle(&self, ranked: &mut [TreeMove]) {
        if self.luck.is_empty() {
            return;
        }
        let is_undecided = |edge: &&TreeMove| matches!(edge.reply_proof, None | Some(Proof::Draw));
        let undecided = ranked.iter().take_while(is_undecided).count();
        ranked[..undecided].sort_by_cached_key(|edge| {
            let visits = edge.visits;
            let weight = if visits > 0 {
                visits as f64
            } else {
                edge.prior.into()
            };
            let merit = weight.ln() + self.luck[usize::from(edge.index)];
            (visits == 0, (-merit * 1e9) as i64)
        });
    }
}
