//! What each feature looks like within each class.

use kernels::{LANES, Normals, Variance};
use serde::{Deserialize, Serialize};
use spread::Extent;
use stream::{Columns, MAX_CLASSES, Moments, Result, check_state, grow_exactly};

use crate::CategoryCounts;

/// For each class, the moments and the extent of each numeric feature and the counts of each nominal one.
///
/// It is a building block: it does not hold its [`Columns`] or check rows against them, because a tree
/// keeps one in every leaf.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredProfiles", into = "StoredProfiles")]
pub struct ClassProfiles {
    classes: usize,
    numbers: usize,
    /// The numeric features over all classes, and then class by class.
    normals: Vec<Normals>,
    nominal: Vec<CategoryCounts>,
}

impl ClassProfiles {
    /// Profiles of no rows.
    pub fn new(columns: Columns<'_>) -> Self {
        Self {
            classes: 0,
            numbers: columns.numeric.len(),
            normals: vec![Normals::default(); columns.numeric.len().div_ceil(LANES)],
            nominal: vec![CategoryCounts::default(); columns.nominal.len()],
        }
    }

    /// One more than the highest class learned.
    #[inline]
    pub fn n_classes(&self) -> usize {
        self.classes
    }

    #[inline]
    fn groups(&self) -> usize {
        self.numbers.div_ceil(LANES)
    }

    /// The numeric features, [`LANES`] at a time: class after class, and over all classes.
    #[inline]
    pub fn normals(&self) -> [&[Normals]; 2] {
        let (overall, by_class) = self.normals.split_at(self.groups());
        [by_class, overall]
    }

    /// Each class's normals and those of all together, if it has just one group of numbers and no categories.
    pub(crate) fn single_group(&mut self) -> Option<(&mut [Normals], &mut Normals)> {
        let is_single = self.groups() == 1 && self.nominal.is_empty();
        let (all, by_class) = self.normals.split_first_mut().filter(|_| is_single)?;
        Some((by_class, all))
    }

    /// The moments of each numeric feature within one class, which must have been learned.
    pub fn numeric(&self, class: usize) -> impl Iterator<Item = Moments> + Clone {
        self.unpacked(class + 1).map(|feature| feature.0)
    }

    fn unpacked(&self, block: usize) -> impl Iterator<Item = (Moments, Extent)> + Clone {
        (0..self.numbers).map(move |number| {
            let Normals { weight, mean, scatter, min, max } =
                &self.normals[block * self.groups() + number / LANES];
            let lane = number % LANES;
            let moments = Moments::try_from([weight[lane], mean[lane], scatter[lane]]);
            let extent = Extent::try_from(Some([min[lane], max[lane]]));
            (moments.unwrap_or_default(), extent.unwrap_or_default())
        })
    }

    /// The counts of each nominal feature.
    pub fn nominal(&self) -> &[CategoryCounts] {
        &self.nominal
    }

    /// Learns a checked row of positive weight, and gives the bytes by which it grew. A new category
    /// that would take the growth past `room` bytes is treated as missing.
    #[inline]
    pub fn learn(
        &mut self,
        columns: Columns<'_>,
        x: &[f64],
        class: usize,
        weight: f64,
        room: usize,
    ) -> usize {
        let mut growth = if class >= self.classes { self.widen(class + 1) } else { 0 };
        let groups = self.groups();
        let (overall, by_class) = self.normals.split_at_mut(groups);
        kernels::add_to_normals(
            [&mut by_class[class * groups..], overall],
            (x, columns.numeric),
            weight,
        );
        for (counts, &feature) in self.nominal.iter_mut().zip(columns.nominal) {
            growth += counts.add(x[feature], class, weight, room.saturating_sub(growth));
        }
        growth
    }

    #[cold]
    fn widen(&mut self, classes: usize) -> usize {
        let growth = self.bytes_for(classes) - self.heap_bytes();
        let len = (classes + 1) * self.groups();
        self.classes = classes;
        grow_exactly(&mut self.normals, len, Normals::default());
        self.nominal.iter_mut().for_each(|counts| counts.widen(classes));
        growth
    }

    /// Writes, for each class, the logarithm of its prior weight times the likelihood of a checked
    /// row, up to a constant; minus infinity where it has no prior weight.
    ///
    /// Missing values and features that never varied are no evidence. A class that has not shown a
    /// feature is taken to be like all classes together. Panics unless `out` is as long as `priors`.
    #[inline]
    pub fn scores(
        &self,
        columns: Columns<'_>,
        x: &[f64],
        priors: &[f64],
        variance: Variance,
        out: &mut [f64],
    ) {
        kernels::log_posteriors(self.normals(), (x, columns.numeric), variance, priors, out);
        if self.nominal.is_empty() {
            return;
        }
        for (class, out) in out.iter_mut().enumerate().filter(|(class, _)| priors[*class] > 0.0) {
            let mut product = LogProduct { logged: *out, pending: 1.0 };
            for (counts, &feature) in self.nominal.iter().zip(columns.nominal) {
                product.multiply(counts.probability(x[feature], class));
            }
            *out = product.ln();
        }
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.bytes_for(self.classes)
    }

    /// The bytes that it would hold on the heap with `classes` classes.
    pub fn bytes_for(&self, classes: usize) -> usize {
        let nominal: usize = self.nominal.iter().map(|counts| counts.bytes_for(classes)).sum();
        (classes + 1) * self.groups() * size_of::<Normals>() + nominal
    }

    /// Refuses profiles, as loaded from storage, that do not fit `columns`.
    pub fn check(&self, columns: Columns<'_>) -> Result<()> {
        let fits =
            (self.numbers, self.nominal.len()) == (columns.numeric.len(), columns.nominal.len());
        check_state(fits, "class statistics do not fit the features")
    }
}

/// The features one by one, whatever the layout in memory.
#[derive(Serialize, Deserialize)]
struct StoredProfiles {
    /// Over all classes, and then for each.
    numeric: Vec<Vec<(Moments, Extent)>>,
    nominal: Vec<CategoryCounts>,
}

impl From<ClassProfiles> for StoredProfiles {
    fn from(profiles: ClassProfiles) -> Self {
        let numeric =
            (0..=profiles.classes).map(|block| profiles.unpacked(block).collect()).collect();
        Self { numeric, nominal: profiles.nominal }
    }
}

impl TryFrom<StoredProfiles> for ClassProfiles {
    type Error = stream::Error;

    fn try_from(StoredProfiles { numeric, nominal }: StoredProfiles) -> Result<Self> {
        let classes = numeric.len().wrapping_sub(1);
        let numbers = numeric.first().map_or(0, Vec::len);
        let sound = classes <= MAX_CLASSES
            && numeric.iter().all(|block| block.len() == numbers)
            && nominal.iter().all(|counts| counts.totals().len() == classes);
        check_state(sound, "class statistics are ragged")?;
        let mut normals = vec![Normals::default(); numeric.len() * numbers.div_ceil(LANES)];
        for (packed, features) in
            normals.iter_mut().zip(numeric.iter().flat_map(|block| block.chunks(LANES)))
        {
            for (lane, &(moments, extent)) in features.iter().enumerate() {
                [packed.weight[lane], packed.mean[lane], packed.scatter[lane]] = moments.into();
                (packed.min[lane], packed.max[lane]) = (extent.min(), extent.max());
            }
        }
        Ok(Self { classes, numbers, normals, nominal })
    }
}

/// The logarithm of a product of probabilities, taken only when the product nears the end of the
/// range, so that most rows need one logarithm a class instead of one a feature.
struct LogProduct {
    logged: f64,
    pending: f64,
}

impl LogProduct {
    #[inline]
    fn multiply(&mut self, factor: f64) {
        if self.pending < 1e-150 {
            *self = Self { logged: self.ln(), pending: 1.0 };
        }
        self.pending *= factor;
    }

    #[inline]
    fn ln(&self) -> f64 {
        self.logged + kernels::ln(self.pending)
    }
}
