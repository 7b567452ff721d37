//! The tokens of PGN. No visible character is dropped: what fits nothing else is a `Word`.

use super::GameResult;

pub(super) const NULL_MOVES: [&str; 4] = ["--", "Z0", "0000", "@@@@"];
const QUOTES: [char; 3] = ['"', '“', '”'];
/// With no quotes, only its name tells a broken tag from a remark in brackets.
const COMMON_TAGS: &str = "Event Site Date Round White Black Result FEN SetUp Variant ECO Opening \
    WhiteElo BlackElo TimeControl Termination Annotator PlyCount";
/// A longer word is taken in pieces.
const LONGEST_WORD: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Tag {
        name: &'a str,
        /// Still escaped.
        value: &'a str,
        /// Whether it has both its quotes and both its brackets.
        is_sound: bool,
    },
    Comment(&'a str),
    /// A `{` with no `}` in the rest of the text.
    UnclosedComment,
    Open,
    Close,
    /// `None` stands for `*`.
    Result(Option<GameResult>),
    MoveNumber {
        digits: &'a str,
        is_black: bool,
    },
    Word(&'a str),
}

/// Yields each token with the offset at which it starts.
#[derive(Clone)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    pub offset: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, offset: usize) -> Self {
        Self { text, offset }
    }

    /// The tokens to come, but for closed comments, without taking them.
    pub fn ahead(&self) -> impl Iterator<Item = (usize, Token<'a>)> + use<'a> {
        self.clone()
            .filter(|(_, token)| !matches!(token, Token::Comment(_)))
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (usize, Token<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.text[self.offset..].trim_start_matches(is_gap);
        let start = self.text.len() - rest.len();
        let starts_line = start == 0 || self.text[..start].ends_with('\n');
        let line_comment = || {
            let line = first_line(rest);
            (Token::Comment(line[1..].trim()), line.len())
        };
        let (token, length) = match rest.chars().next()? {
            '%' if starts_line => line_comment(),
            ';' => line_comment(),
            '(' => (Token::Open, 1),
            ')' => (Token::Close, 1),
            '*' => (Token::Result(None), 1),
            '{' => match rest.find('}') {
                Some(end) => (Token::Comment(unpadded(&rest[1..end])), end + 1),
                None => (Token::UnclosedComment, rest.len()),
            },
            first if first == '[' || starts_line => {
                tag(rest, starts_line).unwrap_or_else(|| word(rest))
            }
            _ => word(rest),
        };
        self.offset = start + length;
        Some((start, token))
    }
}

/// Whether a word was meant as a move, legal or not.
pub(super) fn is_move(word: &str) -> bool {
    let mut pairs = word.as_bytes().windows(2);
    let castles = || {
        let letters: String = word.matches(char::is_alphanumeric).collect();
        matches!(letters.len(), 2 | 3) && letters.chars().all(|letter| "Oo0".contains(letter))
    };
    pairs.any(|pair| matches!(pair, [b'a'..=b'h', b'1'..=b'8']))
        || castles()
        || NULL_MOVES.contains(&word)
}

fn is_gap(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control()
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// `{ text }` and `{text}` are the same comment. Any other white space is the user's.
fn unpadded(comment: &str) -> &str {
    let comment = comment.strip_prefix(' ').unwrap_or(comment);
    comment.strip_suffix(' ').unwrap_or(comment)
}

/// A broken tag takes the rest of its line.
fn tag(text: &str, starts_line: bool) -> Option<(Token<'_>, usize)> {
    let is_blank = |letter: char| letter.is_whitespace() && letter != '\n';
    let fits = |letter: char| letter.is_alphanumeric() || "_+#=:-".contains(letter);
    let inside = text.strip_prefix('[');
    let named = inside.unwrap_or(text).trim_start_matches(is_blank);
    let after_name = named.trim_start_matches(fits);
    let name = Some(&named[..named.len() - after_name.len()]).filter(|name| !name.is_empty())?;
    let rest = after_name.trim_start_matches(is_blank);
    let quoted = rest.strip_prefix(QUOTES);
    let token = |value, is_sound| Token::Tag {
        name,
        value,
        is_sound,
    };
    if let Some((value, after)) = inside.and(quoted).and_then(tag_value) {
        return Some((token(value, true), text.len() - after.len()));
    }
    let line = || first_line(rest);
    let is_meant = match (inside, quoted) {
        (Some(_), Some(_)) => true,
        (None, Some(_)) => line().trim_end().ends_with("\"]"),
        (Some(_), None) => {
            starts_line
                && COMMON_TAGS.split(' ').any(|common| common == name)
                && line()
                    .split_once(']')
                    .is_none_or(|(_, after)| after.trim().is_empty())
        }
        (None, None) => false,
    };
    let is_edge = |letter: char| letter.is_whitespace() || "]'".contains(letter);
    is_meant.then(|| {
        let value = line().trim_matches(|letter| is_edge(letter) || QUOTES.contains(&letter));
        (token(value, false), text.len() - rest.len() + line().len())
    })
}

/// The value ends at the first quote that a `]` follows, since many files do not escape theirs.
fn tag_value(text: &str) -> Option<(&str, &str)> {
    let is_stop = |letter: char| letter == '\n' || QUOTES.contains(&letter);
    let stops = text.match_indices(is_stop);
    let mut quotes = stops.take_while(|(_, stop)| *stop != "\n").peekable();
    while let Some((end, quote)) = quotes.next() {
        let (value, after) = (&text[..end], &text[end + quote.len()..]);
        let after = after
            .trim_start_matches([' ', '\t', '\u{a0}'])
            .strip_prefix(']');
        let is_escaped = (value.len() - value.trim_end_matches('\\').len()) % 2 == 1;
        // A Windows path may end in a bare backslash.
        if let Some(after) = after.filter(|_| !is_escaped || quotes.peek().is_none()) {
            return Some((value, after));
        }
    }
    None
}

fn word(text: &str) -> (Token<'_>, usize) {
    let ends = |letter: char| is_gap(letter) || "(){;[$*".contains(letter);
    let mut letters = text.char_indices().skip(1);
    let end = letters.find(|&(offset, letter)| ends(letter) || offset >= LONGEST_WORD);
    let word = &text[..end.map_or(text.len(), |(end, _)| end)];
    if let Some(result) = GameResult::parse(word) {
        return (Token::Result(Some(result)), word.len());
    }
    let after_digits = word.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let after_dots = after_digits.trim_start_matches(['.', '…']);
    if word != "0000" && (after_dots.is_empty() || after_dots.len() < after_digits.len()) {
        let number = Token::MoveNumber {
            digits: &word[..word.len() - after_digits.len()],
            is_black: after_digits.len() - after_dots.len() > 1,
        };
        return (number, word.len() - after_dots.len());
    }
    (Token::Word(word), word.len())
}

pub(super) fn unescape(value: &str) -> String {
    let mut text = String::with_capacity(value.len());
    let mut letters = value.chars().peekable();
    while let Some(letter) = letters.next() {
        let escaped = letters.next_if(|next| letter == '\\' && matches!(next, '"' | '\\'));
        text.push(escaped.unwrap_or(letter));
    }
    text
}
