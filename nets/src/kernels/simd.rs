//! The vector operations that kernels are written in, and their portable form.

use std::array;
use std::ops::{Add, Div, Mul, Sub};

/// Proof that an instruction set is present. Only it can make vectors, so they are proof too.
pub trait Simd: Copy + Send + Sync + 'static {
    /// One register of floats.
    type Vector: Vector;
    /// The floats in a vector.
    const LANES: usize;
    /// How many vectors wide a six-row tile can be and still stay in registers.
    const PANEL_VECTORS: usize;

    /// Runs `kernel` compiled for this instruction set. It and all that it calls must be
    /// `#[inline(always)]`.
    fn vectorize<R>(self, kernel: impl FnOnce() -> R) -> R;

    /// The same value in every lane.
    fn splat(self, value: f32) -> Self::Vector;

    /// Reads the first `lanes` lanes and clears the rest.
    ///
    /// # Safety
    /// `lanes` is at most `LANES`, and that many floats are readable.
    unsafe fn read(self, source: *const f32, lanes: usize) -> Self::Vector;

    /// Writes the first `lanes` lanes.
    ///
    /// # Safety
    /// `lanes` is at most `LANES`, and that many floats are writable.
    unsafe fn write(self, target: *mut f32, lanes: usize, vector: Self::Vector);

    /// Hints that an address, which need not be valid, will be read soon.
    #[inline(always)]
    fn prefetch(self, _address: *const f32) {}

    /// Reads as much of the slice as fits, and clears any other lanes.
    #[inline(always)]
    fn load(self, source: &[f32]) -> Self::Vector {
        // SAFETY: the count is within both the slice and the vector.
        unsafe { self.read(source.as_ptr(), source.len().min(Self::LANES)) }
    }

    /// Writes as many lanes as fit.
    #[inline(always)]
    fn store(self, target: &mut [f32], vector: Self::Vector) {
        // SAFETY: the count is within both the slice and the vector.
        unsafe { self.write(target.as_mut_ptr(), target.len().min(Self::LANES), vector) }
    }

    /// Replaces each vector of `target` by a function of it and of the same part of each source.
    #[inline(always)]
    fn update<const N: usize>(
        self,
        target: &mut [f32],
        sources: [&[f32]; N],
        function: impl Fn(Self::Vector, [Self::Vector; N]) -> Self::Vector,
    ) {
        let length = target.len();
        for source in sources {
            assert!(source.len() >= length);
        }
        let target = target.as_mut_ptr();
        let whole = length - length % Self::LANES;
        let mut offset = 0;
        // A macro, so that the loop over whole vectors sees a constant number of lanes.
        macro_rules! step {
            ($lanes:expr) => {
                // SAFETY: `offset + lanes` is within `length`, which every slice has.
                unsafe {
                    let mut others = [self.splat(0.0); N];
                    for (other, source) in others.iter_mut().zip(&sources) {
                        *other = self.read(source.as_ptr().add(offset), $lanes);
                    }
                    let result = function(self.read(target.add(offset), $lanes), others);
                    self.write(target.add(offset), $lanes, result);
                }
            };
        }
        while offset < whole {
            step!(Self::LANES);
            offset += Self::LANES;
        }
        if whole < length {
            step!(length - whole);
        }
    }
}

/// Lane-wise arithmetic.
pub trait Vector:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// `self * factor + addend`, fused where the processor can.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// Raises each lane to `floor`. NaN stays NaN.
    fn at_least(self, floor: Self) -> Self;
    /// Lowers each lane to `ceiling`. NaN stays NaN.
    fn at_most(self, ceiling: Self) -> Self;
    /// Shifts each lane's lowest nine bits into its sign and exponent.
    fn low_bits_as_exponent(self) -> Self;
    /// The sum of the lanes.
    fn sum(self) -> f32;
    /// The largest lane.
    fn largest(self) -> f32;
}

/// Plain Rust, which the compiler vectorises for the target's baseline.
#[derive(Clone, Copy)]
pub struct Portable;

/// The vector of [`Portable`].
#[derive(Clone, Copy)]
pub struct Quad([f32; 4]);

impl Quad {
    #[inline(always)]
    fn zip(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self {
        let (Self([a, b, c, d]), Self([e, f, g, h])) = (self, other);
        Self([
            function(a, e),
            function(b, f),
            function(c, g),
            function(d, h),
        ])
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),+) => {$(
        impl $name for Quad {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, f32::$method)
            }
        }
    )+};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl Vector for Quad {
    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        if cfg!(target_arch = "aarch64") {
            Self(array::from_fn(|i| {
                self.0[i].mul_add(factor.0[i], addend.0[i])
            }))
        } else {
            self * factor + addend
        }
    }

    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        self.zip(floor, |x, floor| if floor > x { floor } else { x })
    }

    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        self.zip(ceiling, |x, ceiling| if ceiling < x { ceiling } else { x })
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        self.zip(self, |x, _| f32::from_bits(x.to_bits() << 23))
    }

    #[inline(always)]
    fn sum(self) -> f32 {
        (self.0[0] + self.0[2]) + (self.0[1] + self.0[3])
    }

    #[inline(always)]
    fn largest(self) -> f32 {
        self.0[0].max(self.0[2]).max(self.0[1].max(self.0[3]))
    }
}

impl Simd for Portable {
    type Vector = Quad;
    const LANES: usize = 4;
    const PANEL_VECTORS: usize = if cfg!(target_arch = "aarch64") { 4 } else { 2 };

    #[inline(never)]
    fn vectorize<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Quad {
        Quad([value; 4])
    }

    #[inline(always)]
    unsafe fn read(self, source: *const f32, lanes: usize) -> Quad {
        // SAFETY: the caller vouches for `lanes` floats, which are at most four.
        unsafe {
            if lanes == Self::LANES {
                return Quad(source.cast::<[f32; 4]>().read());
            }
            let mut part = [0.0; 4];
            source.copy_to_nonoverlapping(part.as_mut_ptr(), lanes);
            Quad(part)
        }
    }

    #[inline(always)]
    unsafe fn write(self, target: *mut f32, lanes: usize, vector: Quad) {
        // SAFETY: the caller vouches for `lanes` floats, which are at most four.
        unsafe {
            if lanes == Self::LANES {
                target.cast::<[f32; 4]>().write(vector.0);
            } else {
                let part = vector.0;
                target.copy_from_nonoverlapping(part.as_ptr(), lanes);
            }
        }
    }
}
