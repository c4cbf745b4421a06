//! What ensembles ask of a block's nearest neighbours: synthetic rows, and a two-sample test.

use knn::Recent;
use rand::RngExt;
use stream::{Batch, FeatureKind, Moments, Prediction, Result, Rng, Rows, Shape};

/// Calls `visit` with each row's number and those of its `k` nearest others, on standardised features.
fn each_neighbourhood(
    shape: &Shape,
    rows: Rows<'_>,
    k: usize,
    mut visit: impl FnMut(usize, &[usize]),
) -> Result<()> {
    let present = |&feature: &usize| rows.column(feature).filter(|value| !value.is_nan()).collect();
    let moments: Vec<Moments> = shape.numeric_features().iter().map(present).collect();
    let factors =
        Vec::from_iter(moments.iter().map(|moments| moments.spread().map_or(0.0, f64::recip)));
    let mut all = Recent::new(shape, rows.len())?;
    let mut scratch = Prediction::new();
    let mut others = Vec::new();
    rows.iter().for_each(|x| all.push(x, 0, |feature| moments[feature].mean()));
    for (row, x) in rows.iter().enumerate() {
        all.search((x, &factors), (k + 1, &[rows.len()]), &mut scratch, |_, found| {
            others.clear();
            others.extend(found.map(|(_, other)| other).filter(|&other| other != row).take(k));
        });
        visit(row, &others);
    }
    Ok(())
}

/// SMOTE (Chawla and others, 2002): appends `count` rows to `out`, each on the line from one of
/// `rows` to one of its `k` nearest. A category is that of the nearer end. One row alone is repeated.
pub(crate) fn oversample(
    shape: &Shape,
    rows: &Batch,
    [count, k]: [usize; 2],
    rng: &mut Rng,
    out: &mut Batch,
) -> Result<()> {
    let mut x = Vec::new();
    let mut pushed = Ok(());
    each_neighbourhood(shape, rows.rows(), k, |row, others| {
        for _ in (row..count).step_by(rows.len()) {
            let other =
                if others.is_empty() { row } else { others[rng.random_range(0..others.len())] };
            let along = rng.random::<f64>();
            let ends = rows.rows().row(row).iter().zip(rows.rows().row(other));
            x.clear();
            x.extend(ends.zip(shape.kinds()).map(|((&from, &to), kind)| {
                match kind.is_nominal() || (from + to).is_nan() {
                    true if along < 0.5 => from,
                    true => to,
                    false => (from + along * (to - from)).clamp(from.min(to), from.max(to)),
                }
            }));
            pushed = std::mem::replace(&mut pushed, Ok(())).and(out.push(&x, rows.labels()[row]));
        }
    })?;
    pushed
}

/// The p-value of Schilling's (1986) test that two samples of labelled rows come from one distribution,
/// by how often a row's nearest lie in its own. The class counts as one more feature.
pub(crate) fn p_value_of_sameness(shape: &Shape, samples: [&Batch; 2], k: usize) -> Result<f64> {
    let [first, second] = samples.map(|sample| sample.len() as f64);
    if first.min(second) <= k as f64 {
        return Ok(0.0);
    }
    let shape = Shape::from([shape.kinds(), &[FeatureKind::NOMINAL]].concat());
    let mut values = Vec::new();
    // Interleaved, so that ties favour neither sample.
    let mut order = Vec::from_iter(
        (0..2).flat_map(|sample| (0..samples[sample].len()).map(move |row| (sample, row))),
    );
    order.sort_by_key(|&(sample, row)| row * samples[1 - sample].len());
    for &(sample, row) in &order {
        values.extend(
            samples[sample]
                .rows()
                .row(row)
                .iter()
                .copied()
                .chain([samples[sample].labels()[row] as f64]),
        );
    }
    let mut own = 0;
    each_neighbourhood(&shape, Rows::new(&values, shape.width())?, k, |row, others| {
        own += others.iter().filter(|&&other| order[other].0 == order[row].0).count();
    })?;
    let total = first + second;
    let pairs = (first + second) * k as f64;
    let expected = (first * (first - 1.0) + second * (second - 1.0)) / (total * (total - 1.0));
    let mix = first * second / (total * total);
    let deviations = (own as f64 / pairs - expected) / ((mix + 4.0 * mix * mix) / pairs).sqrt();
    Ok(0.5 * libm::erfc(deviations / std::f64::consts::SQRT_2))
}

#[cfg(test)]
mod tests {
    use stream::seeded_rng;

    use super::*;

    #[test]
    fn synthetic_rows_lie_between_near_ones() {
        let shape = Shape::from(vec![FeatureKind::Numeric, FeatureKind::NOMINAL]);
        let rows =
            Batch::from_columns(&[0.0, 1.0, 100.0, 101.0, 0.0, 0.0, 7.0, 9.0], &[3; 4]).unwrap();
        let mut out = Batch::new(2);
        oversample(&shape, &rows, [10, 1], &mut seeded_rng(1), &mut out).unwrap();
        assert_eq!(out.labels(), [3; 10]);
        for x in out.rows().iter() {
            assert!(
                x[0].fract() > 0.0
                    && [(0.0, 0.0), (100.0, 7.0), (100.0, 9.0)].contains(&(x[0].floor(), x[1])),
                "{x:?}"
            );
        }
    }

    #[test]
    fn the_test_keeps_its_level_and_sees_moved_rows_and_swapped_labels() {
        let mut rng = seeded_rng(1);
        let mut sample = |moved: f64, swapped: bool| {
            let mut batch = Batch::new(3);
            for x in (0..100).map(|_| rng.random::<[f64; 3]>()) {
                batch
                    .push(&[x[0], x[1], x[2] + moved], usize::from((x[0] > 0.5) != swapped))
                    .unwrap();
            }
            batch
        };
        let rejections = [(0.0, false), (0.5, false), (0.0, true)].map(|(moved, swapped)| {
            let p_value = |_| {
                p_value_of_sameness(
                    &Shape::numeric(3),
                    [&sample(0.0, false), &sample(moved, swapped)],
                    5,
                )
                .unwrap()
            };
            (0..200).map(p_value).filter(|&p_value| p_value < 0.05).count()
        });
        assert!((3..=20).contains(&rejections[0]) && rejections[1..] == [200; 2], "{rejections:?}");
    }
}
