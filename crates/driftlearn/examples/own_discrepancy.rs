//! A discrepancy of your own in AOMSDA.

mod trial;

use driftlearn::aomsda::AomsdaSettings;
use driftlearn::autoencoder::AutoencoderSettings;
use driftlearn::metrics::Discrepancy;
use driftlearn::stream::{MultiSourceClassifier, Rows, Table};
use driftlearn::{StreamSpec, checkpoint};
use serde::{Deserialize, Serialize};

/// The squared distance between two samples' means.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct MeanGap;

fn gaps(a: Rows<'_>, b: Rows<'_>) -> Vec<f64> {
    let mean = |rows: Rows<'_>, feature| rows.column(feature).sum::<f64>() / rows.len() as f64;
    (0..a.width()).map(|feature| mean(a, feature) - mean(b, feature)).collect()
}

impl Discrepancy for MeanGap {
    fn between(&self, a: Rows<'_>, b: Rows<'_>) -> f64 {
        gaps(a, b).iter().map(|gap| gap * gap).sum()
    }

    fn add_gradients(
        &self,
        a: Rows<'_>,
        b: Rows<'_>,
        scale: f64,
        by_a: &mut [f64],
        by_b: &mut [f64],
    ) {
        let gaps = gaps(a, b);
        for (gradient, share) in [(by_a, 1.0 / a.len() as f64), (by_b, -1.0 / b.len() as f64)] {
            for (sum, gap) in gradient.iter_mut().zip(gaps.iter().cycle()) {
                *sum += scale * 2.0 * gap * share;
            }
        }
    }
}

fn main() -> trial::Outcome {
    let blueprint = AomsdaSettings::default().with_parts(AutoencoderSettings::default(), MeanGap);
    let mut model = trial::score_and_resume(&blueprint)?;

    // The discrepancy is at work once there are sources and a target.
    let rows = |seed| -> trial::Outcome<_> {
        Ok(Table::collect("sea".parse::<StreamSpec>()?.generator(seed)?, 500)?.batch.labelled())
    };
    let near = rows(1)?;
    let mut far = rows(2)?;
    let target = rows(3)?;
    far.values_mut().iter_mut().for_each(|value| *value += 10.0);
    model = checkpoint::from_bytes(&checkpoint::to_bytes(&model)?)?;
    model.learn_streams(&[near, far], target.rows())?;
    assert!(model.source_weights()[0] > model.source_weights()[1]);
    Ok(())
}
