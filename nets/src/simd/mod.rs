//! The vector operations that the networks need. Those on integers take a cache line at a time.
//!
//! [`Portable`] defines what each does. On integers the others must give the same bits.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod floats;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(test)]
mod tests;

use bytemuck::{Pod, Zeroable};

use crate::isa::InstructionSet;
pub use floats::{FloatOps, Floats};
#[cfg(target_arch = "aarch64")]
pub use neon::Neon;
pub use portable::Portable;
#[cfg(target_arch = "x86_64")]
pub use {avx2::Avx2, avx512::Avx512};

/// 16-bit numbers in a line.
pub const LANES: usize = 32;
/// 32-bit numbers, or groups of four bytes, in a line.
pub const QUADS: usize = 16;

/// An aligned cache line of 8, 16 or 32-bit numbers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line([i16; LANES]);

impl Line {
    pub const ZERO: Self = Self([0; LANES]);
}

/// Which lane of the two lines given to [`Simd::pack`] becomes byte `place % 64`. Weights are laid
/// out in this order when they are loaded, so that nothing is shuffled later.
pub const fn packed_lane(place: usize) -> usize {
    place / 8 % 2 * LANES + place / 16 % 4 * 8 + place % 8
}

/// Which activation [`Simd::squared_and_clipped`] leaves in byte `place`: the square of that sum,
/// or from 32 up, the sum 32 lower.
pub const fn activation_at(place: usize) -> usize {
    place / 4 % 4 * QUADS + place / 16 * 4 + place % 4
}

/// For each byte, the positions of its set bits, one to a byte.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
static SET_BITS: [u64; 256] = {
    let mut table = [0; 256];
    let mut mask: usize = 1;
    while mask < 256 {
        table[mask] = table[mask & (mask - 1)] << 8 | mask.trailing_zeros() as u64;
        mask += 1;
    }
    table
};

/// Proof that the processor has an instruction set, and the operations written in it. Sums wrap.
///
/// They are fast only when inlined into [`Simd::enable`], so whatever lies between must be
/// `#[inline(always)]`. Closures given to iterator adapters may not be.
///
/// # Safety
///
/// `find_nonzero_quads` must list only indices of quads in `inputs`.
pub unsafe trait Simd: FloatOps + Send + Sync + 'static {
    /// A line in registers.
    type Vector: Copy;
    /// Whether the registers hold sixteen lines, and not only four.
    const HOLDS_16_LINES: bool = false;

    /// The largest input of [`Simd::add_byte_products`]. It is at least 127.
    const LARGEST_BYTE: u8 = 127;
    /// Whether products of bytes, and of 16-bit numbers, are faster than those of floats.
    const HAS_FAST_BYTES: bool = true;
    const HAS_FAST_WORDS: bool = true;

    /// Runs `work`, compiled for this instruction set.
    fn enable<R>(self, work: impl FnOnce() -> R) -> R;

    fn load(self, line: &Line) -> Self::Vector;
    fn store(self, vector: Self::Vector) -> Line;
    /// Loads bytes as 16-bit numbers.
    fn widen(self, bytes: &[i8; LANES]) -> Self::Vector;

    fn add16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn add32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub32(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// The low 16 bits of each product.
    fn mul16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Multiplies 16-bit lanes, and adds each two neighbouring products into 32 bits.
    fn pair_products(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// Limits each lane to the range from zero to `ceiling`.
    fn clip16(self, a: Self::Vector, ceiling: i16) -> Self::Vector;
    /// `a * b >> shift`, for lanes from 0 to 255.
    fn shifted_product16(self, a: Self::Vector, b: Self::Vector, shift: i32) -> Self::Vector;
    /// Narrows lanes from 0 to 255 to bytes, taking eight from each line in turn.
    fn pack(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Narrows 32-bit numbers from 0 to 127 to bytes, in order.
    fn narrow(self, numbers: [i32; QUADS]) -> [u8; QUADS];

    /// Activates 32 sums twice, as `sum² >> (2 * shift + 7)` and as `sum >> shift`. Both become
    /// bytes from 0 to 127, in the order of [`activation_at`]. `shift` is 6 or 7.
    fn squared_and_clipped(self, sums: [Line; 2], shift: u32) -> Self::Vector;

    /// The same four bytes in every quad.
    fn splat(self, quad: u32) -> Self::Vector;
    /// Adds to each 32-bit sum the dot product of its four signed weights with its four bytes of
    /// `inputs`, which are at most [`Simd::LARGEST_BYTE`].
    fn add_byte_products(
        self,
        sums: Self::Vector,
        inputs: Self::Vector,
        weights: &Line,
    ) -> Self::Vector;

    /// Writes the indices of the quads that are not zero, and returns how many there are.
    /// `indices` must have room for every quad.
    fn find_nonzero_quads(self, inputs: &[Line], indices: &mut [u32]) -> usize;

    /// Adds [`Simd::pair_products`] to each 32-bit sum.
    #[inline(always)]
    fn add_word_products(
        self,
        sums: Self::Vector,
        inputs: Self::Vector,
        weights: &Line,
    ) -> Self::Vector {
        self.add32(sums, self.pair_products(inputs, self.load(weights)))
    }

    /// Adds to 32 sums the products of each pair of 16-bit inputs with its two lines of weights.
    #[inline(always)]
    fn word_layer(self, biases: &[Line; 2], pairs: &[u32], weights: &[[Line; 2]]) -> [Line; 2] {
        let mut sums = [self.load(&biases[0]), self.load(&biases[1])];
        for (pair, weights) in pairs.iter().zip(weights) {
            for (sum, line) in sums.iter_mut().zip(weights) {
                *sum = self.add32(*sum, self.pair_products(self.splat(*pair), self.load(line)));
            }
        }
        [self.store(sums[0]), self.store(sums[1])]
    }

    /// Clips lanes to `BITS` bits, which are 7 or 8, and if `doubles` doubles them first. Then packs
    /// the top seven bits of the products of the first two lines with the last two.
    #[inline(always)]
    fn clipped_products<const BITS: i32>(self, lines: &[Line; 4], doubles: bool) -> Line {
        let mut factors = [self.zero(); 4];
        for (factor, line) in factors.iter_mut().zip(lines) {
            let sums = self.load(line);
            let sums = if doubles {
                self.add16(sums, sums)
            } else {
                sums
            };
            *factor = self.clip16(sums, (1 << BITS) - 1);
        }
        let ([a, b, c, d], shift) = (factors, 2 * BITS - 7);
        let (low, high) = (
            self.shifted_product16(a, c, shift),
            self.shifted_product16(b, d, shift),
        );
        self.store(self.pack(low, high))
    }

    /// Whether an addition can start beside each [`Simd::add_word_products`] at no cost to it.
    fn has_spare_adders(self) -> bool {
        false
    }

    /// Whether the processor has an instruction for [`Simd::add_bf16_products`].
    fn has_bf16(self) -> bool {
        false
    }

    /// Runs `work`, compiled for that too. It may panic if the processor lacks it.
    #[inline(always)]
    fn enable_bf16<R>(self, work: impl FnOnce() -> R) -> R {
        self.enable(work)
    }

    /// As [`Simd::add_word_products`], for bf16 numbers and sums that are floats.
    ///
    /// # Safety
    /// It is called within [`Simd::enable_bf16`].
    #[inline(always)]
    unsafe fn add_bf16_products(
        self,
        sums: Self::Vector,
        inputs: Self::Vector,
        weights: &Line,
    ) -> Self::Vector {
        self.load(&portable::add_bf16_products(
            self.store(sums),
            self.store(inputs),
            weights,
        ))
    }

    #[inline(always)]
    fn zero(self) -> Self::Vector {
        self.load(&Line::ZERO)
    }
}

/// Work that is written once for every instruction set.
pub trait Kernel {
    type Output;

    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

/// Runs a kernel with these instructions, or with portable code if the processor lacks them.
pub fn dispatch<K: Kernel>(instructions: InstructionSet, kernel: K) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    match instructions {
        InstructionSet::Avx2 if let Some(simd) = Avx2::<false>::new() => return kernel.run(simd),
        InstructionSet::Avx2Vnni if let Some(simd) = Avx2::<true>::new() => {
            return kernel.run(simd);
        }
        InstructionSet::Avx512 if let Some(simd) = Avx512::<false>::new() => {
            return kernel.run(simd);
        }
        InstructionSet::Avx512Vnni if let Some(simd) = Avx512::<true>::new() => {
            return kernel.run(simd);
        }
        _ => {}
    }
    #[cfg(target_arch = "aarch64")]
    match instructions {
        InstructionSet::Neon if let Some(simd) = Neon::<false>::new() => return kernel.run(simd),
        InstructionSet::NeonDot if let Some(simd) = Neon::<true>::new() => return kernel.run(simd),
        _ => {}
    }
    let _ = instructions;
    kernel.run(Portable)
}

/// Lets the compiler use the widest vectors for `work`, which must be `#[inline(always)]`.
#[cfg(feature = "train")]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    on_widest!(|_simd| work())
}

/// Evaluates an expression with the widest vectors, named as in a closure. Its calls must be
/// `#[inline(always)]`.
#[cfg(feature = "train")]
macro_rules! on_widest {
    (|$simd:ident| $work:expr) => {
        match () {
            #[cfg(target_arch = "x86_64")]
            () if let Some($simd) = $crate::simd::Avx512::<false>::new() => $simd.enable(
                #[inline(always)]
                || $work,
            ),
            #[cfg(target_arch = "x86_64")]
            () if let Some($simd) = $crate::simd::Avx2::<false>::new() => $simd.enable(
                #[inline(always)]
                || $work,
            ),
            #[cfg(target_arch = "aarch64")]
            () if let Some($simd) = $crate::simd::Neon::<false>::new() => $simd.enable(
                #[inline(always)]
                || $work,
            ),
            () => {
                let $simd = $crate::simd::Portable;
                $work
            }
        }
    };
}
#[cfg(feature = "train")]
pub(crate) use on_widest;
