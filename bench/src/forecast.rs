//! `forecast`: how well a model of people predicts the moves of rated games.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use engine_core::formats::pgn::{self, PgnGame};
use engine_core::{Game, Variant};
use hybrid::{Forecast, Move, SearchMode, Searcher};

use crate::files;
use crate::input::InputArgs;
use crate::net_eval::parse_rated;

/// The upper ends of the bands of probability in which forecasts are compared with what was played.
const BANDS: [f32; 7] = [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0];

#[derive(clap::Args)]
pub struct Args {
    /// Games with WhiteElo and BlackElo tags; the moves of a player with none are left out
    file: PathBuf,
    /// Values of HumanFile, each after its rating; a move goes to the nearest [default: the embedded model]
    #[arg(value_name = "RATING=FILE", value_parser = parse_rated)]
    models: Vec<(u16, PathBuf)>,
    /// Plies to leave out at the start of each game
    #[arg(long, value_name = "N", default_value_t = 10)]
    skip: usize,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, Default)]
struct Band {
    moves: u64,
    expected: f64,
    played: u64,
}

#[derive(Default)]
struct Tally {
    positions: u64,
    hits: u64,
    surprise: f64,
    bands: [Band; BANDS.len()],
}

impl Tally {
    fn add(&mut self, forecast: &Forecast, played: Move) {
        self.positions += 1;
        self.hits += u64::from(forecast.moves[0].0 == played);
        self.surprise -= f64::from(forecast.share(played).max(f32::MIN_POSITIVE)).ln();
        for &(legal, share) in &forecast.moves {
            let place = BANDS.partition_point(|&end| end < share);
            let band = &mut self.bands[place.min(BANDS.len() - 1)];
            band.moves += 1;
            band.expected += f64::from(share);
            band.played += u64::from(legal == played);
        }
    }

    fn report(&self) -> String {
        let (count, hits) = (
            self.positions as f64,
            self.hits as f64 / self.positions as f64,
        );
        let mut text = format!(
            "{} positions; the favourite was played in {:.1}%; log loss {:.3}\n\nProbability     Moves  Expected  Played\n",
            self.positions,
            100.0 * hits,
            self.surprise / count
        );
        let starts = [0.0].into_iter().chain(BANDS);
        for ((start, end), band) in starts
            .zip(BANDS)
            .zip(self.bands)
            .filter(|(_, band)| band.moves > 0)
        {
            let [expected, played] =
                [band.expected, band.played as f64].map(|sum| 100.0 * sum / band.moves as f64);
            let [start, end] = [start, end].map(|share| 100.0 * share);
            text += &format!(
                "{start:3.0} to {end:3.0}%  {:8}  {expected:7.1}%  {played:5.1}%\n",
                band.moves
            );
        }
        text
    }
}

fn searcher(file: Option<&PathBuf>) -> Result<Searcher> {
    let builder = Searcher::builder()
        .mode(SearchMode::AlphaBeta)
        .threads(1)
        .hash_mib(1);
    let builder = builder.human_file(file.cloned().unwrap_or_default());
    builder.build().map_err(|error| anyhow!("{error}"))
}

pub fn run(args: &Args) -> Result<()> {
    let mut models = Vec::new();
    for (rating, file) in &args.models {
        models.push((u32::from(*rating), searcher(Some(file))?));
    }
    let (embedded, mut tally, name) = (searcher(None)?, Tally::default(), args.file.display());
    for raw in pgn::games(args.input.unshown(files::open(&args.file)?)) {
        let raw = raw.with_context(|| format!("cannot read {name}"))?;
        let source: PgnGame = match raw.parse(Variant::Standard) {
            Ok(source) => source,
            Err(error) => {
                eprintln!("warning: {name}: {error}");
                continue;
            }
        };
        let (whole, mut game): (_, Game) = (source.played(), source.start.clone());
        for (ply, &played) in whole.moves().iter().enumerate() {
            if let Some(rating) = source
                .rating(game.position().turn())
                .filter(|_| ply >= args.skip)
            {
                let nearest = models.iter().min_by_key(|(own, _)| own.abs_diff(rating));
                let model = nearest.map_or(&embedded, |(_, model)| model);
                tally.add(&model.forecast(&game, rating)?, played);
            }
            game.play(played)?;
        }
    }
    ensure!(
        tally.positions > 0,
        "{name} has no move by a player with an Elo tag"
    );
    Ok(write!(std::io::stdout(), "{}", tally.report())?)
}
