//! Hindsight: a reduction is revised once the static score shows what the reduced move did.

use crate::isa::Isa;
use crate::search::{Node, Search};

impl<I: Isa> Search<'_, I> {
    /// The plies to add to the node's depth. At least one ply is always left.
    #[inline(always)]
    pub fn hindsight(&self, node: &Node) -> i32 {
        let params = self.params;
        let reduction = i32::from(self.stack.before(node.ply, 1).reduction);
        match self.swing(node) {
            Some(swing) if swing < 0 && reduction >= params.hindsight_reduction => 1,
            Some(swing) if swing > params.hindsight_margin && reduction > 0 && node.depth > 1 => -1,
            _ => 0,
        }
    }
}
