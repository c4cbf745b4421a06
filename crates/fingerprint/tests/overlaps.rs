//! Tables that share rows are found, and tables that only look alike are not.

use fingerprint::{Comparison, Fingerprint, Overlap, Prefix};
use rand::RngExt;
use rand::seq::SliceRandom;
use stream::seeded_rng;

fn print_of(rows: &[u64]) -> Fingerprint {
    let mut print = Fingerprint::default();
    rows.iter().for_each(|&row| print.add(row));
    print
}

fn overlaps(earlier: &[Fingerprint], rows: &[u64]) -> Vec<Overlap> {
    let mut comparison = Comparison::new(earlier);
    rows.iter().for_each(|&row| comparison.add(row));
    comparison.overlaps()
}

/// Rows that are drawn from so many different ones. A `skew` above 1 makes a few of them common.
fn table(rows: usize, different: u64, skew: i32, seed: u64) -> Vec<u64> {
    let mut rng = seeded_rng(seed);
    let kinds = (0..rows).map(|_| (rng.random::<f64>().powi(skew) * different as f64) as u64);
    kinds.map(|kind| seeded_rng(kind).random()).collect()
}

#[test]
fn a_rolling_export_is_found_and_measured_even_among_few_kinds_of_row() {
    for different in [27, 1000, u64::MAX] {
        let days = table(8000, different, 1, 1);
        let earlier = [print_of(&table(500, different, 1, 2)), print_of(&days[..7000])];
        let found = overlaps(&earlier, &days[1000..]);
        assert!(found.len() == 1 && found[0].table == 1, "{different}: {found:?}");
        assert!((5000..=7000).contains(&found[0].rows), "{different}: {found:?}");
    }
}

#[test]
fn either_end_a_slice_a_changed_row_and_another_order_are_found() {
    let rows = table(20_000, u64::MAX, 1, 3);
    let new_rows = table(3000, u64::MAX, 1, 4);
    let mut changed = rows.clone();
    changed[7] = 0;
    let mut shuffled = [&rows[10_000..], &new_rows].concat();
    shuffled.shuffle(&mut seeded_rng(5));
    let earlier = [print_of(&rows)];
    for (name, shared) in [
        ("the end", &rows[19_996..]),
        ("the start", &rows[..4]),
        ("a twentieth", &rows[5000..6000]),
        ("changed", &changed),
        ("half, shuffled", &shuffled),
    ] {
        assert_eq!(overlaps(&earlier, &[shared, &new_rows].concat()).len(), 1, "{name}");
    }
    let reversed = Vec::from_iter(rows[..8].iter().rev().copied());
    assert_eq!(overlaps(&[print_of(&rows[..8])], &reversed).len(), 1);
}

#[test]
fn days_that_are_drawn_apart_never_overlap_however_many_rows_they_share() {
    for different in [2, 12, 27, 300, 5000, 100_000] {
        for skew in [1, 8] {
            let day = |seed: u64| table([30, 300, 3000][seed as usize % 3], different, skew, seed);
            let mut earlier = Vec::new();
            for seed in 0..30 {
                assert_eq!(overlaps(&earlier, &day(seed)), [], "{different} {skew} {seed}");
                earlier.push(print_of(&day(seed)));
            }
        }
    }
}

#[test]
fn a_cycle_that_goes_on_is_no_overlap() {
    let cycle = table(97, u64::MAX, 1, 6).repeat(20);
    assert_eq!(overlaps(&[print_of(&cycle[..1000])], &cycle[1000..]), []);
}

#[test]
fn a_start_is_checked_at_powers_of_two_and_at_the_end() {
    let print = print_of(&[1, 2, 3, 4, 5, 6]);
    let contradicts = |rows: &[u64]| print.contradicts(print_of(rows).whole());
    assert!(!contradicts(&[1, 2, 3, 4]) && !contradicts(&[1, 2, 3, 4, 5, 6]));
    assert!(contradicts(&[2, 1]) && contradicts(&[1, 2, 3, 4, 5, 7]));
    assert!(!contradicts(&[9, 9, 9]) && !print.contradicts(Prefix::default()));
}
