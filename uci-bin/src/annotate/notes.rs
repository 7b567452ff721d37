//! Writes a review into a game, in place of any earlier one.
//!
//! Each sentence that is added follows a signature, `[%tribune]`, by which a later run finds it.
//! The signature also names the glyph that was added, as in `[%tribune $4]`.

use std::ops::Range;

use engine_core::formats::pgn::{PgnGame, Ply, Variation};
use hybrid::analysis::{MoveReview, in_pawns};
use hybrid::{Move, Position};

use crate::wording::{before_and_after, finders, liking, standing_of_white, tablebase_result};

const SIGNATURE: &str = "[%tribune";
const EVAL: &str = "[%eval ";
/// The glyphs `!` to `?!`, of which a move has one at most.
const QUALITY_NAGS: Range<u8> = 1..7;
const LINE_PLIES: usize = 8;

/// `moves` has one review for each move of the main line but the null moves.
pub fn annotate(game: &mut PgnGame, moves: &[MoveReview]) {
    let mut position = *game.start.position();
    let mut reviews = moves.iter();
    for ply in &mut game.main_line.plies {
        if ply.played == Move::NULL {
            position.play_null();
        } else if let Some(review) = reviews.next() {
            erase(ply);
            write(ply, &position, review);
            position.play(ply.played);
        }
    }
}

fn write(ply: &mut Ply, position: &Position, review: &MoveReview) {
    let [before, after] = before_and_after(review);
    let eval = in_pawns(review.score_after);
    let mut comment = format!("{EVAL}{}]", eval.trim_start_matches('+'));
    let is_played = |line: &[String]| line.first() == Some(&review.uci);
    if let Some(mark) = review.mark {
        let mut glyph = String::new();
        if !ply.nags.iter().any(|nag| QUALITY_NAGS.contains(nag)) {
            ply.nags.insert(0, mark.nag());
            glyph = format!(" ${}", mark.nag());
        }
        let trap = review.traps.iter().find(|trap| is_played(&trap.line.uci));
        let trap = trap.map(|trap| format!(", into a trap ({})", liking(review, trap)));
        let best = match review.best.opening(1) {
            "" => "claiming the draw",
            best => best,
        };
        let trap = trap.unwrap_or_default();
        comment += &format!(
            " {SIGNATURE}{glyph}] {mark}{trap}: {best} was best{}.",
            finders(review)
        );
        add_line(ply, position, &review.best.uci, &format!("Best, {before}."));
        if let Some(refutation) = &review.refutation {
            let line = [std::slice::from_ref(&review.uci), &refutation.uci].concat();
            add_line(ply, position, &line, &format!("Refutation, {after}."));
        }
    }
    if let Some(entry) = review.tablebase {
        let result = tablebase_result(entry, review.mover());
        comment += &format!(" {SIGNATURE}] Tablebases: {result}.");
    }
    ply.comments.push(comment);
    for trap in review
        .traps
        .iter()
        .filter(|trap| !is_played(&trap.line.uci))
    {
        let remark = format!(
            "Trap ({}), {}.",
            liking(review, trap),
            standing_of_white(trap.score)
        );
        add_line(ply, position, &trap.line.uci, &remark);
    }
}

/// Adds a variation that ends with `remark`, unless the user has those moves already.
fn add_line(ply: &mut Ply, position: &Position, moves: &[String], remark: &str) {
    let mut position = *position;
    let playable = moves.iter().take(LINE_PLIES).map_while(|uci| {
        let played = position.parse_uci(uci).ok()?;
        position.play(played);
        Some(Ply::new(played))
    });
    let mut plies: Vec<Ply> = playable.collect();
    let is_covered = |known: &Variation| {
        known.plies.len() >= plies.len()
            && known
                .plies
                .iter()
                .zip(&plies)
                .all(|(a, b)| a.played == b.played)
    };
    if !ply.alternatives.iter().any(is_covered)
        && let Some(last) = plies.last_mut()
    {
        last.comments.push(format!("{SIGNATURE}] {remark}"));
        ply.alternatives.push(Variation {
            comments: Vec::new(),
            plies,
        });
    }
}

/// Takes away the move's old score, and what an earlier run added.
fn erase(ply: &mut Ply) {
    ply.alternatives.retain(|line| !is_generated(line));
    ply.comments.retain_mut(|comment| {
        let length = comment.len();
        while let Some((span, nag)) = signed_sentence(comment) {
            ply.nags.retain(|&known| Some(known) != nag);
            cut(comment, span);
        }
        while let Some(span) = command(comment, EVAL) {
            cut(comment, span);
        }
        length == 0 || !comment.is_empty()
    });
}

/// Whether a variation is as an earlier run left it. One that the user has added to is the user's.
fn is_generated(line: &Variation) -> bool {
    let is_bare = |ply: &Ply| ply.nags.is_empty() && ply.alternatives.is_empty();
    let Some((last, earlier)) = line.plies.split_last() else {
        return false;
    };
    let is_signed = |text: &String| {
        signed_sentence(text).is_some_and(|(span, _)| span.len() == text.trim().len())
    };
    line.comments.is_empty()
        && line.plies.iter().all(is_bare)
        && earlier.iter().all(|ply| ply.comments.is_empty())
        && matches!(&last.comments[..], [text] if is_signed(text))
}

fn command(comment: &str, opening: &str) -> Option<Range<usize>> {
    let start = comment.find(opening)?;
    Some(start..start + comment[start..].find(']')? + 1)
}

/// Where a signature and its sentence are, and its glyph. Programs that save a game join a move's
/// comments and wrap them anew, so the user's words may stand on either side.
fn signed_sentence(comment: &str) -> Option<(Range<usize>, Option<u8>)> {
    let signature = command(comment, SIGNATURE)?;
    let glyph = comment[signature.start..signature.end - 1].split_once('$');
    let rest = &comment[signature.end..];
    let stop = rest
        .match_indices('.')
        .map(|(at, _)| at + 1)
        .find(|&end| rest[end..].chars().next().is_none_or(char::is_whitespace));
    Some((
        signature.start..signature.end + stop.unwrap_or(0),
        glyph.and_then(|(_, number)| number.parse().ok()),
    ))
}

fn cut(comment: &mut String, span: Range<usize>) {
    let kept = format!(
        "{} {}",
        comment[..span.start].trim_end(),
        comment[span.end..].trim_start()
    );
    *comment = kept.trim().to_owned();
}

#[cfg(test)]
mod tests {
    use engine_core::formats::pgn::RawGame;
    use hybrid::Variant;

    use super::*;

    #[test]
    fn only_what_was_generated_is_erased() {
        let text = "1. f3 $2 $14 {Mine. [%eval -0.8] [%clk 0:01:00] [%tribune $2] Mistake:\n1...e5 was best. Mine too.} \
            (1. e4 e5 {[%tribune] Best, +0.30.}) (1. d4 {why not?} d5 {[%tribune] Best, +0.30.}) (1. c4) *";
        let raw = RawGame {
            line: 1,
            text: text.to_owned(),
        };
        let mut ply = raw
            .parse(Variant::Standard)
            .unwrap()
            .main_line
            .plies
            .remove(0);
        erase(&mut ply);
        assert_eq!(ply.nags, [14]);
        assert_eq!(ply.comments, ["Mine. [%clk 0:01:00] Mine too."]);
        let kept = ply
            .alternatives
            .iter()
            .map(|line| line.plies[0].played.to_string());
        assert_eq!(kept.collect::<Vec<_>>(), ["d2d4", "c2c4"]);
    }
}
