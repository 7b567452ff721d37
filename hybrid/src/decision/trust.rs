//! How far the tree is trusted, and what follows from that.

use serde::{Deserialize, Serialize};

use super::strength::{Grades, Work, lead};
use crate::settings::Config;

/// Below this level the tree's opinion of a move is not worth the check that it would take.
const LEAST_SAY: f64 = 0.1;
/// With more weight than this in the blend, the tree leads.
const LEADING_WEIGHT: f64 = 0.75;
/// The margin of the vetoes widens by this many centipawns from no say to full trust.
const MARGIN_RANGE: f64 = 225.0;
/// The shares of the tree and the checks: where they cannot help to choose the move, where the
/// user wants to see what they find, and the most that trust gives.
const TRICKLE: [f64; 2] = [0.01, 0.003];
const ON_SHOW: [f64; 2] = [0.11, 0.05];
const FULL: [f64; 2] = [0.75, 0.08];
/// On shared cores, the leads in Elo between which the tree's share rises from a trickle. Sharing
/// costs about as much as a level partner brings, so it pays only beside a tree that is ahead.
const RISING_LEADS: (f64, f64) = (-40.0, 60.0);
/// The grade of a policy whose doubts count in full.
const GOOD_POLICY: f64 = 1.9;
/// The first moments of a search are judged as if it had done this much work.
const LEAST_WORK: u64 = 50_000;

/// How far a `hybrid` search trusted its tree, and what that set. An option that was set by hand, or
/// by a preset, shows here in place of trust's value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trust {
    /// From 0 to 1: the score that the tree alone is expected to make against alpha-beta alone, each
    /// with the work that it had.
    pub level: f64,
    /// The part of the threads' time that goes to playouts. It is 0 where the tree has a budget or a
    /// device of its own.
    pub tree_share: f64,
    /// The part that goes to checks.
    pub check_share: f64,
    /// `VetoMargin`, in centipawns.
    pub veto_margin: i32,
    /// The most centipawns that the move played may lie below the root score. `None` with the guard off.
    pub guard_margin: Option<i32>,
    /// The weight of the tree's value in the choice of the move, from 0 to 1, with the rest on
    /// alpha-beta's score. At 0 the tree has no say. `None` where `GuardMargin` is set, which lets
    /// the tree's leader through whatever its value.
    pub tree_weight: Option<f64>,
    /// How far the root search follows the tree's advice, from 0 to 1.
    pub advice_weight: f64,
    /// How far the tree's doubts bear on the time for a move, from 0 to 1. That takes only a good policy.
    pub time_weight: f64,
}

/// What the tree's playouts take from alpha-beta.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Price {
    Nothing,
    /// So many nodes each.
    Nodes(u64),
}

/// What trust is judged from, apart from the work done.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grounds {
    pub(crate) grades: Grades,
    pub(crate) price: Price,
    /// Whether the user wants the tree's opinion, even if it has no say.
    pub(crate) is_on_show: bool,
}

impl Trust {
    pub(crate) fn new(config: &Config, grounds: Grounds, work: Work) -> Self {
        let given = |percent: i32| (percent > 0).then(|| f64::from(percent) / 100.0);
        let fixed = given(config.hybrid.tree_trust);
        let level = fixed.unwrap_or_else(|| expected_score(lead(grounds.grades, work)));
        let say = ((level - LEAST_SAY) / (1.0 - LEAST_SAY)).max(0.0);

        let least = if grounds.is_on_show { ON_SHOW } else { TRICKLE };
        let tree_share = match grounds.price {
            Price::Nothing => 0.0,
            Price::Nodes(cost) => given(config.hybrid.tree_share).unwrap_or_else(|| {
                let worth = fixed.unwrap_or_else(|| worth_of_sharing(grounds.grades, work, cost));
                least[0].max(FULL[0] * worth)
            }),
        };
        let check_share = if say > 0.0 { FULL[1] } else { least[1] };

        let veto_margin = match config.leaves_to_trust.veto_margin {
            true => config.veto_margin + (MARGIN_RANGE * say) as i32,
            false => config.veto_margin,
        };
        let odds = level / (1.0 - level).max(0.001) * f64::from(config.hybrid.blend_odds) / 100.0;
        let (guard_margin, tree_weight) = match config.leaves_to_trust.guard {
            true if say > 0.0 => (Some(veto_margin), Some(odds / (1.0 + odds))),
            true => (Some(0), Some(0.0)),
            false => (config.guard_margin, None),
        };
        let advises = say > 0.0 && config.hybrid.advice_plies > 0 && !config.shadow;
        Self {
            level,
            time_weight: (grounds.grades.net.policy / GOOD_POLICY).clamp(0.0, 1.0),
            advice_weight: if advises { (2.0 * level).min(1.0) } else { 0.0 },
            tree_share,
            check_share: given(config.hybrid.check_share).unwrap_or(check_share),
            veto_margin,
            guard_margin,
            tree_weight,
        }
    }

    /// Whether the tree is so far ahead that its move stands until alpha-beta refuses it.
    pub(crate) fn tree_leads(&self) -> bool {
        self.tree_weight
            .is_some_and(|weight| weight > LEADING_WEIGHT)
    }

    /// The part of the seeding that alpha-beta's line still deserves.
    pub(crate) fn seed_weight(&self) -> f64 {
        let own_weight = 1.0 - self.tree_weight.unwrap_or(0.0);
        (own_weight / (1.0 - LEADING_WEIGHT)).min(1.0)
    }

    /// Whether the tree has so little time that a batch of playouts would overspend it.
    pub(crate) fn is_trickle(&self) -> bool {
        self.tree_share > 0.0 && self.tree_share <= TRICKLE[0]
    }
}

fn expected_score(lead: f64) -> f64 {
    1.0 / (1.0 + libm::exp10(-lead / 400.0))
}

/// From 0 to 1, by how the two would compare with half of the work each. The work that the tree has
/// really had would not do: a tree that is given nothing would never earn more.
fn worth_of_sharing(grades: Grades, work: Work, cost: u64) -> f64 {
    let all = work
        .playouts
        .saturating_mul(cost)
        .saturating_add(work.nodes);
    let nodes = all.max(LEAST_WORK) / 2;
    let playouts = nodes / cost;
    let (low, high) = RISING_LEADS;
    ((lead(grades, Work { nodes, playouts }) - low) / (high - low)).clamp(0.0, 1.0)
}
