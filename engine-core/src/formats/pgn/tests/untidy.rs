//! Untidy files give the games of clean ones, or name what is wrong.

use super::*;

fn assert_same(untidy: &str, clean: &str) {
    let read = |text: &str| -> Vec<_> {
        let games = parse_all(text.as_bytes()).into_iter();
        games.map(|game| essence(game.expect(text))).collect()
    };
    assert!(!read(clean).is_empty());
    assert_eq!(read(untidy), read(clean), "{untidy}");
}

#[test]
fn a_blank_line_anywhere_in_a_game_changes_nothing() {
    for game in [
        "[Result\t\"1-0\"] 1. Nf3 Nf6 2. d4 d5 1-0",
        "[Event\t\"a\"] Nf3 Nf6 d4 d5 e3 e6 Be2 Be7 0-0 +=",
        "{lead} 1.\te4 {note} 1...\te5 ( 1...\tc5 2. -- ) 2. Nf3 $1 Nc6 3. d4",
    ] {
        assert_same(&game.replace(' ', "\n\n"), game);
    }
}

#[test]
fn comments_around_a_game_are_its_own() {
    for (untidy, clean) in [
        ("{a}\n\n; b\n1. e4 *", "{a} {b} 1. e4 *"),
        ("1. d4 *\n{a} e4 *", "1. d4 *\n\n{a} 1. e4 *"),
        ("1. e4 1-0\n; Black resigned", "1. e4 {Black resigned} 1-0"),
        ("1. e4\n% a note\ne5 *", "1. e4 {a note} e5 *"),
        ("{heading}\n[Event \"a\"] *", "[Event \"a\"] *"),
        ("{ stray\n\n[Event \"a\"] *", "[Event \"a\"] *"),
    ] {
        assert_same(untidy, clean);
    }
    for gap in [" ", "\n"] {
        let found = parse_all(format!("{{Not\n1. d4 but}}{gap}1. e4 *").as_bytes());
        let [Ok(game)] = &found[..] else {
            panic!("{found:?}")
        };
        assert_eq!(game.main_line.comments, ["Not\n1. d4 but"]);
    }
}

#[test]
fn a_broken_first_tag_is_mended_in_its_own_game() {
    for tag in [
        "[Event x]",
        "[Event \"y\"",
        "[FEN \"4k3/8/8/8/8/8/4P3/4K3 w - - 0 1]",
        "FEN \"4k3/8/8/8/8/8/4P3/4K3 w - - 0 1\"]",
    ] {
        for before in ["", "1. d4 *\n", "1. d4\n\n"] {
            let bad = format!("{tag}\n[Site \"b\"]\n\n1. e4 *\n");
            let text = format!("{before}{bad}[Event \"c\"] 1. c4 *");
            let read = parse_all(text.as_bytes()).into_iter().map(Result::unwrap);
            let flawed: Vec<PgnGame> = read.filter(|game| !game.flaws.is_empty()).collect();
            let [game] = &flawed[..] else {
                panic!("{text}")
            };
            assert_eq!(
                (game.tags.len(), game.main_line.plies.len()),
                (2, 1),
                "{text}"
            );
            assert!(!game.tags[0].1.contains(['"', ']']), "{text}");
        }
    }
    assert_same("[pgn]\n[My games]\n1. e4 *", "1. e4 *");
}

#[test]
fn no_glyph_is_lost() {
    for (untidy, clean) in [
        (
            "e4 e5 ($142 1... c5!) ($140)",
            "e4 e5 (c5 $142 $1) ({$140})",
        ),
        (
            "e4 e5 Bc4+- Bc5= c3+= d6!?∞",
            "e4 e5 Bc4 $18 Bc5 $10 c3 $14 d6 $5 $13",
        ),
        ("Nf3!!! Nc6?!? e4 ???", "Nf3 {!!!} Nc6 {?!?} e4 {???}"),
        (
            "e4 d5 Bb5+= (Bb5+-) (Bb5++-) (Bb5!+)",
            "e4 d5 Bb5 $10 (Bb5 $18) (Bb5 $18) (Bb5 $1)",
        ),
    ] {
        assert_same(untidy, clean);
    }
}

#[test]
fn text_after_a_game_with_no_result_is_its_last_comment() {
    for text in [
        "\n-----",
        "\n\n=====",
        "\nSent by mail",
        "\n\nNotes: see move e4",
        "\n\n(to follow; soon)",
    ] {
        assert_same(
            &format!("1. e4 e5{text}\n1. d4{text}"),
            &format!("1. e4 e5 {{{0}}} * 1. d4 {{{0}}} *", text.trim()),
        );
    }
}

#[test]
fn what_lies_between_two_games_spoils_neither() {
    let second = "[Event \"b\"]\n[White \"w\"]\n\n1. d4 *";
    for gap in ["", "\n[White resigns]\n\n", "\n[Notes by \"Tal\"]\n\n"] {
        assert_same(
            &format!("1. e4\ne5 1-0{gap}{second}"),
            &format!("1. e4 e5 1-0\n\n{second}"),
        );
    }
    assert_same("1. e4 e5\n\n{a}\n1. d4 *", "1. e4 e5 {a} * 1. d4 *");
}

#[test]
fn a_control_character_hides_no_move_and_no_result() {
    assert_same("1. e4\u{1} e5\0 1-0\0", "1. e4 e5 1-0");
}

#[test]
fn a_control_character_in_a_fen_is_the_space_that_it_is_written_as() {
    let read = |counters| {
        parse_all(format!("[FEN \"8/8/8/8/8/k7/8/K6R w - - {counters}\"]\n*").as_bytes())
    };
    assert!(matches!(read("0\u{1}1")[..], [Ok(_)]));
    assert!(matches!(read("0 99999999999\u{1}1")[..], [Err(_)]));
}

#[test]
fn stray_control_characters_do_not_make_the_written_game_binary() {
    let strays = "\u{e}".repeat(20);
    let text = format!("1. e4 Ke3 a{strays}\nb{strays} *");
    let game = parse_all(text.as_bytes()).remove(0).unwrap();
    let again = parse_all(game.to_string().as_bytes()).remove(0).unwrap();
    assert_eq!(again.played().moves().len(), 1);
    assert_eq!(again.main_line.plies[0].comments.len(), 1);
}
