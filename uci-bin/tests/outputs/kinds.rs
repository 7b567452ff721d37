//! A file is replaced only by one of its own kind.

use crate::{ANNOTATE, BINARY, Folder, GAME};

const OTHER_KINDS: [&[u8]; 5] = [
    GAME.as_bytes(),
    b"1. e4 e5 *\n",
    b"8/8/4k3/8/8/4K3/4P3/8 w - - bm Kd4;\n",
    b"\x48\0\0\0\0\0\0\0{\"weights\":{}}\x01\x02",
    b"{\"version\": 1}\n",
];

#[test]
fn no_flag_replaces_a_file_of_another_kind_whatever_its_name() {
    let folder = Folder::new();
    let tree = "analyse --nodes 1 --threads 1 --hash 1 --tree";
    for contents in OTHER_KINDS {
        for (command, name) in [
            (format!("{ANNOTATE} in.pgn --html"), "a.pgn"),
            (format!("{ANNOTATE} in.pgn --html"), "a.html"),
            (format!("{ANNOTATE} in.pgn -o"), "a.pgn"),
            (tree.to_owned(), "a.svg"),
            (tree.to_owned(), "a.dot"),
            (tree.to_owned(), "a.html"),
        ] {
            if !(command.ends_with("-o") && OTHER_KINDS[..2].contains(&contents)) {
                folder.write(name, contents);
                folder.refuses(&format!("{command} {name}"), "it exists and is not");
            }
        }
    }
}

#[test]
fn a_page_and_a_result_replace_their_own_kind_and_not_each_other() {
    let folder = Folder::new();
    folder.write("out.pgn", "");
    folder.write(
        "other.pgn",
        "[Variant \"Atomic\"]\n\n1. e4 *\n\n1. d4 -- 2. c4 *\n",
    );
    folder.annotate("other.pgn -o out.pgn --html page.html");
    let first_page = folder.read("page.html");
    folder.refuses(&format!("{ANNOTATE} in.pgn -o page.html"), "is not a PGN");
    folder.refuses(
        &format!("{ANNOTATE} in.pgn --html out.pgn"),
        "is not an HTML",
    );
    folder.annotate("in.pgn -o out.pgn --html page.html");
    assert_eq!(folder.read("out.pgn"), folder.annotate("in.pgn").0);
    assert_ne!(folder.read("page.html"), first_page);
    assert!(!folder.path("out.pgn.1.bak").exists());
}

#[test]
fn games_that_are_no_result_are_kept_under_a_free_name() {
    let folder = Folder::new();
    let result = folder.annotate("in.pgn").0;
    let mine = [
        GAME,
        &format!("Our club's games\n\n{GAME}"),
        "1. e4 { [%eval 0.17] [%clk 0:03:00] } e5 { [%eval 0.2] } *\n",
        "1. e4 {[%eval 17,22]} e5 {[%eval 20,21]} *\n",
        "[Variant \"Atomic\"]\n\n1. e4 *\n",
        &format!("{result}{GAME}"),
    ];
    folder.write("junk", "Dear club,\n");
    for (number, games) in (1..).zip(mine) {
        folder.write("mine.pgn", games);
        folder.refuses(&format!("{ANNOTATE} -o mine.pgn junk"), "holds no games");
        let said = folder.annotate("-o mine.pgn in.pgn").1;
        assert!(said.contains(&format!("mine.pgn.{number}.bak")), "{said}");
        assert_eq!(folder.read("mine.pgn"), result);
    }
    for (number, games) in (1..).zip(mine) {
        assert_eq!(folder.read(&format!("mine.pgn.{number}.bak")), games);
    }
}

#[test]
fn junk_fails_and_leaves_the_earlier_result() {
    let folder = Folder::new();
    let command = format!("{ANNOTATE} junk -o out.pgn --html page.html");
    let junk: [&[u8]; 3] = [b"", b"Dear club,\n", b"1. Buy milk\n2. Ring home\n"];
    for has_earlier in [false, true] {
        if has_earlier {
            folder.annotate("in.pgn -o out.pgn --html page.html");
        }
        for text in junk {
            folder.write("junk", text);
            folder.refuses(&command, "holds no games");
        }
    }
    folder.write("junk", "[Event \"?\"]\n\n1. Qh9 zzz *\n");
    folder.refuses(&command, "the earlier result stays");
}

#[test]
fn the_name_of_the_progress_file_is_no_licence_to_replace_it() {
    let folder = Folder::new();
    for (contents, cause) in [
        (GAME, "not a progress file"),
        ("tribune annotate progress, version 2\n", "another release"),
    ] {
        folder.write("out.pgn.progress", contents);
        folder.refuses(&format!("{ANNOTATE} in.pgn -o out.pgn"), cause);
    }
}

#[test]
fn the_log_is_added_only_to_a_log() {
    let folder = Folder::new();
    let log_to = |name: &str| {
        let mut command = folder.program(BINARY, "");
        command.args([
            &format!("setoption name Debug Log File value {name}"),
            "isready",
        ]);
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    };
    let named = ["a.pgn", "b.pgn", "c.epd", "net", "d.log"];
    for (name, contents) in named.into_iter().zip(OTHER_KINDS) {
        folder.write(name, contents);
        assert!(log_to(name).contains("is not a log"), "{name}");
        assert_eq!(folder.contents()[name], contents);
    }
    log_to("debug.txt");
    log_to("debug.txt");
    assert_eq!(folder.read("debug.txt").matches("<< readyok").count(), 2);
}
