//! Holds each operation, on each instruction set, to its portable twin.

use bytemuck::{bytes_of_mut, cast, cast_slice};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

/// The bits of every operation's result, on operands drawn from a seed.
struct Results(u64);

impl Kernel for Results {
    type Output = Vec<(&'static str, Vec<u8>)>;

    fn run<S: Simd>(self, simd: S) -> Self::Output {
        let mut rng = ChaCha8Rng::seed_from_u64(self.0);
        let mut draw = |mask: u32| {
            let mut line = Line::ZERO;
            rng.fill_bytes(bytes_of_mut(&mut line));
            cast::<[u32; QUADS], Line>(cast::<_, [u32; QUADS]>(line).map(|quad| quad & mask))
        };
        let (lines, small, sparse) = ([draw(!0), draw(!0)], draw(0x7f), [draw(1), draw(1 << 31)]);
        let [a, b] = lines.map(|line| simd.load(&line));
        let [x, y, bytes] =
            [0x00ff_00ff, 0x00ff_00ff, 0x7f7f_7f7f].map(|mask| simd.load(&draw(mask)));
        let sums = lines
            .map(|line| cast(cast::<_, [i32; QUADS]>(line).map(|sum| sum >> (12 + self.0 % 8))));
        let vectors = [
            (
                "widen",
                simd.widen(&cast::<_, [[i8; LANES]; 2]>(lines[0])[0]),
            ),
            ("add16", simd.add16(a, b)),
            ("sub16", simd.sub16(a, b)),
            ("add32", simd.add32(a, b)),
            ("sub32", simd.sub32(a, b)),
            ("mul16", simd.mul16(a, b)),
            ("pair_products", simd.pair_products(a, b)),
            ("clip16", simd.clip16(a, 255)),
            ("shifted_product16", simd.shifted_product16(x, y, 7)),
            ("pack", simd.pack(x, y)),
            ("squared_and_clipped 6", simd.squared_and_clipped(sums, 6)),
            ("squared_and_clipped 7", simd.squared_and_clipped(sums, 7)),
            ("splat", simd.splat(self.0 as u32 * 0x0102_0304)),
            (
                "add_byte_products",
                simd.add_byte_products(a, bytes, &lines[1]),
            ),
            ("add_word_products", simd.add_word_products(a, b, &small)),
        ];
        let bits = |(name, vector)| (name, cast_slice(&[simd.store(vector)]).to_vec());
        let mut results = Vec::from(vectors.map(bits));
        // Negative, in range and too large, before and after doubling.
        let neurons =
            [(); 4].map(|()| cast(cast::<_, [i16; LANES]>(draw(!0)).map(|x| x >> (self.0 % 10))));
        let products = [false, true].map(|doubles| {
            [
                simd.clipped_products::<7>(&neurons, doubles),
                simd.clipped_products::<8>(&neurons, doubles),
            ]
        });
        results.push(("clipped_products", cast_slice(&products).to_vec()));
        let layer = simd.word_layer(
            &sparse,
            &cast::<_, [u32; QUADS]>(draw(!0))[..2],
            &[lines, [neurons[0], neurons[1]]],
        );
        results.push(("word_layer", cast_slice(&layer).to_vec()));
        results.push(("narrow", simd.narrow(cast(small)).to_vec()));
        let mut indices = [0; 2 * QUADS];
        let found = simd.find_nonzero_quads(&sparse, &mut indices);
        results.push(("find_nonzero_quads", cast_slice(&indices[..found]).to_vec()));

        // Eighths up to 256, whose sums and products are exact.
        let [p, q] = [draw(0x7ff), draw(0x7ff)]
            .map(|line| cast::<_, [u32; QUADS]>(line).map(|x| (x % 2040 + 1) as f32 / 8.0));
        macro_rules! floats {
            ($(|$a:ident, $b:ident| $result:expr),+) => {$({
                let mut result = p;
                simd.update(&mut result, [&q], |$a, [$b]| $result);
                results.push((stringify!($result), cast_slice(&result).to_vec()));
            })+};
        }
        floats!(
            |a, b| (a + b) * (a - b) / b,
            |a, b| a.mul_add(b, a),
            |a, b| a.at_least(b) - a.at_most(b),
            |a, b| a.sqrt().where_less(a, b),
            |a, b| (a / b).low_bits_as_exponent(),
            |a, b| (a - b).read_as_integers(),
            |a, b| (a / b).pair_as_bf16(b - a)
        );
        let (mut words, mut bytes) = ([0; QUADS], [0; QUADS]);
        for first in (0..QUADS).step_by(S::FLOATS) {
            let part = simd.load_floats(&p[first..]);
            simd.store_words(
                &mut words[first..],
                (part - simd.spread(128.0)) * simd.spread(300.0),
            );
            simd.store_bytes(&mut bytes[first..], part);
        }
        results.extend([
            ("store_words", cast_slice(&words).to_vec()),
            ("store_bytes", bytes.to_vec()),
        ]);

        let [inputs, weights] = [draw(0x0070_0070), draw(0x0070_0070)].map(|line| {
            cast::<[u32; QUADS], Line>(cast::<_, [u32; QUADS]>(line).map(|quad| quad | 0x3f80_c000))
        });
        let products = match simd.has_bf16() {
            // SAFETY: this is within `enable_bf16`.
            true => simd.store(simd.enable_bf16(|| unsafe {
                simd.add_bf16_products(simd.load(&cast(p)), simd.load(&inputs), &weights)
            })),
            false => portable::add_bf16_products(cast(p), inputs, &weights),
        };
        results.push(("add_bf16_products", cast_slice(&[products]).to_vec()));
        results
    }
}

#[test]
fn every_operation_gives_the_bits_of_its_portable_twin() {
    for (seed, instructions) in
        (0..50).flat_map(|seed| InstructionSet::available().map(move |set| (seed, set)))
    {
        for (found, expected) in dispatch(instructions, Results(seed))
            .into_iter()
            .zip(Results(seed).run(Portable))
        {
            assert_eq!(found, expected, "{instructions}");
        }
    }
}
