//! What an input's labels are, and the layout that follows from that.

use columns::{
    Cell, Declared, Key, Layout, Notice, ReadError, Record, TargetKind, TargetSurvey, doubt_label,
};
use stream::TaskKind;

use crate::input::Input;
use crate::parser::SAMPLE_ROWS;

impl Input<'_> {
    /// The layout of a stream of classes that starts with this input. It knows the label, and no column yet.
    ///
    /// Fails if the options do not fit, or if the label's first values cannot be classes.
    pub fn new_layout(&self) -> Result<Layout, ReadError> {
        let layout = Layout::new(self.header(), &self.options().columns())?;
        let target = &layout.schema().target;
        let Some(position) = self.position_of(target).filter(|_| !self.declares_classes(target))
        else {
            return Ok(layout);
        };
        let labels = Vec::from_iter(self.first_labels(target).filter_map(|cell| match cell {
            Cell::Text(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
            Cell::Number(number) => Some(number.to_string()),
            _ => None,
        }));
        match doubt_label(labels.iter().map(String::as_str)) {
            Some(doubt) => Err(self.header().notice_on(position, doubt).into()),
            None => Ok(layout),
        }
    }

    /// The same for a task that is known. Any labels can then be classes, but words cannot be numbers.
    pub fn new_layout_for(&self, task: TaskKind) -> Result<Layout, ReadError> {
        let mut layout = Layout::new(self.header(), &self.options().columns())?;
        layout.set_task(task);
        let target = &layout.schema().target;
        let is_word = |cell: &Cell<'_>| TargetSurvey::kind_of(*cell) == TargetKind::Names;
        let is_value = |cell: &Cell<'_>| TargetSurvey::kind_of(*cell) != TargetKind::Unknown;
        let values = || self.first_labels(target).filter(is_value);
        if let Some(position) = self.position_of(target)
            && task == TaskKind::Regress
            && 2 * values().filter(is_word).count() > values().count()
        {
            let notice =
                Notice::new("this label cannot be a number, because it mostly holds words");
            let notice = notice.advising("if it is the wrong column, use", "target", "");
            return Err(self.header().notice_on(position, notice).into());
        }
        Ok(layout)
    }

    /// Whether the header or the options say that the column of this name holds categories.
    pub fn declares_classes(&self, target: &str) -> bool {
        self.position_of(target).is_some_and(|position| {
            matches!(self.header().fields[position].declared, Declared::Categories(_))
                || self.header().is_among(position, &self.options().nominal)
        })
    }

    /// What the labels in the column of this name are, by the records that have been read ahead.
    pub fn survey_first_labels(&self, target: &str) -> TargetSurvey {
        let mut survey = TargetSurvey::new(self.options().decimal);
        self.first_labels(target).for_each(|cell| survey.add(cell));
        survey
    }

    /// The same by all of the input, unless those leave no doubt. A bad row is passed over.
    pub fn survey_labels(mut self, target: &str) -> TargetSurvey {
        let first = self.survey_first_labels(target);
        let Some(key) = self.key_of(target).filter(|_| first.wants_more()) else { return first };
        let mut survey = TargetSurvey::new(self.options().decimal);
        while survey.kind() != TargetKind::Quantities
            && let Ok(records @ [_, ..]) = self.peek(SAMPLE_ROWS)
        {
            let count = records.len().min(SAMPLE_ROWS);
            let labels = self.ahead()[..count].iter().filter_map(|one| self.label_in(one, key));
            labels.for_each(|cell| survey.add(cell));
            self.consume(count);
        }
        survey
    }

    fn position_of(&self, name: &str) -> Option<usize> {
        let fields = || self.header().fields.iter();
        let alike = || fields().rposition(|field| field.name.eq_ignore_ascii_case(name));
        fields().rposition(|field| field.name == name).or_else(alike)
    }

    fn key_of<'k>(&self, name: &'k str) -> Option<Key<'k>> {
        match self.header().is_keyed {
            true => Some(Key::Name(name)),
            false => self.position_of(name).map(Key::Position),
        }
    }

    /// None for a row that is bad, or whose label has a mark of a gap.
    fn label_in<'r>(&self, record: &'r impl Record, key: Key<'_>) -> Option<Cell<'r>> {
        let is_mark = |cell: &Cell<'_>| {
            self.options().missing.iter().any(|mark| match *cell {
                Cell::Text(bytes) => {
                    bytes.trim_ascii().eq_ignore_ascii_case(mark.trim().as_bytes())
                }
                Cell::Number(number) => mark.trim().parse() == Ok(number),
                _ => false,
            })
        };
        Some(record.get(key)).filter(|cell| record.flaw().is_none() && !is_mark(cell))
    }

    fn first_labels(&self, target: &str) -> impl Iterator<Item = Cell<'_>> {
        let key = self.key_of(target);
        self.ahead().iter().take(SAMPLE_ROWS).filter_map(move |record| self.label_in(record, key?))
    }
}
