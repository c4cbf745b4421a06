//! The model, and how it learns a single labelled stream.

use autoencoder::{Autoencoder, AutoencoderSettings};
use metrics::{CentralMoments, Discrepancy};
use prep::Varying;
use stream::{
    Build, Classifier, Context, Gauge, Prediction, Result, Rng, Settings, check_budget,
    check_class, check_complete, check_state, heap_bytes,
};

use crate::pooling::Pooling;
use crate::{AomsdaBlueprint, AomsdaSettings};

/// Deviations at which a value is cut off, so that one wild reading cannot saturate the network.
pub(crate) const CLAMP: f64 = 5.0;

stream::stored! {
    /// AOMSDA, whose measure of the distance between streams is a `D`.
    #[derive(Clone, Debug)]
    pub struct Aomsda<D: Discrepancy = CentralMoments> {
        pub(crate) settings: AomsdaSettings,
        pub(crate) discrepancy: D,
        /// One for all streams: one each would hide the shift between them.
        pub(crate) varying: Varying,
        pub(crate) network: Autoencoder,
        /// It starts with the first batch of several streams.
        #[serde(default)]
        pub(crate) pooling: Option<Pooling>,
        pub(crate) weights: Vec<f64>,
        pub(crate) rng: Rng,
        /// The features that it keeps room for, whether they have varied or not.
        #[serde(default)]
        expected_width: usize,
        budget: usize,
    }
    transient {
        z: Vec<f64>,
        scratch: Prediction,
    }
}

/// Of so many features it uses so many.
fn bytes_for<D: Discrepancy>(
    network: &AutoencoderSettings,
    [width, used]: [usize; 2],
    [classes, sources]: [usize; 2],
) -> Result<usize> {
    let own = size_of::<Aomsda<D>>() + (2 * used + 4 * classes + sources + 256) * size_of::<f64>();
    let parts = Varying::bytes_for(width, used) + Pooling::bytes_for(used, classes);
    Ok(own + parts + network.bytes_for(used, classes, sources)?)
}

impl<D: Discrepancy + Clone> Build for AomsdaBlueprint<D> {
    type Model = Aomsda<D>;

    fn build(&self, context: &Context) -> Result<Aomsda<D>> {
        self.adaptation.validate().and(self.network.validate()).and(self.discrepancy.check())?;
        let width = context.numeric_width()?;
        let expected_width = context.expected_width();
        context.left_after(bytes_for::<D>(&self.network, [width, expected_width], [2, 1])?)?;
        let varying = Varying::new(width);
        Ok(Aomsda {
            settings: self.adaptation.clone(),
            discrepancy: self.discrepancy.clone(),
            network: Autoencoder::new(
                self.network.clone(),
                varying.positions().len(),
                context.seed(),
            )?,
            varying,
            pooling: None,
            weights: Vec::new(),
            rng: context.part(0).rng(),
            expected_width,
            budget: context.budget(),
            z: Vec::new(),
            scratch: Prediction::new(),
        })
    }
}

impl<D: Discrepancy> Aomsda<D> {
    pub(crate) fn check_room(&self, classes: usize, sources: usize) -> Result<()> {
        let widths = [self.varying.full_width(), self.network.width().max(self.expected_width)];
        let sizes = [classes.max(self.n_classes()), sources.max(self.network.n_sources())];
        check_budget(bytes_for::<D>(self.network.settings(), widths, sizes)?, self.budget).map(drop)
    }

    /// Learns a checked row's scales, and takes in the features that begin to vary, as far as there is room
    /// beside so many classes and sources.
    #[inline]
    pub(crate) fn learn_scales(&mut self, x: &[f64], [classes, sources]: [usize; 2]) -> Result<()> {
        let settings = self.network.settings();
        let sizes = [classes.max(self.n_classes()), sources.max(self.network.n_sources())];
        let has_room = |used| {
            bytes_for::<D>(settings, [x.len(), used], sizes).is_ok_and(|bytes| bytes <= self.budget)
        };
        self.varying.learn(x, f64::from(settings.memory), has_room);
        let used = self.varying.positions().len();
        self.network.widen(used);
        if let Some(pooling) = &mut self.pooling {
            pooling.widen(used);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn write_scaled(&self, x: &[f64], z: &mut Vec<f64>) {
        let values = self.varying.select(x).zip(self.varying.moments());
        z.clear();
        z.extend(
            values.map(|(value, scale)| {
                ((value - scale.mean()) * scale.factor()).clamp(-CLAMP, CLAMP)
            }),
        );
    }

    /// Notes which of the two models is right about a row, which comes raw and scaled.
    #[inline]
    pub(crate) fn try_pooling(
        &mut self,
        [x, z]: [&[f64]; 2],
        class: usize,
        weight: f64,
    ) -> Result<()> {
        let has_learned = self.network.n_classes() > 0;
        let Some(pooling) = self.pooling.as_mut().filter(|_| has_learned) else { return Ok(()) };
        ask_network(&self.network, z, &mut self.scratch)?;
        let is_network_right = self.scratch.class() == Some(class);
        pooling.predict_into(self.varying.select(x), &mut self.scratch)?;
        pooling.compare([self.scratch.class() == Some(class), is_network_right], weight);
        Ok(())
    }

    #[inline]
    pub(crate) fn pool(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        let Some(pooling) = &mut self.pooling else { return Ok(()) };
        pooling.learn(self.varying.select(x), class, weight, &mut self.scratch)
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate().and(self.discrepancy.check())?;
        let used = self.network.width();
        if let Some(pooling) = &self.pooling {
            pooling.check(used, self.n_classes())?;
        }
        let fits = used == self.varying.positions().len()
            && self.expected_width <= self.varying.full_width();
        check_state(fits, "the network does not fit the features")
    }
}

#[inline]
fn ask_network(network: &Autoencoder, z: &[f64], out: &mut Prediction) -> Result<()> {
    out.with_scratch(|code, out| {
        network.encode(z, code)?;
        network.classify(code, out.begin(network.n_classes()));
        Ok(())
    })
}

impl<D: Discrepancy> Classifier for Aomsda<D> {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_complete(x, self.varying.full_width())?;
        if class < self.n_classes() {
            Ok(())
        } else {
            check_class(class).and_then(|()| self.check_room(class + 1, 1))
        }
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.check_row(x, class)?;
        self.learn_scales(x, [class + 1, 1])?;
        let mut z = std::mem::take(&mut self.z);
        self.write_scaled(x, &mut z);
        self.try_pooling([x, &z], class, 1.0)?;
        self.z = z;
        self.pool(x, class, 1.0)?;
        self.network.learn_labelled(0, &self.z, class, 1.0)
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        check_complete(x, self.varying.full_width())?;
        out.with_scratch(|z, out| {
            self.write_scaled(x, z);
            ask_network(&self.network, z, out)?;
            let Some(pooling) = &self.pooling else { return Ok(()) };
            out.with_scratch(|mixed, out| {
                let share = pooling.share();
                mixed.extend(out.probabilities().iter().map(|own| (1.0 - share) * own));
                pooling.predict_into(self.varying.select(x), out)?;
                mixed
                    .iter_mut()
                    .zip(out.probabilities())
                    .for_each(|(sum, own)| *sum += share * own);
                out.set_proportional(mixed);
                Ok(())
            })
        })
    }

    fn n_classes(&self) -> usize {
        self.network.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        let pooled = self.pooling.as_ref().map_or(0, Pooling::memory_bytes);
        let lists = heap_bytes(&self.weights) + heap_bytes(&self.z) + self.scratch.heap_bytes();
        size_of::<Self>() + self.varying.heap_bytes() + self.network.heap_bytes() + pooled + lists
    }

    fn gauges(&self) -> Vec<Gauge> {
        let mut gauges = vec![Gauge::new("nodes", self.network.n_nodes() as f64)];
        gauges
            .extend(self.pooling.iter().map(|pooling| Gauge::new("pooled_share", pooling.share())));
        for (&weight, source) in self.weights.iter().zip(1..) {
            gauges.push(Gauge::new(format!("source_weight_{source}"), weight));
        }
        gauges
    }
}
