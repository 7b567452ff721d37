//! `tribune analyse`: one position, as a table, as JSON or as a picture of the tree.

mod position;
mod table;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use engine_core::formats::parse_move;
use engine_core::output::Destination;
use hybrid::analysis::{Analysis, Request};
use hybrid::{Game, Limits, SearchMode, Searcher, Settings, StopHandle};

use crate::effort::Effort;
use crate::nets::defaults;
use crate::pictures::TreeFormat;
use crate::wording::note;
use crate::{openbench, output};

const DEFAULT_TIME: Duration = Duration::from_secs(5);
/// A tree that can be taken in at a glance.
const PICTURE_PLAYOUTS: u64 = 1000;

#[derive(clap::Args)]
#[command(next_help_heading = "Analysis")]
pub struct Args {
    /// A FEN, moves from the start, or a FEN and moves; the start if there is none
    #[arg(value_name = "POSITION", help_heading = "Arguments")]
    position: Vec<String>,
    #[command(flatten)]
    effort: Effort,
    /// Searches until Ctrl-C
    #[arg(long, conflicts_with_all = ["nodes", "movetime", "depth", "compare"])]
    infinite: bool,
    /// Goes on from this file if it exists, and saves to it now and then and at the end
    #[arg(long, value_name = "FILE")]
    session: Option<PathBuf>,
    /// Examines this move, and says why it is or is not the one to play; may be repeated
    #[arg(long, value_name = "MOVE")]
    why: Vec<String>,
    /// How many moves to list with an exact score
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..))]
    candidates: u8,
    /// Prints one JSON object in place of the table
    #[arg(long)]
    json: bool,
    /// Draws the tree, in the format that the name ends with: .svg, .dot or .html
    #[arg(long, value_name = "FILE")]
    tree: Option<PathBuf>,
    /// Leaves nodes with fewer visits out of the picture
    #[arg(long, value_name = "N", default_value_t = 5, requires = "tree")]
    min_visits: u64,
    /// The most nodes to draw for a tree
    #[arg(long, value_name = "N", default_value_t = 500, requires = "tree", value_parser = clap::value_parser!(u16).range(1..))]
    max_nodes: u16,
    /// Also runs the tree alone, for as many playouts as the hybrid made
    #[arg(long)]
    compare: bool,
}

#[derive(serde::Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    analysis: &'a Analysis,
    #[serde(skip_serializing_if = "Option::is_none")]
    mcts: Option<&'a Analysis>,
}

pub fn run(args: &Args, settings: Settings) -> Result<()> {
    let game = opening(&args.position, &settings)?;
    let mut request = args.request(&game)?;
    let (mut searcher, notes) = searcher(settings)?;
    // While files load, Ctrl-C still ends the program.
    let stop = StopHandle::new();
    let on_interrupt = stop.clone();
    ctrlc::set_handler(move || on_interrupt.stop())?;
    notes.iter().for_each(note);
    let mode = searcher.settings().mode();
    if args.compare && mode != SearchMode::Hybrid {
        bail!("--compare runs the hybrid and then the tree alone, so leave out --search-mode");
    }
    let picture = args.picture(&game, mode)?;

    let analysis = args.analyse(&mut searcher, &game, &request, &stop)?;
    searcher.take_notes().iter().for_each(note);
    let mut mcts = None;
    if args.compare && analysis.best_move.is_some() && !stop.is_stopped() {
        searcher.set_option("SearchMode", "mcts")?;
        (request.limits, request.session) = (Limits::nodes(analysis.nodes), None);
        (request.why, request.also_why) = (None, Vec::new());
        mcts = Some(args.analyse(&mut searcher, &game, &request, &stop)?);
    }

    let all: Vec<&Analysis> = mcts.iter().chain([&analysis]).collect();
    if stop.is_stopped() && !args.infinite {
        note("interrupted; this is what had been found");
    }
    let drawn = picture.map(|(file, format)| file.write(format.draw(&all)));
    let text = if args.json {
        let report = Report {
            analysis: &analysis,
            mcts: mcts.as_ref(),
        };
        serde_json::to_string(&report)?
    } else {
        let tables = all
            .iter()
            .map(|analysis| table::render(analysis, args.candidates.into()));
        tables.collect::<Vec<_>>().join("\n\n")
    };
    output::result(&text).context("cannot write the result")?;
    if let Some(cause) = analysis
        .session
        .as_ref()
        .and_then(|own| own.unsaved.as_ref())
    {
        bail!("the session was not saved: {cause}");
    }
    Ok(drawn.unwrap_or(Ok(()))?)
}

/// The game that the words of a command line give.
pub fn opening(words: &[String], settings: &Settings) -> Result<Game> {
    let text = words.join(" ");
    let game = match position::read(&text, settings.protocol().variant()) {
        Err(_) if Path::new(&text).is_file() => {
            bail!("{text} is a file: give a FEN or moves, or use `tribune annotate` for games")
        }
        read => read?,
    };
    game.repairs()
        .iter()
        .for_each(|repair| note(format_args!("warning: {repair}")));
    Ok(game)
}

/// A searcher with no options for play, and what there is to say of the files that it loaded.
pub fn searcher(settings: Settings) -> Result<(Searcher, Vec<String>)> {
    let builder = openbench::searcher_builder().map_err(|cause| anyhow!(cause))?;
    let mut searcher = defaults::offer(builder)
        .settings(settings)
        .build()
        .map_err(|error| anyhow!("{error}"))?;
    for (name, _) in searcher.playing_options() {
        note(format_args!(
            "warning: {name} is for play, and has no effect on analysis"
        ));
        searcher.unset_option(name)?;
    }
    let notes = searcher.take_notes();
    Ok((searcher, notes))
}

impl Args {
    fn request(&self, game: &Game) -> Result<Request> {
        let default = if self.infinite {
            Limits::infinite()
        } else if self.tree.is_some() || self.compare {
            Limits::nodes(PICTURE_PLAYOUTS)
        } else {
            Limits::movetime(DEFAULT_TIME)
        };
        let mut request = Request::new(self.effort.limits().unwrap_or(default));
        request.candidates = self.candidates.into();
        request.min_visits = self.min_visits;
        request.session.clone_from(&self.session);
        request.tree_nodes = self.tree.as_ref().map_or(0, |_| self.max_nodes.into());
        for text in &self.why {
            // People copy a move with its number.
            let bare = text
                .trim()
                .split_once(['.', '…'])
                .filter(|(number, _)| number.parse::<u32>().is_ok());
            let bare = bare.map_or(text.as_str(), |(_, rest)| rest.trim_start_matches('.'));
            let asked = parse_move(game.position(), bare.trim()).context("--why")?;
            request
                .also_why
                .extend(request.why.is_some().then_some(asked));
            request.why.get_or_insert(asked);
        }
        Ok(request)
    }

    /// Where to draw and how. A picture that cannot be made is refused before the search.
    fn picture(&self, game: &Game, mode: SearchMode) -> Result<Option<(Destination, TreeFormat)>> {
        let Some(path) = &self.tree else {
            return Ok(None);
        };
        let format = TreeFormat::of(path).with_context(|| {
            format!(
                "--tree {}: the name must end in .svg, .dot or .html",
                path.display()
            )
        })?;
        if mode == SearchMode::AlphaBeta {
            bail!("--tree: alphabeta mode has no tree to draw");
        }
        if game.ending().is_some() {
            bail!("--tree: the game is over, so there is no tree to draw");
        }
        Ok(Some((Destination::new(path, format.kind())?, format)))
    }

    fn analyse(
        &self,
        searcher: &mut Searcher,
        game: &Game,
        request: &Request,
        stop: &StopHandle,
    ) -> Result<Analysis> {
        let is_live = !self.json && io::stdout().is_terminal();
        let mut screen = table::Live::default();
        let show = |state: &Analysis| {
            if is_live {
                screen.show(&table::render(state, request.candidates));
            }
        };
        let analysis = searcher.analyse_with(game, request, stop, show);
        let analysis = analysis.map_err(|error| anyhow!("{error}"))?;
        screen.show("");
        if let Some(cause) = &analysis.degraded {
            note(format_args!("warning: {cause}"));
        }
        Ok(analysis)
    }
}
