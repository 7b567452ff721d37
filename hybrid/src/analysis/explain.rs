//! An analysis in words.

use engine_core::{Ending, Game, Move};

use super::notation::name;
use super::{Analysis, Candidate, Examination, Standing, Why, in_percent, in_words};
use crate::Decider;

/// Enough of a line to show its point.
const SHOWN_PLIES: usize = 8;

fn ending(game: &Game) -> &'static str {
    match game.ending() {
        Some(Ending::Checkmate) => "Checkmate: there is no move to play.",
        Some(Ending::Stalemate) => "Stalemate: there is no move to play.",
        Some(Ending::InsufficientMaterial) => "A draw: neither side has the material to mate.",
        Some(Ending::FiftyMoves) => {
            "A draw by the fifty-move rule. To play on, give a FEN with a lower counter."
        }
        _ => "A draw by threefold repetition. To play on, give the FEN alone.",
    }
}

/// Where the searches disagree, and who decided.
pub(super) fn summary(game: &Game, analysis: &Analysis) -> String {
    let named = |uci: &Option<String>| uci.as_deref().map(|uci| name(game.position(), uci));
    let Some(best) = named(&analysis.best_move) else {
        return ending(game).to_owned();
    };
    let entry = |candidate: &Candidate| candidate.examination.as_ref()?.tablebase;
    if let Some(entry) = analysis.candidates.first().and_then(entry) {
        return format!("By the tablebases, {best} {entry}.");
    }
    match (named(&analysis.tree_move), named(&analysis.alphabeta_move)) {
        (Some(tree), Some(alphabeta)) if tree == best && alphabeta == best => match &*analysis.mode
        {
            "mcts" => format!("The tree chooses {best}, and its examination agrees."),
            _ => format!("Both searches choose {best}."),
        },
        (Some(tree), Some(alphabeta)) => format!(
            "The searches disagree: the tree's favourite is {tree} and alpha-beta's is {alphabeta}. {}",
            decision(analysis, &best, &tree)
        ),
        (Some(_), None) if analysis.decided_by == Decider::Proof => {
            format!("The tree alone chooses {best}, which it has proven to mate.")
        }
        (Some(_), None) => format!(
            "The tree alone chooses {best}. It goes by visits, and the scores are its own estimates."
        ),
        (None, Some(_)) => format!("Alpha-beta alone chooses {best}."),
        (None, None) => format!("No search gave a result, so {best} is a guess."),
    }
}

fn decision(analysis: &Analysis, best: &str, favourite: &str) -> String {
    let candidate = |uci: &Option<String>| analysis.candidate(uci.as_deref()?);
    let record = |uci| candidate(uci)?.examination.as_ref();
    let standing = candidate(&analysis.tree_move).map(|favourite| favourite.standing);
    let refusal = match record(&analysis.tree_move) {
        _ if best == favourite => String::new(),
        Some(found) => format!("{favourite} {}. ", found.cost()),
        None if standing == Some(Standing::Vetoed) => format!("Alpha-beta vetoed {favourite}. "),
        None => String::new(),
    };
    let choice = match analysis.decided_by {
        Decider::Proof => format!("A proven mate decided for {best}."),
        Decider::Agreement => format!("They agree on {best} as the best of the other moves."),
        Decider::Tree => match record(&analysis.best_move) {
            Some(found) if found.loss_cp != Some(0) => format!(
                "The tree decided for {best}, which {}: that is within its margin.",
                found.cost()
            ),
            _ => format!("The tree decided for {best}, which alpha-beta let pass."),
        },
        _ => format!("Alpha-beta decided for {best}."),
    };
    refusal + &choice
}

/// Why a move is, or is not, the one to play.
pub(super) fn why(
    game: &Game,
    analysis: &Analysis,
    played: Move,
    refutations: Vec<Examination>,
) -> Why {
    let uci = played.to_uci(game.variant());
    let own = name(game.position(), &uci);
    let asked = analysis.candidate(&uci);
    let mut sentences = match asked.and_then(|asked| Some((asked, asked.examination.as_ref()?))) {
        Some((asked, found)) => {
            let mut sentences = vec![verdict(game, analysis, asked)];
            sentences.extend(asked.reason.as_ref().map(|reason| reason.text.clone()));
            sentences.push(evidence(game, analysis, asked, found));
            sentences.extend(asked.continuation.as_ref().map(|natural| {
                let (line, score) = (&natural.line.san, in_words(natural.score));
                format!("People would likely go on {line} ({score}).")
            }));
            sentences
        }
        None => vec![format!("There was no time to examine {own}.")],
    };
    let after = game.position().after(played);
    let others = refutations.iter().skip(1).filter_map(|found| {
        let reply = name(&after, found.line.uci.get(1)?);
        Some(format!("{reply} ({})", in_words(found.score)))
    });
    let others: Vec<String> = others.collect();
    if !others.is_empty() {
        sentences.push(format!("It also fails to {}.", others.join(", ")));
    }
    let people = analysis
        .people
        .as_ref()
        .zip(asked.and_then(|asked| asked.human_share));
    sentences.extend(people.map(|(people, share)| {
        format!(
            "Of players rated {}, {} choose it.",
            people.rating,
            in_percent(share)
        )
    }));
    sentences.extend(asked.and_then(|asked| in_the_tree(analysis, asked)));
    Why {
        uci,
        answer: sentences.join(" "),
        refutations,
    }
}

fn verdict(game: &Game, analysis: &Analysis, asked: &Candidate) -> String {
    let own = name(game.position(), &asked.uci);
    match (&asked.refutation, asked.standing) {
        (Some(refutation), _) => format!("{} refutes {own}.", refutation.opening(1)),
        (None, Standing::Chosen) => format!("{own} is the chosen move."),
        (None, Standing::Refuted | Standing::Vetoed) => format!("{own} falls short of the best."),
        (None, _) => format!(
            "Nothing refutes {own}, though {} was chosen.",
            analysis.pv.opening(1)
        ),
    }
}

/// The move's record, beside the score of the best move if that is another.
fn evidence(game: &Game, analysis: &Analysis, asked: &Candidate, found: &Examination) -> String {
    let best = analysis.best_examined();
    let rival = best.filter(|(best, _)| best.uci != asked.uci);
    let (own, line) = (found.line.opening(1), found.line.opening(SHOWN_PLIES));
    if let Some(entry) = found.tablebase {
        let rival = rival.map(|(_, best)| match best.tablebase {
            Some(entry) => format!(", and {} {entry}", best.line.opening(1)),
            None => format!(
                ", and {} scores {}",
                best.line.opening(1),
                in_words(best.score)
            ),
        });
        let rival = rival.unwrap_or_default();
        return format!("By the tablebases, {own} {entry} ({line}){rival}.");
    }
    let rival = rival.map(|(_, best)| {
        let score = in_words(best.score);
        format!(", against {score} for {}", best.line.opening(1))
    });
    let mut after = game.recent();
    let ending = after
        .play_uci(&asked.uci)
        .ok()
        .and_then(|()| after.ending());
    let draws = ending.filter(|&ending| ending != Ending::Checkmate);
    format!(
        "At depth {}, {own} {}{} ({}{}): {line}.",
        found.depth,
        draws.map_or("", |_| "draws at once and "),
        found.cost(),
        in_words(found.score),
        rival.unwrap_or_default(),
    )
}

fn in_the_tree(analysis: &Analysis, asked: &Candidate) -> Option<String> {
    let prior = asked.prior?;
    let priors = analysis.candidates.iter().filter_map(|other| other.prior);
    let mut text = format!(
        "The policy gives it {:.1}% (number {} of {}), and it had {} of the tree's visits.",
        prior * 100.0,
        1 + priors.clone().filter(|&other| other > prior).count(),
        priors.count(),
        asked.visits
    );
    if let Some(check) = asked.check.filter(|_| asked.standing == Standing::Vetoed) {
        text += &format!(" The search vetoed it at depth {}.", check.depth);
    }
    Some(text)
}
