//! All that a run needs to go on exactly as if it had never stopped.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use nets::container::{self, Contents, Draft};
use nets::train::{Loss, Parameter};
use serde::{Deserialize, Serialize};

use super::Recipe;
use super::data::Cursor;
use super::shape::Shape;
use crate::files;

pub const FILE_NAME: &str = "checkpoint.safetensors";

/// A point of the loss plot.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Reading {
    pub step: u64,
    /// The mean since the reading before.
    pub training: Loss,
    pub held_out: Option<Loss>,
}

#[derive(Serialize, Deserialize)]
pub struct State {
    pub recipe: Recipe,
    pub step: u64,
    pub positions: u64,
    pub cursor: Cursor,
    pub readings: Vec<Reading>,
    /// The sum of the losses since the last reading.
    pub unread: Loss,
}

impl Contents for State {
    const KIND: &'static str = "checkpoint";
}

fn names(index: usize) -> [String; 3] {
    ["values", "means", "variances"].map(|part| format!("{index}.{part}"))
}

impl State {
    pub fn new(recipe: Recipe) -> Self {
        Self {
            recipe,
            step: 0,
            positions: 0,
            cursor: Cursor::default(),
            readings: Vec::new(),
            unread: Loss::default(),
        }
    }

    /// Replaces the folder's checkpoint whole, or not at all.
    pub fn save(&self, folder: &Path, parameters: &[&mut Parameter]) -> Result<()> {
        let mut draft = Draft::default();
        for (index, parameter) in parameters.iter().enumerate() {
            let parts = [&parameter.values, &parameter.means, &parameter.variances];
            for (name, numbers) in names(index).iter().zip(parts) {
                draft.add(name, &[numbers.len()], numbers)?;
            }
        }
        let bytes = draft.finish(self)?;
        files::replace(&folder.join(FILE_NAME), |file| Ok(file.write_all(&bytes)?))
    }

    /// The recipe of an earlier run, and the hash of its checkpoint.
    pub fn peek(folder: &Path) -> Result<(Recipe, String)> {
        let path = folder.join(FILE_NAME);
        let read = || {
            let bytes = std::fs::read(&path)?;
            anyhow::Ok((
                container::open::<Self>(&bytes)?.0.recipe,
                files::sha256(&bytes[..])?,
            ))
        };
        read().with_context(|| format!("cannot use {}", path.display()))
    }

    /// Reads the folder's checkpoint into the parameters of a net of this shape.
    pub fn load(folder: &Path, wanted: Shape, parameters: Vec<&mut Parameter>) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let read = || {
            let bytes = std::fs::read(&path)?;
            let (state, tensors) = container::open::<Self>(&bytes)?;
            let stored = state.recipe.shape;
            ensure!(stored == wanted, "its net is {stored}, not {wanted}");
            for (index, parameter) in parameters.into_iter().enumerate() {
                let parts = [
                    &mut parameter.values,
                    &mut parameter.means,
                    &mut parameter.variances,
                ];
                for (name, numbers) in names(index).iter().zip(parts) {
                    *numbers = tensors.copy::<f32, f32>(name, &[numbers.len()])?;
                    ensure!(
                        numbers.iter().all(|number| number.is_finite()),
                        "tensor {name} is not finite"
                    );
                }
            }
            Ok(state)
        };
        read().with_context(|| format!("cannot use {}", path.display()))
    }
}
