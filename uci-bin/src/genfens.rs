//! OpenBench's `genfens N seed S book None|FILE`, which prints openings for its data generation.

use std::error::Error;
use std::fs::File;
use std::str::FromStr;

use engine_core::formats::Book;
use engine_core::openings::{Recipe, starting_position};
use hybrid::{SearchMode, Variant};

use crate::{openbench, output};

/// OpenBench plays Chess960 when the book's name holds one of these.
const CHESS960_MARKS: [&str; 3] = ["FRC", "960", "FISCHER"];
const KEYS: [&str; 6] = ["seed", "book", "plies", "min", "max", "chess960"];
/// A book is varied already.
const PLIES_AFTER_BOOK: u32 = 2;
const MAX_PLIES: u32 = 200;
/// Only a sample of a large book is parsed, since OpenBench waits 15 s at most for an opening.
const BOOK_SAMPLE: usize = 20_000;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Request {
    count: u64,
    seed: u64,
    book: Option<String>,
    variant: Variant,
    recipe: Recipe,
}

pub fn run(arguments: &str) -> Result<()> {
    let Request {
        count,
        seed,
        book,
        variant,
        recipe,
    } = Request::parse(arguments)?;
    let book = book
        .map(|path| read_book(&path, variant, seed).map_err(|error| format!("{path}: {error}")))
        .transpose()?;
    let start = |random: u64| match &book {
        Some(book) => Ok(book.opening(random)?),
        None => Result::Ok(starting_position(variant, random)),
    };
    let mut judge = openbench::searcher_builder()?
        .mode(SearchMode::AlphaBeta)
        .threads(1)
        .hash_mib(1)
        .build()?;
    for index in 0..count {
        let opening = recipe.generate(seed, index, start, |game, limits| {
            judge.new_game();
            Ok(judge.search(game, limits)?.score)
        })?;
        let opening = opening.ok_or("no opening has an imbalance from min to max")?;
        output::line(&format!("info string genfens {}", opening.position().fen()));
    }
    Ok(())
}

fn read_book(path: &str, variant: Variant, seed: u64) -> Result<Book> {
    let book = Book::sample(File::open(path)?, variant, BOOK_SAMPLE, seed)?;
    // OpenBench takes only the lines that start with "info string genfens".
    for warning in book.warnings() {
        output::info_string(format_args!("warning: {path}, {warning}"));
    }
    if book.is_empty() {
        Err("it has no usable opening".into())
    } else {
        Ok(book)
    }
}

impl Request {
    fn parse(arguments: &str) -> Result<Self> {
        fn value<T: FromStr>(key: &str, text: Option<&str>) -> Result<T> {
            text.and_then(|text| text.parse().ok())
                .ok_or_else(|| format!("{key} has no valid value").into())
        }
        let mut words = arguments.split_whitespace().peekable();
        let count = value("genfens", words.next())?;
        let mut recipe = Recipe::default();
        let (mut min, mut max) = recipe.imbalance.into_inner();
        let (mut seed, mut book, mut plies, mut chess960) = (0, None, None, None);
        while let Some(key) = words.next() {
            match (key, words.next()) {
                ("book", Some("None")) => book = None,
                ("book", Some(first)) => {
                    // The path may hold blanks.
                    let rest = std::iter::from_fn(|| words.next_if(|word| !KEYS.contains(word)));
                    book = Some(
                        [first]
                            .into_iter()
                            .chain(rest)
                            .collect::<Vec<_>>()
                            .join(" "),
                    );
                }
                ("seed", text) => seed = value(key, text)?,
                ("plies", text) => plies = Some(value::<u32>(key, text)?.min(MAX_PLIES)),
                ("min", text) => min = value(key, text)?,
                ("max", text) => max = value(key, text)?,
                ("chess960", text) => chess960 = Some(value(key, text)?),
                _ => {
                    return Err(format!("expected one of {KEYS:?} with a value, not {key}").into());
                }
            }
        }
        recipe.imbalance = min..=max;
        if recipe.imbalance.is_empty() {
            return Err(format!("min {min} is above max {max}").into());
        }
        recipe.plies = plies.unwrap_or(if book.is_some() {
            PLIES_AFTER_BOOK
        } else {
            recipe.plies
        });
        let name = book
            .as_deref()
            .and_then(|path| path.rsplit(['/', '\\']).next())
            .unwrap_or_default()
            .to_uppercase();
        let chess960 = chess960.unwrap_or(CHESS960_MARKS.iter().any(|mark| name.contains(mark)));
        let variant = if chess960 {
            Variant::Chess960
        } else {
            Variant::Standard
        };
        Ok(Self {
            count,
            seed,
            book,
            variant,
            recipe,
        })
    }
}
