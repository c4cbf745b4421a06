//! FWGRLS, the batch networks and eSCN against worked examples and their promises.

use approx::assert_abs_diff_eq;
use ndarray::{Array2, ArrayView2, array};
use rand::RngExt;
use scn::*;
use stream::{Batch, Rng, likeliest, seeded_rng};

fn diagonal(model: &Fwgrls) -> Vec<f64> {
    model.covariance().iter().copied().step_by(model.n_terms() + 1).collect()
}

#[test]
fn fwgrls_worked_example() {
    let mut model = Fwgrls::new(3, 1, 100.0).unwrap();
    let scratch = &mut [0.0; 6];
    model.update(&[1.0, 0.5, -0.5], &[1.0], 0.5, scratch);
    assert_abs_diff_eq!(model.weights(), &[0.657895, 0.328947, -0.328947][..], epsilon = 1e-6);
    assert_abs_diff_eq!(diagonal(&model)[..], [34.210526, 83.552632, 83.552632], epsilon = 1e-6);
    model.update(&[1.0, -0.5, -0.5], &[0.0], 1.0, scratch);
    assert_abs_diff_eq!(model.weights(), &[0.393762, 0.968962, -0.196881][..], epsilon = 1e-6);
    assert_abs_diff_eq!(diagonal(&model)[..], [20.475602, 2.910747, 80.118901], epsilon = 1e-6);
    model.decay(1e-3, scratch);
    assert_abs_diff_eq!(model.weights(), &[0.393153, 0.965952, -0.196577][..], epsilon = 1e-6);
}

#[test]
fn forgetting_equals_having_weighted_the_rows_less() {
    let taught = |share| {
        let mut model = Fwgrls::new(11, 1, 100.0).unwrap();
        let mut rng = seeded_rng(1);
        for _ in 0..50 {
            let terms: Vec<f64> =
                (0..11).map(|term| if term < 9 { rng.random() } else { 0.0 }).collect();
            model.update(&terms, &[1.0], share, &mut [0.0; 22]);
        }
        model
    };
    let mut forgetful = taught(1.0);
    forgetful.forget(0.3);
    assert_abs_diff_eq!(forgetful.covariance(), taught(0.3).covariance(), epsilon = 1e-9);
    let matrix = ArrayView2::from_shape((11, 11), forgetful.covariance()).unwrap();
    assert_eq!(matrix, matrix.t());
}

#[test]
fn fitting_more_output_weights_converges_faster_and_the_error_never_rises() {
    let x = Array2::from_shape_fn((1000, 1), |(row, _)| row as f64 / 999.0);
    let bell = |at: f64| (-at * at).exp();
    let y = x.mapv(|x| {
        0.2 * bell(10.0 * x - 4.0) + 0.5 * bell(80.0 * x - 40.0) + 0.3 * bell(80.0 * x - 20.0)
    });
    let final_errors =
        [OutputWeights::Newest, OutputWeights::Window, OutputWeights::All].map(|kind| {
            let settings = ScnSettings::default().output_weights(kind).max_nodes(50);
            let network = ScnRegressor::fit(x.view(), y.view(), &settings, 1).unwrap();
            let errors = network.training_errors();
            assert!(errors.windows(2).all(|pair| pair[1] <= pair[0] * (1.0 + 1e-9)), "{errors:?}");
            let measured = (network.predict(x.view()).unwrap() - &y)
                .mapv(|error| error * error)
                .mean()
                .unwrap()
                .sqrt();
            assert_abs_diff_eq!(measured, errors[errors.len() - 1], epsilon = 1e-5);
            measured
        });
    assert!(matches!(final_errors, [0.08..0.11, 0.02..0.06, 0.0..0.02]), "{final_errors:?}");
}

/// Rows in the square from -1 to 1, with a constant and a copied feature.
fn chunk(rng: &mut Rng, rows: usize, concept: impl Fn(f64, f64) -> usize) -> Batch {
    let mut batch = Batch::new(4);
    for _ in 0..rows {
        let [a, b] = [(); 2].map(|()| rng.random_range(-1.0..1.0));
        batch.push(&[a, b, 0.0, a], concept(a, b)).unwrap();
    }
    batch
}

fn table(batch: &Batch) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape((batch.len(), 4), batch.rows().values()).unwrap()
}

fn accuracy(classes: impl IntoIterator<Item = usize>, batch: &Batch) -> f64 {
    classes.into_iter().zip(batch.labels()).filter(|(found, class)| found == *class).count() as f64
        / batch.len() as f64
}

fn escn_accuracy(network: &Escn, batch: &Batch) -> f64 {
    accuracy(
        network
            .outputs(table(batch))
            .unwrap()
            .outer_iter()
            .map(|row| likeliest(&row.to_vec()).unwrap()),
        batch,
    )
}

fn quadrants(a: f64, b: f64) -> usize {
    usize::from(a * b > 0.0)
}

#[test]
fn the_batch_classifier_learns_three_classes_and_refuses_bad_tables() {
    let rng = &mut seeded_rng(1);
    let [train, test] =
        [(); 2].map(|()| chunk(rng, 500, |a, b| if a > 0.5 { 2 } else { quadrants(a, b) }));
    let settings = ScnSettings::default().max_nodes(40);
    let classifier = ScnClassifier::fit(table(&train), train.labels(), &settings, 1).unwrap();
    assert!(accuracy(classifier.predict(table(&test)).unwrap(), &test) > 0.9);
    assert!(classifier.predict(array![[0.0]].view()).is_err());
    assert!(ScnClassifier::fit(table(&train), &[0], &settings, 1).is_err());
    assert!(ScnClassifier::fit(array![[f64::NAN]].view(), &[0], &settings, 1).is_err());
    assert!(ScnClassifier::fit(Array2::zeros((0, 2)).view(), &[], &settings, 1).is_err());
}

#[test]
fn escn_grows_nodes_for_what_one_model_cannot_fit_and_prunes_the_unused() {
    let rng = &mut seeded_rng(1);
    let mut trained = |max_nodes| {
        let mut network = Escn::new(EscnSettings::default().max_nodes(max_nodes), 4).unwrap();
        (0..20).for_each(|_| network.learn(&chunk(rng, 300, quadrants), rng).unwrap());
        network
    };
    let single = trained(1);
    let mut mixture = trained(10);
    let test = chunk(rng, 1000, quadrants);
    assert!(escn_accuracy(&single, &test) < 0.6 && escn_accuracy(&mixture, &test) > 0.85);

    let grown = mixture.n_nodes();
    let mut corner = Batch::new(4);
    (0..100).for_each(|_| corner.push(&[0.5, 0.5, 0.0, 0.5], 1).unwrap());
    (0..12).for_each(|_| mixture.learn(&corner, rng).unwrap());
    assert!(mixture.n_nodes() < grown);
}

#[test]
fn forgetting_lets_escn_follow_a_reversal() {
    let after_reversal = |fade| {
        let mut network = Escn::new(EscnSettings::default().fade(fade), 4).unwrap();
        let rng = &mut seeded_rng(1);
        for index in 0..24 {
            network
                .learn(&chunk(rng, 200, |a, _| usize::from((a > 0.0) == (index < 20))), rng)
                .unwrap();
        }
        escn_accuracy(&network, &chunk(rng, 500, |a, _| usize::from(a <= 0.0)))
    };
    assert!(after_reversal(0.5) > 0.9 && after_reversal(1.0) < 0.7);
}

#[test]
fn escn_refuses_unstable_settings_and_unscaled_rows() {
    assert!(Escn::new(EscnSettings::default().prior(1e5), 1).is_err());
    assert!(Escn::new(EscnSettings::default().scopes(vec![]), 1).is_err());
    let mut network = Escn::new(EscnSettings::default(), 1).unwrap();
    let mut rows = Batch::new(1);
    [0.5, 1017.0].iter().for_each(|&value| rows.push(&[value], 0).unwrap());
    assert!(network.learn(&rows, &mut seeded_rng(1)).is_err() && network.n_nodes() == 0);
}
