//! Writes PGN, in which no tag value or comment can break out of its place.

use std::fmt::{self, Write};

use super::{PgnGame, Variation};
use crate::{Move, Position};

const WIDTH: usize = 79;

impl fmt::Display for PgnGame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, value) in &self.tags {
            let value = value
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace(char::is_control, " ");
            writeln!(f, "[{name} \"{value}\"]")?;
        }
        let mut words = Vec::new();
        push_variation(&mut words, &self.main_line, *self.start.position());
        words.push(
            self.result
                .map_or("*".to_owned(), |result| result.to_string()),
        );

        let mut column = WIDTH;
        for word in words {
            let fits = column + word.len() < WIDTH;
            f.write_char(if fits { ' ' } else { '\n' })?;
            f.write_str(&word)?;
            column = word.len() + if fits { column + 1 } else { 0 };
        }
        f.write_str("\n\n")
    }
}

fn push_variation(words: &mut Vec<String>, line: &Variation, mut position: Position) {
    let comment = |text: &String| {
        // Readers take one space off each end.
        let padding = if text.trim_matches(' ') == text {
            ""
        } else {
            " "
        };
        format!("{{{padding}{}{padding}}}", text.replace('}', ")"))
    };
    words.extend(line.comments.iter().map(comment));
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
            Err(error) => return words.push(comment(&error.to_string())),
        };
        words.push(match (before.turn().is_white(), interrupted) {
            (true, _) => format!("{}. {san}", before.fullmoves()),
            (false, true) => format!("{}... {san}", before.fullmoves()),
            (false, false) => san,
        });
        words.extend(ply.nags.iter().map(|nag| format!("${nag}")));
        words.extend(ply.comments.iter().map(comment));
        for alternative in &ply.alternatives {
            words.push("(".to_owned());
            push_variation(words, alternative, before);
            words.push(")".to_owned());
        }
        interrupted = !ply.comments.is_empty() || !ply.alternatives.is_empty();
    }
}
