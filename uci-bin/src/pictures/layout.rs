//! Places a tree on a grid: a column for each ply, with each node level with its first child, so
//! that a main line reads straight across.

const BOUGH_PLIES: usize = 3;

/// The column and row of each node. `parents` lists the root first, and a node's children after it
/// from the heaviest to the lightest.
pub fn grid(parents: &[Option<usize>]) -> Vec<(usize, usize)> {
    let mut children = vec![Vec::new(); parents.len()];
    let mut cells = vec![(0, 0); parents.len()];
    for (node, &parent) in parents.iter().enumerate() {
        if let Some(parent) = parent {
            children[parent].push(node);
            cells[node].0 = cells[parent].0 + 1;
        }
    }
    let mut heights = vec![0; parents.len()];
    for (node, others) in children.iter_mut().enumerate().rev() {
        heights[node] = others
            .iter()
            .map(|&child| heights[child] + 1)
            .max()
            .unwrap_or(0);
        // Twigs go before boughs, into the room that the main line's own branches leave empty.
        if let [_, later @ ..] = others.as_mut_slice() {
            later.sort_by_key(|&child| heights[child].min(BOUGH_PLIES));
        }
    }
    // The first free row of each column. Deeper branches are placed first, so no edges cross.
    let mut free = vec![0; parents.len()];
    let mut heads: Vec<usize> = (0..parents.len().min(1)).collect();
    while let Some(head) = heads.pop() {
        let line: Vec<usize> =
            std::iter::successors(Some(head), |&node| children[node].first().copied()).collect();
        let row = line
            .iter()
            .map(|&node| free[cells[node].0])
            .max()
            .unwrap_or(0);
        for node in line {
            cells[node].1 = row;
            free[cells[node].0] = row + 1;
            heads.extend(children[node].iter().skip(1).rev());
        }
    }
    cells
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::grid;

    #[test]
    fn nodes_never_overlap_and_edges_never_cross() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..50 {
            let parents: Vec<Option<usize>> = (0..60)
                .map(|node| (node > 0).then(|| rng.random_range(0..node)))
                .collect();
            let cells = grid(&parents);
            for (a, b) in (1..60).flat_map(|a| (1..a).map(move |b| (a, b))) {
                assert_ne!(cells[a], cells[b]);
                let [above_a, above_b] = [a, b].map(|node| cells[parents[node].unwrap()]);
                if cells[a].0 == cells[b].0 && above_a != above_b {
                    assert!(cells[a].1 < above_b.1 || cells[b].1 < above_a.1);
                }
            }
        }
    }
}
