//! Drawing a chart. Places are given in %, so that its text keeps its size at any width.

use maud::{Markup, PreEscaped, html};

use crate::axis::Axis;
use crate::document::shortened;
use crate::{Chart, Series, Style};

pub(crate) const STYLE: &str = include_str!("chart.css");
const COLOURS: usize = 7;
/// A generous width for one character.
const LETTER: usize = 7;
/// Beyond this place across, a name stands over its dot and not beside it.
const NEAR_EDGE: f64 = 75.0;
const ALARM: &str = "drift alarm";

pub(crate) fn percent(place: f64) -> String {
    format!("{place:.1}%")
}

impl Chart {
    /// The chart as a picture of its own, 800 pixels wide.
    pub fn to_svg(&self) -> String {
        let (mut x, mut y) = (0, 48);
        let keys = Vec::from_iter(self.legend().map(|(class, name)| {
            let width = 44 + LETTER * name.chars().count();
            (x, y) = if x + width > 770 { (width, y + 20) } else { (x + width, y) };
            (class, name, x - width + 16, y)
        }));
        let left = self.margin();
        let picture = html! {
            svg xmlns="http://www.w3.org/2000/svg" width="800" height=(y + 330) class="picture" {
                style { (PreEscaped(STYLE)) }
                rect .paper width="100%" height="100%" {}
                text .title x="16" y="24" { (shortened(&self.title, 90)) }
                @for (class, name, x, y) in keys {
                    svg x=(x) y=(y - 10) { (key(&class)) text x="30" y="10" { (name) } }
                }
                svg .plot x=(left + 10) y=(y + 24) width=(760 - left) height="256" { (self.plot(left)) }
            }
        };
        picture.into_string() + "\n"
    }

    pub(crate) fn figure(&self) -> Markup {
        let left = self.margin();
        let legend = Vec::from_iter(self.legend());
        html! {
            figure {
                figcaption { (shortened(&self.title, 200)) }
                @if legend.len() > 1 {
                    .legend { @for (class, name) in legend { span { svg width="26" height="12" { (key(&class)) } (name) } } }
                }
                .frame style={ "padding-left:" (left) "px" } {
                    svg .plot role="img" aria-label=(shortened(&self.title, 200)) { (self.plot(left)) }
                }
            }
        }
    }

    /// Each series with its class in the style sheet.
    fn styled(&self) -> Vec<(String, &Series)> {
        let mut colours = (0..COLOURS).cycle();
        let mut greys = (0..2).cycle();
        let class = |series: &Series| match series.style {
            Style::Reference => format!("r{}", greys.next().unwrap_or(0)),
            Style::Dots => "c0".into(),
            Style::Line | Style::Marked => format!("c{}", colours.next().unwrap_or(0)),
        };
        self.series.iter().map(class).zip(&self.series).collect()
    }

    fn legend(&self) -> impl Iterator<Item = (String, String)> {
        let lines = self.styled().into_iter().filter(|(_, series)| series.style != Style::Dots);
        let alarms = self.alarms.first().map(|_| ("alarm".into(), ALARM.into()));
        lines.map(|(class, series)| (class, shortened(&series.name, 100))).chain(alarms)
    }

    fn axes(&self) -> [Axis; 2] {
        let values = |side: usize| {
            let points = self.series.iter().flat_map(|series| &series.points);
            points
                .map(move |point| point[side])
                .chain([&self.across, &self.up][side].reach.iter().copied())
        };
        let across = Axis::tight(values(0).chain(self.alarms.iter().copied()), self.logarithmic);
        [
            if self.logarithmic { across.rounded() } else { across },
            Axis::tight(values(1), false).rounded(),
        ]
    }

    /// The pixels to the left of the plot.
    fn margin(&self) -> usize {
        28 + LETTER * self.axes()[1].marks().iter().map(|mark| mark.1.len()).max().unwrap_or(0)
    }

    fn plot(&self, left: usize) -> Markup {
        let [across, up] = self.axes();
        let placed = |series: &Series| {
            let places = series.points.iter().map(|&[x, y]| [across.place(x), 100.0 - up.place(y)]);
            Vec::from_iter(places.filter(|place| place.iter().all(|value| value.is_finite())))
        };
        let drawn = Vec::from_iter(
            self.styled().into_iter().rev().map(|(class, series)| (class, series, placed(series))),
        );
        let dots = drawn.iter().filter(|one| one.1.style == Style::Dots);
        let dots = Vec::from_iter(
            dots.flat_map(|(_, series, places)| places.iter().map(|&place| (place, &series.name))),
        );
        let alarms = String::from_iter(
            self.alarms.iter().map(|&x| format!("M{:.1} 0V100", across.place(x))),
        );
        let across_marks = if self.dated { across.dates() } else { across.marks() };
        let ticks = alarms.replace("V100", "V4");
        html! {
            @for (place, text) in up.marks() {
                @let y = percent(100.0 - place);
                line .grid x2="100%" y1=(y) y2=(y) {}
                text x="-6" y=(y) dy="4" text-anchor="end" { (text) }
            }
            @for (place, text) in across_marks {
                @let x = percent(place);
                line .grid x1=(x) x2=(x) y2="100%" {}
                text x=(x) y="100%" dy="17" text-anchor="middle" { (text) }
            }
            text x="50%" y="100%" dy="35" text-anchor="middle" { (shortened(&self.across.label, 40)) }
            svg .plot x={ "-" (left - 12) } y="50%" {
                text transform="rotate(-90)" text-anchor="middle" { (shortened(&self.up.label, 26)) }
            }
            svg .plot viewBox="0 0 100 100" preserveAspectRatio="none" {
                // Many full lines would hide the series.
                @if self.alarms.len() <= 25 { path .faint .alarm d=(alarms) {} }
                path .alarm d=(ticks) {}
                @for (class, _, places) in drawn.iter().filter(|one| one.1.style != Style::Dots) {
                    polyline class=(class) points=(String::from_iter(places.iter().map(|[x, y]| format!("{x:.1},{y:.1} ")))) {}
                }
            }
            @for (class, series, places) in drawn.iter().filter(|one| matches!(one.1.style, Style::Dots | Style::Marked) || one.2.len() == 1) {
                @for &[x, y] in places {
                    circle class=(class) cx=(percent(x)) cy=(percent(y)) r="4" { title { (shortened(&series.name, 100)) } }
                }
            }
            @for ([x, y], name) in frontier(dots) {
                @let near_edge = x > NEAR_EDGE;
                text .note x=(percent(x)) y=(percent(y)) dx=(if near_edge { 0 } else { 6 }) dy="-7" text-anchor=[near_edge.then_some("middle")] {
                    (shortened(name, if near_edge { 12 } else { 16 }))
                }
            }
        }
    }
}

fn key(class: &str) -> Markup {
    html! { path class=(class) d=(if class == "alarm" { "M13 0v12" } else { "M0 6h26" }) {} }
}

/// From the top, the dots that are further right than all above them, less those whose names would touch.
fn frontier(mut dots: Vec<([f64; 2], &String)>) -> Vec<([f64; 2], &String)> {
    dots.sort_by(|a, b| a.0[1].total_cmp(&b.0[1]));
    let mut furthest = f64::NEG_INFINITY;
    let mut name_ends = [f64::NEG_INFINITY; 2];
    dots.retain(|&([x, y], name)| {
        // On a phone, a letter takes this share of the width.
        let width = 2.7 * name.chars().count().min(16) as f64;
        let start = if x > NEAR_EDGE { x - width / 2.0 } else { x };
        let has_room = x > furthest && (y - name_ends[1] > 5.0 || start > name_ends[0]);
        (furthest, name_ends) =
            (furthest.max(x), if has_room { [start + width, y] } else { name_ends });
        has_room
    });
    dots
}
