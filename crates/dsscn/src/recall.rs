//! How a frozen layer comes back when its concept does: first into the answer, and then to the top.

use crate::layer::Layer;
use crate::pass::Outputs;

/// Between this and its inverse, a few dozen rows take a layer from silence to the whole answer, or back.
pub(crate) const MOST_CREDIT: f64 = 1e3;
/// A change is sought no nearer than this to the end of a chunk.
const FEWEST_ROWS_AFTER: usize = 30;
/// A layer that has been tried on so many rows takes half as much advice as a new one.
const YOUNG_ROWS: f64 = 500.0;

/// Writes two hints for a row: how far the layers' mean output lies from the top one's, weighted by their
/// credit, and how far the frozen layers' plain mean does. The second fades as the top layer matures.
#[inline]
pub(crate) fn write_hints(
    layers: &[Layer],
    (outputs, row): (Outputs<'_>, usize),
    scores: &[f64],
    hints: &mut [f64],
) {
    let Some((top, frozen)) = layers.split_last() else { return };
    let (by_credit, alike) = hints.split_at_mut(scores.len());
    let total = 1.0 + frozen.iter().map(|layer| layer.credit).sum::<f64>();
    let youth = 1.0 / (1.0 + top.record.weight() / YOUNG_ROWS);
    for (number, layer) in frozen.iter().enumerate() {
        let shares = [layer.credit / total, youth / frozen.len() as f64];
        for (class, output) in outputs.of_row(number, row).enumerate() {
            let gap = output.clamp(0.0, 1.0) - scores[class].clamp(0.0, 1.0);
            by_credit[class] += shares[0] * gap;
            alike[class] += shares[1] * gap;
        }
    }
}

/// Raises the credit of each frozen layer whose squared error on a row is below the top one's.
#[inline]
pub(crate) fn give_credit(layers: &mut [Layer], outputs: Outputs<'_>, row: usize, class: usize) {
    let Some((_, frozen)) = layers.split_last_mut() else { return };
    let loss = |layer: usize| {
        let miss = |(output, own): (f64, usize)| output.clamp(0.0, 1.0) - f64::from(own == class);
        let squares = outputs.of_row(layer, row).zip(0..).map(miss).map(|miss| miss * miss);
        squares.sum::<f64>()
    };
    let to_beat = loss(frozen.len());
    for (number, layer) in frozen.iter_mut().enumerate() {
        let gain = 0.5 * (to_beat - loss(number));
        layer.credit = (layer.credit * kernels::exp(gain)).clamp(1.0 / MOST_CREDIT, MOST_CREDIT);
    }
}

/// The row of a chunk from which a layer made more mistakes than it usually does.
pub(crate) fn start_of_change(mistakes: &[f64], usual: f64) -> usize {
    let latest = mistakes.len().saturating_sub(FEWEST_ROWS_AFTER);
    let mut best = (0, 0.0);
    let mut excess = 0.0;
    for (row, mistake) in mistakes.iter().enumerate().rev() {
        excess += mistake - usual;
        let surprise = excess / ((mistakes.len() - row) as f64).sqrt();
        if row <= latest && surprise >= best.1 {
            best = (row, surprise);
        }
    }
    best.0
}

/// The frozen layer with the fewest mistakes from row `start` on, if it does better than the top one there,
/// and as well as it used to.
pub(crate) fn layer_to_recall(
    layers: &[Layer],
    outputs: Outputs<'_>,
    (labels, start): (&[usize], usize),
) -> Option<usize> {
    let rows = (labels.len() - start) as f64;
    let error = |layer| outputs.mistakes(layer, labels)[start..].iter().sum::<f64>() / rows;
    let errors = (0..layers.len()).map(error).enumerate().rev();
    let (best, least) = errors.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let record = layers[best].record;
    let chance = 2.0 * ((record.variance() + 1.0 / rows) / rows).sqrt();
    (best + 1 < layers.len() && least <= record.mean() + chance).then_some(best)
}

#[test]
fn a_change_starts_where_the_mistakes_do() {
    let mistakes =
        |start| Vec::from_iter((0..200).map(|row| f64::from(row >= start || row % 10 == 5)));
    assert_eq!([0, 120, 190].map(|start| start_of_change(&mistakes(start), 0.1)), [0, 120, 170]);
}
