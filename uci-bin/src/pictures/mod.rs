//! Pictures and pages of trees. Each is one file that loads nothing else. The markup is in
//! `templates/tree`.

mod board;
mod layout;
mod tree_dot;
mod tree_page;
mod tree_svg;
mod trend_plot;

use std::path::Path;

use engine_core::output::Kind;
use hybrid::analysis::{Analysis, Candidate, SearchTree, TreeNode};

use crate::wording::{bound, counted, score_and_depth, verdict};

const VETO_COLOUR: &str = "#d1242f";
const OPEN_COLOUR: &str = "#3b6ea8";

#[derive(Clone, Copy)]
pub enum TreeFormat {
    Svg,
    Dot,
    Html,
}

impl TreeFormat {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "svg" => Some(Self::Svg),
            "dot" | "gv" => Some(Self::Dot),
            "html" | "htm" => Some(Self::Html),
            _ => None,
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Svg => Kind::SVG,
            Self::Dot => Kind::DOT,
            Self::Html => Kind::PAGE,
        }
    }

    /// The trees of some analyses of one position, side by side. The last is the one that was
    /// asked for, and any other is for comparison.
    pub fn draw(self, analyses: &[&Analysis]) -> String {
        let panels = analyses.iter().filter_map(|&analysis| {
            Some(Panel {
                analysis,
                tree: analysis.tree.as_ref()?,
            })
        });
        let panels: Vec<Panel<'_>> = panels.collect();
        let Some(main) = panels.last() else {
            return String::new();
        };
        match self {
            Self::Svg => tree_svg::Picture::new(main.analysis, &panels).to_string(),
            Self::Dot => tree_dot::graph(&panels),
            Self::Html => tree_page::Page::new(main.analysis, &panels).to_string(),
        }
    }
}

/// One of the trees in a picture.
#[derive(Clone, Copy)]
struct Panel<'a> {
    analysis: &'a Analysis,
    tree: &'a SearchTree,
}

impl Panel<'_> {
    fn name(&self) -> &'static str {
        if self.analysis.mode == "mcts" {
            "Pure MCTS"
        } else {
            "Hybrid"
        }
    }

    fn title(&self) -> String {
        format!("{} plays {}", self.name(), self.analysis.pv.opening(1))
    }

    fn figures(&self) -> String {
        format!(
            "{}, {:.1} plies deep on average and {} at most; nodes under {} are hidden",
            counted(self.analysis.nodes, "playout", "playouts"),
            self.tree.mean_depth,
            self.tree.max_depth,
            counted(self.tree.min_visits, "visit", "visits")
        )
    }

    /// In points, for a node's share of the root's visits.
    fn border(&self, node: &TreeNode) -> f32 {
        0.6 + 4.0 * node.visits as f32 / self.tree.nodes[0].visits.max(1) as f32
    }

    /// The record of the move into a node, if it is a root move that has been examined.
    fn examined(&self, node: &TreeNode) -> Option<&Candidate> {
        let [uci] = &node.line.uci[..] else {
            return None;
        };
        let candidate = self.analysis.candidate(uci);
        candidate.filter(|candidate| candidate.examination.is_some())
    }

    /// What alpha-beta or the tablebases say of the move into a node.
    fn verdict(&self, node: &TreeNode) -> String {
        if let Some(candidate) = self.examined(node) {
            let source = match score_and_depth(candidate) {
                [score, depth] if !depth.is_empty() => format!("Scores {score} at depth {depth}"),
                _ => "By the tablebases".to_owned(),
            };
            return format!("{source}: {}", verdict(candidate));
        }
        let standing = if node.vetoed { "vetoed" } else { "open" };
        match node.check {
            Some(check) => format!(
                "Scores {} at depth {}: {standing}",
                bound(&check),
                check.depth
            ),
            None => "Alpha-beta has not checked it".to_owned(),
        }
    }
}

/// Whether it was Black's move that led to a node.
fn follows_black(node: &TreeNode) -> bool {
    node.parent.is_some() && node.fen.contains(" w ")
}
