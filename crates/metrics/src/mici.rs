//! The maximal information compression index (Mitra, Murthy and Pal, 2002).

use spread::{Covariance, Joint};

/// The variance that is lost when two series are reduced to their principal direction: the smaller
/// eigenvalue of their covariance matrix. It is 0 when either tells all about the other.
pub fn mici(joint: Joint) -> f64 {
    let Joint { variances: [a, b], covariance } = joint;
    (0.5 * (a + b - ((a - b) * (a - b) + 4.0 * covariance * covariance).sqrt())).max(0.0)
}

/// A weight up to 1 for each feature, lower the more the others repeat it.
///
/// It is the feature's mean [`mici`] with the others, all standardised, over the highest such mean.
/// Constant features get 1, and so do all if none differs from the rest.
pub fn mici_weights(features: &Covariance) -> Vec<f64> {
    let mut weights = vec![1.0; features.means().len()];
    let varying: Vec<usize> =
        (0..weights.len()).filter(|&feature| features.spread(feature).is_some()).collect();
    let novelty = |&feature: &usize| {
        let others = varying.iter().filter(|&&other| other != feature);
        let standardised = |&other| Joint {
            variances: [1.0; 2],
            covariance: features.joint(feature, other).correlation(),
        };
        others.map(standardised).map(mici).sum::<f64>() / (varying.len() - 1).max(1) as f64
    };
    let novelties: Vec<f64> = varying.iter().map(novelty).collect();
    let highest = novelties.iter().copied().fold(0.0, f64::max);
    if highest > 1e-9 {
        varying
            .iter()
            .zip(novelties)
            .for_each(|(&feature, novelty)| weights[feature] = novelty / highest);
    }
    weights
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use stream::Rows;

    use super::*;

    fn weights(values: &[f64], width: usize) -> Vec<f64> {
        mici_weights(&Rows::new(values, width).unwrap().into())
    }

    #[test]
    fn worked_examples() {
        assert_abs_diff_eq!(
            mici(Joint { variances: [1.0, 4.0], covariance: 1.0 }),
            0.697224,
            epsilon = 1e-6
        );
        let rows = [1.0, 2.0, 1.0, 2.0, 4.0, -1.0, 3.0, 6.0, -1.0, 4.0, 8.0, 1.0];
        assert_abs_diff_eq!(weights(&rows, 3)[..], [0.5, 0.5, 1.0], epsilon = 1e-6);
    }

    #[test]
    fn constants_copies_and_a_lone_feature_keep_full_weight() {
        assert_eq!(weights(&[1.0, 7.0, 2.0, 3.0, 7.0, 6.0], 3), [1.0; 3]);
        assert_eq!(weights(&[1.0, 2.0], 1), [1.0]);
    }
}
