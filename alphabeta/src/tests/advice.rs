use super::*;

/// Finds every root move equally surprising.
struct Adviser {
    advice: Advice,
    root: Position,
    plies: usize,
    nodes: u64,
}

impl Host for Adviser {
    fn poll(&mut self, effort: Effort, _: &mut crate::Experience) -> Option<u64> {
        self.nodes += effort.nodes;
        Some(1000)
    }

    fn advised_plies(&self) -> usize {
        self.plies
    }

    fn advice(&self, position: &Position) -> Option<&Advice> {
        (*position == self.root).then_some(&self.advice)
    }
}

#[test]
fn surprising_moves_are_searched_less_deeply() {
    let game = Game::new();
    let moves = game.position().move_list();
    let nodes = |plies, weight, surprise| {
        let mut engine = Engine::new();
        engine.params.advice_slope = 100;
        let mut host = Adviser {
            advice: Advice {
                favourite: moves[0],
                surprises: moves.iter().map(|&played| (played, surprise)).collect(),
                weight,
            },
            plies,
            root: *game.position(),
            nodes: 0,
        };
        let (context, worker) = engine.parts();
        worker.search_root(context, &job(&game, &moves, 8), &mut host);
        host.nodes
    };
    assert!(nodes(1, 100, 100) < nodes(1, 100, 0));
    assert_eq!(nodes(0, 100, 100), nodes(0, 100, 0));
    assert_eq!(nodes(1, 0, 100), nodes(1, 0, 0));
}
