//! The results of a suite, summed and compared.

use serde::{Deserialize, Serialize};

use crate::report::{Block, Document, Table, fixed, percent, with_error};
use crate::stats::Z_95;

#[derive(Serialize)]
pub struct PositionResult {
    pub id: String,
    pub fen: String,
    pub max_points: u32,
    /// One for each player.
    pub moves: Vec<MoveResult>,
}

#[derive(Serialize, Deserialize)]
pub struct MoveResult {
    #[serde(rename = "move")]
    pub played: String,
    pub solved: Option<bool>,
    pub points: u32,
    pub loss: Option<i32>,
}

#[derive(Serialize)]
pub struct SuiteResult {
    pub file: String,
    pub sha256: String,
    pub skipped: usize,
    pub totals: Vec<Total>,
    pub positions: Vec<PositionResult>,
}

#[derive(Serialize)]
pub struct Total {
    player: String,
    solved: usize,
    /// Positions that have a solution.
    solvable: usize,
    points: u64,
    max_points: u64,
    loss: Mean,
    /// Against the first player, position by position.
    extra_loss: Mean,
}

/// With the half-width of its 95% interval.
#[derive(Serialize)]
struct Mean {
    mean: f64,
    error: f64,
}

impl Mean {
    fn of(values: impl Iterator<Item = i32>) -> Self {
        let values: Vec<f64> = values.map(f64::from).collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values
            .iter()
            .map(|value| (value - mean).powi(2))
            .sum::<f64>()
            / (count - 1.0);
        Self {
            mean,
            error: Z_95 * (variance / count).sqrt(),
        }
    }
}

impl Total {
    pub fn new(player: &str, seat: usize, positions: &[PositionResult]) -> Self {
        let own = || positions.iter().map(|position| &position.moves[seat]);
        let extra =
            |position: &PositionResult| Some(position.moves[seat].loss? - position.moves[0].loss?);
        Self {
            player: player.to_owned(),
            solved: own().filter(|result| result.solved == Some(true)).count(),
            solvable: own().filter(|result| result.solved.is_some()).count(),
            points: own().map(|result| u64::from(result.points)).sum(),
            max_points: positions
                .iter()
                .map(|position| u64::from(position.max_points))
                .sum(),
            loss: Mean::of(own().filter_map(|result| result.loss)),
            extra_loss: Mean::of(positions.iter().filter_map(extra).filter(|_| seat > 0)),
        }
    }

    fn row(&self) -> Vec<String> {
        let fraction = |part: u64, whole: u64| match whole {
            0 => "-".to_owned(),
            _ => format!(
                "{part}/{whole} ({})",
                percent(part as f64 / whole as f64, 1)
            ),
        };
        let loss = if self.loss.mean.is_nan() {
            "-".to_owned()
        } else {
            format!("{:.1} ± {}", self.loss.mean, fixed(self.loss.error, 1))
        };
        vec![
            self.player.clone(),
            fraction(self.solved as u64, self.solvable as u64),
            fraction(self.points, self.max_points),
            loss,
            with_error(self.extra_loss.mean, self.extra_loss.error, 1),
        ]
    }
}

impl SuiteResult {
    pub fn add_to(&self, document: &mut Document) {
        let title = format!("{}: {} positions", self.file, self.positions.len());
        let header = [
            "Player",
            "Solved",
            "Points",
            "Loss, cp",
            "Loss over the first",
        ];
        document.add(Block::Table(Table::new(
            &title,
            &header,
            self.totals.iter().map(Total::row),
        )));
        if self.skipped > 0 {
            document.add(Block::Warning(format!(
                "unreadable records in {}: {}",
                self.file, self.skipped
            )));
        }
        let failed = self.positions.iter().filter(|position| {
            position
                .moves
                .iter()
                .any(|result| result.solved == Some(false))
        });
        let rows = failed.map(|position| {
            let cell = |result: &MoveResult| {
                if result.solved == Some(true) {
                    "solved".to_owned()
                } else {
                    result.played.clone()
                }
            };
            [position.id.clone(), position.fen.clone()]
                .into_iter()
                .chain(position.moves.iter().map(cell))
                .collect()
        });
        let header: Vec<&str> = ["Id", "FEN"]
            .into_iter()
            .chain(self.totals.iter().map(|total| total.player.as_str()))
            .collect();
        document.add(Block::Details(Table::new(
            "Unsolved positions",
            &header,
            rows,
        )));
    }
}
