//! Moving the root, forwards or back, and keeping what was learnt.

use std::sync::atomic::Ordering::Relaxed;

use engine_core::Game;

use crate::arena::NONE;
use crate::edge::Edge;
use crate::tally::Tally;
use crate::{Proof, Tree};

impl Tree {
    /// Makes the game's current position the root. Its subtree is kept, verdicts and all, if the
    /// same moves from the same start lead to a node of this tree.
    ///
    /// A batch that is still in flight is void, and must not be backed up.
    pub fn set_root(&mut self, game: &Game) {
        self.ground_playouts();
        for (index, gain) in self.owed_to_ancestors() {
            self.nodes[index].add(gain);
        }
        let found = self.find(game);
        self.game.clone_from(game);
        match found {
            Some(root) => {
                self.root = root;
                self.inherited = self.nodes[root].tally();
                // Seen from above this node is a draw, whatever a search from it goes on to prove.
                if game.ending().is_some() {
                    self.drop_ancestors();
                }
            }
            None => self.start_afresh(),
        }
    }

    /// Forgets every node, at once: their slots are freed when they are needed.
    pub fn start_afresh(&mut self) {
        if self.top != NONE {
            self.garbage.get_mut().push(self.top);
        }
        self.free_garbage(1);
        self.root = self
            .allocate(&self.nodes)
            .expect("a slot was just freed, or none is taken");
        self.nodes[self.root].initialise(NONE, 0, Edge::ABSENT);
        (self.top, self.top_ply) = (self.root, self.game.moves().len());
        self.inherited = Tally::default();
        *self.has_moves_left.get_mut() = false;
    }

    fn find(&self, game: &Game) -> Option<u32> {
        let shared_past = game.positions()[0] == self.game.positions()[0];
        let onward = game
            .moves()
            .strip_prefix(&self.game.moves()[..self.top_ply])?;
        let mut view = shared_past.then(|| self.view(self.top))?;
        for &played in onward {
            view = self.child_or_new(view, view.index_of(played)?)?;
        }
        // A position that was itself probed has no moves, and would never get any.
        let searchable =
            view.edge_count() > 0 || matches!(view.proof(), None | Some(Proof::Mated(_)));
        searchable.then_some(view.index)
    }

    /// Clears the marks of batches that the last search left in flight.
    fn ground_playouts(&mut self) {
        let mut marked = vec![self.root()];
        while let Some(view) = marked.pop() {
            if view.node.ground() {
                if view.proof().is_none() {
                    view.node.release_claim();
                }
                marked.extend(view.children());
            }
        }
    }

    /// Backups end at the root, so the nodes above it get a search's visits in one lump.
    pub(crate) fn owed_to_ancestors(&self) -> Vec<(u32, Tally)> {
        let mut gain = self.nodes[self.root].tally().since(self.inherited);
        let (mut index, mut owed) = (self.root, Vec::new());
        while index != self.top {
            index = self.nodes[index].parent.load(Relaxed);
            gain = gain.for_parent();
            owed.push((index, gain));
        }
        owed
    }
}
