//! The `--task` flag, and finding the task where that is not given.

use std::path::Path;

use anyhow::{Result, bail};
use clap::Args;
use driftlearn::columns::{Fault, Layout, TargetKind, TargetSurvey};
use driftlearn::sources::{Input, ReadError, ReadOptions};
use driftlearn::stream::{Regressing, TaskKind};
use driftlearn::{AnySession, ModelSpec};

use crate::exit::{Usage, tell};
use crate::input::read_beforehand;

#[derive(Args, Clone, Copy)]
pub struct Tasking {
    /// Whether the label is a class, `classify`, or a number, `regress` [default: found from its values]
    #[arg(long, value_name = "TASK")]
    pub task: Option<TaskKind>,
}

/// What an input shows of its labels.
#[derive(Default)]
pub struct Labels {
    input: String,
    survey: TargetSurvey,
    /// Whether the header or --nominal says that they are categories.
    are_declared: bool,
}

/// The label's name, which is the stream's if that has begun.
fn target_of(input: &Input<'_>, known: Option<&Layout>) -> Option<String> {
    let new = || Layout::new(input.header(), &input.options().columns()).ok();
    known.cloned().or_else(new).map(|layout| layout.schema().target.clone())
}

impl Labels {
    pub fn are_quantities(&self) -> bool {
        !self.are_declared && self.survey.kind() == TargetKind::Quantities
    }

    /// By the first rows of an input that can be read only once.
    pub fn of_pipe(input: &Input<'_>, known: Option<&Layout>) -> Self {
        let Some(target) = target_of(input, known) else { return Self::default() };
        Self {
            input: input.name().to_owned(),
            survey: input.survey_first_labels(&target),
            are_declared: input.declares_classes(&target),
        }
    }

    /// By as much of a file as it takes. What is wrong with the file is left for the reading that counts.
    pub fn of_file(path: &Path, options: &ReadOptions, known: Option<&Layout>) -> Self {
        let read = |input: Input<'_>| {
            let first = Self::of_pipe(&input, known);
            let Some(target) = target_of(&input, known) else { return Ok(first) };
            Ok(Self { survey: input.survey_labels(&target), ..first })
        };
        read_beforehand(path, options, known, read).unwrap_or_default()
    }
}

/// A task, and how sure it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// The user has said so, or the labels are numbers.
    Settled(TaskKind),
    /// The models, the flags or the checkpoint call for classes.
    Classes,
    /// The labels so far look like classes, and later ones may not.
    Guess,
}

impl Choice {
    pub fn task(self) -> TaskKind {
        if let Self::Settled(task) = self { task } else { TaskKind::Classify }
    }

    /// The layout of a stream that starts with this input.
    pub fn new_layout(self, input: &Input<'_>) -> Result<Layout, ReadError> {
        if let Self::Settled(task) = self { input.new_layout_for(task) } else { input.new_layout() }
    }

    /// Says that classes which were only guessed could be quantities, if they could.
    pub fn remark_on(self, layout: &Layout) {
        let schema = layout.schema();
        if !matches!(self, Self::Settled(_))
            && TargetSurvey::of_classes(&schema.classes).may_be_quantities()
        {
            let count = schema.classes.len();
            let target = &schema.target;
            let cause = format!("the {count} whole numbers in `{target}` were taken for classes");
            tell("note", &format!("{cause}; if they are quantities, use --task regress"));
        }
    }
}

/// Fails unless all the models can do the task.
pub fn check_models(specs: &[ModelSpec], task: TaskKind) -> Result<()> {
    let checked = specs.iter().try_for_each(|spec| spec.check_task(task));
    checked.map_err(|refusal| Usage(refusal.to_string()).into())
}

impl Tasking {
    /// `seeks_classes` says whether other flags are about classes. The labels are only read if need be.
    pub fn choose(
        self,
        specs: &[ModelSpec],
        seeks_classes: bool,
        labels: impl FnOnce() -> Result<Labels>,
    ) -> Result<Choice> {
        let cannot_classify = check_models(specs, TaskKind::Classify).is_err();
        if let Some(task) = self.task.or(cannot_classify.then_some(TaskKind::Regress)) {
            check_models(specs, task)?;
            return Ok(Choice::Settled(task));
        }
        let Labels { input, survey, are_declared } = labels()?;
        if are_declared {
            return Ok(Choice::Classes);
        }
        let regressing = check_models(specs, TaskKind::Regress);
        let is_free = regressing.is_ok() && !seeks_classes;
        match survey.kind() {
            TargetKind::Quantities if is_free => Ok(Choice::Settled(TaskKind::Regress)),
            TargetKind::Quantities if !survey.has_few_values() => match regressing {
                Err(refusal) => bail!(Usage(format!(
                    "{input}: the labels are quantities, and {refusal}. If they are classes, add --task classify"
                ))),
                Ok(()) => Ok(Choice::Settled(TaskKind::Regress)),
            },
            TargetKind::Unclear if is_free => {
                Err(survey.question().in_input(&input).fault(Fault::Options).into())
            }
            _ if is_free => Ok(Choice::Guess),
            _ => Ok(Choice::Classes),
        }
    }
}

/// A checkpoint whose rows have had no labels so far gets its task now.
pub fn settled(stored: AnySession, choice: Choice) -> Result<AnySession> {
    Ok(match (stored, choice) {
        (AnySession::Classes(open), Choice::Settled(task)) if open.is_task_open() => {
            let spec = open.spec().clone();
            match task {
                TaskKind::Classify => AnySession::Classes(open.settle_task(spec)?),
                TaskKind::Regress => AnySession::Numbers(open.settle_task(Regressing(spec))?),
            }
        }
        (stored, _) => stored,
    })
}
