//! Where a layout's columns are in one input.

use std::collections::VecDeque;

use foldhash::HashMap;

use crate::column::{Column, Origin};
use crate::evidence::Kind;
use crate::header::Header;
use crate::layout::Layout;
use crate::notice::{Notice, ReadError, listed};
use crate::options::ColumnOptions;
use crate::reading::Given;
use crate::record::Key;

/// No more warnings than this are given about one matter in one input.
const WARNINGS_A_MATTER: u8 = 3;

/// What an input's column is to a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Column(usize),
    Label,
    Id,
    Weight,
    /// A column that the layout does not know.
    New,
    PassedOver,
}

/// What a warning is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Matter {
    Cells(Option<usize>),
    Ambiguity(Option<usize>),
    LeftOut(usize),
    Label,
    TooManyKeys,
}

/// Where a [`Layout`]'s columns are in one input, and how that input is read.
#[derive(Clone, Debug)]
pub struct Binding {
    input: String,
    /// The name and the place of each field of a table.
    names: Vec<String>,
    pub(crate) places: Vec<Place>,
    /// The keys that differ from their column's name in letter case.
    aliases: HashMap<String, Place>,
    pub(crate) is_keyed: bool,
    labels_come_apart: bool,
    pub(crate) has_label: bool,
    pub(crate) has_id: bool,
    pub(crate) given: Given,
    pub(crate) is_strict: bool,
    pub(crate) doubts_task: bool,
    warned: HashMap<Matter, u8>,
    pub(crate) warnings: Vec<Notice>,
}

impl Binding {
    pub(crate) fn new(header: &Header, places: Vec<Place>, options: &ColumnOptions) -> Self {
        let names = header.fields.iter().map(|field| field.name.clone());
        let mut binding = Self {
            input: header.name.clone(),
            names: Vec::new(),
            places: Vec::new(),
            aliases: HashMap::default(),
            is_keyed: header.is_keyed,
            labels_come_apart: header.labels_come_apart,
            doubts_task: false,
            has_label: places.contains(&Place::Label) || header.is_open_ended(),
            has_id: places.contains(&Place::Id),
            given: Given {
                decimal: options.decimal.map(Into::into),
                dates: options.dates.map(Into::into),
            },
            is_strict: options.strict,
            warned: HashMap::default(),
            warnings: Vec::new(),
        };
        if header.is_keyed {
            binding.aliases = names.zip(places).filter(|(_, place)| *place != Place::New).collect();
        } else {
            binding.names = names.collect();
            binding.places = places;
        }
        binding
    }

    /// What stands for the input in messages.
    pub fn input(&self) -> &str {
        &self.input
    }

    /// Says that the labels were only guessed to be classes. One that shows them to be
    /// [something else](crate::TargetKind) is then refused.
    pub fn doubt_task(&mut self) {
        self.doubts_task = true;
    }

    /// Whether the input has the label column.
    pub fn has_label(&self) -> bool {
        self.has_label
    }

    /// Whether its rows have ids, under which they wait for their labels.
    pub fn has_id(&self) -> bool {
        self.has_id
    }

    /// Says whether the rows have ids that come apart from their features, as [`Key::Id`].
    pub fn expect_ids(&mut self, has_id: bool) {
        self.has_id = has_id;
    }

    /// Takes out what the user should hear of, since the last call.
    #[inline]
    pub fn take_warnings(&mut self) -> impl Iterator<Item = Notice> {
        self.warnings.drain(..)
    }

    #[inline]
    pub(crate) fn place(&self, key: Key<'_>, layout: &Layout) -> Place {
        match key {
            Key::Position(position) => {
                self.places.get(position).copied().unwrap_or(Place::PassedOver)
            }
            Key::Name(name) => self.place_of_name(name, layout),
            Key::Label => Place::Label,
            Key::Id => Place::Id,
        }
    }

    fn place_of_name(&self, name: &str, layout: &Layout) -> Place {
        if let Some(&place) = self.aliases.get(name) {
            return place;
        }
        if layout.weight().is_some_and(|weight| name.eq_ignore_ascii_case(weight)) {
            return Place::Weight;
        }
        if let Some(&index) = layout.caches.by_name.get(name) {
            return Place::Column(index);
        }
        let target = &layout.schema.target;
        let is_id = |id: &str| name.eq_ignore_ascii_case(id);
        if self.labels_come_apart {
            let is_label = layout.rules.label_is_named && name == target;
            if is_label || layout.id() == Some(name) {
                return Place::PassedOver;
            }
        } else if name.eq_ignore_ascii_case(target) {
            return Place::Label;
        } else if layout.id().is_some_and(is_id) {
            return Place::Id;
        }
        if layout.is_closed() { Place::PassedOver } else { Place::New }
    }

    pub(crate) fn key_of_id<'a>(&'a self, layout: &'a Layout) -> Option<Key<'a>> {
        if !self.is_keyed {
            return self.places.iter().position(|&place| place == Place::Id).map(Key::Position);
        }
        let alias = self.aliases.iter().find(|(_, place)| **place == Place::Id);
        alias.map(|(name, _)| name.as_str()).or(layout.id()).map(Key::Name)
    }

    /// The name that a cell's column has in this input.
    pub(crate) fn name_of<'a>(&'a self, key: Key<'a>) -> Option<&'a str> {
        match key {
            Key::Position(position) => self.names.get(position).map(String::as_str),
            Key::Name(name) => Some(name),
            Key::Label | Key::Id => None,
        }
    }

    /// Gives a notice the place of a cell.
    pub(crate) fn locate(&self, notice: Notice, line: u64, key: Key<'_>) -> Notice {
        let notice = notice.in_input(&self.input).at_line(line);
        let position = if let Key::Position(position) = key { Some(position) } else { None };
        match self.name_of(key) {
            Some(name) => notice.in_column(position, name),
            None => notice,
        }
    }

    /// Gives a warning, unless there have been enough about its matter.
    pub(crate) fn warn(&mut self, matter: Matter, notice: impl FnOnce(&Self) -> Notice) {
        let most = if matches!(matter, Matter::Cells(_)) { WARNINGS_A_MATTER } else { 1 };
        let count = self.warned.entry(matter).or_default();
        if *count >= most {
            return;
        }
        *count += 1;
        let is_last = *count == most && most > 1;
        let mut notice = notice(self);
        if is_last {
            notice.cause += " (further such cells of this column are only counted)";
        }
        self.warnings.push(notice);
    }
}

impl Layout {
    /// Finds the columns in an input by their names, and changes nothing. It is enough for predicting.
    ///
    /// Fails if the input lacks a column that rows usually have.
    pub fn bind(&self, header: &Header, options: &ColumnOptions) -> Result<Binding, ReadError> {
        let places = self.places_in(header);
        self.check_complete(header, &places, "the model")?;
        Ok(Binding::new(header, places, options))
    }

    /// The names of an input's fields that it has no column for, but for those to `ignore`.
    pub fn unknown_fields<'a>(&self, header: &'a Header, ignore: &[String]) -> Vec<&'a str> {
        let places = self.places_in(header).into_iter().enumerate();
        let unknown = places.filter(|&(position, place)| {
            matches!(place, Place::New | Place::PassedOver) && !header.is_among(position, ignore)
        });
        unknown.map(|(position, _)| &*header.fields[position].name).collect()
    }

    /// Columns of one name are taken in turn, and those in the same letter case first.
    pub(crate) fn places_in(&self, header: &Header) -> Vec<Place> {
        let columns = self.columns.iter().enumerate();
        let mut known = Vec::from_iter(self.weight.iter().map(|name| (name, Place::Weight)));
        known.extend(columns.map(|(at, column)| (&column.name, Place::Column(at))));
        let apart = |place| if header.labels_come_apart { Place::PassedOver } else { place };
        let has_label = !self.schema.target.is_empty();
        if has_label && (self.rules.label_is_named || !header.labels_come_apart) {
            known.push((&self.schema.target, apart(Place::Label)));
        }
        known.extend(self.id.iter().map(|id| (id, apart(Place::Id))));

        let mut places = vec![None; header.fields.len()];
        for fold in [str::to_owned, str::to_lowercase] {
            let mut free = HashMap::<String, VecDeque<usize>>::default();
            for (position, field) in header.fields.iter().enumerate() {
                if places[position].is_none() {
                    free.entry(fold(&field.name)).or_default().push_back(position);
                }
            }
            known.retain(|&(name, place)| {
                let position = free.get_mut(&fold(name)).and_then(VecDeque::pop_front);
                position.map(|position| places[position] = Some(place)).is_none()
            });
        }
        let other = if self.is_closed() { Place::PassedOver } else { Place::New };
        places.into_iter().map(|place| place.unwrap_or(other)).collect()
    }

    /// Whether an input is known to have ids and labels, and no feature but the clock.
    pub fn is_of_labels(&self, header: &Header) -> bool {
        !header.is_open_ended() && self.has_only_labels(&self.places_in(header))
    }

    /// Whether a column is the named clock, and there are other features. A label may come with a time.
    pub(crate) fn is_spare_clock(&self, index: usize) -> bool {
        self.named_clock == Some(index) && self.caches.active_columns > 1
    }

    pub(crate) fn has_only_labels(&self, places: &[Place]) -> bool {
        let is_feature = |place: &Place| match *place {
            Place::Column(index) => self.columns[index].is_active() && !self.is_spare_clock(index),
            _ => false,
        };
        self.caches.active_columns > 0
            && [Place::Id, Place::Label].iter().all(|place| places.contains(place))
            && !places.iter().any(is_feature)
    }

    /// `origin` says in a message whose columns they are.
    pub(crate) fn check_complete(
        &self,
        header: &Header,
        places: &[Place],
        origin: &str,
    ) -> Result<(), ReadError> {
        let mut is_there = vec![false; self.columns.len()];
        for place in places {
            if let Place::Column(index) = *place {
                is_there[index] = true;
            }
        }
        let columns = self.columns.iter().zip(is_there);
        let lacking = columns.filter(|&(column, is_there)| !is_there && self.needs(column, header));
        let lacking = listed(lacking.map(|(column, _)| &column.name));
        if lacking.is_empty() || self.has_only_labels(places) {
            return Ok(());
        }
        let others = listed(self.unknown_fields(header, &[]));
        let instead =
            if others.is_empty() { others } else { format!(", and has {others} instead") };
        Err(header.notice(format!("it lacks the column {lacking} of {origin}{instead}")).into())
    }

    /// Whether an input without this column is likelier to be a mistake than to have gaps.
    fn needs(&self, column: &Column, header: &Header) -> bool {
        let is_zero = column.is_sparse || (self.rules.absent_is_zero && column.is(Kind::Numeric));
        if column.is(Kind::Unused) || column.origin == Origin::Ignored || is_zero {
            return false;
        }
        let chance_of_a_gap = (column.gaps.rows as f64 + 1.0) / (self.rows as f64 + 2.0);
        let is_common = chance_of_a_gap < 0.5;
        if !header.is_keyed {
            return is_common || !column.is_late;
        }
        // An object may leave out a gap, so one or two rows prove nothing.
        let rows = header.surveyed_rows.min(100) as i32;
        is_common && rows >= 10 && chance_of_a_gap.powi(rows) < 1e-6
    }
}
