//! Test positions, and what counts as solving them.

use anyhow::Result;
use engine_core::formats::{RecordError, epd, parse_move};
use engine_core::{Ending, Game, Move, Score};

use crate::engine::Answer;

pub struct Case {
    pub id: String,
    pub game: Game,
    goal: Goal,
    /// What each move earns, as in the Strategic Test Suite.
    points: Vec<(Move, u32)>,
    /// The parts of its record that could not be used.
    pub flaws: Vec<RecordError>,
}

enum Goal {
    /// A bare position, which only a reference search can judge.
    None,
    Moves {
        best: Vec<Move>,
        avoid: Vec<Move>,
    },
    /// Mate in so many moves, or being mated if negative.
    Mate(i32),
    /// The solver's moves, with the replies between them.
    Line(Vec<Move>),
}

pub struct Attempt {
    pub first: Answer,
    pub solved: Option<bool>,
    pub points: u32,
}

impl Case {
    pub fn from_epd(record: epd::Record) -> Result<Self, RecordError> {
        let line = record.source.number;
        let mut flaws = Vec::new();
        let mate = record
            .operands("bm")
            .and_then(|text| text.strip_prefix('#'))
            .or(record.operands("dm"));
        let goal =
            match mate {
                Some(moves) => Goal::Mate(moves.parse().map_err(|_| {
                    RecordError::new(line, format!("unreadable mate length {moves}"))
                })?),
                None => match (
                    legal_moves(&record, "bm", &mut flaws)?,
                    legal_moves(&record, "am", &mut flaws)?,
                ) {
                    (best, avoid) if best.is_empty() && avoid.is_empty() => Goal::None,
                    (best, avoid) => Goal::Moves { best, avoid },
                },
            };
        let points = points(&record).unwrap_or_else(|error| {
            flaws.push(RecordError::new(
                line,
                error.cause + "; no points are given",
            ));
            Vec::new()
        });
        let id = record
            .operands("id")
            .map_or_else(|| format!("line {line}"), str::to_owned);
        Self {
            id,
            game: record.game,
            goal,
            points,
            flaws,
        }
        .playable(line)
    }

    /// `game` stands before the opponent's move, which is the first of `moves`.
    pub fn from_puzzle(
        id: String,
        mut game: Game,
        moves: &str,
        line: usize,
    ) -> Result<Self, RecordError> {
        let mut played = game.clone();
        let refuse = |error| RecordError::new(line, error);
        for text in moves.split_whitespace() {
            played
                .play(parse_move(played.position(), text).map_err(refuse)?)
                .map_err(refuse)?;
        }
        let [first, solution @ ..] = played.moves() else {
            return Err(RecordError::new(line, "the puzzle has no moves"));
        };
        if solution.len().is_multiple_of(2) {
            return Err(RecordError::new(
                line,
                "the moves must start with the opponent's and end with the solver's",
            ));
        }
        game.play(*first).map_err(refuse)?;
        Self {
            id,
            game,
            goal: Goal::Line(solution.to_vec()),
            points: Vec::new(),
            flaws: Vec::new(),
        }
        .playable(line)
    }

    fn playable(self, line: usize) -> Result<Self, RecordError> {
        if self.game.position().move_list().is_empty() {
            return Err(RecordError::new(line, "there is no legal move"));
        }
        Ok(self)
    }

    pub fn has_goal(&self) -> bool {
        !matches!(self.goal, Goal::None) || !self.points.is_empty()
    }

    pub fn max_points(&self) -> u32 {
        self.points
            .iter()
            .map(|&(_, points)| points)
            .max()
            .unwrap_or(0)
    }

    pub fn attempt(&self, mut search: impl FnMut(&Game) -> Result<Answer>) -> Result<Attempt> {
        let first = search(&self.game)?;
        let solved = match &self.goal {
            Goal::None => None,
            Goal::Moves { best, avoid } => Some(
                (best.is_empty() || best.contains(&first.played)) && !avoid.contains(&first.played),
            ),
            Goal::Mate(known) => Some(
                matches!(first.info.score, Some(Score::Mate(found)) if is_as_quick(found, *known)),
            ),
            Goal::Line(solution) => {
                Some(follows(self.game.clone(), solution, first.played, search)?)
            }
        };
        let points = self
            .points
            .iter()
            .find(|&&(played, _)| played == first.played)
            .map_or(0, |&(_, points)| points);
        Ok(Attempt {
            first,
            solved,
            points,
        })
    }
}

/// The legal moves that an opcode lists. It is an error only if it lists some and none is.
fn legal_moves(
    record: &epd::Record,
    opcode: &str,
    flaws: &mut Vec<RecordError>,
) -> Result<Vec<Move>, RecordError> {
    let legal: Vec<Move> = record.moves(opcode).flatten().collect();
    match record.moves(opcode).find_map(Result::err) {
        Some(error) if legal.is_empty() => return Err(error),
        Some(RecordError { line, cause }) => {
            flaws.push(RecordError::new(line, cause + "; the legal moves are used"))
        }
        None => {}
    }
    Ok(legal)
}

fn is_as_quick(found_mate: i32, known_mate: i32) -> bool {
    found_mate.signum() == known_mate.signum()
        && found_mate.unsigned_abs() <= known_mate.unsigned_abs()
}

/// As on Lichess, every move must be the listed one, or else mate at once.
fn follows(
    mut game: Game,
    solution: &[Move],
    mut chosen: Move,
    mut search: impl FnMut(&Game) -> Result<Answer>,
) -> Result<bool> {
    for turn in solution.chunks(2) {
        game.play(chosen)?;
        if chosen != turn[0] {
            return Ok(game.ending() == Some(Ending::Checkmate));
        }
        if let Some(&reply) = turn.get(1) {
            game.play(reply)?;
            chosen = search(&game)?.played;
        }
    }
    Ok(true)
}

/// From `c9` and `c8`, or else from a `c0` of the form `f5=10, Bf2=3`. Other comments give none.
fn points(record: &epd::Record) -> Result<Vec<(Move, u32)>, RecordError> {
    let listed = record.operands("c8").and_then(|text| {
        text.split_whitespace()
            .map(|number| number.parse().ok())
            .collect::<Option<Vec<u32>>>()
    });
    if let (Some(points), Some(_)) = (listed, record.operands("c9")) {
        let moves = record.moves("c9").collect::<Result<Vec<_>, _>>()?;
        if moves.len() != points.len() {
            return Err(RecordError::new(
                record.source.number,
                "c8 and c9 differ in length",
            ));
        }
        return Ok(moves.into_iter().zip(points).collect());
    }
    let entries = record
        .operands("c0")
        .unwrap_or_default()
        .split(',')
        .map(|entry| {
            let (text, points) = entry.trim().rsplit_once('=')?;
            Some((
                parse_move(record.game.position(), text).ok()?,
                points.parse().ok()?,
            ))
        });
    Ok(entries.collect::<Option<_>>().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use engine_core::Variant;

    use super::*;
    use crate::engine::Info;

    const ROOKS: &str = "6k1/5ppp/8/8/8/8/8/RR2K3";

    fn attempt(case: &Case, moves: &str, score: Score) -> (Option<bool>, u32) {
        let mut moves = moves.split(' ');
        let attempt = case.attempt(|game| {
            let played = game.position().parse_uci(moves.next().unwrap())?;
            Ok(Answer {
                played,
                elapsed: Duration::ZERO,
                info: Info {
                    score: Some(score),
                    ..Info::default()
                },
            })
        });
        attempt
            .map(|attempt| (attempt.solved, attempt.points))
            .unwrap()
    }

    #[test]
    fn each_kind_of_record_is_judged() {
        for (operations, played, mate, expected) in [
            ("bm Ra8#, Rb8#", "b1b8", 1, (Some(true), 0)),
            (
                "bm Ra8#; c0 \"Ra8#=10, Kd2=3\"",
                "e1d2",
                2,
                (Some(false), 3),
            ),
            (
                "bm Ra8#; c8 \"10 4\"; c9 \"a1a8 e1d2\"",
                "a1a8",
                1,
                (Some(true), 10),
            ),
            ("am Kd2; c0 \"a remark\"", "e1d2", 1, (Some(false), 0)),
            ("am Kd2", "e1e2", 1, (Some(true), 0)),
            ("bm #2", "a1a8", 1, (Some(true), 0)),
            ("dm 1", "e1d2", 2, (Some(false), 0)),
            ("bm #2", "e1d2", -1, (Some(false), 0)),
            ("id \"bare\"", "e1d2", 1, (None, 0)),
        ] {
            let text = format!("{ROOKS} w - - {operations};");
            let record = epd::read(text.as_bytes(), Variant::Standard)
                .next()
                .unwrap()
                .unwrap()
                .unwrap();
            assert_eq!(
                attempt(&Case::from_epd(record).unwrap(), played, Score::Mate(mate)),
                expected,
                "{operations}"
            );
        }
    }

    #[test]
    fn a_puzzle_needs_its_whole_line_or_another_mate() {
        let game = Game::from_fen(&format!("{ROOKS} b - -")).unwrap();
        let case = Case::from_puzzle(String::new(), game, "g8h8 e1e2 h8g8 a1a8", 1).unwrap();
        for (moves, solved) in [
            ("e1e2 a1a8", true),
            ("e1e2 b1b8", true),
            ("e1e2 a1a7", false),
            ("e1d2", false),
        ] {
            assert_eq!(
                attempt(&case, moves, Score::Centipawns(0)).0,
                Some(solved),
                "{moves}"
            );
        }
    }
}
