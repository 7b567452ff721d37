//! The operations in NEON, with or without its dot products. A line is four registers.

use std::arch::aarch64::*;
use std::arch::asm;

use bytemuck::{cast, cast_slice};

use super::{LANES, Line, QUADS, SET_BITS, Simd};
use crate::isa::InstructionSet;

#[derive(Clone, Copy)]
pub struct Neon<const DOT: bool>(());

impl<const DOT: bool> Neon<DOT> {
    pub fn new() -> Option<Self> {
        let level = match DOT {
            true => InstructionSet::NeonDot,
            false => InstructionSet::Neon,
        };
        level.is_available().then_some(Self(()))
    }
}

/// Computes each register of a line from those of some others, which it sees as the types given.
macro_rules! by_register {
    ($($name:ident: $type:ty),+ => $result:expr) => {
        by_register!(@ [0 1 2 3] ($($name: $type),+) $result)
    };
    (@ [$($register:literal)+] $lines:tt $result:expr) => {
        [$(by_register!(@ $register $lines $result)),+]
    };
    (@ $register:literal ($($name:ident: $type:ty),+) $result:expr) => {{
        $(let $name: $type = cast($name[$register]);)+
        // SAFETY: a `Neon` proves that the processor has the instructions.
        let result = unsafe { $result };
        cast(result)
    }};
}

/// Operations that are one instruction on each register.
macro_rules! lanewise {
    ($($name:ident: $intrinsic:ident),+) => {$(
        #[inline(always)]
        fn $name(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            by_register!(a: _, b: _ => $intrinsic(a, b))
        }
    )+};
}

/// The `sdot` instruction, which has no stable intrinsic.
///
/// # Safety
/// The processor has `dotprod`.
#[inline(always)]
unsafe fn sdot(mut sums: int32x4_t, a: int8x16_t, b: int8x16_t) -> int32x4_t {
    // SAFETY: it touches only these registers.
    unsafe {
        asm!(
            ".arch_extension dotprod",
            "sdot {sums:v}.4s, {a:v}.16b, {b:v}.16b",
            sums = inout(vreg) sums,
            a = in(vreg) a,
            b = in(vreg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

// SAFETY: `find_nonzero_quads` counts one index for each set bit of a mask over the eight quads
// that it has just read.
unsafe impl<const DOT: bool> Simd for Neon<DOT> {
    type Vector = [int16x8_t; 4];
    const HAS_FAST_BYTES: bool = DOT;
    const HAS_FAST_WORDS: bool = false;

    lanewise!(
        add16: vaddq_s16, sub16: vsubq_s16, add32: vaddq_s32, sub32: vsubq_s32,
        mul16: vmulq_s16, pack: vuzp1q_u8
    );

    #[inline(never)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn load(self, line: &Line) -> Self::Vector {
        cast(*line)
    }

    #[inline(always)]
    fn store(self, vector: Self::Vector) -> Line {
        cast(vector)
    }

    #[inline(always)]
    fn widen(self, bytes: &[i8; LANES]) -> Self::Vector {
        let bytes: [int8x8_t; 4] = cast(*bytes);
        by_register!(bytes: int8x8_t => vmovl_s8(bytes))
    }

    #[inline(always)]
    fn pair_products(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        by_register!(a: int16x8_t, b: int16x8_t => {
            vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))
        })
    }

    #[inline(always)]
    fn clip16(self, a: Self::Vector, ceiling: i16) -> Self::Vector {
        by_register!(a: int16x8_t => vmaxq_s16(vminq_s16(a, vdupq_n_s16(ceiling)), vdupq_n_s16(0)))
    }

    #[inline(always)]
    fn shifted_product16(self, a: Self::Vector, b: Self::Vector, shift: i32) -> Self::Vector {
        by_register!(a: _, b: _ => vshlq_u16(vmulq_u16(a, b), vdupq_n_s16(-shift as i16)))
    }

    #[inline(always)]
    fn narrow(self, numbers: [i32; QUADS]) -> [u8; QUADS] {
        let [a, b, c, d]: [uint8x16_t; 4] = cast(numbers);
        // SAFETY: `self` proves that the processor has the instructions.
        cast(unsafe { vuzp1q_u8(vuzp1q_u8(a, b), vuzp1q_u8(c, d)) })
    }

    #[inline(always)]
    fn squared_and_clipped(self, sums: [Line; 2], shift: u32) -> Self::Vector {
        let (first, second, shift) = (self.load(&sums[0]), self.load(&sums[1]), shift as i16);
        by_register!(first: int32x4_t, second: int32x4_t => {
            let words = vqmovn_high_s32(vqmovn_s32(first), second);
            // This doubles the product, and keeps its upper half.
            let squares = vshlq_s16(vqdmulhq_s16(words, words), vdupq_n_s16(15 - 2 * shift - 7));
            let plain = vshlq_s16(words, vdupq_n_s16(-shift));
            vmaxq_s8(vqmovn_high_s16(vqmovn_s16(squares), plain), vdupq_n_s8(0))
        })
    }

    #[inline(always)]
    fn splat(self, quad: u32) -> Self::Vector {
        // SAFETY: `self` proves that the processor has the instructions.
        [cast(unsafe { vdupq_n_u32(quad) }); 4]
    }

    #[inline(always)]
    fn add_byte_products(
        self,
        sums: Self::Vector,
        inputs: Self::Vector,
        weights: &Line,
    ) -> Self::Vector {
        let weights = self.load(weights);
        by_register!(sums: int32x4_t, inputs: int8x16_t, weights: int8x16_t => match DOT {
            true => sdot(sums, inputs, weights),
            false => {
                let low = vmull_s8(vget_low_s8(inputs), vget_low_s8(weights));
                vpadalq_s16(sums, vpaddq_s16(low, vmull_high_s8(inputs, weights)))
            }
        })
    }

    /// Neighbouring products are added once, at the end.
    #[inline(always)]
    fn word_layer(self, biases: &[Line; 2], pairs: &[u32], weights: &[[Line; 2]]) -> [Line; 2] {
        let [mut lows, mut highs]: [[int32x4_t; 8]; 2] = cast([Line::ZERO; 4]);
        for (&pair, weights) in pairs.iter().zip(weights) {
            let weights: [[int16x4_t; 2]; 8] = cast(*weights);
            for at in 0..8 {
                // SAFETY: `self` proves that the processor has the instructions.
                unsafe {
                    let inputs: int16x4_t = cast(vdup_n_u32(pair));
                    lows[at] = vmlal_s16(lows[at], weights[at][0], inputs);
                    highs[at] = vmlal_s16(highs[at], weights[at][1], inputs);
                }
            }
        }
        let biases: [int32x4_t; 8] = cast(*biases);
        // SAFETY: as above.
        let sum = |at: usize| unsafe { vaddq_s32(biases[at], vpaddq_s32(lows[at], highs[at])) };
        cast(std::array::from_fn::<_, 8, _>(sum))
    }

    /// Narrowing clips, and leaves half as many registers to multiply.
    #[inline(always)]
    fn clipped_products<const BITS: i32>(self, lines: &[Line; 4], doubles: bool) -> Line {
        let [a, b, c, d]: [Self::Vector; 4] = cast(*lines);
        self.store(by_register!(a: int16x8_t, b: int16x8_t, c: int16x8_t, d: int16x8_t => {
            let [x, y] = [(a, b), (c, d)].map(|(low, high)| {
                let (low, high) = match doubles {
                    true => (vaddq_s16(low, low), vaddq_s16(high, high)),
                    false => (low, high),
                };
                vqmovun_high_s16(vqmovun_s16(low), high)
            });
            // With seven bits, one factor is doubled to put the product's top in the upper byte.
            let (x, y) = match BITS {
                7 => (vshlq_n_u8(vminq_u8(x, vdupq_n_u8(127)), 1), vminq_u8(y, vdupq_n_u8(127))),
                _ => (x, y),
            };
            let (low, high) = (vmull_u8(vget_low_u8(x), vget_low_u8(y)), vmull_high_u8(x, y));
            let upper = vuzp2q_u8(cast(low), cast(high));
            if BITS == 7 { upper } else { vshrq_n_u8(upper, 1) }
        }))
    }

    #[inline(always)]
    fn find_nonzero_quads(self, inputs: &[Line], indices: &mut [u32]) -> usize {
        let indices = indices[..inputs.len() * QUADS].as_mut_ptr();
        // Summed, the lower bytes make a mask and the upper ones count its bits.
        let bits: uint16x8_t = cast(std::array::from_fn::<u16, 8, _>(|at| 256 + (1 << at)));
        let mut found = 0;
        for (half, &[low, high]) in cast_slice::<_, [uint32x4_t; 2]>(inputs).iter().enumerate() {
            // SAFETY: `self` proves that the processor has the instructions. `found` is at most
            // the quads already read, so there is room for eight more.
            unsafe {
                let words = vqmovn_high_u32(vqmovn_u32(low), high);
                let [nonzero, count] =
                    vaddvq_u16(vandq_u16(vtstq_u16(words, words), bits)).to_le_bytes();
                let places = vmovl_u8(cast(SET_BITS[usize::from(nonzero)]));
                let first = vdupq_n_u32(8 * half as u32);
                vst1q_u32(indices.add(found), vaddw_u16(first, vget_low_u16(places)));
                vst1q_u32(indices.add(found + 4), vaddw_high_u16(first, places));
                found += usize::from(count);
            }
        }
        found
    }
}
