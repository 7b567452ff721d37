//! The search, compiled once for each instruction set.
//!
//! Only the recursive entry point is a real function. All that it calls is inlined into it, and
//! so gets its instructions.

use engine_core::{Position, Value};

use crate::search::{Request, Search};

/// Proof that the processor has an instruction set.
pub(crate) trait Isa: Copy {
    fn node<const PV: bool, const QUIESCENT: bool>(
        search: &mut Search<'_, Self>,
        position: &Position,
        request: Request,
    ) -> Value;
}

/// What every processor of the target has.
#[derive(Clone, Copy)]
pub(crate) struct Baseline;

impl Isa for Baseline {
    #[inline(never)]
    fn node<const PV: bool, const QUIESCENT: bool>(
        search: &mut Search<'_, Self>,
        position: &Position,
        request: Request,
    ) -> Value {
        search.node_body::<PV, QUIESCENT>(position, request)
    }
}

#[cfg(target_arch = "x86_64")]
pub(crate) use x86::Avx2;

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{Isa, Position, Request, Search, Value};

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
        fn node<const PV: bool, const QUIESCENT: bool>(
            search: &mut Search<'_, Self>,
            position: &Position,
            request: Request,
        ) -> Value {
            // SAFETY: `search` holds an `Avx2`, so the features were detected.
            unsafe { node::<PV, QUIESCENT>(search, position, request) }
        }
    }

    #[inline(never)]
    #[target_feature(enable = "avx2,popcnt,lzcnt,bmi1,bmi2")]
    fn node<const PV: bool, const QUIESCENT: bool>(
        search: &mut Search<'_, Avx2>,
        position: &Position,
        request: Request,
    ) -> Value {
        search.node_body::<PV, QUIESCENT>(position, request)
    }
}
