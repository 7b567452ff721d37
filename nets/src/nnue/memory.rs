//! Aligned storage for the first layer, on huge pages where the system offers them.

use bytemuck::{cast_slice, cast_slice_mut};
use memmap2::MmapMut;

use super::file::NnueError;
use crate::simd::Line;

const HUGE_PAGE: usize = 2 << 20;

/// Rows of equal length. They are read in no order, so small pages would each cost a TLB miss.
pub struct Rows {
    memory: MmapMut,
    /// The offset of the first row in bytes, at a huge page's boundary.
    start: usize,
    count: usize,
    /// Lines in a row.
    stride: usize,
}

impl Rows {
    pub fn zeroed(count: usize, stride: usize) -> Result<Self, NnueError> {
        let bytes = (count * stride * size_of::<Line>()).next_multiple_of(HUGE_PAGE);
        let memory = MmapMut::map_anon(bytes + HUGE_PAGE).map_err(|_| NnueError::Memory(bytes))?;
        // A refusal costs only speed.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        let start = memory.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        Ok(Self {
            memory,
            start,
            count,
            stride,
        })
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut [Line]> {
        let lines = cast_slice_mut(&mut self.memory[self.start..]);
        lines.chunks_exact_mut(self.stride).take(self.count)
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> &[Line] {
        let bytes = self.stride * size_of::<Line>();
        cast_slice(&self.memory[self.start + row as usize * bytes..][..bytes])
    }
}
