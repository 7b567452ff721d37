//! Files that are damaged, compressed, in another encoding or too large.

use std::fs;
use std::io::Write;
use std::process::Output;

use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::{printed, refusal, support, tribune};

const GAME: &str = "[White \"A\"]\n[Result \"1-0\"]\n\n1. e4 e5 1-0\n\n";

fn run(input: impl AsRef<[u8]>, flags: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    tribune(
        folder.path(),
        "annotate",
        "in",
        &format!("--nodes 1 {flags}"),
    )
}

/// The annotated games, which a second run must leave as they are, and the warnings.
fn annotate(input: impl AsRef<[u8]>) -> (String, String) {
    let output = run(input, "");
    let games = printed(&output).to_owned();
    assert_eq!(printed(&run(&games, "")), games);
    (games, String::from_utf8(output.stderr).unwrap())
}

fn archives(text: &str) -> [Vec<u8>; 3] {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(text.as_bytes()).unwrap();
    bzip2.write_all(text.as_bytes()).unwrap();
    let frame = compress_to_vec(text.as_bytes(), CompressionLevel::Fastest);
    // As `pzstd` writes it, after a skippable frame with its size.
    let size = (frame.len() as u32).to_le_bytes();
    let zstd = [&b"\x50\x2a\x4d\x18\x04\0\0\0"[..], &size, &frame].concat();
    [gzip.finish().unwrap(), bzip2.finish().unwrap(), zstd]
}

#[test]
fn a_forfeit_adds_no_move_and_no_glyph() {
    for result in ["0-0", "+/-"] {
        let (games, _) = annotate(format!(
            "[Result \"{result}\"]\n\ne4 e5 Nf3 Nf6 Be2 Be7 {result}"
        ));
        assert_eq!(games.matches("[%eval").count(), 6);
        assert!(games.contains(result) && !games.contains("$16"), "{games}");
    }
}

#[test]
fn a_wrapped_score_is_replaced_and_long_comments_are_wrapped() {
    let words = "word ".repeat(60);
    let (games, _) = annotate(format!("1. e4 {{[%eval\n52,26] {words}[%emt\n0:00:16]}} *"));
    assert_eq!(games.matches("[%eval").count(), 1);
    assert!(games.contains("[%emt 0:00:16]"), "{games}");
    assert!(games.lines().all(|line| line.len() < 80), "{games}");
}

#[test]
fn one_bad_token_does_not_cost_the_game() {
    let fen = "[FEN \"4k3/8/8/8/8/8/4P3/4K3 w - - 0 1;\"]";
    for (text, plies, kept) in [
        ("1. e4 a6 2. e5 d5 3. exd6ep cxd6 1-0", 6, "exd6"),
        ("1. e4 D e5 1-0", 2, "{D}"),
        ("1. e4 e5 2. Ke4 1-0", 2, "{2. Ke4}"),
        ("1. e4 (1. d4 Ke7) e5 1-0", 2, "{Ke7}"),
        (&format!("{fen} 1. e4 1-0"), 1, "0 1\"]"),
    ] {
        let (games, warnings) = annotate(format!("[Variant \"Regular\"]\n{text}"));
        assert_eq!(games.matches("[%eval").count(), plies, "{games}");
        assert!(
            games.contains(kept) && games.ends_with("1-0\n\n"),
            "{games}"
        );
        assert!(warnings.contains("in, line 2: "), "{warnings}");
    }
}

#[test]
fn analyse_takes_the_legal_part_of_a_pasted_game_but_no_mistyped_move() {
    let analyse = |moves| tribune(".".as_ref(), "analyse", moves, "--nodes 1");
    let pasted = analyse("1. e4 D e5 2. Ke4 1-0");
    assert!(printed(&pasted).starts_with("rnbqkbnr/pppp1ppp/8/4p3/4P3/"));
    assert!(String::from_utf8_lossy(&pasted.stderr).contains("illegal move Ke4"));
    for typed in ["1. e4 e5 2. Ke4", "e4 e5 Nf"] {
        assert!(refusal(&analyse(typed)).contains("move"));
    }
}

#[test]
fn a_game_cut_short_is_named_and_stays_unfinished() {
    let (games, warnings) = annotate(GAME.replace(" 1-0\n", ""));
    assert!(games.contains("[Result \"*\"]") && games.ends_with("*\n\n"));
    assert!(
        warnings.contains("line 4: the game is cut short"),
        "{warnings}"
    );
}

#[test]
fn text_in_a_code_page_is_read_as_written_however_late_it_comes() {
    let padding = "\n".repeat(400_000);
    let file = |name: &[u8]| {
        [
            GAME.as_bytes(),
            padding.as_bytes(),
            b"[Event \"",
            name,
            b"\"] *",
        ]
        .concat()
    };
    let (games, warnings) = annotate(file(
        b"\xcf\xe5\xf0\xe2\xe5\xed\xf1\xf2\xe2\xee \xea\xeb\xf3\xe1\xe0",
    ));
    assert!(games.contains("Первенство клуба"), "{games}");
    assert!(warnings.contains("windows-1251") && warnings.contains("--encoding"));

    let czech = file(b"Dvo\xf8\xe1k");
    assert!(annotate(&czech).1.contains("--encoding"));
    assert!(printed(&run(&czech, "--encoding windows-1250")).contains("Dvořák"));
    assert_eq!(run(&czech, "--encoding utf-8").status.code(), Some(1));
}

#[test]
fn compressed_games_are_read_to_their_last_member() {
    let plain = run(GAME.repeat(2), "");
    for archive in archives(GAME) {
        assert_eq!(printed(&run(archive.repeat(2), "")), printed(&plain));
        for kept in [archive.len() - 3, archive.len() + 12] {
            let output = run(&archive.repeat(2)[..kept], "");
            assert_eq!(output.status.code(), Some(1));
            assert!(String::from_utf8_lossy(&output.stderr).contains("cut short"));
        }
    }
}

#[test]
fn junk_and_input_past_a_limit_are_refused_by_name() {
    for (input, cause) in [
        (vec![0; 1000], "binary data"),
        (b"\xfd7zXZ\0...".to_vec(), "archive (xz)"),
        (
            format!("1. e4 {}", "(".repeat(300)).into(),
            "limit of 200 levels",
        ),
        (vec![0; 9 << 20], "limit of 8388608 bytes in a line"),
        (
            format!("1. e4 {{{}", "a b c d\n".repeat(9 << 17)).into(),
            "limit of 8388608 bytes in a game",
        ),
        (
            format!("[White \"A\"] {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(5001)).into(),
            "limit of 20000 plies",
        ),
        (
            format!("1. e4 {}", "(1. d4 ".repeat(201)).into(),
            "limit of 200 levels",
        ),
    ] {
        let output = run(input, "");
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(cause),
            "{cause}"
        );
        assert_eq!(output.status.code(), Some(1), "{cause}");
    }
}

#[test]
fn genfens_parses_only_a_sample_of_a_large_book() {
    let folder = tempfile::tempdir().unwrap();
    let pair = "4k3/pppp4/8/8/8/8/PPPP4/4K3 w - -\nno/such/board/as/this/one/at/all w - -\n";
    let [book, ..] = archives(&pair.repeat(200_000));
    fs::write(folder.path().join("book"), book).unwrap();
    let genfens = || {
        let mut command = support::command(support::BINARY);
        command.args(["genfens 2 seed 3 book book min 0 max 999", "quit"]);
        printed(&command.current_dir(&folder).output().unwrap()).to_owned()
    };
    let output = genfens();
    assert_eq!(output.matches("info string genfens").count(), 2);
    let (_, count) = output.split_once(", skipped ").unwrap();
    let parsed_and_skipped: u32 = count.split(' ').next().unwrap().parse().unwrap();
    assert!((9_000..11_000).contains(&parsed_and_skipped), "{output}");
    assert_eq!(genfens(), output);
}
