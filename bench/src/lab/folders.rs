//! The `report` and `merge` commands.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::experiment::Experiment;
use super::plan::Plan;
use super::{Games, Shard, store, summary};
use crate::files::Journal;
use crate::report::OutputArgs;

#[derive(clap::Args)]
pub struct ReportArgs {
    /// The folder of an experiment, finished or not
    folder: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(clap::Args)]
pub struct MergeArgs {
    /// Folders of one experiment, which are left as they are
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// The folder to add their games to
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
}

fn experiment_in(folder: &Path) -> Result<Experiment> {
    store::read_experiment(folder)?
        .with_context(|| format!("{} holds no experiment", folder.display()))
}

pub fn report(args: ReportArgs) -> Result<()> {
    summary::publish(&args.folder, &experiment_in(&args.folder)?, &args.output)
}

pub fn merge(args: MergeArgs) -> Result<()> {
    let experiment = experiment_in(&args.folders[0])?;
    let refusal = |folder: &Path| {
        format!(
            "{} and {} hold different experiments",
            args.folders[0].display(),
            folder.display()
        )
    };
    for folder in &args.folders[1..] {
        experiment
            .must_equal(&experiment_in(folder)?)
            .with_context(|| refusal(folder))?;
    }
    experiment
        .must_equal(&store::claim(&args.out, &experiment)?)
        .with_context(|| refusal(&args.out))?;

    let mut journal = Journal::open(&args.out.join(Shard::WHOLE.journal_name()))?;
    let mut plan = Plan::read(&args.out)?;
    for folder in &args.folders {
        plan.read_more(folder)?;
    }
    plan.save(&args.out, Shard::WHOLE)?;
    let present = Games::read(&args.out)?;
    let mut all = Games::read(&args.out)?;
    args.folders
        .iter()
        .try_for_each(|folder| all.read_more(folder))?;
    for record in all.in_full() {
        let record = record?;
        if present.get(record.index).is_none() {
            journal.append(&record)?;
        }
    }
    for warning in super::warnings::of_journals(&all) {
        eprintln!("warning: {warning}");
    }
    summary::publish(&args.out, &experiment, &args.output)
}
