//! The page with the loss plots.

use std::path::Path;

use anyhow::Result;
use nets::train::Loss;

use super::Net;
use super::checkpoint::{Reading, State};
use crate::report::{Block, Chart, Document, Point, Series};

fn chart(title: &'static str, readings: &[Reading], part: fn(Loss) -> f32) -> Block {
    let series = |name: &str, loss: fn(&Reading) -> Option<Loss>| {
        let point =
            |reading: &Reading| Some(Point::new(reading.step as f64, part(loss(reading)?).into()));
        Series {
            name: name.to_owned(),
            points: readings.iter().filter_map(point).collect(),
        }
    };
    let mut training = series("training", |reading| Some(reading.training));
    // The mean over the first steps is so high that it would flatten the rest.
    if training.points.len() > 2 {
        training.points.remove(0);
    }
    let held_out = series("held-out games", |reading| reading.held_out);
    Block::Chart(Chart::new(title, "steps", "loss", vec![training, held_out]))
}

pub fn write(folder: &Path, state: &State) -> Result<()> {
    let State {
        recipe, readings, ..
    } = state;
    let mut blocks = vec![
        Block::Text(format!(
            "Step {} of {}, in epoch {}, after {} positions.",
            state.step,
            recipe.steps,
            state.cursor.epoch + 1,
            state.positions
        )),
        chart("Value", readings, |loss| loss.value),
    ];
    if recipe.shape.net != Net::Nnue {
        blocks.push(chart("Policy", readings, |loss| loss.policy));
    }
    let title = format!("Training {}", recipe.shape);
    Document { title, blocks }.save_html(&folder.join("loss.html"))
}
