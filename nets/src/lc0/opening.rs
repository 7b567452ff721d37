//! Opens a device, and starts a net on it.

use std::fmt;
use std::sync::{Mutex, MutexGuard};

use bytemuck::Zeroable;
use engine_core::EvaluatorError;

use super::error::{NetError, Result};
use super::graph::Graph;
use super::input::Planes;
use super::model::Model;
use super::session::{Batch, Forward, Outputs, outputs_in};
use super::shared::lock;
use super::{Backend, Precision};
use crate::Device;

/// Opening or closing a GPU waits for all its work, which spoils the passes that another thread may
/// be recording as it loads a net. So these take turns.
fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    lock(&TURN)
}

/// A pass that closes its device in turn.
struct ClosedInTurn(Forward);

impl ClosedInTurn {
    fn into_forward(mut self) -> Forward {
        Box::new(move |batch| self.run(batch))
    }

    fn run(&mut self, batch: Batch) -> std::result::Result<Outputs, EvaluatorError> {
        (self.0)(batch)
    }
}

impl Drop for ClosedInTurn {
    fn drop(&mut self) {
        let _turn = take_turn();
        self.0 = Box::new(|_| Err("the device is closed".into()));
    }
}

pub struct OpenDevice {
    backend: Backend,
    device: candle_core::Device,
    /// Last, so that it outlasts the device.
    turn: Option<MutexGuard<'static, ()>>,
}

impl OpenDevice {
    pub fn new(backend: Backend) -> Result<Self> {
        let turn = matches!(backend, Backend::Cuda(_)).then(take_turn);
        let device = match backend {
            Backend::Cuda(_) if !cfg!(feature = "cuda") => {
                let cause = "this program was built without the cuda feature";
                return Err(NetError::Device(cause.to_owned()));
            }
            // One thread may start a pass that another reads, and `new_cuda` gives each its own stream.
            Backend::Cuda(number) => candle_core::Device::new_cuda_with_stream(number)
                .map_err(|error| failure(backend, &error))?,
            _ => candle_core::Device::Cpu,
        };
        Ok(Self {
            backend,
            device,
            turn,
        })
    }

    /// Gives a pass and the bits of its floats.
    pub fn start(self, model: &Model, precision: Precision) -> Result<(Forward, u32)> {
        let (forward, bits) =
            (self.try_out(model, precision)).map_err(|error| failure(self.backend, &error))?;
        Ok(match self.turn {
            Some(_) => (ClosedInTurn(forward).into_forward(), bits),
            None => (forward, bits),
        })
    }

    /// Runs one position, so that a device that cannot run the net fails now and not in a search.
    fn try_out(
        &self,
        model: &Model,
        precision: Precision,
    ) -> std::result::Result<(Forward, u32), EvaluatorError> {
        let (mut forward, bits): (Forward, _) = match (self.backend, precision) {
            #[cfg(feature = "cudarc")]
            (Backend::Cuda(number), Precision::Fast) => (super::cuda::prepare(model, number)?, 16),
            _ => {
                let graph = Graph::new(&model.program, &model.layers, self.device.clone())?;
                let forward = move |batch| Ok(outputs_in(graph.forward(&batch)?));
                (Box::new(forward), 32)
            }
        };
        let trial = Batch {
            planes: vec![Planes::zeroed()],
            slots: vec![0],
        };
        if !forward(trial)?()?.iter().all(|number| number.is_finite()) {
            return Err(format!("in {bits} bits, the net gave a number that is not finite").into());
        }
        Ok((forward, bits))
    }
}

impl Device {
    /// Whether a net could be loaded on this device.
    pub fn probe(self) -> Result<()> {
        match self {
            Self::Cuda(number) => OpenDevice::new(Backend::Cuda(number)).map(drop),
            Self::Auto | Self::Cpu => Ok(()),
        }
    }
}

/// Keeps the first line of Candle's message, which may end in a backtrace.
fn failure(backend: Backend, error: &dyn fmt::Display) -> NetError {
    let message = error.to_string();
    let words = message
        .lines()
        .next()
        .unwrap_or_default()
        .split_whitespace();
    // It may end up in an `info string`, where some GUIs take these words for UCI's.
    let quoted = words.map(|word| match word {
        "time" | "score" | "pv" => format!("'{word}'"),
        _ => word.to_owned(),
    });
    let cause = quoted.collect::<Vec<_>>().join(" ");
    NetError::Device(format!("{backend} failed: {cause}"))
}
