//! The kernels, some beside the plain loop that they replace. NEVE's benchmark times its network.
#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use kernels::{AdamStep, LANES, Normals, Probe, Shortlist, Stripe, TILE, Variance};

fn ramp(len: usize) -> Vec<f64> {
    (0..len).map(|index| (index % 97) as f64 / 24.0 - 2.0).collect()
}

fn exponential(c: &mut Criterion) {
    let inputs = ramp(1024);
    let mut out = ramp(1024);
    c.bench_function("exp of 1024/simd", |b| {
        b.iter(|| {
            out.copy_from_slice(&inputs);
            kernels::exp_all(black_box(&mut out));
        });
    });
    c.bench_function("exp of 1024/plain", |b| {
        b.iter(|| black_box(&mut out).iter_mut().zip(&inputs).for_each(|(y, x)| *y = x.exp()));
    });
}

fn dense(c: &mut Criterion) {
    let matrix = ramp(64 * 32);
    let x = ramp(64);
    let mut out = ramp(32);
    c.bench_function("dense 64 to 32/simd", |b| {
        b.iter(|| kernels::add_weighted_rows(&matrix, black_box(&x), &mut out));
    });
    c.bench_function("dense 64 to 32/plain", |b| {
        b.iter(|| {
            for (out, row) in black_box(&mut out).iter_mut().zip(matrix.chunks(64)) {
                *out = row.iter().zip(&x).map(|(weight, x)| weight * x).sum();
            }
        });
    });
}

fn distances(c: &mut Criterion) {
    let points = ramp(1000 * 8);
    let query = ramp(8);
    let mut out = ramp(1000);
    c.bench_function("1000 distances in 8 features/simd", |b| {
        b.iter(|| {
            kernels::squared_distances(points.as_chunks::<LANES>().0, black_box(&query), &mut out)
        });
    });
    c.bench_function("1000 distances in 8 features/plain", |b| {
        b.iter(|| {
            for (out, point) in black_box(&mut out).iter_mut().zip(points.chunks(query.len())) {
                *out = point.iter().zip(&query).map(|(a, b)| (a - b) * (a - b)).sum();
            }
        });
    });
}

fn elementwise(c: &mut Criterion) {
    let gradients = ramp(1024);
    let mut weights = ramp(1024);
    let mut sums = vec![1.0; 1024];
    type Map = fn(&mut [f64]);
    let maps: [(&str, Map); 3] =
        [("ln", kernels::ln_all), ("sigmoid", kernels::sigmoid_all), ("softmax", kernels::softmax)];
    for (name, map) in maps {
        c.bench_function(&format!("{name} of 1024"), |b| {
            b.iter(|| {
                weights.fill(2.5);
                map(black_box(&mut weights));
            });
        });
    }
    c.bench_function("AdaGrad on 1024", |b| {
        b.iter(|| kernels::adagrad(&mut weights, &mut sums, black_box(&gradients), 0.99, 0.1));
    });
    let step = AdamStep { rate: 0.1, mean_decay: 0.9, square_decay: 0.99, epsilon: 1e-8, l2: 0.0 };
    let mut means = ramp(1024);
    c.bench_function("Adam on 1024", |b| {
        b.iter(|| kernels::adam(step, &mut weights, &mut means, &mut sums, black_box(&gradients)));
    });
    let side = &gradients[..32];
    c.bench_function("momentum on 32 by 32", |b| {
        b.iter(|| kernels::momentum(&mut weights, &mut sums, black_box(side), side, 0.9, 0.1));
    });
    c.bench_function("outer product of 32", |b| {
        b.iter(|| kernels::add_outer(&mut weights, black_box(side), side));
    });
    c.bench_function("product of 32 by 32", |b| {
        b.iter(|| kernels::multiply(black_box(&gradients), &gradients, 32, &mut weights));
    });
}

fn leaves(c: &mut Criterion) {
    let rows = ramp(100 * LANES);
    let features = Vec::from_iter(0..LANES);
    let mut classes = [Normals::default(); 2];
    let mut all = [Normals::default()];
    let mut learn = || {
        for (row, x) in rows.chunks(LANES).enumerate() {
            kernels::add_to_normals([&mut classes[row % 2..], &mut all], (x, &features), 1.0);
        }
    };
    learn();
    c.bench_function("normals of 100 rows", |b| b.iter(&mut learn));
    let mut scores = [0.0; 2];
    c.bench_function("naive Bayes on 8 features", |b| {
        let row = (&rows[..], &features[..]);
        b.iter(|| {
            kernels::log_posteriors(
                [&classes, &all],
                black_box(row),
                Variance::Sample,
                &[1.0; 2],
                &mut scores,
            )
        });
    });
    c.bench_function("10 thresholds on 8 features", |b| {
        b.iter(|| all[0].best_cuts(black_box(&classes), 1, 10, 0.01));
    });
}

fn neighbours(c: &mut Criterion) {
    let stripe =
        |index: usize| Stripe(std::array::from_fn(|lane| ((index * TILE + lane) as f32).sin()));
    let columns = Vec::from_iter((0..8 * 128).map(stripe));
    let mut out = [[0.0; TILE]; 128];
    let probes = [Probe { value: 0.3, factor: 1.0, cap: 4.0 }; 8];
    let mut measure =
        || kernels::capped_distances(&columns, 128, black_box(probes).into_iter(), &mut out);
    measure();
    c.bench_function("2048 capped distances in 8 features", |b| b.iter(&mut measure));
    c.bench_function("12 nearest of 2048", |b| {
        b.iter(|| black_box(&mut Shortlist::new(12)).offer_backwards(&out, 0..2048));
    });
    let set = ramp(64);
    let points = ramp(8 * 256);
    let mut bounds = [[0.0; 256]; 2];
    let mut scratch = [0.0; 64];
    c.bench_function("256 interval distances in 8 features", |b| {
        b.iter(|| {
            let bounds = bounds.each_mut().map(|bounds| &mut bounds[..]);
            kernels::interval_distances(
                [&set[..8], &set, &set[..8]],
                black_box(&points),
                bounds,
                &mut scratch,
            );
        });
    });
}

criterion_group!(benches, exponential, dense, distances, elementwise, leaves, neighbours);
criterion_main!(benches);
