//! Activation functions, and the exponential that they are built on.

use std::f32::consts::LOG2_E;

use super::{Floats, Simd};

/// SELU's slope above zero.
pub const SELU_SCALE: f32 = 1.050_701;
/// SELU's depth below zero, before scaling.
pub const SELU_ALPHA: f32 = 1.673_263_2;

/// A function applied to every output of a layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Activation {
    #[default]
    Identity,
    Relu,
    SquaredRelu,
    Mish,
    Selu,
    Sigmoid,
    Swish,
    Tanh,
}

impl Activation {
    #[cfg(test)]
    pub const ALL: [Self; 8] = [
        Self::Identity,
        Self::Relu,
        Self::SquaredRelu,
        Self::Mish,
        Self::Selu,
        Self::Sigmoid,
        Self::Swish,
        Self::Tanh,
    ];

    /// The first half of the function: a lower limit, which kernels apply in registers.
    #[inline(always)]
    pub fn floor(self) -> f32 {
        match self {
            Self::Relu | Self::SquaredRelu => 0.0,
            _ => f32::NEG_INFINITY,
        }
    }

    /// Whether the floor is the whole function.
    #[inline(always)]
    pub fn is_floor(self) -> bool {
        matches!(self, Self::Identity | Self::Relu)
    }

    /// The second half, for floored values that are still in the cache.
    #[inline(never)]
    pub fn finish<S: Simd>(self, simd: S, values: &mut [f32]) {
        simd.enable(
            #[inline(always)]
            || {
                let (zero, one, two) = (simd.spread(0.0), simd.spread(1.0), simd.spread(2.0));
                macro_rules! map {
                    ($x:ident => $result:expr) => {
                        simd.update(
                            values,
                            [],
                            #[inline(always)]
                            |$x, []| $result,
                        )
                    };
                }
                match self {
                    Self::Identity | Self::Relu => {}
                    Self::SquaredRelu => map!(x => x * x),
                    Self::Sigmoid => map!(x => sigmoid(simd, x)),
                    Self::Swish => map!(x => x * sigmoid(simd, x)),
                    Self::Tanh => map!(x => two * sigmoid(simd, two * x) - one),
                    // tanh(ln(1 + e)) is a ratio of polynomials in e.
                    Self::Mish => map!(x => {
                        let e = exp(simd, x);
                        let n = e * (e + two);
                        x * (n / (n + two))
                    }),
                    Self::Selu => map!(x => {
                        let below = exp(simd, x.at_most(zero)) - one;
                        let unscaled = below.mul_add(simd.spread(SELU_ALPHA), x.at_least(zero));
                        unscaled * simd.spread(SELU_SCALE)
                    }),
                }
            },
        );
    }
}

/// The logistic function.
#[inline(always)]
pub fn sigmoid<S: Simd>(simd: S, x: S::Floats) -> S::Floats {
    let one = simd.spread(1.0);
    one / (one + exp(simd, simd.spread(0.0) - x))
}

/// e to the power of `x`, to about 3e-7. `x` is limited to ±40, so that the result can be squared
/// without overflow and never leads to slow subnormal numbers.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: S::Floats) -> S::Floats {
    const LIMIT: f32 = 40.0;
    /// Adding this rounds to an integer and leaves it, with the exponent bias, in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32 + 127.0;
    /// ln 2 in two parts, the first short enough to multiply exactly.
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;

    let x = x.at_least(simd.spread(-LIMIT)).at_most(simd.spread(LIMIT));
    let rounded = x.mul_add(simd.spread(LOG2_E), simd.spread(ROUNDER));
    let doublings = rounded - simd.spread(ROUNDER);
    let rest = doublings.mul_add(simd.spread(-LN_2_HIGH), x);
    let rest = doublings.mul_add(simd.spread(-LN_2_LOW), rest);
    let mut series = simd.spread(1.0 / 720.0);
    for factorial in [120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series.mul_add(rest, simd.spread(1.0 / factorial));
    }
    series * rounded.low_bits_as_exponent()
}
