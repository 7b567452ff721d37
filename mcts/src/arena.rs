//! Arenas of equal slots that grow within one shared memory budget.

use std::ops::Index;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use parking_lot::Mutex;

/// The index that stands for no slot.
pub(crate) const NONE: u32 = 0;
const SEGMENT_SLOTS: usize = 1024;
const SLOT_BYTES: usize = 64;
const SEGMENT_BYTES: usize = SEGMENT_SLOTS * SLOT_BYTES;
/// Keeps every index within 32 bits.
const MAX_SEGMENTS: usize = u32::MAX as usize / SEGMENT_SLOTS;

/// One cache line that can be chained to another.
pub(crate) trait Slot: Default {
    /// The next slot of its list while in use, and of the free list otherwise.
    fn link(&self) -> &AtomicU32;
}

/// The segments that the arenas may still take.
#[derive(Default)]
pub(crate) struct Budget(AtomicUsize);

impl Budget {
    /// Each of so many `arenas` has its first segment from the start, which is charged here.
    pub(crate) fn new(bytes: usize, arenas: usize) -> Self {
        let segments = (bytes / SEGMENT_BYTES).min(MAX_SEGMENTS);
        Self(AtomicUsize::new(segments.saturating_sub(arenas)))
    }

    /// Moves a share, from 0 to 1, of the segments to a budget of their own.
    pub(crate) fn split_off(&mut self, share: f32) -> Self {
        let left = self.0.get_mut();
        let taken = ((*left as f32 * share) as usize).min(*left);
        *left -= taken;
        Self(AtomicUsize::new(taken))
    }

    pub(crate) fn slots_left(&self) -> usize {
        self.0.load(Relaxed) * SEGMENT_SLOTS
    }

    fn take_segment(&self) -> Option<()> {
        self.0
            .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1))
            .ok()
            .map(drop)
    }
}

type Segment<T> = Box<[T; SEGMENT_SLOTS]>;

/// Slots are taken by many threads at once but freed by one alone, so the free list cannot meet
/// the ABA problem.
pub(crate) struct Arena<T> {
    segments: Box<[OnceLock<Segment<T>>]>,
    /// Segments that no other arena may take. They are used before the shared ones.
    reserve: Budget,
    growing: Mutex<()>,
    first_unused: AtomicU32,
    first_free: AtomicU32,
}

impl<T: Slot> Arena<T> {
    pub(crate) fn new(budget: &Budget, reserve: Budget) -> Self {
        const { assert!(size_of::<T>() == SLOT_BYTES) };
        let first = Self::new_segment().map_or_else(OnceLock::new, OnceLock::from);
        let later = (0..budget.0.load(Relaxed) + reserve.0.load(Relaxed)).map(|_| OnceLock::new());
        Self {
            segments: [first].into_iter().chain(later).collect(),
            reserve,
            growing: Mutex::new(()),
            first_unused: AtomicU32::new(NONE + 1),
            first_free: AtomicU32::new(NONE),
        }
    }

    fn new_segment() -> Option<Segment<T>> {
        let mut slots = Vec::new();
        slots.try_reserve_exact(SEGMENT_SLOTS).ok()?;
        slots.resize_with(SEGMENT_SLOTS, T::default);
        slots.into_boxed_slice().try_into().ok()
    }

    /// A slot with whatever it last held, or `None` if there is no room.
    pub(crate) fn allocate(&self, budget: &Budget) -> Option<u32> {
        let next_free = |index: u32| (index != NONE).then(|| self[index].link().load(Relaxed));
        let next_unused = |index: u32| self.provide_for(index, budget).map(|()| index + 1);
        self.first_free
            .fetch_update(AcqRel, Acquire, next_free)
            .or_else(|_| self.first_unused.fetch_update(AcqRel, Acquire, next_unused))
            .ok()
    }

    fn provide_for(&self, index: u32, budget: &Budget) -> Option<()> {
        let segment = self.segments.get(index as usize / SEGMENT_SLOTS)?;
        if segment.get().is_none() {
            let _alone = self.growing.lock();
            if segment.get().is_none() {
                self.reserve
                    .take_segment()
                    .or_else(|| budget.take_segment())?;
                segment.set(Self::new_segment()?).ok()?;
            }
        }
        Some(())
    }

    pub(crate) fn free(&mut self, index: u32) {
        let next = std::mem::replace(self.first_free.get_mut(), index);
        self[index].link().store(next, Relaxed);
    }

    pub(crate) fn free_chain(&mut self, mut index: u32) {
        while index != NONE {
            let next = self[index].link().load(Relaxed);
            self.free(index);
            index = next;
        }
    }

    /// The slots linked from `first` on, with their indices.
    #[inline]
    pub(crate) fn chain(&self, first: u32) -> impl Iterator<Item = (u32, &T)> {
        let slot = move |index: u32| (index != NONE).then(|| (index, &self[index]));
        std::iter::successors(slot(first), move |(_, item)| {
            slot(item.link().load(Acquire))
        })
    }

    pub(crate) fn bytes_taken(&self) -> usize {
        (self.extent() as usize).div_ceil(SEGMENT_SLOTS) * SEGMENT_BYTES
    }

    /// The unused slots of its last segment.
    pub(crate) fn slots_at_hand(&self) -> usize {
        self.bytes_taken() / SLOT_BYTES - self.extent() as usize
    }

    /// One more than the highest index ever given out.
    pub(crate) fn extent(&self) -> u32 {
        self.first_unused.load(Acquire)
    }
}

impl<T> Index<u32> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        let segment = self.segments[index as usize / SEGMENT_SLOTS].get();
        &segment.expect("an index comes from `allocate`")[index as usize % SEGMENT_SLOTS]
    }
}
