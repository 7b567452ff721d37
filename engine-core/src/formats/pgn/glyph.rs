//! Annotation signs, standing alone or joined to a move.

use super::Ply;
use crate::formats::epd::plain_dashes;

const QUALITY: [char; 2] = ['!', '?'];
const SIGNS: &str = "!?+#=/-–—‑−□∞⩲⩱±∓";
const GLYPHS: [(&str, u8); 22] = [
    ("!", 1),
    ("?", 2),
    ("!!", 3),
    ("??", 4),
    ("!?", 5),
    ("?!", 6),
    ("□", 7),
    ("=", 10),
    ("∞", 13),
    ("+=", 14),
    ("+/=", 14),
    ("⩲", 14),
    ("=+", 15),
    ("=/+", 15),
    ("⩱", 15),
    ("+/-", 16),
    ("±", 16),
    ("-/+", 17),
    ("∓", 17),
    ("+-", 18),
    ("-+", 19),
    ("N", 146),
];

/// The number of a glyph, written as `$14` or as its sign.
pub(super) fn number(word: &str) -> Option<u8> {
    if let Some(number) = word.strip_prefix('$') {
        return number.parse().ok();
    }
    let word = plain_dashes(word);
    let found = GLYPHS.iter().find(|(sign, _)| *sign == word);
    found.map(|&(_, nag)| nag)
}

/// Whether a word says something of the move before it.
pub(super) fn is_annotation(word: &str) -> bool {
    matches!(word, "e.p." | "ep")
        || number(word).is_some()
        || word.contains(QUALITY) && detach(word).0.is_empty()
}

/// Whether a word may be the result of a game that was forfeited or penalised, as `+/-`, `0-0`
/// and `½-0` are.
pub(super) fn is_forfeit(word: &str) -> bool {
    const SCORES: [&str; 8] = ["+", "-", "0", "1", "½", "1/2", "0F", "1F"];
    if word.starts_with(char::is_alphabetic) {
        return false;
    }
    let word = plain_dashes(word);
    let rests = SCORES.iter().filter_map(|score| word.strip_prefix(score));
    let mut seconds = rests.filter_map(|rest| rest.strip_prefix(['-', '/', ':']));
    seconds.any(|second| SCORES.contains(&second))
}

/// A move, and the signs at its end.
pub(super) fn detach(word: &str) -> (&str, &str) {
    word.split_at(word.trim_end_matches(|sign| SIGNS.contains(sign)).len())
}

/// Gives a move its signs. Those that have no glyph are kept as a comment.
pub(super) fn attach(ply: &mut Ply, signs: &str, gives_check: bool) {
    let (quality, rest): (String, String) = signs
        .chars()
        .filter(|&sign| sign != '#')
        .partition(|sign| QUALITY.contains(sign));
    // The plus of `Bb5+=` is a check if there is one, and otherwise part of the verdict.
    let after_check = rest.strip_prefix('+').filter(|_| gives_check);
    let verdict = [after_check, Some(&rest)]
        .into_iter()
        .flatten()
        .find(|verdict| number(verdict).is_some())
        .unwrap_or(rest.trim_start_matches('+'));
    for sign in [quality.as_str(), verdict] {
        match number(sign) {
            Some(nag) => ply.nags.push(nag),
            None if sign.is_empty() => {}
            None => ply.comments.push(sign.to_owned()),
        }
    }
}
