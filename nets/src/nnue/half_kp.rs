//! The original net of Stockfish 12 and 13.

use std::sync::Arc;

use bytemuck::cast;
use engine_core::Position;

use super::architecture::Architecture;
use super::file::{Format, NetFile, NnueError, Shapes};
use super::inputs::HalfKp;
use super::layers::{Affine, FULL, HIDDEN, Scratch, Tail, clipped};
use super::scale::Scale;
use super::transformer::Transformer;
use super::{Network, Output};
use crate::simd::{LANES, Line, Simd, packed_lane};

pub struct HalfKpNet {
    format: Format,
    transformer: Transformer,
    second: Affine<2>,
    tail: Tail,
    scale: Scale,
}

impl HalfKpNet {
    pub fn shapes(width: usize) -> Shapes {
        [(2 * width, HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, 1)]
    }

    pub fn decode(file: &NetFile) -> Result<Network, NnueError> {
        let format = file.format;
        let mut transformer = Transformer::decode(file, None)?;
        let mut neurons = vec![0; format.width];
        for place in 0..format.width {
            neurons[place - place % (2 * LANES) + packed_lane(place)] = place;
        }
        transformer.reorder::<HalfKp>(&neurons);

        let mut numbers = file.layers();
        format.check_layers(&mut numbers)?;
        Ok(Network(Arc::new(Self {
            format,
            transformer,
            second: Affine::decode(&mut numbers, &Vec::from_iter(0..2 * format.width))?,
            tail: Tail::decode(&mut numbers, std::array::from_fn(|place| place))?,
            scale: format.scale(),
        })))
    }
}

impl Architecture for HalfKpNet {
    type Inputs = HalfKp;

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
