//! Holds the narrow kernels, on each instruction set, to those on floats.

use super::dense::{self, Channels};
use super::{Left, Right, Words, crossed, multiply, weights};
use crate::kernels::activation::Activation;
use crate::kernels::gemm::{self, Epilogue, Matrix};
use crate::kernels::tests::{assert_close, noise, on_every_instruction_set};
use crate::kernels::{SQUARES, attention, winograd};
use crate::simd::Simd;
use engine_core::Pages;

on_every_instruction_set!(
    dense_layers_of_every_shape_are_near_those_on_floats: dense_layers,
    crossed_products_have_the_bits_of_plain_ones: crossed_products,
    convolutions_are_near_those_on_floats: convolutions,
    attention_in_bf16_is_near_that_on_floats: heads
);

fn dense_layers<S: Simd>(simd: S) {
    let shapes = (1..=14)
        .chain([100])
        .flat_map(|rows| [16, 48, 112].map(|outputs| (rows, outputs)));
    for ((rows, outputs), inputs) in shapes.zip([16, 32, 80, 64].into_iter().cycle()) {
        let (mut input, matrix) = (noise(rows * inputs, 1), noise(outputs * inputs, 2));
        let (bias, skip) = (noise(outputs, 3), noise(rows * outputs, 4));
        // One channel lies far from zero and one is wide, which bytes must not be spent on.
        let (mut means, mut spreads) = (vec![0.0; inputs], vec![1.0; inputs]);
        (means[0], spreads[1]) = (100.0, 2.0);
        for row in input.chunks_mut(inputs) {
            (row[0], row[1]) = (row[0] + 100.0, row[1] * 2.0);
        }
        let epilogue = Epilogue {
            bias: Some(&bias),
            skip: Some(&skip),
            activation: Activation::Swish,
        };
        let (mut expected, mut found) = (skip.clone(), skip.clone());
        let mut floats = vec![0.0; gemm::packed_length::<S>(inputs, outputs)];
        gemm::pack_transposed::<S>(Matrix::whole(&matrix, inputs), &mut floats);
        let left = Matrix::whole(&input, inputs);
        gemm::multiply(
            simd,
            left,
            (&floats, outputs),
            epilogue,
            (&mut expected, outputs),
        );

        let (input, mut scratch) = (
            (&input[..], inputs),
            vec![0.0; dense::scratch_length(inputs)],
        );
        let mut words = Pages::touched(weights::packed_length::<Words>(inputs, outputs));
        weights::pack::<S, Words>(&matrix, inputs, &mut words);
        dense::apply_words(
            simd,
            input,
            &words,
            epilogue,
            (&mut found, outputs),
            &mut scratch,
        );
        assert_close(&found, &expected, 0.06);

        let mut bytes = Pages::touched(dense::bytes_length(inputs, outputs));
        dense::pack_bytes::<S>(&matrix, &bias, &Channels { means, spreads }, &mut bytes);
        dense::apply_bytes(
            simd,
            input,
            &bytes,
            epilogue,
            (&mut found, outputs),
            &mut scratch,
        );
        assert_close(&found, &expected, 0.15);
    }
}

fn crossed_products<S: Simd>(simd: S) {
    for (rows, inputs, outputs) in [(12, 16, 64), (16, 112, 128), (48, 256, 64), (20, 48, 192)] {
        let mut matrix = noise(outputs * inputs, 1);
        let mut words = Vec::from_iter(noise(rows * inputs, 2).iter().map(|x| (x * 900.0) as i16));
        // The largest weight meets the largest input.
        matrix[..inputs].fill(0.0);
        words[..inputs].fill(0);
        (matrix[0], words[inputs / 48 * 16]) = (1.0, crossed::LARGEST_INPUT);
        let quads = bytemuck::pod_collect_to_vec(&words);
        let left = Left {
            quads: &quads,
            depth: inputs / 2,
            ranges: None,
        };
        let (mut expected, mut found) = (vec![0.0; rows * outputs], vec![f32::NAN; rows * outputs]);
        let mut packed = Pages::touched(weights::packed_length::<Words>(inputs, outputs));
        weights::pack::<S, Words>(&matrix, inputs, &mut packed);
        let (right, plain) = (Right::of(&packed, outputs), Epilogue::default());
        multiply::<S, Words>(simd, left, right, plain, (&mut expected, outputs));

        // Whatever runs the test, the panels must be as wide as AVX-512's.
        let mut wide_panels = right.panels.to_vec();
        if !S::HOLDS_16_LINES {
            for (place, line) in wide_panels.iter_mut().enumerate() {
                let (panel, step) = (place / 4 / left.depth, place / 4 % left.depth);
                *line = right.panels[(4 * panel + place % 4) * left.depth + step];
            }
        }
        let right = Right {
            panels: &wide_panels,
            ..right
        };
        crossed::multiply(simd, left, right, plain, (&mut found, outputs));
        assert_eq!(found, expected);
    }
}

fn convolutions<S: Simd>(simd: S) {
    for (boards, inputs, outputs) in [(1, 16, 16), (3, 48, 80), (2, 64, 32)] {
        let (mut input, filters) = (
            noise(boards * SQUARES * inputs, 1),
            noise(outputs * 9 * inputs, 2),
        );
        // Each board has a scale of its own, however far it lies from the others'.
        input[..SQUARES * inputs]
            .iter_mut()
            .for_each(|x| *x *= 1e-6);
        let mut floats = Pages::touched(winograd::packed_length::<S>(inputs, outputs));
        winograd::pack::<S>(&filters, inputs, outputs, &mut floats);
        let mut words = Pages::touched(winograd::words_length(inputs, outputs));
        winograd::pack_words::<S>(&filters, inputs, &mut words);
        let [expected, found] = [(&floats[..], false), (&words[..], true)].map(|packed| {
            let mut scratch = vec![f32::NAN; winograd::scratch_length(boards, inputs, outputs)];
            let mut output = vec![f32::NAN; boards * SQUARES * outputs];
            let plain = Epilogue::default();
            winograd::convolve(
                simd,
                (&input, inputs),
                packed,
                plain,
                (&mut output, outputs),
                &mut scratch,
            );
            output
        });
        assert_close(&found, &expected, 0.1);
        let [found, expected] = [found, expected]
            .map(|output| Vec::from_iter(output[..SQUARES * outputs].iter().map(|x| x * 1e6)));
        assert_close(&found, &expected, 0.1);
    }
}

fn heads<S: Simd>(simd: S) {
    for depth in [32, 64] {
        let (input, bias) = (
            noise(SQUARES * 3 * 2 * depth, 1),
            noise(2 * SQUARES * SQUARES, 2),
        );
        let [expected, found] = [false, true].map(|in_bf16| {
            let mut scratch = Pages::touched(attention::scratch_length(depth));
            let mut output = vec![f32::NAN; SQUARES * 2 * depth];
            attention::attend(
                simd,
                &input,
                (2, in_bf16),
                Some(&bias),
                &mut output,
                &mut scratch,
            );
            output
        });
        assert_eq!(found != expected, attention::suits_bf16(simd, depth));
        assert_close(&found, &expected, 0.02);
    }
}
