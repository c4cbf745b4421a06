//! The streams that the checks run on.

use rand::RngExt;

use crate::{Batch, Context, FeatureKind, Rng, seeded_rng};

pub(super) fn generate(
    width: usize,
    rows: usize,
    seed: u64,
    mut row: impl FnMut(usize, &mut Rng, &mut [f64]) -> usize,
) -> Batch {
    let mut rng = seeded_rng(seed);
    let mut x = vec![0.0; width];
    let mut batch = Batch::with_capacity(width, rows);
    for index in 0..rows {
        let class = row(index, &mut rng, &mut x);
        batch.push(&x, class).expect("the row was made for this batch");
    }
    batch
}

/// Fills `x` with a row that any learner can place: of each three features, the class's own is high.
pub(super) fn easy_row(class: usize, rng: &mut Rng, x: &mut [f64]) -> usize {
    for (feature, value) in x.iter_mut().enumerate() {
        *value = rng.random_range(0.0..0.5) + if feature % 3 == class { 2.0 } else { 0.0 };
    }
    class
}

pub(super) fn easy(width: usize, rows: usize, classes: &[usize], seed: u64) -> Batch {
    generate(width, rows, seed, |_, rng, x| {
        easy_row(classes[rng.random_range(0..classes.len())], rng, x)
    })
}

/// A stream that makes a model use all its machinery: noise, two drifts and a late class, and,
/// unless the model needs dense rows, a nominal feature and gaps.
pub(super) fn eventful(rows: usize, dense: bool) -> (Context, Batch) {
    let mut kinds = vec![FeatureKind::Numeric; 4];
    if !dense {
        kinds[3] = FeatureKind::NOMINAL;
    }
    let batch = generate(4, rows, 7, |index, rng, x| {
        let phase = 3 * index / rows;
        let class = easy_row(rng.random_range(0..2 + phase / 2), rng, x);
        x[3] = f64::from(rng.random_range(0..3 + 20 * phase as u32));
        if !dense && rng.random_bool(0.1) {
            x[rng.random_range(0..4)] = f64::NAN;
        }
        let flipped = (phase == 1) != rng.random_bool(0.05);
        if flipped && class < 2 { 1 - class } else { class }
    });
    (Context::numeric(4).with_shape(kinds.into()), batch)
}

pub(super) fn split(batch: &Batch, at: usize) -> (Batch, Batch) {
    let mut before = Batch::new(batch.rows().width());
    let mut after = batch.clone();
    for (x, class) in batch.iter().take(at) {
        before.push(x, class).expect("the batches are equally wide");
    }
    after.remove_first(at);
    (before, after)
}
