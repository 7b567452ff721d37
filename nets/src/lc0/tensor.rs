//! Decodes the numbers of a tensor.

use super::error::{NetError, Result, require};
use super::proto::Tensor;

/// Equal steps from the tensor's lowest value to its highest. It is also the default.
pub const LINEAR16: u32 = 1;
pub const FLOAT16: u32 = 2;
pub const BFLOAT16: u32 = 3;
pub const FLOAT32: u32 = 4;

impl Tensor {
    pub fn is_empty(&self) -> bool {
        self.data.is_empty()
    }

    /// The numbers, all finite. `name` says which layer this is, for errors.
    pub fn values(&self, name: &str) -> Result<Vec<f32>> {
        let size = if self.encoding == FLOAT32 { 4 } else { 2 };
        require!(
            self.data.len().is_multiple_of(size),
            "the {name} ends in part of a number"
        );
        let halves = self
            .data
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| u16::from_le_bytes(bytes));
        let values: Vec<f32> = match self.encoding {
            0 | LINEAR16 => {
                // Rounded where Lc0 rounds. Exact arithmetic moves outputs by up to 7e-4, since the
                // fifty-move plane multiplies a shared error by a hundred.
                let range = f64::from(self.highest - self.lowest);
                let shares = halves.map(|steps| f64::from(f32::from(steps) / f32::from(u16::MAX)));
                shares
                    .map(|share| (share * range + f64::from(self.lowest)) as f32)
                    .collect()
            }
            FLOAT16 => halves
                .map(|bits| half::f16::from_bits(bits).to_f32())
                .collect(),
            BFLOAT16 => halves
                .map(|bits| half::bf16::from_bits(bits).to_f32())
                .collect(),
            FLOAT32 => self
                .data
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes))
                .collect(),
            other => return Err(NetError::Unsupported(format!("tensor encoding {other}"))),
        };
        // A fold vectorises, where `all` would not.
        let finite = values.iter().fold(true, |finite, x| finite & x.is_finite());
        require!(finite, "the {name} holds a number that is not finite");
        Ok(values)
    }

    /// The numbers, which must be `length` many.
    pub fn exactly(&self, length: usize, name: &str) -> Result<Vec<f32>> {
        let values = self.values(name)?;
        let found = values.len();
        require!(
            found == length,
            "the {name} has {found} numbers where {length} belong"
        );
        Ok(values)
    }

    /// The same, or copies of `default` if the tensor is missing.
    pub fn exactly_or(&self, length: usize, default: f32, name: &str) -> Result<Vec<f32>> {
        if self.is_empty() {
            return Ok(vec![default; length]);
        }
        self.exactly(length, name)
    }
}
