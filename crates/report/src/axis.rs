//! From values to places along an axis, and round numbers to mark on it.

/// At most so many steps between marks, which still fit on a phone.
const MOST_STEPS: f64 = 5.0;

pub(crate) struct Axis {
    low: f64,
    high: f64,
    step: f64,
    logarithmic: bool,
}

impl Axis {
    /// An axis that ends at the least and the greatest of the values.
    pub(crate) fn tight(values: impl Iterator<Item = f64>, logarithmic: bool) -> Self {
        let values = values.map(|value| if logarithmic { value.log10() } else { value });
        let ends = values.filter(|value| value.abs() < 1e300).map(|value| [value; 2]);
        let [low, high] =
            ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0, 1.0]);
        let is_flat = high - low <= (1e-9 * high.abs()).max(1e-300);
        let margin = if is_flat { (0.1 * high.abs()).max(1.0) } else { 0.0 };
        let low = if low >= 0.0 { (low - margin).max(0.0) } else { low - margin };
        let high = high + margin;
        let least = (high - low) / MOST_STEPS;
        let power = 10_f64.powf(least.log10().floor());
        let step =
            power * [1.0, 2.0, 5.0].into_iter().find(|size| size * power >= least).unwrap_or(10.0);
        Self { low, high, step: if logarithmic { step.max(1.0) } else { step }, logarithmic }
    }

    /// The same, widened to end at marks.
    pub(crate) fn rounded(self) -> Self {
        let [low, high] =
            [(self.low / self.step + 1e-9).floor(), (self.high / self.step - 1e-9).ceil()];
        Self { low: low * self.step, high: high * self.step, ..self }
    }

    /// In % of the axis.
    pub(crate) fn place(&self, value: f64) -> f64 {
        self.scaled_place(if self.logarithmic { value.log10() } else { value })
    }

    fn scaled_place(&self, value: f64) -> f64 {
        100.0 * (value - self.low) / (self.high - self.low)
    }

    /// The same as [`marks`](Self::marks), for values that are seconds since 1970.
    pub(crate) fn dates(&self) -> Vec<(f64, String)> {
        let marks = crate::dates::marks(self.low.ceil() as i64, self.high as i64).into_iter();
        marks.map(|(time, text)| (self.place(time as f64), text)).collect()
    }

    /// Each mark's place and text.
    pub(crate) fn marks(&self) -> Vec<(f64, String)> {
        let [first, last] =
            [(self.low / self.step - 1e-9).ceil(), (self.high / self.step + 1e-9).floor()];
        let mark = |value: f64| {
            let size = if self.logarithmic {
                [10_f64.powf(value); 3]
            } else {
                [value, self.step, self.high.max(-self.low)]
            };
            (self.scaled_place(value), spell(size))
        };
        (first as i64..=last as i64).map(|index| mark(index as f64 * self.step)).collect()
    }
}

/// With just the digits that tell it from marks a step away.
fn spell([value, step, largest]: [f64; 3]) -> String {
    let digits = |size: f64| (size.log10() + 1e-9).floor();
    if value == 0.0 {
        return "0".into();
    }
    if !(1e-4..1e12).contains(&largest) {
        return format!("{value:.*e}", (digits(value.abs()) - digits(step)).max(0.0) as usize);
    }
    let fits = |&(unit, _): &(f64, &str)| largest >= unit && step >= unit / 10.0;
    let (unit, suffix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(fits).unwrap_or((1.0, ""));
    format!("{:.*}{suffix}", (-digits(step / unit)).max(0.0) as usize, value / unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_round_and_distinct_at_any_scale() {
        for (values, logarithmic, expected) in [
            (vec![0.0, 45_312.0], false, "0 10k 20k 30k 40k 50k"),
            (vec![0.31, 0.58], false, "0.3 0.4 0.5 0.6"),
            (vec![1016.2, 1017.9], false, "1016.0 1016.5 1017.0 1017.5 1018.0"),
            (vec![-2e-7, 1e-7], false, "-2e-7 -1e-7 0 1e-7"),
            (vec![0.0, f64::NAN], false, "0 0.2 0.4 0.6 0.8 1.0"),
            (vec![0.0, 30.0, 9000.0], true, "10 100 1k 10k"),
        ] {
            let marks = Axis::tight(values.into_iter(), logarithmic).rounded().marks();
            assert_eq!(Vec::from_iter(marks.into_iter().map(|mark| mark.1)).join(" "), expected);
        }
    }
}
