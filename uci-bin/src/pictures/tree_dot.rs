//! Trees for Graphviz. Their text is SAN and numbers, which need no escaping.

use super::{OPEN_COLOUR, Panel, follows_black};

pub fn graph(panels: &[Panel<'_>]) -> String {
    let mut dot = "digraph tribune {\n  fontname=Helvetica\n  ordering=out\n  \
        node [shape=box, style=\"rounded,filled\", fontname=Helvetica]\n  edge [color=gray50]\n"
        .to_owned();
    for (number, panel) in panels.iter().enumerate() {
        dot += &format!(
            "  subgraph cluster_{number} {{\n    label=\"{}\\n{}\"\n",
            panel.title(),
            panel.figures()
        );
        for (index, node) in panel.tree.nodes.iter().enumerate() {
            let (name, tooltip) = match node.parent {
                Some(_) => (node.san.as_str(), panel.verdict(node)),
                None => ("root", node.fen.clone()),
            };
            dot += &format!(
                "    n{number}_{index} [label=\"{name}\\n{}\", penwidth={:.2}, color=\"{}\", fillcolor={}, tooltip=\"{tooltip}\"]\n",
                node.visits,
                panel.border(node),
                if node.vetoed { "red" } else { OPEN_COLOUR },
                if follows_black(node) {
                    "gray85"
                } else {
                    "white"
                }
            );
            if let Some(parent) = node.parent {
                let style = if node.vetoed {
                    " [color=red, penwidth=2]"
                } else {
                    ""
                };
                dot += &format!("    n{number}_{parent} -> n{number}_{index}{style}\n");
            }
        }
        dot += "  }\n";
    }
    dot + "}\n"
}
