//! Three softmax models: a plain one, and a steady and a quick one on receptive fields.

use linear::{SoftmaxSettings, SparseRow, SparseSoftmax, Step};
use serde::{Deserialize, Serialize};
use stream::{Prediction, Result, Shape, check_state, heap_bytes};

use crate::expert_group::{ExpertGroup, Query, record};
use crate::sleep::Taught;

const FIELDS: u32 = 7;
/// Of those, the ones nearest to a value; the others would hardly be excited.
const ACTIVE_FIELDS: u32 = 4;
const SPACING: f64 = 0.75;
const WIDTH: f64 = 0.6;

/// The values that a numeric feature has had, while they are so few that it is only a flag.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Values {
    None,
    One(f64),
    Two(f64, f64),
    Many,
}

impl Values {
    #[inline]
    fn add(&mut self, value: f64) {
        *self = match *self {
            _ if value.is_nan() => return,
            Self::None => Self::One(value),
            Self::One(first) if value != first => Self::Two(first, value),
            Self::Two(first, second) if value != first && value != second => Self::Many,
            _ => return,
        }
    }
}

/// The inputs are numbered: the bias, each number, each number's fields, and then the categories by
/// code, so that the tables grow only as far as the codes do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LinearExperts {
    values: Vec<Values>,
    /// Categories of a feature that have their own weights; later ones share them.
    slots: u32,
    /// The first sees no fields.
    models: [SparseSoftmax; 3],
}

impl LinearExperts {
    pub(crate) fn new(shape: &Shape, slots: u32) -> Result<Self> {
        let [plain, steady, quick] = [
            SoftmaxSettings::default().rate(0.1).fade(0.9998),
            SoftmaxSettings::default().rate(0.2).fade(0.9998),
            SoftmaxSettings::default().step(Step::Normalised).rate(3.0),
        ]
        .map(SparseSoftmax::new);
        Ok(Self {
            values: vec![Values::None; shape.numeric_features().len()],
            slots,
            models: [plain?, steady?, quick?],
        })
    }

    pub(crate) fn bytes_for(shape: &Shape, slots: u32, classes: usize) -> usize {
        let numbers = shape.numeric_features().len();
        let categories = shape.nominal_features().len();
        let inputs = 1 + numbers * (1 + FIELDS as usize) + categories * slots as usize;
        SparseSoftmax::bytes_for(3 * inputs, classes).saturating_add(numbers * size_of::<Values>())
    }

    pub(crate) fn slots(&self) -> u32 {
        self.slots
    }

    pub(crate) fn check(&self, shape: &Shape, classes: usize) -> Result<()> {
        let fits = self.values.len() == shape.numeric_features().len() && self.slots > 0;
        check_state(
            fits && self.models.iter().all(|model| model.n_classes() == classes),
            "the linear experts do not fit the features",
        )
    }

    /// Lists a row's inputs, and says how many come before the fields.
    #[inline]
    fn encode(
        &self,
        query @ Query { x, shape, .. }: Query<'_>,
        inputs: &mut Vec<u32>,
        values: &mut Vec<f64>,
    ) -> usize {
        inputs.clear();
        let numbers = self.values.len() as u32;
        let nominal = shape.nominal_features();
        let features = || {
            shape
                .numeric_features()
                .iter()
                .map(|&feature| x[feature])
                .zip(&self.values)
                .zip(0_u32..)
                .filter(|((value, _), _)| !value.is_nan())
        };
        let standardised = |value: f64, number: u32| query.standardised(value, number as usize);
        let mut list = |input: u32, value| {
            inputs.push(input);
            values.push(value);
        };
        list(0, 1.0);
        for ((value, seen), number) in features() {
            match *seen {
                Values::Many => list(1 + number, standardised(value, number)),
                Values::Two(usual, _) if value != usual => list(1 + number * FIELDS + numbers, 1.0),
                _ => {}
            }
        }
        for (code, position) in
            nominal.iter().map(|&feature| x[feature]).zip(0..).filter(|(code, _)| !code.is_nan())
        {
            list(
                1 + numbers * (1 + FIELDS)
                    + code as u32 % self.slots * nominal.len() as u32
                    + position,
                1.0,
            );
        }
        let plain = values.len();
        for ((value, _), number) in features().filter(|((_, seen), _)| matches!(seen, Values::Many))
        {
            let position = standardised(value, number) / SPACING + f64::from(FIELDS / 2);
            let first =
                (position as u32).saturating_sub(ACTIVE_FIELDS / 2 - 1).min(FIELDS - ACTIVE_FIELDS);
            let fields = first..first + ACTIVE_FIELDS;
            inputs.extend(fields.clone().map(|field| 1 + numbers + number * FIELDS + field));
            values
                .extend(fields.map(|field| grf::log_excitation(SPACING / WIDTH, position, field)));
        }
        kernels::exp_all(&mut values[plain..]);
        plain
    }
}

#[inline]
fn rows<'a>(indices: &'a [u32], values: &'a [f64], plain: usize) -> [SparseRow<'a>; 3] {
    let whole = SparseRow { indices, values };
    [SparseRow { indices: &indices[..plain], values: &values[..plain] }, whole, whole]
}

impl ExpertGroup for LinearExperts {
    fn names(&self) -> Vec<String> {
        ["plain_linear", "steady_linear", "quick_linear"].map(String::from).into()
    }

    fn len(&self) -> usize {
        self.models.len()
    }

    fn predict(
        &self,
        query: Query<'_>,
        opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        scratch.with_index_scratch(|inputs, scratch| {
            scratch.with_scratch(|values, _| {
                let plain = self.encode(query, inputs, values);
                let places = opinions.chunks_exact_mut(query.classes.max(1));
                for ((model, row), place) in
                    self.models.iter().zip(rows(inputs, values, plain)).zip(places)
                {
                    model.probabilities(row, place);
                }
            })
        });
        Ok(())
    }

    fn learn(
        &mut self,
        query: Query<'_>,
        label: (usize, f64),
        scratch: &mut Prediction,
    ) -> Result<()> {
        // A step needs the probabilities in any case. With no place for them, they are not kept.
        self.predict_then_learn(query, label, &mut [], scratch)
    }

    fn predict_then_learn(
        &mut self,
        query: Query<'_>,
        (class, weight): (usize, f64),
        opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        scratch.with_index_scratch(|inputs, scratch| {
            scratch.with_scratch(|values, scratch| {
                let plain = self.encode(query, inputs, values);
                for (position, (model, row)) in
                    self.models.iter_mut().zip(rows(inputs, values, plain)).enumerate()
                {
                    model.probabilities(row, scratch.begin(query.classes));
                    model.learn_weighted(row, (class, weight), scratch.probabilities());
                    if !opinions.is_empty() {
                        record(scratch.probabilities(), position, query.classes, opinions);
                    }
                }
            })
        });
        self.values
            .iter_mut()
            .zip(query.shape.numeric_features())
            .for_each(|(seen, &feature)| seen.add(query.x[feature]));
        Ok(())
    }

    fn cost(&self) -> Taught {
        Taught::Quick
    }

    fn heap_bytes(&self) -> usize {
        heap_bytes(&self.values) + self.models.iter().map(SparseSoftmax::heap_bytes).sum::<usize>()
    }
}
