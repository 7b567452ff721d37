//! Hindsight: a move is reduced before it is played, and its static score may then belie that.

use crate::isa::Isa;
use crate::search::{Node, Search};

impl<I: Isa> Search<'_, I> {
    /// The plies to add to a node that a reduced move led to: one if that move gained, and one
    /// fewer if it lost much.
    #[inline(always)]
    pub fn hindsight(&self, node: &Node) -> i32 {
        let params = self.params;
        let reduction = i32::from(self.stack.before(node.ply, 1).reduction);
        let Some(swing) = self.swing(node) else {
            return 0;
        };
        let was_underrated =
            reduction >= params.hindsight_deep_reduction && swing < params.hindsight_gain_margin;
        let was_overrated = reduction >= params.hindsight_shallow_reduction
            && swing > params.hindsight_loss_margin
            && node.depth > 1;
        i32::from(was_underrated) - i32::from(was_overrated)
    }
}
