//! What the trees do with gaps, categories, drift, depth and too little memory.

use ciborium::Value;
use rand::RngExt;
use stream::conformance::Conformance;
use stream::{Build, Classifier, Context, FeatureKind, Rng, WeightedClassifier, seeded_rng};
use tree::{AdaptiveTree, AdaptiveTreeSettings, HoeffdingTree, HoeffdingTreeSettings, LeafRule};

fn gauge(model: &impl Classifier, name: &str) -> f64 {
    model.gauges().into_iter().find(|gauge| gauge.name == name).unwrap().value
}

/// Test-then-train accuracy on `rows` rows of uniform features.
fn teach(
    model: &mut impl Classifier,
    rng: &mut Rng,
    width: usize,
    rows: u32,
    concept: impl Fn(&[f64]) -> usize,
) -> f64 {
    let mut x = vec![0.0; width];
    let mut right = 0;
    for _ in 0..rows {
        x.fill_with(|| rng.random());
        right += u32::from(model.predict_one(&x).unwrap() == Some(concept(&x)));
        model.learn_one(&x, concept(&x)).unwrap();
    }
    f64::from(right) / f64::from(rows)
}

fn by_majority() -> HoeffdingTreeSettings {
    HoeffdingTreeSettings::default().leaves(LeafRule::Majority)
}

#[test]
fn a_missing_value_goes_with_most_rows_and_is_not_read_as_zero() {
    for (threshold, heavier_class) in [(0.27, 1), (0.73, 0)] {
        let mut tree = by_majority().max_depth(1).build(&Context::numeric(1)).unwrap();
        teach(&mut tree, &mut seeded_rng(1), 1, 1000, |x| usize::from(x[0] > threshold));
        assert_eq!(tree.predict_one(&[0.0]).unwrap(), Some(0));
        assert_eq!(tree.predict_one(&[f64::NAN]).unwrap(), Some(heavier_class));
        tree.learn_weighted(&[f64::NAN], 2, 1e4).unwrap();
        let answers = [0.0, 1.0].map(|x| tree.predict_one(&[x]).unwrap());
        assert_eq!(answers.map(|class| class == Some(2)), [heavier_class == 0, heavier_class == 1]);
    }
}

#[test]
fn a_feature_that_is_always_missing_is_never_split_on() {
    let mut tree = HoeffdingTreeSettings::default().tie(1.0).build(&Context::numeric(1)).unwrap();
    (0..5000).for_each(|row| tree.learn_one(&[f64::NAN], row % 2).unwrap());
    assert_eq!(tree.n_nodes(), 1);
}

#[test]
fn one_split_singles_out_a_category_in_the_middle() {
    let context = Context::numeric(1).with_shape(vec![FeatureKind::NOMINAL].into());
    let mut tree = by_majority().build(&context).unwrap();
    (0..400)
        .for_each(|row| tree.learn_one(&[f64::from(row % 5)], usize::from(row % 5 == 2)).unwrap());
    assert_eq!(tree.n_nodes(), 3);
    let answers = [1.0, 2.0, 3.0, 77.0].map(|code| tree.predict_one(&[code]).unwrap());
    assert_eq!(answers, [Some(0), Some(1), Some(0), Some(0)]);
}

#[test]
fn bayes_leaves_cope_with_a_thousand_features_of_any_spread() {
    for spread in [1e-3, 1e3] {
        let settings = HoeffdingTreeSettings::default().leaves(LeafRule::Bayes);
        let mut tree = settings.build(&Context::numeric(1000)).unwrap();
        for (value, class) in [(-1.0, 0), (1.0, 0), (0.0, 1), (2.0, 1)] {
            tree.learn_one(&[value * spread; 1000], class).unwrap();
        }
        assert_eq!(tree.predict_one(&[30.0 * spread; 1000]).unwrap(), Some(1));
    }
}

#[test]
fn the_adaptive_tree_replaces_what_drift_made_wrong() {
    fn after_reversal(model: &mut impl Classifier) -> f64 {
        let rng = &mut seeded_rng(1);
        teach(model, rng, 3, 20_000, |x| usize::from(x[0] + x[1] > 1.0));
        teach(model, rng, 3, 4000, |x| usize::from(x[0] + x[1] < 1.0))
    }
    let mut adaptive = AdaptiveTreeSettings::default().build(&Context::numeric(3)).unwrap();
    let mut plain = HoeffdingTreeSettings::default().build(&Context::numeric(3)).unwrap();
    assert!(after_reversal(&mut adaptive) > 0.85 && after_reversal(&mut plain) < 0.6);
    assert!(gauge(&adaptive, "replacements") >= 1.0);
}

#[test]
fn a_chain_ten_thousand_deep_is_walked_without_recursion() {
    let settings =
        by_majority().grace(2).delta(0.9).tie(1.0).max_depth(usize::MAX).max_nodes(30_000);
    let mut tree = settings.build(&Context::numeric(1)).unwrap();
    (0..20_000).for_each(|row| tree.learn_one(&[row as f64], row % 2).unwrap());
    assert_eq!(gauge(&tree, "depth"), 10_000.0);
    let loaded: HoeffdingTree = Value::serialized(&tree.clone()).unwrap().deserialized().unwrap();
    assert_eq!(loaded.predict_one(&[1e9]).unwrap(), Some(1));
}

#[test]
fn a_small_budget_is_kept_and_the_tree_learns_on_and_resumes() {
    let settings = AdaptiveTreeSettings::new(
        HoeffdingTreeSettings::default().grace(50).tie(0.3),
        Default::default(),
    );
    let mut tree = settings.build(&Context::numeric(30).with_budget(80_000)).unwrap();
    let mut rng = seeded_rng(1);
    let concept = |x: &[f64]| usize::from(x[0] + x[1] + x[2] > 1.5);
    for _ in 0..30 {
        teach(&mut tree, &mut rng, 30, 500, concept);
        assert!(tree.memory_bytes() <= 80_000);
    }
    assert!(gauge(&tree, "sleeping_leaves") > 0.0);
    let mut loaded: AdaptiveTree = Value::serialized(&tree).unwrap().deserialized().unwrap();
    assert!(teach(&mut tree, &mut rng.clone(), 30, 5000, concept) > 0.8);
    teach(&mut loaded, &mut rng, 30, 5000, concept);
    assert_eq!(Value::serialized(&loaded).unwrap(), Value::serialized(&tree).unwrap());

    for row in 0..3000 {
        tree.learn_one(&[(); 30].map(|()| rng.random()), row % 1000).unwrap();
        assert!(tree.memory_bytes() <= 80_000);
    }
}

#[test]
fn a_stored_tree_with_a_cycle_does_not_load() {
    fn point_children_at_the_root(value: &mut Value) {
        match value {
            Value::Map(fields) => {
                fields.iter_mut().for_each(|(name, value)| match name.as_text() {
                    Some("children") => *value = Value::Array(vec![0.into(), 0.into()]),
                    _ => point_children_at_the_root(value),
                })
            }
            Value::Array(items) => items.iter_mut().for_each(point_children_at_the_root),
            _ => {}
        }
    }
    let mut tree = HoeffdingTreeSettings::default().build(&Context::numeric(1)).unwrap();
    teach(&mut tree, &mut seeded_rng(1), 1, 1000, |x| usize::from(x[0] > 0.5));
    let mut stored = Value::serialized(&tree).unwrap();
    point_children_at_the_root(&mut stored);
    assert!(
        stored
            .deserialized::<HoeffdingTree>()
            .unwrap_err()
            .to_string()
            .contains("do not form a tree")
    );
}

#[test]
fn eager_trees_conform() {
    let eager = HoeffdingTreeSettings::default().grace(20).tie(0.5);
    Conformance::new(eager.clone().leaves(LeafRule::Majority)).smaller(40_000, 100).run().unwrap();
    Conformance::new(AdaptiveTreeSettings::new(eager, Default::default()))
        .smaller(40_000, 100)
        .run()
        .unwrap();
}

#[test]
fn classes_that_a_leaf_has_not_met_do_not_delay_its_split() {
    let nodes = |first: usize| {
        let mut tree = by_majority().build(&Context::numeric(2)).unwrap();
        teach(&mut tree, &mut seeded_rng(1), 2, 10_000, |x| first + usize::from(x[0] + x[1] > 1.0));
        tree.n_nodes()
    };
    assert!(nodes(0) > 1 && nodes(0) == nodes(30));
}

#[test]
fn a_recent_leaf_follows_the_latest_rows() {
    let after_ten_others = |leaves| {
        let mut tree = HoeffdingTreeSettings::default()
            .leaves(leaves)
            .fade(0.9)
            .build(&Context::numeric(1))
            .unwrap();
        (0..110).for_each(|row| tree.learn_one(&[0.0], row / 100).unwrap());
        tree.predict_one(&[0.0]).unwrap()
    };
    assert_eq!([LeafRule::Recent, LeafRule::Majority].map(after_ten_others), [Some(1), Some(0)]);
}

#[test]
fn a_leaf_splits_only_on_the_features_that_it_drew() {
    let found = (0..40).filter(|&seed| {
        let settings = by_majority().subspace(0.2).max_depth(1);
        let mut tree = settings.build(&Context::numeric(10).with_seed(seed)).unwrap();
        teach(&mut tree, &mut seeded_rng(1), 10, 1000, |x| usize::from(x[7] > 0.5)) > 0.8
    });
    assert!((2..=16).contains(&found.count()));
}
