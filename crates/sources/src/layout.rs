//! What was settled about a stream's columns, so that later inputs are read alike.

use std::collections::{HashMap, HashSet, VecDeque};

use stream::{Feature, MAX_CLASSES, Schema, check_state};

use crate::columns::{Column, Declared, Role, assign_roles, find, find_all, hides_numbers};
use crate::error::quoted;
use crate::field::too_many_classes;
use crate::opened::Opened;
use crate::{Decimal, ReadError, ReadOptions};

stream::stored! {
    /// A stream's schema, and what else is needed to read more of it: see [`Reader::continuing`](crate::Reader::continuing).
    #[derive(Clone, Debug, PartialEq)]
    pub struct Layout {
        pub(crate) schema: Schema,
        /// Columns in which `NA` and its like are categories.
        pub(crate) literal: Vec<String>,
        /// Columns that are known and not used.
        pub(crate) unused: Vec<String>,
        pub(crate) id: Option<String>,
        pub(crate) decimal: Decimal,
        /// The last features, which are kept for columns that have not appeared, and read as missing.
        pub(crate) spare: usize,
    }
}

/// Where a layout's columns are in one input.
pub(crate) struct Places {
    pub(crate) features: Vec<usize>,
    pub(crate) target: Option<usize>,
    pub(crate) id: Option<usize>,
    /// Columns that the layout does not know, quoted.
    pub(crate) foreign: Vec<String>,
}

/// For rows that come from elsewhere than a reader.
impl From<Schema> for Layout {
    fn from(schema: Schema) -> Self {
        let (literal, unused) = (Vec::new(), Vec::new());
        Self { schema, literal, unused, id: None, decimal: Decimal::Point, spare: 0 }
    }
}

impl Layout {
    /// The same columns under a schema that has more names. Its last `spare` features are kept for
    /// columns that have not appeared, and no input needs them. Fails if it has fewer than that.
    pub fn with_names(self, schema: Schema, spare: usize) -> stream::Result<Self> {
        let mut layout = Self { schema, spare, ..self };
        layout.restore().map(|()| layout)
    }

    /// The number of spare features.
    pub fn spare(&self) -> usize {
        self.spare
    }

    /// The features and the label, with the categories and classes met so far.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The column that ties a late label to its row.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The columns that were ignored or left out.
    pub fn unused(&self) -> &[String] {
        &self.unused
    }

    /// Decides what each column is for, by the options and the first rows.
    pub(crate) fn infer(
        input: &mut Opened<'_>,
        options: &ReadOptions,
    ) -> Result<(Self, Places), ReadError> {
        let insisted = find_all(&input.columns, &options.nominal, "--nominal")?;
        let mut layout = Self { decimal: input.decimal, ..Schema::new(Vec::new(), "").into() };
        let mut places =
            Places { features: Vec::new(), target: None, id: None, foreign: Vec::new() };
        for (column, role) in assign_roles(input, options)?.into_iter().enumerate() {
            let Column { name, declared } = &input.columns[column];
            let feature = match (role, declared) {
                (Role::Numeric, _) => Feature::numeric(name),
                (_, Declared::Categories(names)) => Feature::with_categories(name, names),
                _ => Feature::nominal(name),
            };
            layout.literal.extend(insisted.contains(&column).then(|| name.clone()));
            let mut warn = |what: &str| {
                input.warnings.push(format!("column {} {what}", quoted(name.as_bytes())))
            };
            match role {
                Role::Ignored => layout.unused.push(feature.name),
                Role::LeftOut(reason) => {
                    warn(&format!("is left out because {reason}; --nominal keeps it"));
                    layout.unused.push(feature.name);
                }
                Role::Id => (layout.id, places.id) = (Some(feature.name), Some(column)),
                Role::Target if feature.categories.len() > MAX_CLASSES => {
                    return Err(too_many_classes().in_column(column, name));
                }
                Role::Target => {
                    places.target = Some(column);
                    (layout.schema.target, layout.schema.classes) =
                        (feature.name, feature.categories);
                }
                Role::Numeric | Role::Nominal => {
                    let guessed = role == Role::Nominal && !insisted.contains(&column);
                    if guessed && hides_numbers(declared, input.sample.column(column)) {
                        warn(
                            "has many numbers, but also units or words, so it is read as categories",
                        );
                    }
                    places.features.push(column);
                    layout.schema.features.push(feature);
                }
            }
        }
        Ok((layout, places))
    }

    /// Finds the columns in another input by their names. It must have the features, unless it has
    /// just ids and labels. `origin` says in a message where the layout is from.
    pub(crate) fn locate(
        &mut self,
        columns: &[Column],
        options: &ReadOptions,
        origin: &str,
    ) -> Result<Places, ReadError> {
        let mut free = HashMap::<String, VecDeque<usize>>::new();
        for (index, column) in columns.iter().enumerate() {
            free.entry(column.name.to_lowercase()).or_default().push_back(index);
        }
        // Columns of one name are taken in turn, those in the same letter case first.
        let mut take = |name: &str| {
            let alike = free.get_mut(&name.to_lowercase())?;
            alike.remove(alike.iter().position(|&index| columns[index].name == name).unwrap_or(0))
        };
        let named = &self.schema.features[..self.schema.width() - self.spare];
        let features = Vec::from_iter(named.iter().map(|feature| take(&feature.name)));
        let target = take(&self.schema.target);
        let id = match &options.id {
            Some(name) => Some(find(columns, name, "--id")?),
            None => self.id.as_deref().and_then(&mut take),
        };
        if let Some(id) = id {
            if features.contains(&Some(id)) || target == Some(id) {
                let name = quoted(columns[id].name.as_bytes());
                return Err(ReadError::of_options(format!(
                    "--id: {name} is a feature or the label of {origin}"
                )));
            }
            self.id = Some(columns[id].name.clone());
        }
        let passed_over: HashSet<String> =
            self.unused.iter().chain(&options.ignore).map(|name| name.to_lowercase()).collect();
        free.retain(|name, _| !passed_over.contains(name));
        let mut foreign =
            Vec::from_iter(free.into_values().flatten().filter(|&index| Some(index) != id));
        foreign.sort_unstable();
        let foreign =
            Vec::from_iter(foreign.into_iter().map(|index| quoted(columns[index].name.as_bytes())));

        let lacking =
            self.schema.features.iter().zip(&features).filter(|(_, place)| place.is_none());
        let lacking = Vec::from_iter(lacking.map(|(feature, _)| quoted(feature.name.as_bytes())));
        let only_labels =
            lacking.len() == features.len() && id.and(target).is_some() && foreign.is_empty();
        if lacking.is_empty() || only_labels {
            return Ok(Places {
                features: features.into_iter().flatten().collect(),
                target,
                id,
                foreign,
            });
        }
        let instead = if foreign.is_empty() {
            String::new()
        } else {
            format!(", and has {} instead", listed(&foreign))
        };
        Err(ReadError::new(format!(
            "it lacks the column {} of {origin}{instead}",
            listed(&lacking)
        )))
    }

    fn restore(&mut self) -> stream::Result<()> {
        let Schema { features, classes, .. } = &self.schema;
        let is_sound =
            |feature: &Feature| feature.kind.is_nominal() || feature.categories.is_empty();
        check_state(
            classes.len() <= MAX_CLASSES
                && features.iter().all(is_sound)
                && self.spare <= features.len(),
            "the names of columns, classes or categories are impossible",
        )
    }
}

/// The first few of some names.
pub(crate) fn listed(names: &[String]) -> String {
    const SHOWN: usize = 30;
    names[..names.len().min(SHOWN)].join(", ") + if names.len() > SHOWN { ", ..." } else { "" }
}
