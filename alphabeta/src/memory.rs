//! Memory for tables that are read in no order, where small pages would each cost a TLB miss.

use std::alloc::{Layout, handle_alloc_error};
use std::io;
use std::marker::PhantomData;

use bytemuck::Pod;
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

/// At least `bytes` of zeros from the returned offset, on huge pages where the system gives them.
pub(crate) fn map_zeroed(bytes: usize) -> io::Result<(MmapMut, usize)> {
    let padded = bytes
        .checked_add(2 * HUGE_PAGE)
        .ok_or(io::ErrorKind::OutOfMemory)?;
    let map = MmapMut::map_anon(padded)?;
    let start = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    // Only a hint, so a refusal costs only speed. A small table would waste most of a huge page.
    #[cfg(target_os = "linux")]
    if bytes >= HUGE_PAGE {
        let _ = map.advise(memmap2::Advice::HugePage);
    }
    Ok((map, start))
}

/// A `T` in such memory.
pub(crate) struct Paged<T> {
    map: MmapMut,
    start: usize,
    contents: PhantomData<T>,
}

impl<T: Pod> Paged<T> {
    /// Like `Box`, it treats a lack of memory as fatal.
    pub fn zeroed() -> Self {
        let (map, start) =
            map_zeroed(size_of::<T>()).unwrap_or_else(|_| handle_alloc_error(Layout::new::<T>()));
        let mut paged = Self {
            map,
            start,
            contents: PhantomData,
        };
        // Touching every page now keeps the page faults off the game clock.
        bytemuck::write_zeroes(paged.get());
        paged
    }

    pub fn get(&mut self) -> &mut T {
        bytemuck::from_bytes_mut(&mut self.map[self.start..][..size_of::<T>()])
    }
}
