//! The table of an analysis's moves, for the terminal and for the page.

use std::cmp::Reverse;

use hybrid::analysis::{Analysis, Candidate, Standing};

use crate::wording::{chances, grouped, percent, score_and_depth, verdict};

const COLUMNS: [&str; 9] = [
    "Move",
    "Score",
    "W/D/L",
    "Depth",
    "People",
    "Prior",
    "Visits",
    "Tree W/D/L",
    "Verdict",
];

pub struct Rows<'a> {
    /// The move comes first and the verdict last. A column with nothing in it is left out.
    pub heading: Vec<String>,
    pub rows: Vec<(&'a Candidate, Vec<String>)>,
}

impl<'a> Rows<'a> {
    /// The chosen move and those examined. Unless a move was asked about, the most visited of the
    /// others bring them up to `count`.
    pub fn of(analysis: &'a Analysis, count: usize) -> Self {
        let is_known =
            |own: &&Candidate| own.examination.is_some() || own.standing == Standing::Chosen;
        let (mut listed, mut others): (Vec<_>, Vec<_>) =
            analysis.candidates.iter().partition(is_known);
        if analysis.why.is_none() {
            others.sort_by_key(|other| Reverse(other.visits));
            others.truncate(count.saturating_sub(listed.len()));
            listed.extend(others);
        }
        let all: Vec<[String; 9]> = listed.iter().map(|candidate| cells(candidate)).collect();
        let kept = |row: &[String; 9]| {
            let is_used = |&column: &usize| all.iter().any(|row| !row[column].is_empty());
            let used = (0..COLUMNS.len()).filter(is_used);
            used.map(|column| row[column].clone()).collect()
        };
        Self {
            heading: kept(&COLUMNS.map(str::to_owned)),
            rows: listed.into_iter().zip(all.iter().map(kept)).collect(),
        }
    }
}

fn cells(candidate: &Candidate) -> [String; 9] {
    let [score, depth] = score_and_depth(candidate);
    let wdl = candidate.examination.as_ref().and(candidate.wdl);
    let visits = candidate.prior.map(|_| grouped(candidate.visits));
    [
        candidate.san.clone(),
        score,
        wdl.map(chances).unwrap_or_default(),
        depth,
        candidate.human_share.map(percent).unwrap_or_default(),
        candidate.prior.map(percent).unwrap_or_default(),
        visits.unwrap_or_default(),
        candidate.tree_wdl.map(chances).unwrap_or_default(),
        verdict(candidate),
    ]
}
