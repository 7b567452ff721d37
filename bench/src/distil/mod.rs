//! `distil`: from a teacher to both nets, in rounds of fresh games and training.

mod recipe;

use std::ffi::OsString;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Parser, value_parser};
use engine_core::output;
use hybrid::catalogue::Slot;
use serde::{Deserialize, Serialize};

use crate::{datagen, files, nnue_eval, train};
use recipe::{KEPT_ROUNDS, PORTIONS, PUPILS, Portion, Pupil};

const RECORD: &str = "distil.json";
const VERSION: u32 = 1;
/// Keeps the seeds of all portions, rounds and runs apart.
const MAX_ROUNDS: u32 = 999;

#[derive(clap::Args, Serialize)]
pub struct Args {
    /// The NNUE to learn from, or a name from `tribune nets list`
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    teacher: PathBuf,
    /// The folder for the nets and the work; the same command resumes it
    #[arg(long, value_name = "DIR")]
    #[serde(skip)]
    out: PathBuf,
    /// Rounds, at most 999; the learning rate falls to zero over them all
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u32).range(1..=i64::from(MAX_ROUNDS)))]
    rounds: u32,
    /// A factor on the games of a round, at most 1000
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    size: f64,
    /// Start from this NNUE, or run of `train`
    #[arg(long, value_name = "PATH")]
    init_nnue: Option<PathBuf>,
    /// Start from this policy/value net, or run of `train`
    #[arg(long, value_name = "PATH")]
    init_policy: Option<PathBuf>,
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// At most 1024; the result does not depend on them [default: every core]
    #[arg(long, value_name = "T", value_parser = value_parser!(u16).range(1..=1024))]
    #[serde(skip)]
    pub threads: Option<u16>,
}

/// What the folder says of its run.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    settings: serde_json::Value,
    rounds_done: u32,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
enum Stage {
    #[command(subcommand)]
    Datagen(datagen::Source),
    Train(train::Args),
}

pub fn run(args: &Args) -> Result<()> {
    ensure!(
        args.size > 0.0 && args.size <= 1000.0,
        "--size must be above 0, and at most 1000"
    );
    nnue_eval::load(&args.teacher)?;
    fs::create_dir_all(&args.out).with_context(|| format!("cannot make {}", args.out.display()))?;
    let _lock = output::lock(&args.out.join("distil.lock"), &args.out)?;
    let mut record = args.record()?;
    while record.rounds_done < args.rounds {
        let round = Round {
            args,
            number: record.rounds_done + 1,
        };
        round.run()?;
        record.rounds_done += 1;
        record.save(&args.out)?;
        round.clear_away()?;
    }
    let [nnue, policy] = PUPILS.map(|pupil| args.out.join(pupil.file_name()));
    Ok(writeln!(
        std::io::stdout(),
        "{} and {} are finished",
        nnue.display(),
        policy.display()
    )?)
}

impl Record {
    fn save(&self, folder: &Path) -> Result<()> {
        files::replace(&folder.join(RECORD), |file| {
            Ok(serde_json::to_writer_pretty(file, self)?)
        })
    }
}

impl Pupil {
    fn file_name(&self) -> String {
        format!("{}.safetensors", self.name)
    }
}

impl Args {
    fn inits(&self) -> [Option<&Path>; 2] {
        [self.init_nnue.as_deref(), self.init_policy.as_deref()]
    }

    /// That of the run in the folder, which must be this one, or else a new one.
    fn record(&self) -> Result<Record> {
        let (path, folder) = (self.out.join(RECORD), self.out.display());
        let mut settings = serde_json::to_value(self)?;
        settings["teacher"] = files::sha256_of(&files::net(Slot::Eval, &self.teacher)?)?.into();
        let text = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let others = fs::read_dir(&self.out)?.count() > 1;
                ensure!(!others, "{folder} holds other files: choose another --out");
                for (pupil, init) in PUPILS.iter().zip(self.inits()) {
                    init.map(|init| train::check_init(pupil.name, init))
                        .transpose()?;
                }
                let record = Record {
                    version: VERSION,
                    settings,
                    rounds_done: 0,
                };
                return record.save(&self.out).map(|()| record);
            }
            text => text,
        };
        let read = || anyhow::Ok(serde_json::from_slice::<Record>(&text?)?);
        let record = read().with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(
            record.version == VERSION,
            "{folder} is from a later release"
        );
        if let Some(difference) = files::difference(&record.settings, &settings) {
            bail!("{folder} holds a run with {difference}");
        }
        Ok(record)
    }
}

struct Round<'a> {
    args: &'a Args,
    /// From 1.
    number: u32,
}

/// A stage's arguments.
#[derive(Default)]
struct Words(Vec<OsString>);

impl Words {
    fn text(&mut self, text: &str) -> &mut Self {
        self.0.extend(text.split_whitespace().map(OsString::from));
        self
    }

    /// Joined by `=`, so that no path is taken for a flag.
    fn path(&mut self, flag: &str, path: &Path) -> &mut Self {
        let mut word = OsString::from(flag);
        word.extend(["=".as_ref(), path.as_os_str()]);
        self.0.push(word);
        self
    }
}

impl Round<'_> {
    fn folder(&self, number: u32) -> PathBuf {
        self.args.out.join(format!("round-{number}"))
    }

    fn data_folder(&self, number: u32) -> PathBuf {
        self.folder(number).join("data")
    }

    fn data(&self, number: u32, portion: &Portion) -> PathBuf {
        self.data_folder(number)
            .join(format!("{}.data", portion.name))
    }

    /// The last round's run, which keeps finer weights than its net, or failing that its net.
    fn start(&self, pupil: usize) -> Option<PathBuf> {
        if self.number == 1 {
            return self.args.inits()[pupil].map(Path::to_owned);
        }
        let run = self.folder(self.number - 1).join(PUPILS[pupil].name);
        Some(match train::is_run(&run) {
            true => run,
            false => self.args.out.join(PUPILS[pupil].file_name()),
        })
    }

    fn run(&self) -> Result<()> {
        let folder = self.data_folder(self.number);
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let tree_net = self.start(1).map(|start| match start.is_dir() {
            true => start.join(PUPILS[1].file_name()),
            false => start,
        });
        let portions = PORTIONS
            .iter()
            .filter(|portion| !portion.needs_policy || tree_net.is_some());
        let portions = Vec::from_iter(portions);
        for (index, portion) in portions.iter().enumerate() {
            self.make(index, portion, tree_net.as_deref())?;
        }
        for pupil in 0..PUPILS.len() {
            self.teach(pupil)?;
        }
        for pupil in &PUPILS {
            let net = self
                .folder(self.number)
                .join(pupil.name)
                .join(pupil.file_name());
            let copy = self.args.out.join(pupil.file_name());
            files::replace(&copy, |file| Ok(file.write_all(&fs::read(&net)?)?))?;
        }
        Ok(())
    }

    fn seed(&self) -> u64 {
        u64::from(self.args.seed) * u64::from(MAX_ROUNDS + 1) + u64::from(self.number)
    }

    fn make(&self, index: usize, portion: &Portion, tree_net: Option<&Path>) -> Result<()> {
        let games = ((portion.games as f64 * self.args.size) as u64).max(1);
        let (source, seed) = (portion.source, 10 * self.seed() + index as u64);
        let mut words = Words::default();
        words.text(&format!("datagen {source} --games {games} --seed {seed}"));
        words
            .path("--eval-file", &self.args.teacher)
            .path("--out", &self.data(self.number, portion));
        if let Some(net) = tree_net.filter(|_| portion.needs_policy) {
            words.path("--weights", net);
        }
        self.perform(&format!("making {} games", portion.name), words)
    }

    fn teach(&self, pupil: usize) -> Result<()> {
        let Pupil {
            name,
            shape,
            training,
            rounds: kept,
        } = PUPILS[pupil];
        let (number, rounds, seed) = (self.number, self.args.rounds, self.seed());
        let mut words = Words::default();
        words.text(&format!(
            "train {name} {training} --round {number}/{rounds} --seed {seed}"
        ));
        words.path("--out", &self.folder(number).join(name));
        match self.start(pupil) {
            Some(start) => words.path("--init", &start),
            None => words.text(shape),
        };
        for number in (1..=number).rev().take(kept as usize) {
            for portion in &PORTIONS {
                let file = std::path::absolute(self.data(number, portion))?;
                // An earlier round's may have been lost, and a first round may not have made it.
                if file.exists() {
                    let file = file.into_os_string();
                    words
                        .0
                        .extend(std::iter::repeat_n(file, portion.uses[pupil]));
                }
            }
        }
        self.perform(&format!("training {name}"), words)
    }

    fn perform(&self, title: &str, mut words: Words) -> Result<()> {
        if let Some(threads) = self.args.threads {
            words.text(&format!("--threads {threads}"));
        }
        let _ = writeln!(
            std::io::stderr(),
            "round {} of {}: {title}",
            self.number,
            self.args.rounds
        );
        match Stage::try_parse_from(words.0)? {
            Stage::Datagen(source) => datagen::run(source),
            Stage::Train(args) => match train::run(&args) {
                // The run that it started from has been lost.
                Err(error) if error.is::<train::OtherRun>() => {
                    fs::remove_dir_all(&args.out)?;
                    train::run(&args)
                }
                outcome => outcome,
            },
        }
    }

    /// Of earlier rounds, only the nets, their plots and the games that are still to be learnt from stay.
    fn clear_away(&self) -> Result<()> {
        let is_last = self.number == self.args.rounds;
        for (age, number) in (1..=KEPT_ROUNDS).zip((1..=self.number).rev()) {
            let is_spent =
                |portion: &&Portion| is_last || age == KEPT_ROUNDS || portion.uses[1] == 0;
            let files = PORTIONS
                .iter()
                .filter(is_spent)
                .map(|portion| self.data(number, portion));
            for file in files.filter(|file| file.exists()) {
                fs::remove_file(&file)
                    .with_context(|| format!("cannot remove {}", file.display()))?;
            }
            // This fails for a folder that still has games, as it should.
            let _ = fs::remove_dir(self.data_folder(number));
        }
        for pupil in &PUPILS {
            train::drop_checkpoint(&self.folder(self.number - 1).join(pupil.name));
        }
        Ok(())
    }
}
