//! Removing a node whose region no longer says anything about the classes.

use spread::Joint;

use super::Escn;
use super::learning::{LEAST_SHARE, Training};

/// Chunks that a node must have lived through before it is judged.
const GRACE_CHUNKS: f64 = 5.0;

/// The information that one series has about another, if they were jointly normal.
fn mutual_information(joint: Joint) -> f64 {
    let varies = joint.variances[0] * joint.variances[1] > 1e-12;
    let correlation = if varies { joint.correlation() } else { 0.0 };
    -0.5 * kernels::ln(1.0 - (correlation * correlation).min(0.999_999))
}

impl Escn {
    /// A node is stale if its relevance on this chunk is two deviations below its own record, or if it
    /// hardly fires. The least relevant stale node goes.
    pub(super) fn prune(&mut self, training: &mut Training<'_>) {
        if self.nodes.len() < 2 {
            return;
        }
        let rows = training.rows;
        let (shares, scratch) = training.scratch.split_at_mut(self.nodes.len() * rows);
        self.shares_into(&training.columns, rows, shares, scratch);
        let targets = &mut scratch[..self.classes * rows];
        for (place, target) in targets.iter_mut().enumerate() {
            *target = (training.target)(place % rows, place / rows);
        }

        let mut stalest: Option<(usize, f64)> = None;
        for (index, (node, shares)) in self.nodes.iter_mut().zip(shares.chunks(rows)).enumerate() {
            let information =
                targets.chunks(rows).map(|targets| mutual_information(Joint::of(shares, targets)));
            let relevance = information.sum::<f64>() / self.classes as f64;
            let record = &mut node.relevance;
            let faded = relevance < record.mean() - 2.0 * record.deviation();
            let silent = shares.iter().sum::<f64>() < LEAST_SHARE * rows as f64;
            if record.weight() >= GRACE_CHUNKS
                && (faded || silent)
                && stalest.is_none_or(|(_, least)| relevance < least)
            {
                stalest = Some((index, relevance));
            }
            record.add(relevance);
        }
        if let Some((index, _)) = stalest {
            self.nodes.remove(index);
        }
    }
}
