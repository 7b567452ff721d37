//! The layers that follow a first layer of paired neurons. A net has a stack for each bucket.

use bytemuck::{cast, cast_slice_mut};

use super::file::{NnueError, Numbers, Shapes};
use super::layers::{Affine, FULL, HIDDEN, Scratch, Tail, UNUSED_INPUT, WEIGHT_SHIFT, clipped};
use crate::simd::{Line, QUADS, Simd, activation_at};

/// What an output of one adds to the result.
const OUTPUT_WORTH: i64 = 9600;

pub trait Stack: Sized + Send + Sync + 'static {
    /// The positional output for the activations in `scratch`. Must be `#[inline(always)]`.
    fn propagate<S: Simd>(&self, simd: S, scratch: &mut Scratch) -> i32;
}

/// A stack as one of Stockfish's files holds it.
pub trait StoredStack: Stack {
    fn shapes(width: usize) -> Shapes;

    /// `order` is as for [`Affine::decode`].
    fn decode(numbers: &mut Numbers<'_>, order: &[usize]) -> Result<Self, NnueError>;

    /// Refuses the stacks of an architecture that its header does not tell apart.
    fn check(_stacks: &[Self]) -> Result<(), NnueError> {
        Ok(())
    }
}

/// Stockfish 15.1 to 18: layers of 15, 32 and 1, and a 16th neuron that skips to the result.
pub struct SkipStack {
    second: Affine<1>,
    tail: Tail,
}

const SKIP: usize = QUADS - 1;

impl StoredStack for SkipStack {
    fn shapes(width: usize) -> Shapes {
        [(width, QUADS), (HIDDEN, HIDDEN), (HIDDEN, 1)]
    }

    fn decode(numbers: &mut Numbers<'_>, order: &[usize]) -> Result<Self, NnueError> {
        // The file has 15 squares and then 15 plain activations. Here each group has an unused 16th.
        let tail_order = std::array::from_fn(|place| match (place / QUADS, place % QUADS) {
            (_, SKIP) => UNUSED_INPUT,
            (group, neuron) => group * SKIP + neuron,
        });
        Ok(Self {
            second: Affine::decode(numbers, order)?,
            tail: Tail::decode(numbers, tail_order)?,
        })
    }

    /// Stockfish 15's third layer has half the inputs, padded with zeros to the same size.
    fn check(stacks: &[Self]) -> Result<(), NnueError> {
        let is_padded = |stack: &Self| stack.tail.used_halves() == [true, false];
        match stacks.iter().all(is_padded) {
            true => Err(NnueError::Stockfish15),
            false => Ok(()),
        }
    }
}

impl Stack for SkipStack {
    #[inline(always)]
    fn propagate<S: Simd>(&self, simd: S, scratch: &mut Scratch) -> i32 {
        let sums: [i32; QUADS] = cast(self.second.sparse(simd, scratch));
        let skip = i64::from(sums[SKIP]) * OUTPUT_WORTH / i64::from(FULL << WEIGHT_SHIFT);
        let hidden = self.tail.propagate(simd, [squared(sums), clipped(sums)]);
        hidden.wrapping_add(skip as i32)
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

/// Stockfish 19: two layers of 32, each activated both squared and plain, which both feed the
/// output. A layer's 64 activations fill one line.
pub struct DenseStack {
    second: Affine<2>,
    third: Affine<2>,
    bias: i32,
    /// The output's weights for the second layer's activations, and for the third's.
    weights: [Line; 2],
}

/// The binary places in the weights of its second layer and of its output.
const FINE_SHIFT: u32 = WEIGHT_SHIFT + 1;

impl StoredStack for DenseStack {
    fn shapes(width: usize) -> Shapes {
        [(width, HIDDEN), (2 * HIDDEN, HIDDEN), (4 * HIDDEN, 1)]
    }

    fn decode(numbers: &mut Numbers<'_>, order: &[usize]) -> Result<Self, NnueError> {
        let hidden_order: [usize; 2 * HIDDEN] = std::array::from_fn(activation_at);
        let second = Affine::decode(numbers, order)?;
        let third = Affine::decode(numbers, &hidden_order)?;
        let (mut bias, mut weights) = ([0], [Line::ZERO; 2]);
        numbers.read(&mut bias)?;
        for line in cast_slice_mut::<_, [i8; 2 * HIDDEN]>(&mut weights) {
            numbers.read(line)?;
            *line = hidden_order.map(|input| line[input]);
        }
        Ok(Self {
            second,
            third,
            bias: bias[0],
            weights,
        })
    }
}

impl Stack for DenseStack {
    #[inline(always)]
    fn propagate<S: Simd>(&self, simd: S, scratch: &mut Scratch) -> i32 {
        let sums = self.second.sparse(simd, scratch);
        let second = simd.squared_and_clipped(sums, FINE_SHIFT);
        let third = self.third.dense::<S, QUADS>(simd, cast(simd.store(second)));
        let third = simd.squared_and_clipped(third, WEIGHT_SHIFT);
        let products = simd.add_byte_products(simd.zero(), second, &self.weights[0]);
        let products = simd.add_byte_products(products, third, &self.weights[1]);

        // The difference of the second layer's last two sums skips to the output.
        let [.., plus, minus]: [i32; HIDDEN] = cast(sums);
        let mut output = self.bias.wrapping_add(plus).wrapping_sub(minus);
        for product in cast::<_, [i32; QUADS]>(simd.store(products)) {
            output = output.wrapping_add(product);
        }
        (i64::from(output) * OUTPUT_WORTH / i64::from((FULL + 1) << FINE_SHIFT)) as i32
    }
}
