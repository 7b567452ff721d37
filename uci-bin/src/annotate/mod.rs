//! `tribune annotate`: games in, the same games with scores, marks, refutations and traps out.

mod files;
mod notes;
mod pipeline;
mod progress;

use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use engine_core::formats::pgn::Reader;
use hybrid::{Limits, Searcher, Settings};

use self::pipeline::{Item, Pipeline};
use self::progress::Progress;
use crate::cli::{self, Options};
use crate::effort::Effort;
use crate::pictures::review_page;
use crate::{analyse, openbench, wording};

const DEFAULT_TIME: Duration = Duration::from_millis(300);
/// Memory is cleared many times a game, so a short search is given little of it.
const PLAYOUTS_PER_MIB: u64 = 250;
const MILLISECONDS_PER_MIB: u64 = 15;
const MAX_DEFAULT_MIB: u64 = 64;

#[derive(clap::Args)]
#[command(next_help_heading = "Annotation")]
pub struct Args {
    /// The games, or - for standard input
    #[arg(value_name = "FILE.pgn", help_heading = "Arguments")]
    input: PathBuf,
    #[command(flatten)]
    effort: Effort,
    /// Writes the games here; - is standard output, the default
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also writes a page with each game's evaluation graph and critical positions
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Args {
    /// `None` for standard output.
    fn output_file(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|path| *path != Path::new("-"))
    }
}

pub fn run(args: &Args, options: &Options) -> Result<()> {
    let name = args.input.display();
    let source = files::open(&args.input)?;
    files::refuse_clashes(&args.input, args.output_file(), args.html.as_deref())?;
    let limits = args
        .effort
        .limits()
        .unwrap_or(Limits::movetime(DEFAULT_TIME));
    let searchers = searchers(options, &limits)?;
    let variant = analyse::variant(searchers[0].settings());

    let mut progress = Progress::new(&args.input);
    let pipeline = Pipeline::start(Reader::new(source), variant, searchers, limits)?;
    // Opened with the first game, so that a wrong input costs no earlier result.
    let mut outputs = None;
    while let Some(item) = pipeline.next(&mut |moves| progress.tick(moves)) {
        let item = item.with_context(|| name.to_string())?;
        progress.report(&item);
        if matches!(item, Item::Text(_)) {
            continue;
        }
        let outputs = match &mut outputs {
            Some(outputs) => outputs,
            none => none.insert(Outputs::create(args)?),
        };
        outputs.write(item)?;
        if outputs.pgn.is_none() && outputs.page.is_none() {
            return Ok(());
        }
    }
    let Some(outputs) = outputs else {
        bail!("{name} holds no games");
    };
    outputs.finish().context("cannot write the page")?;
    progress.finish(pipeline.moves_done());
    Ok(())
}

/// One searcher of one thread for each thread: that loses nothing to parallel search, and with a
/// node limit it gives the same result however many there are.
fn searchers(options: &Options, limits: &Limits) -> Result<Vec<Searcher>> {
    let mut settings = cli::apply(Settings::default(), options)?;
    let is_given = |wanted: &str| options.iter().any(|(name, _)| *name == wanted);
    let threads = if is_given("Threads") {
        settings.threads()
    } else {
        thread::available_parallelism().map_or(1, NonZero::get)
    };
    let hash_mib = if is_given("Hash") {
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

    let builder = openbench::searcher_builder().map_err(|cause| anyhow!(cause))?;
    let mut first = builder
        .settings(settings)
        .build()
        .map_err(|error| anyhow!("{error}"))?;
    first.take_notes().iter().for_each(wording::note);
    for (name, _) in first.playing_options() {
        wording::note(format_args!(
            "warning: {name} is for play, and has no effect on a review"
        ));
        first.unset_option(name)?;
    }
    let mut all = (1..threads)
        .map(|_| first.twin())
        .collect::<Result<Vec<_>, _>>()?;
    all.push(first);
    Ok(all)
}

/// Each game is written whole as soon as it is done, so an interrupted run leaves usable files.
struct Outputs {
    /// `None` once nobody reads the games any more. The page is finished all the same.
    pgn: Option<Box<dyn Write>>,
    page: Option<std::fs::File>,
}

impl Outputs {
    fn create(args: &Args) -> Result<Self> {
        let [games, mut page] = files::create([args.output_file(), args.html.as_deref()])?;
        if let Some(page) = &mut page {
            let title = args.input.file_name().unwrap_or_default().to_string_lossy();
            page.write_all(review_page::start(&title).as_bytes())
                .context("cannot write the page")?;
        }
        let pgn: Box<dyn Write> = match games {
            Some(file) => Box::new(file),
            None => Box::new(io::stdout()),
        };
        Ok(Self {
            pgn: Some(pgn),
            page,
        })
    }

    fn write(&mut self, item: Item) -> Result<()> {
        let (text, section) = match item {
            Item::Text(_) => return Ok(()),
            Item::Declined(raw, error) => (
                raw.text + "\n",
                self.page.as_ref().map(|_| review_page::declined(&error)),
            ),
            Item::Reviewed {
                line,
                mut game,
                moves,
                ..
            } => {
                let section = self
                    .page
                    .as_ref()
                    .map(|_| review_page::game(line, &game, &moves));
                notes::annotate(&mut game, &moves);
                (game.to_string(), section)
            }
        };
        if let Some(pgn) = &mut self.pgn {
            match pgn.write_all(text.as_bytes()).and_then(|()| pgn.flush()) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.pgn = None,
                written => written.context("cannot write the result")?,
            }
        }
        match self.page.as_mut().zip(section) {
            Some((page, section)) => page
                .write_all(section.as_bytes())
                .context("cannot write the page"),
            None => Ok(()),
        }
    }

    fn finish(self) -> io::Result<()> {
        self.page.map_or(Ok(()), |mut page| {
            page.write_all(crate::pictures::PAGE_END.as_bytes())
        })
    }
}
