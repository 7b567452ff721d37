//! Line charts as inline SVG.

use std::ops::Range;

use anyhow::Result;
use plotters::prelude::{
    ChartBuilder, Circle, Color, DashedLineSeries, IntoDrawingArea, LineSeries, Polygon, RGBColor,
    SVGBackend,
};

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [u32; 6] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9];
/// It shows on a light page and on a dark one.
const GREY: RGBColor = RGBColor(136, 136, 136);
const SIZE: (u32, u32) = (520, 280);
const TICKS: usize = 8;
/// Anything beyond is left out: an axis whose length overflows would get ticks without end.
pub const LARGEST: f64 = 1e15;
/// Shorter series get a dot on each point.
const MAX_DOTS: usize = 24;

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Drawn as a band. It may be unbounded.
    pub interval: Option<[f64; 2]>,
}

pub struct Series {
    pub name: String,
    pub points: Vec<Point>,
}

pub struct Chart {
    pub title: &'static str,
    pub x_label: String,
    pub y_label: &'static str,
    pub series: Vec<Series>,
    /// Heights to mark with a dashed line.
    pub rules: Vec<f64>,
    /// Names for the places 0, 1, 2 and so on, when x is not a quantity.
    pub categories: Vec<String>,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self {
            x,
            y,
            interval: None,
        }
    }
}

/// A little more than the finite values cover, and never empty.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let finite = values.filter(|value| value.abs() < LARGEST);
    let extremes = finite.map(|value| (value, value));
    let (low, high) = extremes
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((0.0, 1.0));
    // Adding one to a huge number would leave it as it is.
    let unit = (low.abs() * 1e-6).max(1.0);
    let margin = match high - low < 1e-6 * unit {
        true => unit,
        false => (high - low) / 30.0,
    };
    low - margin..high + margin
}

/// A tick's value, to the digits that tell it from its neighbours.
fn tick_name(value: f64, axis: &Range<f64>) -> String {
    let places = (2.0 - (axis.end - axis.start).log10().floor()).max(0.0) as usize;
    let rounded: f64 = format!("{value:.places$}").parse().unwrap_or(value);
    // Adding zero takes the sign from -0.
    (rounded + 0.0).to_string()
}

impl Chart {
    pub fn new(
        title: &'static str,
        x_label: &str,
        y_label: &'static str,
        series: Vec<Series>,
    ) -> Self {
        Self {
            title,
            x_label: x_label.to_owned(),
            y_label,
            series,
            rules: Vec::new(),
            categories: Vec::new(),
        }
    }

    /// Each series' name and CSS colour.
    pub(super) fn legend(&self) -> impl Iterator<Item = (&str, String)> {
        let colours = COLOURS.iter().cycle().map(|rgb| format!("#{rgb:06x}"));
        self.series.iter().map(|series| &*series.name).zip(colours)
    }

    pub(super) fn svg(&self) -> Result<String> {
        let mut svg = String::new();
        self.draw(SVGBackend::with_string(&mut svg, SIZE))?;
        Ok(svg)
    }

    fn x_name(&self, x: f64, axis: &Range<f64>) -> String {
        if self.categories.is_empty() {
            return tick_name(x, axis);
        }
        let is_place = (x - x.round()).abs() < 1e-6 && x > -0.5;
        let name = self.categories.get(x.round() as usize);
        name.filter(|_| is_place).cloned().unwrap_or_default()
    }

    fn draw(&self, backend: SVGBackend<'_>) -> Result<()> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let bands = points().filter_map(|point| point.interval).flatten();
        let heights = points().map(|point| point.y).chain(bands);
        let across = match self.categories.len() {
            0 => span(points().map(|point| point.x)),
            count => -0.5..count as f64 - 0.5,
        };
        let up = span(heights.chain(self.rules.iter().copied()));

        let area = backend.into_drawing_area();
        let mut plot = ChartBuilder::on(&area)
            .margin(10)
            .margin_right(24)
            .x_label_area_size(36)
            .y_label_area_size(60)
            .build_cartesian_2d(across.clone(), up.clone())?;
        plot.configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(GREY.mix(0.25))
            .axis_style(GREY.mix(0.5))
            .x_labels(TICKS.max(2 * self.categories.len()))
            .y_labels(TICKS)
            .x_label_formatter(&|&x| self.x_name(x, &across))
            .y_label_formatter(&|&y| tick_name(y, &up))
            .x_desc(&self.x_label)
            .y_desc(self.y_label)
            .draw()?;
        for &rule in self.rules.iter().filter(|rule| rule.is_finite()) {
            let ends = [(across.start, rule), (across.end, rule)];
            plot.draw_series(DashedLineSeries::new(ends, 5, 4, GREY.into()))?;
        }
        for (series, rgb) in self.series.iter().zip(COLOURS.iter().cycle()) {
            let [_, red, green, blue] = rgb.to_be_bytes();
            let (colour, line) = (RGBColor(red, green, blue), series.line());
            plot.draw_series([Polygon::new(series.band(&up), colour.mix(0.15))])?;
            let dots = line.iter().filter(|_| line.len() <= MAX_DOTS);
            plot.draw_series(dots.map(|&at| Circle::new(at, 3, colour.filled())))?;
            plot.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
        }
        Ok(area.present()?)
    }
}

impl Series {
    fn finite(&self) -> impl DoubleEndedIterator<Item = &Point> {
        (self.points.iter()).filter(|point| point.x.abs() < LARGEST && point.y.abs() < LARGEST)
    }

    fn line(&self) -> Vec<(f64, f64)> {
        self.finite().map(|point| (point.x, point.y)).collect()
    }

    /// The outline of the intervals, cut off at the edges of the plot.
    fn band(&self, up: &Range<f64>) -> Vec<(f64, f64)> {
        let edge = |side: usize| {
            self.finite().filter_map(move |point| {
                let height = point.interval?[side];
                (!height.is_nan()).then(|| (point.x, height.clamp(up.start, up.end)))
            })
        };
        edge(0).chain(edge(1).rev()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(values: &[f64]) -> String {
        let points = values.iter().map(|&value| Point::new(value, value));
        let series = Series {
            name: String::new(),
            points: points.collect(),
        };
        Chart::new("", "", "", vec![series]).svg().unwrap()
    }

    #[test]
    fn ticks_are_short_and_no_value_is_too_odd_to_draw() {
        let small = drawn(&[-0.3, 0.1, 0.3]);
        let ticks = Vec::from_iter(small.lines().filter(|line| line.parse::<f64>().is_ok()));
        assert!(
            ticks.contains(&"0") && ticks.iter().all(|tick| tick.len() <= 4),
            "{ticks:?}"
        );
        assert!(drawn(&[100_000_001.0, 100_000_003.0]).contains("100000002"));
        for odd in [
            &[][..],
            &[5.0],
            &[1e308, -1e308],
            &[f64::NAN, f64::INFINITY],
        ] {
            assert!(drawn(odd).contains("</svg>"));
        }
    }
}
