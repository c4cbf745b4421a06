//! DetectA and its tests: worked examples, and alarm rates on simulated blocks.

use approx::assert_abs_diff_eq;
use drift::{DetectA, TwoSample};
use rand::RngExt;
use rand_distr::{StandardNormal, StudentT};
use spread::Covariance;
use stream::{Batch, Rng, Rows, seeded_rng};

fn sample(points: &[[f64; 2]], extend: fn([f64; 2]) -> Vec<f64>) -> Covariance {
    let values: Vec<f64> = points.iter().flat_map(|&point| extend(point)).collect();
    Rows::new(&values, values.len() / points.len()).unwrap().into()
}

fn worked(extend: fn([f64; 2]) -> Vec<f64>) -> TwoSample {
    let first = [[1.0, 2.0], [2.0, 1.0], [3.0, 4.0], [4.0, 3.0], [5.0, 6.0], [3.0, 2.0]];
    let second =
        [[4.0, 1.0], [6.0, 5.0], [5.0, 0.0], [9.0, 2.0], [7.0, 6.0], [8.0, 1.0], [3.0, 6.0]];
    TwoSample::test(&sample(&first, extend), &sample(&second, extend)).unwrap()
}

#[test]
fn the_tests_match_the_worked_example_whatever_columns_repeat() {
    for tests in [worked(Vec::from), worked(|[a, b]| vec![a, b, 7.1, a + b])] {
        let found = [tests.means.unwrap(), tests.covariances.unwrap()]
            .map(|test| [test.statistic, test.p_value]);
        assert_abs_diff_eq!(
            found.as_flattened(),
            &[8.480769, 0.057403, 6.648892, 0.149507][..],
            epsilon = 1e-5
        );
    }
    let alone = worked(|[a, _]| vec![a]).means.unwrap();
    assert_abs_diff_eq!([alone.statistic, alone.p_value][..], [8.417004, 0.014414], epsilon = 1e-5);
}

fn line(values: &[f64], labels: &[usize]) -> Batch {
    Batch::from_columns(values, labels).unwrap()
}

#[test]
fn the_proactive_test_matches_the_worked_example() {
    let reference = line(&[0.0, 1.0, 2.0, 10.0, 11.0, 12.0], &[0, 0, 0, 1, 1, 1]);
    let rows = Rows::new(&[5.0, 6.0, 7.0, 15.0, 16.0, 17.0], 1).unwrap();
    let sight = DetectA::default().proactive(&reference, rows).unwrap().unwrap();
    assert!(sight.verdict.alarm && sight.guesses == reference.labels());
    assert_abs_diff_eq!(sight.verdict.p_value, 2.0 * 0.003602, epsilon = 1e-5);
    let mut moved = Vec::new();
    for x in rows.iter() {
        sight.shift.undo(x, &mut moved).unwrap();
        assert_abs_diff_eq!(moved[0], x[0] - 5.0, epsilon = 1e-12);
    }
}

#[test]
fn tiny_constant_and_new_classes_are_ordinary_input() {
    let alarm = |a: &Batch, b: &Batch| DetectA::default().reactive(a, b).unwrap().alarm;
    let sevens = line(&[7.0; 5], &[0; 5]);
    assert!(!alarm(&sevens, &sevens) && !alarm(&sevens, &Batch::new(1)));
    assert!(
        alarm(&sevens, &line(&[8.0; 3], &[0; 3])) && !alarm(&sevens, &line(&[8.0; 2], &[0; 2]))
    );
    assert!(
        alarm(&sevens, &line(&[7.0; 5], &[3; 5])) && !alarm(&sevens, &line(&[7.0; 4], &[3; 4]))
    );
    assert!(DetectA::default().proactive(&sevens, sevens.rows()).unwrap().is_none());
    for bad in [line(&[f64::NAN], &[0]), Batch::new(2)] {
        assert!(DetectA::default().reactive(&sevens, &bad).is_err());
    }
}

#[derive(Clone, Copy)]
struct Blocks {
    rows: usize,
    features: usize,
    share: f64,
    apart: f64,
    heavy_tails: bool,
    redundant: bool,
    /// What happens to class 1 in the second block: the mean of a feature moves, and the spread grows.
    change: (f64, f64),
    swapped: bool,
    vanishes: bool,
}

const BASE: Blocks = Blocks {
    rows: 200,
    features: 5,
    share: 0.5,
    apart: 6.0,
    heavy_tails: false,
    redundant: false,
    change: (0.0, 1.0),
    swapped: false,
    vanishes: false,
};

impl Blocks {
    fn draw(self, rng: &mut Rng, second: bool) -> Batch {
        let mut block = Batch::new(self.features + 2 * usize::from(self.redundant));
        for _ in 0..self.rows {
            let class = rng.random_bool(self.share) && !(second && self.vanishes);
            let (moved, spread) = if class && second { self.change } else { (0.0, 1.0) };
            let mut noise = || match self.heavy_tails {
                true => rng.sample(StudentT::new(5.0).unwrap()),
                false => rng.sample::<f64, _>(StandardNormal),
            };
            let mut x = Vec::from_iter((0..self.features).map(|_| spread * noise()));
            x[0] += self.apart * f64::from(class);
            x[1] += moved;
            x.extend([7.1, x[0] + x[1]].into_iter().filter(|_| self.redundant));
            block.push(&x, usize::from(class != (second && self.swapped))).unwrap();
        }
        block
    }

    /// The reactive and the proactive alarms in 400 pairs, in %.
    fn rates(self, detector: &DetectA) -> [f64; 2] {
        let mut rng = seeded_rng(1);
        let mut rates = [0.0; 2];
        for _ in 0..400 {
            let first = self.draw(&mut rng, false);
            let second = self.draw(&mut rng, true);
            let sight = detector.proactive(&first, second.rows()).unwrap();
            rates[0] += 0.25 * f64::from(detector.reactive(&first, &second).unwrap().alarm);
            rates[1] += 0.25 * f64::from(sight.is_some_and(|sight| sight.verdict.alarm));
        }
        rates
    }
}

#[test]
fn alarm_rates_agree_with_the_reference() {
    let cases = [
        (BASE, [7.0, 8.0]),
        (Blocks { redundant: true, ..BASE }, [3.0, 4.0]),
        (Blocks { rows: 30, ..BASE }, [4.0, 20.0]),
        (Blocks { features: 20, ..BASE }, [7.0, 31.0]),
        (Blocks { share: 0.02, ..BASE }, [7.0, 16.0]),
        (Blocks { heavy_tails: true, ..BASE }, [40.0, 43.0]),
        (Blocks { apart: 2.0, ..BASE }, [6.0, 0.0]),
        (Blocks { change: (0.5, 1.0), ..BASE }, [59.0, 70.0]),
        (Blocks { change: (1.0, 1.0), ..BASE }, [100.0, 100.0]),
        (Blocks { change: (1.0, 1.0), redundant: true, ..BASE }, [100.0, 100.0]),
        (Blocks { change: (1.0, 1.0), rows: 30, ..BASE }, [28.0, 47.0]),
        (Blocks { change: (0.0, 1.5), ..BASE }, [100.0, 100.0]),
        (Blocks { swapped: true, ..BASE }, [100.0, 9.0]),
        (Blocks { vanishes: true, ..BASE }, [6.0, 59.0]),
    ];
    // Three standard errors of the difference between two such simulations.
    let agree = |found: f64, expected: f64| {
        let share = found.midpoint(expected) / 100.0;
        (found - expected).abs() <= 300.0 * (2.0 * share * (1.0 - share) / 400.0).sqrt() + 0.5
    };
    let misses = cases.iter().enumerate().filter_map(|(case, (blocks, expected))| {
        let found = blocks.rates(&DetectA::default());
        (!agree(found[0], expected[0]) || !agree(found[1], expected[1])).then_some((case, found))
    });
    assert_eq!(misses.collect::<Vec<_>>(), []);
    let unguarded = Blocks { apart: 2.0, ..BASE }.rates(&DetectA::default().trust(0.0))[1];
    assert!(agree(unguarded, 82.0), "{unguarded}");
}
