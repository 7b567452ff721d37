//! A rough inverse of the players' graph, with which conjugate gradients need only a few steps,
//! whether the games form a long chain or a dense web.
//!
//! Gaussian elimination of a player links all of its opponents to each other, which takes cubic
//! time in the end. Here they get a random tree of links that is the same on average.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// In the order of elimination.
pub struct Elimination(Vec<Pivot>);

struct Pivot {
    node: usize,
    weight: f64,
    /// Each neighbour that was left, and its share of the weight. Small, since reading these
    /// takes most of the time.
    shares: Vec<(u32, f32)>,
}

impl Elimination {
    /// `alone` is what each node has on the diagonal apart from its edges.
    pub fn new(mut alone: Vec<f64>, edges: impl Iterator<Item = ([usize; 2], f64)>) -> Self {
        let mut neighbours = vec![Vec::new(); alone.len()];
        let link = |neighbours: &mut [Vec<_>], [one, other]: [usize; 2], weight: f64| {
            neighbours[one].push((other, weight));
            neighbours[other].push((one, weight));
        };
        edges.for_each(|(ends, weight)| link(&mut neighbours, ends, weight));

        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut is_gone = vec![false; alone.len()];
        let mut queue: BinaryHeap<_> = (0..alone.len()).map(|node| (Reverse(0), node)).collect();
        let mut pivots = Vec::new();
        while let Some((Reverse(queued_degree), node)) = queue.pop() {
            tidy(&mut neighbours[node], &is_gone);
            // Those with the fewest neighbours go first.
            if neighbours[node].len() > queued_degree {
                queue.push((Reverse(neighbours[node].len()), node));
                continue;
            }
            is_gone[node] = true;
            let mut shares = std::mem::take(&mut neighbours[node]);
            shares.sort_unstable_by(|one, other| other.1.total_cmp(&one.1));
            let mut sums = vec![0.0];
            for (rank, &(_, weight)) in shares.iter().enumerate() {
                sums.push(sums[rank] + weight);
            }
            let weight = alone[node] + sums[shares.len()];
            for rank in 0..shares.len() {
                shares[rank].1 /= weight;
                let (neighbour, share) = shares[rank];
                alone[neighbour] += share * alone[node];
                if rank > 0 {
                    let lot = random.random::<f64>() * sums[rank];
                    let heavier = shares[sums[1..rank].partition_point(|&sum| sum <= lot)].0;
                    link(&mut neighbours, [neighbour, heavier], share * sums[rank]);
                }
            }
            pivots.push(Pivot {
                node,
                weight,
                shares: shares
                    .iter()
                    .map(|&(node, share)| (node as u32, share as f32))
                    .collect(),
            });
        }
        Self(pivots)
    }

    pub fn solve(&self, vector: &[f64]) -> Vec<f64> {
        let mut values = vector.to_vec();
        for pivot in &self.0 {
            let value = values[pivot.node];
            for &(neighbour, share) in &pivot.shares {
                values[neighbour as usize] += f64::from(share) * value;
            }
        }
        for pivot in self.0.iter().rev() {
            let pulls = pivot
                .shares
                .iter()
                .map(|&(node, share)| f64::from(share) * values[node as usize]);
            values[pivot.node] = values[pivot.node] / pivot.weight + pulls.sum::<f64>();
        }
        values
    }
}

/// Leaves one edge to each neighbour that is still there.
fn tidy(edges: &mut Vec<(usize, f64)>, is_gone: &[bool]) {
    edges.retain(|&(node, _)| !is_gone[node]);
    edges.sort_unstable_by_key(|&(node, _)| node);
    edges.dedup_by(|later, kept| {
        let is_same = later.0 == kept.0;
        if is_same {
            kept.1 += later.1;
        }
        is_same
    });
}
