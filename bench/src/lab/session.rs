//! One run of an experiment: opens or resumes its folder, plays games and stores them.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::experiment::{Design, Experiment, FORMAT_VERSION};
use super::openings::{OpeningArgs, Openings};
use super::plan::Plan;
use super::record::Record;
use super::referee::{RuleArgs, Side, Table};
use super::shard::Shard;
use super::store::{self, Games};
use super::summary;
use crate::calibration::calibrate;
use crate::engine::{Player, ResourceArgs, Stable, cpu_model};
use crate::files::{self, Journal};
use crate::limit::{Limit, LimitArgs};
use crate::pool::{self, Interrupted};
use crate::progress::Progress;
use crate::report::OutputArgs;

pub const DEFAULT_HOME: &str = "lab-results";

/// The flags of every command that plays games.
#[derive(clap::Args)]
pub struct SessionArgs {
    /// The folder for games and reports [default: one under lab-results/, named after the settings]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    #[command(flatten)]
    pub limit: LimitArgs,
    #[command(flatten)]
    pub resources: ResourceArgs,
    #[command(flatten)]
    openings: OpeningArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub struct Session {
    pub experiment: Experiment,
    pub openings: Openings,
    pub ledger: Mutex<Ledger>,
    folder: PathBuf,
    cpu: String,
}

pub struct Ledger {
    pub games: Games,
    pub progress: Progress,
    journal: Journal,
    /// Shards share a folder, so theirs is written only at the end.
    live_pgn: Option<File>,
}

impl Session {
    pub fn open(
        args: &SessionArgs,
        design: Design,
        players: Vec<Player>,
        limit: Limit,
        shard: Shard,
        games_a_pairing: u64,
    ) -> Result<Self> {
        pool::stop_on_ctrl_c()?;
        let openings = Openings::new(&args.openings)?;
        let rules = args.rules.rules(args.resources.timeout);
        let mut experiment = Experiment {
            version: FORMAT_VERSION,
            design,
            players,
            limit,
            rules,
            openings: openings.plan.clone(),
        };
        let folder = match &args.out {
            Some(folder) => folder.clone(),
            None => Path::new(DEFAULT_HOME).join(&files::fingerprint(&experiment)?[..8]),
        };
        settle(&folder, &mut experiment)?;
        args.output.check()?;

        let journal = Journal::open(&folder.join(shard.journal_name()))?;
        let mut plan = Plan::read(&folder)?;
        plan.raise(
            games_a_pairing * experiment.pairings().len() as u64,
            shard.count,
        );
        plan.save(&folder, shard)?;
        let games = Games::read(&folder)?;
        let live_pgn = if shard == Shard::WHOLE {
            games.write_pgn(&folder)?;
            Some(
                OpenOptions::new()
                    .append(true)
                    .open(folder.join(store::PGN_FILE))?,
            )
        } else {
            None
        };
        let done = games
            .iter()
            .filter(|record| shard.holds(record.index))
            .count();
        let mut progress = Progress::new("games", done as u64);
        progress.note(&match done {
            0 => format!("Starting {}", folder.display()),
            _ => format!("Resuming {} after {done} games", folder.display()),
        });
        let ledger = Mutex::new(Ledger {
            games,
            progress,
            journal,
            live_pgn,
        });
        Ok(Self {
            experiment,
            openings,
            ledger,
            folder,
            cpu: cpu_model(),
        })
    }

    /// Plays one game between `players`, who are indexed by seat, and stores it.
    pub fn play(&self, stable: &mut Stable, index: u64, players: &[Player]) -> Result<()> {
        let fixture = self.experiment.fixture(index);
        let handicaps = fixture.seats.map(|seat| players[seat].without);
        let opening = super::handicap::opening(&self.openings, fixture.round, handicaps)?;
        let mut rules = self.experiment.rules;
        // At odds, both engines would call the game lost before it began.
        rules.adjudication.take_if(|_| handicaps != [None; 2]);
        let mut is_repeat = false;
        let record = stable.awake(|stable| {
            if std::mem::replace(&mut is_repeat, true) {
                let note = format!(
                    "The lab was suspended, so game {} is played again",
                    index + 1
                );
                self.ledger.lock().progress.note(&note);
            }
            let sides = fixture
                .seats
                .map(|seat| Side::new(seat, &players[seat], self.experiment.limit));
            let mut table = Table::new(sides, opening.clone(), rules);
            let conclusion = table.play(stable)?;
            Record::new(fixture, table, conclusion, &self.cpu)
        })?;

        let mut ledger = self.ledger.lock();
        ledger.journal.append(&record)?;
        if let Some(file) = &mut ledger.live_pgn {
            file.write_all(record.pgn.as_bytes()).with_context(|| {
                format!(
                    "cannot write {}; once that is mended, the same command resumes",
                    store::PGN_FILE
                )
            })?;
        }
        if record.termination.is_forfeit() {
            let [white, black] = fixture.seats.map(|seat| &players[seat].name);
            ledger.progress.note(&format!(
                "warning: game {}, {white} vs {black}: {}",
                index + 1,
                record.reason
            ));
        }
        ledger.games.insert(record);
        Ok(())
    }

    /// Reports on all games in the folder, also after Ctrl-C.
    pub fn finish(self, args: &SessionArgs, played: Result<()>) -> Result<()> {
        drop(self.ledger);
        if played
            .as_ref()
            .is_err_and(|error| !error.is::<Interrupted>())
        {
            return played;
        }
        summary::publish(&self.folder, &self.experiment, &args.output)?;
        played.context(pool::RESUMES)
    }
}

/// Agrees with the folder on the experiment. Whoever comes first measures the playout costs, and
/// later runs and other shards take those over.
fn settle(folder: &Path, experiment: &mut Experiment) -> Result<()> {
    let stored = match store::read_experiment(folder)? {
        Some(stored) => stored,
        None => {
            let mut measured = experiment.clone();
            calibrate(&mut measured.players, measured.limit)?;
            store::claim(folder, &measured)?
        }
    };
    for (player, stored) in experiment.players.iter_mut().zip(&stored.players) {
        player.playout_cost = player.playout_cost.or(stored.playout_cost);
    }
    stored.must_equal(experiment).with_context(|| {
        format!(
            "{} holds another experiment: choose another --out, or repeat its settings",
            folder.display()
        )
    })
}
