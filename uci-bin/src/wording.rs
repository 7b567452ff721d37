//! Numbers and verdicts as the tables and the pages write them.

use std::fmt::Display;

use hybrid::Wdl;
use hybrid::analysis::{Analysis, Candidate, Check, Standing, in_pawns};

/// `12345` as `12,345`.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 game`, `2 games`.
pub fn counted(number: u64, one: &str, many: &str) -> String {
    format!(
        "{} {}",
        grouped(number),
        if number == 1 { one } else { many }
    )
}

pub fn percent(part: f32) -> String {
    format!("{:.1}%", part * 100.0)
}

/// Win, draw and loss in percent.
pub fn chances(wdl: Wdl) -> String {
    let parts = [wdl.win, wdl.draw, wdl.loss].map(|part| format!("{:.0}", part.abs() * 100.0));
    parts.join("/")
}

/// What a check has shown: `≤ -0.85`.
pub fn bound(check: &Check) -> String {
    match (check.at_most, check.at_least) {
        (Some(most), _) => format!("≤ {}", in_pawns(most)),
        (None, Some(least)) => format!("≥ {}", in_pawns(least)),
        (None, None) => String::new(),
    }
}

/// A message on standard error. It may quote a file, whose text must not steer the terminal.
pub fn note(text: impl Display) {
    use std::io::Write;
    let text = text.to_string().replace(char::is_control, " ");
    let _ = writeln!(std::io::stderr(), "{text}");
}

pub fn side_to_move(analysis: &Analysis) -> &'static str {
    if analysis.fen.contains(" w ") {
        "White"
    } else {
        "Black"
    }
}

pub const COLUMNS: [&str; 7] = [
    "Move",
    "Prior",
    "Visits",
    "W/D/L",
    "Alpha-beta",
    "Depth",
    "Verdict",
];

/// A candidate's cell in each of the [`COLUMNS`].
pub fn cells(candidate: &Candidate) -> [String; 7] {
    let (score, depth) = match (&candidate.examination, &candidate.check) {
        (Some(found), _) => (in_pawns(found.score), found.depth.to_string()),
        (None, Some(check)) => (bound(check), check.depth.to_string()),
        (None, None) => Default::default(),
    };
    let mut verdict = match (candidate.standing, candidate.check) {
        (Standing::Chosen, _) => "chosen".to_owned(),
        (Standing::Vetoed, Some(check)) => format!("vetoed at depth {}", check.depth),
        (Standing::Refuted, _) => "refuted".to_owned(),
        (Standing::Unchecked, _) => "unchecked".to_owned(),
        _ => "open".to_owned(),
    };
    if let Some(found) = candidate
        .examination
        .as_ref()
        .filter(|found| found.loss_cp != Some(0))
    {
        verdict += &format!(", {}", found.cost());
    }
    [
        candidate.san.clone(),
        candidate.prior.map(percent).unwrap_or_default(),
        candidate
            .prior
            .map(|_| grouped(candidate.visits))
            .unwrap_or_default(),
        candidate.wdl.map(chances).unwrap_or_default(),
        score,
        depth,
        verdict,
    ]
}

/// The candidates that get a row: those examined, or while there are none the `count` most visited.
pub fn listed(analysis: &Analysis, count: usize) -> Vec<&Candidate> {
    let mut rows: Vec<&Candidate> = analysis.candidates.iter().collect();
    rows.sort_by_key(|row| {
        (
            row.standing != Standing::Chosen,
            std::cmp::Reverse(row.visits),
        )
    });
    if rows.iter().any(|row| row.examination.is_some()) {
        rows.retain(|row| row.examination.is_some() || row.standing == Standing::Chosen);
    } else {
        rows.truncate(count);
    }
    rows
}
