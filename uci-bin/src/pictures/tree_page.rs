//! A page on which choosing a node of a tree shows its board and its verdict.

use askama::Template;
use hybrid::analysis::{Analysis, Standing, TreeNode};

use super::board::{self, Board};
use super::tree_svg::{Drawing, LEGEND};
use super::trend_plot::Plot;
use super::{OPEN_COLOUR, Panel, VETO_COLOUR};
use crate::rows::Rows;
use crate::wording::{chances, grouped, percent, side_to_move};

const ROWS: usize = 8;
const LINE_PLIES: usize = 8;
/// Two trees that are wider together would be too small to read side by side.
const WIDEST_PAIR: usize = 1300;

#[derive(Template)]
#[template(path = "tree/page.html")]
pub struct Page<'a> {
    analysis: &'a Analysis,
    table: Rows<'a>,
    panels: &'a [Panel<'a>],
    drawings: Vec<Drawing<'a>>,
    plots: Vec<Plot<'a>>,
}

impl<'a> Page<'a> {
    pub fn new(analysis: &'a Analysis, panels: &'a [Panel<'a>]) -> Self {
        Self {
            analysis,
            table: Rows::of(analysis, ROWS),
            panels,
            drawings: Drawing::of_each(panels),
            plots: Plot::of_each(panels),
        }
    }

    fn is_stacked(&self) -> bool {
        let total: usize = self.drawings.iter().map(|drawing| drawing.width).sum();
        self.drawings.len() > 1 && total > WIDEST_PAIR
    }
}

fn board_at<'a>(panel: &Panel<'_>, node: &'a TreeNode) -> Board<'a> {
    let reply = node.refutation.as_ref().and_then(|line| line.uci.first());
    Board::new(&node.fen, board::side_to_move(&panel.analysis.fen))
        .with_arrow(node.line.uci.last(), OPEN_COLOUR)
        .with_arrow(reply, VETO_COLOUR)
}

fn figures(panel: &Panel<'_>, node: &TreeNode) -> String {
    let mut figures = format!("{} visits", grouped(node.visits));
    // Beside the tablebases' word, the tree's guess would only mislead.
    let mut candidates = panel.analysis.candidates.iter();
    if candidates.any(|candidate| candidate.tree_wdl.is_some()) {
        let side = board::side_to_move(&node.fen) ^ node.parent.is_some();
        let side = side.fold_wb("White", "Black");
        figures += &format!(", the tree's own W/D/L {} for {side}", chances(node.wdl));
    }
    figures
}
