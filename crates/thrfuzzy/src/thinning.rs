//! Dropping the weaker of two rules that say nearly the same.

use fuzzy::{Rule, TIE};
use metrics::{EntropyWeight, entropy};

/// The holoentropy of each pair of rules, with the features weighted by the whole pool's entropies.
fn distances(pool: &[(Rule, f64)], weight: EntropyWeight) -> Vec<f64> {
    let mut tested =
        Vec::from_iter(pool.iter().flat_map(|(rule, _)| &rule.conditions).map(|one| one.0));
    tested.sort_unstable();
    tested.dedup();
    let mut distances = vec![0.0; pool.len() * pool.len()];
    let mut column = Vec::new();
    let mut sorted = Vec::new();
    for feature in tested {
        column.clear();
        column.extend(pool.iter().map(|(Rule { conditions, .. }, _)| {
            conditions.binary_search_by_key(&feature, |one| one.0).ok().map(|at| conditions[at].1)
        }));
        sorted.clone_from(&column);
        let step = std::f64::consts::LN_2 * weight.of(entropy(&mut sorted));
        for (row, a) in distances.chunks_exact_mut(pool.len()).zip(&column) {
            row.iter_mut()
                .zip(&column)
                .for_each(|(distance, b)| *distance += if a == b { 0.0 } else { step });
        }
    }
    distances
}

/// Keeps `most` of the rules, each of which comes with its merit.
pub(crate) fn thin(pool: &mut Vec<(Rule, f64)>, most: usize, weight: EntropyWeight) {
    if pool.len() <= most {
        return;
    }
    let distances = distances(pool, weight);
    let mut living = Vec::from_iter(0..pool.len());
    while living.len() > most {
        let mut least = f64::INFINITY;
        let mut pair = [0, 1];
        for (first, &a) in living.iter().enumerate() {
            for (second, &b) in living.iter().enumerate().skip(first + 1) {
                if distances[a * pool.len() + b] < least - TIE {
                    (least, pair) = (distances[a * pool.len() + b], [first, second]);
                }
            }
        }
        let [first, second] = pair.map(|place| pool[living[place]].1);
        living.remove(pair[usize::from(first >= second - TIE)]);
    }
    let mut positions = 0..;
    pool.retain(|_| positions.next().is_some_and(|position| living.contains(&position)));
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn thinning_matches_the_worked_example() {
        let rule = |terms: &[u32], merit| {
            (Rule::new((0..).zip(terms.iter().copied()).collect(), 0, 0.0), merit)
        };
        let pool = vec![
            rule(&[0, 0, 2], 0.9),
            rule(&[0, 1, 2], 0.7),
            rule(&[1, 2, 2], 0.6),
            rule(&[0, 0], 0.8),
        ];
        let all = distances(&pool, EntropyWeight::Tanh);
        let expected = [0.154033, 0.493877, 0.339845, 0.493877, 0.493877, 0.833722];
        assert_abs_diff_eq!(
            [1, 2, 3, 6, 7, 11].map(|pair| all[pair])[..],
            expected,
            epsilon = 1e-6
        );
        for (most, merits) in [(3, &[0.9, 0.6, 0.8][..]), (2, &[0.9, 0.6])] {
            let mut pool = pool.clone();
            thin(&mut pool, most, EntropyWeight::Tanh);
            assert!(pool.iter().map(|rule| &rule.1).eq(merits));
        }
    }
}
