//! The algorithm rule by rule, with the root score and each check's result scripted.

mod rig;

use engine_core::value::{self, Value, from_centipawns as cp};

use self::rig::{Rig, for_both_colours};
use super::{Check, Checked, Driver};

/// The score of a move that keeps the root score.
fn sound(check: &Check) -> Value {
    if check.line.len().is_multiple_of(2) {
        cp(20)
    } else {
        cp(-20)
    }
}

#[test]
fn rule_1_the_bars_follow_the_root_score_with_hysteresis() {
    for_both_colours(&[], |rig| {
        rig.play_out(20);
        rig.judge(&[], 0, 3, cp(-45));
        assert!(rig.is_vetoed(&[], 0));
        rig.publish(cp(12), 19);
        assert!(rig.is_vetoed(&[], 0), "8 cp is within the hysteresis");
        rig.publish(cp(5), 19);
        assert!(!rig.is_vetoed(&[], 0));

        let played = rig.root_move(0);
        let checks = rig.answer_until(|_| cp(0), |rig| rig.tree.root().verdict(0).passes(cp(-55)));
        let again = checks.last().unwrap();
        assert_eq!(
            (again.played, again.depth, again.bar),
            (played, 3, cp(-55)),
            "it is queued again"
        );
    });
}

#[test]
fn rule_2_a_move_is_bad_a_margin_below_r_as_its_own_side_sees_it() {
    for_both_colours(&[], |rig| {
        rig.play_out(50);
        let reply = [rig.root_move(0)];
        for (line, bar) in [(&[][..], cp(20 - 60)), (&reply[..], cp(-20 - 60))] {
            assert_eq!(rig.check(line, 0, 3).bar, bar);
            rig.judge(line, 1, 3, bar - 1);
            rig.judge(line, 2, 3, bar);
            assert!(rig.is_vetoed(line, 1) && !rig.is_vetoed(line, 2));
        }
        let visits = |rig: &Rig| {
            [
                rig.visits(&[], 1),
                rig.visits(&reply, 1),
                rig.visits(&[], 2),
                rig.visits(&reply, 2),
            ]
        };
        let before = visits(rig);
        rig.play_out(500);
        let after = visits(rig);
        assert_eq!(after[..2], before[..2]);
        assert!(after[2] > before[2] && after[3] > before[3]);
    });
}

#[test]
fn rule_3_every_move_of_every_expanded_node_gets_a_first_check() {
    for_both_colours(&[], |rig| {
        rig.play_out(12);
        let checks = rig.answer_first_checks(sound);
        let mut nodes = vec![rig.tree.root()];
        let mut expanded = 0;
        while let Some(node) = nodes.pop() {
            for edge in node.edges() {
                let first = checks
                    .iter()
                    .find(|check| (check.node, check.edge) == (node.id(), edge.index));
                assert_eq!(first.unwrap().depth, 3);
            }
            expanded += 1;
            nodes.extend(node.children());
        }
        assert_eq!(expanded, 12);
    });
}

#[test]
fn the_lazy_schedule_checks_only_moves_past_the_gate() {
    for_both_colours(&[("VetoSchedule", "lazy"), ("check_gate", "5")], |rig| {
        rig.play_out(60);
        rig.answer_first_checks(sound);
        for node in [rig.tree.root(), rig.node(&[rig.root_move(0)])] {
            assert!(
                node.edges()
                    .all(|edge| (edge.verdict.depth > 0) == (edge.visits() >= 5))
            );
            assert!(node.verdict(0).depth > 0);
        }
    });
}

#[test]
fn rule_4_deeper_checks_go_in_order_of_node_weight_over_time() {
    for_both_colours(&[], |rig| {
        rig.play_out(30);
        // Uneven costs, all above a message's worth, so that each job is the head of the queue.
        let cost = |check: &Check| 2000 + u64::from(check.played.to_bits()) % 37 * 500;
        while rig.driver.statistics().backlog > 0 || !rig.outstanding.is_empty() {
            let check = rig.next_check().unwrap();
            rig.answer(check.clone(), sound(&check), cost(&check));
        }

        let mut plies_seen = [false; 3];
        for _ in 0..300 {
            let (mut nodes, mut highest) = (vec![rig.tree.root()], 0.0_f32);
            while let Some(node) = nodes.pop() {
                let is_principal = |played| node.parent().is_none() && played == rig.root_move(19);
                let edges = node.edges().filter(|edge| !is_principal(edge.played));
                highest = edges
                    .map(|edge| node.visits() as f32 / edge.verdict.cost)
                    .fold(highest, f32::max);
                nodes.extend(node.children());
            }
            let check = rig.next_check().unwrap();
            let node = rig.node(&check.line);
            let verdict = node.verdict(check.edge);
            assert_eq!(
                (node.visits() as f32 / verdict.cost, check.depth),
                (highest, verdict.depth + 1)
            );
            plies_seen[check.line.len().min(2)] = true;
            rig.answer(
                check.clone(),
                sound(&check),
                cost(&check) << (check.depth - 3),
            );
        }
        assert_eq!(plies_seen, [true; 3]);
    });
}

#[test]
fn rule_5_a_move_is_allowed_until_its_verdict_and_a_stopped_check_gives_none() {
    for_both_colours(&[], |rig| {
        rig.play_out(1);
        let check = rig.next_check().unwrap();
        assert_eq!(check.played, rig.root_move(0));
        rig.play_out(20);
        rig.driver.record(
            &rig.tree,
            &Checked {
                check,
                bound: None,
                nodes: 500,
            },
        );
        rig.play_out(20);
        assert!(rig.visits(&[], 0) > 20);
        assert_eq!(
            (
                rig.tree.root().verdict(0).depth,
                rig.driver.statistics().checks
            ),
            (0, 0)
        );
    });
}

#[test]
fn rule_6_a_sacrifice_vetoed_at_depth_3_is_checked_deeper_and_reopened() {
    for plies_from_root in [0, 1] {
        for_both_colours(&[], |rig| {
            let line = vec![rig.root_move(0); plies_from_root];
            let is_sacrifice = |check: &Check| check.line == line && check.edge == 0;
            let score = |check: &Check| {
                if is_sacrifice(check) && check.depth < 6 {
                    cp(-300)
                } else {
                    sound(check)
                }
            };
            rig.play_out(10);
            rig.judge(&line, 0, 3, cp(-300));
            let (weight, visits) = (rig.node(&line).visits(), rig.visits(&line, 0));
            rig.play_out(30);
            assert!(rig.node(&line).visits() > weight && rig.visits(&line, 0) == visits);

            let checks = rig.answer_until(score, |rig| !rig.is_vetoed(&line, 0));
            let depths: Vec<u8> = checks
                .into_iter()
                .filter(is_sacrifice)
                .map(|check| check.depth)
                .collect();
            assert_eq!(depths, [4, 5, 6]);
            rig.play_out(30);
            assert!(rig.visits(&line, 0) > visits);
            assert_eq!(
                (
                    rig.driver.statistics().vetoes,
                    rig.driver.statistics().reversals
                ),
                (1, 1)
            );
        });
    }
}

#[test]
fn rule_7_visits_made_before_a_veto_stay_in_the_averages() {
    for_both_colours(&[], |rig| {
        rig.play_out(40);
        let state = |rig: &Rig| {
            (
                rig.tree.root().visits(),
                rig.tree.root().wdl(),
                rig.visits(&[], 0),
            )
        };
        let before = state(rig);
        rig.judge(&[], 0, 3, cp(-500));
        assert!(rig.is_vetoed(&[], 0));
        assert_eq!(state(rig), before);
        rig.play_out(10);
        assert_eq!(rig.tree.root().visits(), 50);
    });
}

#[test]
fn when_every_move_fails_the_least_bad_stays_open_and_the_way_there_is_checked() {
    for_both_colours(&[], |rig| {
        rig.play_out(60);
        rig.answer_first_checks(sound);
        let first = rig.root_move(0);
        let line = [first, rig.node(&[first]).edges().next().unwrap().played];
        let moves = rig.node(&line).edge_count();
        for rank in 0..moves {
            rig.judge(
                &line,
                rank.into(),
                9,
                if rank == 7 { cp(-200) } else { cp(-300) },
            );
        }
        assert!((0..moves).all(|rank| rig.is_vetoed(&line, rank) == (rank != 7)));

        let hastened = [(); 2].map(|()| {
            rig.next_check()
                .map(|check| (check.played, check.depth))
                .unwrap()
        });
        assert_eq!(hastened, [(line[0], 11), (line[1], 10)]);
        let visits = rig.visits(&line, 7);
        rig.play_out(50);
        assert!(rig.visits(&line, 7) > visits);
    });
}

#[test]
fn the_principal_variation_is_never_vetoed() {
    for_both_colours(&[], |rig| {
        rig.play_out(5);
        rig.judge(&[], 0, 3, cp(-500));
        rig.publish(cp(20), 0);
        assert!(!rig.is_vetoed(&[], 0));
    });
}

#[test]
fn a_late_verdict_does_not_replace_a_deeper_one_or_reach_a_recycled_node() {
    for_both_colours(&[], |rig| {
        rig.play_out(60);
        let shallow = rig.check(&[], 0, 3);
        rig.judge(&[], 0, 7, cp(20));
        rig.answer(shallow, cp(-500), 100);
        assert!(!rig.is_vetoed(&[], 0));

        let first = [rig.root_move(0)];
        let doomed = rig.check(&first, 0, 3);
        rig.tree.start_afresh();
        while rig.tree.node(doomed.node).is_some() {
            rig.tree.recycle();
        }
        rig.play_out(200);
        let checks = rig.driver.statistics().checks;
        rig.answer(doomed, cp(-500), 100);
        assert_eq!(
            (
                rig.driver.statistics().checks,
                rig.driver.statistics().vetoes
            ),
            (checks, 0)
        );
    });
}

#[test]
fn a_late_veto_takes_the_most_visited_move_out_of_the_running() {
    for_both_colours(&[], |rig| {
        rig.play_out(100);
        let leader = |rig: &Rig| {
            let (root, bars) = (
                rig.tree.root(),
                rig.driver.applied_bars().map(AsRef::as_ref),
            );
            root.ranked_edges(root.blocked_edges(bars, &[], Default::default()))[0].index
        };
        assert_eq!(leader(rig), 0);
        rig.judge(&[], 0, 3, cp(-500));
        assert_ne!(leader(rig), 0);
    });
}

#[test]
fn bounds_survive_reuse_and_meet_the_new_bar() {
    for_both_colours(&[], |rig| {
        rig.play_out(50);
        let first = rig.root_move(0);
        rig.judge(&[first], 1, 5, cp(-100));
        rig.game.play(first).unwrap();
        rig.tree.set_root(&rig.game);
        rig.driver = Driver::new(
            rig.config.clone(),
            rig.game.position().move_list().to_vec(),
            1000,
        );
        rig.publish(cp(-20), 19);
        assert!(rig.is_vetoed(&[], 1));
        rig.publish(cp(-80), 19);
        assert!(!rig.is_vetoed(&[], 1));
    });
}

#[test]
fn margins_widen_with_the_score_and_a_decisive_one_has_none() {
    for_both_colours(&[("check_widening", "50")], |rig| {
        rig.play_out(5);
        rig.publish(cp(300), 19);
        assert_eq!(
            rig.driver.bars().unwrap().0[0].bars,
            [cp(300 - 120), cp(-300 - 120)]
        );
        for decisive in [value::mate_in(5), value::mated_in(4), value::TABLEBASE_WIN] {
            rig.publish(decisive, 19);
            assert!(rig.driver.bars().is_none() && rig.driver.next_job(&rig.tree, 1.0).is_none());
        }
    });
}

#[test]
fn alpha_beta_s_move_gets_its_share_of_playouts_however_unlikely() {
    for (share, visits) in [("0", 0..=0), ("20", 39..=40)] {
        for_both_colours(&[("tree_seed_share", share)], |rig| {
            rig.play_out(200);
            assert!(visits.contains(&rig.visits(&[], 19)));
        });
    }
}
