//! Terms, rule weights and defuzzification against worked examples.

use approx::assert_abs_diff_eq;
use fuzzy::{Defuzzifier, Partition, Peaks, Rule, Sample, Weighting, membership, nearest_term};
use rand::RngExt;
use stream::{Batch, Connective, seeded_rng};

#[test]
fn memberships_match_the_worked_example() {
    let fit = |placing| Partition::fit(&mut [4.0, 10.0, 1.0, 0.0, 2.0], 3, placing).unwrap();
    assert_eq!(fit(Peaks::Range).peaks(), [0.0, 5.0, 10.0]);
    let terms = fit(Peaks::Quantile);
    assert_eq!(terms.peaks(), [0.0, 2.0, 10.0]);
    let positions = [-1.0, 1.0, 4.0, 12.0].map(|x| terms.position(x));
    assert_eq!(
        (positions, positions.map(nearest_term)),
        ([0.0, 0.5, 1.25, 2.0], [0, 1, 1, 2].map(Some))
    );
    assert_eq!([0, 1, 2].map(|term| membership(positions[2], term)), [0.0, 0.75, 0.25]);
    assert_eq!(Partition::fit(&mut [7.0; 4], 5, Peaks::Quantile).unwrap().position(9.0), 0.0);
    assert!(
        Partition::fit(&mut [], 3, Peaks::Range).is_err()
            && Partition::fit(&mut [f64::NAN], 3, Peaks::Range).is_err()
    );
}

#[test]
fn peaks_are_the_quantiles_and_described_terms_equal_the_memberships() {
    let mut rng = seeded_rng(1);
    for (len, terms) in (1..40).flat_map(|len| (2..9).map(move |terms| (len, terms))) {
        let mut values = Vec::from_iter((0..len).map(|_| rng.random::<f64>()));
        let partition = Partition::fit(&mut values, terms, Peaks::Quantile).unwrap();
        values.sort_by(f64::total_cmp);
        let x = rng.random_range(-0.2..1.2);
        assert_eq!(partition.peaks().len(), if len == 1 { 1 } else { terms });
        for (&peak, term) in partition.peaks().iter().zip(0..) {
            let at = f64::from(term) * (len - 1) as f64 / (terms - 1) as f64;
            let [low, high] = [at.floor(), at.ceil()].map(|rank| values[rank as usize]);
            assert_abs_diff_eq!(peak, low + (high - low) * at.fract(), epsilon = 1e-12);
            assert_abs_diff_eq!(
                partition.describe(term).degree(x),
                membership(partition.position(x), term),
                epsilon = 1e-9
            );
        }
    }
}

#[test]
fn weights_match_the_worked_example() {
    let rows = Batch::from_columns(
        &[0.0, 0.5, 0.0, 1.0, 0.75, 0.0, 0.0, 0.75, 1.0, 0.5],
        &[0, 0, 0, 1, 1],
    )
    .unwrap();
    let unit = Partition::fit(&mut [0.0, 1.0], 2, Peaks::Range).unwrap();
    let mut sample = Sample::new(&rows, &[unit.clone(), unit], Connective::Product).unwrap();
    let mut cell = Rule::new(vec![(0, 0), (1, 0)], 0, 0.0);
    for (conditions, expected) in
        [(0..1, [0.778947, 0.557895]), (1..2, [0.726316, 0.452632]), (0..2, [0.761290, 0.522581])]
    {
        let mut rule = Rule::new(cell.conditions[conditions].to_vec(), 0, 0.0);
        let merit = sample.weigh(&mut rule, Weighting::Margin).unwrap();
        assert_abs_diff_eq!([merit, rule.weight][..], expected, epsilon = 1e-6);
    }
    assert_eq!(sample.weigh(&mut cell, Weighting::Count), Some(0.2));
    assert_eq!(sample.weigh(&mut Rule::new(vec![(0, 0)], 1, 0.0), Weighting::Margin), None);
    sample.shorten(&mut cell, 3);
    assert_eq!(cell.conditions, [(0, 0)]);
}

#[test]
fn defuzzifiers_match_the_worked_example() {
    let scores = [0.8, 0.0, 0.6];
    for (method, point, class, each) in [
        (Defuzzifier::Centroid, 0.933333, 1, [0.533333, 0.0, 0.466667]),
        (Defuzzifier::Bisector, 0.326795, 0, [0.673205, 0.0, 0.326795]),
    ] {
        assert_abs_diff_eq!(method.crisp(&scores).unwrap(), point, epsilon = 1e-6);
        assert_eq!((method.class(&scores), method.class(&[0.0; 3])), (Some(class), None));
        let found = [0, 1, 2].map(|class| method.against_rest(&scores, class).unwrap());
        assert_abs_diff_eq!(found[..], each, epsilon = 1e-6);
        let mut rng = seeded_rng(1);
        for two in (0..200).map(|_| rng.random::<[f64; 2]>().map(|score| 2.0 * score)) {
            assert_eq!(method.class(&two), Defuzzifier::Argmax.class(&two));
        }
    }
}
