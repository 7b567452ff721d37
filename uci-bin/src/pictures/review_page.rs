//! The page of `annotate --html`, written a game at a time. It has no script.

use engine_core::formats::RecordError;
use engine_core::formats::pgn::PgnGame;
use hybrid::Color;
use hybrid::analysis::{Mark, MoveReview, Trap, expected_score};

use super::board::{self, GOOD_COLOUR};
use super::{OPEN_COLOUR, VETO_COLOUR, escape, page_start};
use crate::wording::{before_and_after, finders, liking, standing_of_white};

const MAX_MOMENTS: usize = 8;
const LINE_PLIES: usize = 6;
const TRAP_COLOUR: &str = "#8250df";
const MARKS: [(Mark, &str, &str); 3] = [
    (Mark::Inaccuracy, "Inaccuracies", "#d4a72c"),
    (Mark::Mistake, "Mistakes", "#e16f24"),
    (Mark::Blunder, "Blunders", VETO_COLOUR),
];
const GRAPH_LEFT: f32 = 44.0;
const GRAPH_WIDTH: f32 = 940.0;
const GRAPH_TOP: f32 = 8.0;
const GRAPH_HEIGHT: f32 = 160.0;

pub fn start(file_name: &str) -> String {
    page_start(&format!("Tribune: {file_name}"))
        + &format!(
            "<h1>Review of {}</h1>\n<p class=\"muted\">Scores are in pawns, for White, and the graphs show White's expected score. \
             On the boards the move played is red if it was an error and blue if not, the best move is green, and a trap is violet.</p>\n",
            escape(file_name)
        )
}

pub fn declined(error: &RecordError) -> String {
    format!(
        "<p class=\"warning\">A game was not reviewed: {}.</p>\n",
        escape(&error.to_string())
    )
}

/// `line` is where the game starts in its file, which makes its links unique.
pub fn game(line: usize, game: &PgnGame, moves: &[MoveReview]) -> String {
    let known = |tag: &str| {
        game.tag(tag)
            .filter(|value| value.contains(|letter| !"?.- ".contains(letter)))
    };
    let players = ["White", "Black"].map(|side| escape(known(side).unwrap_or(side)));
    let result = game
        .result
        .map(|result| format!(", {result}"))
        .unwrap_or_default();
    let occasion: Vec<&str> = ["Event", "Site", "Date"]
        .into_iter()
        .filter_map(known)
        .collect();
    let mut html = format!(
        "<section class=\"game\">\n<h2>{} – {}{result}</h2>\n<p class=\"muted\">{}</p>\n",
        players[0],
        players[1],
        escape(&occasion.join(", "))
    );
    if moves.is_empty() {
        return html + "<p>The game has no moves.</p>\n</section>\n";
    }
    let critical = critical(moves);
    html += &graph(line, moves, &critical);
    html += &tally(&players, moves);
    html += "<div class=\"moments\">\n";
    for &ply in &critical {
        html += &format!(
            "<figure id=\"g{line}-{ply}\">{}</figure>\n",
            moment(&moves[ply])
        );
    }
    html + "</div>\n</section>\n"
}

/// The worst errors, then the likeliest traps, in the order of play.
fn critical(moves: &[MoveReview]) -> Vec<usize> {
    let weight = |review: &MoveReview| match review.mark {
        Some(_) => 1.0 + review.loss,
        None => review.traps.first().map_or(0.0, |trap| trap.prior),
    };
    let mut plies: Vec<usize> = (0..moves.len())
        .filter(|&ply| weight(&moves[ply]) > 0.0)
        .collect();
    plies.sort_by(|&a, &b| weight(&moves[b]).total_cmp(&weight(&moves[a])));
    plies.truncate(MAX_MOMENTS);
    plies.sort_unstable();
    plies
}

fn move_number(review: &MoveReview) -> &str {
    review.fen.rsplit(' ').next().unwrap_or_default()
}

/// The move with its number and its mark.
fn label(review: &MoveReview) -> String {
    let dots = review.mover().fold_wb(".", "...");
    format!(
        "{}{dots}{}{}",
        move_number(review),
        review.san,
        review.mark.map_or("", Mark::sign)
    )
}

fn graph(line: usize, moves: &[MoveReview], critical: &[usize]) -> String {
    let x = |plies: usize| GRAPH_LEFT + GRAPH_WIDTH * plies as f32 / moves.len() as f32;
    let y = |expected: f32| GRAPH_TOP + GRAPH_HEIGHT * (1.0 - expected);
    let (mut outline, mut numbers, mut dots) = (String::new(), String::new(), String::new());
    let numbering = 2 * moves.len().div_ceil(40);
    for (ply, review) in moves.iter().enumerate() {
        let (across, level) = (x(ply + 1), y(review.expected_after));
        outline += &format!("L{across:.1} {level:.1}");
        if ply % numbering == 0 {
            numbers += &format!(
                "<text x=\"{across:.1}\" y=\"{}\" text-anchor=\"middle\">{}</text>",
                y(0.0) + 15.0,
                move_number(review)
            );
        }
        let marked = MARKS.iter().find(|(mark, ..)| review.mark == Some(*mark));
        let colour = marked
            .map(|&(.., colour)| colour)
            .or(critical.contains(&ply).then_some(TRAP_COLOUR));
        let paint = colour.map_or("fill=\"transparent\"".to_owned(), |colour| {
            format!("fill=\"{colour}\" stroke=\"#fff\"")
        });
        let dot = format!(
            "<circle cx=\"{across:.1}\" cy=\"{level:.1}\" r=\"5\" {paint}><title>{} {}</title></circle>",
            label(review),
            before_and_after(review)[1]
        );
        dots += &if critical.contains(&ply) {
            format!("<a href=\"#g{line}-{ply}\">{dot}</a>")
        } else {
            dot
        };
    }
    let levels = [0.0, 0.5, 1.0].map(|expected| {
        format!(
            "<text x=\"{}\" y=\"{}\" text-anchor=\"end\">{:.0}%</text>",
            GRAPH_LEFT - 6.0,
            y(expected) + 4.0,
            expected * 100.0
        )
    });
    format!(
        "<svg class=\"plot\" viewBox=\"0 0 1000 192\" aria-label=\"Evaluation graph\">\
         <rect x=\"{GRAPH_LEFT}\" y=\"{GRAPH_TOP}\" width=\"{GRAPH_WIDTH}\" height=\"{GRAPH_HEIGHT}\" fill=\"#454c54\"/>\
         <path d=\"M{GRAPH_LEFT} {}V{:.1}{outline}V{0}z\" fill=\"#eff2f5\"/>\
         <path d=\"M{GRAPH_LEFT} {}h{GRAPH_WIDTH}\" stroke=\"#8c959f\" stroke-dasharray=\"4\"/>{}{numbers}{dots}</svg>\n",
        y(0.0),
        y(expected_score(moves[0].score_before)),
        y(0.5),
        levels.concat()
    )
}

fn tally(players: &[String; 2], moves: &[MoveReview]) -> String {
    let dot = |name: &str, colour: &str| {
        format!("<th><span style=\"color:{colour}\">●</span> {name}</th>")
    };
    let mut html = "<div class=\"scroll\"><table><tr><th></th>".to_owned();
    html.extend(MARKS.map(|(_, name, colour)| dot(name, colour)));
    html += &dot("Traps avoided", TRAP_COLOUR);
    for (player, side) in players.iter().zip([Color::White, Color::Black]) {
        let own = || moves.iter().filter(|review| review.mover() == side);
        html += &format!("</tr><tr><td>{player}</td>");
        html.extend(MARKS.map(|(mark, ..)| {
            format!(
                "<td>{}</td>",
                own().filter(|review| review.mark == Some(mark)).count()
            )
        }));
        let traps =
            own().flat_map(|review| review.traps.iter().filter(|trap| !is_sprung(review, trap)));
        html += &format!("<td>{}</td>", traps.count());
    }
    html + "</tr></table></div>\n"
}

fn is_sprung(review: &MoveReview, trap: &Trap) -> bool {
    trap.line.uci.first() == Some(&review.uci)
}

fn moment(review: &MoveReview) -> String {
    let mut arrows = vec![(
        review.uci.as_str(),
        review.mark.map_or(OPEN_COLOUR, |_| VETO_COLOUR),
    )];
    let mut text = format!("<h3>{}</h3>", label(review));
    if let Some(mark) = review.mark {
        arrows.extend(
            review
                .best
                .uci
                .first()
                .map(|uci| (uci.as_str(), GOOD_COLOUR)),
        );
        let [before, after] = before_and_after(review);
        let best = match review.best.opening(LINE_PLIES) {
            "" => "to claim the draw",
            best => best,
        };
        text += &format!(
            "<p>{mark}: {before} → {after}.</p><p>Best was {best}{}.</p>",
            finders(review)
        );
    }
    if let Some(line) = &review.refutation {
        text += &format!("<p>Refuted by {}.</p>", line.opening(LINE_PLIES));
    }
    for trap in &review.traps {
        let liking = liking(review, trap);
        if is_sprung(review, trap) {
            text += &format!("<p>The move is a trap ({liking}).</p>");
        } else {
            arrows.extend(trap.line.uci.first().map(|uci| (uci.as_str(), TRAP_COLOUR)));
            text += &format!(
                "<p>Trap ({liking}): {} ({}).</p>",
                trap.line.opening(LINE_PLIES),
                standing_of_white(trap.score)
            );
        }
    }
    let board = board::board(&review.fen, Color::White, &arrows, "class=\"board\"");
    format!("{board}<figcaption>{text}</figcaption>")
}
