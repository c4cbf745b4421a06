//! The optimisers on standard problems, and on bad input.

use std::f64::consts::TAU;

use qiea::{Binary, Error, Individual, Mixed, Optimiser, Search, Space};

fn space(bits: usize, reals: usize, bound: f64) -> Space {
    let mut space = Space::new();
    space.add_bits(bits, None).and(space.add_reals(reals, -bound..=bound, None)).unwrap();
    space
}

fn median(optimiser: impl Optimiser, space: &Space, loss: fn(Individual<'_>) -> f64) -> f64 {
    let run = |seed| optimiser.start(space, &[], 5000, seed).unwrap().minimise(loss).unwrap().1;
    let mut losses: Vec<f64> = (0..20).map(run).collect();
    losses.sort_by(f64::total_cmp);
    losses[9].midpoint(losses[10])
}

fn sphere(x: Individual<'_>) -> f64 {
    x.reals.iter().map(|x| x * x).sum()
}

#[test]
fn reals_reach_the_reference_figures() {
    let rastrigin =
        |x: Individual<'_>| x.reals.iter().map(|x| 10.0 + x * x - 10.0 * (TAU * x).cos()).sum();
    let rosenbrock = |x: Individual<'_>| {
        x.reals
            .windows(2)
            .map(|x| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2))
            .sum()
    };
    assert!(median(Mixed::default(), &space(0, 10, 5.12), sphere) < 1e-9);
    assert!(median(Mixed::default(), &space(0, 10, 5.12), rastrigin) < 15.0);
    assert!(median(Mixed::default(), &space(0, 10, 2.048), rosenbrock) < 10.0);
}

#[test]
fn bits_and_reals_are_solved_together() {
    let loss = |x: Individual<'_>| {
        sphere(x) + (0..10).filter(|&j| x.bits[j] != (j % 2 == 1)).count() as f64
    };
    assert!(median(Mixed::default(), &space(10, 10, 5.12), loss) < 1e-9);
}

#[test]
fn the_knapsack_is_packed_well() {
    let loss = |x: Individual<'_>| {
        let (mut room, mut profit) = (303.125, 0.0);
        for item in (0..100).filter(|&item| x.bits[item]) {
            let weight = (1 + 7 * item % 10) as f64 + (item / 10) as f64 / 8.0;
            if weight <= room {
                (room, profit) = (room - weight, profit + weight + 5.0);
            }
        }
        -profit
    };
    assert!(median(Binary::default(), &space(100, 0, 0.0), loss) < -615.0);
    assert!(median(Mixed::default(), &space(100, 0, 0.0), loss) < -615.0);
}

#[test]
fn a_search_is_seeded_stays_in_bounds_and_keeps_its_budget() {
    let space = space(3, 4, 1.0);
    let trace = |seed| {
        let mut seen = Vec::new();
        let loss = |x: Individual<'_>| {
            space.check(x).unwrap();
            seen.push(x.reals[0]);
            -sphere(x)
        };
        Mixed::default().start(&space, &[], 109, seed).unwrap().minimise(loss).unwrap();
        seen
    };
    assert_eq!((trace(1).len(), trace(1) == trace(1), trace(1) == trace(2)), (100, true, false));
}

#[test]
fn a_start_is_never_lost_and_a_gated_gene_rests() {
    let mut space = space(1, 1, 1.0);
    space.add_reals(1, 0.0..=1.0, Some(0)).unwrap();
    let start = Individual::new(&[false], &[0.0, 0.25]);
    let mut search = Mixed::default().population(1).start(&space, &[start], 500, 1).unwrap();
    let loss = |x: Individual<'_>| {
        assert!(x.bits[0] || x.reals[1] == 0.25);
        x.reals[0].abs() + f64::from(x.bits[0])
    };
    assert_eq!(search.minimise(loss).unwrap(), (start, 0.0));
}

#[test]
fn nan_loses_and_does_not_spoil_the_run() {
    let holed = |x: Individual<'_>| if x.reals[0] < -0.1 { -f64::NAN } else { sphere(x) };
    assert!(median(Mixed::default(), &space(0, 5, 5.0), holed) < 1e-9);
    let holed = |x: Individual<'_>| {
        if x.bits[0] { f64::NAN } else { x.bits.iter().map(|&on| f64::from(on)).sum() }
    };
    assert_eq!(median(Binary::default(), &space(20, 0, 0.0), holed), 0.0);
    assert_eq!(median(Mixed::default(), &space(0, 1, 1.0), |_| f64::NAN), f64::INFINITY);
}

#[test]
fn bad_input_is_a_typed_error() {
    fn refuses<T>(result: qiea::Result<T>, what: &str) {
        assert!(
            matches!(result, Err(Error::InvalidSetting { name, .. }) if name == what),
            "{what}"
        );
    }
    let mut space = space(0, 1, 1.0);
    let (low, high) = (0.0, 1.0);
    refuses(space.add_reals(1, high..=low, None), "upper bound");
    refuses(space.add_reals(1, low..=f64::INFINITY, None), "upper bound");
    refuses(space.add_reals(1, f64::NAN..=high, None), "lower bound");
    refuses(space.add_bits(1, Some(0)), "gate");
    refuses(Mixed::default().start(&space, &[], 0, 1), "evaluations");
    refuses(Mixed::default().population(0).start(&space, &[], 10, 1), "population");
    refuses(Binary::default().start(&space, &[], 10, 1), "reals");
    refuses(Mixed::default().start(&space, &[Individual::default()], 10, 1), "genes");
    refuses(Mixed::default().start(&space, &[Individual::new(&[], &[2.0])], 10, 1), "gene");
    let mut search = Mixed::default().start(&space, &[], 10, 1).unwrap();
    refuses(search.tell(&[0.0]), "number of losses");
    search.tell(&[0.0; 10]).unwrap();
    refuses(search.tell(&[0.0; 10]), "number of losses");
}
