//! A finished game as it is stored.

use std::time::SystemTime;

use anyhow::Result;
use engine_core::formats::pgn::{PgnGame, Ply, Variation};
use engine_core::{Game, Position, Score, Variant};
use serde::{Deserialize, Serialize};

use super::experiment::Fixture;
use super::referee::{Conclusion, Table};
use super::termination::Termination;
use super::usage::Usage;
use crate::engine::Answer;
use crate::files;
use crate::limit::Limit;

/// PGN allows 255 characters in a string, and escapes may add some.
const MAX_TAG_LENGTH: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub index: u64,
    pub white_half_points: u8,
    pub termination: Termination,
    pub reason: String,
    /// A fingerprint of the start and the moves.
    pub moves: String,
    /// White's, then Black's.
    pub usage: [Usage; 2],
    pub cpu: String,
    pub pgn: String,
}

impl Record {
    pub fn new(fixture: Fixture, table: Table, conclusion: Conclusion, cpu: &str) -> Result<Self> {
        let moves: Vec<String> = table
            .game
            .moves()
            .iter()
            .map(|played| played.to_uci(Variant::Chess960))
            .collect();
        Ok(Self {
            index: fixture.index,
            white_half_points: conclusion.result.white_half_points(),
            termination: conclusion.termination,
            moves: files::fingerprint(&(table.game.positions()[0].fen(), moves))?,
            cpu: cpu.to_owned(),
            pgn: pgn(fixture, &table, &conclusion, cpu).to_string(),
            usage: table.sides.map(|side| side.usage),
            reason: conclusion.reason,
        })
    }
}

fn pgn(fixture: Fixture, table: &Table, conclusion: &Conclusion, cpu: &str) -> PgnGame {
    let game = &table.game;
    let book = std::iter::repeat_n("book".to_owned(), game.moves().len() - table.answers.len());
    let comments = book.chain(table.answers.iter().map(comment));
    let plies = game
        .moves()
        .iter()
        .zip(comments)
        .map(|(&played, comment)| Ply {
            comments: vec![comment],
            ..Ply::new(played)
        });
    let mut main_line = Variation {
        comments: Vec::new(),
        plies: plies.collect(),
    };
    match main_line
        .plies
        .last_mut()
        .filter(|_| !table.answers.is_empty())
    {
        Some(last) => last.comments[0] += &format!(", {}", conclusion.reason),
        None => main_line.comments.push(conclusion.reason.clone()),
    }
    PgnGame {
        tags: tags(fixture, table, conclusion, cpu),
        start: Game::starting_at(game.positions()[0], game.variant()),
        main_line,
        result: Some(conclusion.result),
        flaws: Vec::new(),
    }
}

fn tags(
    fixture: Fixture,
    table: &Table,
    conclusion: &Conclusion,
    cpu: &str,
) -> Vec<(String, String)> {
    let mut tags = Vec::new();
    let mut tag = |name: &str, value: &str| tags.push((name.to_owned(), value.to_owned()));
    let [white, black] = &table.sides;
    tag("Event", "tribune-bench");
    tag("Site", "?");
    tag(
        "Date",
        &format!(
            "{:.10}",
            humantime::format_rfc3339(SystemTime::now()).to_string()
        )
        .replace('-', "."),
    );
    tag("Round", &(fixture.round + 1).to_string());
    tag("White", &white.player.name);
    tag("Black", &black.player.name);
    tag("Result", &conclusion.result.to_string());
    let (start, chess960) = (
        table.game.positions()[0],
        table.game.variant() == Variant::Chess960,
    );
    if chess960 {
        tag("Variant", "Chess960");
    }
    if chess960 || start != Position::default() {
        tag("SetUp", "1");
        tag("FEN", &start.fen());
    }
    tag("PlyCount", &table.game.moves().len().to_string());
    tag("Termination", conclusion.termination.tag());
    match white.limit {
        Limit::Clock(control) if white.limit == black.limit => {
            tag("TimeControl", &control.to_string())
        }
        _ => tag("TimeControl", "-"),
    }
    tag("CPU", cpu);
    for (colour, side) in [("White", white), ("Black", black)] {
        for ((file, hash), number) in side.player.hashes.iter().zip(1..) {
            tag(
                &format!("{colour}Hash{number}"),
                &format!("{:.MAX_TAG_LENGTH$}", format!("{hash} ({file})")),
            );
        }
        tag(&format!("{colour}Limit"), &side.limit.to_string());
        let mut parts = vec![String::new()];
        for setting in side.player.describe_settings().split_inclusive(", ") {
            match parts.last_mut() {
                Some(part) if part.len() + setting.len() <= MAX_TAG_LENGTH => *part += setting,
                _ => parts.push(setting.to_owned()),
            }
        }
        for (part, number) in parts.iter().zip(1..) {
            tag(
                &format!("{colour}Settings{number}"),
                part.trim_end_matches(", "),
            );
        }
    }
    tags
}

/// `+0.31/12 0.250s`, from the mover's view, with mates in plies: the form that Cute Chess set.
fn comment(answer: &Answer) -> String {
    let (depth, seconds) = (answer.info.depth, answer.elapsed.as_secs_f64());
    let score = match answer.info.score {
        Some(Score::Centipawns(centipawns)) => format!("{:+.2}", f64::from(centipawns) / 100.0),
        Some(Score::Mate(moves)) if moves > 0 => format!("+M{}", 2 * i64::from(moves) - 1),
        Some(Score::Mate(moves)) => format!("-M{}", -2 * i64::from(moves)),
        _ => return format!("{seconds:.3}s"),
    };
    format!("{score}/{depth} {seconds:.3}s")
}
