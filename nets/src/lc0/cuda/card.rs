//! A stream on a GPU, and the ways to queue work on it.

use std::sync::Arc;

use cudarc::cublaslt::{Activation, CudaBlasLT, Matmul, MatmulConfig};
use cudarc::driver::sys::{CUevent_flags, CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{
    CudaContext, CudaEvent, CudaGraph, CudaModule, CudaSlice, CudaStream, DevicePtr, LaunchConfig,
    PushKernelArg,
};
use half::f16;

use super::Result;

#[cfg(feature = "cuda")]
const KERNELS: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));
/// Enough for linting, where there is no toolkit.
#[cfg(not(feature = "cuda"))]
const KERNELS: &str = "";

/// The threads of a block: in attention, a warp for every sixteen squares.
const BLOCK: usize = 128;
const WARP: usize = 32;
/// The halves that a thread moves at once, and that the tensor cores want rows to be multiples of.
pub const PACK: usize = 8;

pub type Halves = CudaSlice<f16>;

/// A row of weights and a bias for each output.
pub struct Weights {
    pub rows: Halves,
    pub bias: Halves,
}

/// What a row of a kernel's grid is made of.
#[derive(Clone, Copy)]
pub enum Row {
    Threads(usize),
    Warps(usize),
    Blocks(usize),
    /// Enough threads to move this many halves.
    Halves(usize),
}

/// A call of a function in `kernels.cu`.
pub struct Call<'a> {
    pub name: &'static str,
    pub row: Row,
    pub addresses: &'a [u64],
    /// Each fits in 32 bits.
    pub numbers: &'a [usize],
}

/// Queued work that one call to the driver repeats.
pub struct Recording(CudaGraph);

// SAFETY: any thread may launch a graph, so long as no two do at once, and this is not `Sync`.
unsafe impl Send for Recording {}

impl Recording {
    pub fn replay(&self) -> Result<()> {
        Ok(self.0.launch()?)
    }
}

pub struct Card {
    pub stream: Arc<CudaStream>,
    kernels: Arc<CudaModule>,
    products: CudaBlasLT,
}

impl Card {
    /// Fails, saying so, unless about this many bytes are free.
    pub fn open(number: usize, needed: usize) -> Result<Self> {
        /// For cuBLAS's code and working space, and the recordings.
        const RESERVE: usize = 256 << 20;
        let context = CudaContext::new(number)?;
        let (needed, free) = ((needed + RESERVE) >> 20, context.mem_get_info()?.0 >> 20);
        if needed > free {
            return Err(format!("the net needs {needed} MiB, and {free} are free").into());
        }
        // SAFETY: the events order the work of different streams, and this handle has only one.
        unsafe { context.disable_event_tracking() };
        let stream = context.new_stream()?;
        Ok(Self {
            kernels: context.load_module(KERNELS.into())?,
            products: CudaBlasLT::new(stream.clone())?,
            stream,
        })
    }

    pub fn address<T>(&self, memory: &impl DevicePtr<T>) -> u64 {
        memory.device_ptr(&self.stream).0
    }

    /// # Safety
    ///
    /// The arguments are those of the kernel, and its memory has room for this many rows of the grid.
    pub unsafe fn launch(&self, call: &Call<'_>, rows: usize) -> Result<()> {
        let threads = match call.row {
            Row::Threads(threads) => threads,
            Row::Warps(warps) => warps * WARP,
            Row::Blocks(blocks) => blocks * BLOCK,
            Row::Halves(halves) => halves.div_ceil(PACK),
        };
        let shape = LaunchConfig {
            grid_dim: (threads.div_ceil(BLOCK).max(1) as u32, rows as u32, 1),
            block_dim: (BLOCK as u32, 1, 1),
            shared_mem_bytes: 0,
        };
        let function = self.kernels.load_function(call.name)?;
        let numbers = Vec::from_iter(call.numbers.iter().map(|&number| number as u32));
        let mut launch = self.stream.launch_builder(&function);
        for address in call.addresses {
            launch.arg(address);
        }
        for number in &numbers {
            launch.arg(number);
        }
        // SAFETY: the caller's promise.
        unsafe { launch.launch(shape) }?;
        Ok(())
    }

    /// A dense layer on the tensor cores, which sum in 32 bits. It may add to what `output` holds.
    pub fn multiply(
        &self,
        (input, output): (&Halves, &mut Halves),
        rows: usize,
        layer: &Weights,
        (adds, rectifies): (bool, bool),
    ) -> Result<()> {
        let (outputs, inputs) = (layer.bias.len(), layer.rows.len() / layer.bias.len());
        if input.len() < rows * inputs || output.len() < rows * outputs {
            return Err("a buffer is too small for its layer".into());
        }
        // cuBLAS stores by columns, so this is the transpose of the product.
        let shape = MatmulConfig {
            transa: true,
            transb: false,
            transc: false,
            m: outputs as u64,
            n: rows as u64,
            k: inputs as u64,
            lda: inputs as i64,
            ldb: inputs as i64,
            ldc: outputs as i64,
            alpha: 1.0,
            beta: f32::from(adds),
            stride_a: None,
            stride_b: None,
            stride_c: None,
            stride_bias: None,
            batch_size: None,
        };
        let (bias, floor) = (Some(&layer.bias), rectifies.then_some(&Activation::Relu));
        // SAFETY: the shapes come from the weights, and the buffers were checked against them.
        Ok(unsafe { (self.products).matmul(shape, &layer.rows, input, output, bias, floor) }?)
    }

    /// Notes what `queue` queues, without running it.
    pub fn record(&self, queue: impl FnOnce() -> Result<()>) -> Result<Recording> {
        (self.stream).begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
        let queued = queue();
        let graph = self.stream.end_capture(CUgraphInstantiate_flags(0));
        queued?;
        let graph = graph?.ok_or("nothing was recorded")?;
        graph.upload()?;
        Ok(Recording(graph))
    }

    /// Marks the work so far. Whoever waits for it sleeps, and leaves the core to alpha-beta.
    pub fn mark(&self) -> Result<CudaEvent> {
        Ok((self.stream).record_event(Some(CUevent_flags::CU_EVENT_BLOCKING_SYNC))?)
    }
}
