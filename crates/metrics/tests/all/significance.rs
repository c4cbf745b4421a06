//! The tests of significance, against worked examples and SciPy's figures.

use approx::assert_relative_eq;
use metrics::{
    Friedman, Horizon, Outcome, Scorer, Tail, TestResult, blocked_t, holm, mcnemar, paired_t,
    wilcoxon,
};
use serde_json::Value;

#[test]
fn worked_pairs() {
    // Of 2^10 ways to toss ten coins, 1 + 10 have at most one head.
    assert_relative_eq!(mcnemar(9, 1, Tail::Exact).p_value, 22.0 / 1024.0, epsilon = 1e-12);
    let statistics = [Tail::Approximate, Tail::Corrected].map(|tail| mcnemar(9, 1, tail).statistic);
    assert_relative_eq!(statistics[..], [6.4, 4.9], epsilon = 1e-12);
    // With two degrees of freedom, p is 1 - t / √(2 + t²).
    assert_relative_eq!(
        paired_t(&[1.0, 2.0, 3.0]).unwrap().p_value,
        1.0 - (12.0_f64 / 14.0).sqrt(),
        epsilon = 1e-9
    );
    // Of 32 ways to sign five ranks, three have a sum of at most 2.
    let TestResult { statistic, p_value: p, .. } =
        wilcoxon(&[1.0, -2.0, 3.0, 0.0, 4.0, 5.0], Tail::Exact);
    assert_eq!([statistic, p], [2.0, 6.0 / 32.0]);
    assert_relative_eq!(
        holm(&[0.04, 0.01, 0.03, 0.6])[..],
        [0.09, 0.04, 0.09, 0.6],
        epsilon = 1e-12
    );
}

#[test]
fn no_evidence_is_no_difference() {
    for tail in [Tail::Exact, Tail::Approximate, Tail::Corrected] {
        assert_eq!(
            [
                mcnemar(0, 0, tail).p_value,
                mcnemar(4, 4, tail).p_value,
                wilcoxon(&[0.0], tail).p_value
            ],
            [1.0; 3]
        );
    }
    assert_eq!(
        [paired_t(&[0.0; 3]), paired_t(&[2.0; 3])].map(|test| test.unwrap().p_value),
        [1.0, 0.0]
    );
    assert_eq!(
        [paired_t(&[1.0]), paired_t(&[1.0, f64::NAN]), blocked_t(&[1.0, 2.0, 3.0], 0.0)],
        [None; 3]
    );
    assert_eq!(Friedman::of(&[[1.0; 3]; 4]).unwrap().test.p_value, 1.0);
    assert_eq!([Friedman::of(&[vec![1.0, 2.0], vec![1.0]]), Friedman::of(&[[1.0]])], [None, None]);
}

#[test]
fn blocks_that_resemble_each_other_count_for_less() {
    let sorted = [[3.0; 8], [0.0; 8]].concat();
    let mixed = [3.0, 0.0].repeat(8);
    let p = |differences: &[f64], variance| blocked_t(differences, variance).unwrap().p_value;
    // The mean is 1.5, and the variance 2.4 over eight blocks.
    assert_relative_eq!(
        blocked_t(&mixed, 0.0).unwrap().statistic,
        1.5 / 0.3_f64.sqrt(),
        epsilon = 1e-12
    );
    assert!(p(&mixed, 0.0) < 0.05 && p(&sorted, 0.0) > 0.1 && p(&mixed, 1.0) > 0.1);
    assert_eq!(p(&[[0.12; 8], [0.55; 8]].concat(), 0.0), 0.5_f64.powi(15));
}

#[test]
fn critical_differences_match_the_published_table() {
    // Demšar (2006), Table 5.
    for (models, level, quantile) in
        [(2, 0.05, 1.960), (4, 0.05, 2.569), (10, 0.05, 3.164), (5, 0.1, 2.459)]
    {
        let ranking = Friedman::of(&vec![Vec::from_iter((0..models).map(f64::from)); 14]).unwrap();
        let k = f64::from(models);
        let expected = quantile * (k * (k + 1.0) / 84.0).sqrt();
        assert_relative_eq!(
            ranking.critical_difference(level).unwrap(),
            expected,
            max_relative = 5e-4
        );
        assert_relative_eq!(
            [ranking.mean_ranks[0], ranking.test.statistic][..],
            [k, 14.0 * (k - 1.0)],
            epsilon = 1e-9
        );
    }
}

#[test]
fn the_g_mean_follows_a_window() {
    let mut scorer = Scorer::new(Horizon::Window(5)).unwrap();
    let found = [(1, 0), (0, 0), (0, 1), (0, 1), (0, 1), (1, 1)].map(|(truth, predicted)| {
        scorer.record(Outcome::new(truth, Some(predicted))).unwrap();
        scorer.scores().confusion().g_mean()
    });
    assert_eq!(found[4..], [Some(0.0), Some(0.5)]);
}

fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

fn assert_matches(found: TestResult, expected: &Value) {
    let expected = ["statistic", "p"].map(|key| expected[key].as_f64().unwrap());
    assert_relative_eq!([found.statistic, found.p_value][..], expected, max_relative = 1e-8);
}

#[test]
#[ignore = "needs third-party data"]
fn scipy() {
    let folder = std::env::var("DRIFTLEARN_REFERENCE").unwrap();
    let reference: Value =
        serde_json::from_slice(&std::fs::read(format!("{folder}/significance.json")).unwrap())
            .unwrap();
    let cases = |name: &str| reference[name].as_object().unwrap().values();
    for case in cases("mcnemar") {
        let [first, second] =
            ["only_a_right", "only_b_right"].map(|key| case[key].as_u64().unwrap());
        assert_relative_eq!(
            mcnemar(first, second, Tail::Exact).p_value,
            case["exact_p"].as_f64().unwrap(),
            max_relative = 1e-8
        );
        assert_matches(mcnemar(first, second, Tail::Approximate), &case["chi2"]);
        assert_matches(mcnemar(first, second, Tail::Corrected), &case["chi2_corrected"]);
    }
    for case in cases("paired") {
        let differences =
            Vec::from_iter(numbers(&case["a"]).iter().zip(numbers(&case["b"])).map(|(a, b)| a - b));
        let corrected = &case["wilcoxon_normal_corrected"];
        assert_matches(paired_t(&differences).unwrap(), &case["t_test"]);
        assert_matches(wilcoxon(&differences, Tail::Approximate), &case["wilcoxon_normal"]);
        assert_matches(wilcoxon(&differences, Tail::Corrected), corrected);
        assert_matches(
            wilcoxon(&differences, Tail::Exact),
            case.get("wilcoxon_exact").unwrap_or(corrected),
        );
    }
    for case in cases("friedman") {
        let found =
            Friedman::of(&Vec::from_iter(case["scores"].as_array().unwrap().iter().map(numbers)))
                .unwrap();
        assert_matches(found.test, case);
        assert_relative_eq!(found.mean_ranks[..], numbers(&case["average_ranks"]), epsilon = 1e-12);
    }
}

#[test]
fn holm_calls_no_undefined_test_significant() {
    assert_eq!(metrics::holm(&[0.001, f64::NAN]), [0.002, 1.0]);
}
