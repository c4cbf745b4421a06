//! The model, and how it learns a single labelled stream.

use autoencoder::{Autoencoder, AutoencoderSettings};
use metrics::{CentralMoments, Discrepancy};
use prep::{Scale, ScaleSettings};
use stream::{
    Build, BuildTransformer, Classifier, Context, Gauge, Prediction, Result, Rng, Settings,
    Transformer, check_budget, check_class, check_complete, heap_bytes,
};

use crate::{AomsdaBlueprint, AomsdaSettings};

/// Deviations at which a value is cut off, so that one wild reading cannot saturate the network.
const CLAMP: f64 = 5.0;

stream::stored! {
    /// AOMSDA, whose measure of the distance between streams is a `D`.
    #[derive(Clone, Debug)]
    pub struct Aomsda<D: Discrepancy = CentralMoments> {
        pub(crate) settings: AomsdaSettings,
        pub(crate) discrepancy: D,
        /// One for all streams: one each would hide the shift between them.
        pub(crate) scale: Scale,
        pub(crate) network: Autoencoder,
        pub(crate) weights: Vec<f64>,
        pub(crate) rng: Rng,
        budget: usize,
    }
    transient {
        z: Vec<f64>,
    }
}

fn bytes_for<D: Discrepancy>(
    network: &AutoencoderSettings,
    scale: &Scale,
    [width, classes, sources]: [usize; 3],
) -> Result<usize> {
    let own =
        size_of::<Aomsda<D>>() + scale.memory_bytes() + (2 * width + sources) * size_of::<f64>();
    Ok(own + network.bytes_for(width, classes, sources)?)
}

impl<D: Discrepancy + Clone> Build for AomsdaBlueprint<D> {
    type Model = Aomsda<D>;

    fn build(&self, context: &Context) -> Result<Aomsda<D>> {
        self.adaptation.validate().and(self.network.validate()).and(self.discrepancy.check())?;
        let width = context.numeric_width()?;
        let scale = ScaleSettings::default()
            .memory(Some(self.network.memory))
            .clamp(Some(CLAMP))
            .build(context)?;
        context.left_after(bytes_for::<D>(&self.network, &scale, [width, 2, 1])?)?;
        Ok(Aomsda {
            settings: self.adaptation.clone(),
            discrepancy: self.discrepancy.clone(),
            scale,
            network: Autoencoder::new(self.network.clone(), width, context.seed())?,
            weights: Vec::new(),
            rng: context.part(0).rng(),
            budget: context.budget(),
            z: Vec::new(),
        })
    }
}

impl<D: Discrepancy> Aomsda<D> {
    pub(crate) fn check_room(&self, classes: usize, sources: usize) -> Result<()> {
        let sizes = [
            self.network.width(),
            classes.max(self.n_classes()),
            sources.max(self.network.n_sources()),
        ];
        check_budget(bytes_for::<D>(self.network.settings(), &self.scale, sizes)?, self.budget)
            .map(drop)
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate().and(self.discrepancy.check())?;
        check_complete(
            &self.scale.transform_one(&vec![0.0; self.network.width()])?,
            self.network.width(),
        )
    }
}

impl<D: Discrepancy> Classifier for Aomsda<D> {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_complete(x, self.network.width())?;
        if class < self.n_classes() {
            Ok(())
        } else {
            check_class(class).and_then(|()| self.check_room(class + 1, 1))
        }
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.check_row(x, class)?;
        self.scale.learn_one(x)?;
        self.scale.transform_into(x, &mut self.z)?;
        self.network.learn_labelled(0, &self.z, class, 1.0)
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        out.with_scratch(|z, out| {
            self.scale.transform_into(x, z)?;
            out.with_scratch(|code, out| {
                self.network.encode(z, code)?;
                self.network.classify(code, out.begin(self.n_classes()));
                Ok(())
            })
        })
    }

    fn n_classes(&self) -> usize {
        self.network.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        let heap = self.network.heap_bytes() + heap_bytes(&self.weights) + heap_bytes(&self.z);
        size_of::<Self>() - size_of::<Scale>() + self.scale.memory_bytes() + heap
    }

    fn gauges(&self) -> Vec<Gauge> {
        let weights = self
            .weights
            .iter()
            .zip(1..)
            .map(|(&weight, source)| Gauge::new(format!("source_weight_{source}"), weight));
        [Gauge::new("nodes", self.network.n_nodes() as f64)].into_iter().chain(weights).collect()
    }
}
