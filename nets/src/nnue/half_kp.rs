//! The original net of Stockfish 12 and 13.

use bytemuck::cast;
use engine_core::{Color, Position, Square};

use super::Output;
use super::architecture::{Architecture, View};
use super::board::Man;
use super::file::{Format, NetFile, NnueError};
use super::layers::{Affine, FULL, Scratch, Tail, clipped};
use super::scale::Scale;
use super::transformer::Transformer;
use crate::simd::{LANES, Line, Simd, packed_lane};

/// Five kinds of man for each side. Kings are not inputs.
const PLANES: usize = 10;

pub struct HalfKp {
    format: Format,
    transformer: Transformer,
    second: Affine<2>,
    tail: Tail,
    scale: Scale,
}

impl HalfKp {
    pub fn decode(file: &NetFile) -> Result<Self, NnueError> {
        let format = file.format;
        let mut transformer = Transformer::decode(file)?;
        let mut neurons = vec![0; format.width];
        for place in 0..format.width {
            neurons[place - place % (2 * LANES) + packed_lane(place)] = place;
        }
        transformer.reorder(&neurons);

        let mut numbers = file.layers();
        format.check_layers(&mut numbers)?;
        Ok(Self {
            format,
            transformer,
            second: Affine::decode(&mut numbers, &Vec::from_iter(0..2 * format.width))?,
            tail: Tail::decode(&mut numbers, std::array::from_fn(|place| place))?,
            scale: Scale::of(format),
        })
    }
}

impl Architecture for HalfKp {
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

    /// Black sees the board rotated. Each king square's inputs begin with an unused one.
    #[inline(always)]
    fn view(side: Color, king: Square) -> View {
        let (id, flip) = (king as usize, side.fold_wb(0, 63));
        View {
            side,
            id,
            flip,
            first_input: (id ^ flip) * (PLANES * 64 + 1) + 1,
        }
    }

    #[inline(always)]
    fn input(view: View, man: Man, square: Square) -> Option<usize> {
        let plane = 2 * man.kind() + man.enmity(view.side);
        (plane < PLANES).then_some(view.first_input + 64 * plane + (square as usize ^ view.flip))
    }

    #[inline(always)]
    fn propagate<S: Simd>(
        &self,
        simd: S,
        accumulators: [&[Line]; 2],
        _position: &Position,
        scratch: &mut Scratch,
    ) -> Output {
        for (side, accumulator) in accumulators.into_iter().enumerate() {
            let neurons = accumulator.as_chunks().0;
            let activations = &mut scratch.activations[side * neurons.len()..];
            for ([low, high], activation) in neurons.iter().zip(activations) {
                let low = simd.clip16(simd.load(low), FULL as i16);
                let high = simd.clip16(simd.load(high), FULL as i16);
                *activation = simd.store(simd.pack(low, high));
            }
        }
        let [low, high] = cast(self.second.sparse(simd, scratch));
        Output {
            psqt: 0,
            positional: self.tail.propagate(simd, [clipped(low), clipped(high)]),
        }
    }
}
