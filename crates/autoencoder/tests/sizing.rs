//! The autoencoder on its own.

use approx::assert_abs_diff_eq;
use autoencoder::{Autoencoder, AutoencoderSettings};
use rand::RngExt;
use stream::seeded_rng;

fn code(network: &Autoencoder, z: &[f64]) -> Vec<f64> {
    let mut code = Vec::new();
    network.encode(z, &mut code).unwrap();
    code
}

#[test]
fn unlabelled_rows_teach_it_to_fill_in_a_hidden_value() {
    let mut network = Autoencoder::new(AutoencoderSettings::default().rate(0.5), 4, 1).unwrap();
    let mut rng = seeded_rng(1);
    (0..30_000).for_each(|_| network.learn_unlabelled(&[rng.random_range(-2.0..2.0); 4]).unwrap());
    let mut rebuilt = [0.0; 4];
    network.decode(&code(&network, &[1.0, 1.0, 0.0, 1.0]), &mut rebuilt);
    assert_abs_diff_eq!(rebuilt[..], [1.0; 4], epsilon = 0.3);
}

#[test]
fn drift_makes_it_grow_and_prune_within_its_limits_and_pauses() {
    let settings = AutoencoderSettings::default().min_nodes(Some(2)).max_nodes(Some(12));
    let mut network = Autoencoder::new(settings.clone(), 2, 1).unwrap();
    let mut rng = seeded_rng(1);
    let mut changes = Vec::new();
    for row in 0..100_000 {
        let z = [(); 2].map(|()| rng.random_range(-2.0..2.0));
        let before = network.n_nodes();
        network
            .learn_labelled(
                0,
                &z,
                usize::from(z[row / 5000 % 2] > [1.5, 0.0, -1.0][row / 5000 % 3]),
                1.0,
            )
            .unwrap();
        changes.extend((network.n_nodes() != before).then(|| (row, network.n_nodes() > before)));
        assert!(
            (2..=12).contains(&network.n_nodes())
                && network.heap_bytes() <= settings.bytes_for(2, 2, 1).unwrap()
        );
    }
    assert!(changes.iter().any(|change| change.1) && changes.iter().any(|change| !change.1));
    assert!(changes.windows(2).all(|pair| pair[1].0 - pair[0].0 >= 100));
}

#[test]
fn a_step_on_the_encoder_lowers_a_loss_by_its_squared_gradient() {
    let mut network = Autoencoder::new(AutoencoderSettings::default().rate(1e-6), 2, 1).unwrap();
    let z = [0.7, -1.2];
    (0..3).for_each(|class| network.learn_labelled(0, &z, class, 1.0).unwrap());
    let answer = |network: &Autoencoder, code: &[f64]| {
        let mut probabilities = [0.0; 3];
        network.classify(code, &mut probabilities);
        probabilities
    };
    // The loss is the probability of class 1.
    let before = code(&network, &z);
    let mut by_code = vec![0.0; 8];
    network.add_code_gradient(&answer(&network, &before), &mut [0.0, 1.0, 0.0], &mut by_code);
    for (node, &gradient) in by_code.iter().enumerate() {
        let nudged = |by| {
            answer(
                &network,
                &Vec::from_iter((0..8).map(|at| before[at] + if at == node { by } else { 0.0 })),
            )[1]
        };
        assert_abs_diff_eq!(gradient, (nudged(1e-6) - nudged(-1e-6)) / 2e-6, epsilon = 1e-8);
    }
    let squared: f64 = by_code
        .iter()
        .zip(&before)
        .map(|(g, h)| (g * h * (1.0 - h)).powi(2) * (1.0 + 0.49 + 1.44))
        .sum();
    network.descend_encoder(&z, &before, &mut by_code);
    let fall = answer(&network, &before)[1] - answer(&network, &code(&network, &z))[1];
    assert_abs_diff_eq!(fall / 1e-6, squared, epsilon = 1e-7);
}
