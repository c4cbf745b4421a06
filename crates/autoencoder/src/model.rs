//! The autoencoder's public face.

use rand::RngExt;
use stream::settings::check_range;
use stream::{
    Result, Rng, Settings, check_class, check_complete, check_state, grow_exactly, heap_bytes,
    seeded_rng,
};

use crate::AutoencoderSettings;
use crate::network::{Network, through_sigmoids};
use crate::profile::Profile;
use crate::sizing::Sizing;

stream::stored! {
    /// The self-sizing autoencoder with its classifier.
    ///
    /// Methods that take a row fail on a wrong width, and on a missing or too large value. Those
    /// that take a code panic on a wrong length.
    #[derive(Clone, Debug)]
    pub struct Autoencoder {
        settings: AutoencoderSettings,
        network: Network,
        sizing: Sizing,
        /// One for each source of labelled rows.
        profiles: Vec<Profile>,
        rng: Rng,
    }
    transient {
        scratch: Vec<f64>,
    }
}

impl Autoencoder {
    /// Sources of labelled rows are numbered below this.
    pub const MAX_SOURCES: usize = 1000;

    /// A network of its smallest size, with random weights. Fails on a bad setting.
    pub fn new(settings: AutoencoderSettings, width: usize, seed: u64) -> Result<Self> {
        settings.validate()?;
        let sizing = Sizing::new(&settings)?;
        let network = Network::new(width);
        let mut model = Self {
            settings,
            network,
            sizing,
            profiles: Vec::new(),
            rng: seeded_rng(seed),
            scratch: Vec::new(),
        };
        model.reach_smallest_size();
        Ok(model)
    }

    /// Its settings.
    pub fn settings(&self) -> &AutoencoderSettings {
        &self.settings
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.network.width()
    }

    /// The number of hidden nodes, which is the length of a code.
    pub fn n_nodes(&self) -> usize {
        self.network.nodes()
    }

    /// One more than the highest class learned.
    pub fn n_classes(&self) -> usize {
        self.network.classes()
    }

    /// One more than the highest source that it has learned from.
    pub fn n_sources(&self) -> usize {
        self.profiles.len()
    }

    /// Adds features until there are so many.
    #[inline]
    pub fn widen(&mut self, width: usize) {
        if width > self.width() {
            self.network.widen(width, &mut self.rng);
            self.profiles.iter_mut().for_each(|profile| profile.widen(width));
            self.size_scratch();
        }
    }

    /// Appends a row's code, a value from 0 to 1 for each node, to `codes`.
    #[inline]
    pub fn encode(&self, z: &[f64], codes: &mut Vec<f64>) -> Result<()> {
        check_complete(z, self.width())?;
        let start = codes.len();
        codes.resize(start + self.n_nodes(), 0.0);
        self.network.encode(z, &mut codes[start..]);
        Ok(())
    }

    /// Writes the row that a code stands for.
    pub fn decode(&self, code: &[f64], z: &mut [f64]) {
        self.network.decode(code, z);
    }

    /// Writes the probability of each class so far, given a code.
    #[inline]
    pub fn classify(&self, code: &[f64], probabilities: &mut [f64]) {
        self.network.classify(code, probabilities);
    }

    /// Learns to reconstruct a row.
    pub fn learn_unlabelled(&mut self, z: &[f64]) -> Result<()> {
        check_complete(z, self.width())?;
        self.reconstruct(z, 1.0);
        Ok(())
    }

    /// Learns to reconstruct and to classify a row whose `weight` is from 0 to 1, and grows or prunes
    /// if that is due. With one stream, `source` is 0. It also fails on a class, source or weight that is
    /// out of range.
    pub fn learn_labelled(
        &mut self,
        source: usize,
        z: &[f64],
        class: usize,
        weight: f64,
    ) -> Result<()> {
        check_complete(z, self.width())?;
        check_class(class)?;
        check_range("source", source, ..Self::MAX_SOURCES)?;
        check_range("weight", weight, 0.0..=1.0)?;
        self.network.counts.add(class, 1.0);
        if class >= self.n_classes() {
            self.network.add_classes(class + 1, &mut self.rng);
            self.reach_smallest_size();
        }
        if source >= self.profiles.len() {
            grow_exactly(&mut self.profiles, source + 1, Profile::default());
        }
        self.reconstruct(z, weight);
        let settings = &self.settings;
        let profile = &mut self.profiles[source];
        profile.learn(z, settings.components, f64::from(settings.memory));
        self.sizing.review(
            &mut self.network,
            (profile, class),
            settings,
            &mut self.rng,
            &mut self.scratch,
        )?;
        let step = [settings.rate, settings.momentum];
        self.size_scratch();
        self.network.discriminative_step(z, class, weight, step, &mut self.scratch);
        Ok(())
    }

    /// Adds to `by_code` the gradient that `by_probabilities` implies, where a code gave
    /// `probabilities`. It uses up `by_probabilities`.
    pub fn add_code_gradient(
        &self,
        probabilities: &[f64],
        by_probabilities: &mut [f64],
        by_code: &mut [f64],
    ) {
        let mean = kernels::dot(by_probabilities, probabilities);
        by_probabilities
            .iter_mut()
            .zip(probabilities)
            .for_each(|(gradient, p)| *gradient = p * (*gradient - mean));
        kernels::add_weighted_rows(&self.network.head.values, by_probabilities, by_code);
    }

    /// Takes a step on the encoder alone, against a loss whose gradient by the `code` of `z` is
    /// `by_code`, which it uses up. Steps for several rows add up to one step for their sum.
    pub fn descend_encoder(&mut self, z: &[f64], code: &[f64], by_code: &mut [f64]) {
        assert!(z.len() == self.width() && code.len() == self.n_nodes());
        through_sigmoids(by_code, code, -self.settings.rate);
        self.network.move_encoder(z, by_code);
    }

    /// Takes a step against `strength` times half the squared length of the encoder's weights.
    pub fn decay_encoder(&mut self, strength: f64) {
        let kept = (1.0 - self.settings.rate * strength).max(0.0);
        self.network.encoder.values.iter_mut().for_each(|weight| *weight *= kept);
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        let profiles = heap_bytes(&self.profiles)
            + self.profiles.iter().map(Profile::heap_bytes).sum::<usize>();
        self.network.heap_bytes() + profiles + heap_bytes(&self.scratch)
    }

    fn reconstruct(&mut self, z: &[f64], weight: f64) {
        if self.settings.generative {
            let (masked, scratch) = self.scratch.split_at_mut(z.len());
            let bar = (self.settings.masking * 4_294_967_296.0) as u64;
            masked.iter_mut().zip(z).for_each(|(masked, &value)| {
                *masked = if u64::from(self.rng.random::<u32>()) < bar { 0.0 } else { value }
            });
            self.network.generative_step(z, masked, self.settings.rate * weight, scratch);
        }
    }

    fn reach_smallest_size(&mut self) {
        (self.n_nodes()..self.settings.node_limits(self.n_classes()).0)
            .for_each(|_| self.network.add_node(&mut self.rng));
        self.size_scratch();
    }

    #[inline]
    fn size_scratch(&mut self) {
        if self.scratch.len() < self.network.scratch_len() {
            grow_exactly(&mut self.scratch, self.network.scratch_len(), 0.0);
        }
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        self.network.check()?;
        self.size_scratch();
        let mut components = self.profiles.iter().flat_map(|profile| &profile.components);
        check_state(
            components.all(|component| component.len() == self.width()),
            "a source's profile does not fit the features",
        )
    }
}
