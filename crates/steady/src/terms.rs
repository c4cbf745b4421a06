//! A row as the terms of a linear model.

use stream::{Features, Moments, Role, Shape};

use crate::batches::Batches;

/// A number counts as no further from its mean than so many deviations.
const MOST_DEVIATIONS: f64 = 4.0;
const BANDS_A_DEVIATION: f64 = 2.0;
/// A number's magnitude is its sign, its exponent and its first two binary digits. Unlike its band, it
/// does not move with the mean, and it tells small counts apart however long their tail is.
const MAGNITUDE_SHIFT: u32 = 50;
const MOST_VALUE: f32 = 100.0;

/// A checked row, with the statistics by which its numbers are standardised.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Row<'a> {
    /// Its values and tokens.
    pub features: Features<'a>,
    shape: &'a Shape,
    moments: &'a [Moments],
    factors: &'a [f64],
}

/// What a term stands for, which sets how large its weight is expected to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Bias,
    Slope,
    Band,
    Magnitude,
    Category,
    Id,
    Pair,
    Word,
    Other,
}
pub(crate) const KINDS: usize = 9;

impl Kind {
    /// Whether it matters how often such a term has come.
    #[inline(always)]
    pub(crate) fn is_counted(self) -> bool {
        matches!(self, Self::Bias | Self::Category | Self::Id | Self::Word)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub(crate) key: u32,
    pub(crate) value: f32,
    pub(crate) kind: Kind,
    /// The column that it comes from, or the number of its pair of columns.
    pub(crate) column: u32,
}

/// The finaliser of SplitMix64. The keys are stored, so it must not change.
#[inline]
fn key_of(kind: Kind, first: u32, second: u32) -> u32 {
    let mut bits = (u64::from(first) << 32 | u64::from(second))
        ^ (kind as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 32) as u32
}

impl Term {
    pub(crate) const BLANK: Self = Self { key: 0, value: 0.0, kind: Kind::Bias, column: 0 };

    #[inline]
    pub(crate) fn new(kind: Kind, (column, detail): (u32, u32), value: f32) -> Self {
        Self { key: key_of(kind, column, detail), value, kind, column }
    }
}

impl<'a> Row<'a> {
    /// `moments` and `factors` are those of each numeric feature; a factor is one over its deviation.
    #[inline]
    pub fn new(
        features: Features<'a>,
        shape: &'a Shape,
        moments: &'a [Moments],
        factors: &'a [f64],
    ) -> Self {
        Self { features, shape, moments, factors }
    }

    /// Another row of the same stream.
    #[inline]
    pub(crate) fn with<'b>(self, features: Features<'b>) -> Row<'b>
    where
        'a: 'b,
    {
        Row { features, ..self }
    }

    /// Visits its chosen terms a batch at a time.
    #[inline]
    pub(crate) fn for_each_batch(
        &self,
        is_chosen: impl Fn(Term) -> bool,
        visit: &mut dyn FnMut(&[Term]),
    ) {
        let mut batches = Batches::new(visit);
        self.for_each_term(
            #[inline(always)]
            |term| batches.add_if(term, is_chosen(term)),
        );
        batches.pass_on();
    }

    /// Visits its terms, which have no pairs.
    #[inline(always)]
    pub(crate) fn for_each_term(&self, mut visit: impl FnMut(Term)) {
        visit(Term::new(Kind::Bias, (0, 0), 1.0));
        self.visit_numbers(&mut visit);
        for &feature in self.shape.nominal_features() {
            let value = self.features.x[feature];
            let code = if value.is_nan() { u32::MAX } else { value as u32 };
            visit(Term::new(Kind::Category, (feature as u32, code), 1.0));
        }
        for token in self.features.tokens {
            let (kind, column) = match token.role {
                Role::Measure(_) => continue,
                Role::Id(column) => (Kind::Id, column.into()),
                Role::Word => (Kind::Word, 0),
                _ => (Kind::Other, 0),
            };
            let value = token.value.clamp(-MOST_VALUE, MOST_VALUE);
            visit(Term { key: token.hash, value, kind, column });
        }
    }

    #[inline(always)]
    fn visit_numbers(&self, visit: &mut impl FnMut(Term)) {
        let statistics = self.moments.iter().zip(self.factors);
        for (&feature, (moments, factor)) in self.shape.numeric_features().iter().zip(statistics) {
            let value = self.features.x[feature];
            let column = feature as u32;
            // One term says it all, which makes sparse rows cheap.
            if value.is_nan() || value == 0.0 {
                let detail = if value.is_nan() { u32::MAX } else { 0 };
                visit(Term::new(Kind::Magnitude, (column, detail), 1.0));
                continue;
            }
            let deviations = (value - moments.mean()) * factor;
            let deviations = deviations.clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS);
            let band = (BANDS_A_DEVIATION * (deviations + MOST_DEVIATIONS)) as u32;
            let magnitude = (value.to_bits() >> MAGNITUDE_SHIFT) as u32;
            visit(Term::new(Kind::Slope, (column, 0), deviations as f32));
            visit(Term::new(Kind::Band, (column, band), 1.0));
            visit(Term::new(Kind::Magnitude, (column, magnitude), 1.0));
        }
    }
}
