//! What a checkpoint holds.

use std::collections::BTreeMap;

use columns::Layout;
use eval::{Evaluator, LateLabels, Protocol, ScoredTask, Summary};
use explain::{Background, Importance};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use stream::{BuildLearner, Context, Explanation, Learner, Schema, Task, TaskKind, check_state};

use crate::asked::Asked;
use crate::keyed::keys::Keys;
use crate::keyed::residents::Members;
use crate::ledger::Ledger;
use crate::progress::Progress;
use crate::refitting::Refitting;
use crate::stored_task::TaskMark;
use crate::watching::{ValuesKept, Watching};

/// Settings for a learner whose task can be scored, as every [`Build`](stream::Build) and
/// [`Regressing`](stream::Regressing) is.
pub trait Spec: BuildLearner<Task: ScoredTask> + Sync {}

impl<B: BuildLearner<Task: ScoredTask> + Sync> Spec for B {}

stream::stored! {
    /// A model made from a `B`, with its columns, its scores, the labels on their way, the inputs that
    /// it has learned, and the position in the current one.
    #[serde(deny_unknown_fields)]
    pub struct Session<B: Spec> {
        #[serde(default, bound = "")]
        task: TaskMark<B::Task>,
        name: String,
        pub(crate) layout: Layout,
        #[serde(bound(
            serialize = "B: Serialize, B::Learner: Serialize",
            deserialize = "B: Deserialize<'de>, B::Learner: Deserialize<'de>"
        ))]
        pub(crate) model: Refitting<B>,
        #[serde(bound = "")]
        pub(crate) evaluator: Evaluator<B::Task>,
        /// The positive class, as it was named.
        #[serde(default)]
        pub(crate) positive: Option<String>,
        pub(crate) skipped: u64,
        pub(crate) progress: Progress,
        #[serde(default, bound = "")]
        pub(crate) ledger: Ledger<B::Task>,
        notes: BTreeMap<String, String>,
        #[serde(default)]
        pub(crate) watching: Option<Watching>,
        #[serde(default)]
        pub(crate) background: Background,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) keys: Option<Keys>,
    }
    transient {
        pub(crate) asked: Asked,
        pub(crate) importance: Option<Importance>,
        pub(crate) values: Option<ValuesKept>,
        pub(crate) members: Option<Members<Session<B>>>,
    }
}

impl<B: Spec> Session<B> {
    /// A model that has learned nothing, for records of this layout, which need have no columns yet. The
    /// context gives its seed, budget and threads. Fails on a bad setting or too small a budget.
    pub fn new(
        spec: B,
        context: &Context,
        mut layout: Layout,
        protocol: &Protocol,
    ) -> stream::Result<Self> {
        let model = Refitting::new(spec, context)?;
        layout.serve(context.budget(), model.takes_tokens());
        if B::Task::KIND != layout.task().unwrap_or_default() {
            layout.set_task(B::Task::KIND);
        }
        let mut session = Self {
            task: TaskMark::default(),
            name: String::new(),
            evaluator: Evaluator::for_task(protocol, &model, layout.schema().width())?,
            layout,
            model,
            positive: None,
            skipped: 0,
            progress: Progress::default(),
            ledger: Ledger::default(),
            notes: BTreeMap::new(),
            watching: None,
            background: Background::default(),
            asked: Asked::default(),
            importance: None,
            values: None,
            keys: None,
            members: None,
        };
        session.evaluator.set_threads(context.threads());
        session.update_wanted_features()?;
        session.update_positive();
        Ok(session)
    }

    /// Whether its rows have all come without labels, and nobody has said what those will be.
    pub fn is_task_open(&self) -> bool {
        let seeks_a_class = self.positive.is_some() || self.flagger().is_some();
        self.layout.task().is_none() && self.schema().classes.is_empty() && !seeks_a_class
    }

    /// Settles an [open](Self::is_task_open) task as that of `spec`, and keeps all else, such as the rows that
    /// wait for their labels. Fails if it is not open, and as [`new`](Self::new) does.
    pub fn settle_task<C: Spec>(self, spec: C) -> stream::Result<Session<C>> {
        check_state(self.is_task_open(), "the model has a task already")?;
        let context = Context::numeric(0).with_seed(self.seed()).with_budget(self.budget());
        let mut layout = self.layout;
        layout.set_task(C::Task::KIND);
        let mut keys = self.keys;
        if let Some(keys) = &mut keys {
            keys.blank_layout.set_task(C::Task::KIND);
        }
        Ok(Session {
            keys,
            name: self.name,
            skipped: self.skipped,
            progress: self.progress,
            notes: self.notes,
            watching: self.watching,
            background: self.background,
            ledger: for_another_task(&self.ledger)?,
            evaluator: for_another_task(&self.evaluator)?,
            ..Session::new(spec, &context, layout, self.evaluator.protocol())?
        })
    }

    /// What it predicts.
    pub fn task(&self) -> TaskKind {
        B::Task::KIND
    }

    /// Gives it a name for reports, such as its spec as the user wrote it.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Its name; empty unless it was [given one](Self::named).
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the model was made from.
    pub fn spec(&self) -> &B {
        &self.model.spec
    }

    /// The model's seed.
    pub fn seed(&self) -> u64 {
        self.model.seed
    }

    /// The memory budget in bytes, of the model and of the names and ids that its columns keep.
    pub fn budget(&self) -> usize {
        self.model.budget
    }

    /// How the stream's columns are read.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Every feature that the columns have given, with the categories and classes so far.
    pub fn schema(&self) -> &Schema {
        self.layout.schema()
    }

    /// The features that the [model](Self::model) takes, which may be fewer.
    pub fn model_schema(&self) -> Schema {
        let mut schema = self.schema().clone();
        let features = self.model.features.0.iter();
        schema.features = features.map(|feature| schema.feature(feature.position)).collect();
        schema
    }

    /// The columns of which the model sees nothing, though they have a kind.
    pub fn left_out(&self) -> Vec<&str> {
        self.layout.left_out(&self.model.features.0)
    }

    /// The model.
    pub fn model(&self) -> &B::Learner {
        &self.model.learner
    }

    /// The model's rules or weights in the names of the columns, if it can be put that way.
    pub fn explain(&self) -> Option<Explanation> {
        self.model().describe(&self.model_schema()).filter(|_| self.keys.is_none())
    }

    /// Whether the model's answers depend on how stale its newest label is.
    pub fn minds_age(&self) -> bool {
        self.model.uses_age()
    }

    /// The text that a program has stored under this key.
    pub fn note(&self, key: &str) -> Option<&str> {
        self.notes.get(key).map(String::as_str)
    }

    /// Stores a text with the session. Other programs pass it on untouched.
    pub fn set_note(&mut self, key: impl Into<String>, text: impl Into<String>) {
        self.notes.insert(key.into(), text.into());
    }

    /// Takes such a text out.
    pub fn take_note(&mut self, key: &str) -> Option<String> {
        self.notes.remove(key)
    }

    /// Sets the most threads that the model may use, which is not stored. Each key's model has one.
    pub fn set_threads(&mut self, threads: usize) {
        self.model.allow_threads(threads);
        self.evaluator.set_threads(threads);
    }

    /// Waits until no other thread is learning for the model. Only a program that forks needs to.
    pub fn wait_for_threads(&self) {
        self.model.wait_for_threads();
    }

    /// Keeps a [`Chronicle`](eval::Chronicle) of the rest of this input for the summary. It is not stored.
    pub fn keep_chronicle(&mut self) {
        self.evaluator.keep_chronicle(self.progress.lines);
    }

    /// Ends that, and gives what was kept.
    pub fn take_chronicle(&mut self) -> Option<eval::Chronicle> {
        self.evaluator.take_chronicle()
    }

    /// A good number of records to [process](Self::process) next.
    pub fn next_block_rows(&self) -> usize {
        self.evaluator.next_block_rows()
    }

    /// The protocol in force.
    pub fn protocol(&self) -> &Protocol {
        self.evaluator.protocol()
    }

    /// Whether each row is answered as it comes, and none waits for a batch to fill.
    pub fn answers_at_once(&self) -> bool {
        self.evaluator.answers_at_once()
    }

    /// The scores over all inputs.
    pub fn summary(&self) -> Summary<B::Task> {
        let mut summary = self.evaluator.summary(&self.model);
        summary.memory_bytes += self.layout.grown_bytes();
        if self.keys.is_some() {
            summary.memory_bytes = self.members.as_ref().map_or(0, Members::resident_bytes);
            summary.gauges.clear();
        }
        summary
    }

    /// What has become of the rows that came with an id.
    pub fn late_labels(&self) -> LateLabels {
        self.evaluator.late_labels()
    }

    /// The bad rows that were passed over in all inputs.
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    pub(crate) fn update_wanted_features(&mut self) -> stream::Result<()> {
        self.model.want(self.layout.wanted(), self.layout.needs_room())
    }

    fn restore(&mut self) -> stream::Result<()> {
        self.layout.serve(self.model.budget, self.model.takes_tokens());
        self.update_positive();
        let is_own_task = self.layout.task().unwrap_or_default() == self.task();
        check_state(is_own_task, "the model's task is not the columns'")?;
        let schema = self.layout.schema();
        let blank = vec![0.0; schema.width()];
        let mut answer = stream::Prediction::new();
        self.model.answer(blank[..].into(), &mut answer)?;
        let classes = schema.classes.len();
        let (targets, answers) = self.evaluator.waiting();
        let are_named = answers
            .chain([answer.probabilities()])
            .all(|one| B::Task::is_answer(one, classes))
            && targets.chain(self.model.kept_targets()).all(|one| B::Task::is_target(one, classes));
        check_state(are_named, "a class of the model has no name")?;
        let fits = self.model.positions().all(|position| position < schema.width());
        check_state(fits, "the model's features are not the columns'")?;
        let is_sound = self.skipped < u64::MAX / 2
            && self.progress.is_sound(self.evaluator.open_rows())
            && self.ledger.is_sound();
        check_state(is_sound, "the position in the input is impossible")
    }
}

/// Until there has been a label, the parts of a session are stored alike for every task.
fn for_another_task<V: DeserializeOwned>(part: &impl Serialize) -> stream::Result<V> {
    let converted = checkpoint::to_bytes(part).and_then(|bytes| checkpoint::from_bytes(&bytes));
    converted.map_err(|_| stream::Error::InvalidState("the model has had labels already"))
}

/// A copy has no [store of keys](Session::attach_keys).
impl<B: Spec + Clone> Clone for Session<B>
where
    B::Learner: Clone,
{
    fn clone(&self) -> Self {
        Self {
            task: self.task,
            name: self.name.clone(),
            layout: self.layout.clone(),
            model: self.model.clone(),
            evaluator: self.evaluator.clone(),
            positive: self.positive.clone(),
            skipped: self.skipped,
            progress: self.progress.clone(),
            ledger: self.ledger.clone(),
            notes: self.notes.clone(),
            watching: self.watching.clone(),
            background: self.background.clone(),
            asked: self.asked.clone(),
            importance: self.importance.clone(),
            values: self.values.clone(),
            keys: self.keys.clone(),
            members: None,
        }
    }
}

impl<B: Spec> std::fmt::Debug for Session<B> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Session").field("name", &self.name).finish_non_exhaustive()
    }
}
