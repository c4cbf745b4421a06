//! What a chart shows.

use serde::{Deserialize, Serialize};

/// Series over two labelled axes. Seven lines can be told apart; use several charts for more.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Chart {
    /// The title.
    pub title: String,
    /// What runs across.
    pub across: Axis,
    /// What runs up.
    pub up: Axis,
    /// The series, of which the first is drawn on top.
    pub series: Vec<Series>,
    /// Places across at which a drift alarm is marked.
    pub alarms: Vec<f64>,
    /// Whether what runs across has a logarithmic scale.
    pub logarithmic: bool,
    /// Whether it is time, in seconds since 1970, and is marked with dates.
    #[serde(default)]
    pub dated: bool,
}

impl Chart {
    /// A chart with no series yet.
    pub fn new(title: impl Into<String>, across: impl Into<String>, up: impl Into<String>) -> Self {
        let [across, up] =
            [across.into(), up.into()].map(|label| Axis { label, reach: Vec::new() });
        Self { title: title.into(), across, up, ..Self::default() }
    }
}

/// One axis of a [`Chart`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Axis {
    /// What it measures.
    pub label: String,
    /// Values that it must reach, besides those of the series.
    pub reach: Vec<f64>,
}

/// How a series is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Style {
    /// A coloured line.
    Line,
    /// A coloured line with a dot at each point.
    Marked,
    /// A grey, broken line, for a baseline.
    Reference,
    /// Dots with the series' name beside them, where there is room and no other is higher and further right.
    Dots,
}

/// Named points. Those that are not finite are left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Series {
    /// The name.
    pub name: String,
    /// Each point's place across and up.
    pub points: Vec<[f64; 2]>,
    /// How it is drawn.
    pub style: Style,
}

impl Series {
    /// A coloured line.
    pub fn line(name: impl Into<String>, mut points: Vec<[f64; 2]>) -> Self {
        points.retain(|point| point.iter().all(|value| value.is_finite()));
        Self { name: name.into(), points, style: Style::Line }
    }

    /// Draws it another way.
    #[must_use]
    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }
}
