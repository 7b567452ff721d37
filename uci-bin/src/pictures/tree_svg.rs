//! Trees as SVG.

use askama::Template;
use hybrid::analysis::{Analysis, TreeNode};

use super::board::{self, Board};
use super::{OPEN_COLOUR, Panel, VETO_COLOUR, follows_black, layout};
use crate::wording::{grouped, percent, side_to_move};

const MARGIN: usize = 16;
/// Of the board and the legend above the trees, and the width that they need.
const HEADER_HEIGHT: usize = 200;
const HEADER_WIDTH: usize = 840;
const HEADING_HEIGHT: usize = 54;
/// Enough for a heading.
const MIN_WIDTH: usize = 520;
const NODE_HEIGHT: usize = 18;
const ROW_PITCH: usize = 25;
const COLUMN_GAP: usize = 14;
pub const LEGEND: [&str; 3] = [
    "A node shows a move and its visits. Its border is as thick as its share of the playouts.",
    "Light nodes are White's moves and dark nodes are Black's. Each main line runs straight across.",
    "Red moves are vetoed by alpha-beta. A red number counts the vetoed moves that are hidden.",
];

/// A whole file: the board and a legend, above the trees.
#[derive(Template)]
#[template(path = "tree/picture.svg")]
pub struct Picture<'a> {
    analysis: &'a Analysis,
    board: Board<'a>,
    /// Each with its left edge.
    drawings: Vec<(usize, Drawing<'a>)>,
    width: usize,
    height: usize,
}

/// One tree under its heading. Its nodes have the ids `n{number}-{index}`.
#[derive(Template)]
#[template(path = "tree/drawing.svg")]
pub struct Drawing<'a> {
    panel: Panel<'a>,
    number: usize,
    cells: Vec<Cell<'a>>,
    pub width: usize,
    pub height: usize,
}

struct Cell<'a> {
    node: &'a TreeNode,
    left: usize,
    top: usize,
    width: usize,
    /// The path from its parent.
    edge: String,
}

impl<'a> Picture<'a> {
    pub fn new(analysis: &'a Analysis, panels: &[Panel<'a>]) -> Self {
        let (mut drawings, mut width, mut height) = (Vec::new(), 0, 0);
        for drawing in Drawing::of_each(panels) {
            let left = width;
            (width, height) = (left + drawing.width, height.max(drawing.height));
            drawings.push((left, drawing));
        }
        Self {
            analysis,
            board: Board::new(&analysis.fen, board::side_to_move(&analysis.fen)),
            drawings,
            width: width.max(HEADER_WIDTH),
            height: HEADER_HEIGHT + height,
        }
    }
}

impl<'a> Drawing<'a> {
    pub fn of_each(panels: &[Panel<'a>]) -> Vec<Self> {
        let panels = panels.iter().zip(0..);
        panels
            .map(|(&panel, number)| Self::new(panel, number))
            .collect()
    }

    fn new(panel: Panel<'a>, number: usize) -> Self {
        let nodes = &panel.tree.nodes;
        let places = layout::grid(&Vec::from_iter(nodes.iter().map(|node| node.parent)));
        let columns = places.iter().map(|(column, _)| column + 1).max();
        let rows = places.iter().map(|(_, row)| row + 1).max();
        let mut widths = vec![0; columns.unwrap_or(0)];
        for (node, &(column, _)) in nodes.iter().zip(&places) {
            let needed = 12 + 7 * label(node).len() + 6 * node.visits.to_string().len();
            widths[column] = needed.max(widths[column]);
        }
        let left =
            |column: usize| MARGIN + widths[..column].iter().sum::<usize>() + column * COLUMN_GAP;
        let top = |row: usize| HEADING_HEIGHT + row * ROW_PITCH;

        let cells = nodes.iter().zip(&places).map(|(node, &(column, row))| {
            let parent_row = node.parent.map_or(row, |parent| places[parent].1);
            let [from, to] = [parent_row, row].map(|row| top(row) + NODE_HEIGHT / 2);
            let (start, half) = (left(column) - COLUMN_GAP, COLUMN_GAP / 2);
            Cell {
                node,
                left: left(column),
                top: top(row),
                width: widths[column],
                edge: format!("M{start} {from}h{half}V{to}h{half}"),
            }
        });
        Self {
            panel,
            number,
            cells: cells.collect(),
            width: MIN_WIDTH.max(left(widths.len()) + MARGIN),
            height: top(rows.unwrap_or(0)) + MARGIN,
        }
    }
}

fn label(node: &TreeNode) -> &str {
    if node.parent.is_some() {
        &node.san
    } else {
        "root"
    }
}

/// The colours of a node's box and of its text.
fn paint(node: &TreeNode) -> (&'static str, &'static str) {
    match (follows_black(node), node.vetoed) {
        (true, true) => ("#82071e", "#fff"),
        (true, false) => ("#32383f", "#fff"),
        (false, true) => ("#ffd8d3", "#82071e"),
        (false, false) => ("#fff", "#1f2328"),
    }
}
