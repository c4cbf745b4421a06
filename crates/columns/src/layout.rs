//! A stream's columns, and the features that they give.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use stream::{Context, Feature, FeatureKind, MAX_CLASSES, Schema, TaskKind, check_state};

use crate::column::{Column, Origin};
use crate::dictionary::Dictionary;
use crate::evidence::Kind;
use crate::feature::{Part, Slot, WantedFeature};
use crate::sightings::Sightings;
use crate::text::number;
use crate::text::spelling::Habits;

/// The share of a memory budget that names and ids may take is one in so many.
pub const BUDGET_PARTS: usize = 8;
/// About what a column takes, with its features and its place in the index.
pub(crate) const COLUMN_BYTES: usize = 700;

/// The choices that hold for a whole stream.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rules {
    /// Whether the label was given its name, and did not just get the usual one.
    pub(crate) label_is_named: bool,
    pub(crate) label_origin: Origin,
    /// Whether the label is a class or a number, if that has been settled. Until then it is a class.
    pub(crate) task: Option<TaskKind>,
    pub(crate) takes_new_columns: bool,
    /// Whether rows may get wider.
    pub(crate) adds_features: bool,
    pub(crate) absent_is_zero: bool,
    pub(crate) gives_tokens: bool,
    /// Further marks of a gap.
    pub(crate) missing: Vec<String>,
    /// The bytes that names and ids may take.
    pub(crate) room: usize,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            label_is_named: true,
            label_origin: Origin::Inferred,
            task: None,
            takes_new_columns: true,
            adds_features: true,
            absent_is_zero: false,
            gives_tokens: false,
            missing: Vec::new(),
            room: Context::DEFAULT_BUDGET / BUDGET_PARTS,
        }
    }
}

/// The short way for a column's usual cell, from which there is nothing more to learn about the column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shortcut {
    /// It goes at once to the feature at this position.
    PlainNumber(usize),
    KnownCategory(usize),
    /// It is encoded in full, and then only counted as a sighting.
    Id,
}

/// What follows from the columns, kept so that a row need not work it out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Caches {
    pub(crate) by_name: HashMap<Box<str>, usize>,
    pub(crate) classes: Dictionary,
    /// The row that has no cells.
    pub(crate) blank_row: Vec<f64>,
    pub(crate) shortcuts: Vec<Option<Shortcut>>,
    pub(crate) active_columns: usize,
    pub(crate) category_bytes: usize,
    /// The marks of a gap that are numbers.
    pub(crate) missing_numbers: Vec<f64>,
    /// Stands for any column that is not known.
    pub(crate) unknown_column: Column,
}

stream::stored! {
    /// Turns records into rows of features, and learns from them what each column holds.
    ///
    /// Features are only ever added, at the end of the row. A column whose kind turns out otherwise gets
    /// new ones, and [`wanted`](Self::wanted) says which of them all a model should have.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct Layout {
        pub(crate) schema: Schema,
        pub(crate) columns: Vec<Column>,
        pub(crate) id: Option<String>,
        #[serde(default)]
        pub(crate) weight: Option<String>,
        pub(crate) rules: Rules,
        /// Features that are kept for columns that have not appeared.
        pub(crate) spare: Vec<usize>,
        /// The column from which the intervals to other times are counted.
        #[serde(default)]
        pub(crate) clock: Option<usize>,
        /// The column that the user has named as the clock, by which labels and charts can go.
        #[serde(default)]
        pub(crate) named_clock: Option<usize>,
        #[serde(default)]
        pub(crate) habits: Habits,
        #[serde(default)]
        pub(crate) sightings: Sightings,
        /// The rows that it has learned from.
        #[serde(default)]
        pub(crate) rows: u64,
        /// The columns that came as keys, after the first row.
        #[serde(default)]
        pub(crate) late_keys: usize,
        /// What stood beside the first label that was a number, and the labels that should have been one.
        #[serde(default)]
        pub(crate) label_unit: Option<number::Unit>,
        #[serde(default)]
        pub(crate) unreadable_labels: u64,
    }
    transient {
        pub(crate) caches: Caches,
    }
}

/// The columns are the schema's features, with their kinds settled.
impl From<Schema> for Layout {
    fn from(schema: Schema) -> Self {
        let column = |(position, feature): (usize, &Feature)| {
            let (kind, part) = match feature.kind {
                FeatureKind::Numeric => (Kind::Numeric, Part::Number),
                _ => (Kind::Nominal, Part::Category),
            };
            let slots = vec![Slot { part, position, is_wanted: true }];
            Column { kind: Some(kind), is_settled: true, slots, ..Column::named(&feature.name) }
        };
        let mut layout = Self {
            columns: schema.features.iter().enumerate().map(column).collect(),
            schema,
            id: None,
            weight: None,
            rules: Rules::default(),
            spare: Vec::new(),
            clock: None,
            named_clock: None,
            habits: Habits::default(),
            sightings: Sightings::default(),
            rows: 0,
            late_keys: 0,
            label_unit: None,
            unreadable_labels: 0,
            caches: Caches::default(),
        };
        layout.rebuild_caches();
        layout
    }
}

impl Layout {
    /// A layout with no columns yet. A label without a name is called `class`.
    pub fn empty(target: Option<&str>) -> Self {
        let mut layout = Self::from(Schema::new(Vec::new(), target.unwrap_or("class")));
        layout.rules.label_is_named = target.is_some();
        layout
    }

    /// Settles whether the label is a class or a number. A number has no classes.
    pub fn set_task(&mut self, task: TaskKind) {
        self.rules.task = Some(task);
        if task == TaskKind::Regress {
            self.truncate_classes(0);
        }
    }

    /// Whether the label is a class or a number, if that has been settled. Until then it is read as a class.
    #[inline]
    pub fn task(&self) -> Option<TaskKind> {
        self.rules.task
    }

    /// Suits it to a model with this memory budget, which may read tokens.
    pub fn serve(&mut self, budget: usize, gives_tokens: bool) {
        self.rules.room = budget / BUDGET_PARTS;
        self.rules.gives_tokens = gives_tokens;
        self.rules.adds_features = true;
        for index in 0..self.columns.len() {
            self.cache_column(index);
        }
    }

    /// Gives no more columns features, so that its rows keep their width, and gives no tokens.
    pub fn keep_width(&mut self) {
        self.rules.adds_features = false;
        self.rules.gives_tokens = false;
    }

    /// Passes over every column that it does not know by now.
    pub fn close(&mut self) {
        self.rules.takes_new_columns = false;
    }

    /// Whether it passes over the columns that it does not know.
    pub fn is_closed(&self) -> bool {
        !self.rules.takes_new_columns
    }

    /// Reads a number that a record lacks as 0, whatever its column looks like.
    pub fn take_absent_as_zero(&mut self) {
        self.rules.absent_is_zero = true;
        self.rebuild_caches();
    }

    /// Whether a number that a record lacks is always 0.
    pub fn absent_is_zero(&self) -> bool {
        self.rules.absent_is_zero
    }

    /// Keeps numeric features for so many columns that have not appeared. Any model has those at once.
    pub fn reserve(&mut self, columns: usize) {
        for number in 1..=columns {
            self.spare.push(self.schema.width());
            self.schema.features.push(Feature::numeric(format!("(spare {number})")));
        }
        self.rebuild_caches();
    }

    /// The features and the label, with the categories and classes met so far.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Whether it has learned from any row.
    pub fn has_had_rows(&self) -> bool {
        self.rows > 0
    }

    /// The column that ties a late label to its row.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The column with the rows' weights.
    pub fn weight(&self) -> Option<&str> {
        self.weight.as_deref()
    }

    /// The column that was named as the rows' clock. Only that gives rows their [time](crate::Row::time).
    pub fn clock(&self) -> Option<&str> {
        self.named_clock.map(|index| &*self.columns[index].name)
    }

    /// The columns that are read, in the order of their appearance.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let read = self.columns.iter().filter(|column| column.origin != Origin::Ignored);
        read.map(|column| &*column.name)
    }

    /// The same with the ignored columns.
    pub fn all_names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| &*column.name)
    }

    /// Whether it has a column of just this name.
    pub fn has_column(&self, name: &str) -> bool {
        self.caches.by_name.contains_key(name)
    }

    /// Whether nearly all rows have had some column, as sparse rows have not.
    pub fn has_a_usual_column(&self) -> bool {
        const FEWEST_ROWS: u64 = 5;
        let is_usual = |column: &Column| column.is_active() && column.gaps.rows <= self.rows / 10;
        self.rows >= FEWEST_ROWS && !self.rules.absent_is_zero && self.columns.iter().any(is_usual)
    }

    /// The columns of one kind. That of the weights is of none.
    pub fn names_of(&self, kind: Kind) -> impl Iterator<Item = &str> {
        let names =
            self.columns.iter().filter(move |column| column.is(kind)).map(|column| &*column.name);
        names.filter(|&name| self.weight() != Some(name))
    }

    /// The columns that were said to be of one kind, and not found to be.
    pub fn names_given_as(&self, kind: Kind) -> impl Iterator<Item = &str> {
        let is_given = move |column: &&Column| column.origin == Origin::Given && column.is(kind);
        self.columns.iter().filter(is_given).map(|column| &*column.name)
    }

    /// The further marks of a gap that it was given.
    pub fn missing_marks(&self) -> &[String] {
        &self.rules.missing
    }

    /// Each column that has had cells which could not be read, with their number.
    pub fn unreadable(&self) -> impl Iterator<Item = (&str, u64)> {
        let counts = self.columns.iter().map(|column| (&*column.name, column.unreadable));
        let labels = (&*self.schema.target, self.unreadable_labels);
        counts.chain([labels]).filter(|&(_, count)| count > 0)
    }

    /// The features that a model should have now, by position.
    pub fn wanted(&self) -> Vec<WantedFeature> {
        let slots = self.columns.iter().flat_map(|column| &column.slots);
        let positions = slots.filter(|slot| slot.is_wanted).map(|slot| slot.position);
        let mut positions = Vec::from_iter(positions.chain(self.spare.iter().copied()));
        positions.sort_unstable();
        let feature = |position: usize| {
            let kind = self.schema.features[position].kind;
            let is_sparse = !kind.is_nominal() && self.caches.blank_row[position] == 0.0;
            WantedFeature { position, kind, is_sparse }
        };
        positions.into_iter().map(feature).collect()
    }

    /// The columns of whose values a model with these features, in order of position, sees nothing.
    pub fn left_out(&self, features: &[WantedFeature]) -> Vec<&str> {
        let is_seen = |slot: &Slot| {
            let found = features.binary_search_by_key(&slot.position, |feature| feature.position);
            slot.part != Part::Length && found.is_ok()
        };
        let is_left_out = |column: &&Column| {
            !self.rules.gives_tokens
                && !column.is(Kind::Unused)
                && !column.slots.iter().any(is_seen)
        };
        self.columns.iter().filter(is_left_out).map(|column| &*column.name).collect()
    }

    /// Whether the features are sure to stay as they are.
    pub fn is_final(&self) -> bool {
        let is_final = |column: &Column| column.is_settled || column.origin == Origin::Ignored;
        self.is_closed() && self.columns.iter().all(is_final)
    }

    /// Whether it keeps names or ids, whose memory can grow.
    pub fn needs_room(&self) -> bool {
        let grows = |column: &Column| {
            column.origin != Origin::Listed && column.slot(Part::Category).is_some()
        };
        self.rules.gives_tokens || self.columns.iter().any(grows)
    }

    /// The bytes taken by the names, ids and keys that rows have brought.
    pub fn grown_bytes(&self) -> usize {
        self.caches.category_bytes + self.sightings.heap_bytes() + self.late_keys * COLUMN_BYTES
    }

    pub(crate) fn add_column(&mut self, name: &str) -> usize {
        let index = self.columns.len();
        self.columns.push(Column::named(name));
        self.caches.by_name.entry(name.into()).or_insert(index);
        self.caches.shortcuts.push(None);
        index
    }

    /// A column's own habits, or where it has none, the stream's.
    pub(crate) fn habits_of(&self, column: &Column) -> Habits {
        let mut habits = self.habits;
        habits.adopt(column.habits);
        habits
    }

    fn restore(&mut self) -> stream::Result<()> {
        let Schema { features, classes, .. } = &self.schema;
        let fits = |slot: &Slot| {
            let feature = features.get(slot.position);
            feature
                .is_some_and(|feature| feature.kind.is_nominal() == (slot.part == Part::Category))
        };
        let sound = classes.len() <= MAX_CLASSES
            && self.columns.iter().flat_map(|column| &column.slots).all(fits)
            && self.spare.iter().all(|&position| position < features.len())
            && self.clock.max(self.named_clock).is_none_or(|clock| clock < self.columns.len())
            && self.late_keys <= self.columns.len()
            && self.rows < u64::MAX / 2;
        check_state(sound, "the columns do not fit their features")?;
        self.rebuild_caches();
        Ok(())
    }
}
