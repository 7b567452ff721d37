//! Recent evaluations, so that a transposition does not cost another one.

use std::collections::TryReserveError;

use engine_core::Position;
use parking_lot::Mutex;

use crate::edge::Prior;
use crate::tally::Estimate;

/// Fills two cache lines. Positions with more moves are not cached.
const MAX_MOVES: usize = 48;

struct Entry {
    key: u64,
    estimate: Estimate,
    move_count: u8,
    priors: [Prior; MAX_MOVES],
}

#[repr(align(64))]
struct Slot(Mutex<Entry>);

impl Slot {
    fn empty() -> Self {
        const { assert!(size_of::<Self>() == 128) };
        Self(Mutex::new(Entry {
            key: 0,
            estimate: Estimate::default(),
            move_count: 0,
            priors: [Prior::ZERO; MAX_MOVES],
        }))
    }
}

/// A table in which each evaluation replaces the one in its slot.
pub struct Cache(Vec<Slot>);

impl Cache {
    /// An empty cache of at most this size.
    pub fn new(bytes: usize) -> Result<Self, TryReserveError> {
        let slots = (bytes / size_of::<Slot>()).max(1);
        let mut entries = Vec::new();
        entries.try_reserve_exact(slots)?;
        entries.resize_with(slots, Slot::empty);
        Ok(Self(entries))
    }

    /// Forgets everything.
    pub fn clear(&self) {
        self.0.iter().for_each(|slot| slot.0.lock().move_count = 0);
    }

    /// Like Lc0's, the key has the fifty-move counter and repetition, but no earlier positions.
    pub(crate) fn key(position: &Position, repeated: bool) -> u64 {
        let history = u64::from(position.halfmoves()) << 1 | u64::from(repeated);
        position.key() ^ history.wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    fn slot(&self, key: u64) -> &Mutex<Entry> {
        &self.0[((u128::from(key) * self.0.len() as u128) >> 64) as usize].0
    }

    /// On a hit, replaces `priors` by those of the position's moves in their generated order.
    pub(crate) fn fetch(
        &self,
        key: u64,
        move_count: usize,
        priors: &mut Vec<Prior>,
    ) -> Option<Estimate> {
        let entry = self.slot(key).lock();
        (entry.key == key && usize::from(entry.move_count) == move_count).then(|| {
            priors.clear();
            priors.extend(&entry.priors[..move_count]);
            entry.estimate
        })
    }

    pub(crate) fn store(&self, key: u64, estimate: Estimate, priors: &[Prior]) {
        if priors.len() <= MAX_MOVES {
            let mut entry = self.slot(key).lock();
            (entry.key, entry.estimate, entry.move_count) = (key, estimate, priors.len() as u8);
            entry.priors[..priors.len()].copy_from_slice(priors);
        }
    }
}
