//! `train`: an NNUE, a policy/value net or a model of people, from the files of `datagen`.

mod checkpoint;
mod data;
mod plot;
mod run;
mod schedule;
mod shape;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::{ValueEnum, value_parser};
use nets::Device;
use nets::train::{HumanLearner, NnueLearner, ResnetLearner, SparseLearner};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::pool;
use data::Data;
pub use run::OtherRun;
use schedule::Round;
use shape::{Layers, Shape, Start};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Net {
    /// For EvalFile
    Nnue,
    /// For WeightsFile: a sparse net, which is fast on a CPU
    Policy,
    /// For WeightsFile: an AlphaZero-style ResNet, which wants a GPU
    Resnet,
    /// For HumanFile: a model of people by rating, from the games of `datagen people`
    Human,
}

impl Net {
    fn path(self, folder: &Path) -> PathBuf {
        folder.join(match self {
            Self::Nnue => "nnue.safetensors",
            Self::Policy => "policy.safetensors",
            Self::Resnet => "resnet.pb.gz",
            Self::Human => "human.safetensors",
        })
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// The kind of net
    net: Net,
    /// Files of `datagen`; one that is named twice counts twice
    data: Vec<PathBuf>,
    /// The folder for the net, the checkpoint and the loss plot; the same command resumes it
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Start from the weights, and so with the size, of this earlier run's folder or this net's file;
    /// --width may widen the file of a policy or human net, and --shape may brief a policy net's
    #[arg(long, value_name = "PATH")]
    init: Option<PathBuf>,
    /// What follows the first layer [default: flat]
    #[arg(long)]
    shape: Option<Layers>,
    /// Neurons in multiples of 128, at most 4096 for nnue and 2048 for policy and human; or a ResNet's
    /// channels, at most 512 [default: 512 for nnue, 256 for policy and human, 64 for resnet]
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    /// A ResNet's blocks, at most 40 [default: 6]
    #[arg(long, value_name = "N")]
    blocks: Option<usize>,
    /// About how many times to go through the data, at most a million
    #[arg(long, value_name = "N", default_value_t = 4.0)]
    epochs: f64,
    /// Batches to learn from, in place of --epochs; 0 gives a random net and needs no data
    #[arg(long, value_name = "N", conflicts_with = "epochs")]
    steps: Option<u64>,
    /// Examples in a batch, at most 1048576; the NNUE's are runs of 12 positions
    /// [default: 2048 for nnue, 4096 for policy and human, 256 for resnet]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1 << 20))]
    batch: Option<u32>,
    /// At its peak, at most 1 [default: 0.001 for nnue and resnet, 0.003 for policy and human]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f32>,
    /// This is the Ith of N runs that each start from the last, and the learning rate falls over them all
    #[arg(long, value_name = "I/N", value_parser = Round::parse, default_value = "1/1")]
    round: Round,
    /// The game result's share of a value target, where there is a search value too
    #[arg(long, value_name = "SHARE", default_value_t = 0.15)]
    result_weight: f32,
    /// The percentage of games that only measure the loss, at most 50
    #[arg(long, value_name = "PERCENT", default_value_t = 1.0)]
    held_out: f64,
    /// Examples to shuffle at a time, of about 300 bytes each
    #[arg(long, value_name = "N", default_value_t = 2_000_000)]
    buffer: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// auto, cpu, cuda or cuda:N; the NNUE trains on the CPU
    #[arg(long, default_value_t = Device::Auto)]
    device: Device,
    /// At most 1024; the result does not depend on them [default: every core]
    #[arg(long, value_name = "T", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The time between checkpoints
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = humantime::parse_duration)]
    checkpoint_every: Duration,
}

/// All that decides a run's weights.
#[derive(Clone, Serialize, Deserialize)]
struct Recipe {
    #[serde(flatten)]
    shape: Shape,
    #[serde(default)]
    round: Round,
    steps: u64,
    batch: usize,
    learning_rate: f32,
    result_weight: f32,
    held_out: f64,
    buffer: usize,
    seed: u64,
    data: String,
    /// The hash of the checkpoint or net that it started from.
    init: Option<String>,
}

impl Args {
    fn check(&self) -> Result<()> {
        ensure!(
            !self.data.is_empty() || self.steps == Some(0),
            "name one or more files of `datagen`"
        );
        ensure!(
            self.epochs > 0.0 && self.epochs <= 1e6,
            "--epochs must be above 0, and at most a million"
        );
        ensure!(
            (0.0..=1.0).contains(&self.result_weight),
            "--result-weight must be from 0 to 1"
        );
        ensure!(
            (0.0..=50.0).contains(&self.held_out),
            "--held-out must be from 0 to 50"
        );
        ensure!(
            self.learning_rate
                .is_none_or(|rate| rate > 0.0 && rate <= 1.0),
            "--learning-rate must be above 0, and at most 1"
        );
        let is_on_cuda = matches!(self.device, Device::Cuda(_));
        ensure!(
            self.net != Net::Nnue || !is_on_cuda,
            "the NNUE trains only on the CPU"
        );
        match (self.shape, self.net) {
            (Some(Layers::Layered), net) if net != Net::Nnue => {
                bail!("--shape layered is for an NNUE")
            }
            (Some(Layers::Briefed), net) if net != Net::Policy => {
                bail!("--shape briefed is for a policy net")
            }
            _ => Ok(()),
        }
    }

    /// With its steps still to be counted.
    fn recipe(&self, data: &Data, start: Option<&Start>) -> Result<Recipe> {
        let (width, batch, learning_rate) = match self.net {
            Net::Nnue => (512, 2048, 0.001),
            Net::Policy => (256, 4096, 0.003),
            Net::Resnet => (64, 256, 0.001),
            Net::Human => (256, 4096, 0.003),
        };
        let earlier = start.map(|start| start.shape);
        let (layers, width, blocks) = match earlier {
            Some(earlier) if earlier.net == self.net => {
                (earlier.layers, earlier.width, earlier.blocks)
            }
            _ => (Layers::Flat, width, 6),
        };
        Ok(Recipe {
            shape: Shape {
                net: self.net,
                layers: self.shape.unwrap_or(layers),
                width: self.width.unwrap_or(width),
                blocks: match self.net {
                    Net::Resnet => self.blocks.unwrap_or(blocks),
                    _ => 0,
                },
            },
            round: self.round,
            steps: 0,
            batch: self.batch.unwrap_or(batch) as usize,
            learning_rate: self.learning_rate.unwrap_or(learning_rate),
            result_weight: self.result_weight,
            held_out: self.held_out,
            buffer: self.buffer,
            seed: self.seed,
            data: data.fingerprint()?,
            init: start.map(|start| start.hash.clone()),
        })
    }
}

/// Candle and rayon size their pools by the environment alone. And every step frees tensors of
/// many megabytes, which glibc would give back to the system only to fault them in again.
pub fn prepare_process(threads: Option<u16>) {
    let threads = pool::threads_or_cores(threads);
    // SAFETY: the process has started no other thread yet.
    unsafe {
        std::env::set_var("RAYON_NUM_THREADS", threads.to_string());
        std::env::set_var("CANDLE_NUM_THREADS", threads.to_string());
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        for (setting, bytes) in [
            (libc::M_MMAP_THRESHOLD, 32 << 20),
            (libc::M_TRIM_THRESHOLD, 1 << 30),
        ] {
            libc::mallopt(setting, bytes);
        }
    }
}

/// Whether a folder has a checkpoint.
pub fn is_run(folder: &Path) -> bool {
    folder.join(checkpoint::FILE_NAME).exists()
}

/// Leaves a run's net and plot. A checkpoint that cannot be removed only takes room.
pub fn drop_checkpoint(folder: &Path) {
    let _ = std::fs::remove_file(folder.join(checkpoint::FILE_NAME));
}

/// Refuses what `train NET --init` would.
pub fn check_init(net: &str, path: &Path) -> Result<()> {
    let shape = Start::open(path)?.shape;
    ensure!(
        Net::from_str(net, false) == Ok(shape.net),
        "cannot use {}: its net is {shape}",
        path.display()
    );
    Ok(())
}

/// After [`prepare_process`].
pub fn run(args: &Args) -> Result<()> {
    args.check()?;
    let data = Data::open(&args.data, args.held_out)?;
    let start = args.init.as_deref().map(Start::open).transpose()?;
    let recipe = args.recipe(&data, start.as_ref())?;
    if let Some(start) = &start {
        start.ensure_fits(recipe.shape)?;
    }
    let Shape {
        net,
        layers,
        width,
        blocks,
    } = recipe.shape;
    let rng = &mut ChaCha8Rng::seed_from_u64(args.seed);
    let job = run::Job {
        args,
        recipe,
        data: &data,
        start,
    };
    match (net, layers) {
        (Net::Nnue, Layers::Layered) => job.train(NnueLearner::layered(width, rng)?),
        (Net::Nnue, _) => job.train(NnueLearner::flat(width, rng)?),
        (Net::Policy, Layers::Briefed) => {
            job.train(SparseLearner::briefed(width, args.device, rng)?)
        }
        (Net::Policy, _) => job.train(SparseLearner::new(width, args.device, rng)?),
        (Net::Human, _) => job.train(HumanLearner::new(width, args.device, rng)?),
        (Net::Resnet, _) => job.train(ResnetLearner::new(width, blocks, args.device, rng)?),
    }
}
