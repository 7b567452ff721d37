//! The root moves' shares of the visits over a search, with their vetoes.

use askama::Template;

use super::{Panel, VETO_COLOUR};
use crate::wording::grouped;

/// Apart from each other and from the vetoes' red, for colour-blind readers too.
const COLOURS: [&str; 8] = [
    "#0072b2", "#e69f00", "#009e73", "#8e5bb5", "#56b4e9", "#8c6d31", "#cc79a7", "#59636e",
];
const WIDTH: u16 = 480;
const HEIGHT: u16 = 200;
const LEADERS: usize = 3;

#[derive(Template)]
#[template(path = "tree/plot.html")]
pub struct Plot<'a> {
    name: &'static str,
    ticks: Vec<(f32, String)>,
    curves: Vec<Curve<'a>>,
}

struct Curve<'a> {
    san: &'a str,
    colour: &'static str,
    stretches: Vec<Stretch>,
}

/// A part of a curve in which the move is open, or one in which it is vetoed.
struct Stretch {
    points: Vec<String>,
    vetoed_by: Option<String>,
}

/// The moves in the order in which they get colours: leaders, then vetoed ones, then the rest.
fn by_interest<'a>(panels: &[Panel<'a>]) -> Vec<&'a str> {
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
    moves
}

impl<'a> Plot<'a> {
    /// A move has the same colour in all of them.
    pub fn of_each(panels: &[Panel<'a>]) -> Vec<Self> {
        let moves = by_interest(panels);
        panels
            .iter()
            .map(|panel| Self::new(panel, &moves))
            .collect()
    }

    /// Plots as many of `moves` as there are colours.
    fn new(panel: &Panel<'a>, moves: &[&str]) -> Self {
        let (tree, name) = (panel.tree, panel.name());
        let ends = tree.timeline.first().zip(tree.timeline.last());
        let Some((&first, &last)) = ends.filter(|(first, last)| first < last) else {
            let (ticks, curves) = Default::default();
            return Self {
                name,
                ticks,
                curves,
            };
        };
        // Most vetoes come early, so the axis is logarithmic.
        let growth = |visits: u64| (visits as f32 / first as f32).ln();
        let x = |visits: u64| f32::from(WIDTH) * growth(visits) / growth(last);
        let ticks = (0..18).flat_map(|power| [1, 3].map(|digit| digit * 10_u64.pow(power)));
        let ticks = ticks.filter(|tick| (first..=last).contains(tick));

        let curves = moves.iter().zip(COLOURS).filter_map(|(uci, colour)| {
            let trend = tree.trends.iter().find(|trend| trend.uci == *uci)?;
            let point = |at: usize| {
                let y = f32::from(HEIGHT) * (1.0 - trend.shares[at]);
                format!("{:.1} {y:.1}", x(tree.timeline[at]))
            };
            let (mut stretches, mut start) = (Vec::new(), 0);
            for run in trend.vetoed.chunk_by(PartialEq::eq) {
                let end = (start + run.len() + 1).min(tree.timeline.len());
                stretches.push(Stretch {
                    points: (start..end).map(point).collect(),
                    vetoed_by: run[0].then(|| grouped(tree.timeline[start])),
                });
                start += run.len();
            }
            let san = &trend.san;
            Some(Curve {
                san,
                colour,
                stretches,
            })
        });
        Self {
            name,
            ticks: ticks.map(|tick| (x(tick), grouped(tick))).collect(),
            curves: curves.collect(),
        }
    }
}
