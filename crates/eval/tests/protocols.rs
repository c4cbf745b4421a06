//! The order of calls that each protocol makes, and the fairness of its baselines.

use std::sync::Mutex;

use baseline::{MajoritySettings, NoChangeSettings};
use eval::{Assumption, Evaluator, Holdout, Protocol, Span, Stamp, evaluate};
use stream::{
    Batch, Build, Classifier, Context, Example, Features, Prediction, Regression, Regressor,
    Result, Rows, Schema, Table,
};

/// Writes down each call. A row's one feature is its number, and so is its memo.
#[derive(Default)]
struct Spy {
    block: Option<usize>,
    calls: Mutex<Vec<String>>,
}

impl Spy {
    fn note(&self, call: String) -> Result<()> {
        self.calls.lock().unwrap().push(call);
        Ok(())
    }
}

impl Classifier for Spy {
    fn learn_one(&mut self, x: &[f64], _: usize) -> Result<()> {
        self.note(format!("L{}", x[0]))
    }

    fn learn_late(&mut self, x: &[f64], _: usize, memo: &[f64], age: u64) -> Result<()> {
        assert_eq!(memo, x);
        self.note(format!("L{}+{age}", x[0]))
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        out.begin(1)[0] = 1.0;
        out.memo_mut().push(x[0]);
        self.note(format!("p{}", x[0]))
    }

    fn observed_block(&self) -> Option<usize> {
        self.block
    }

    fn observe(&mut self, rows: Rows<'_>) -> Result<()> {
        self.note(
            format!("{:?}", rows.iter().map(|x| x[0] as u8).collect::<Vec<_>>()).replace(' ', ""),
        )
    }

    fn n_classes(&self) -> usize {
        0
    }

    fn memory_bytes(&self) -> usize {
        0
    }
}

fn table(labels: impl IntoIterator<Item = Option<usize>>) -> Table {
    let mut batch = Batch::new(1);
    labels
        .into_iter()
        .zip(0..)
        .for_each(|(label, row)| batch.push(&[f64::from(row)], label).unwrap());
    Table::new(Schema::numeric(1, 3), batch)
}

/// The calls made and the rows scored, which must be the same whole and row by row.
fn observe(protocol: Protocol, block: Option<usize>, table: &Table) -> (String, Vec<u64>) {
    let run = |slice: usize| {
        let mut spy = Spy { block, ..Spy::default() };
        let mut scored = Vec::new();
        let mut evaluator = Evaluator::new(&protocol, &spy, 1).unwrap();
        let mut report =
            |answer: eval::Answer<'_>| scored.extend(answer.outcome.map(|_| answer.row));
        let mut source = table.source();
        let mut rows = Batch::new(1);
        while stream::Source::read_into(&mut source, &mut rows, slice).unwrap() > 0 {
            evaluator.push(&mut spy, &rows, &mut report).unwrap();
            rows.clear();
        }
        let summary = evaluator.finish(&mut spy, &mut report).unwrap();
        assert_eq!((summary.rows, summary.scored), (table.batch.len() as u64, scored.len() as u64));
        (spy.calls.into_inner().unwrap().join(" "), scored)
    };
    assert_eq!(run(1), run(100));
    run(2)
}

#[test]
fn each_protocol_makes_its_calls_in_order() {
    let plain = Protocol::default;
    let five = table([Some(0); 5]);
    let holdout = Some(Holdout::new(2, 1));
    for (protocol, block, calls, scored) in [
        (plain().warmup(3), None, "p0 L0 p1 L1 p2 L2 p3 L3 p4 L4", vec![3, 4]),
        (plain().delay(2), None, "p0 p1 p2 L0+2 p3 L1+2 p4 L2+2", vec![0, 1, 2, 3, 4]),
        (
            plain().batch(Some(3)),
            None,
            "p0 p1 p2 L0+2 L1+1 L2+0 p3 p4 L3+1 L4+0",
            vec![0, 1, 2, 3, 4],
        ),
        (
            plain().delay(1).warmup(4),
            Some(2),
            "[0,1] p0 p1 L0+1 [2,3] p2 p3 L1+2 L2+1 [4] p4 L3+1",
            vec![4],
        ),
        (plain().holdout(holdout), None, "p0 L0+0 p1 L1+0 p2 p3 L3+0 p4 L4+0", vec![2]),
        (
            plain().holdout(holdout).warmup(1).batch(Some(9)),
            None,
            "p0 L0+0 p1 p2 L1+1 L2+0 p3 p4 L4+0",
            vec![3],
        ),
    ] {
        assert_eq!(observe(protocol, block, &five), (calls.to_owned(), scored));
    }
}

#[test]
fn an_unlabelled_row_is_predicted_and_neither_scored_nor_learned() {
    let rows = table([None, Some(0), None, None, Some(1)]);
    assert_eq!(
        observe(Protocol::default(), None, &rows),
        ("p0 p1 L1 p2 p3 p4 L4".to_owned(), vec![1, 4])
    );
    assert_eq!(observe(Protocol::default().delay(1), None, &rows).0, "p0 p1 p2 L1+1 p3 p4");
}

#[test]
fn labels_may_go_by_the_clock() {
    let hours = [1, 5, 23, 24, 20, 30, 72];
    let day = Span::Seconds(86_400);
    for (protocol, calls) in [
        (Protocol::default().batched_by(day), "p0 p1 p2 L0+2 L1+1 L2+0 p3 p4 p5 L3+2 L4+1 L5+0 p6"),
        (Protocol::default().delayed_by(day), "p0 p1 p2 p3 p4 L0+4 L1+3 p5 L2+3 L3+2 L4+1 L5+0 p6"),
        (
            Protocol::default().batched_by(day).delayed_by(Span::Seconds(7200)),
            "p0 p1 p2 L0+2 L1+1 p3 p4 p5 L2+3 L3+2 L4+1 L5+0 p6",
        ),
    ] {
        let mut spy = Spy::default();
        let mut evaluator = Evaluator::new(&protocol, &spy, 1).unwrap();
        for (hour, row) in hours.into_iter().zip(0..) {
            let stamp = Stamp::new(None, Some(3600 * hour));
            evaluator.add([f64::from(row)][..].into(), Some(0), stamp).unwrap();
        }
        assert_eq!(evaluator.finish(&mut spy, |_| {}).unwrap().out_of_order, 1);
        assert_eq!(spy.calls.into_inner().unwrap().join(" "), calls);
    }
}

#[test]
fn a_reported_label_is_learned_when_its_wait_ends_like_the_assumed_ones() {
    let mut spy = Spy::default();
    let mut evaluator = Evaluator::new(&Protocol::default(), &spy, 1).unwrap();
    evaluator.assume(Assumption::new(0, Span::Rows(2))).unwrap();
    let mut truths = Vec::new();
    let rows = [("a", 0), ("b", 1), ("b", -1), ("c", 2), ("d", 3), ("a", -1), ("e", 4), ("b", -1)];
    for (id, row) in rows {
        let label = (row < 0).then_some(1);
        let arrival = evaluator.arrival(id, label.is_some(), label.is_none());
        let x = [f64::from(row)];
        let report = |answer: eval::Answer<'_>| truths.extend(answer.outcome.map(|it| it.truth));
        let row = (x[..].into(), label, Stamp::default());
        evaluator.push_identified(&mut spy, (id, arrival), row, report).unwrap();
    }
    assert_eq!(spy.calls.into_inner().unwrap().join(" "), "p0 p1 p2 L0+2 p3 L1+2 p4");
    assert_eq!(truths, [0, 1]);
    let late = evaluator.late_labels();
    assert_eq!(
        [late.matched, late.assumed, late.too_late, late.repeated, late.pending],
        [1, 1, 1, 1, 3]
    );
}

#[test]
fn rows_before_any_label_are_counted_apart() {
    let rows = table([Some(0); 10]);
    let mut model = MajoritySettings::default().build(&Context::new(&rows.schema)).unwrap();
    let summary = evaluate(&mut model, rows.source(), &Protocol::default().delay(3)).unwrap();
    assert_eq!((summary.unanswered, summary.scored), (4, 6));
    assert_eq!([summary.scores.accuracy(), summary.scores.majority_accuracy()], [Some(1.0); 2]);
    // A model that has an opinion has learned from labels elsewhere.
    let again = evaluate(&mut model, rows.source(), &Protocol::default().delay(3)).unwrap();
    assert_eq!((again.unanswered, again.scored), (0, 10));
}

#[test]
fn the_baselines_know_exactly_what_a_model_could() {
    let rows = table((0..20_000_usize).map(|row| (row % 11 > 0).then_some(row.isqrt() % 3)));
    let plain = Protocol::default;
    let holdout = plain().holdout(Some(Holdout::new(40, 15))).delay(3).warmup(10);
    for protocol in [plain(), plain().delay(50), plain().batch(Some(70)), holdout] {
        let context = Context::new(&rows.schema);
        let mut no_change = NoChangeSettings::default().build(&context).unwrap();
        let scores = evaluate(&mut no_change, rows.source(), &protocol).unwrap().scores;
        assert_eq!((scores.accuracy(), scores.kappa_t()), (scores.no_change_accuracy(), Some(0.0)));
        let mut majority = MajoritySettings::default().build(&context).unwrap();
        let scores = evaluate(&mut majority, rows.source(), &protocol).unwrap().scores;
        assert_eq!(scores.accuracy(), scores.majority_accuracy());
    }
}

#[test]
fn empty_batches_and_phases_are_refused() {
    let empty_test = Protocol::default().holdout(Some(Holdout::new(5, 0)));
    for protocol in [Protocol::default().batch(Some(0)), empty_test] {
        assert!(Evaluator::new(&protocol, &Spy::default(), 1).is_err());
    }
}

/// Expects the number that it learned last.
struct Last(f64);

impl Regressor for Last {
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()> {
        self.0 = example.target;
        Ok(())
    }

    fn predict_into(&self, _: Features<'_>, out: &mut Prediction) -> Result<()> {
        out.set_number(Some(self.0));
        Ok(())
    }

    fn check_row(&self, _: &[f64]) -> Result<()> {
        Ok(())
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
    }
}

#[test]
fn a_number_is_held_back_as_a_class_is() {
    for (delay, errors) in [(0, [1.5, 2.5, 5.0, 7.0]), (1, [1.5, 4.0, 7.5, 12.0])] {
        let mut model = Last(0.0);
        let protocol = Protocol::default().delay(delay);
        let mut evaluator = Evaluator::<Regression>::for_task(&protocol, &model, 1).unwrap();
        for target in [1.5, 4.0, 9.0, 16.0] {
            evaluator.add([0.0][..].into(), Some(target), Stamp::default()).unwrap();
        }
        let mut found = Vec::new();
        evaluator.finish(&mut model, |answer| found.extend(answer.outcome)).unwrap();
        assert!(found.iter().map(|outcome| outcome.error()).eq(errors), "{found:?}");
    }
}
