//! Holds each kernel, on each instruction set, to plain loops.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::activation::{Activation, SELU_ALPHA, SELU_SCALE};
use super::gemm::{self, Epilogue, Matrix};
use super::stem::{self, Mark};
use super::{SQUARES, neighbourhood, winograd};
use crate::simd::Simd;

/// Declares a test that runs a generic function on every instruction set at hand.
macro_rules! on_every_instruction_set {
    ($($test:ident: $check:ident),+) => {$(
        #[test]
        fn $test() {
            struct Check;
            impl $crate::simd::Kernel for Check {
                type Output = ();
                fn run<S: Simd>(self, simd: S) {
                    $check(simd);
                }
            }
            for instructions in $crate::isa::InstructionSet::available() {
                $crate::simd::dispatch(instructions, Check);
            }
        }
    )+};
}
pub(super) use on_every_instruction_set;

on_every_instruction_set!(
    products_of_every_shape_are_right_and_stay_in_bounds: products,
    winograd_equals_direct_convolution: convolutions,
    stamping_equals_direct_convolution: stamps,
    activations_follow_their_formulas: activations
);

pub fn noise(length: usize, seed: u64) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..length)
        .map(|_| random.random_range(-1.0..1.0))
        .collect()
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (index, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!(
            (a - b).abs() <= tolerance * b.abs().max(1.0),
            "at {index}: {a} is not {b}"
        );
    }
}

fn products<S: Simd>(simd: S) {
    const DEPTH: usize = 5;
    for (rows, columns) in (1..=14).flat_map(|rows| (1..=81).map(move |columns| (rows, columns))) {
        let stride = columns + 3;
        let (left, right) = (noise(rows * DEPTH, 1), noise(columns * DEPTH, 2));
        let (bias, skip) = (noise(columns, 3), noise(rows * stride, 4));
        let mut packed = vec![f32::NAN; gemm::packed_length::<S>(DEPTH, columns)];
        gemm::pack_transposed::<S>(Matrix::whole(&right, DEPTH), &mut packed);
        let epilogue = Epilogue {
            bias: Some(&bias),
            skip: Some(&skip),
            activation: Activation::SquaredRelu,
        };
        let mut found = vec![-7.0; rows * stride];
        let mut expected = found.clone();
        gemm::multiply(
            simd,
            Matrix::whole(&left, DEPTH),
            (&packed, columns),
            epilogue,
            (&mut found, stride),
        );
        for (row, left) in left.chunks(DEPTH).enumerate() {
            for (column, right) in right.chunks(DEPTH).enumerate() {
                let index = row * stride + column;
                expected[index] = (dot(left, right) + bias[column] + skip[index])
                    .max(0.0)
                    .powi(2);
            }
        }
        assert_close(&found, &expected, 1e-5);
    }
}

fn convolve_directly(boards: &[f32], inputs: usize, filters: &[f32], bias: &[f32]) -> Vec<f32> {
    let mut output = Vec::new();
    for board in boards.chunks(SQUARES * inputs) {
        for square in 0..SQUARES {
            for (filter, bias) in filters.chunks(9 * inputs).zip(bias) {
                let taps = neighbourhood(square).map(|(tap, other)| {
                    dot(&filter[tap * inputs..][..inputs], &board[other * inputs..])
                });
                output.push(bias + taps.sum::<f32>());
            }
        }
    }
    output
}

fn convolutions<S: Simd>(simd: S) {
    for (boards, inputs, outputs) in [(1, 1, 1), (2, 19, 35), (3, 32, 7)] {
        let (input, filters) = (
            noise(boards * SQUARES * inputs, 1),
            noise(outputs * 9 * inputs, 2),
        );
        let (bias, skip) = (noise(outputs, 3), noise(boards * SQUARES * outputs, 4));
        let mut packed = vec![f32::NAN; winograd::packed_length::<S>(inputs, outputs)];
        winograd::pack::<S>(&filters, inputs, outputs, &mut packed);
        let mut scratch = vec![f32::NAN; winograd::scratch_length(boards, inputs, outputs)];
        let epilogue = Epilogue {
            bias: Some(&bias),
            skip: Some(&skip),
            activation: Activation::Relu,
        };
        let mut found = vec![f32::NAN; skip.len()];
        winograd::convolve(
            simd,
            (&input, inputs),
            (&packed, false),
            epilogue,
            (&mut found, outputs),
            &mut scratch,
        );
        let direct = convolve_directly(&input, inputs, &filters, &bias);
        let expected: Vec<_> = direct
            .iter()
            .zip(&skip)
            .map(|(sum, skip)| (sum + skip).max(0.0))
            .collect();
        assert_close(&found, &expected, 1e-4);
    }
}

fn stamps<S: Simd>(simd: S) {
    let (planes, outputs) = (3, 21);
    let marks = [
        (0, 0x8100_0420_0010_0081, 1.0),
        (0, 0xff, -1.0),
        (1, u64::MAX, 0.3),
        (2, u64::MAX >> 1, 1.0),
    ];
    let marks = marks.map(|(plane, squares, value)| Mark {
        plane,
        squares,
        value,
    });
    let mut board = vec![0.0; SQUARES * planes];
    for mark in marks {
        for square in (0..SQUARES).filter(|square| mark.squares >> square & 1 == 1) {
            board[square * planes + mark.plane] += mark.value;
        }
    }
    let (filters, bias) = (noise(outputs * 9 * planes, 1), noise(outputs, 2));
    let mut packed = vec![f32::NAN; filters.len()];
    stem::pack(&filters, planes, outputs, &mut packed);
    let mut scratch = vec![f32::NAN; stem::scratch_length(outputs)];
    let mut found = vec![f32::NAN; SQUARES * outputs];
    stem::convolve(
        simd,
        &marks,
        (&packed, &bias),
        Activation::Identity,
        &mut found,
        &mut scratch,
    );
    assert_close(
        &found,
        &convolve_directly(&board, planes, &filters, &bias),
        1e-5,
    );
}

fn activations<S: Simd>(simd: S) {
    use Activation::{Identity, Mish, Relu, Selu, Sigmoid, SquaredRelu, Swish, Tanh};
    let inputs: Vec<_> = (-1000..=1000)
        .map(|step| step as f32 / 19.0)
        .chain([-1e4, 1e4])
        .collect();
    for activation in Activation::ALL {
        let formula = |x: f64| match activation {
            Identity => x,
            Relu => x.max(0.0),
            SquaredRelu => x.max(0.0).powi(2),
            Mish => x * x.exp().ln_1p().tanh(),
            Selu if x > 0.0 => f64::from(SELU_SCALE) * x,
            Selu => f64::from(SELU_SCALE * SELU_ALPHA) * x.exp_m1(),
            Sigmoid => 1.0 / (1.0 + (-x).exp()),
            Swish => x / (1.0 + (-x).exp()),
            Tanh => x.tanh(),
        };
        let expected: Vec<_> = inputs.iter().map(|&x| formula(x.into()) as f32).collect();
        let mut found: Vec<_> = inputs.iter().map(|x| x.max(activation.floor())).collect();
        activation.finish(simd, &mut found);
        assert_close(&found, &expected, 1e-6);
    }
}
