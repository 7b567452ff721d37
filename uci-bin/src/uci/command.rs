//! One line of input, parsed.

use super::go::Go;

/// The most of an unknown line that is quoted back.
const QUOTED_LETTERS: usize = 80;

#[derive(Debug, PartialEq)]
pub enum Command {
    Uci,
    IsReady,
    NewGame,
    SetOption {
        name: String,
        value: String,
    },
    /// Even a bad one replaces the position, so that the old one is not searched in its place.
    Position(Result<PositionText, String>),
    Go(Box<Go>),
    Board,
    Eval,
    Bench,
    Genfens(String),
    Stop,
    PonderHit,
    Quit,
    /// Part of the protocol, but of no concern to this engine.
    Ignored,
    Invalid(String),
}

#[derive(Debug, PartialEq)]
pub struct PositionText {
    /// `None` for the standard start.
    pub fen: Option<String>,
    pub moves: String,
}

/// The first word, and all that follows it.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()))
}

/// The text before and after the first `keyword`, as it was sent.
fn split_at_keyword<'a>(text: &'a str, keyword: &str) -> (&'a str, &'a str) {
    let mut rest = text;
    loop {
        let (word, after) = split_word(rest);
        if word.is_empty() || word == keyword {
            return (&text[..text.len() - rest.len()], after);
        }
        rest = after;
    }
}

impl Command {
    /// `None` for a blank line or a `#` comment. Unknown words before a command are skipped, as
    /// the protocol asks.
    pub fn parse(line: &str) -> Option<Self> {
        let (mut word, mut rest) = split_word(line);
        if word.is_empty() || word.starts_with('#') {
            return None;
        }
        while !word.is_empty() {
            if let Some(command) = Self::named(word, rest) {
                return Some(command);
            }
            (word, rest) = split_word(rest);
        }
        Some(Self::Invalid(format!(
            "unknown command: {:.QUOTED_LETTERS$}",
            line.trim()
        )))
    }

    fn named(word: &str, rest: &str) -> Option<Self> {
        Some(match word {
            "uci" => Self::Uci,
            "isready" => Self::IsReady,
            "ucinewgame" => Self::NewGame,
            "setoption" => set_option(rest),
            "position" => Self::Position(position(rest)),
            "go" => Self::Go(Box::new(Go::parse(rest))),
            "d" => Self::Board,
            "eval" => Self::Eval,
            "bench" => Self::Bench,
            "genfens" => Self::Genfens(rest.to_owned()),
            "stop" => Self::Stop,
            "ponderhit" => Self::PonderHit,
            "quit" => Self::Quit,
            "debug" | "register" => Self::Ignored,
            _ => return None,
        })
    }
}

fn set_option(text: &str) -> Command {
    let ("name", rest) = split_word(text) else {
        return Command::Invalid("setoption needs 'name' and the option's name".to_owned());
    };
    let (name, value) = split_at_keyword(rest, "value");
    Command::SetOption {
        name: name.split_whitespace().collect::<Vec<&str>>().join(" "),
        value: value.trim().to_owned(),
    }
}

fn position(text: &str) -> Result<PositionText, String> {
    let (start, moves) = split_at_keyword(text, "moves");
    let fen = match split_word(start) {
        ("startpos", "") => None,
        ("fen", fen) => Some(fen.trim().to_owned()),
        _ => {
            return Err(
                "position needs 'startpos' or 'fen' and a FEN, then 'moves' before any moves"
                    .to_owned(),
            );
        }
    };
    Ok(PositionText {
        fen,
        moves: moves.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_value_is_kept_as_sent() {
        let command = Command::parse("setoption  name Syzygy  Path value my  value tables:");
        assert_eq!(
            command,
            Some(Command::SetOption {
                name: "Syzygy Path".into(),
                value: "my  value tables:".into()
            })
        );
        let button = Command::parse("setoption name Clear Hash");
        assert_eq!(
            button,
            Some(Command::SetOption {
                name: "Clear Hash".into(),
                value: String::new()
            })
        );
    }

    #[test]
    fn unknown_words_before_a_command_are_skipped() {
        assert_eq!(Command::parse("\tjoho isready "), Some(Command::IsReady));
        assert_eq!(Command::parse("  "), None);
        assert!(matches!(Command::parse("joho"), Some(Command::Invalid(_))));
    }

    #[test]
    fn moves_without_their_keyword_are_not_dropped_in_silence() {
        assert!(matches!(
            Command::parse("position startpos e2e4"),
            Some(Command::Position(Err(_)))
        ));
        assert!(matches!(
            Command::parse("position startpos  "),
            Some(Command::Position(Ok(_)))
        ));
    }
}
