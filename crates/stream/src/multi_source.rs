//! The contract of a learner that is taught by some streams and asked about another.

use crate::{Batch, Classifier, Result, Rows};

/// A classifier for an unlabelled target stream, taught by labelled source streams.
pub trait MultiSourceClassifier: Classifier {
    /// Learns the next batch of each stream. Give the sources in the same order each time; any batch
    /// may be empty. The target is bare [`Rows`], so its labels cannot reach the model.
    ///
    /// If any row is bad, nothing is learned.
    fn learn_streams(&mut self, sources: &[Batch], target: Rows<'_>) -> Result<()>;

    /// How far each source was trusted in the last batch, from 0 to 1; empty if the model does not
    /// weigh its sources.
    fn source_weights(&self) -> &[f64];
}

/// Teaches any classifier a batch of each source, taking their rows in turn so that all end together.
/// If any row is bad, nothing is learned.
pub fn learn_pooled(model: &mut (impl Classifier + ?Sized), sources: &[Batch]) -> Result<()> {
    sources.iter().flat_map(Batch::iter).try_for_each(|(x, class)| model.check_row(x, class))?;
    for (source, row) in rows_in_turn(sources.iter().map(Batch::len).collect()) {
        model.learn_one(sources[source].rows().row(row), sources[source].labels()[row])?;
    }
    Ok(())
}

/// The stream and the number of each row, where streams of these lengths take turns and end together.
pub fn rows_in_turn(lengths: Vec<usize>) -> impl Iterator<Item = (usize, usize)> {
    let turns = lengths.iter().copied().max().unwrap_or(0);
    let streams = lengths.len();
    (0..turns * streams).flat_map(move |step| {
        let turn = step / streams;
        let stream = step % streams;
        let rows = turn * lengths[stream] / turns..(turn + 1) * lengths[stream] / turns;
        rows.map(move |row| (stream, row))
    })
}
