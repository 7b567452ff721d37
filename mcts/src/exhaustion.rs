//! Whether every line of the tree ends, so that no playout could learn anything.
//!
//! Draws by rule depend on where the root is, so they are no proofs, and a tree of them would
//! otherwise be searched for ever.

use engine_core::{KeyHistory, Move, Position};

use crate::{EdgeView, Tree};

impl Tree {
    /// Whether each of these root moves has been tried, and is proven or else drawn by force.
    pub fn is_exhausted(&self, root_moves: &[Move]) -> bool {
        let mut history = KeyHistory::new(&self.game);
        let mut searched = self.root().edges();
        self.root().edge_count() > 0
            && searched.all(|edge| {
                !root_moves.contains(&edge.played)
                    || ends(&edge, self.game.position(), &mut history)
            })
    }
}

fn ends(edge: &EdgeView<'_>, before: &Position, history: &mut KeyHistory) -> bool {
    let Some(child) = edge.child.filter(|child| child.visits() > 0) else {
        return false;
    };
    let position = before.after(edge.played);
    history.push(&position);
    let has_ended = child.proof().is_some()
        || history.is_draw(&position)
        || child.edge_count() > 0 && child.edges().all(|reply| ends(&reply, &position, history));
    history.pop();
    has_ended
}
