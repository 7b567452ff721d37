//! Decodes a section's signed integers: little-endian, or compressed as LEB128.

use super::NnueError;

pub struct Numbers<'a> {
    section: &'static str,
    bytes: &'a [u8],
    compressed: bool,
}

impl<'a> Numbers<'a> {
    pub fn new(section: &'static str, bytes: &'a [u8], compressed: bool) -> Self {
        Self {
            section,
            bytes,
            compressed,
        }
    }

    /// Fills `values` with the next numbers.
    pub fn read<T: TryFrom<i64>>(&mut self, values: &mut [T]) -> Result<(), NnueError> {
        let rest = match self.compressed {
            true => read_leb128(self.bytes, values),
            false => read_plain(self.bytes, values),
        };
        self.bytes = rest.ok_or(NnueError::Corrupt(self.section))?;
        Ok(())
    }

    /// Fills rows, which must use up the section.
    pub fn read_rows<'r, T: TryFrom<i64> + 'r>(
        mut self,
        rows: impl IntoIterator<Item = &'r mut [T]>,
    ) -> Result<(), NnueError> {
        rows.into_iter().try_for_each(|row| self.read(row))?;
        match self.bytes {
            [] => Ok(()),
            _ => Err(NnueError::Corrupt(self.section)),
        }
    }
}

fn sign_extended(value: i64, bits: usize) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

/// Returns the bytes that are left.
fn read_plain<'a, T: TryFrom<i64>>(bytes: &'a [u8], values: &mut [T]) -> Option<&'a [u8]> {
    let (ours, rest) = bytes.split_at_checked(size_of_val(values))?;
    for (value, bytes) in values.iter_mut().zip(ours.chunks_exact(size_of::<T>())) {
        let mut wide = [0; 8];
        wide[..size_of::<T>()].copy_from_slice(bytes);
        *value = T::try_from(sign_extended(i64::from_le_bytes(wide), 8 * size_of::<T>())).ok()?;
    }
    Some(rest)
}

/// Returns the bytes that are left. Each byte holds seven bits, and its top bit says that more follow.
fn read_leb128<'a, T: TryFrom<i64>>(mut bytes: &'a [u8], values: &mut [T]) -> Option<&'a [u8]> {
    for value in values {
        let (mut raw, mut bits) = (0, 0);
        loop {
            let byte = *bytes.split_off_first()?;
            raw |= i64::from(byte & 0x7f) << bits;
            bits += 7;
            if byte < 0x80 {
                break;
            }
            if bits >= 8 * size_of::<T>() {
                return None;
            }
        }
        *value = T::try_from(sign_extended(raw, bits)).ok()?;
    }
    Some(bytes)
}
