//! Compiles a function once for each instruction set.
//!
//! In the search only the recursive entry point is a real function. All that it calls is inlined
//! into it, and so gets its instructions.

/// Proof that the processor has an instruction set.
pub(crate) trait Isa: Copy {
    /// Calls `body`, which must be `#[inline(always)]`. Its arguments come apart from it, so that
    /// they stay in registers.
    fn call<A, B, C, T>(self, a: A, b: B, c: C, body: impl FnOnce(A, B, C) -> T) -> T;
}

/// What every processor of the target has.
#[derive(Clone, Copy)]
pub(crate) struct Baseline;

impl Isa for Baseline {
    #[inline(never)]
    fn call<A, B, C, T>(self, a: A, b: B, c: C, body: impl FnOnce(A, B, C) -> T) -> T {
        body(a, b, c)
    }
}

#[cfg(target_arch = "x86_64")]
pub(crate) use x86::Avx2;

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::Isa;

    /// AVX2 with POPCNT, LZCNT and BMI. Only `detect` makes one.
    #[derive(Clone, Copy)]
    pub(crate) struct Avx2(());

    impl Avx2 {
        pub fn detect() -> Option<Self> {
            let present = is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("popcnt")
                && is_x86_feature_detected!("lzcnt")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2");
            present.then_some(Self(()))
        }
    }

    impl Isa for Avx2 {
        #[inline(always)]
        fn call<A, B, C, T>(self, a: A, b: B, c: C, body: impl FnOnce(A, B, C) -> T) -> T {
            // SAFETY: there is an `Avx2`, so the features were detected.
            unsafe { call(a, b, c, body) }
        }
    }

    #[inline(never)]
    #[target_feature(enable = "avx2,popcnt,lzcnt,bmi1,bmi2")]
    fn call<A, B, C, T>(a: A, b: B, c: C, body: impl FnOnce(A, B, C) -> T) -> T {
        body(a, b, c)
    }
}
