//! What the lab itself slept through is done again.

use crate::Lab;

/// At its first search it suspends the lab for so many seconds, and then has no answer in time.
/// After that it takes the queen.
const MOCK: &str = r#"
while read -r command rest; do
    case "$command" in
        uci) echo "option name Skill type spin default 1 min 0 max 9"; echo uciok ;;
        isready) echo readyok ;;
        quit) exit ;;
        go) if mkdir slept; then
                kill -STOP $PPID; sleep "$1"; kill -CONT $PPID
            else
                echo "bestmove h1g2"
            fi ;;
    esac
done
"#;
const PLAYER: &str = "cmd=sh,arg=mock.sh,arg=";
const GAMES: &str = "--book book.epd --games 2 --concurrency 1 --out run";

fn lab_with_mock() -> Lab {
    let lab = Lab::new();
    lab.write("mock.sh", MOCK);
    lab.write("book.epd", "7k/8/8/8/8/8/6q1/7K w - - bm Kxg2;\n");
    lab
}

#[test]
fn a_game_is_played_again_after_a_long_or_a_short_stop() {
    for command in [
        format!("match {PLAYER}3 {PLAYER}3 --tc 2"),
        format!("match {PLAYER}0 {PLAYER}0 --movetime 2000"),
        format!("tune {PLAYER}3 --spsa Skill:0:9:2 --pairs 1 --nodes 1 --timeout 2"),
    ] {
        let lab = lab_with_mock();
        let said = lab.run(&format!("{command} {GAMES}"));
        assert!(said.contains("game 1 is played again"), "{said}");
        let games = lab.games("run");
        let endings: Vec<_> = games.iter().map(|game| game.tag("Termination")).collect();
        assert_eq!(endings, [Some("normal"); 2], "{command}");
    }
}

#[test]
fn a_timed_position_is_searched_again() {
    let lab = lab_with_mock();
    let report = lab.json(&format!(
        "suite book.epd -p {PLAYER}3 --movetime 10 --timeout 2"
    ));
    assert_eq!(report["suites"][0]["totals"][0]["solved"], 1);
    assert_eq!(report["usage"][0]["moves"], 1);
}
