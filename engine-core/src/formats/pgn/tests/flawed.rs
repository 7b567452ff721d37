//! A flawed game keeps its legal moves, and the rest of its text as comments.

use super::*;
use FlawKind::{CutShort, LostMoves, Mended};

/// The flaws of a game with this result tag and these moves, and how it is then written.
fn mend(result: &str, moves: &str) -> (Vec<FlawKind>, String) {
    let read = |text: &str| match &parse_all(text.as_bytes())[..] {
        [Ok(game)] => game.clone(),
        other => panic!("{text}: {other:?}"),
    };
    let game = read(&format!("[Result \"{result}\"]\n\n{moves}"));
    let written = game.to_string();
    let again = read(&written);
    assert_eq!((again.to_string(), again.flaws), (written.clone(), vec![]));
    let kinds = game.flaws.iter().map(|flaw| flaw.kind).collect();
    let (_, movetext) = written.split_once("\n\n").unwrap();
    (kinds, movetext.trim().replace('\n', " "))
}

#[test]
fn moves_go_on_after_a_sign_or_a_remark() {
    for (moves, expected) in [
        ("1. e4 D e5 *", "1. e4 {D} 1... e5 *"),
        ("1. e4D e5 *", "1. e4 {D} 1... e5 *"),
        ("1. e4 (D) e5 *", "1. e4 {(D)} 1... e5 *"),
        ("1. e4 [#] {a} e5 *", "1. e4 {[#]} {a} 1... e5 *"),
        ("1. e4 e5 guards d4 2. f4 *", "1. e4 e5 {guards d4} 2. f4 *"),
        (
            "1. e4 so far good 1... e5 *",
            "1. e4 {so far good} 1... e5 *",
        ),
        ("(1. d4) 1. e4 *", "{(1. d4)} 1. e4 *"),
        ("1. e4 ) e5 *", "1. e4 {)} 1... e5 *"),
        ("e4 a6 e5 d5 exd6ep *", "1. e4 a6 2. e5 d5 3. exd6 *"),
    ] {
        assert_eq!(mend("*", moves), (vec![Mended], expected.to_owned()));
    }
}

#[test]
fn an_illegal_move_ends_its_own_line_and_no_other() {
    for (moves, kind, expected) in [
        ("1. e4 e5 2. Ke3 1-0", LostMoves, "1. e4 e5 {2. Ke3} 1-0"),
        ("1. e4 I won 1-0", LostMoves, "1. e4 {I won} 1-0"),
        ("1. e4 Sf6 2. d4 1-0", LostMoves, "1. e4 {Sf6 2. d4} 1-0"),
        (
            "1. e4 d5 2. xx dxe4 1-0",
            LostMoves,
            "1. e4 d5 {2. xx dxe4} 1-0",
        ),
        (
            "1. e4 e4 {[%clk 0:01]} 1-0",
            LostMoves,
            "1. e4 {e4 ([clk 0:01])} 1-0",
        ),
        (
            "1. e4 (1. d4 d4 (1... f5)) e5 1-0",
            Mended,
            "1. e4 ( 1. d4 {d4 (1... f5)} ) 1... e5 1-0",
        ),
        (
            "1. e4 (1. d5 e5) e5 1-0",
            Mended,
            "1. e4 {(1. d5 e5)} 1... e5 1-0",
        ),
        ("1. e4 (1. d4 1-0", Mended, "1. e4 ( 1. d4 ) 1-0"),
    ] {
        assert_eq!(mend("1-0", moves), (vec![kind], expected.to_owned()));
    }
}

#[test]
fn a_forfeit_is_neither_castling_nor_a_glyph() {
    let moves = "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5";
    for result in ["0-0", "0:0", "+/-", "-/+", "+:-", "-/-", "½-0", "+-", "--"] {
        for before in ["", &format!("{moves} "), &format!("{moves} 4. O-O ")] {
            let expected = (vec![], format!("{before}*"));
            assert_eq!(mend(result, &format!("{before}{result}")), expected);
        }
    }
    for (result, end, expected) in [
        ("0-0", "4. 0-0 0-0 0-0", "4. O-O O-O *"),
        ("*", "0-0", "{0-0} *"),
        ("1-0", "+/-", "{+/-} 1-0"),
        ("1-0", "+/- 1-0", "$16 1-0"),
        ("0-1", "4. 0-0 0-0 0-1", "4. O-O O-O 0-1"),
    ] {
        let found = mend(result, &format!("{moves} {end}"));
        assert_eq!(found, (vec![], format!("{moves} {expected}")));
    }
}

#[test]
fn a_game_cut_anywhere_is_flawed_and_unfinished() {
    let moves = "1. e4 {a [%clk 0:01]} e5 (1... c5 $14) 2. Nf3 Nc6 1-0";
    for end in 0..moves.len() {
        let (kinds, written) = mend("1-0", &moves[..end]);
        assert!(kinds.contains(&CutShort) && written.ends_with('*'), "{end}");
    }
    assert_eq!(mend("0-1", "f3 e5 g4 Qh4#").0, []);
}

#[test]
fn a_result_in_doubt_is_none_and_stays_in_the_text() {
    let game = parse_all(b"[Result \"1-0\"] 1. e4 0-1").remove(0).unwrap();
    let expected = "[Result \"*\"]\n[ClaimedResult \"1-0\"]\n\n1. e4 {0-1} *\n\n";
    assert_eq!((game.result, game.to_string().as_str()), (None, expected));
}

#[test]
fn long_comments_are_wrapped_around_their_commands() {
    for indent in 0..40 {
        let words = "word [%cal Ga1a2] 5 % [sic] [%eval 0.3,20] ".repeat(8);
        let text = format!("1. e4 {{{} {words}end}} *", "x".repeat(indent + 1));
        let written = parse_all(text.as_bytes()).remove(0).unwrap().to_string();
        for line in written.lines() {
            assert!(line.len() < 80 && !line.starts_with('%'), "{line}");
            assert_eq!(line.matches('[').count(), line.matches(']').count());
        }
        assert_eq!(written.trim().replace('\n', " "), text);
        let again = parse_all(written.as_bytes()).remove(0).unwrap();
        assert_eq!(again.to_string(), written);
    }
}
