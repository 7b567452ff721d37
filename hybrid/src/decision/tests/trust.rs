//! What raises trust, and what trust sets.

use super::{grounds, settings};
use crate::decision::{Grounds, Price, Trust, Work};

const WORK: Work = Work {
    nodes: 100_000,
    playouts: 10_000,
};

fn trust(options: &[(&str, &str)], grounds: Grounds, work: Work) -> Trust {
    Trust::new(settings(options).config(), grounds, work)
}

#[test]
fn a_better_net_and_more_playouts_raise_trust_and_more_nodes_lower_it() {
    let level = |lead, nodes, playouts| {
        trust(&[], grounds(lead, Price::Nothing), Work { nodes, playouts }).level
    };
    let usual = level(0.5, 100_000, 10_000);
    assert!(level(1.0, 100_000, 10_000) > usual);
    assert!(level(0.5, 100_000, 20_000) > usual);
    assert!(level(0.5, 200_000, 10_000) < usual);
}

#[test]
fn all_that_trust_sets_rises_with_it() {
    let [weak, level, strong] =
        [-1.0, 1.0, 3.0].map(|lead| trust(&[], grounds(lead, Price::Nodes(10)), WORK));
    assert!(weak.is_trickle() && weak.check_share < 0.01);
    assert_eq!((weak.tree_weight, weak.advice_weight), (Some(0.0), 0.0));
    for (less, more) in [(weak, level), (level, strong)] {
        assert!(less.tree_share < more.tree_share && less.tree_weight < more.tree_weight);
        assert!(less.veto_margin < more.veto_margin && less.guard_margin < more.guard_margin);
        assert!(less.advice_weight <= more.advice_weight);
    }
}

#[test]
fn a_good_net_earns_time_before_it_has_had_any() {
    let unstarted = trust(&[], grounds(3.0, Price::Nodes(10)), Work::default());
    assert!(unstarted.tree_share > 0.5);
}

#[test]
fn a_weak_tree_gets_time_to_be_seen_but_no_say() {
    let on_show = Grounds {
        is_on_show: true,
        ..grounds(-1.0, Price::Nodes(10))
    };
    let trust = trust(&[], on_show, WORK);
    assert!(trust.tree_share > 0.1 && trust.tree_weight == Some(0.0));
}

#[test]
fn an_option_that_is_set_outranks_trust() {
    let options = [
        ("VetoMargin", "60"),
        ("GuardMargin", "7"),
        ("tree_share", "30"),
        ("check_share", "20"),
    ];
    for lead in [-3.0, 3.0] {
        let grounds = grounds(lead, Price::Nodes(10));
        let set = trust(&options, grounds, WORK);
        assert_eq!((set.veto_margin, set.guard_margin), (60, Some(7)));
        assert_eq!((set.tree_share, set.check_share), (0.3, 0.2));
        assert_eq!(trust(&[("Preset", "bignet")], grounds, WORK).level, 0.5);

        let published = trust(&[("Preset", "published")], grounds, WORK);
        assert_eq!((published.veto_margin, published.guard_margin), (60, None));
        assert_eq!(
            (published.tree_weight, published.advice_weight),
            (None, 0.0)
        );
    }
}
