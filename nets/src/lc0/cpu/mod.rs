//! The tuned CPU back end: the whole forward pass as one Candle custom op on our own kernels.
//!
//! Candle's own operations may wake its thread pools, which only the environment can limit. This
//! op keeps to the calling thread.

mod form;
mod history;
mod narrowing;
mod pass;
mod plan;
mod survey;

use std::cell::RefCell;
use std::sync::Arc;

use candle_core::{CpuStorage, CustomOp2, Device, Layout, Shape, Tensor};
use engine_core::Pages;

use self::plan::{Forms, Plan};
use super::Precision;
use super::error::{NetError, Result};
use super::input::Planes;
use super::model::{Model, Program};
use super::session::{Batch, Forward, outputs_in};
use crate::isa::InstructionSet;
use crate::simd::{self, Kernel, Simd};

/// A [`Plan`] for whichever instruction set.
pub trait Tuned: Send + Sync {
    /// A forward pass with its own working space.
    fn forward(self: Arc<Self>) -> Result<Forward>;

    /// The smallest batch that runs at about full speed.
    fn preferred_batch(&self) -> usize;

    /// How many layers have 8 bits, and how many 16.
    fn narrow_layers(&self) -> [usize; 2];
}

/// Packs a model for an instruction set.
pub fn prepare(model: &Model, set: InstructionSet, precision: Precision) -> Result<Arc<dyn Tuned>> {
    if !set.is_available() {
        return Err(NetError::Device(format!("this processor lacks {set}")));
    }
    simd::dispatch(set, Preparation { model, precision })
}

struct Preparation<'a> {
    model: &'a Model,
    precision: Precision,
}

impl Kernel for Preparation<'_> {
    type Output = Result<Arc<dyn Tuned>>;

    fn run<S: Simd>(self, simd: S) -> Self::Output {
        let Model {
            program, layers, ..
        } = self.model;
        Ok(match self.precision {
            Precision::Exact => Arc::new(Plan::new(simd, program, layers, Forms::exact(layers))?),
            Precision::Fast => narrowing::narrowest(simd, self.model).map_err(|cause| {
                let other = |cause| NetError::Device(format!("calibration failed: {cause}"));
                cause.downcast().map_or_else(other, |error| *error)
            })?,
        })
    }
}

impl<S: Simd> Tuned for Plan<S> {
    fn forward(self: Arc<Self>) -> Result<Forward> {
        let space = RefCell::new(zeroed(self.space_length())?);
        let op = WholePass { plan: self, space };
        Ok(Box::new(move |batch: Batch| {
            let planes: &[i64] = bytemuck::cast_slice(&batch.planes);
            let slots = Tensor::new(batch.slots.as_slice(), &Device::Cpu)?;
            let planes = Tensor::new(planes, &Device::Cpu)?;
            Ok(outputs_in(planes.apply_op2_no_bwd(&slots, &op)?))
        }))
    }

    fn preferred_batch(&self) -> usize {
        self.preferred_batch
    }

    fn narrow_layers(&self) -> [usize; 2] {
        let layers = || self.forms.layers.iter();
        [8, 16].map(|bits| layers().filter(|form| form.bits() == bits).count())
    }
}

/// Takes the bits of a batch's planes, and its slots.
struct WholePass<S> {
    plan: Arc<Plan<S>>,
    space: RefCell<Pages<f32>>,
}

impl<S: Simd> CustomOp2 for WholePass<S> {
    fn name(&self) -> &'static str {
        "lc0-forward"
    }

    fn cpu_fwd(
        &self,
        planes: &CpuStorage,
        _: &Layout,
        slots: &CpuStorage,
        _: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        let planes = bytemuck::cast_slice(planes.as_slice::<i64>()?);
        let result = self.evaluate(planes, slots.as_slice()?);
        let shape = Shape::from(result.len());
        Ok((CpuStorage::F32(result), shape))
    }
}

impl<S: Simd> WholePass<S> {
    fn evaluate(&self, batch: &[Planes], slots: &[u32]) -> Vec<f32> {
        let (plan, space) = (&*self.plan, &mut **self.space.borrow_mut());
        let Program {
            value,
            moves_left,
            policy,
            ..
        } = plan.program;
        let logits_start = batch.len() * (value.size() + usize::from(moves_left.is_some()));
        let mut result = vec![0.0; logits_start];
        result.reserve(slots.len());
        let mut slots = slots.iter().map(|&slot| slot as usize).peekable();

        // Groups of about equal size, so that none reads all the weights for a position or two.
        let group_size = batch.len().div_ceil(batch.len().div_ceil(plan.group));
        for (index, group) in batch.chunks(group_size).enumerate() {
            plan.run(group, space);
            for member in 0..group.len() {
                let position = index * group_size + member;
                result[position * value.size()..][..value.size()]
                    .copy_from_slice(plan.result(space, value, member));
                if let Some(moves_left) = moves_left {
                    result[batch.len() * value.size() + position] =
                        plan.result(space, moves_left, member)[0];
                }
                let input = plan.result(space, policy.input, member);
                let own = position * policy.format.slots()..(position + 1) * policy.format.slots();
                plan.simd.enable(
                    #[inline(always)]
                    || {
                        while let Some(slot) = slots.next_if(|slot| own.contains(slot)) {
                            result.push(plan.logit(input, slot - own.start));
                        }
                    },
                );
            }
        }
        result
    }
}

fn zeroed<T: bytemuck::Pod>(length: usize) -> Result<Pages<T>> {
    Pages::zeroed(length).map_err(|error| {
        let mebibytes = (length * size_of::<T>()) >> 20;
        NetError::TooLarge(format!("cannot allocate {mebibytes} MiB: {error}"))
    })
}
