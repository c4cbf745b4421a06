//! The dense steps, at a few sizes.
#![allow(missing_docs)]

use std::hint::black_box;

use autoencoder::{Autoencoder, AutoencoderSettings};
use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};

fn steps(c: &mut Criterion) {
    for (width, nodes) in [(8, 16), (8, 64), (54, 64)] {
        let settings =
            AutoencoderSettings::default().min_nodes(Some(nodes)).max_nodes(Some(nodes + 1));
        let mut network = Autoencoder::new(settings, width, 1).unwrap();
        let mut code = Vec::new();
        let z: Vec<f64> = (0..width).map(|feature| (feature % 5) as f64 - 2.0).collect();
        let id = |name| BenchmarkId::new(name, format!("{width} features, {nodes} nodes"));
        let mut class = 0;
        let mut group = c.benchmark_group("autoencoder");
        group.bench_function(id("encode"), |b| {
            b.iter(|| {
                code.clear();
                network.encode(black_box(&z), &mut code)
            });
        });
        group.bench_function(id("unlabelled row"), |b| {
            b.iter(|| network.learn_unlabelled(black_box(&z)))
        });
        group.bench_function(id("labelled row"), |b| {
            b.iter(|| {
                class = 1 - class;
                network.learn_labelled(0, black_box(&z), class, 1.0)
            });
        });
    }
}

criterion_group!(benches, steps);
criterion_main!(benches);
