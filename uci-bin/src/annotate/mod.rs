//! `tribune annotate`: games in, the same games with scores, marks, refutations and traps out.

mod files;
mod journal;
mod json;
mod notes;
mod outputs;
mod page;
mod pipeline;
mod profile;
mod progress;
mod reviewed;
mod signature;
mod stretch;

use std::io::{self, IsTerminal};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use engine_core::formats::pgn::Reader;
use engine_core::formats::text::{Encoding, Lines, encoding_named};
use hybrid::{Limits, SearchMode, Searcher, Settings};

use self::files::Places;
use self::journal::{Journal, Recipe};
use self::notes::Detail;
use self::outputs::{Format, Outputs};
use self::pipeline::{Pipeline, Reading};
use self::profile::{Player, Summary};
use self::progress::Progress;
use crate::analyse;
use crate::effort::Effort;
use crate::wording::{self, counted};

const DEFAULT_TIME: Duration = Duration::from_millis(300);
/// Memory is cleared many times a game, so a short search is given little of it.
const PLAYOUTS_PER_MIB: u64 = 250;
const MILLISECONDS_PER_MIB: u64 = 15;
const MAX_DEFAULT_MIB: u64 = 64;
/// What a shell reports for a program ended by Ctrl-C.
const INTERRUPTED: i32 = 130;

#[derive(clap::Args)]
#[command(next_help_heading = "Annotation")]
pub struct Args {
    /// The games, or - for standard input
    #[arg(value_name = "FILE.pgn", help_heading = "Arguments")]
    input: PathBuf,
    #[command(flatten)]
    effort: Effort,
    /// Writes the games here once all are done, and resumes if interrupted [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Writes one JSON object for each game, a line each, in place of the PGN
    #[arg(long)]
    json: bool,
    /// How much goes into the PGN
    #[arg(
        long,
        value_name = "LEVEL",
        default_value = "all",
        conflicts_with = "json",
        ignore_case = true
    )]
    detail: Detail,
    /// Also writes a page on which to play through the games, and try each mistake again
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Sums up this player's errors, on the page and in the JSON; a surname will do
    #[arg(long, value_name = "NAME", value_parser = Player::named)]
    player: Option<Player>,
    /// Writes the player's errors that are most worth practising here, as puzzles in PGN
    #[arg(long, value_name = "FILE", requires = "player")]
    puzzles: Option<PathBuf>,
    /// The encoding of the games, such as windows-1250 [default: UTF-8, or the likeliest]
    #[arg(long, value_name = "NAME", value_parser = encoding_named)]
    encoding: Option<&'static Encoding>,
}

impl Args {
    /// `None` for standard output.
    fn output_file(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|path| *path != Path::new("-"))
    }
}

pub fn run(args: &Args, settings: Settings) -> Result<()> {
    let source = files::open(&args.input)?;
    let kind = if args.json { json::KIND } else { files::PGN };
    let [html, puzzles] = [&args.html, &args.puzzles].map(Option::as_deref);
    let places = Places::new(&args.input, (args.output_file(), kind), html, puzzles)?;
    // A pipe can be read only once.
    if let Some(player) = args
        .player
        .as_ref()
        .filter(|_| !files::is_stdin(&args.input) && args.input.is_file())
    {
        player.ensure_among(&args.input, args.encoding)?;
    }
    let limits = args
        .effort
        .limits()
        .unwrap_or(Limits::movetime(DEFAULT_TIME));
    let (searchers, notes) = searchers(settings, &limits)?;
    let settings = searchers[0].settings();
    ensure!(
        puzzles.is_none() || settings.mode() != SearchMode::Mcts,
        "--puzzles needs alpha-beta to judge the answers, so leave out --search-mode mcts"
    );
    let reading = Reading {
        variant: settings.protocol().variant(),
        uses_elo_tags: !["OpponentRating", "UCI_Opponent"]
            .iter()
            .any(|name| settings.is_set(name)),
    };
    let first_file = places.files().into_iter().flatten().next();
    let journal = first_file
        .map(|file| Journal::beside(file, Recipe::new(settings, &limits, &notes)?))
        .transpose()?
        .map(Arc::new);

    let name = args.input.display().to_string();
    let warn = move |guess| wording::note(format_args!("warning: {name}, {guess}"));
    let reader = Reader::new(Lines::new(source, args.encoding, warn));
    let written = Pipeline::start(reader, reading, searchers, &limits, journal.as_ref())
        .and_then(|pipeline| write(args, &pipeline, places, journal.clone()));
    match (written, journal) {
        (Err(error), Some(journal)) if journal.holds_work() => {
            Err(anyhow!("{error:#}; {}", way_on(&journal)))
        }
        (written, journal) => {
            journal.inspect(|journal| journal.remove());
            written
        }
    }
}

fn write(
    args: &Args,
    pipeline: &Pipeline,
    places: Places,
    journal: Option<Arc<Journal>>,
) -> Result<()> {
    let input = &args.input;
    let name = input.display();
    leave_on_ctrl_c(journal)?;
    let mut progress = Progress::new(input);
    let is_replacing = places
        .files()
        .into_iter()
        .flatten()
        .any(files::has_contents);
    let games_file = places.games.file().map(Path::to_owned);
    let title = input.file_name().unwrap_or_default().to_string_lossy();
    let format = if args.json {
        Format::Json
    } else {
        Format::Pgn(args.detail)
    };
    let mut outputs = Outputs::open(places, format, args.player.clone(), &title)?;
    let mut has_games = false;
    while let Some(item) = pipeline.next(&mut |moves| progress.tick(moves)) {
        let item = item.with_context(|| name.to_string())?;
        has_games |= item.is_game();
        progress.report(&item);
        progress.aside(|| outputs.write(item))?;
        if !outputs.are_wanted() {
            return Ok(());
        }
    }
    ensure!(has_games, "{name} holds no games that can be read");
    ensure!(
        pipeline.moves_done() > 0 || !is_replacing,
        "{name} holds no move to annotate, so the earlier result stays"
    );
    if let Some(path) = games_file {
        let shown = path.display();
        let backup = files::back_up(&path).with_context(|| format!("cannot back up {shown}"))?;
        if let Some(backup) = backup {
            let kept = backup.display();
            let text = format!("warning: {shown} held other games, which are kept in {kept}");
            progress.aside(|| wording::note(text));
        }
    }
    let summary = outputs.finish()?;
    progress.finish(pipeline.moves_done());
    summary.iter().for_each(report);
    Ok(())
}

fn report(summary: &Summary) {
    let Summary { player, total, .. } = summary;
    let Some(accuracy) = summary.accuracy else {
        return wording::note(format_args!("warning: no game has a move of {player}"));
    };
    if summary.names.len() > 1 {
        let names = Vec::from_iter(summary.names.iter().map(String::as_str)).join("; ");
        wording::note(format_args!(
            "warning: all these names were taken for {player}: {names}"
        ));
    }
    wording::note(format_args!(
        "{player}: {accuracy:.0}% accuracy in {}, with {} and {}; {} to practise",
        counted(total.games, "game", "games"),
        counted(total.mistakes, "mistake", "mistakes"),
        counted(total.blunders, "blunder", "blunders"),
        counted(summary.practice.len() as u64, "position", "positions"),
    ));
}

/// Every file is sound at every moment, so there is nothing to wait for.
fn leave_on_ctrl_c(journal: Option<Arc<Journal>>) -> Result<()> {
    Ok(ctrlc::set_handler(move || {
        let advice = match &journal {
            Some(journal) if journal.holds_work() => way_on(journal),
            Some(journal) => {
                journal.remove();
                "the same command starts again".to_owned()
            }
            None => "only a run with --output FILE can be resumed".to_owned(),
        };
        if io::stderr().is_terminal() {
            wording::note("");
        }
        wording::note(format_args!("error: interrupted; {advice}"));
        std::process::exit(INTERRUPTED);
    })?)
}

fn way_on(journal: &Journal) -> String {
    format!("the same command resumes from {}", journal.path().display())
}

/// One searcher of one thread for each thread: that loses nothing to parallel search, and with a
/// node limit it gives the same result however many there are. Also returns what was said of
/// the files that were loaded.
fn searchers(mut settings: Settings, limits: &Limits) -> Result<(Vec<Searcher>, Vec<String>)> {
    let threads = if settings.is_set("Threads") {
        settings.threads()
    } else {
        thread::available_parallelism().map_or(1, NonZero::get)
    };
    let hash_mib = if settings.is_set("Hash") {
        (settings.hash_mib() / threads) as u64
    } else {
        let by_nodes = limits.nodes.map(|nodes| nodes / PLAYOUTS_PER_MIB);
        let by_time = limits
            .movetime
            .map(|time| time.as_millis() as u64 / MILLISECONDS_PER_MIB);
        by_nodes
            .into_iter()
            .chain(by_time)
            .fold(MAX_DEFAULT_MIB, u64::min)
    };
    settings.set("Threads", "1")?;
    settings.set("Hash", &hash_mib.max(1).to_string())?;

    let (first, notes) = analyse::searcher(settings)?;
    notes.iter().for_each(wording::note);
    let mut all = (1..threads)
        .map(|_| first.twin())
        .collect::<Result<Vec<_>, _>>()
        .map_err(|error| anyhow!("{error}"))?;
    all.push(first);
    Ok((all, notes))
}
