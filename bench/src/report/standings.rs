//! The tables and curves of match results.

use super::{Block, Chart, Document, Point, Series, Table, fixed, percent, with_error};
use crate::stats::{Estimate, Model, Pairing, RatingList, Standings, Tally};

/// More pairings than this are left to the rating list and the JSON.
const MAX_LISTED_PAIRINGS: usize = 30;
/// The intervals rest on the normal approximation.
const MIN_GAMES_FOR_INTERVAL: u64 = 40;
const MAX_CURVES: usize = 6;
/// The Elo of the first games swings so widely that it would flatten the rest of the curve.
const SKIPPED_SHARE_OF_CURVE: usize = 8;

pub fn add_tables(document: &mut Document, standings: &Standings) {
    if (1..=MAX_LISTED_PAIRINGS).contains(&standings.pairings.len()) {
        let header = [
            "Pairing",
            "Games",
            "Wins",
            "Losses",
            "Draws",
            "Pentanomial",
            "Elo",
            "Normalised Elo",
            "LOS",
        ];
        let rows = standings.pairings.iter().map(pairing_row);
        document.add(Block::Table(Table::new(
            "Results, with 95% intervals",
            &header,
            rows,
        )));
    }
    let is_short = |pairing: &Pairing| pairing.games < MIN_GAMES_FOR_INTERVAL;
    if standings.pairings.iter().any(is_short) {
        document.add(Block::Text(format!(
            "Intervals from fewer than {MIN_GAMES_FOR_INTERVAL} games are rough."
        )));
    }
    if let Some(state) = &standings.sprt {
        let (test, [lower, upper]) = (state.test, state.thresholds);
        let unit = if test.model == Model::Normalised {
            "normalised Elo"
        } else {
            "Elo"
        };
        let verdict = state.verdict.map_or("undecided".to_owned(), |verdict| {
            format!(
                "{:?} accepted after {} games, at {:.2}",
                verdict.accepted, verdict.games, verdict.llr
            )
        });
        document.add(Block::Text(format!(
            "SPRT of {} against {} {unit}: LLR {:.2} ({lower:.2}, {upper:.2}), {verdict}",
            test.elo0, test.elo1, state.llr
        )));
    }
    if let Some(list) = &standings.rating_list {
        document.add(Block::Table(rating_table(list)));
    }
}

pub fn add_curves(document: &mut Document, standings: &Standings) {
    if (1..=MAX_CURVES).contains(&standings.pairings.len()) {
        let curves = standings.pairings.iter().map(|pairing| {
            let settled = &pairing.history[pairing.history.len() / SKIPPED_SHARE_OF_CURVE..];
            let points = settled
                .iter()
                .map(|tally| elo_point(tally.game_count() as f64, &tally.estimate()));
            Series {
                name: title(pairing),
                points: points.collect(),
            }
        });
        // A perfect score has no Elo to draw.
        let curves = curves.filter(|curve| curve.points.iter().any(|point| point.y.is_finite()));
        let chart = Chart::new(
            "Elo, with its 95% interval",
            "games",
            "Elo",
            curves.collect(),
        );
        document.add(Block::Chart(Chart {
            rules: vec![0.0],
            ..chart
        }));
    }
    if let (Some(state), Some(duel)) = (&standings.sprt, &standings.duel) {
        let start = Tally::default();
        let tallies = std::iter::once(&start).chain(&duel.history);
        let points =
            tallies.map(|tally| Point::new(tally.game_count() as f64, state.test.llr(tally)));
        let curve = Series {
            name: title(duel),
            points: points.collect(),
        };
        let chart = Chart::new("Log-likelihood ratio", "games", "LLR", vec![curve]);
        document.add(Block::Chart(Chart {
            rules: state.thresholds.to_vec(),
            ..chart
        }));
    }
}

pub fn sweep_chart(option: &str, values: &[String], standings: &Standings) -> Chart {
    let numbers: Option<Vec<f64>> = values
        .iter()
        .map(|value| {
            value
                .parse()
                .ok()
                .filter(|number: &f64| number.abs() < super::chart::LARGEST)
        })
        .collect();
    let place = |seat: usize| {
        numbers
            .as_ref()
            .and_then(|numbers| numbers.get(seat).copied())
            .unwrap_or(seat as f64)
    };
    let mut points: Vec<_> = standings
        .pairings
        .iter()
        .map(|pairing| elo_point(place(pairing.seats[0]), &pairing.estimate))
        .collect();
    points.sort_by(|one, other| one.x.total_cmp(&other.x));
    let name = standings.pairings.first().map_or(String::new(), |pairing| {
        format!("against {}", pairing.opponent)
    });
    Chart {
        rules: vec![0.0],
        categories: if numbers.is_some() {
            Vec::new()
        } else {
            values.to_vec()
        },
        ..Chart::new(
            "The sweep, with 95% intervals",
            option,
            "Elo",
            vec![Series { name, points }],
        )
    }
}

fn elo_point(x: f64, estimate: &Estimate) -> Point {
    Point {
        x,
        y: estimate.elo,
        interval: Some(estimate.elo_interval),
    }
}

fn title(pairing: &Pairing) -> String {
    format!("{} vs {}", pairing.player, pairing.opponent)
}

fn pairing_row(pairing: &Pairing) -> Vec<String> {
    let estimate = &pairing.estimate;
    let [low, high] = estimate.elo_interval;
    let mut row = vec![title(pairing)];
    row.extend(
        [pairing.games, pairing.wins, pairing.losses, pairing.draws].map(|count| count.to_string()),
    );
    row.extend([
        pairing
            .pentanomial
            .map(|count| count.to_string())
            .join(", "),
        if estimate.elo_error.is_infinite() {
            format!("{:+.2} [{low:+.0}, {high:+.0}]", estimate.elo)
        } else {
            with_error(estimate.elo, estimate.elo_error, 2)
        },
        with_error(estimate.normalised_elo, estimate.normalised_elo_error, 2),
        percent(estimate.los, 2),
    ]);
    row
}

fn rating_table(list: &RatingList) -> Table {
    let title = format!(
        "Ratings (BayesElo: first-move advantage {}, draw parameter {})",
        fixed(list.advantage, 0),
        fixed(list.draw_elo, 0)
    );
    let rows = list.ratings.iter().map(|rating| {
        vec![
            rating.name.clone(),
            with_error(rating.elo, rating.elo_error, 0),
            rating.games.to_string(),
            percent(rating.score, 1),
        ]
    });
    Table::new(&title, &["Player", "Elo", "Games", "Score"], rows)
}
