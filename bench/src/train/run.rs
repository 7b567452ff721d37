//! The training loop.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use engine_core::output;
use nets::train::{Learner, Loss, Step};

use super::checkpoint::{Reading, State};
use super::data::{Data, Stream};
use super::shape::Start;
use super::{Args, Recipe, is_run, plot};
use crate::progress::Progress;
use crate::{files, pool};

/// Points on the loss plot.
const READINGS: u64 = 50;
const HELD_OUT_BATCHES: usize = 8;

fn add(sum: &mut Loss, loss: Loss, weight: f32) {
    sum.value += weight * loss.value;
    sum.policy += weight * loss.policy;
}

fn describe(loss: Loss) -> String {
    match loss.policy {
        0.0 => format!("{:.5}", loss.value),
        policy => format!("value {:.4}, policy {policy:.3}", loss.value),
    }
}

struct Run<'a, L: Learner> {
    learner: L,
    state: State,
    held_out: Vec<L::Example>,
    folder: &'a Path,
}

/// The folder's checkpoint was made with other settings, data or starting weights.
#[derive(Debug)]
pub struct OtherRun {
    folder: PathBuf,
    difference: String,
}

impl fmt::Display for OtherRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (folder, difference) = (self.folder.display(), &self.difference);
        write!(
            f,
            "{folder} holds a run with {difference}; to build on it, give it as --init with another --out"
        )
    }
}

/// A run that is yet to be started or resumed.
pub struct Job<'a> {
    pub args: &'a Args,
    pub recipe: Recipe,
    pub data: &'a Data,
    pub start: Option<Start<'a>>,
}

impl Job<'_> {
    pub fn train<L: Learner>(self, mut learner: L) -> Result<()> {
        let Self {
            args,
            mut recipe,
            data,
            start,
        } = self;
        let epoch_steps = data.epoch_size::<L>(&recipe)? / recipe.batch as f64;
        recipe.steps = args
            .steps
            .unwrap_or((args.epochs * epoch_steps.max(1.0)).ceil() as u64);
        std::fs::create_dir_all(&args.out)
            .with_context(|| format!("cannot make {}", args.out.display()))?;
        let _lock = output::lock(&args.out.join("train.lock"), &args.out)?;
        let state = starting_state(&mut learner, args, &recipe, start)?;
        let mut run = Run {
            learner,
            held_out: data.held_out::<L>(&recipe, HELD_OUT_BATCHES * recipe.batch)?,
            state,
            folder: &args.out,
        };

        let [training, held_out] = data.counts();
        let mut progress = Progress::new("steps", run.state.step);
        progress.note(&format!(
            "training {} on {training} games, with {held_out} held out, from step {} of {}",
            recipe.shape, run.state.step, recipe.steps
        ));
        let mut stream = Stream::<L>::new(data, &recipe, run.state.cursor);
        let mut saved = Instant::now();
        while run.state.step < recipe.steps {
            let batch = match pool::check_interrupt().and_then(|()| stream.next_batch()) {
                Ok(batch) => batch,
                Err(error) if run.state.step == 0 => return Err(error),
                Err(error) => return run.save().and(Err(error)),
            };
            let loss = run.step(batch)?;
            run.state.cursor = stream.cursor;
            progress.advance(|| (Some(recipe.steps), run.standing(loss)));
            if saved.elapsed() >= args.checkpoint_every {
                run.save()?;
                saved = Instant::now();
            }
        }
        run.save()?;
        drop(progress);
        run.summarise()
    }
}

fn starting_state<L: Learner>(
    learner: &mut L,
    args: &Args,
    recipe: &Recipe,
    start: Option<Start>,
) -> Result<State> {
    if is_run(&args.out) {
        let state = State::load(&args.out, recipe.shape, learner.parameters())?;
        let [stored, wanted] = [&state.recipe, recipe].map(serde_json::to_value);
        if let Some(difference) = files::difference(&stored?, &wanted?) {
            let folder = args.out.clone();
            bail!(OtherRun { folder, difference });
        }
        return Ok(state);
    }
    let net = recipe.shape.net.path(&args.out);
    ensure!(
        !net.exists(),
        "{} exists with no checkpoint beside it: choose another --out",
        net.display()
    );
    if let Some(start) = start {
        start.load(learner)?;
    }
    Ok(State::new(recipe.clone()))
}

impl<L: Learner> Run<'_, L> {
    fn step(&mut self, batch: &[L::Example]) -> Result<Loss> {
        let (number, steps) = (self.state.step + 1, self.state.recipe.steps);
        let Recipe {
            learning_rate,
            round,
            ..
        } = self.state.recipe;
        let rate = learning_rate * round.share_of_rate(number, steps);
        let loss = self.learner.run(batch, Some(Step { number, rate }))?;
        ensure!(
            (loss.value + loss.policy).is_finite(),
            "the loss is no longer a number: lower --learning-rate"
        );
        self.state.step = number;
        self.state.positions += batch.iter().map(L::positions).sum::<usize>() as u64;
        add(&mut self.state.unread, loss, 1.0);
        // A short run must not spend most of its time on the held-out games.
        let interval = (steps / READINGS).max(HELD_OUT_BATCHES as u64);
        if number.is_multiple_of(interval) || number == steps {
            self.take_reading()?;
        }
        Ok(loss)
    }

    fn take_reading(&mut self) -> Result<()> {
        let (state, mut training, mut held_out) = (&mut self.state, Loss::default(), None);
        let steps = state
            .step
            .saturating_sub(state.readings.last().map_or(0, |last| last.step));
        add(
            &mut training,
            std::mem::take(&mut state.unread),
            1.0 / steps.max(1) as f32,
        );
        for batch in self.held_out.chunks(state.recipe.batch) {
            let share = batch.len() as f32 / self.held_out.len() as f32;
            add(
                held_out.get_or_insert_default(),
                self.learner.run(batch, None)?,
                share,
            );
        }
        state.readings.push(Reading {
            step: state.step,
            training,
            held_out,
        });
        Ok(())
    }

    fn standing(&self, latest: Loss) -> String {
        match self
            .state
            .readings
            .last()
            .and_then(|reading| reading.held_out)
        {
            Some(held_out) => format!("held out: {}", describe(held_out)),
            None => describe(latest),
        }
    }

    fn save(&mut self) -> Result<()> {
        self.state.save(self.folder, &self.learner.parameters())?;
        let (net, path) = (
            self.learner.export()?,
            self.state.recipe.shape.net.path(self.folder),
        );
        files::replace(&path, |file| Ok(file.write_all(&net)?))?;
        plot::write(self.folder, &self.state)
    }

    fn summarise(&mut self) -> Result<()> {
        let (state, path) = (&self.state, self.state.recipe.shape.net.path(self.folder));
        let mut lines = vec![format!(
            "{}: {} steps, {} positions",
            path.display(),
            state.step,
            state.positions
        )];
        if let Some(last) = state.readings.last() {
            if last.training.value == 0.0 {
                eprintln!(
                    "warning: the games have no results or scores, so the net has learnt no values"
                );
            }
            lines.push(format!("training loss: {}", describe(last.training)));
            lines.extend(
                last.held_out
                    .map(|loss| format!("held-out loss: {}", describe(loss))),
            );
        }
        if let Some(batch) = self.held_out.chunks(state.recipe.batch).next() {
            let gap = self.learner.disagreement(batch, &path)?;
            lines.push(format!(
                "quantisation error: {:.4} on average and {:.4} at most, {}",
                gap.mean, gap.greatest, gap.unit
            ));
        }
        Ok(writeln!(std::io::stdout(), "{}", lines.join("\n"))?)
    }
}
