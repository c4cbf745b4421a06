//! The four two-dimensional concepts of Minku, White and Yao (2010).

use std::f64::consts::PI;

use rand::RngExt;
use stream::{Result, Rng, Schema, Settings};

use crate::Concept;

// The ranges keep both classes common enough to be drawn by rejection.
stream::settings! {
    /// CIRCLE: in the unit square, class 1 lies within a circle round the centre.
    pub struct CircleSettings {
        /// The circle's radius; the paper drifts from 0.2 to 0.3, 0.4 or 0.5.
        radius: f64 = 0.2, in 0.05..=0.65;
    }
}

stream::settings! {
    /// LINE: in the unit square, class 1 lies on or below y = offset + 0.1 x.
    pub struct LineSettings {
        /// The line's height at x = 0; the mildest drift is from 0.4 to 0.55.
        offset: f64 = 0.4, in 0.0..=0.9;
    }
}

stream::settings! {
    /// SINEV: for x from 0 to 10 and y from -10 to 10, class 1 lies on or below y = sin x + offset.
    pub struct SineVSettings {
        /// The wave's height; the mildest drift is from -2 to 1.
        offset: f64 = -2.0, in -9.0..=9.0;
    }
}

stream::settings! {
    /// SINEH: for x from 0 to 4 pi and y from 0 to 10, class 1 lies on or below
    /// y = 5 sin(x + phase) + 5.
    pub struct SineHSettings {
        /// The wave's shift in radians; the mildest drift is from 0 to -0.785.
        phase: f64 = 0.0, in -100.0..=100.0;
    }
}

#[derive(Clone, Copy, Debug)]
enum Boundary {
    Circle(f64),
    Line(f64),
    SineV(f64),
    SineH(f64),
}

/// A boundary in the plane. As in the authors' files, the labels alternate strictly, so a learner
/// that leans to the last label is always wrong.
#[derive(Clone, Debug)]
pub struct Minku(Boundary);

impl Minku {
    /// CIRCLE. Fails on a bad setting.
    pub fn circle(settings: CircleSettings) -> Result<Self> {
        settings.validate().map(|()| Self(Boundary::Circle(settings.radius)))
    }

    /// LINE. Fails on a bad setting.
    pub fn line(settings: LineSettings) -> Result<Self> {
        settings.validate().map(|()| Self(Boundary::Line(settings.offset)))
    }

    /// SINEV. Fails on a bad setting.
    pub fn sine_v(settings: SineVSettings) -> Result<Self> {
        settings.validate().map(|()| Self(Boundary::SineV(settings.offset)))
    }

    /// SINEH. Fails on a bad setting.
    pub fn sine_h(settings: SineHSettings) -> Result<Self> {
        settings.validate().map(|()| Self(Boundary::SineH(settings.phase)))
    }

    /// A uniform point, and whether it is of class 1.
    fn draw(&self, rng: &mut Rng) -> ([f64; 2], bool) {
        let (u, v): (f64, f64) = (rng.random(), rng.random());
        match self.0 {
            Boundary::Circle(radius) => ([u, v], libm::hypot(u - 0.5, v - 0.5) <= radius),
            Boundary::Line(offset) => ([u, v], v <= offset + 0.1 * u),
            Boundary::SineV(offset) => {
                let x = 10.0 * u;
                let y = 20.0 * v - 10.0;
                ([x, y], y <= libm::sin(x) + offset)
            }
            Boundary::SineH(phase) => {
                let x = 4.0 * PI * u;
                let y = 10.0 * v;
                ([x, y], y <= 5.0 * libm::sin(x + phase) + 5.0)
            }
        }
    }
}

impl Concept for Minku {
    fn schema(&self) -> Schema {
        Schema::numeric(2, 2)
    }

    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        let wanted = !row.is_multiple_of(2);
        loop {
            let (point, class) = self.draw(rng);
            if class == wanted {
                x.copy_from_slice(&point);
                return usize::from(class);
            }
        }
    }
}
