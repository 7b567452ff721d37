//! Writes PGN, in which no tag value or comment can break out of its place.

use std::fmt::{self, Write};

use super::{FlawKind, GameResult, PgnGame, Variation, comment};
use crate::{Move, Position};

const WIDTH: usize = 79;
/// The tag that keeps a result which the moves do not bear out.
const CLAIMED_RESULT: &str = "ClaimedResult";

impl fmt::Display for PgnGame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut flaws = self.flaws.iter();
        let is_cut_short = flaws.any(|flaw| flaw.kind == FlawKind::CutShort);
        let result = self.result.filter(|_| !is_cut_short);
        let mut claimed = None;
        for (name, value) in &self.tags {
            // Readers believe the tag, whatever follows the moves.
            if result.is_none()
                && name.eq_ignore_ascii_case("Result")
                && GameResult::parse(value).is_some()
            {
                claimed = Some(value);
                write_tag(f, name, "*")?;
            } else {
                write_tag(f, name, value)?;
            }
        }
        claimed.map_or(Ok(()), |value| write_tag(f, CLAIMED_RESULT, value))?;
        let mut words = Vec::new();
        push_variation(&mut words, &self.main_line, *self.start.position());
        words.push(result.map_or("*".to_owned(), |result| result.to_string()));

        let mut column = WIDTH;
        for word in words {
            // A comment may have line breaks of its own.
            let fits = column + word.find('\n').unwrap_or(word.len()) < WIDTH;
            f.write_char(if fits { ' ' } else { '\n' })?;
            f.write_str(&word)?;
            column = match word.rsplit_once('\n') {
                Some((_, last_line)) => last_line.len(),
                None => word.len() + if fits { column + 1 } else { 0 },
            };
        }
        f.write_str("\n\n")
    }
}

fn write_tag(f: &mut fmt::Formatter<'_>, name: &str, value: &str) -> fmt::Result {
    let value = value
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace(char::is_control, " ");
    writeln!(f, "[{name} \"{value}\"]")
}

fn push_variation(words: &mut Vec<String>, line: &Variation, mut position: Position) {
    let comment = |text: &String| comment::written(text, WIDTH);
    words.extend(line.comments.iter().flat_map(comment));
    let mut interrupted = true;
    for ply in &line.plies {
        let before = position;
        let san = match position.san(ply.played) {
            Ok(san) => {
                position.play(ply.played);
                san
            }
            Err(_) if ply.played == Move::NULL && !position.is_check() => {
                position.play_null();
                "--".to_owned()
            }
            Err(error) => return words.extend(comment(&error.to_string())),
        };
        words.push(match (before.turn().is_white(), interrupted) {
            (true, _) => format!("{}. {san}", before.fullmoves()),
            (false, true) => format!("{}... {san}", before.fullmoves()),
            (false, false) => san,
        });
        words.extend(ply.nags.iter().map(|nag| format!("${nag}")));
        words.extend(ply.comments.iter().flat_map(comment));
        for alternative in &ply.alternatives {
            words.push("(".to_owned());
            push_variation(words, alternative, before);
            words.push(")".to_owned());
        }
        interrupted = !ply.comments.is_empty() || !ply.alternatives.is_empty();
    }
}
