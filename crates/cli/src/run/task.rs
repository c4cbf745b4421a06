//! A run's task: its checkpoint's, or else the one that its flags and labels call for.

use anyhow::{Result, bail};
use driftlearn::AnySession;
use driftlearn::columns::{Layout, TargetKind, TargetSurvey};
use driftlearn::session::Policy;
use driftlearn::stream::TaskKind;

use super::Run;
use crate::exit::Usage;
use crate::input::{Opened, is_pipe};
use crate::task::{Choice, Labels};

impl Run {
    /// A pipe has to be opened to see its labels, and is then put into `pipe`.
    pub(super) fn choose_task(
        &self,
        stored: Option<&AnySession>,
        pipe: &mut Option<Opened>,
    ) -> Result<Choice> {
        let (spec, known) = match stored {
            None => (self.modelling.spec()?, None),
            Some(AnySession::Classes(open)) if open.is_task_open() => {
                (open.spec().clone(), Some(open.layout()))
            }
            Some(AnySession::Classes(stored)) => {
                self.check_still_classes(stored.layout(), pipe)?;
                return Ok(Choice::Settled(TaskKind::Classify));
            }
            Some(AnySession::Numbers(_)) => return Ok(Choice::Settled(TaskKind::Regress)),
        };
        let Policy { positive, flag, .. } = self.scoring.policy();
        let seeks_classes = positive.is_some()
            || flag.is_some()
            || self.probabilities
            || self.undersample.is_some();
        self.modelling.tasking.choose(&[spec], seeks_classes, || self.labels(known, pipe))
    }

    fn labels(&self, known: Option<&Layout>, pipe: &mut Option<Opened>) -> Result<Labels> {
        if !is_pipe(&self.data) {
            return Ok(Labels::of_file(&self.data, &self.read_options(), known));
        }
        Ok(Labels::of_pipe(&pipe.insert(self.open(known)?).0, known))
    }

    /// A first day of few whole numbers, or of nothing but zeros, looks like classes whatever they are.
    fn check_still_classes(&self, stored: &Layout, pipe: &mut Option<Opened>) -> Result<()> {
        let so_far = TargetSurvey::of_classes(&stored.schema().classes).kind();
        if self.modelling.tasking.task.is_none()
            && so_far == TargetKind::FewNumbers
            && self.labels(Some(stored), pipe)?.are_quantities()
        {
            bail!(Usage(format!(
                "the labels of {} look like quantities, and the checkpoint has taken earlier ones for classes; \
                 start another checkpoint with --task regress, or add --task classify to go on",
                self.data.display()
            )));
        }
        Ok(())
    }
}
