//! The report on an experiment's folder.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::experiment::{Design, Experiment};
use super::plan::{Completion, Plan};
use super::{Games, Usage, warnings};
use crate::report::{self, Block, Document, OutputArgs};
use crate::spsa::Tuned;
use crate::stats::Standings;

const PAGE_FILE: &str = "report.html";

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    standings: Standings,
    #[serde(flatten)]
    completion: Completion,
    tuned: Option<Tuned>,
    /// In the order of the experiment's players.
    usage: Vec<Usage>,
    cpus: BTreeSet<&'a str>,
    warnings: Vec<String>,
    experiment: &'a Experiment,
}

/// Brings the folder's PGN and page up to date, and prints the report.
pub fn publish(folder: &Path, experiment: &Experiment, output: &OutputArgs) -> Result<()> {
    let games = Games::read(folder)?;
    let summary = Summary::new(experiment, &games, &Plan::read(folder)?);
    let document = summary.document(games.iter().len());
    // Neither failure may cost the other output.
    let saved = games
        .write_pgn(folder)
        .and_then(|()| document.save_html(&folder.join(PAGE_FILE)));
    output.present(&summary, &document).and(saved)
}

impl<'a> Summary<'a> {
    fn new(experiment: &'a Experiment, games: &'a Games, plan: &Plan) -> Self {
        let encounters = games.encounters(experiment);
        let mut standings = Standings::new(&experiment.names(), &encounters);
        let mut tuned = None;
        match &experiment.design {
            Design::RoundRobin => {}
            Design::Sprt(test) => {
                let unbroken = (0..).map_while(|pair| games.complete_pair(pair)).count();
                standings.test(*test, &encounters[..unbroken]);
            }
            Design::Sweep { .. } => standings.rating_list = None,
            Design::Spsa(spsa) => {
                // The two sides change with every iteration, so their score means nothing.
                standings = Standings::new(&[], &[]);
                tuned =
                    Some(spsa.replay(&|pair| games.half_points(pair), experiment.openings.seed));
            }
        }
        let mut usage = vec![Usage::default(); experiment.players.len()];
        for record in games.iter() {
            for (seat, spent) in experiment
                .fixture(record.index)
                .seats
                .into_iter()
                .zip(&record.usage)
            {
                usage[seat] += spent;
            }
        }
        let has_verdict = standings
            .sprt
            .as_ref()
            .is_some_and(|test| test.verdict.is_some());
        let completion = plan.completion(experiment, games, has_verdict);
        Self {
            standings,
            tuned,
            usage,
            cpus: games.iter().map(|record| record.cpu.as_str()).collect(),
            warnings: [
                completion.warnings.clone(),
                warnings::of_setup(experiment),
                warnings::of_games(experiment, games),
                warnings::of_journals(games),
            ]
            .concat(),
            completion,
            experiment,
        }
    }

    fn document(&self, games: usize) -> Document {
        let experiment = self.experiment;
        let names = experiment.names();
        let mut document = Document::new(match &experiment.design {
            Design::Sweep { option, .. } => format!("Sweep of {option}"),
            Design::Spsa(_) => "SPSA".to_owned(),
            Design::RoundRobin | Design::Sprt(_) => names.join(" vs "),
        });
        document.add(Block::Text(self.conditions(games)));
        report::standings::add_tables(&mut document, &self.standings);
        document.warn(&self.warnings);
        match (&experiment.design, &self.tuned) {
            (Design::Sweep { option, values }, _) => document.add(Block::Chart(
                report::standings::sweep_chart(option, values, &self.standings),
            )),
            (_, Some(tuned)) => tuned.add_to(&mut document),
            _ => {}
        }
        report::standings::add_curves(&mut document, &self.standings);
        report::usage::add(&mut document, &experiment.players, &self.usage);
        let book = experiment
            .openings
            .book
            .clone()
            .unwrap_or("Opening generator".to_owned());
        document.add(report::usage::provenance(
            [[book, experiment.openings.sha256.clone()]],
            &experiment.players,
        ));
        document
    }

    fn conditions(&self, games: usize) -> String {
        let Experiment {
            players,
            limit,
            rules,
            openings,
            ..
        } = self.experiment;
        let parts = [
            Some(match self.completion.planned_games {
                Some(planned) if planned > games as u64 => format!("{games} of {planned} games"),
                _ => format!("{games} games"),
            }),
            Some(report::usage::conditions(players, *limit)),
            openings.chess960.then(|| "Chess960".to_owned()),
            Some(
                openings
                    .book
                    .clone()
                    .unwrap_or("generated openings".to_owned()),
            ),
            Some(format!("seed {}", openings.seed)),
            rules
                .adjudication
                .is_none()
                .then(|| "no adjudication".to_owned()),
        ];
        let cpus = self.cpus.iter().map(|&cpu| cpu.to_owned());
        parts
            .into_iter()
            .flatten()
            .chain(cpus)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

#[cfg(test)]
mod tests {
    use askama::Template;

    use super::*;
    use crate::lab::store;

    const EXPERIMENT: &str = include_str!("../../tests/fixtures/experiment-v1/experiment.json");
    const GAMES: &str = include_str!("../../tests/fixtures/experiment-v1/games.jsonl");

    #[test]
    fn fuzz_match_records() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let report = || {
            let experiment = store::read_experiment(folder).ok()??;
            let games = Games::read(folder).ok()?;
            let summary = Summary::new(&experiment, &games, &Plan::read(folder).ok()?);
            let document = &summary.document(games.iter().len());
            report::Page { document }.render().ok()
        };
        engine_core::fuzz_target!(&[EXPERIMENT, GAMES], |bytes| {
            // Only the journal has a record on its first line.
            let (experiment, games) = match bytes.starts_with(b"{\"") {
                true => (EXPERIMENT.as_bytes(), bytes),
                false => (bytes, GAMES.as_bytes()),
            };
            std::fs::write(folder.join("experiment.json"), experiment).unwrap();
            std::fs::write(folder.join("games.jsonl"), games).unwrap();
            report().is_some()
        });
    }
}
