//! Learning from several streams at once.

use autoencoder::Autoencoder;
use metrics::{Discrepancy, roughness};
use rand::seq::SliceRandom;
use stream::settings::check_range;
use stream::{
    Batch, Classifier, MultiSourceClassifier, Result, Rows, check_complete, rows_in_turn,
};

use crate::pooling::Pooling;
use crate::{Aomsda, Order, Penalty, trust};

/// Some scaled rows of one stream. Only a source's have labels.
pub(crate) type Block = Batch<Option<usize>>;

impl<D: Discrepancy> MultiSourceClassifier for Aomsda<D> {
    /// With no labelled row in the batch, nothing is learned: the encoder would only move away from
    /// under the classifier.
    fn learn_streams(&mut self, sources: &[Batch], target: Rows<'_>) -> Result<()> {
        check_range("sources", sources.len(), ..=Autoencoder::MAX_SOURCES)?;
        sources.iter().flat_map(Batch::iter).try_for_each(|(x, class)| self.check_row(x, class))?;
        target.iter().try_for_each(|x| check_complete(x, self.varying.full_width()))?;
        let Some(&highest) = sources.iter().flat_map(Batch::labels).max() else { return Ok(()) };
        self.check_room(highest + 1, sources.len())?;

        let all = Vec::from_iter(sources.iter().map(Batch::rows).chain([target]));
        for (stream, row) in rows_in_turn(all.iter().map(|rows| rows.len()).collect()) {
            self.learn_scales(all[stream].row(row), [highest + 1, sources.len()])?;
        }
        if self.settings.pooling && self.pooling.is_none() {
            self.pooling = Some(Pooling::new(self.network.width())?);
        }
        let streams = self.scaled(sources, target)?;
        let agreement = self.weigh_sources(&streams)?;
        self.teach_pooling(sources, &streams, &agreement)?;
        let longest = streams.iter().map(Batch::len).max().unwrap_or(0);
        let rounds = self.settings.block.map_or(1, |block| longest.div_ceil(block));
        for round in 0..rounds {
            let block = |stream: &Block| {
                stream.select(round * stream.len() / rounds..(round + 1) * stream.len() / rounds)
            };
            let blocks: Vec<Block> = streams.iter().map(block).collect();
            self.learn_rows(&blocks)?;
            self.adapt(&blocks)?;
        }
        Ok(())
    }

    fn source_weights(&self) -> &[f64] {
        &self.weights
    }
}

impl<D: Discrepancy> Aomsda<D> {
    /// The sources and, last, the target.
    fn scaled(&self, sources: &[Batch], target: Rows<'_>) -> Result<Vec<Block>> {
        let mut z = Vec::new();
        let mut scaled = |rows: Rows<'_>, labels: &[usize]| {
            let mut block = Block::with_capacity(self.network.width(), rows.len());
            for (row, x) in rows.iter().enumerate() {
                self.write_scaled(x, &mut z);
                block.push(&z, labels.get(row).copied())?;
            }
            Ok(block)
        };
        let streams = sources.iter().map(|source| (source.rows(), source.labels()));
        streams.chain([(target, &[][..])]).map(|(rows, labels)| scaled(rows, labels)).collect()
    }

    fn encode(&self, streams: &[Block]) -> Result<Vec<Vec<f64>>> {
        let encode = |stream: &Block| {
            let mut codes = Vec::with_capacity(stream.len() * self.network.n_nodes());
            stream
                .rows()
                .iter()
                .try_for_each(|z| self.network.encode(z, &mut codes))
                .map(|()| codes)
        };
        streams.iter().map(encode).collect()
    }

    /// Sets their weights, and gives the part of each that is due to agreement.
    fn weigh_sources(&mut self, streams: &[Block]) -> Result<Vec<f64>> {
        // Sources that go on after the target has ended keep their weights.
        if streams.last().is_some_and(Batch::is_empty) && self.weights.len() + 1 == streams.len() {
            return Ok(self.weights.clone());
        }
        let nodes = self.network.n_nodes();
        let codes = self.encode(streams)?;
        let samples =
            codes.iter().map(|codes| Rows::new(codes, nodes)).collect::<Result<Vec<_>>>()?;
        let Some((&target, sources)) = samples.split_last() else { return Ok(Vec::new()) };
        let distance = |&source: &Rows<'_>| {
            (source.len().min(target.len()) >= 2).then(|| self.discrepancy.between(source, target))
        };
        let distances: Vec<Option<f64>> = sources.iter().map(distance).collect();
        let noise = (nodes as f64 / target.len() as f64).sqrt();
        self.weights = trust::by_distance(&distances, noise, self.settings.selectivity);
        if !self.settings.agreement {
            return Ok(vec![1.0; sources.len()]);
        }
        let agreement = trust::by_agreement(&streams[..sources.len()], &self.weights)?;
        self.weights.iter_mut().zip(&agreement).for_each(|(weight, kept)| *weight *= kept);
        // A source that was outvoted may have been the nearest.
        let heaviest = self.weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        self.weights.iter_mut().for_each(|weight| *weight /= heaviest);
        Ok(agreement)
    }

    /// Both models are tried on the whole batch first, as they are on the target's.
    fn teach_pooling(&mut self, raw: &[Batch], streams: &[Block], agreement: &[f64]) -> Result<()> {
        let Some((target, sources)) = streams.split_last() else { return Ok(()) };
        let rows = || rows_in_turn(sources.iter().map(Batch::len).collect());
        for (source, row) in rows() {
            let both = [raw[source].rows().row(row), sources[source].rows().row(row)];
            self.try_pooling(both, raw[source].labels()[row], self.weights[source])?;
        }
        for (source, row) in rows() {
            self.pool(raw[source].rows().row(row), raw[source].labels()[row], agreement[source])?;
        }
        if let Some(pooling) = self.pooling.as_mut().filter(|_| !target.is_empty()) {
            pooling.note_target(self.settings.alignment > 0.0 && trust::is_apart(sources, target));
        }
        Ok(())
    }

    fn learn_rows(&mut self, blocks: &[Block]) -> Result<()> {
        let mut rows: Vec<_> = blocks
            .iter()
            .enumerate()
            .flat_map(|(stream, block)| block.iter().map(move |row| (stream, row)))
            .collect();
        if self.settings.order == Order::Mixed {
            rows.shuffle(&mut self.rng);
        }
        rows.into_iter().try_for_each(|(stream, (z, label))| match label {
            Some(class) => self.network.learn_labelled(stream, z, class, self.weights[stream]),
            None => self.network.learn_unlabelled(z),
        })
    }

    /// One step on the encoder, towards codes that look alike in each source and the target, and
    /// that give neighbouring target rows the same answer.
    fn adapt(&mut self, blocks: &[Block]) -> Result<()> {
        let nodes = self.network.n_nodes();
        let target = blocks.len() - 1;
        let settings = &self.settings;
        if blocks[target].len() < 2 || (settings.alignment == 0.0 && settings.smoothing == 0.0) {
            return Ok(());
        }
        let codes = self.encode(blocks)?;
        let mut gradients: Vec<Vec<f64>> =
            codes.iter().map(|codes| vec![0.0; codes.len()]).collect();
        let (target_codes, (by_source, by_target)) =
            (Rows::new(&codes[target], nodes)?, gradients.split_at_mut(target));
        self.add_smoothing(blocks[target].rows(), target_codes, &mut by_target[0])?;
        let mut decay = 0.0;
        for ((codes, gradient), weight) in codes.iter().zip(by_source).zip(&self.weights) {
            let source = Rows::new(codes, nodes)?;
            let strength = settings.alignment * weight;
            // Among mixed rows the step must weigh as much as the block's own steps together.
            let rows = if settings.order == Order::Mixed { source.len() as f64 } else { 1.0 };
            match settings.penalty {
                _ if source.len() < 2 || strength == 0.0 => {}
                Penalty::Gradient => self.discrepancy.add_gradients(
                    source,
                    target_codes,
                    strength * rows,
                    gradient,
                    &mut by_target[0],
                ),
                Penalty::Decay => {
                    decay += strength * self.discrepancy.between(source, target_codes)
                }
            }
        }
        for ((block, codes), gradients) in blocks.iter().zip(&codes).zip(&mut gradients) {
            for ((z, code), gradient) in
                block.rows().iter().zip(codes.chunks(nodes)).zip(gradients.chunks_mut(nodes))
            {
                self.network.descend_encoder(z, code, gradient);
            }
        }
        self.network.decay_encoder(decay);
        Ok(())
    }

    fn add_smoothing(&self, rows: Rows<'_>, codes: Rows<'_>, by_code: &mut [f64]) -> Result<()> {
        let classes = self.n_classes();
        if self.settings.smoothing == 0.0 || classes < 2 {
            return Ok(());
        }
        let mut answers = vec![0.0; rows.len() * classes];
        let mut by_answer = vec![0.0; rows.len() * classes];
        codes
            .iter()
            .zip(answers.chunks_mut(classes))
            .for_each(|(code, answer)| self.network.classify(code, answer));
        roughness(rows, Rows::new(&answers, classes)?, self.settings.smoothing, &mut by_answer);
        for ((answer, by_answer), by_code) in answers
            .chunks(classes)
            .zip(by_answer.chunks_mut(classes))
            .zip(by_code.chunks_mut(codes.width()))
        {
            self.network.add_code_gradient(answer, by_answer, by_code);
        }
        Ok(())
    }
}
