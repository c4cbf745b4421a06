//! What a session warns of once in each input.

use columns::Notice;
use stream::Learner;

use crate::intake::{Intake, Matter, Sink};
use crate::state::{Session, Spec};

impl<B: Spec> Session<B> {
    /// Warns if the row that has just been encoded lacks its weight, or has one in vain.
    #[inline]
    pub(crate) fn review_weight(
        &self,
        intake: &mut Intake,
        line: u64,
        sink: &mut impl Sink<B::Task>,
    ) {
        let matter = match intake.row.weight() {
            None if self.layout.weight().is_some() => Matter::NoWeight,
            None | Some(0.0 | 1.0) => return,
            Some(_) if self.model.weighs_rows() => return,
            Some(_) => Matter::UnusedWeight,
        };
        self.warn_once(matter, intake, line, sink);
    }

    #[cold]
    pub(crate) fn warn_once(
        &self,
        matter: Matter,
        intake: &mut Intake,
        line: u64,
        sink: &mut impl Sink<B::Task>,
    ) {
        if intake.warned.contains(&matter) {
            return;
        }
        intake.warned.push(matter);
        let notice = match matter {
            Matter::Expiry => self.expiry(),
            Matter::Disorder => Notice::new(
                "this row's time is before an earlier row's; such rows count as coming at the latest time so far",
            ),
            Matter::UnknownKey => {
                Notice::new("no model has this row's key; such rows get no answer")
            }
            Matter::NoWeight => Notice::new("this row has no weight; such rows count as 1"),
            Matter::UnusedWeight => Notice::new(format!(
                "{}, so only the scores use them; it learns each row once, unless its weight is 0",
                self.unweighted()
            )),
        };
        sink.warn(notice.in_input(intake.binding.input()).at_line(line));
    }

    fn expiry(&self) -> Notice {
        if self.evaluator.assumption().is_some() {
            let cause = "the rows that wait take all of 256 MiB, so the oldest end their wait early, and may miss their reports";
            return Notice::new(cause).advising("shorten", "after", "");
        }
        let most = self.protocol().max_pending as u64;
        let held = if self.key_column().is_some() { most } else { self.late_labels().pending };
        let cause = format!(
            "no more than {held} rows can wait for their labels, so the oldest expire from here on, and will not be learned"
        );
        if held < most {
            return Notice::new(format!("{cause}; their values take all of 256 MiB"));
        }
        Notice::new(cause).advising("to keep more, raise", "max-pending", "")
    }
}
