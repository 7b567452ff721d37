//! Line charts as inline SVG.

use super::html::escape;

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [&str; 6] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
];
const SIZE: [f64; 2] = [520.0, 280.0];
const HORIZONTAL: [f64; 2] = [62.0, 500.0];
const VERTICAL: [f64; 2] = [238.0, 10.0];
const TICKS: f64 = 6.0;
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

struct Axis {
    low: f64,
    high: f64,
    step: f64,
    pixels: [f64; 2],
}

impl Axis {
    fn covering(values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let extremes = values
            .filter(|value| value.is_finite())
            .map(|value| (value, value));
        let (low, high) = extremes
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or((0.0, 1.0));
        // Adding one to a huge number would leave it as it is.
        let unit = (low.abs() * 1e-6).max(1.0);
        let (low, high) = if high - low < 1e-9 * unit {
            (low - unit, high + unit)
        } else {
            (low, high)
        };
        let rough = (high - low) / TICKS;
        let decade = 10_f64.powf(rough.log10().floor());
        let step = decade
            * [1.0, 2.0, 5.0]
                .into_iter()
                .find(|factor| factor * decade >= rough)
                .unwrap_or(10.0);
        Self {
            low: (low / step).floor() * step,
            high: (high / step).ceil() * step,
            step,
            pixels,
        }
    }

    fn place(&self, value: f64) -> f64 {
        let share = ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0);
        self.pixels[0] + share * (self.pixels[1] - self.pixels[0])
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let places = (-self.step.log10().floor()).max(0.0) as usize;
        let multiples =
            (self.low / self.step).round() as i64..=(self.high / self.step).round() as i64;
        multiples
            .map(|multiple| multiple as f64 * self.step)
            .map(|value| (self.place(value), format!("{value:.places$}")))
            .collect()
    }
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

    pub(super) fn figure(&self) -> String {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let bands = points().filter_map(|point| point.interval).flatten();
        let x = Axis::covering(points().map(|point| point.x), HORIZONTAL);
        let y = Axis::covering(
            points()
                .map(|point| point.y)
                .chain(bands)
                .chain(self.rules.clone()),
            VERTICAL,
        );

        let mut drawing = self.frame(&x, &y);
        let mut legend = String::new();
        for (series, colour) in self.series.iter().zip(COLOURS.iter().cycle()) {
            drawing += &series.draw(&x, &y, colour);
            legend += &format!(
                "<span><b style=\"color:{colour}\">●</b> {}</span>",
                escape(&series.name)
            );
        }
        let ([width, height], title) = (SIZE, self.title);
        format!(
            "<figure><h2>{title}</h2>\n<svg viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{title}\">\n\
             {drawing}</svg>\n<figcaption>{legend}</figcaption></figure>\n"
        )
    }

    fn frame(&self, x: &Axis, y: &Axis) -> String {
        let ([left, right], [bottom, top]) = (HORIZONTAL, VERTICAL);
        let across = |class: &str, height: f64| {
            format!("<path class=\"{class}\" d=\"M{left} {height:.1}H{right}\"/>\n")
        };
        let label = |x: f64, y: f64, anchor: &str, text: &str| {
            format!(
                "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{}</text>\n",
                escape(text)
            )
        };
        let mut frame = String::new();
        for (height, text) in y.ticks() {
            frame += &(across("grid", height) + &label(left - 8.0, height + 4.0, "end", &text));
        }
        let named = (0..)
            .map(|index| x.place(f64::from(index)))
            .zip(self.categories.clone());
        for (place, text) in if self.categories.is_empty() {
            x.ticks()
        } else {
            named.collect()
        } {
            frame += &label(place, bottom + 18.0, "middle", &text);
        }
        frame.extend(self.rules.iter().map(|&rule| across("rule", y.place(rule))));
        frame += &label((left + right) / 2.0, bottom + 36.0, "middle", &self.x_label);
        let turned = label(-(top + bottom) / 2.0, 12.0, "middle", self.y_label);
        frame + &format!("<g transform=\"rotate(-90)\">{turned}</g>\n")
    }
}

impl Series {
    fn draw(&self, x: &Axis, y: &Axis, colour: &str) -> String {
        let points: Vec<&Point> = self
            .points
            .iter()
            .filter(|point| point.y.is_finite())
            .collect();
        let at =
            |point: &Point, height: f64| format!("{:.1},{:.1} ", x.place(point.x), y.place(height));
        let edge = |side: usize| {
            points.iter().filter_map(move |point| {
                let height = point.interval?[side];
                (!height.is_nan()).then(|| at(point, height))
            })
        };
        let band: String = edge(0).chain(edge(1).rev()).collect();
        let line: String = points.iter().map(|point| at(point, point.y)).collect();
        let mut drawing = format!(
            "<polygon points=\"{band}\" fill=\"{colour}\" opacity=\".15\"/>\n\
             <polyline points=\"{line}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"2\"/>\n"
        );
        for point in points.iter().filter(|_| points.len() <= MAX_DOTS) {
            let (x, y) = (x.place(point.x), y.place(point.y));
            drawing +=
                &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3\" fill=\"{colour}\"/>\n");
        }
        drawing
    }
}
