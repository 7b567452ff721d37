//! The tokens of PGN. No character is dropped: what fits nothing else is a `Word`.

use super::GameResult;

pub(super) const QUOTES: [char; 3] = ['"', '“', '”'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// The value is still escaped.
    Tag {
        name: &'a str,
        value: &'a str,
    },
    Comment(&'a str),
    /// A `{` with no `}` in the rest of the text.
    UnclosedComment,
    Open,
    Close,
    /// `None` stands for `*`.
    Result(Option<GameResult>),
    MoveNumber(&'a str),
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
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (usize, Token<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.text[self.offset..].trim_start();
        let start = self.text.len() - rest.len();
        let line = || rest.lines().next().unwrap_or_default();
        let line_comment = || (Token::Comment(line()[1..].trim()), line().len());
        let (token, length) = match rest.chars().next()? {
            '%' if start == 0 || self.text[..start].ends_with('\n') => line_comment(),
            ';' => line_comment(),
            '(' => (Token::Open, 1),
            ')' => (Token::Close, 1),
            '*' => (Token::Result(None), 1),
            '{' => match rest.find('}') {
                Some(end) => (Token::Comment(unpadded(&rest[1..end])), end + 1),
                None => (Token::UnclosedComment, rest.len()),
            },
            '[' => tag(line()).unwrap_or_else(|| word(rest)),
            _ => word(rest),
        };
        self.offset = start + length;
        Some((start, token))
    }
}

/// `{ text }` and `{text}` are the same comment. Any other white space is the user's.
fn unpadded(comment: &str) -> &str {
    let comment = comment.strip_prefix(' ').unwrap_or(comment);
    comment.strip_suffix(' ').unwrap_or(comment)
}

/// The value ends at the first quote that a `]` follows, since many files do not escape theirs.
fn tag(line: &str) -> Option<(Token<'_>, usize)> {
    let (name, rest) = line[1..].split_once(QUOTES)?;
    let name = name.trim();
    let fits = |letter: char| letter.is_alphanumeric() || "_+#=:-".contains(letter);
    if name.is_empty() || !name.chars().all(fits) {
        return None;
    }
    rest.match_indices(QUOTES).find_map(|(end, quote)| {
        let after = rest[end + quote.len()..].trim_start().strip_prefix(']')?;
        let value = &rest[..end];
        let escaped = (value.len() - value.trim_end_matches('\\').len()) % 2 == 1;
        // A Windows path may end in a bare backslash.
        (!escaped || !after.contains(QUOTES))
            .then_some((Token::Tag { name, value }, line.len() - after.len()))
    })
}

fn word(text: &str) -> (Token<'_>, usize) {
    let ends = |letter: char| letter.is_whitespace() || "(){;[$*".contains(letter);
    let end = text
        .char_indices()
        .skip(1)
        .find(|&(_, letter)| ends(letter));
    let word = &text[..end.map_or(text.len(), |(end, _)| end)];
    if let Some(result) = GameResult::parse(word) {
        return (Token::Result(Some(result)), word.len());
    }
    let after_digits = word.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let after_dots = after_digits.trim_start_matches(['.', '…']);
    if word != "0000" && (after_dots.is_empty() || after_dots.len() < after_digits.len()) {
        let digits = &word[..word.len() - after_digits.len()];
        return (Token::MoveNumber(digits), word.len() - after_dots.len());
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
