//! The stack as a classifier that takes one row at a time.

use chunks::Chunker;
use drift::{Detector, Hoeffding};
use prep::Varying;
use scn::Correction;
use spread::Covariance;
use stream::age::BANDS;
use stream::settings::check_range;
use stream::{
    Batch, Build, Classifier, Context, Features, Gauge, LateLabel, Prediction, Predictions, Result,
    Rows, Settings, check_budget, check_class, check_complete, check_state, heap_bytes,
};

use crate::DsscnBlueprint;
use crate::layer::Layer;
use crate::pass::run;
use crate::rows::Passed;
use crate::stack::Stack;
use crate::trust::Trust;

/// Rows predicted together: enough to fill the vector lanes, few enough to stay in cache.
const TILE: usize = 64;

stream::stored! {
    /// A DSSCN, whose drift detector is a `D`. It answers with the majority until it has learned its
    /// first few rows.
    #[derive(Clone, Debug)]
    pub struct Dsscn<D: Detector = Hoeffding> {
        pub(crate) chunker: Chunker,
        pub(crate) stack: Stack<D>,
        #[serde(default)]
        pub(crate) correction: Correction,
        #[serde(default)]
        pub(crate) trust: [Trust; BANDS],
        /// How many rows late the last label was.
        #[serde(default)]
        pub(crate) last_delay: u64,
        /// The features that it keeps room for, whether they have varied or not.
        #[serde(default)]
        expected_width: usize,
        pub(crate) budget: usize,
    }
    transient {
        scratch: Prediction,
        /// For running the layers.
        space: Vec<f64>,
    }
}

impl<D: Detector + Clone> Build for DsscnBlueprint<D> {
    type Model = Dsscn<D>;

    fn build(&self, context: &Context) -> Result<Dsscn<D>> {
        self.stack.validate().and(self.layer.validate())?;
        let width = context.numeric_width()?;
        check_range("features", width, 1..)?;
        let expected_width = context.expected_width().max(1);
        context.left_after(self.bytes_for([width, expected_width], 2, false))?;
        let stack = Stack {
            parts: self.clone(),
            layers: Vec::new(),
            varying: Varying::new(width),
            features: Covariance::new(0),
            held: Batch::new(width),
            rng: context.rng(),
            drifts: 0,
            warnings: 0,
            recalls: 0,
        };
        let chunker = if self.stack.early_start {
            Chunker::growing(width, self.stack.chunk, 1)
        } else {
            Chunker::new(width, self.stack.chunk)
        };
        Ok(Dsscn {
            chunker,
            stack,
            correction: Correction::default(),
            trust: Default::default(),
            last_delay: 0,
            expected_width,
            budget: context.budget(),
            scratch: Prediction::new(),
            space: Vec::new(),
        })
    }
}

impl<D: Detector> Dsscn<D> {
    fn learn_labelled(
        &mut self,
        x: &[f64],
        class: usize,
        late: Option<LateLabel<'_>>,
    ) -> Result<()> {
        self.check_row(x, class)?;
        let asked = if self.stack.parts.stack.has_hints() { &self.stack.layers[..] } else { &[] };
        let mut scratch = std::mem::take(&mut self.scratch);
        let mut space = std::mem::take(&mut self.space);
        let outputs = run(asked, (Rows::one(x), self.stack.varying.positions()), &mut space);
        let learned = self.learn_row(Passed { x, outputs, row: 0 }, class, late, &mut scratch);
        self.scratch = scratch;
        self.space = space;
        learned
    }

    fn restore(&mut self) -> Result<()> {
        let Stack { parts, layers, varying, features, held, .. } = &self.stack;
        let width = self.chunker.width();
        let used = varying.positions().len();
        parts.stack.validate().and(parts.layer.validate())?;
        self.chunker.check_waiting(|x| check_complete(x, width))?;
        held.rows().iter().try_for_each(|x| check_complete(x, width))?;
        layers.iter().try_for_each(|layer| layer.check(used, self.n_classes()))?;
        self.trust.iter().try_for_each(Trust::check)?;
        let [terms, outputs] = self.correction.size();
        let fits = width > 0
            && [varying.full_width(), held.rows().width()] == [width; 2]
            && held.labels().iter().all(|&class| class < self.n_classes())
            && features.means().len() <= used
            && self.expected_width <= width
            && terms <= 1 + layers.last().map_or(0, |top| top.network.width())
            && outputs <= self.n_classes();
        check_state(fits, "a stack's statistics do not fit its rows")
    }
}

impl<D: Detector> Classifier for Dsscn<D> {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_complete(x, self.chunker.width())?;
        if class >= self.n_classes() {
            check_class(class)?;
            let used = self.stack.varying.positions().len().max(self.expected_width);
            check_budget(
                self.stack.parts.bytes_for([x.len(), used], class + 1, false),
                self.budget,
            )?;
        }
        Ok(())
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_labelled(x, class, None)
    }

    fn learn_late(&mut self, x: &[f64], class: usize, memo: &[f64], age: u64) -> Result<()> {
        self.learn_labelled(x, class, Some(LateLabel::new(memo, age)))
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        self.predict_with_tokens(Features::from(x).aged(self.last_delay.saturating_add(1)), out)
    }

    fn minds_age(&self) -> bool {
        self.stack.parts.stack.has_hints()
    }

    fn predict_with_tokens(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        let x = features.x;
        check_complete(x, self.chunker.width())?;
        out.with_scratch(|scratch, out| {
            let row = (Rows::one(x), self.stack.varying.positions());
            let outputs = run(&self.stack.layers, row, scratch);
            self.answer(Passed { x, outputs, row: 0 }, features.age, out);
        });
        Ok(())
    }

    /// The layers change only when a chunk fills, so the rows up to there are run together.
    fn test_then_train(
        &mut self,
        rows: Rows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        let mut labelled = rows.with_labels(labels)?;
        let mut start = 0;
        while let Some((first, _)) = labelled.clone().next() {
            check_complete(first, self.chunker.width())?;
            let tile = rows.slice(start..rows.len().min(start + TILE.min(self.chunker.room())));
            out.with_scratch(|scratch, out| {
                let outputs =
                    run(&self.stack.layers, (tile, self.stack.varying.positions()), scratch);
                labelled.by_ref().take(tile.len()).enumerate().try_for_each(|(row, (x, class))| {
                    out.push_with(|answer| {
                        let passed = Passed { x, outputs, row };
                        self.check_row(x, class)?;
                        self.answer(passed, 1, answer);
                        self.learn_row(passed, class, None, answer)
                    })
                })
            })?;
            start += tile.len();
        }
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.chunker.counts().n_classes()
    }

    fn memory_bytes(&self) -> usize {
        let Stack { parts, layers, varying, features, held, .. } = &self.stack;
        let detector =
            parts.detector.as_ref().map_or(0, |detector| detector.memory_bytes() - size_of::<D>());
        let layers = heap_bytes(layers) + layers.iter().map(Layer::heap_bytes).sum::<usize>();
        size_of::<Self>()
            + self.chunker.heap_bytes()
            + detector
            + layers
            + features.heap_bytes()
            + held.heap_bytes()
            + varying.heap_bytes()
            + self.correction.heap_bytes()
            + self.scratch.heap_bytes()
            + heap_bytes(&self.space)
    }

    fn gauges(&self) -> Vec<Gauge> {
        let Stack { parts, layers, varying, drifts, warnings, recalls, .. } = &self.stack;
        let scopes: Vec<f64> = layers.iter().flat_map(|layer| layer.network.scopes()).collect();
        let counts = [
            ("layers", layers.len() as u64),
            ("nodes", scopes.len() as u64),
            ("drifts", *drifts),
            ("warnings", *warnings),
            ("recalls", *recalls),
            ("features_in_use", varying.positions().len() as u64),
        ];
        let mut gauges: Vec<Gauge> =
            counts.map(|(name, count)| Gauge::new(name, count as f64)).into();
        for scope in &parts.layer.scopes {
            gauges.push(Gauge::new(
                format!("nodes_in_scope_{scope}"),
                scopes.iter().filter(|&chosen| chosen == scope).count() as f64,
            ));
        }
        let weights = layers
            .last()
            .into_iter()
            .filter(|_| parts.stack.weighting)
            .flat_map(|top| &top.view.weights);
        for (&weight, position) in weights.zip(varying.positions()) {
            gauges.push(Gauge::new(format!("feature_weight_{}", position + 1), weight));
        }
        gauges
    }
}
