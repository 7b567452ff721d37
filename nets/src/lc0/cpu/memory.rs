//! Aligned memory for weights and working space.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

use crate::lc0::error::{NetError, Result};

const HUGE_PAGE: usize = 2 << 20;

/// Zeroed floats that start on a page, and on huge pages where the system has them: a pass streams
/// through more memory than the address cache covers with small ones.
pub struct Floats {
    map: MmapMut,
    start: usize,
    length: usize,
}

impl Floats {
    pub fn new(length: usize) -> Result<Self> {
        let bytes = (length * size_of::<f32>()).next_multiple_of(HUGE_PAGE);
        let map = MmapMut::map_anon(bytes + HUGE_PAGE).map_err(|error| {
            NetError::TooLarge(format!("cannot allocate {} MiB: {error}", bytes >> 20))
        })?;
        // Only a hint: small pages work too.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        let start = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE / size_of::<f32>();
        Ok(Self { map, start, length })
    }
}

impl Deref for Floats {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.map)[self.start..][..self.length]
    }
}

impl DerefMut for Floats {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.map)[self.start..][..self.length]
    }
}
