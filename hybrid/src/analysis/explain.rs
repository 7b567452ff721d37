//! An analysis in words.

use engine_core::{Game, Position, Score};

use super::{Analysis, Candidate, Examination, Standing, Why, in_pawns, numbered};
use crate::Decider;

/// Enough of a line to show its point.
const SHOWN_PLIES: usize = 8;

fn name(position: &Position, uci: &str) -> String {
    let san = position
        .parse_uci(uci)
        .and_then(|played| position.san(played));
    numbered(position, san.as_deref().unwrap_or(uci))
}

/// Where the searches disagree, and who decided.
pub(super) fn summary(game: &Game, analysis: &Analysis) -> String {
    let named = |uci: &Option<String>| uci.as_deref().map(|uci| name(game.position(), uci));
    let Some(best) = named(&analysis.best_move) else {
        let ending = if game.position().is_check() {
            "Checkmate"
        } else {
            "Stalemate"
        };
        return format!("{ending}: there is no move to play.");
    };
    let mut text = match (named(&analysis.tree_move), named(&analysis.alphabeta_move)) {
        (Some(tree), Some(alphabeta)) if tree == best && alphabeta == best => {
            format!("Both searches choose {best}.")
        }
        (Some(tree), Some(alphabeta)) if tree == alphabeta => {
            format!("Both searches prefer {tree}, but {best} was chosen.")
        }
        (Some(tree), Some(alphabeta)) => format!(
            "The searches disagree: the tree's favourite is {tree} and alpha-beta's is {alphabeta}. {}",
            decision(analysis, &best, &tree)
        ),
        (Some(_), None) => format!("The tree alone chooses {best}."),
        (None, Some(_)) => format!("Alpha-beta alone chooses {best}."),
        (None, None) => format!("No search gave a result, so {best} is a guess."),
    };
    let chosen = analysis
        .best_move
        .as_deref()
        .and_then(|uci| analysis.candidate(uci));
    if let Some(found) = chosen
        .filter(|chosen| chosen.refutation.is_some())
        .and_then(|chosen| chosen.examination.as_ref())
    {
        text += &format!(
            " But a second look at depth {} finds that {best} {}.",
            found.depth,
            found.cost()
        );
    }
    text
}

fn decision(analysis: &Analysis, best: &str, favourite: &str) -> String {
    let verdict = analysis
        .tree_move
        .as_deref()
        .and_then(|uci| analysis.candidate(uci));
    let refusal = match verdict.map(|candidate| candidate.standing) {
        _ if best == favourite => String::new(),
        Some(Standing::Vetoed) => format!("Alpha-beta vetoed {favourite}. "),
        _ if analysis.veto_changed_move => {
            format!("The guard refused {favourite}, as too far below alpha-beta's score. ")
        }
        _ => String::new(),
    };
    let choice = match analysis.decided_by {
        Decider::Proof => format!("A proven mate decided for {best}."),
        Decider::Agreement => format!("The tree's best open move is {best}, on which they agree."),
        Decider::Tree if analysis.veto_changed_move && best == favourite => {
            format!("The tree decided for {best}, which alpha-beta would have refused.")
        }
        Decider::Tree => format!("The tree decided for {best}, which alpha-beta let pass."),
        _ if refusal.is_empty() => format!(
            "Alpha-beta decided for {best}, as it does in a lopsided position, in a close vote, or with no time to check the tree's move."
        ),
        _ => format!("Alpha-beta decided for {best}."),
    };
    refusal + &choice
}

impl Examination {
    /// What the move gives away, in English: `loses 35 cp`, `is mated in 2`.
    pub fn cost(&self) -> String {
        match (self.loss_cp, self.score) {
            (Some(0), _) => "loses nothing".to_owned(),
            (Some(loss), _) => format!("loses {loss} cp"),
            (None, Score::Mate(moves)) if moves < 0 => format!("is mated in {}", -moves),
            (None, Score::Mate(moves)) => format!("mates in {moves}"),
            (None, score) => match super::expected_score(score) {
                1.0.. => "wins by the tablebases".to_owned(),
                ..=f32::EPSILON => "loses by the tablebases".to_owned(),
                _ => "misses a forced win".to_owned(),
            },
        }
    }
}

/// Why a move is, or is not, the one to play.
pub(super) fn why(
    game: &Game,
    analysis: &Analysis,
    asked: &Candidate,
    refutations: Vec<Examination>,
) -> Why {
    let own = name(game.position(), &asked.uci);
    let best = name(
        game.position(),
        analysis.best_move.as_deref().unwrap_or_default(),
    );
    let mut sentences = Vec::new();
    if let Some(found) = &asked.examination {
        sentences.push(match (&asked.refutation, asked.standing) {
            (Some(refutation), _) => format!("{} refutes {own}.", refutation.opening(1)),
            (None, Standing::Chosen) => format!("{own} is the chosen move."),
            (None, Standing::Refuted | Standing::Vetoed)
                if found.line.uci.len() == 1 && found.score == Score::Centipawns(0) =>
            {
                format!("{own} draws at once.")
            }
            (None, _) => format!("Nothing refutes {own}, though {best} was chosen."),
        });
        sentences.push(format!(
            "At depth {}, {own} {}{}: {}.",
            found.depth,
            found.cost(),
            comparison(game, analysis, asked, found),
            found.line.opening(SHOWN_PLIES)
        ));
    } else {
        sentences.push(format!("There was no time to examine {own}."));
    }
    let others: Vec<String> = refutations
        .iter()
        .skip(1)
        .filter_map(|found| {
            let after = game
                .position()
                .after(game.position().parse_uci(&asked.uci).ok()?);
            let reply = name(&after, found.line.uci.get(1)?);
            Some(format!("{reply} ({})", in_pawns(found.score)))
        })
        .collect();
    if !others.is_empty() {
        sentences.push(format!("It also fails to {}.", others.join(", ")));
    }
    if let Some(prior) = asked.prior {
        let rank = 1 + analysis
            .candidates
            .iter()
            .filter(|other| other.prior > Some(prior))
            .count();
        sentences.push(format!(
            "The policy gives it {:.1}% (number {rank} of {}), and it had {} of the tree's visits.",
            prior * 100.0,
            analysis.candidates.len(),
            asked.visits
        ));
    }
    if let Some(check) = asked.check.filter(|_| asked.standing == Standing::Vetoed) {
        sentences.push(format!("The search vetoed it at depth {}.", check.depth));
    }
    Why {
        uci: asked.uci.clone(),
        answer: sentences.join(" "),
        refutations,
    }
}

/// The move's score, and that of the best move examined if it is another.
fn comparison(game: &Game, analysis: &Analysis, asked: &Candidate, found: &Examination) -> String {
    let examined = analysis
        .candidates
        .iter()
        .filter_map(|other| Some((other, other.examination.as_ref()?)));
    let best = examined.rev().max_by_key(|(_, found)| rank(found.score));
    match best.filter(|(best, _)| best.uci != asked.uci) {
        Some((best, theirs)) => format!(
            " ({}, against {} for {})",
            in_pawns(found.score),
            in_pawns(theirs.score),
            name(game.position(), &best.uci)
        ),
        None => format!(" ({})", in_pawns(found.score)),
    }
}

/// Orders scores from worst to best.
fn rank(score: Score) -> (i32, i32) {
    match score {
        Score::Mate(moves) => (if moves > 0 { 1 } else { -1 }, -moves),
        Score::Centipawns(centipawns) => (0, centipawns),
        _ => (0, 0),
    }
}
