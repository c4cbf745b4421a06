//! The rival of the THRFuzzy paper: nearest neighbours in the window that THRFuzzy would keep.

use driftlearn::chunks::Chunker;
use driftlearn::drift::{Case, ChunkDetector, RoughSet};
use driftlearn::knn::{Knn, KnnSettings};
use driftlearn::prep::{MinMax, MinMaxSettings, Stage, StageSettings};
use driftlearn::stream::Batch;
use driftlearn::{Build, Classifier, Context, Prediction, Result};

const CHUNKS_KEPT: usize = 10;
const MOST_NEIGHBOURS: usize = 15;

/// It takes complete rows, and reads category codes as numbers.
pub struct AdaptiveKnn {
    chunker: Chunker,
    cases: Vec<Case>,
    window: Batch,
    neighbours: Option<Stage<MinMax, Knn>>,
}

impl AdaptiveKnn {
    pub fn new(width: usize, chunk: usize) -> Self {
        Self {
            chunker: Chunker::new(width, chunk),
            cases: Vec::new(),
            window: Batch::new(width),
            neighbours: None,
        }
    }
}

/// Scales the window by its own ranges, and takes the largest odd `k` up to the root of its length.
fn fit(window: &Batch) -> Result<Stage<MinMax, Knn>> {
    let k = (window.len().isqrt().min(MOST_NEIGHBOURS) - 1) | 1;
    let settings = StageSettings::new(
        MinMaxSettings::default(),
        KnnSettings::default().k(k).window(window.len()),
    );
    let mut model =
        settings.calibrate(window.len()).build(&Context::numeric(window.rows().width()))?;
    window.iter().try_for_each(|(x, class)| model.learn_one(x, class))?;
    Ok(model)
}

impl Classifier for AdaptiveKnn {
    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        let mut answer = Prediction::new();
        self.predict_into(x, &mut answer)?;
        self.learn_late(x, class, answer.memo(), 0)
    }

    /// The memo is the predicted class, which spares the detector a second search.
    fn learn_late(&mut self, x: &[f64], class: usize, memo: &[f64], _age: u64) -> Result<()> {
        self.check_row(x, class)?;
        self.cases.extend(memo.first().map(|&predicted| Case::new(0, predicted as usize, class)));
        self.chunker.push(x, class, |chunk| {
            let alarm = RoughSet::default().judge(&std::mem::take(&mut self.cases))?.is_drift();
            let kept = if alarm { 0 } else { (CHUNKS_KEPT - 1) * chunk.len() };
            self.window.remove_first(self.window.len().saturating_sub(kept));
            chunk.iter().try_for_each(|(x, class)| self.window.push(x, class))?;
            self.neighbours = Some(fit(&self.window)?);
            Ok(())
        })
    }

    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        driftlearn::stream::check_complete(x, self.chunker.width())
            .and(driftlearn::stream::check_class(class))
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        let Some(neighbours) = &self.neighbours else {
            out.set_proportional(self.chunker.counts().weights());
            return Ok(());
        };
        neighbours.predict_into(x, out)?;
        out.pad(self.n_classes());
        let predicted = out.class().map(|class| class as f64);
        out.memo_mut().extend(predicted);
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.chunker.counts().n_classes()
    }

    fn memory_bytes(&self) -> usize {
        let neighbours = self.neighbours.as_ref().map_or(0, Stage::memory_bytes);
        size_of::<Self>() + self.chunker.heap_bytes() + self.window.heap_bytes() + neighbours
    }
}
