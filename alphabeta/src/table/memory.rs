//! The table's memory: an anonymous mapping, on huge pages where the system gives them.

use std::io;
use std::sync::atomic::AtomicU64;

use memmap2::{MmapMut, MmapRaw};

pub(super) const SLOTS: usize = 3;

/// Half a cache line.
#[repr(C, align(32))]
pub(super) struct Bucket {
    pub slots: [AtomicU64; SLOTS],
    /// 21 bits for each slot.
    pub seals: AtomicU64,
}

const _: () = assert!(size_of::<Bucket>() == 32);

pub(super) struct Memory(MmapRaw);

impl Memory {
    pub fn zeroed(bytes: usize) -> io::Result<Self> {
        let buckets = (bytes / size_of::<Bucket>()).max(1);
        let map = MmapMut::map_anon(buckets * size_of::<Bucket>())?;
        // Only a hint: the table works on small pages too.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self(map.into()))
    }

    #[inline(always)]
    pub fn buckets(&self) -> &[Bucket] {
        let count = self.0.len() / size_of::<Bucket>();
        // SAFETY: the mapping is writable, page-aligned and lives as long as `self`. It is reached
        // only through these atomics, for which any bits are valid.
        unsafe { std::slice::from_raw_parts(self.0.as_mut_ptr().cast(), count) }
    }
}

/// Starts loading the cache line of `item`. It changes no result.
#[inline(always)]
pub(crate) fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch cannot fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch cannot fault, and touches no register or flag.
    unsafe {
        std::arch::asm!(
            "prfm pldl1keep, [{}]",
            in(reg) std::ptr::from_ref(item),
            options(nostack, readonly, preserves_flags),
        );
    }
    let _ = item;
}
