//! The `rate` command: statistics and ratings from any PGN.

mod pairing;

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use engine_core::formats::RecordError;
use engine_core::formats::pgn::{self, Flaw, PgnGame, RawGame};
use engine_core::{Position, Variant};
use rayon::prelude::*;
use serde::Serialize;

use crate::input::InputArgs;
use crate::report::{self, Document, OutputArgs};
use crate::stats::{SprtArgs, Standings};
use pairing::Scored;

const DEFAULT_BOUNDS: (f64, f64) = (0.0, 5.0);
const BYTES_PER_BATCH: usize = 1 << 20;
const FORFEITS: [&str; 5] = [
    "time forfeit",
    "abandoned",
    "illegal move",
    "rules infraction",
    "stalled connection",
];

#[derive(clap::Args)]
pub struct Args {
    /// PGN files
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Give the figures from this player's view [default: the first game's White]
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    sprt: SprtArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Serialize)]
struct Figures {
    #[serde(flatten)]
    standings: Standings,
    skipped_games: usize,
    warnings: Vec<String>,
}

/// What the statistics need of a game.
struct Outline {
    names: [String; 2],
    white_half_points: u8,
    round: Option<String>,
    opening: Option<u64>,
    /// `None` for a game whose moves are not all known.
    moves: Option<u64>,
    forfeited: bool,
    flaws: Vec<Flaw>,
}

#[derive(Default)]
struct Collection {
    names: Vec<String>,
    seats: HashMap<String, usize>,
    games: Vec<Scored>,
    seen: HashSet<([usize; 2], u64)>,
    duplicates: usize,
    forfeits: usize,
    skipped: usize,
    flawed: usize,
}

pub fn run(args: Args) -> Result<()> {
    let mut collection = Collection::default();
    args.player
        .iter()
        .for_each(|name| _ = collection.seat(name.clone()));
    for (file, path) in args.files.iter().enumerate() {
        let mut games = pgn::games(args.input.open(path)?);
        loop {
            let batch = next_batch(&mut games)
                .with_context(|| format!("cannot read {}", path.display()))?;
            if batch.is_empty() {
                break;
            }
            for outline in batch.par_iter().map(outline).collect::<Vec<_>>() {
                match outline {
                    Ok(outline) => {
                        for flaw in &outline.flaws {
                            eprintln!("warning: {}, {flaw}", path.display());
                        }
                        collection.flawed += usize::from(!outline.flaws.is_empty());
                        collection.add(file, outline)
                    }
                    Err(error) => {
                        eprintln!("warning: skipped a game: {}, {error}", path.display());
                        collection.skipped += 1;
                    }
                }
            }
        }
    }
    ensure!(
        !collection.games.is_empty(),
        "found no finished game between two named players"
    );
    ensure!(
        collection
            .games
            .iter()
            .any(|game| game.players.contains(&0)),
        "found no game of {}",
        collection.names[0]
    );
    let players = collection.names.len();
    ensure!(
        players == 2 || args.sprt.sprt.is_none(),
        "--sprt needs two players, and there are {players}"
    );

    let encounters = pairing::encounters(&collection.games);
    let mut standings = Standings::new(&collection.names, &encounters);
    standings.test(
        args.sprt.test(args.sprt.sprt.unwrap_or(DEFAULT_BOUNDS))?,
        &encounters,
    );
    let warnings = collection.warnings(&standings);

    let mut document = Document::new(format!(
        "{} games among {players} players",
        collection.games.len()
    ));
    report::standings::add_tables(&mut document, &standings);
    document.warn(&warnings);
    report::standings::add_curves(&mut document, &standings);
    args.output.present(
        &Figures {
            standings,
            skipped_games: collection.skipped,
            warnings,
        },
        &document,
    )
}

fn next_batch(games: &mut impl Iterator<Item = io::Result<RawGame>>) -> io::Result<Vec<RawGame>> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < BYTES_PER_BATCH
        && let Some(game) = games.next().transpose()?
    {
        bytes += game.text.len();
        batch.push(game);
    }
    Ok(batch)
}

fn parse(raw: &RawGame) -> Result<PgnGame, RecordError> {
    let is_whole = |game: &PgnGame| game.lost_moves().is_none();
    let standard = raw.parse(Variant::Standard);
    if standard.as_ref().is_ok_and(is_whole) {
        return standard;
    }
    // Some runners leave the Variant tag out of Chess960 games.
    let shuffled = raw.parse(Variant::Chess960).ok().filter(is_whole);
    shuffled.map_or(standard, Ok)
}

fn outline(raw: &RawGame) -> Result<Outline, RecordError> {
    let game = parse(raw)?;
    let refuse = |cause: &str| RecordError::new(raw.line, cause);
    let known = |tag: &str| {
        game.tag(tag)
            .map(str::trim)
            .filter(|value| !["", "?", "-"].contains(value))
    };
    let result = game
        .result
        .ok_or_else(|| match (game.flaws.last(), known("Result")) {
            (Some(flaw), _) => RecordError::new(
                flaw.error.line,
                format!("{}; it has no result", flaw.error.cause),
            ),
            (None, None | Some("*")) => refuse("it has no result"),
            (None, Some(other)) => refuse(&format!("{other} is not the result of a played game")),
        })?;
    let (white, black) = known("White")
        .zip(known("Black"))
        .ok_or_else(|| refuse("a player has no name"))?;
    if white == black {
        return Err(refuse("both players have the same name"));
    }

    let (start, plies) = (game.start.position(), &game.main_line.plies);
    let hash = |length: usize| {
        let mut hasher = DefaultHasher::new();
        start.key().hash(&mut hasher);
        plies[..length]
            .iter()
            .for_each(|ply| ply.played.hash(&mut hasher));
        hasher.finish()
    };
    let book = plies
        .iter()
        .take_while(|ply| ply.comments.iter().any(|text| text == "book"))
        .count();
    Ok(Outline {
        names: [white, black].map(str::to_owned),
        white_half_points: result.white_half_points(),
        round: known("Round")
            .and_then(|round| round.split('.').next())
            .map(str::to_owned),
        opening: (book > 0 || start.key() != Position::default().key()).then(|| hash(book)),
        moves: (!plies.is_empty() && game.flaws.is_empty()).then(|| hash(plies.len())),
        forfeited: known("Termination")
            .is_some_and(|cause| FORFEITS.contains(&cause.to_lowercase().as_str())),
        flaws: game.flaws.clone(),
    })
}

impl Collection {
    fn seat(&mut self, name: String) -> usize {
        *self.seats.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.names.len() - 1
        })
    }

    fn add(&mut self, file: usize, game: Outline) {
        let players = game.names.map(|name| self.seat(name));
        self.duplicates += usize::from(
            game.moves
                .is_some_and(|moves| !self.seen.insert((players, moves))),
        );
        self.forfeits += usize::from(game.forfeited);
        self.games.push(Scored {
            players,
            white_half_points: game.white_half_points,
            round: game.round.map(|round| (file, round)),
            opening: game.opening,
        });
    }

    fn warnings(&self, standings: &Standings) -> Vec<String> {
        let unpaired = standings
            .duel
            .as_ref()
            .map_or(0, |duel| duel.unpaired_games as usize);
        let counts = [
            (self.skipped, "games that could not be counted"),
            (
                self.duplicates,
                "duplicate games, which make the intervals too narrow",
            ),
            (
                self.flawed,
                "games counted although cut short or partly unreadable",
            ),
            (self.forfeits, "forfeited games"),
            (unpaired, "games in no pair, counted singly"),
        ];
        let present = counts.iter().filter(|(count, _)| *count > 0);
        let mut warnings: Vec<String> = present
            .map(|(count, what)| format!("{what}: {count}"))
            .collect();
        if !pairing::all_connected(self.names.len(), &self.games) {
            warnings.push(
                "no games link some groups of players, so their ratings cannot be compared"
                    .to_owned(),
            );
        }
        warnings
    }
}
