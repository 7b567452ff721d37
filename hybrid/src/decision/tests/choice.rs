//! The choice of the move.

use alphabeta::{Iteration, Line};
use engine_core::value::{self, Value, from_centipawns as cp};
use engine_core::{Move, Position};
use mcts::{PackedVerdict, Proof};

use super::{grounds, settings};
use crate::decision::{Case, Guard, Price, Question, TreeMove, TreeReport, Trust, Work};
use crate::{Decider, Settings};

/// Alpha-beta's move. The tree's are numbered from 1 in its order of preference.
const OWN: usize = 0;

fn numbered(number: usize) -> Move {
    Position::default().move_list()[number]
}

fn bound(depth: u8, score: Value, bar: Value) -> PackedVerdict {
    let mut verdict = PackedVerdict {
        depth,
        ..PackedVerdict::NONE
    };
    *(if score >= bar {
        &mut verdict.lower
    } else {
        &mut verdict.upper
    }) = score as i16;
    verdict
}

/// A root score of +20 at depth 8, against a tree that has alpha-beta's move third.
struct Table {
    settings: Settings,
    root: Iteration,
    moves: Vec<TreeMove>,
    guard: Guard,
}

impl Table {
    fn new(options: &[(&str, &str)]) -> Self {
        let tree_move = |(number, visits): (usize, u64)| TreeMove {
            played: numbered(number),
            index: number as u8,
            prior: 0.3,
            visits,
            value: Some(0.0),
            reply_proof: None,
            verdict: PackedVerdict::NONE,
        };
        let mut table = Self {
            settings: settings(options),
            root: Iteration {
                depth: 8,
                selective_depth: 8,
                complete: true,
                lines: Vec::new(),
                best_move_node_share: 0.5,
            },
            moves: [(1, 500), (2, 300), (OWN, 200)].map(tree_move).to_vec(),
            guard: Guard::default(),
        };
        table.publish(&[(cp(20), OWN)]);
        table
    }

    fn publish(&mut self, lines: &[(Value, usize)]) {
        let line = |&(value, number): &(Value, usize)| Line {
            value,
            is_lower_bound: false,
            moves: vec![numbered(number)],
        };
        self.root.lines = lines.iter().map(line).collect();
    }

    fn case(&self) -> Case<'_> {
        let score = self.root.lines[0].value;
        let config = self.settings.config();
        Case {
            config,
            trust: Trust::new(config, grounds(0.0, Price::Nothing), Work::default()),
            root: &self.root,
            tree: TreeReport {
                open: self.moves.clone(),
                favourite: self.moves.first().copied(),
            },
            veto_bar: (!value::is_decisive(score)).then(|| score - cp(60)),
            guard: &self.guard,
        }
    }

    /// Answers the guard as a search would that gave the move this score.
    fn answer(&mut self, score: Value) -> Question {
        let question = self.case().open_question().unwrap();
        let verdict = bound(question.depth, score, question.bar);
        self.guard.record(question.played, verdict);
        question
    }

    fn decision(&self) -> (usize, Decider) {
        let decision = self.case().decide();
        (
            decision.tree_move.map_or(OWN, |chosen| chosen.index.into()),
            decision.by,
        )
    }
}

#[test]
fn the_guard_checks_each_leader_in_turn_near_root_depth_against_its_own_margin() {
    let options = [
        ("GuardMargin", "10"),
        ("guard_depth_gap", "1"),
        ("guard_candidates", "2"),
    ];
    let mut table = Table::new(&options);
    for (number, score, then) in [
        (1, cp(5), (OWN, Decider::AlphaBeta)),
        (2, cp(10), (2, Decider::Tree)),
    ] {
        let (played, depth, bar) = (numbered(number), 7, cp(10));
        assert_eq!(table.answer(score), Question { played, depth, bar });
        assert_eq!(table.decision(), then);
    }
    assert!(table.case().open_question().is_none() && table.case().refuses_favourite());

    table.root.depth = 12;
    assert_eq!(
        table.decision(),
        (OWN, Decider::AlphaBeta),
        "the verdicts are too old"
    );
    assert_eq!(table.case().open_question().unwrap().depth, 11);
}

#[test]
fn with_no_guard_a_move_is_not_played_on_an_outdated_pass() {
    let mut table = Table::new(&[("Preset", "published")]);
    table.moves[0].verdict = bound(5, cp(20), cp(-40));
    assert_eq!(table.decision(), (1, Decider::Tree));

    table.publish(&[(cp(300), OWN)]);
    let (played, depth, bar) = (numbered(1), 5, cp(240));
    assert_eq!(
        table.case().open_question(),
        Some(Question { played, depth, bar })
    );

    // As a line of `MultiPV` it is open to the tree, but its exact score rules it out.
    table.moves[0].verdict = bound(5, cp(300), cp(240));
    table.publish(&[(cp(300), OWN), (cp(200), 1)]);
    assert!(table.case().refuses_favourite());
}

#[test]
fn proofs_and_decided_positions_come_before_the_guard() {
    use Decider::{AlphaBeta, Tree};
    for (score, proof, expected) in [
        (cp(20), Some(Proof::Mated(4)), (1, Decider::Proof)),
        (
            value::mate_in(3),
            Some(Proof::Mated(4)),
            (OWN, Decider::Proof),
        ),
        (value::mate_in(3), None, (OWN, Decider::Proof)),
        (cp(20), Some(Proof::TablebaseLoss), (1, Tree)),
        (cp(20), Some(Proof::Mates(3)), (OWN, AlphaBeta)),
        (cp(400), None, (1, Tree)),
        (cp(-600), None, (OWN, AlphaBeta)),
    ] {
        let mut table = Table::new(&[("GuardMargin", "10")]);
        table.publish(&[(score, OWN)]);
        table.moves[0].reply_proof = proof;
        table.guard.record(numbered(1), bound(8, score, score));
        assert_eq!(table.decision(), expected, "{score} {proof:?}");
    }
}

#[test]
fn agreement_saves_time_and_a_dispute_buys_it() {
    let mut table = Table::new(&[
        ("agreed_time", "50"),
        ("disputed_time", "200"),
        ("obvious_time", "100"),
    ]);
    let factor = |table: &Table, number| table.case().time_factor(numbered(number));
    assert_eq!([1, OWN].map(|number| factor(&table, number)), [0.5, 2.0]);
    table.moves.clear();
    assert_eq!(factor(&table, OWN), 1.0, "an empty tree has no opinion");
}

#[test]
fn an_obvious_move_saves_time_unless_the_policy_is_blind() {
    let mut table = Table::new(&[("disputed_time", "100"), ("obvious_time", "50")]);
    let percents = [0.03, 0.2, 0.4, 0.8].map(|prior| {
        table.moves[2].prior = prior;
        (100.0 * table.case().time_factor(numbered(OWN))).round()
    });
    assert_eq!(percents, [100.0, 100.0, 50.0, 25.0]);

    let mut blind = grounds(0.0, Price::Nothing);
    blind.grades.net.policy = 0.0;
    let mut case = table.case();
    case.trust = Trust::new(case.config, blind, Work::default());
    assert_eq!(case.time_factor(numbered(OWN)), 1.0);
}

/// The tree's values are 20, 40 and 0 centipawns.
fn blended(trust: &str) -> Table {
    let weights = [("blend_odds", "100"), ("blend_visits", "0")];
    let mut table = Table::new(&[&[("tree_trust", trust)], &weights[..]].concat());
    for (tree_move, centipawns) in table.moves.iter_mut().zip([20.5, 40.5, 0.0]) {
        tree_move.value = Some(f32::tanh(centipawns / 182.0));
    }
    table
}

#[test]
fn the_blend_lets_a_move_lose_what_the_tree_s_preference_outweighs() {
    for (trust, margins) in [("20", [10, 5]), ("50", [40, 20]), ("75", [121, 61])] {
        let mut table = blended(trust);
        for (number, margin) in [2, 1].into_iter().zip(margins) {
            let asked = table.answer(cp(-500));
            assert_eq!(
                (asked.played, asked.bar),
                (numbered(number), cp(20 - margin))
            );
        }
        assert_eq!(table.decision(), (OWN, Decider::AlphaBeta));

        let mut table = blended(trust);
        table.answer(cp(20 - margins[0]));
        assert_eq!(table.decision(), (2, Decider::Tree));
    }
}

#[test]
fn a_tree_with_no_say_or_no_preference_costs_no_check() {
    let mut indifferent = blended("50");
    indifferent.moves[2].value = Some(0.5);
    for table in [blended("5"), indifferent] {
        assert_eq!(table.case().open_question(), None);
        assert_eq!(table.decision(), (OWN, Decider::AlphaBeta));
    }
}

#[test]
fn a_tree_that_leads_is_played_until_it_is_refused() {
    assert_eq!(blended("50").decision(), (OWN, Decider::AlphaBeta));
    let mut table = blended("90");
    assert_eq!(table.decision(), (2, Decider::Tree));

    table.publish(&[(cp(600), OWN)]);
    assert_eq!(table.decision(), (2, Decider::Tree));
    table.answer(cp(-600));
    assert_eq!(table.decision(), (1, Decider::Tree));
    table.root.depth = 11;
    assert_eq!(table.decision(), (1, Decider::Tree));
    table.root.depth = 12;
    assert_eq!(table.decision(), (OWN, Decider::AlphaBeta));
}
