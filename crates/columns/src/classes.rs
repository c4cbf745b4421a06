//! The classes that a layout knows.

use crate::column::Origin;
use crate::dictionary::Dictionary;
use crate::label::{Classes, Label};
use crate::layout::Layout;
use crate::notice::{Fault, Notice};

impl Layout {
    /// The class that a label would be read as, if there is one yet.
    pub fn find_class(&self, label: &str) -> Option<usize> {
        match self.classes().read(label, true) {
            Ok(Label::Known(class)) => Some(class),
            _ => None,
        }
    }

    /// The same for a label in a cell, where `yes` may stand for `1`.
    pub fn read_class(&self, label: &str) -> Option<usize> {
        match self.classes().read(label, false) {
            Ok(Label::Known(class)) => Some(class),
            _ => None,
        }
    }

    /// Adds a class for each name, for [`Cell::Class`](crate::Cell::Class), even if it only respells
    /// another. Fails, and changes nothing, on a name that cannot be one, or if `check` refuses the
    /// number of classes that they would make.
    pub fn add_classes(
        &mut self,
        new: &[String],
        check: impl FnOnce(usize) -> stream::Result<()>,
    ) -> stream::Result<()> {
        let mut names = self.schema.classes.clone();
        for name in new {
            let known = Classes { names: &names, ..self.classes() };
            // The advice is about choosing a column, and these labels come from none.
            known.check_new(name).map_err(|notice| Notice::new(notice.cause).fault(Fault::Row))?;
            names.push(name.clone());
        }
        check(names.len())?;
        self.caches.classes = Dictionary::of(&names);
        self.schema.classes = names;
        Ok(())
    }

    /// Forgets the classes after the first `count`, which no model may have learned.
    pub fn truncate_classes(&mut self, count: usize) {
        self.schema.classes.truncate(count);
        self.caches.classes = Dictionary::of(&self.schema.classes);
    }

    pub(crate) fn classes(&self) -> Classes<'_> {
        Classes {
            names: &self.schema.classes,
            dictionary: &self.caches.classes,
            is_insisted: self.rules.label_origin != Origin::Inferred,
            are_known_classes: self.rules.label_origin != Origin::Inferred || self.task().is_some(),
            is_complete: self.rules.label_origin == Origin::Listed,
        }
    }
}
