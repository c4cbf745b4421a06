//! What each example does with the model that it has put together.

use std::error::Error;

use driftlearn::eval::{Protocol, evaluate};
use driftlearn::{Build, Classifier, Context, Source, StreamSpec, checkpoint};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Scores a model on a stream that drifts, and shows that a saved copy goes on to the same bits.
#[expect(clippy::print_stdout)]
pub fn score_and_resume<B>(settings: &B) -> Outcome<B::Model>
where
    B: Build<Model: Serialize + DeserializeOwned>,
{
    let spec: StreamSpec = "sea:threshold=5,to=(sea:threshold=13),at=3000".parse()?;
    let mut before = spec.generator(1)?;
    let protocol = Protocol::default();
    let mut model = settings.build(&Context::new(before.schema()))?;
    evaluate(&mut model, (&mut before).limit(2950), &protocol)?;

    let mut resumed: B::Model = checkpoint::from_bytes(&checkpoint::to_bytes(&model)?)?;
    let after = driftlearn::stream::Table::collect(before, 3000)?;
    let summary = evaluate(&mut model, after.source(), &protocol.clone().warmup(1500))?;
    evaluate(&mut resumed, after.source(), &protocol)?;
    assert_eq!(checkpoint::to_bytes(&resumed)?, checkpoint::to_bytes(&model)?);

    let [accuracy, majority] = [summary.scores.accuracy(), summary.scores.majority_accuracy()];
    println!("after the drift: {accuracy:.3?}; majority: {majority:.3?}; {:?}", model.gauges());
    assert!(accuracy > Some(0.8));
    Ok(model)
}
