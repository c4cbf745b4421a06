//! Sessions whose records come from a program.

use baseline::NoChangeSettings;
use columns::{ColumnOptions, Header, Layout};
use eval::Protocol;
use session::{Records, Reply, Session, Sink};
use stream::Context;

type Echo = Session<NoChangeSettings>;

#[derive(Default)]
struct Answers(Vec<Vec<f64>>);

impl Sink for Answers {
    fn reply(&mut self, reply: Reply<'_>) {
        self.0.push(reply.answer.to_vec());
    }
}

fn start(protocol: &Protocol) -> Echo {
    let layout = Layout::empty(Some("y"));
    Session::new(NoChangeSettings::default(), &Context::numeric(0), layout, protocol).unwrap()
}

fn reloaded(session: &Echo) -> Echo {
    checkpoint::from_bytes(&checkpoint::to_bytes(session).unwrap()).unwrap()
}

fn process<const N: usize>(
    session: &mut Echo,
    options: &ColumnOptions,
    records: &[[(&str, &str); N]],
) -> session::Result<Vec<Vec<f64>>> {
    let mut intake = session.open(&Header::keyed("rows"), options)?;
    let mut answers = Answers::default();
    session.process(&mut intake, Records::from(records), &mut answers)?;
    Ok(answers.0)
}

#[test]
fn an_open_batch_and_a_note_are_stored() {
    let mut session = start(&Protocol::default().batch(Some(2)));
    let records = [[("x", "0.5"), ("y", "a")]; 3];
    let answers = process(&mut session, &ColumnOptions::default(), &records).unwrap();
    assert_eq!(answers, [[0.0; 0]; 2], "no opinion before the first batch is learned");
    session.set_note("mine", "kept");
    let mut session = reloaded(&session);
    let mut last = Answers::default();
    session.finish(&mut last).unwrap();
    assert_eq!(last.0, [[1.0]]);
    assert_eq!((reloaded(&session).rows_of_input(), session.note("mine")), (3, Some("kept")));
}

#[test]
fn a_held_row_meets_its_label_after_a_load() {
    let mut options = ColumnOptions::default();
    options.id = Some("id".into());
    let mut session = start(&Protocol::default());
    let rows = [[("id", "k"), ("x", "1.5"), ("y", "a")], [("id", "7"), ("x", "2.5"), ("y", "")]];
    process(&mut session, &options, &rows).unwrap();
    let mut session = reloaded(&session);
    let answers = process(&mut session, &options, &[[("id", "7.0"), ("y", "b")]]).unwrap();
    assert_eq!(answers, [[1.0]], "the answer that the row was given");
    assert_eq!((session.late_labels().matched, session.summary().scored), (1, 1));
}

#[test]
fn a_bad_row_leaves_no_trace_and_those_before_it_stay_learned() {
    let mut options = ColumnOptions::default();
    options.strict = true;
    let mut records = vec![[("y", "a"), ("x", "0.5")]; 100];
    records.push([("y", "new class"), ("x", "calm")]);
    let mut session = start(&Protocol::default());
    assert!(process(&mut session, &options, &records).is_err());
    assert_eq!(session.summary().rows, 100);
    assert_eq!(session.schema().classes, ["a"]);
}
