//! Complete, numeric rows from rows with gaps and categories.

use serde::{Deserialize, Serialize};
use stream::{
    BuildTransformer, Context, Feature, FeatureKind, MAX_MAGNITUDE, Result, Rows, Schema, Settings,
    Shape, Transformer, check_complete, check_state, heap_bytes,
};

const MAX_SLOTS: usize = 65_536;

stream::settings! {
    /// Settings for [`Dense`].
    pub struct DenseSettings {
        /// Outputs for each nominal feature; fewer if it declares fewer categories.
        slots: usize = 32, in 1..=MAX_SLOTS;
    }
}

/// The outputs of one nominal feature.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Slots {
    count: usize,
    /// Each code that has its own slot, with that slot, in order of code.
    owners: Vec<(u32, u32)>,
}

impl Slots {
    #[inline]
    fn find(&self, code: u32) -> Result<usize, usize> {
        self.owners.binary_search_by_key(&code, |owner| owner.0)
    }

    #[inline]
    fn learn(&mut self, code: u32) {
        if self.owners.len() < self.count
            && let Err(position) = self.find(code)
        {
            self.owners.reserve_exact(self.count - self.owners.len());
            self.owners.insert(position, (code, self.owners.len() as u32));
        }
    }

    /// The slot of a code; none for a new one while it could still get its own.
    #[inline]
    fn slot(&self, code: u32) -> Option<usize> {
        match self.find(code) {
            Ok(position) => Some(self.owners[position].1 as usize),
            Err(_) if self.owners.len() < self.count => None,
            // Fibonacci hashing, which spreads consecutive codes evenly.
            Err(_) => Some(
                ((u64::from(code.wrapping_mul(0x9E37_79B9)) * self.count as u64) >> 32) as usize,
            ),
        }
    }

    fn is_sound(&self) -> bool {
        (1..=MAX_SLOTS).contains(&self.count)
            && self.owners.iter().all(|owner| (owner.1 as usize) < self.count)
    }
}

stream::stored! {
    /// Makes rows fit for learners that need every value as a number.
    ///
    /// The numeric features come first. A missing one becomes the mean of its values so far, or 0
    /// if it has had none. Each nominal feature then gets a fixed number of slots, of which its
    /// category sets one to 1, and a missing value none. Slots are given out as categories appear;
    /// once all are taken, further categories share them by hash.
    #[derive(Clone, Debug)]
    pub struct Dense {
        shape: Shape,
        /// The sum and the number of each numeric feature's values; a running mean would cost a
        /// division on every row, though most rows have no gap.
        totals: Vec<[f64; 2]>,
        slots: Vec<Slots>,
    }
}

impl BuildTransformer for DenseSettings {
    type Transformer = Dense;

    fn build(&self, context: &Context) -> Result<Dense> {
        self.validate()?;
        let shape = context.shape().clone();
        let slots = |&feature: &usize| {
            let count = match shape.kinds()[feature] {
                FeatureKind::Nominal { declared: Some(declared) } => declared.clamp(1, self.slots),
                _ => self.slots,
            };
            Slots { count, owners: Vec::new() }
        };
        let slots = shape.nominal_features().iter().map(slots).collect();
        let dense = Dense { totals: vec![[0.0; 2]; shape.numeric_features().len()], slots, shape };
        context.left_after(dense.memory_bytes())?;
        Ok(dense)
    }
}

impl Dense {
    fn restore(&mut self) -> Result<()> {
        let sound = self.totals.len() == self.shape.numeric_features().len()
            && self.totals.as_flattened().iter().all(|total| total.is_finite())
            && self.slots.len() == self.shape.nominal_features().len()
            && self.slots.iter().all(Slots::is_sound);
        check_state(sound, "the means or category slots do not fit the features")
    }
}

impl Transformer for Dense {
    fn output_features(&self, input: &Schema) -> Vec<Feature> {
        let mut features = Vec::from_iter(
            self.shape.numeric_features().iter().map(|&position| input.feature(position)),
        );
        for (slots, &position) in self.slots.iter().zip(self.shape.nominal_features()) {
            let (Feature { name, categories, .. }, first) =
                (input.feature(position), features.len());
            features.resize(first + slots.count, Feature::numeric(format!("{name} (unused slot)")));
            let shared = if categories.len() > slots.count { " or a later category" } else { "" };
            for &(code, slot) in &slots.owners {
                let category =
                    categories.get(code as usize).cloned().unwrap_or_else(|| code.to_string());
                features[first + slot as usize].name = format!("{name}={category}{shared}");
            }
        }
        features
    }

    fn output_shape(&self) -> Shape {
        Shape::numeric(
            self.totals.len() + self.slots.iter().map(|slots| slots.count).sum::<usize>(),
        )
    }

    #[inline]
    fn learn_one(&mut self, x: &[f64]) -> Result<()> {
        self.shape.check(x)?;
        for ([sum, count], &feature) in self.totals.iter_mut().zip(self.shape.numeric_features()) {
            if !x[feature].is_nan() {
                *sum += x[feature];
                *count += 1.0;
            }
        }
        for (slots, &feature) in self.slots.iter_mut().zip(self.shape.nominal_features()) {
            if !x[feature].is_nan() {
                slots.learn(x[feature] as u32);
            }
        }
        Ok(())
    }

    #[inline]
    fn transform_into(&self, x: &[f64], out: &mut Vec<f64>) -> Result<()> {
        self.shape.check(x)?;
        out.clear();
        out.extend(self.totals.iter().zip(self.shape.numeric_features()).map(
            |([sum, count], &feature)| {
                let mean = || (sum / count.max(1.0)).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE);
                if x[feature].is_nan() { mean() } else { x[feature] }
            },
        ));
        for (slots, &feature) in self.slots.iter().zip(self.shape.nominal_features()) {
            let first = out.len();
            out.resize(first + slots.count, 0.0);
            if !x[feature].is_nan()
                && let Some(slot) = slots.slot(x[feature] as u32)
            {
                out[first + slot] = 1.0;
            }
        }
        Ok(())
    }

    /// A feature that does not declare its categories can be expected to have two.
    fn spare_features(&self) -> usize {
        let is_open =
            |feature: usize| self.shape.kinds()[feature] == FeatureKind::Nominal { declared: None };
        let nominal = self.slots.iter().zip(self.shape.nominal_features());
        nominal
            .filter(|&(_, &feature)| is_open(feature))
            .map(|(slots, _)| slots.count.saturating_sub(2))
            .sum()
    }

    fn learn_unchanged(&mut self, rows: Rows<'_>) -> usize {
        let is_complete = |x: &&[f64]| check_complete(x, self.totals.len()).is_ok();
        let complete =
            if self.slots.is_empty() { rows.iter().take_while(is_complete).count() } else { 0 };
        for x in rows.iter().take(complete) {
            for ([sum, count], value) in self.totals.iter_mut().zip(x) {
                (*sum, *count) = (*sum + value, *count + 1.0);
            }
        }
        complete
    }

    /// A gap changes no mean, so only a category that is about to get a slot is rewritten anew.
    #[inline]
    fn is_settled_for(&self, x: &[f64]) -> bool {
        let mut nominal = self.slots.iter().zip(self.shape.nominal_features());
        nominal.all(|(slots, &feature)| {
            x.get(feature).is_some_and(|&code| code.is_nan() || slots.slot(code as u32).is_some())
        })
    }

    fn memory_bytes(&self) -> usize {
        let owners: usize =
            self.slots.iter().map(|slots| slots.count * size_of::<(u32, u32)>()).sum();
        size_of::<Self>()
            + self.shape.heap_bytes()
            + heap_bytes(&self.totals)
            + heap_bytes(&self.slots)
            + owners
    }
}
