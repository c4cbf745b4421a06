//! A learner of your own: held to the conformance checks, evaluated, bagged, and mixed into `auto`.

mod centroids;
mod trial;

use centroids::CentroidsSettings;
use driftlearn::blend::AutoSettings;
use driftlearn::drift::Adwin;
use driftlearn::ensemble::BaggingSettings;
use driftlearn::prep::{DenseSettings, StageSettings};
use driftlearn::stream::conformance::Conformance;

fn main() -> trial::Outcome {
    let own = CentroidsSettings::default();
    Conformance::new(own.clone()).needs_dense_rows().run()?;
    trial::score_and_resume(&own)?;

    // Ensembles and `auto` pass on categories and missing values, so a stage makes numbers of them.
    let dense = StageSettings::new(DenseSettings::default(), own);
    let bagging = BaggingSettings::default().with_parts(dense.clone(), Adwin::default(), None);
    trial::score_and_resume(&bagging)?;
    trial::score_and_resume(&AutoSettings::default().with_experts(vec![dense]))?;
    Ok(())
}
