//! The sparse net's three operations, each in plain Candle for any device and as a custom op that
//! is many times faster on the CPU.

use std::sync::Arc;

use candle_core::{
    CpuStorage, CustomOp1, CustomOp2, D, Layout, Result, Shape, Storage, Tensor, bail,
};

use super::lists::Lists;
use crate::sparse::features::ROWS_PER_MOVE;

#[derive(Clone, Copy)]
pub enum Ops {
    Plain,
    Cpu,
}

impl Ops {
    /// A row for each list: the sum of the table's rows that it names.
    pub fn sum_rows(self, table: &Tensor, lists: &Arc<Lists>) -> Result<Tensor> {
        match self {
            Self::Cpu => table.apply_op1(SumRows(Arc::clone(lists))),
            Self::Plain => {
                let device = table.device();
                let rows = table.index_select(&Tensor::new(&lists.rows[..], device)?, 0)?;
                Tensor::zeros((lists.count(), table.dim(1)?), table.dtype(), device)?.index_add(
                    &Tensor::new(lists.owners(1), device)?,
                    &rows,
                    0,
                )
            }
        }
    }

    pub fn clip_and_square(self, sums: &Tensor) -> Result<Tensor> {
        match self {
            Self::Cpu => sums.apply_op1(ClipAndSquare),
            Self::Plain => sums.clamp(0_f32, 1_f32)?.sqr(),
        }
    }

    /// The logits of all the moves of the first positions, end to end.
    pub fn move_logits(
        self,
        activations: &Tensor,
        table: &Tensor,
        moves: &Arc<Lists>,
    ) -> Result<Tensor> {
        match self {
            Self::Cpu => activations.apply_op2(table, MoveLogits(Arc::clone(moves))),
            Self::Plain => {
                let (read, weights) = plain_terms(activations, table, moves, ROWS_PER_MOVE)?;
                (read * weights)?.sum(D::Minus1)
            }
        }
    }
}

/// For each move, the activations that the policy reads, and the sum of the move's rows.
pub fn plain_terms(
    activations: &Tensor,
    table: &Tensor,
    moves: &Lists,
    rows_per_move: usize,
) -> Result<(Tensor, Tensor)> {
    let (device, width) = (table.device(), table.dim(1)?);
    let weights = table
        .index_select(&Tensor::new(&moves.rows[..], device)?, 0)?
        .reshape(((), rows_per_move, width))?
        .sum(1)?;
    let owners = Tensor::new(moves.owners(rows_per_move), device)?;
    let read = activations.narrow(1, 0, width)?.contiguous()?;
    Ok((read.index_select(&owners, 0)?, weights))
}

pub fn floats<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let Some((start, end)) = layout.contiguous_offsets() else {
        bail!("a tensor is not contiguous");
    };
    Ok(&storage.as_slice()?[start..end])
}

/// Lends a CPU tensor's numbers, without the copy that `to_vec1` makes.
pub fn with_floats<R>(tensor: &Tensor, read: impl FnOnce(&[f32]) -> R) -> Result<R> {
    let tensor = tensor.contiguous()?;
    let (storage, layout) = tensor.storage_and_layout();
    let Storage::Cpu(storage) = &*storage else {
        bail!("a tensor is not on the CPU");
    };
    Ok(read(floats(storage, layout)?))
}

pub fn like(model: &Tensor, numbers: Vec<f32>) -> Result<Option<Tensor>> {
    Tensor::from_vec(numbers, model.shape(), model.device()).map(Some)
}

struct SumRows(Arc<Lists>);

impl CustomOp1 for SumRows {
    fn name(&self) -> &'static str {
        "sum-rows"
    }

    fn cpu_fwd(&self, table: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let (_, width) = layout.shape().dims2()?;
        let sums = self.0.sum(floats(table, layout)?, width);
        Ok((CpuStorage::F32(sums), (self.0.count(), width).into()))
    }

    fn bwd(&self, table: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        let (rows, width) = table.dims2()?;
        like(
            table,
            with_floats(gradient, |gradient| self.0.scatter(gradient, width, rows))?,
        )
    }
}

struct ClipAndSquare;

impl CustomOp1 for ClipAndSquare {
    fn name(&self) -> &'static str {
        "clip-and-square"
    }

    fn cpu_fwd(&self, sums: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let clipped = floats(sums, layout)?.iter().map(|sum| sum.clamp(0.0, 1.0));
        let squares = clipped.map(|clipped| clipped * clipped).collect();
        Ok((CpuStorage::F32(squares), layout.shape().clone()))
    }

    fn bwd(&self, sums: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        let slope = |sum: f32| if sum < 1.0 { 2.0 * sum.max(0.0) } else { 0.0 };
        let passed = with_floats(sums, |sums| {
            with_floats(gradient, |gradient| {
                let pairs = sums.iter().zip(gradient);
                pairs
                    .map(|(&sum, gradient)| slope(sum) * gradient)
                    .collect()
            })
        });
        like(sums, passed??)
    }
}

struct MoveLogits(Arc<Lists>);

impl CustomOp2 for MoveLogits {
    fn name(&self) -> &'static str {
        "move-logits"
    }

    fn cpu_fwd(
        &self,
        activations: &CpuStorage,
        layout: &Layout,
        table: &CpuStorage,
        table_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (_, width) = layout.shape().dims2()?;
        let (activations, table) = (floats(activations, layout)?, floats(table, table_layout)?);
        let logits = self.0.move_logits(activations, width, table);
        let shape = logits.len().into();
        Ok((CpuStorage::F32(logits), shape))
    }

    fn bwd(
        &self,
        activations: &Tensor,
        table: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let ((count, width), rows) = (activations.dims2()?, table.dim(0)?);
        let slopes = gradient.to_vec1::<f32>()?;
        let of_activations = with_floats(table, |table| {
            self.0.activation_gradient(&slopes, table, [count, width])
        })?;
        let of_table = with_floats(activations, |activations| {
            self.0.policy_gradient(&slopes, activations, width, rows)
        })?;
        Ok((like(activations, of_activations)?, like(table, of_table)?))
    }
}
