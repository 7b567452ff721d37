//! Where the steps' results are kept, in as few buffers as will do.

use super::{Operation, Program, Value};

pub struct Buffers {
    /// The buffer of each step.
    pub places: Vec<usize>,
    /// The numbers in each buffer, for one position.
    pub sizes: Vec<usize>,
}

impl Program {
    /// Reuses the buffer freed last, which is the likeliest to be cached. An operation's result
    /// replaces the input that `overwritten` names, which nothing later may read.
    pub fn buffers(&self, overwritten: impl Fn(Operation) -> Option<Value>) -> Buffers {
        let (mut places, mut sizes, mut free) = (Vec::new(), Vec::new(), Vec::<usize>::new());
        for (step, spent) in self.steps.iter().zip(self.spent_after_each_step()) {
            let size = step.output.size();
            let place = if let Some(input) = overwritten(step.operation) {
                debug_assert!(spent.contains(&input.step));
                places[input.step]
            } else if let Some(index) = free.iter().rposition(|&place| sizes[place] == size) {
                free.remove(index)
            } else {
                sizes.push(size);
                sizes.len() - 1
            };
            places.push(place);
            let freed = spent.iter().map(|&earlier| places[earlier]);
            free.extend(freed.filter(|&other| other != place));
        }
        Buffers { places, sizes }
    }
}
