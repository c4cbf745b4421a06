//! A clusterer of your own in THRFuzzy.

mod trial;

use driftlearn::Result;
use driftlearn::drift::RoughSet;
use driftlearn::fuzzy::Clusterer;
use driftlearn::stream::{Batch, Centres};
use driftlearn::thrfuzzy::ThrFuzzySettings;
use serde::{Deserialize, Serialize};

/// Moves each centre to the mean of the points around it, a set number of times.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct MeanShift {
    radius: f64,
    rounds: usize,
}

impl Clusterer for MeanShift {
    fn refine(&self, points: &Batch<f64>, centres: &mut Centres) -> Result<()> {
        for _ in 0..self.rounds {
            let before = centres.clone();
            centres.move_to_means(points.rows(), |centre, point| {
                let pairs = before.rows().row(centre).iter().zip(points.rows().row(point));
                let distance = pairs.map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt();
                if distance <= self.radius { points.labels()[point] } else { 0.0 }
            });
        }
        Ok(())
    }
}

fn main() -> trial::Outcome {
    // THRFuzzy's points are in terms: neighbouring ones, such as low and medium, lie 1 apart.
    let clusterer = MeanShift { radius: 1.5, rounds: 3 };
    trial::score_and_resume(
        &ThrFuzzySettings::default().with_parts(RoughSet::default(), clusterer),
    )?;
    Ok(())
}
