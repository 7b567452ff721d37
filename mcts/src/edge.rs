//! Moves with their priors, four bytes each, in chained cache lines.

use std::sync::atomic::AtomicU32;

use engine_core::Move;

use crate::arena::Slot;

pub(crate) const EDGES_PER_CHUNK: usize = 15;

/// A probability as the leading 16 bits of its float, which keeps small ones apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Prior(u16);

impl Prior {
    pub(crate) const ZERO: Self = Self(0);
    /// The two top bits of a float from 0 to 1 are zero.
    const DROPPED_BITS: u32 = 14;

    #[inline]
    pub(crate) fn new(probability: f32) -> Self {
        Self((probability.to_bits() >> Self::DROPPED_BITS) as u16)
    }

    #[inline]
    pub(crate) fn get(self) -> f32 {
        f32::from_bits(u32::from(self.0) << Self::DROPPED_BITS)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub(crate) played: Move,
    pub(crate) prior: Prior,
}

impl Edge {
    /// Stands in for the edge into a node that has no parent.
    pub(crate) const ABSENT: Self = Self {
        played: Move::NULL,
        prior: Prior::ZERO,
    };

    #[inline]
    pub(crate) fn pack(self) -> u32 {
        u32::from(self.played.to_bits()) | u32::from(self.prior.0) << 16
    }

    #[inline]
    pub(crate) fn unpack(bits: u32) -> Self {
        Self {
            played: Move::from_bits(bits as u16),
            prior: Prior((bits >> 16) as u16),
        }
    }
}

/// Replaces `edges` by the moves with their priors, packed, in order of falling prior. Moves with
/// equal priors keep their order.
pub(crate) fn sort_edges(moves: &[Move], priors: &[Prior], edges: &mut Vec<u32>) {
    // Plain integers sort several times faster than pairs by a key.
    const PRIOR: u32 = 0xffff << 16;
    edges.clear();
    edges.extend(
        (priors.iter().enumerate()).map(|(index, prior)| u32::from(!prior.0) << 16 | index as u32),
    );
    edges.sort_unstable();
    for edge in edges {
        *edge = !*edge & PRIOR | u32::from(moves[(*edge & !PRIOR) as usize].to_bits());
    }
}

/// A node's edges are stored in order of falling prior.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct EdgeChunk {
    pub(crate) edges: [AtomicU32; EDGES_PER_CHUNK],
    next: AtomicU32,
}

impl Slot for EdgeChunk {
    #[inline]
    fn link(&self) -> &AtomicU32 {
        &self.next
    }
}
