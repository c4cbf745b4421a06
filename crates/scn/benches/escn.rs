//! FWGRLS and eSCN's forward pass, at a few widths.
#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use rand::RngExt;
use scn::{Escn, EscnSettings, Fwgrls};
use stream::{Batch, seeded_rng};

const WIDTHS: [usize; 3] = [4, 8, 64];
const ROWS: usize = 500;

fn chunk(width: usize) -> Batch {
    let mut rng = seeded_rng(1);
    let mut batch = Batch::new(width);
    for _ in 0..ROWS {
        let x: Vec<f64> = (0..width).map(|_| rng.random_range(-1.0..1.0)).collect();
        batch.push(&x, usize::from(x[0] * x[1] > 0.0)).unwrap();
    }
    batch
}

fn fwgrls(c: &mut Criterion) {
    let mut group = c.benchmark_group("fwgrls");
    group.throughput(Throughput::Elements(ROWS as u64));
    for width in WIDTHS {
        let terms = 2 * width + 1;
        let rows = chunk(terms);
        let mut model = Fwgrls::new(terms, 2, 100.0).unwrap();
        let mut scratch = vec![0.0; 2 * terms];
        group.bench_function(BenchmarkId::from_parameter(width), |b| {
            b.iter(|| {
                rows.iter()
                    .for_each(|(x, _)| model.update(black_box(x), &[0.0, 1.0], 0.5, &mut scratch))
            });
        });
    }
}

fn forward(c: &mut Criterion) {
    let mut group = c.benchmark_group("forward");
    group.throughput(Throughput::Elements(ROWS as u64));
    for width in WIDTHS {
        let rows = chunk(width);
        let mut columns = Vec::new();
        let mut network = Escn::new(EscnSettings::default().max_nodes(3), width).unwrap();
        (0..4).for_each(|seed| network.learn(&rows, &mut seeded_rng(seed)).unwrap());
        rows.rows().columns_into(&mut columns);
        let mut outputs = vec![0.0; 2 * ROWS];
        let mut scratch = vec![0.0; Escn::scratch_for(ROWS, [width, 2, 3])];
        let size = format!("{width} features, {} nodes", network.n_nodes());
        group.bench_function(BenchmarkId::new("block", &size), |b| {
            b.iter(|| network.outputs_into(black_box(&columns), &mut outputs, &mut scratch));
        });
        group.bench_function(BenchmarkId::new("row by row", &size), |b| {
            b.iter(|| {
                rows.iter().for_each(|(x, _)| {
                    network.outputs_into(black_box(x), &mut outputs[..2], &mut scratch)
                })
            });
        });
    }
}

criterion_group!(benches, fwgrls, forward);
criterion_main!(benches);
