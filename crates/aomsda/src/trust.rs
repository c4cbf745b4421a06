//! How far to trust each source: by its distance from the target, and by what the others say of its labels.

use linear::Softmax;
use stream::{Classifier, Prediction, Result};

use crate::adaptation::Block;
use crate::pooling::linear_model;

/// So many sources, the nearest to the target, judge them all. That keeps the time linear in their number.
const JUDGES: usize = 8;
/// A judge learns one batch once, so its steps are long.
const JUDGES_RATE: f64 = 0.03;
/// Rounds in which the sources that are outvoted lose their own votes.
const ROUNDS: usize = 3;

/// The weight of each source at these distances from the target; `None` is too short to measure.
/// `noise` is about the distance that two samples of one stream have by chance.
pub(crate) fn by_distance(distances: &[Option<f64>], noise: f64, selectivity: f64) -> Vec<f64> {
    let nearest = distances.iter().flatten().copied().fold(f64::INFINITY, f64::min);
    let weight = |distance: f64| libm::pow((nearest + noise) / (distance + noise), selectivity);
    distances.iter().map(|distance| distance.map_or(1.0, weight)).collect()
}

/// The share of its weight that each source keeps, once linear models of the others have judged its labels.
pub(crate) fn by_agreement(sources: &[Block], nearness: &[f64]) -> Result<Vec<f64>> {
    let mut judges =
        Vec::from_iter((0..sources.len()).filter(|&source| !sources[source].is_empty()));
    judges.sort_by(|&a, &b| nearness[b].total_cmp(&nearness[a]));
    judges.truncate(JUDGES);
    let mut kept = vec![1.0; sources.len()];
    if judges.len() < 2 {
        return Ok(kept);
    }

    let mut verdicts = Vec::new();
    for &judge in &judges {
        let mut model = linear_model(sources[judge].rows().width(), JUDGES_RATE)?;
        labelled(&sources[judge]).try_for_each(|(z, class)| model.learn_one(z, class))?;
        let of_each = sources.iter().map(|source| agreement(&model, source));
        verdicts.push(of_each.collect::<Result<Vec<_>>>()?);
    }
    for _ in 0..ROUNDS {
        let mut support = vec![0.0; sources.len()];
        for (&judge, verdicts) in judges.iter().zip(&verdicts) {
            kernels::add_scaled(&mut support, nearness[judge] * kept[judge], verdicts);
        }
        let most = judges.iter().map(|&judge| support[judge]).fold(f64::MIN_POSITIVE, f64::max);
        kept = support
            .iter()
            .map(|support| (support / most).min(1.0))
            .map(|share| share * share)
            .collect();
    }
    Ok(kept)
}

fn labelled(source: &Block) -> impl Iterator<Item = (&[f64], usize)> {
    source.iter().filter_map(|(z, label)| Some((z, label?)))
}

/// From 0 to 1: how far a model's answers go together with a source's labels, where half of how far they
/// would if it were right counts as full agreement. A model that has nothing to say about these rows agrees.
fn agreement(model: &Softmax, source: &Block) -> Result<f64> {
    let rows = source.len().max(1) as f64;
    let mut answer = Prediction::new();
    let mut mean_answer = vec![0.0; model.n_classes()];
    let (mut found, mut expected) = (0.0, 0.0);
    for (z, class) in labelled(source) {
        model.predict_into(z, &mut answer)?;
        let shares = answer.probabilities();
        kernels::add_scaled(&mut mean_answer, 1.0 / rows, shares);
        found += shares.get(class).unwrap_or(&0.0) / rows;
        expected += kernels::dot(shares, shares) / rows;
    }
    // Both are counted beyond what the mean answer would have.
    found -= labelled(source).filter_map(|(_, class)| mean_answer.get(class)).sum::<f64>() / rows;
    expected -= kernels::dot(&mean_answer, &mean_answer);
    let chance = 1.5 / rows.sqrt();
    Ok((2.0 * (found + chance) / (expected.max(0.0) + chance)).clamp(0.0, 1.0))
}

/// Whether the target's means lie several times further from the sources' than those do from each other.
pub(crate) fn is_apart(sources: &[Block], target: &Block) -> bool {
    let centre = |stream: &Block| {
        let mut means = vec![0.0; stream.rows().width()];
        let share = 1.0 / stream.len() as f64;
        stream.rows().iter().for_each(|z| kernels::add_scaled(&mut means, share, z));
        means
    };
    let gap =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    let centres = Vec::from_iter(sources.iter().filter(|source| !source.is_empty()).map(centre));
    let goal = centre(target);
    let nearest = centres.iter().min_by(|a, b| gap(a, &goal).total_cmp(&gap(b, &goal)));
    let Some(nearest) = nearest else { return false };
    let spread = centres.iter().map(|centre| gap(centre, nearest)).fold(0.0, f64::max);
    let chance = 2.0 / (target.len() as f64).sqrt();
    gap(nearest, &goal) > 3.0 * spread.max(chance)
}

#[test]
fn worked_weights() {
    let found =
        by_distance(&[Some(0.1), Some(0.2), Some(0.9), None], (8.0_f64 / 500.0).sqrt(), 2.0);
    approx::assert_abs_diff_eq!(found[..], [1.0, 0.481238, 0.048685, 1.0], epsilon = 1e-6);
}
