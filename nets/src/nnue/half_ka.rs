//! The nets of Stockfish 15.1 to 18: HalfKAv2_hm inputs, with threats in the last.

use bytemuck::{cast, cast_ref};
use engine_core::{Color, Position, Square};

use super::architecture::{Architecture, View};
use super::board::Man;
use super::file::{Family, Format, NetFile, NnueError, PSQT_BUCKETS};
use super::layers::{Affine, FULL, HIDDEN, Scratch, Tail, UNUSED_INPUT, WEIGHT_SHIFT, clipped};
use super::scale::Scale;
use super::transformer::Transformer;
use super::{Output, sparsity};
use crate::simd::{LANES, Line, QUADS, Simd, packed_lane};

/// Five kinds of man for each side, and one plane for both kings.
const PLANES: usize = 11;
/// The second layer's last output goes straight to the result.
const SKIP: usize = QUADS - 1;
/// What an activation of one on that path adds to the result.
const SKIP_WORTH: i64 = 9600;

pub struct HalfKa {
    format: Format,
    transformer: Transformer,
    /// One for each bucket of the number of men.
    stacks: Vec<(Affine<1>, Tail)>,
    scale: Scale,
}

impl HalfKa {
    pub fn decode(file: &NetFile) -> Result<Self, NnueError> {
        let (format, half) = (file.format, file.format.width / 2);
        let mut transformer = Transformer::decode(file)?;
        let shift = if format.family == Family::Threats {
            9
        } else {
            7
        };
        let pairs = sparsity::pairs_by_activity::<Self>(&transformer, 1 << shift);

        // Four lines of an accumulator make one of activations: two of neurons, two of partners.
        let mut neurons = vec![0; format.width];
        for (place, &pair) in pairs.iter().enumerate() {
            let lane = place / (2 * LANES) * 4 * LANES + packed_lane(place);
            (neurons[lane], neurons[lane + 2 * LANES]) = (pair, pair + half);
        }
        transformer.reorder(&neurons);

        let opponents = pairs.iter().map(|pair| pair + half);
        let inputs: Vec<usize> = pairs.iter().copied().chain(opponents).collect();
        let mut numbers = file.layers();
        let stacks = (0..PSQT_BUCKETS).map(|_| {
            format.check_layers(&mut numbers)?;
            let second = Affine::decode(&mut numbers, &inputs)?;
            Ok((second, Tail::decode(&mut numbers, tail_order())?))
        });
        let stacks: Vec<_> = stacks.collect::<Result<_, NnueError>>()?;
        // Stockfish 15's third layer has half the inputs, padded with zeros to the same size.
        if stacks
            .iter()
            .all(|(_, tail)| tail.used_halves() == [true, false])
        {
            return Err(NnueError::Stockfish15);
        }
        Ok(Self {
            format,
            transformer,
            stacks,
            scale: Scale::of(format),
        })
    }
}

/// The file has 15 squares and then 15 plain activations. Here each group has an unused 16th.
fn tail_order() -> [usize; HIDDEN] {
    std::array::from_fn(|place| match (place / QUADS, place % QUADS) {
        (_, SKIP) => UNUSED_INPUT,
        (group, neuron) => group * SKIP + neuron,
    })
}

impl Architecture for HalfKa {
    fn description(&self) -> String {
        self.format.to_string()
    }

    #[inline(always)]
    fn transformer(&self) -> &Transformer {
        &self.transformer
    }

    #[inline(always)]
    fn scale(&self) -> &Scale {
        &self.scale
    }

    /// The side plays up the board with its king on the kingside. Buckets count down from h8.
    #[inline(always)]
    fn view(side: Color, king: Square) -> View {
        let id = king as usize;
        let flip = side.fold_wb(0, 56) | if id % 8 < 4 { 7 } else { 0 };
        let from_h8 = id ^ flip ^ 63;
        View {
            side,
            id,
            flip,
            first_input: (from_h8 / 8 * 4 + from_h8 % 8) * PLANES * 64,
        }
    }

    #[inline(always)]
    fn input(view: View, man: Man, square: Square) -> Option<usize> {
        let plane = (2 * man.kind() + man.enmity(view.side)).min(PLANES - 1);
        Some(view.first_input + 64 * plane + (square as usize ^ view.flip))
    }

    #[inline(always)]
    fn propagate<S: Simd>(
        &self,
        simd: S,
        accumulators: [&[Line]; 2],
        position: &Position,
        scratch: &mut Scratch,
    ) -> Output {
        let bucket = (position.occupied().count() - 1) / 4 % PSQT_BUCKETS;
        let mut psqt = [0; 2];
        for side in 0..2 {
            let (neurons, buckets) = accumulators[side].split_at(accumulators[side].len() - 1);
            psqt[side] = cast_ref::<_, [i32; QUADS]>(&buckets[0])[bucket];
            let activations = &mut scratch.activations[side * (neurons.len() / 4)..];
            match self.format.family {
                Family::Threats => multiply_pairs::<S, 255, 9>(simd, neurons, activations),
                _ => multiply_pairs::<S, 127, 7>(simd, neurons, activations),
            }
        }

        let (second, tail) = &self.stacks[bucket];
        let sums: [i32; QUADS] = cast(second.sparse(simd, scratch));
        let skip = i64::from(sums[SKIP]) * SKIP_WORTH / i64::from(FULL << WEIGHT_SHIFT);
        let hidden = tail.propagate(simd, [squared(sums), clipped(sums)]);
        Output {
            psqt: psqt[0].wrapping_sub(psqt[1]) / 2,
            positional: hidden.wrapping_add(skip as i32),
        }
    }
}

/// Each activation is the product of two clipped neurons, shifted down to at most 127.
#[inline(always)]
fn multiply_pairs<S: Simd, const CEILING: i16, const SHIFT: i32>(
    simd: S,
    neurons: &[Line],
    activations: &mut [Line],
) {
    for (lines, activation) in neurons.as_chunks::<4>().0.iter().zip(activations) {
        let mut products = [simd.zero(); 2];
        for (at, product) in products.iter_mut().enumerate() {
            let neuron = simd.clip16(simd.load(&lines[at]), CEILING);
            let partner = simd.clip16(simd.load(&lines[at + 2]), CEILING);
            *product = simd.shifted_product16(neuron, partner, SHIFT);
        }
        *activation = simd.store(simd.pack(products[0], products[1]));
    }
}

#[inline(always)]
fn squared(mut sums: [i32; QUADS]) -> [i32; QUADS] {
    const SATURATED: i32 = (FULL + 1) << WEIGHT_SHIFT;
    for sum in &mut sums {
        let bounded = (*sum).clamp(-SATURATED, SATURATED);
        *sum = ((bounded * bounded) >> (2 * WEIGHT_SHIFT + 7)).min(FULL);
    }
    sums
}
