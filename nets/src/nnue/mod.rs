//! Efficiently updatable networks in Stockfish's formats and in Tribune's own.
//!
//! An [`Architecture`](architecture::Architecture) says which inputs a board has and what follows
//! the first layer. The accumulators, their lazy updates and the vector kernels serve them all.
//! Stockfish's are listed in `families.rs`.

mod accumulators;
mod architecture;
pub(crate) mod board;
mod changes;
mod families;
mod file;
mod half_kp;
pub(crate) mod inputs;
mod layers;
pub(crate) mod own;
mod paired;
mod rows;
mod scale;
mod sparsity;
mod stacks;
#[cfg(test)]
mod tests;
mod transformer;
mod update;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use engine_core::{Position, StaticEvaluator};

use crate::container;
use crate::isa::InstructionSet;
use architecture::AnyArchitecture;
pub use file::NnueError;

/// A network's answer for the side to move, in sixteenths of Stockfish's internal unit, or of a
/// centipawn for Tribune's own nets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Output {
    /// The part that is linear in the inputs. HalfKP has none.
    pub psqt: i32,
    /// The part that passes through the hidden layers.
    pub positional: i32,
}

/// A static evaluator that can also give its network's answer before normalisation.
pub trait NnueEvaluator: StaticEvaluator {
    /// The net's own answer for the position at the end of the current line.
    fn output(&mut self, position: &Position) -> Output;
}

/// The weights of a network, which clones and evaluators share.
#[derive(Clone)]
pub struct Network(Arc<dyn AnyArchitecture>);

impl Network {
    /// Reads a net file. Its header and length are checked before any weights are read.
    pub fn load(path: &Path) -> Result<Self, NnueError> {
        if container::is_container(path) {
            return Self::from_bytes(&container::read_net(path)?);
        }
        families::load(path)
    }

    /// From the contents of a file that `tribune-bench train` has written.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NnueError> {
        own::decode(bytes)
    }

    /// The inputs and the first layer's width, such as `HalfKAv2_hm 1024`.
    pub fn description(&self) -> String {
        self.0.description()
    }

    /// An evaluator that uses the processor's best instruction set.
    pub fn evaluator(&self) -> Box<dyn StaticEvaluator> {
        self.evaluator_for(InstructionSet::best())
    }

    /// An evaluator that uses the given instruction set, or portable code if the processor lacks
    /// it. All give the same integers.
    pub fn evaluator_for(&self, instructions: InstructionSet) -> Box<dyn NnueEvaluator> {
        Arc::clone(&self.0).evaluator(instructions)
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Network").field(&self.description()).finish()
    }
}
