//! Taking in an input's header, and the user's options for it.

use stream::{Feature, MAX_CLASSES, TaskKind};

use crate::binding::{Binding, Place};
use crate::column::{Column, Origin};
use crate::evidence::Kind;
use crate::feature::Part;
use crate::header::{Declared, Header};
use crate::label::too_many_classes;
use crate::layout::Layout;
use crate::notice::{Fault, Notice, ReadError, listed, quoted};
use crate::options::ColumnOptions;
use crate::reading::Flaw;
use crate::survey::Survey;
use crate::text::spelling::{Habits, Leaning};

/// An option that says what one column is.
struct Choice {
    option: &'static str,
    /// [`Kind::Unused`] stands for ignoring it.
    kind: Kind,
    name: String,
    position: Option<usize>,
    place: Place,
}

impl Layout {
    /// The layout of a stream's first input. It knows the label, and [`open`](Self::open) brings the rest.
    ///
    /// Fails if the options name no label, or leave nothing to predict it from.
    pub fn new(header: &Header, options: &ColumnOptions) -> Result<Self, ReadError> {
        let taken = options.ignore.iter().chain(&options.id).chain(&options.weight);
        let taken = taken.chain(&options.only);
        let taken = taken.map(|name| header.find(name)).collect::<Result<Vec<_>, _>>()?;
        let is_free = |position: &usize| !taken.contains(&Some(*position));
        let position = match &options.target {
            Some(name) => match header.find(name)? {
                None if header.is_open_ended() || options.labels_come_later => {
                    return Ok(Self::empty(Some(name)));
                }
                None => return Err(header.lacks(name, "target")),
                found => found.filter(is_free),
            },
            None if !options.only.is_empty() => return Ok(Self::empty(Some(""))),
            None => (0..header.fields.len()).chain(header.usual_target).rfind(is_free),
        };
        let Some(position) = position else {
            let cause = "the label column is ignored, is the id or the weight, or is watched";
            let notice = header.notice(cause).advising("choose another with", "target", "");
            return Err(notice.fault(Fault::Options));
        };
        if !header.is_keyed
            && !(0..header.fields.len()).any(|at| at != position && is_free(&at))
            && options.only.is_empty()
        {
            let notice = header.notice("there is no column but the label to predict from");
            return Err(notice
                .advising("if the separator was missed, use", "delimiter", "")
                .into());
        }
        let field = &header.fields[position];
        let mut layout = Self::empty(Some(&field.name));
        if let Declared::Categories(names) = &field.declared {
            if names.len() > MAX_CLASSES {
                return Err(header.notice_on(position, too_many_classes()).into());
            }
            layout.schema.classes.clone_from(names);
            layout.rules.label_origin = Origin::Listed;
            layout.rebuild_caches();
        }
        Ok(layout)
    }

    /// Finds the columns in an input by their names, adds its new ones, and keeps the options.
    ///
    /// Fails, and changes nothing, if it lacks a column that rows usually have, if its numbers are
    /// ambiguous, or if an option contradicts what has been learned.
    pub fn open(&mut self, header: &Header, options: &ColumnOptions) -> Result<Binding, ReadError> {
        self.open_beside(header, options, "the model")
    }

    /// The same, where `origin` says in a message whose columns it lacks.
    pub fn open_beside(
        &mut self,
        header: &Header,
        options: &ColumnOptions,
        origin: &str,
    ) -> Result<Binding, ReadError> {
        self.open_checking(header, options, Some(origin))
    }

    /// The same for a layout that gets only some of the input's rows. It may lack any column.
    pub fn open_part(
        &mut self,
        header: &Header,
        options: &ColumnOptions,
    ) -> Result<Binding, ReadError> {
        self.open_checking(header, options, None)
    }

    fn open_checking(
        &mut self,
        header: &Header,
        options: &ColumnOptions,
        origin: Option<&str>,
    ) -> Result<Binding, ReadError> {
        let mut places = self.places_in(header);
        let id = self.set_apart(header, (&options.id, "id"), Place::Id, &mut places)?;
        // A file of labels needs no weights, because its rows have had theirs.
        let is_lacking = |name: &&String| header.find(name).is_ok_and(|found| found.is_none());
        let is_needless = self.has_only_labels(&places) && self.weight.is_some();
        let weight = options.weight.as_ref().filter(|name| !(is_needless && is_lacking(name)));
        let weight =
            self.set_apart(header, (&weight.cloned(), "weight"), Place::Weight, &mut places)?;
        let choices = self.choices(header, options, &places)?;
        if let Some(origin) = origin {
            self.check_complete(header, &places, origin)?;
        }
        self.check_numbers(header, options, &places, &choices)?;

        let is_later = self.rows > 0 || self.caches.active_columns > 0;
        if self.has_only_labels(&places) || !options.only.is_empty() {
            for place in places.iter_mut().filter(|place| **place == Place::New) {
                *place = Place::PassedOver;
            }
        }
        let is_new = |&position: &usize| {
            places[position] == Place::New
                && !choices.iter().any(|one| one.position == Some(position))
        };
        let new = listed((0..places.len()).filter(is_new).map(|at| &header.fields[at].name));
        let mut warnings = self.add_fields(header, &mut places, &choices);
        if let Some(origin) = origin
            && is_later
            && !header.is_keyed
            && !new.is_empty()
        {
            warnings.push(header.notice(format!("the column {new} is new to {origin}")));
        }
        for choice in choices {
            warnings.extend(self.obey(choice, header, &mut places));
        }
        self.id = id.or(self.id.take());
        self.weight = weight.or(self.weight.take());
        self.rules.takes_new_columns &= options.only.is_empty();
        for mark in options.missing.iter().map(|mark| mark.trim().to_owned()) {
            if !self.rules.missing.contains(&mark) {
                self.rules.missing.push(mark);
            }
        }
        self.adopt_habits(header, options, &mut places);
        self.rebuild_caches();

        let mut binding = Binding::new(header, places, options);
        let may_come = header.is_open_ended() || options.id.is_some();
        binding.has_id |= self.id.is_some() && may_come && !header.labels_come_apart;
        binding.has_label &= !self.schema.target.is_empty();
        binding.warnings = warnings;
        Ok(binding)
    }

    /// Gives the column that an option names a `place` that is no feature's, and says what it is called.
    fn set_apart(
        &self,
        header: &Header,
        (name, option): (&Option<String>, &'static str),
        place: Place,
        places: &mut [Place],
    ) -> Result<Option<String>, ReadError> {
        let Some(name) = name else { return Ok(None) };
        let position = header.find(name)?;
        let (name, known) = match position {
            Some(position) => (&header.fields[position].name, places[position]),
            None if header.is_open_ended() => {
                (name, self.caches.by_name.get(&**name).map_or(Place::New, |&at| Place::Column(at)))
            }
            None => return Err(header.lacks(name, option)),
        };
        let role = match known {
            Place::Column(index) if self.columns[index].slots.iter().any(|slot| slot.is_wanted) => {
                Some("a feature")
            }
            Place::Label => Some("the label"),
            Place::Id if place != Place::Id => Some("the id"),
            Place::Weight if place != Place::Weight => Some("the weight"),
            _ => None,
        };
        if let Some(role) = role {
            let cause = format!("{} is {role} of the model", quoted(name));
            return Err(header.notice(cause).advising("check", option, "").fault(Fault::Options));
        }
        for earlier in places.iter_mut().filter(|earlier| **earlier == place) {
            *earlier = Place::PassedOver;
        }
        if let Some(position) = position {
            places[position] = place;
        }
        Ok(Some(name.clone()))
    }

    fn choices(
        &self,
        header: &Header,
        options: &ColumnOptions,
        places: &[Place],
    ) -> Result<Vec<Choice>, ReadError> {
        let lists = [
            ("nominal", Kind::Nominal, &options.nominal[..]),
            ("text", Kind::Text, &options.text),
            ("time", Kind::Time, options.time.as_slice()),
            ("column", Kind::Numeric, &options.only),
            ("ignore", Kind::Unused, &options.ignore),
            // Beside the only features, the clock gives none.
            (
                "time",
                Kind::Unused,
                if options.only.is_empty() { &[] } else { options.time.as_slice() },
            ),
        ];
        let mut choices = Vec::new();
        for (option, kind, names) in lists {
            for name in names {
                let position = header.find(name)?;
                let is_called = |column: &Column| column.name.to_lowercase() == name.to_lowercase();
                let place = match (position, self.columns.iter().position(is_called)) {
                    // The numbers of the columns were meant for the files that have the features.
                    _ if self.has_only_labels(places) => continue,
                    (Some(position), _) => places[position],
                    (None, Some(index)) => Place::Column(index),
                    (None, None) if header.is_keyed && kind != Kind::Numeric => Place::New,
                    (None, None) => return Err(header.lacks(name, option)),
                };
                let name = position.map_or(name, |position| &header.fields[position].name).clone();
                let choice = Choice { option, kind, name, position, place };
                self.check_choice(&choice, header)?;
                choices.push(choice);
            }
        }
        Ok(choices)
    }

    fn check_choice(&self, choice: &Choice, header: &Header) -> Result<(), ReadError> {
        let read_as = match choice.place {
            Place::Label if choice.kind != Kind::Nominal => "the label".to_owned(),
            Place::Column(index) if choice.kind != Kind::Unused => {
                let column = &self.columns[index];
                match column.kind {
                    _ if choice.kind == Kind::Time && self.named_clock == Some(index) => {
                        return Ok(());
                    }
                    _ if column.origin == Origin::Ignored => "left out".to_owned(),
                    Some(kind) if kind != choice.kind => kind.name().to_owned(),
                    _ => return Ok(()),
                }
            }
            _ => return Ok(()),
        };
        let name = quoted(&choice.name);
        let cause = format!("the model has learned with {name} as {read_as}, which cannot change");
        let advice = "start another model, or leave it out of";
        Err(header.notice(cause).advising(advice, choice.option, "").fault(Fault::Options))
    }

    /// Refuses a file whose numbers could be a thousand times larger, if nothing settles that.
    fn check_numbers(
        &self,
        header: &Header,
        options: &ColumnOptions,
        places: &[Place],
        choices: &[Choice],
    ) -> Result<(), ReadError> {
        let mut habits = self.habits;
        habits.adopt(Survey::habits(header.fields.iter().map(|field| &field.survey)));
        if options.decimal.is_some() || habits.decimal.convention().is_some() {
            return Ok(());
        }
        for (position, field) in header.fields.iter().enumerate() {
            let is_other =
                |one: &Choice| one.position == Some(position) && one.kind != Kind::Numeric;
            let may_be_numeric = match places[position] {
                Place::Column(index) => {
                    let column = &self.columns[index];
                    column.origin != Origin::Ignored
                        && column.kind.is_none_or(|k| k == Kind::Numeric)
                }
                Place::Label => self.task() == Some(TaskKind::Regress),
                other => other == Place::New,
            };
            if let Some((line, text)) = field.survey.doubtful_number(header.points_are_suspect)
                && may_be_numeric
                && !choices.iter().any(is_other)
            {
                let mark = if text.contains(',') { "comma" } else { "point" };
                let notice = Flaw::AmbiguousNumber.notice(text.as_bytes(), "").at_line(line);
                let notice = notice.advising("if decimals, use", "decimal", mark);
                return Err(header.notice_on(position, notice).into());
            }
        }
        Ok(())
    }

    /// Gives a table's new fields their columns. A key gets its own when a record brings it, unless it is declared.
    fn add_fields(
        &mut self,
        header: &Header,
        places: &mut [Place],
        choices: &[Choice],
    ) -> Vec<Notice> {
        let mut warnings = Vec::new();
        for (position, field) in header.fields.iter().enumerate() {
            let waits = header.is_keyed && field.declared == Declared::Nothing;
            if places[position] != Place::New || waits {
                continue;
            }
            let index = self.add_column(&field.name);
            places[position] = Place::Column(index);
            if choices.iter().any(|choice| choice.position == Some(position)) {
                continue;
            }
            match &field.declared {
                Declared::Nothing => {}
                Declared::Numeric => self.declare(index, Kind::Numeric, Origin::Given),
                Declared::Nominal => self.declare(index, Kind::Nominal, Origin::Given),
                Declared::Categories(names) => {
                    self.declare(index, Kind::Nominal, Origin::Listed);
                    if let Some(slot) = self.columns[index].slot(Part::Category) {
                        let feature = Feature::with_categories(&field.name, names);
                        self.schema.features[slot.position] = feature;
                    }
                }
                Declared::Unusable(reason) => {
                    self.columns[index].origin = Origin::Ignored;
                    let notice = Notice::new(format!("it is left out, because {reason}"));
                    warnings.push(
                        header.notice_on(position, notice.advising("keep it with", "nominal", "")),
                    );
                }
            }
        }
        warnings
    }

    /// Numbers and listed categories need no values to settle them, and get their features at once.
    fn declare(&mut self, index: usize, kind: Kind, origin: Origin) {
        let column = &mut self.columns[index];
        column.origin = origin;
        column.kind = Some(kind);
        let part = match (kind, origin) {
            (Kind::Numeric, _) => Part::Number,
            (_, Origin::Listed) => Part::Category,
            _ => return,
        };
        column.is_settled = true;
        if column.slots.is_empty() {
            self.add_slot(index, part, self.rules.adds_features, "");
        }
    }

    fn obey(&mut self, choice: Choice, header: &Header, places: &mut [Place]) -> Option<Notice> {
        let Choice { option, kind, name, position, place } = choice;
        let known = self.caches.by_name.get(name.as_str()).copied();
        let index = match position.map_or(place, |position| places[position]) {
            Place::Column(index) => index,
            Place::Label if self.rules.label_origin == Origin::Inferred => {
                self.rules.label_origin = Origin::Given;
                return None;
            }
            Place::Label | Place::Id | Place::Weight => return None,
            Place::PassedOver if !matches!(kind, Kind::Numeric | Kind::Time) => return None,
            Place::New | Place::PassedOver => known.unwrap_or_else(|| self.add_column(&name)),
        };
        if let Some(position) = position {
            places[position] = Place::Column(index);
        }
        let column = &mut self.columns[index];
        if kind == Kind::Unused {
            column.origin = Origin::Ignored;
            column.slots.iter_mut().for_each(|slot| slot.is_wanted = false);
        } else if column.origin == Origin::Inferred {
            self.declare(index, kind, Origin::Given);
        }
        if kind == Kind::Time {
            self.clock.get_or_insert(index);
            self.named_clock = Some(index);
        }
        let is_unseen = position.is_none() && place == Place::New && header.surveyed_rows > 0;
        let cause = || format!("none of the first rows has the key {}", quoted(&name));
        is_unseen.then(|| header.notice(cause()).advising("check", option, ""))
    }

    /// What this input shows of its spelling, or is said to have, replaces what earlier ones showed.
    fn adopt_habits(&mut self, header: &Header, options: &ColumnOptions, places: &mut [Place]) {
        let given = Habits {
            decimal: options.decimal.map(|mark| Leaning::firmly(mark.into())).unwrap_or_default(),
            dates: options.dates.map(|order| Leaning::firmly(order.into())).unwrap_or_default(),
        };
        let mut usual = Survey::habits(header.fields.iter().map(|field| &field.survey));
        usual.adopt(given);
        // A stream that changes its spelling does so in every column, unless one shows otherwise.
        let before = self.habits;
        self.habits.adopt(usual);
        for column in &mut self.columns {
            column.habits.forget_where_turned(before, self.habits);
            column.habits.adopt(given);
        }
        for (field, place) in header.fields.iter().zip(places) {
            let mut own = Survey::habits([&field.survey].into_iter());
            own.adopt(given);
            let mut together = self.habits;
            together.adopt(own);
            if *place == Place::New && together != self.habits {
                *place = Place::Column(self.add_column(&field.name));
            }
            if let Place::Column(index) = *place {
                self.columns[index].habits.adopt(own);
            }
        }
    }
}
