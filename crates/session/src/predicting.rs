//! A run that only answers.

use sources::Input;

use crate::asking::Place;
use crate::error::Result;
use crate::run::{Ending, Event, Run};
use crate::running::Running;
use crate::state::{Session, Spec};

impl Run {
    /// Writes the answer for every row of an input, whose labels are not read. The model learns nothing new,
    /// and nothing is saved; the session only takes in the input's header and options.
    ///
    /// Fails on a bad row, an output that cannot be written, or an input that does not fit the columns.
    pub fn predict<'a, B: Spec>(
        mut self,
        session: &mut Session<B>,
        input: &mut impl AsMut<Input<'a>>,
        mut tell: impl FnMut(Event<'_>),
    ) -> Result<Ending> {
        self.check_task(session.task())?;
        let input = input.as_mut();
        let mut intake = self.intake.take().map_or_else(|| session.open_input(input), Ok)?;
        session.learn_reported()?;
        let mut running = Running { run: self, recorder: None, tell: &mut tell };
        let mut answer_all = || loop {
            let block = (session.next_block_rows(), intake.taken());
            let ending =
                running.take_block(input, &mut intake, block, |intake, records, sink| {
                    session.predict_text(intake, records, Place::Apart, sink)
                })?;
            (running.tell)(Event::Progress(intake.taken()));
            if let Some(ending) = ending {
                return session.check_screening(&intake, 1).map(|()| ending);
            }
        };
        let ending = answer_all();
        running.end(ending)
    }
}
