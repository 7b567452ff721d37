//! The `tune` command: SPSA over tunables, or a sweep of one option.

mod parameter;

use anyhow::{Context, Result, ensure};
use clap::ArgGroup;

use crate::engine::{BareWord, Spec};
use crate::lab::contest::{self, LengthArgs};
use crate::lab::{Design, Session, SessionArgs, Shard};
use crate::limit::Limit;
use crate::pool;
use crate::spsa::Spsa;

const DEFAULT_SPSA_GAMES: u64 = 10_000;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("method").required(true)))]
pub struct Args {
    /// The player to tune, written as for ab; "cmd=PROGRAM" tunes another engine
    #[arg(default_value = "default")]
    player: String,
    /// Tune these by SPSA (default: 10000 games). "lmr_*" matches tunables, and
    /// "NAME:MIN:MAX:STEP" is any whole-numbered option
    #[arg(
        long,
        value_name = "NAMES",
        group = "method",
        value_delimiter = ',',
        conflicts_with = "shard"
    )]
    spsa: Vec<String>,
    /// Pairs of games in each SPSA iteration
    #[arg(long, value_name = "N", default_value_t = 8, conflicts_with = "sweep", value_parser = clap::value_parser!(u32).range(1..))]
    pairs: u32,
    /// SPSA's final learning rate, OpenBench's r_end
    #[arg(
        long,
        value_name = "R",
        default_value_t = 0.002,
        conflicts_with = "sweep"
    )]
    rate: f64,
    /// Play each value of one option against a fixed opponent
    #[arg(long, value_name = "OPTION=A,B,...", group = "method")]
    sweep: Option<String>,
    /// The opponent in a sweep [default: the player as it is]
    #[arg(long, value_name = "PLAYER", conflicts_with = "spsa")]
    against: Option<String>,
    #[command(flatten)]
    length: LengthArgs,
    #[command(flatten)]
    session: SessionArgs,
}

pub fn run(args: Args) -> Result<()> {
    let player = Spec::parse(&args.player, BareWord::SearchMode)?;
    let limit = args.session.limit.or(Limit::DEFAULT_WORK);
    match &args.sweep {
        Some(sweep) => run_sweep(&args, sweep, player, limit),
        None => run_spsa(&args, &player, limit),
    }
}

fn run_sweep(args: &Args, sweep: &str, player: Spec, limit: Limit) -> Result<()> {
    let parts = sweep
        .split_once('=')
        .filter(|_| !sweep.contains(char::is_control));
    let (option, values) =
        parts.context("--sweep takes OPTION=A,B,..., such as VetoMargin=15,30,60")?;
    let values: Vec<String> = values
        .split(',')
        .map(|value| value.trim().to_owned())
        .collect();
    let variant = |value: &String| Spec {
        name: format!("{option}={value}"),
        ..player.clone().with(option, value)
    };
    let mut specs: Vec<Spec> = values.iter().map(variant).collect();
    specs.push(
        args.against
            .as_ref()
            .map_or(Ok(player), |text| Spec::parse(text, BareWord::SearchMode))?,
    );
    contest::play(
        &args.session,
        &args.length,
        Design::Sweep {
            option: option.to_owned(),
            values,
        },
        &specs,
        limit,
    )
}

fn run_spsa(args: &Args, player: &Spec, limit: Limit) -> Result<()> {
    ensure!(
        args.rate > 0.0 && args.rate.is_finite(),
        "--rate must be above zero"
    );
    let resources = &args.session.resources;
    let specs = ["plus", "minus"].map(|name| Spec {
        name: name.to_owned(),
        ..player.clone()
    });
    let players = resources.players(&specs, limit)?;
    let mut stables = resources.stables(&players)?;
    let pairs = u64::from(args.pairs);
    let parameters = parameter::resolve(&args.spsa, player, &players[0])?;
    let tuned: Vec<&str> = parameters
        .iter()
        .map(|parameter| parameter.name.as_str())
        .collect();
    let spsa = Spsa {
        base: player.items_without(&tuned),
        parameters,
        iterations: args
            .length
            .games
            .unwrap_or(DEFAULT_SPSA_GAMES)
            .div_ceil(2 * pairs),
        pairs,
        rate: args.rate,
    };

    let session = Session::open(
        &args.session,
        Design::Spsa(spsa.clone()),
        players,
        limit,
        Shard::WHOLE,
        spsa.games(),
    )?;
    let seed = session.experiment.openings.seed;
    let mut values = spsa.start();
    let played = (0..spsa.iterations).try_for_each(|iteration| {
        let probes = spsa.probes(&values, iteration, seed);
        let players: Vec<_> = session
            .experiment
            .players
            .iter()
            .zip(probes)
            .map(|(player, probe)| player.adjusted(probe))
            .collect();
        let missing = spsa
            .games_of(iteration)
            .filter(|&index| session.ledger.lock().games.get(index).is_none());
        pool::run(&mut stables, missing, |stable, index| {
            session.play(stable, index, &players)?;
            let status = || (Some(spsa.games()), spsa.describe(&values));
            session.ledger.lock().progress.advance(status);
            Ok(())
        })?;
        let lead = spsa
            .lead(
                &|pair| session.ledger.lock().games.half_points(pair),
                iteration,
            )
            .context("a game is missing")?;
        spsa.step(&mut values, iteration, seed, lead);
        Ok(())
    });
    drop(stables);
    session.finish(&args.session, played)
}
