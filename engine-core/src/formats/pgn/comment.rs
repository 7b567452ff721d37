//! The text of comments, in which a command such as `[%eval 0.3]` is never broken over lines.

const COMMAND: &str = "[%";

/// A comment as it stood between its braces, with each command on one line again.
pub(super) fn read(text: &str) -> String {
    let mut pieces = text.split(COMMAND);
    let mut comment = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (command, rest) = piece.split_at(piece.find(']').unwrap_or(0));
        comment += COMMAND;
        if command.contains(['\n', '\t']) {
            let words: Vec<&str> = command.split_whitespace().collect();
            comment += &words.join(" ").replace(", ", ",").replace(" ,", ",");
        } else {
            comment += command;
        }
        comment += rest;
    }
    comment
}

/// Text that could not be played, as a comment. Its commands would pass for those of the last
/// legal move, so they lose their `%`.
pub(super) fn from_movetext(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let text = words.join(" ").replace('{', "(").replace('}', ")");
    text.replace(COMMAND, "[")
}

/// A comment in its braces: whole if it is at most `width` long, or else in the pieces between
/// which a line may end.
pub(super) fn written(text: &str, width: usize) -> Vec<String> {
    // Stray ones from several lines could meet on one, which would then pass for binary data.
    let text = text.replace(|own: char| own.is_control() && !own.is_whitespace(), " ");
    // Readers take one space off each end.
    let padding = if text.trim_matches(' ') == text {
        ""
    } else {
        " "
    };
    let whole = format!("{{{padding}{}{padding}}}", text.replace('}', ")"));
    if whole.len() <= width {
        return vec![whole];
    }
    let (mut pieces, mut start, mut in_command) = (Vec::new(), 0, false);
    let last_bracket = whole.rfind(']').unwrap_or(0);
    for (at, letter) in whole.char_indices() {
        let (before, after) = (&whole[..at], &whole[at + letter.len_utf8()..]);
        match letter {
            '[' => in_command |= after.starts_with('%') && at < last_bracket,
            ']' => in_command = false,
            ' ' if !in_command && at > 1 && !before.ends_with(char::is_whitespace) => {
                // At the start of a line these would pass for an escape or a tag.
                let is_unsafe = |next: char| next.is_whitespace() || "%[}".contains(next);
                if after.starts_with(COMMAND) || !after.starts_with(is_unsafe) {
                    pieces.push(before[start..].to_owned());
                    start = at + 1;
                }
            }
            _ => {}
        }
    }
    pieces.push(whole[start..].to_owned());
    pieces
}
