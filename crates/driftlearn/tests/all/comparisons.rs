//! A comparison finds real differences, and seldom others.

use driftlearn::eval::{Comparison, Protocol};
use driftlearn::stream::Table;
use driftlearn::{Build, Context, ModelSpec, StreamSpec};

const STREAMS: [&str; 2] =
    ["sea:noise=0.1,to=(sea:threshold=12),at=1000,every=1000", "rbf:classes=3,speed=0.001"];

/// On how many of 40 streams the two are called different, each with a seed of its own.
fn claims(specs: [&str; 2]) -> usize {
    let is_different = |&trial: &u64| {
        let source =
            STREAMS[trial as usize % 2].parse::<StreamSpec>().unwrap().generator(trial).unwrap();
        let Table { schema, batch, .. } = Table::collect(source, 3000).unwrap();
        let models = specs.iter().zip(2 * trial..).map(|(spec, seed)| {
            vec![
                spec.parse::<ModelSpec>()
                    .unwrap()
                    .build(&Context::new(&schema).with_seed(seed))
                    .unwrap(),
            ]
        });
        let mut comparison =
            Comparison::new(models.collect(), &Protocol::default(), schema.width(), 2).unwrap();
        comparison.push(&batch).unwrap();
        comparison.finish().unwrap().differences[0].is_significant()
    };
    (0..40).filter(is_different).count()
}

#[test]
fn two_seeds_of_one_model_are_seldom_called_different() {
    let found =
        ["arf:trees=3", "scale+mlp:hidden=8", "dsscn:chunk=100"].map(|spec| claims([spec; 2]));
    assert!(
        found.iter().all(|&claims| claims <= 4) && found.iter().sum::<usize>() <= 6,
        "{found:?}"
    );
}

#[test]
fn a_better_model_is_found() {
    assert!(claims(["scale+knn:window=200", "majority"]) >= 36);
}
