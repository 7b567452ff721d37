//! Which net a run trains, and the net or run that it starts from.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use nets::container;
use nets::train::{Learner, StoredNet};
use serde::{Deserialize, Serialize};

use super::Net;
use super::checkpoint::State;
use crate::files;

/// What follows the first layer.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layers {
    /// An NNUE's output, over 4 king buckets; or a policy net's two heads
    #[default]
    Flat,
    /// For an NNUE: two hidden layers, over 12 king buckets
    Layered,
    /// For a policy net: a value head that also reads the embedded NNUE's score
    Briefed,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub net: Net,
    #[serde(default, rename = "shape")]
    pub layers: Layers,
    pub width: usize,
    pub blocks: usize,
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { width, blocks, .. } = self;
        match (self.net, self.layers) {
            (Net::Nnue, Layers::Layered) => write!(f, "a layered NNUE of width {width}"),
            (Net::Nnue, _) => write!(f, "an NNUE of width {width}"),
            (Net::Policy, Layers::Briefed) => {
                write!(f, "a briefed policy/value net of width {width}")
            }
            (Net::Policy, _) => write!(f, "a sparse policy/value net of width {width}"),
            (Net::Human, _) => write!(f, "a model of people of width {width}"),
            (Net::Resnet, _) => write!(f, "a ResNet of {blocks} blocks and {width} channels"),
        }
    }
}

/// The value of `--init`: a run's folder, or a net's file.
pub struct Start<'a> {
    path: &'a Path,
    pub shape: Shape,
    /// Of the checkpoint or the file.
    pub hash: String,
}

impl<'a> Start<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        if path.is_dir() {
            let (recipe, hash) = State::peek(path)?;
            let shape = recipe.shape;
            return Ok(Self { path, shape, hash });
        }
        let read = || {
            anyhow::ensure!(
                container::is_container(path) || !path.exists(),
                "it is neither a run's folder nor a net in Tribune's format"
            );
            let bytes = container::read_net(path)?;
            let (net, layers, width) = match StoredNet::of(&bytes)? {
                StoredNet::Flat(width) => (Net::Nnue, Layers::Flat, width),
                StoredNet::Layered(width) => (Net::Nnue, Layers::Layered, width),
                StoredNet::Sparse(width) => (Net::Policy, Layers::Flat, width),
                StoredNet::Briefed(width) => (Net::Policy, Layers::Briefed, width),
                StoredNet::Human(width) => (Net::Human, Layers::Flat, width),
            };
            let shape = Shape {
                net,
                layers,
                width,
                blocks: 0,
            };
            Ok(Self {
                path,
                shape,
                hash: files::sha256(&bytes[..])?,
            })
        };
        read().with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn ensure_fits(&self, wanted: Shape) -> Result<()> {
        let (path, shape) = (self.path.display(), self.shape);
        let can_grow = matches!(shape.net, Net::Policy | Net::Human) && !self.path.is_dir();
        let mut grown = shape;
        if can_grow {
            grown.width = shape.width.max(wanted.width);
            if wanted.layers == Layers::Briefed {
                grown.layers = Layers::Briefed;
            }
        }
        anyhow::ensure!(
            grown == wanted,
            "cannot use {path}: its net is {shape}, not {wanted}"
        );
        Ok(())
    }

    /// Gives the learner these weights. The optimiser starts afresh.
    pub fn load(&self, learner: &mut impl Learner) -> Result<()> {
        if !self.path.is_dir() {
            let mut import = || anyhow::Ok(learner.import(&container::read_net(self.path)?)?);
            return import().with_context(|| format!("cannot use {}", self.path.display()));
        }
        State::load(self.path, self.shape, learner.parameters())?;
        for parameter in learner.parameters() {
            parameter.means.fill(0.0);
            parameter.variances.fill(0.0);
        }
        Ok(())
    }
}
