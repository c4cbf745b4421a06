//! The network's loss beside a plain loop, and a block learned on one thread and on two.
#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use kernels::{Curve, SquashedNetwork, Tiles, Unit};
use neve::NeveSettings;
use rand::RngExt;
use stream::{Build, Classifier, Context, seeded_rng};

const ROWS: usize = 500;
const FEATURES: usize = 8;
const HIDDEN: usize = 10;

fn rows() -> (Vec<[f64; FEATURES]>, Vec<usize>) {
    let mut rng = seeded_rng(1);
    let rows: Vec<[f64; FEATURES]> = (0..ROWS).map(|_| rng.random()).collect();
    let labels = rows.iter().map(|x| usize::from(x[0] * x[1] > x[2] * x[3])).collect();
    (rows, labels)
}

/// Row by row, with the same curve, and with sizes that are known only at run time.
fn plain_loss(rows: &[Vec<f32>], labels: &[usize], layers: &[Vec<Vec<f32>>; 2]) -> f32 {
    let unit = |weights: &Vec<f32>, x: &[f32]| {
        let z = weights.iter().zip(x).map(|(weight, x)| weight * x).sum::<f32>().clamp(-3.0, 3.0);
        z * (27.0 + z * z) / (27.0 + 9.0 * z * z)
    };
    let mut hidden = vec![0.0; layers[0].len()];
    let mut errors = 0.0;
    let mut squares = 0.0;
    for (x, &label) in rows.iter().zip(labels) {
        hidden.iter_mut().zip(&layers[0]).for_each(|(value, weights)| *value = unit(weights, x));
        let scores = [0, 1].map(|class| 0.501 + 0.5 * unit(&layers[1][class], &hidden));
        errors += f32::from(usize::from(scores[1] > scores[0]) != label);
        squares += (scores[1 - label] / (scores[0] + scores[1])).powi(2);
    }
    (errors + 0.5 * squares / rows.len() as f32) / rows.len() as f32
}

fn loss(c: &mut Criterion) {
    let ((rows, labels), mut rng) = (rows(), seeded_rng(2));
    let mut layer = |units, inputs| {
        Vec::from_iter(
            (0..units)
                .map(|_| Vec::from_iter((0..inputs).map(|_| rng.random_range(-1.0..1.0_f32)))),
        )
    };
    let layers = [layer(HIDDEN, FEATURES), layer(2, HIDDEN)];
    let mut network = SquashedNetwork::default();
    let mut tiles = Tiles::default();
    let mut scratch = Vec::new();
    network.restart(Curve::Rational, 0..FEATURES);
    for weights in &layers[0] {
        let weights = Vec::from_iter(weights.iter().map(|&weight| f64::from(weight)));
        network.push_hidden(Unit { gain: 1.0, scale: 1.0, offset: 0.0 }, 0.0, &weights);
    }
    for weights in &layers[1] {
        let weights = weights.iter().map(|&weight| f64::from(weight));
        network.push_output(Unit { gain: 1.0, scale: 0.5, offset: 0.501 }, 0.0, weights);
    }
    tiles.fill(&labels, [FEATURES, 2], |row, feature| rows[row][feature] as f32);
    let rows = Vec::from_iter(rows.iter().map(|x| x.map(|value| value as f32).to_vec()));
    assert!(
        (network.fit(&tiles, &mut scratch).loss - f64::from(plain_loss(&rows, &labels, &layers)))
            .abs()
            < 1e-5
    );

    c.bench_function("loss on 500 rows/simd", |b| {
        b.iter(|| network.fit(black_box(&tiles), &mut scratch))
    });
    c.bench_function("loss on 500 rows/plain", |b| {
        b.iter(|| plain_loss(black_box(&rows), &labels, &layers))
    });
}

fn block(c: &mut Criterion) {
    let (rows, labels) = rows();
    for threads in [1, 2] {
        let context = Context::numeric(FEATURES).with_threads(threads);
        let mut model = NeveSettings::default().block(ROWS).build(&context).unwrap();
        c.bench_function(&format!("learning a block of 500/{threads} threads"), |b| {
            b.iter(|| {
                rows.iter()
                    .zip(&labels)
                    .try_for_each(|(x, &class)| model.learn_one(x, class))
                    .unwrap()
            });
        });
    }
}

criterion_group!(benches, loss, block);
criterion_main!(benches);
