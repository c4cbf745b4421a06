//! A small network of tanh-shaped units, run on many rows at once in single precision.

use fearless_simd::{f32x16, prelude::*};

use crate::level::vectorised;
use crate::tiles::{Fit, TILE, Tally, Tile, Tiles};
use crate::{sigmoid, sigmoid_all};

/// The S-shaped curve from -1 to 1 behind every unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Curve {
    /// `x(27 + x²) / (27 + 9x²)`, flat beyond ±3: within 0.024 of tanh, and several times as fast.
    #[default]
    Rational,
    /// The hyperbolic tangent.
    Tanh,
}

macro_rules! rational {
    ($x:expr) => {{
        let x = $x;
        x * (x * x + 27.0) / (x * x * 9.0 + 27.0)
    }};
}

impl Curve {
    #[inline]
    fn at(self, x: f64) -> f64 {
        match self {
            Self::Rational => rational!(x.clamp(-3.0, 3.0)),
            Self::Tanh => sigmoid(2.0 * x) * 2.0 - 1.0,
        }
    }

    #[inline(always)]
    fn at_lanes<S: Simd>(self, simd: S, x: f32x16<S>) -> f32x16<S> {
        if self == Self::Rational {
            return rational!(x.max(-3.0).min(3.0));
        }
        f32x16::load_array(simd, tanh_of_tile(x.to_array()))
    }
}

/// Out of line, because a copy at each use and SIMD level would take minutes to compile.
#[inline(never)]
fn tanh_of_tile(values: Tile) -> Tile {
    let mut doubled = values.map(|value| f64::from(value) * 2.0);
    sigmoid_all(&mut doubled);
    doubled.map(|value| (value * 2.0 - 1.0) as f32)
}

/// A unit's shape: it gives `offset + scale * curve(gain * (bias + weights · inputs))`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    /// Multiplies the weighted sum.
    pub gain: f32,
    /// Multiplies the curve.
    pub scale: f32,
    /// Is added last.
    pub offset: f32,
}

/// The values that stand before a unit's weights: its scale, offset and bias.
const HEAD: usize = 3;

/// One hidden layer and an output layer, whose outputs are class scores and must not be negative.
///
/// It is put together anew for each use, in order: the inputs, the hidden units, the outputs. Its
/// buffers are kept, so that doing so allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct SquashedNetwork {
    curve: Curve,
    inputs: Vec<usize>,
    hidden: usize,
    outputs: usize,
    units: Vec<f32>,
}

impl SquashedNetwork {
    /// An empty network with room for this many inputs, hidden units and outputs.
    pub fn with_capacity([inputs, hidden, outputs]: [usize; 3]) -> Self {
        let units = Vec::with_capacity(hidden * (HEAD + inputs) + outputs * (HEAD + hidden));
        Self { inputs: Vec::with_capacity(inputs), units, ..Self::default() }
    }

    /// Removes all units, and names the features that the next ones read.
    #[inline]
    pub fn restart(&mut self, curve: Curve, inputs: impl Iterator<Item = usize>) {
        (self.curve, self.hidden, self.outputs) = (curve, 0, 0);
        self.units.clear();
        self.inputs.clear();
        self.inputs.extend(inputs);
    }

    /// Adds a hidden unit, whose weight for each input is `weights[feature]`. Panics after an output.
    #[inline]
    pub fn push_hidden(&mut self, unit: Unit, bias: f64, weights: &[f64]) {
        assert_eq!(self.outputs, 0);
        self.units.extend([unit.scale, unit.offset, bias as f32 * unit.gain]);
        self.units.extend(self.inputs.iter().map(|&input| weights[input] as f32 * unit.gain));
        self.hidden += 1;
    }

    /// Adds an output. Panics unless there is a weight for each hidden unit.
    #[inline]
    pub fn push_output(&mut self, unit: Unit, bias: f64, weights: impl Iterator<Item = f64>) {
        let end = self.units.len() + HEAD + self.hidden;
        self.units.extend([unit.scale, unit.offset, bias as f32 * unit.gain]);
        self.units.extend(weights.map(|weight| weight as f32 * unit.gain));
        assert_eq!(self.units.len(), end);
        self.outputs += 1;
    }

    /// The number of inputs, hidden units and outputs.
    pub fn size(&self) -> [usize; 3] {
        [self.inputs.len(), self.hidden, self.outputs]
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.inputs.capacity() * size_of::<usize>() + self.units.capacity() * size_of::<f32>()
    }

    /// The scores of one row, whose features are `value(feature)`, in double precision.
    #[inline]
    pub fn scores<'a>(
        &self,
        value: impl Fn(usize) -> f64,
        scratch: &'a mut Vec<f64>,
    ) -> &'a mut [f64] {
        scratch.clear();
        scratch.extend(self.inputs.iter().map(|&input| value(input)));
        let mut first = 0;
        for (units, width) in self.layers() {
            for unit in units.chunks_exact(HEAD + width) {
                let terms = unit[HEAD..].iter().zip(&scratch[first..]);
                let sum =
                    terms.fold(f64::from(unit[2]), |sum, (&weight, x)| sum + x * f64::from(weight));
                scratch.push(self.curve.at(sum) * f64::from(unit[0]) + f64::from(unit[1]));
            }
            first += width;
        }
        &mut scratch[first..]
    }

    /// How well its scores fit the rows. Panics if they lack one of its inputs.
    pub fn fit(&self, tiles: &Tiles, scratch: &mut Vec<Tile>) -> Fit {
        scratch.resize(self.size().iter().sum(), [0.0; TILE]);
        vectorised!(simd => {
            let mut tally = Tally::new(simd);
            for (tile, labels) in tiles.labels.iter().enumerate() {
                tally.add(simd, self.forward(simd, tiles, tile, scratch), labels);
            }
            tally.finish(tiles)
        })
    }

    /// Calls `visit` with the number and the scores of each row. Panics if they lack one of its inputs.
    pub fn each_score(
        &self,
        tiles: &Tiles,
        scratch: &mut Vec<Tile>,
        row: &mut Vec<f64>,
        mut visit: impl FnMut(usize, &mut [f64]),
    ) {
        scratch.resize(self.size().iter().sum(), [0.0; TILE]);
        for (tile, labels) in tiles.labels.iter().enumerate() {
            let outputs = self.outputs_of(tiles, tile, scratch);
            for lane in (0..TILE).filter(|&lane| labels[lane] >= 0.0) {
                row.clear();
                row.extend(outputs.iter().map(|scores| f64::from(scores[lane])));
                visit(tile * TILE + lane, row);
            }
        }
    }

    fn outputs_of<'a>(&self, tiles: &Tiles, tile: usize, scratch: &'a mut [Tile]) -> &'a [Tile] {
        vectorised!(simd => self.forward(simd, tiles, tile, scratch))
    }

    #[inline(always)]
    fn forward<'a, S: Simd>(
        &self,
        simd: S,
        tiles: &Tiles,
        tile: usize,
        scratch: &'a mut [Tile],
    ) -> &'a [Tile] {
        let features = &tiles.values[tile * tiles.width..][..tiles.width];
        let (inputs, rest) = scratch.split_at_mut(self.inputs.len());
        let (hidden, outputs) = rest.split_at_mut(self.hidden);
        for (copy, &input) in inputs.iter_mut().zip(&self.inputs) {
            *copy = features[input];
        }
        let [first, second] = self.layers();
        layer(simd, self.curve, first.0, inputs, hidden);
        layer(simd, self.curve, second.0, hidden, outputs);
        outputs
    }

    /// Each layer's units, and the number of their inputs.
    #[inline(always)]
    fn layers(&self) -> [(&[f32], usize); 2] {
        let (hidden, outputs) = self.units.split_at(self.hidden * (HEAD + self.inputs.len()));
        [(hidden, self.inputs.len()), (outputs, self.hidden)]
    }
}

/// Two units at a time, which share their loads and hide each other's latency.
#[inline(always)]
fn layer<S: Simd>(simd: S, curve: Curve, units: &[f32], inputs: &[Tile], out: &mut [Tile]) {
    let stride = HEAD + inputs.len();
    let (pairs, rest) = out.as_chunks_mut::<2>();
    for (pair, out) in pairs.iter_mut().enumerate() {
        let (a, b) = units[2 * pair * stride..][..2 * stride].split_at(stride);
        let mut first = f32x16::splat(simd, a[2]);
        let mut second = f32x16::splat(simd, b[2]);
        for ((x, &to_first), &to_second) in inputs.iter().zip(&a[HEAD..]).zip(&b[HEAD..]) {
            let x = f32x16::load_array_ref(simd, x);
            first += x * to_first;
            second += x * to_second;
        }
        out[0] = (curve.at_lanes(simd, first) * a[0] + a[1]).to_array();
        out[1] = (curve.at_lanes(simd, second) * b[0] + b[1]).to_array();
    }
    if let [out] = rest {
        let unit = &units[units.len() - stride..];
        let mut sum = f32x16::splat(simd, unit[2]);
        for (x, &weight) in inputs.iter().zip(&unit[HEAD..]) {
            sum += f32x16::load_array_ref(simd, x) * weight;
        }
        *out = (curve.at_lanes(simd, sum) * unit[0] + unit[1]).to_array();
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::level::tests::{at_every_level, random};

    #[test]
    fn both_curves_follow_tanh() {
        for x in random(1000, 5.0, 1) {
            assert_abs_diff_eq!(Curve::Tanh.at(x), x.tanh(), epsilon = 1e-15);
            assert_abs_diff_eq!(Curve::Rational.at(x), x.tanh(), epsilon = 0.0236);
        }
    }

    #[test]
    fn the_fit_of_a_block_is_that_of_its_rows_one_by_one() {
        for (curve, rows, hidden) in
            [(Curve::Rational, 37, 5), (Curve::Tanh, 16, 2), (Curve::Rational, 1, 0)]
        {
            let mut network = SquashedNetwork::default();
            network.restart(curve, [0, 2, 3].into_iter());
            for seed in 0..hidden as u64 {
                network.push_hidden(
                    Unit { gain: 0.5, scale: 1.0, offset: 0.1 },
                    0.2,
                    &random(4, 2.0, seed),
                );
            }
            for seed in 10..13 {
                let unit = Unit { gain: 1.0, scale: 0.5, offset: 0.501 };
                network.push_output(
                    unit,
                    seed as f64 / 50.0,
                    random(hidden, 1.0, seed).into_iter(),
                );
            }
            // The network has never met the fourth class.
            let x = random(4 * rows, 2.0, 20);
            let labels = Vec::from_iter((0..rows).map(|row| row % 4));
            let mut tiles = Tiles::default();
            tiles.fill(&labels, [4, 4], |row, feature| x[4 * row + feature] as f32);
            let found = at_every_level(|| vec![network.fit(&tiles, &mut Vec::new()).loss]);

            let (mut errors, mut squares) = (0.0, 0.0);
            for (x, &label) in x.chunks(4).zip(&labels) {
                let scores =
                    [network.scores(|feature| x[feature], &mut Vec::new()), &[0.0][..]].concat();
                errors += f64::from(scores.iter().any(|&score| score > scores[label]));
                let miss =
                    |class| scores[class] / scores.iter().sum::<f64>() - f64::from(class == label);
                squares += (0..4).map(|class| miss(class) * miss(class)).sum::<f64>();
            }
            let rows = rows as f64;
            assert_abs_diff_eq!(found[0], (errors + squares / (8.0 * rows)) / rows, epsilon = 1e-7);
        }
    }
}
