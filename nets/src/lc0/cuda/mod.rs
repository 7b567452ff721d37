//! The tuned path on an NVIDIA GPU: half precision, cuBLAS for the large products, and one kernel
//! for each other step.
//!
//! A pass has hundreds of calls, which would take the feeding thread longer than a small batch takes
//! the GPU. So they are recorded for a few batch sizes as the net loads.

mod card;
mod resident;

use std::ops::Range;
use std::sync::Arc;

use cudarc::driver::CudaSlice;
use engine_core::EvaluatorError;

use self::card::{Call, Card, Recording, Row};
use self::resident::{CAPACITY, Resident};
use super::model::Model;
use super::session::{Batch, Forward, Outputs};

type Result<T> = std::result::Result<T, EvaluatorError>;

/// A batch is rounded up to one of these, or split.
const RECORDED_SIZES: [usize; 12] = [4, 8, 16, 32, 48, 64, 96, 128, 160, 192, 224, CAPACITY];

pub fn prepare(model: &Model, number: usize) -> Result<Forward> {
    let card = Card::open(number, Resident::bytes(model))?;
    let mut net = Resident::new(&card, model)?;
    let recordings = RECORDED_SIZES.map(|positions| {
        // cuBLAS loads its code at the first use, which must not fall on a game's clock.
        net.queue(&card, positions)?;
        card.record(|| net.queue(&card, positions))
    });
    let mut runner = Runner {
        recordings: recordings.into_iter().collect::<Result<_>>()?,
        slots: card.stream.alloc_zeros(1)?,
        outputs: Arc::new(card.stream.alloc_zeros(1)?),
        net,
        card,
    };
    Ok(Box::new(move |batch| runner.start(&batch)))
}

struct Runner {
    recordings: Vec<Recording>,
    net: Resident,
    /// These two are kept between passes, since the driver is slow to give memory.
    slots: CudaSlice<u32>,
    outputs: Arc<CudaSlice<f32>>,
    card: Card,
}

impl Runner {
    fn start(&mut self, batch: &Batch) -> Result<Outputs> {
        let stream = self.card.stream.clone();
        let length = self.logits_start(batch) + batch.slots.len();
        if self.outputs.len() < length || Arc::strong_count(&self.outputs) > 1 {
            self.outputs = Arc::new(stream.alloc_zeros(2 * length)?);
            self.slots = stream.alloc_zeros(2 * length)?;
        }
        stream.memcpy_htod(&batch.slots, &mut self.slots)?;
        for (index, part) in batch.planes.chunks(CAPACITY).enumerate() {
            self.net.take_in(&self.card, part)?;
            self.recordings[RECORDED_SIZES.partition_point(|&size| size < part.len())].replay()?;
            self.gather(batch, index * CAPACITY..index * CAPACITY + part.len())?;
        }
        let (end, outputs) = (self.card.mark()?, self.outputs.clone());
        Ok(Box::new(move || {
            end.synchronize()?;
            Ok(stream.clone_dtoh(&outputs.slice(..length))?)
        }))
    }

    fn logits_start(&self, batch: &Batch) -> usize {
        let program = self.net.program();
        batch.planes.len() * (program.value.size() + usize::from(program.moves_left.is_some()))
    }

    /// Scores the moves of the positions that have just run, and puts all their outputs in place.
    fn gather(&self, batch: &Batch, part: Range<usize>) -> Result<()> {
        let (card, program) = (&self.card, self.net.program());
        let output = |start| card.address(&self.outputs.slice(start..));
        let mut start = 0;
        for head in [program.value].into_iter().chain(program.moves_left) {
            let (count, first) = (part.len() * head.size(), part.start * head.size());
            let call = Call {
                name: "widen",
                row: Row::Threads(count),
                addresses: &[self.net.address(card, head), output(start + first)],
                numbers: &[count],
            };
            // SAFETY: the head's buffer has these positions, and `outputs` the whole batch.
            unsafe { card.launch(&call, 1) }?;
            start += batch.planes.len() * head.size();
        }

        let policy = program.policy;
        let stride = policy.format.slots();
        let [first, end] = [part.start, part.end].map(|position| {
            (batch.slots).partition_point(|&slot| (slot as usize) < position * stride)
        });
        let [weights, bias] = self.net.layer(card, policy.layer);
        let call = Call {
            name: "score_moves",
            row: Row::Warps(end - first),
            addresses: &[
                self.net.address(card, policy.input),
                weights,
                bias,
                card.address(&self.slots.slice(first..)),
                output(start + first),
            ],
            numbers: &[
                end - first,
                part.start * stride,
                stride,
                policy.input.columns,
                policy.format as usize,
            ],
        };
        // SAFETY: a batch's slots are in the order of its positions, so these belong to the part.
        unsafe { card.launch(&call, 1) }
    }
}
