//! The architectures that a header can name, and the sizes that follow from each.

use std::fmt;

use super::{NnueError, Numbers};

pub const PSQT_BUCKETS: usize = 8;
/// The kernels work on this many neurons at a time.
const WIDTH_STEP: usize = 128;
const WIDEST: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    HalfKp,
    HalfKa,
    /// HalfKAv2_hm together with FullThreats.
    Threats,
}

impl Family {
    /// The families whose files start with `version`.
    pub fn of_version(version: u32) -> Option<&'static [Self]> {
        match version {
            0x7af3_2f16 => Some(&[Self::HalfKp]),
            0x7af3_2f20 => Some(&[Self::HalfKa, Self::Threats]),
            _ => None,
        }
    }

    fn hash(self) -> u32 {
        match self {
            Self::HalfKp => 0x5d69_d5b8,
            Self::HalfKa => 0x7f23_4cb8,
            Self::Threats => 0x8f23_4cb8,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub family: Family,
    /// The neurons in one side's accumulator.
    pub width: usize,
}

impl Format {
    /// From the hash in the header and the one before the first layer, which holds the width.
    pub fn identify(families: &[Family], hash: u32, input_hash: u32) -> Option<Self> {
        let candidates = families.iter().map(|&family| Self {
            family,
            width: (input_hash ^ family.hash()) as usize / 2,
        });
        candidates
            .filter(|format| (1..=WIDEST).contains(&format.width))
            .filter(|format| format.width.is_multiple_of(WIDTH_STEP))
            .find(|format| format.input_hash() == input_hash && format.hash() == hash)
    }

    pub fn hash(self) -> u32 {
        self.input_hash() ^ self.layers_hash()
    }

    pub fn input_hash(self) -> u32 {
        self.family.hash() ^ (2 * self.width as u32)
    }

    pub fn layers_hash(self) -> u32 {
        let affine =
            |hash: u32, outputs: usize| hash.rotate_right(1) ^ (0xcc03_dae4 + outputs as u32);
        let clipped = |hash: u32| hash.wrapping_add(0x538d_24c7);
        let [second, third, last] = self.layer_shapes().map(|(_, outputs)| outputs);
        let inputs = 0xec42_e90d ^ (2 * self.width as u32);
        affine(
            clipped(affine(clipped(affine(inputs, second)), third)),
            last,
        )
    }

    /// Reads the hash that opens each stack of layers.
    pub fn check_layers(self, numbers: &mut Numbers<'_>) -> Result<(), NnueError> {
        let mut hash = [0_i32];
        numbers.read(&mut hash)?;
        if hash[0].cast_unsigned() != self.layers_hash() {
            return Err(NnueError::Corrupt("hash of the hidden layers"));
        }
        Ok(())
    }

    pub fn man_inputs(self) -> usize {
        match self.family {
            Family::HalfKp => 41_024,
            Family::HalfKa | Family::Threats => 22_528,
        }
    }

    pub fn threat_inputs(self) -> usize {
        match self.family {
            Family::Threats => 79_856,
            Family::HalfKp | Family::HalfKa => 0,
        }
    }

    pub fn has_psqt(self) -> bool {
        self.family != Family::HalfKp
    }

    pub fn stacks(self) -> usize {
        if self.has_psqt() { PSQT_BUCKETS } else { 1 }
    }

    /// The inputs, padding included, and the outputs of each layer in a stack.
    pub fn layer_shapes(self) -> [(usize, usize); 3] {
        let second = match self.family {
            Family::HalfKp => (2 * self.width, 32),
            Family::HalfKa | Family::Threats => (self.width, 16),
        };
        [second, (32, 32), (32, 1)]
    }

    /// Each stack is a hash, then for each layer its 32-bit biases and 8-bit weights.
    pub fn layer_bytes(self) -> usize {
        let layers = self
            .layer_shapes()
            .map(|(inputs, outputs)| outputs * (4 + inputs));
        self.stacks() * (4 + layers.iter().sum::<usize>())
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = match self.family {
            Family::HalfKp => "HalfKP",
            Family::HalfKa => "HalfKAv2_hm",
            Family::Threats => "HalfKAv2_hm+FullThreats",
        };
        write!(f, "{inputs} {}", self.width)
    }
}
