//! The operations in AVX-512, with or without VNNI. A line is one register.

use std::arch::asm;
use std::arch::x86_64::*;
use std::mem::transmute;
use std::sync::LazyLock;

use bytemuck::cast;

use super::{LANES, Line, QUADS, Simd};
use crate::isa::InstructionSet;

#[derive(Clone, Copy)]
pub struct Avx512<const VNNI: bool>(());

impl<const VNNI: bool> Avx512<VNNI> {
    pub fn new() -> Option<Self> {
        let level = match VNNI {
            true => InstructionSet::Avx512Vnni,
            false => InstructionSet::Avx512,
        };
        level.is_available().then_some(Self(()))
    }
}

#[target_feature(enable = "avx512bw,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt")]
fn without_vnni<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[target_feature(enable = "avx512bw,avx512dq,avx512vl,avx512vnni,bmi1,bmi2,lzcnt,popcnt")]
fn with_vnni<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[target_feature(enable = "avx512bw,avx512dq,avx512vl,avx512bf16,bmi1,bmi2,lzcnt,popcnt")]
fn with_bf16<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// The compiler would split the intrinsic in two, which is quicker for one sum and slower for many.
#[inline]
#[target_feature(enable = "avx512vnni")]
fn dpwssd(mut sums: __m512i, a: __m512i, b: __m512i) -> __m512i {
    // SAFETY: it touches only these registers.
    unsafe {
        asm!(
            "vpdpwssd {}, {}, {}",
            inout(zmm_reg) sums,
            in(zmm_reg) a,
            in(zmm_reg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

/// Operations that are one instruction.
macro_rules! lanewise {
    ($($name:ident: $intrinsic:ident),+) => {$(
        #[inline(always)]
        fn $name(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            // SAFETY: `self` proves that the processor has the instructions.
            unsafe { $intrinsic(a, b) }
        }
    )+};
}

// SAFETY: `find_nonzero_quads` counts only the indices that it compressed, which are those of
// the line that it has just read.
unsafe impl<const VNNI: bool> Simd for Avx512<VNNI> {
    type Vector = __m512i;
    const HOLDS_16_LINES: bool = true;
    const LARGEST_BYTE: u8 = if VNNI { 255 } else { 127 };

    lanewise!(
        add16: _mm512_add_epi16, sub16: _mm512_sub_epi16,
        add32: _mm512_add_epi32, sub32: _mm512_sub_epi32,
        mul16: _mm512_mullo_epi16, pair_products: _mm512_madd_epi16,
        pack: _mm512_packus_epi16
    );

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        // SAFETY: `self` proves that the processor has the instructions.
        unsafe {
            match VNNI {
                true => with_vnni(work),
                false => without_vnni(work),
            }
        }
    }

    #[inline(always)]
    fn load(self, line: &Line) -> Self::Vector {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute(*line) }
    }

    #[inline(always)]
    fn store(self, vector: Self::Vector) -> Line {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        unsafe { transmute(vector) }
    }

    #[inline(always)]
    fn widen(self, bytes: &[i8; LANES]) -> Self::Vector {
        // SAFETY: `self` proves that the processor has the instructions.
        unsafe { _mm512_cvtepi8_epi16(cast(*bytes)) }
    }

    #[inline(always)]
    fn clip16(self, a: Self::Vector, ceiling: i16) -> Self::Vector {
        // SAFETY: `self` proves that the processor has the instructions.
        unsafe { _mm512_max_epi16(_mm512_min_epi16(a, _mm512_set1_epi16(ceiling)), self.zero()) }
    }

    #[inline(always)]
    fn shifted_product16(self, a: Self::Vector, b: Self::Vector, shift: i32) -> Self::Vector {
        // SAFETY: `self` proves that the processor has the instructions.
        unsafe { _mm512_srl_epi16(_mm512_mullo_epi16(a, b), _mm_cvtsi32_si128(shift)) }
    }

    #[inline(always)]
    fn narrow(self, numbers: [i32; QUADS]) -> [u8; QUADS] {
        // SAFETY: `self` proves that the processor has the instructions.
        cast(unsafe { _mm512_cvtepi32_epi8(self.load(&cast(numbers))) })
    }

    #[inline(always)]
    fn squared_and_clipped(self, sums: [Line; 2], shift: u32) -> Self::Vector {
        // SAFETY: `self` proves that the processor has the instructions.
        unsafe {
            let words = _mm512_packs_epi32(self.load(&sums[0]), self.load(&sums[1]));
            let rest = _mm_cvtsi32_si128(2 * shift as i32 + 7 - 16);
            let squares = _mm512_srl_epi16(_mm512_mulhi_epi16(words, words), rest);
            let plain = _mm512_sra_epi16(words, _mm_cvtsi32_si128(shift as i32));
            _mm512_max_epi8(_mm512_packs_epi16(squares, plain), self.zero())
        }
    }

    #[inline(always)]
    fn splat(self, quad: u32) -> Self::Vector {
        // SAFETY: `self` proves that the processor has the instructions.
        unsafe { _mm512_set1_epi32(quad.cast_signed()) }
    }

    #[inline(always)]
    fn add_byte_products(
        self,
        sums: Self::Vector,
        inputs: Self::Vector,
        weights: &Line,
    ) -> Self::Vector {
        // SAFETY: `self` proves that the processor has the instructions.
        unsafe {
            let weights = self.load(weights);
            if VNNI {
                return _mm512_dpbusd_epi32(sums, inputs, weights);
            }
            let pairs = _mm512_maddubs_epi16(inputs, weights);
            _mm512_add_epi32(sums, _mm512_madd_epi16(pairs, _mm512_set1_epi16(1)))
        }
    }

    #[inline(always)]
    fn add_word_products(
        self,
        sums: Self::Vector,
        inputs: Self::Vector,
        weights: &Line,
    ) -> Self::Vector {
        match VNNI {
            // SAFETY: `self` proves that the processor has the instructions.
            true => unsafe { dpwssd(sums, inputs, self.load(weights)) },
            false => self.add32(sums, self.pair_products(inputs, self.load(weights))),
        }
    }

    /// AMD's cores have four vector units, of which two multiply. Intel's have two in all.
    #[inline(always)]
    fn has_spare_adders(self) -> bool {
        static IS_AMD: LazyLock<bool> = LazyLock::new(|| __cpuid(0).ebx.to_le_bytes() == *b"Auth");
        VNNI && *IS_AMD
    }

    /// Every processor with bf16 has VNNI.
    #[inline(always)]
    fn has_bf16(self) -> bool {
        VNNI && is_x86_feature_detected!("avx512bf16")
    }

    #[inline(always)]
    fn enable_bf16<R>(self, work: impl FnOnce() -> R) -> R {
        assert!(self.has_bf16());
        // SAFETY: `self` proves that the processor has the other instructions.
        unsafe { with_bf16(work) }
    }

    #[inline(always)]
    unsafe fn add_bf16_products(
        self,
        sums: Self::Vector,
        inputs: Self::Vector,
        weights: &Line,
    ) -> Self::Vector {
        // SAFETY: `enable_bf16` has found the instruction, and any bits are valid in these vectors.
        unsafe {
            let [inputs, weights] =
                transmute::<[__m512i; 2], [__m512bh; 2]>([inputs, self.load(weights)]);
            _mm512_castps_si512(_mm512_dpbf16_ps(_mm512_castsi512_ps(sums), inputs, weights))
        }
    }

    #[inline(always)]
    fn find_nonzero_quads(self, inputs: &[Line], indices: &mut [u32]) -> usize {
        let indices = indices[..inputs.len() * QUADS].as_mut_ptr();
        let mut numbers = self.load(&cast(std::array::from_fn::<_, QUADS, _>(|at| at as u32)));
        let mut found = 0;
        for line in inputs {
            // SAFETY: `self` proves that the processor has the instructions. `found` is at most
            // the quads of the earlier lines, so there is room for this line's.
            unsafe {
                let nonzero = _mm512_test_epi32_mask(self.load(line), self.load(line));
                let chosen = _mm512_mask_compress_epi32(numbers, nonzero, numbers);
                _mm512_storeu_si512(indices.add(found).cast(), chosen);
                found += nonzero.count_ones() as usize;
                numbers = _mm512_add_epi32(numbers, _mm512_set1_epi32(QUADS as i32));
            }
        }
        found
    }
}
