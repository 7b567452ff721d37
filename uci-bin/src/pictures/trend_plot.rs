//! The root moves' shares of the visits over a search, with their vetoes.

use hybrid::analysis::SearchTree;

use super::{Panel, VETO_COLOUR, escape};
use crate::wording::grouped;

/// Apart from each other and from the vetoes' red, for colour-blind readers too.
const COLOURS: [&str; 8] = [
    "#0072b2", "#e69f00", "#009e73", "#8e5bb5", "#56b4e9", "#8c6d31", "#cc79a7", "#59636e",
];
const LEFT: f32 = 44.0;
const TOP: f32 = 10.0;
const WIDTH: f32 = 480.0;
const HEIGHT: f32 = 200.0;
const LEADERS: usize = 3;

/// A plot for each panel, in all of which a move has the same colour.
pub fn plots(panels: &[Panel<'_>]) -> String {
    let trends = |count: usize| {
        panels
            .iter()
            .rev()
            .flat_map(move |panel| panel.tree.trends.iter().take(count))
    };
    let vetoed = trends(usize::MAX).filter(|trend| trend.vetoed.contains(&true));
    let mut moves: Vec<&str> = Vec::new();
    for trend in trends(LEADERS).chain(vetoed).chain(trends(usize::MAX)) {
        if !moves.contains(&trend.uci.as_str()) {
            moves.push(&trend.uci);
        }
    }
    panels
        .iter()
        .map(|panel| plot(panel.tree, panel.name(), &moves))
        .collect()
}

/// Plots as many of `moves` as there are colours.
fn plot(tree: &SearchTree, name: &str, moves: &[&str]) -> String {
    let ends = tree.timeline.first().zip(tree.timeline.last());
    let Some((&first, &last)) = ends.filter(|(first, last)| first < last) else {
        return format!("<p>{name}: too few playouts to plot.</p>\n");
    };
    // Most vetoes come early, so the axis is logarithmic.
    let x = |visits: u64| {
        LEFT + WIDTH * (visits as f32 / first as f32).ln() / (last as f32 / first as f32).ln()
    };
    let y = |share: f32| TOP + HEIGHT * (1.0 - share);

    let mut svg = String::new();
    for quarter in 0..=4_u8 {
        let level = y(f32::from(quarter) / 4.0);
        svg += &format!(
            "<path class=\"grid\" d=\"M{LEFT} {level}h{WIDTH}\"/><text x=\"{}\" y=\"{}\" text-anchor=\"end\">{}%</text>",
            LEFT - 6.0,
            level + 4.0,
            quarter * 25
        );
    }
    let ticks = (0..18).flat_map(|power| [1, 3].map(|digit| digit * 10_u64.pow(power)));
    for tick in ticks.filter(|tick| (first..=last).contains(tick)) {
        svg += &format!(
            "<path class=\"grid\" d=\"M{0:.1} {TOP}v{HEIGHT}\"/><text x=\"{0:.1}\" y=\"{1}\" text-anchor=\"middle\">{2}</text>",
            x(tick),
            y(0.0) + 16.0,
            grouped(tick)
        );
    }
    svg += &format!(
        "<text x=\"{}\" y=\"{}\" text-anchor=\"middle\">playouts</text>",
        LEFT + WIDTH / 2.0,
        y(0.0) + 32.0
    );

    let (mut marks, mut legend) = (String::new(), String::new());
    for (uci, colour) in moves.iter().zip(COLOURS) {
        let Some(trend) = tree.trends.iter().find(|trend| trend.uci == *uci) else {
            continue;
        };
        let point = |at: usize| format!("{:.1} {:.1}", x(tree.timeline[at]), y(trend.shares[at]));
        let (san, mut start) = (escape(&trend.san), 0);
        for run in trend.vetoed.chunk_by(PartialEq::eq) {
            let end = (start + run.len() + 1).min(tree.timeline.len());
            let points: Vec<String> = (start..end).map(point).collect();
            let class = if run[0] { "trend blocked" } else { "trend" };
            svg += &format!(
                "<path class=\"{class}\" stroke=\"{colour}\" d=\"M{}\"><title>{san}</title></path>",
                points.join("L")
            );
            if run[0] {
                marks += &format!(
                    "<path class=\"trend\" stroke=\"{VETO_COLOUR}\" d=\"M{}m-4-4l8 8m0-8l-8 8\"><title>{san} vetoed by playout {}</title></path>",
                    point(start),
                    grouped(tree.timeline[start])
                );
            }
            start += run.len();
        }
        legend += &format!("<span><i style=\"background:{colour}\"></i>{san}</span> ");
    }
    format!(
        "<figure><figcaption><b>{name}</b> {legend}</figcaption>\
         <svg class=\"plot\" viewBox=\"0 0 550 250\" role=\"img\" aria-label=\"Visit shares over time\">{svg}{marks}</svg></figure>\n"
    )
}
