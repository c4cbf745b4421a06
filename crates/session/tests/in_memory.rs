//! Sessions whose rows come from a program.

use baseline::NoChangeSettings;
use eval::Protocol;
use session::{Error, Run, Session};
use sources::{ReadOptions, Reader};
use stream::{Batch, Context, Row, Rows, Schema, Source};

fn start(protocol: &Protocol) -> Session<NoChangeSettings> {
    let schema = Schema::numeric(2, 2);
    Session::new(NoChangeSettings::default(), &Context::new(&schema), schema.into(), protocol)
        .unwrap()
}

fn reloaded(session: &Session<NoChangeSettings>) -> Session<NoChangeSettings> {
    checkpoint::from_bytes(&checkpoint::to_bytes(session).unwrap()).unwrap()
}

#[test]
fn an_open_batch_and_a_note_are_stored() {
    let mut session = start(&Protocol::default().batch(Some(2)));
    let rows = Batch::from_rows(Rows::new(&[0.0; 6], 2).unwrap(), vec![Some(1); 3]).unwrap();
    let mut answers = Vec::new();
    session.push(&rows, |answer| answers.push(answer.probabilities.to_vec())).unwrap();
    session.set_note("mine", "kept");
    let mut session = reloaded(&session);
    session.finish(|answer| answers.push(answer.probabilities.to_vec())).unwrap();
    assert_eq!(answers, [vec![], vec![], vec![0.0, 1.0]]);
    assert_eq!((reloaded(&session).rows_of_input(), session.note("mine")), (3, Some("kept")));
}

#[test]
fn a_held_row_meets_its_label_after_a_load() {
    let mut session = start(&Protocol::default());
    session.push_identified("", Row::new(&[0.0; 2], Some(0))).unwrap();
    session.push_identified("a", Row::new(&[0.0; 2], None)).unwrap();
    let mut session = reloaded(&session);
    let answer = session.push_identified("a", Row::new(&[f64::NAN; 2], Some(1)));
    assert_eq!(answer.unwrap(), [1.0]);
    assert!(session.set_layout(Schema::numeric(2, 1).into()).is_err(), "class 1 needs a name");
    assert!(session.set_layout(Schema::numeric(3, 2).into()).is_err());
}

#[test]
fn a_file_need_not_have_the_spare_columns() {
    let mut session = start(&Protocol::default());
    let layout = session.layout().clone().with_names(session.schema().clone(), 1);
    session.set_layout(layout.unwrap()).unwrap();
    let open = || {
        let (text, options) = ("x1,class\n7,1\n".as_bytes(), ReadOptions::default());
        Reader::continuing(text, "file", &options, session.layout()).unwrap()
    };
    let (mut first, mut second) = (open(), open());
    assert_eq!(format!("{:?}", first.next_row().unwrap().unwrap().x), "[7.0, NaN]");
    Run::default().feed(&mut session, &mut second, |_| {}).unwrap();
    assert_eq!(session.summary().scored, 1);
}

#[test]
fn a_reader_that_numbers_the_classes_anew_is_refused() {
    let mut session = start(&Protocol::default());
    session.push_identified("", Row::new(&[0.0; 2], Some(1))).unwrap();
    let open =
        || Reader::new("x1,x2,class\n1,2,1\n".as_bytes(), "file", &Default::default()).unwrap();
    let fed = Run::default().feed(&mut session, &mut open(), |_| {});
    let predicted = Run::default().predict(session.model(), &mut open(), |_| {});
    assert!(matches!([fed, predicted], [Err(Error::OtherLayout), Err(Error::OtherLayout)]));
}
