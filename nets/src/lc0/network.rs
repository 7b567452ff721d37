//! A loaded net, and the choice of what runs it.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use engine_core::{EvaluatorError, EvaluatorSession, PolicyValueEvaluator};

use super::Precision;
use super::error::{NetError, Result};
use super::model::Model;
use super::opening::OpenDevice;
use super::shared::{SharedCores, SharedDevice};
use super::{cpu, file};
use crate::Device;
use crate::isa::InstructionSet;

/// The multiply-adds that the tuned kernels do in the 0.6 microseconds of an alpha-beta node.
const MULTIPLY_ADDS_PER_NODE: usize = 45_000;
/// Encoding a position and looking up its moves, in alpha-beta nodes.
const OVERHEAD_NODES: usize = 10;
/// A GPU runs at over 80% of its top speed from this batch on.
const GPU_BATCH: usize = 256;
/// How many times faster than a core a GPU is taken to be. It is low, since cards differ widely.
const GPU_SPEED_UP: usize = 50;

/// Exactly what runs a net, for tests and benchmarks. Engines choose by [`Device`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// The tuned kernels, on the calling thread.
    Tuned(InstructionSet),
    /// The plain graph on the CPU. It is slow, and uses Candle's thread pools.
    Graph,
    /// The CUDA device with this number: its tuned kernels, or for exact answers the plain graph.
    Cuda(usize),
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Tuned(set) => write!(f, "the CPU ({set})"),
            Self::Graph => f.write_str("the CPU (plain graph)"),
            Self::Cuda(number) => write!(f, "CUDA device {number}"),
        }
    }
}

enum Runner {
    Tuned(Arc<dyn cpu::Tuned>, Arc<SharedCores>),
    Device(Arc<SharedDevice>),
}

/// An Lc0 net, ready to evaluate. Any number of threads can share it.
pub struct Network {
    runner: Runner,
    backend: Backend,
    description: String,
    multiply_adds: usize,
}

impl Network {
    /// Loads protobuf or text weights, plain or gzipped.
    pub fn load(path: &Path, device: Device, precision: Precision) -> Result<Self> {
        let load_on = |backend| Self::load_on(path, backend, precision);
        let cpu = Backend::Tuned(InstructionSet::best());
        match device {
            Device::Cuda(number) => load_on(Backend::Cuda(number)),
            Device::Auto if cfg!(feature = "cuda") => match load_on(Backend::Cuda(0)) {
                Err(NetError::Device(cause)) => {
                    let mut network = load_on(cpu)?;
                    network.description += &format!(", because {cause}");
                    Ok(network)
                }
                outcome => outcome,
            },
            Device::Auto | Device::Cpu => load_on(cpu),
        }
    }

    /// The same, on a given back end.
    pub fn load_on(path: &Path, backend: Backend, precision: Precision) -> Result<Self> {
        // The device is opened first, so that its absence does not wait for a large file.
        let device = OpenDevice::new(backend)?;
        let model = Model::new(file::read(path, file::MAX_BYTES)?)?;
        let multiply_adds = model.program.multiply_adds();
        let (runner, numbers) = match backend {
            Backend::Tuned(set) => {
                let plan = cpu::prepare(&model, set, precision)?;
                let numbers = match plan.narrow_layers() {
                    [0, 0] => "in 32 bits".to_owned(),
                    [0, words] => format!("with {words} of its layers in 16 bits"),
                    [bytes, words] => {
                        format!("with {bytes} of its layers in 8 bits and {words} in 16")
                    }
                };
                let cores = std::thread::available_parallelism().map_or(usize::MAX, usize::from);
                let shared = SharedCores::new(model.header, cores, plan.preferred_batch());
                (Runner::Tuned(plan, Arc::new(shared)), numbers)
            }
            Backend::Graph | Backend::Cuda(_) => {
                let (forward, bits) = device.start(&model, precision)?;
                let device = SharedDevice::new(model.header, forward);
                (Runner::Device(Arc::new(device)), format!("in {bits} bits"))
            }
        };
        Ok(Self {
            runner,
            backend,
            description: format!("{}, on {backend}, {numbers}", model.summary),
            multiply_adds,
        })
    }

    /// The architecture and the device, in one line.
    pub fn description(&self) -> String {
        self.description.clone()
    }
}

impl PolicyValueEvaluator for Network {
    fn session(&self) -> std::result::Result<Box<dyn EvaluatorSession>, EvaluatorError> {
        Ok(match &self.runner {
            Runner::Tuned(plan, cores) => {
                Box::new(Arc::clone(cores).session(Arc::clone(plan).forward()?))
            }
            Runner::Device(device) => Box::new(Arc::clone(device).session()),
        })
    }

    fn is_asynchronous(&self) -> bool {
        matches!(self.backend, Backend::Cuda(_))
    }

    fn preferred_batch(&self) -> usize {
        match &self.runner {
            Runner::Tuned(plan, _) => plan.preferred_batch(),
            Runner::Device(_) => GPU_BATCH,
        }
    }

    fn nominal_cost(&self) -> u32 {
        let speed_up = if matches!(self.backend, Backend::Cuda(_)) {
            GPU_SPEED_UP
        } else {
            1
        };
        let nodes = OVERHEAD_NODES + self.multiply_adds / (MULTIPLY_ADDS_PER_NODE * speed_up);
        u32::try_from(nodes).unwrap_or(u32::MAX)
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}
