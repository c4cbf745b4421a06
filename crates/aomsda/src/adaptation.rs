//! Learning from several streams at once.

use autoencoder::Autoencoder;
use metrics::{Discrepancy, roughness};
use rand::seq::SliceRandom;
use stream::settings::check_range;
use stream::{Batch, Classifier, MultiSourceClassifier, Result, Rows, Transformer, check_complete};

use crate::{Aomsda, Order, Penalty};

/// Some scaled rows of one stream. Only a source's have labels.
type Block = Batch<Option<usize>>;

impl<D: Discrepancy> MultiSourceClassifier for Aomsda<D> {
    /// With no labelled row in the batch, nothing is learned: the encoder would only move away from
    /// under the classifier.
    fn learn_streams(&mut self, sources: &[Batch], target: Rows<'_>) -> Result<()> {
        check_range("sources", sources.len(), ..=Autoencoder::MAX_SOURCES)?;
        sources.iter().flat_map(Batch::iter).try_for_each(|(x, class)| self.check_row(x, class))?;
        target.iter().try_for_each(|x| check_complete(x, self.network.width()))?;
        let Some(highest) = sources.iter().flat_map(Batch::labels).max() else { return Ok(()) };
        self.check_room(highest + 1, sources.len())?;

        let streams = self.scaled_and_shuffled(sources, target)?;
        self.weigh_sources(&streams)?;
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

/// The weight of each source at these distances from the target; `None` is too short to measure.
/// `noise` is about the distance that two samples of one stream have by chance.
fn weights(distances: &[Option<f64>], noise: f64, selectivity: f64) -> Vec<f64> {
    let nearest = distances.iter().flatten().copied().fold(f64::INFINITY, f64::min);
    distances
        .iter()
        .map(|distance| {
            distance.map_or(1.0, |distance| {
                libm::pow((nearest + noise) / (distance + noise), selectivity)
            })
        })
        .collect()
}

impl<D: Discrepancy> Aomsda<D> {
    /// The sources and, last, the target.
    fn scaled_and_shuffled(&mut self, sources: &[Batch], target: Rows<'_>) -> Result<Vec<Block>> {
        let mut streams: Vec<Vec<(&[f64], Option<usize>)>> = sources
            .iter()
            .map(|source| source.iter().map(|(x, class)| (x, Some(class))).collect())
            .collect();
        streams.push(target.iter().map(|x| (x, None)).collect());
        let mut all = streams.concat();
        all.shuffle(&mut self.rng);
        all.into_iter().try_for_each(|(x, _)| self.scale.learn_one(x))?;
        streams.iter_mut().for_each(|rows| rows.shuffle(&mut self.rng));
        streams.into_iter().map(|rows| self.scale.transform_all(rows.into_iter())).collect()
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

    fn weigh_sources(&mut self, streams: &[Block]) -> Result<()> {
        let (nodes, codes) = (self.network.n_nodes(), self.encode(streams)?);
        let samples =
            codes.iter().map(|codes| Rows::new(codes, nodes)).collect::<Result<Vec<_>>>()?;
        let Some((&target, sources)) = samples.split_last() else { return Ok(()) };
        let distance = |&source: &Rows<'_>| {
            (source.len().min(target.len()) >= 2).then(|| self.discrepancy.between(source, target))
        };
        let distances: Vec<Option<f64>> = sources.iter().map(distance).collect();
        self.weights = weights(
            &distances,
            (nodes as f64 / target.len() as f64).sqrt(),
            self.settings.selectivity,
        );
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
        let (nodes, target, settings) = (self.network.n_nodes(), blocks.len() - 1, &self.settings);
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
            let (source, strength) = (Rows::new(codes, nodes)?, settings.alignment * weight);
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
        let (mut answers, mut by_answer) =
            (vec![0.0; rows.len() * classes], vec![0.0; rows.len() * classes]);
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

#[test]
fn worked_weights() {
    let found = weights(&[Some(0.1), Some(0.2), Some(0.9), None], (8.0_f64 / 500.0).sqrt(), 2.0);
    approx::assert_abs_diff_eq!(found[..], [1.0, 0.481238, 0.048685, 1.0], epsilon = 1e-6);
}
