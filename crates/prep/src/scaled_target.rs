//! A regressor that gets its targets without their unit, their offset and their wild values.

use serde::{Deserialize, Serialize};
use spread::Extent;
use stream::{
    BuildRegressor, Context, Example, Features, Gauge, MAX_MAGNITUDE, Prediction, Regression,
    Regressor, Result, Task, Token, check_state, check_weight, heap_bytes, packed,
};

use crate::fence::Fence;

/// After so many rows the scale is set anew, and the regressor learns them again. A wild target among
/// the very first cannot be told when it comes.
const REVIEWS: [usize; 2] = [8, 64];

/// In a review, the highest or the lowest target is wild if it is so many times the others' span from them.
const WILD_SPANS: f64 = 20.0;

/// Where nearly all targets repeat the last, as zeros do, those rows show little. So further rows that
/// bring a change are kept too. A review of those forgets the others, and is only for a target this wild.
const VERY_WILD_SPANS: f64 = 1000.0;

/// No rows are kept after so many changes.
const VARIED: u64 = 32;

/// The most rows that are kept for the reviews.
const MOST_ROWS: usize = 2 * REVIEWS[1];

/// Settings for a [`ScaledTarget`]: those of the regressor behind it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScaledTargetSettings<B>(pub B);

/// Where the targets lie, and how far apart.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Frame {
    centre: Option<f64>,
    /// 0 while they are all the same.
    unit: f64,
}

impl Frame {
    /// The first target is the centre, and the first other one gives the unit.
    #[inline]
    fn admit(&mut self, target: f64) -> f64 {
        let centre = *self.centre.get_or_insert(target);
        if target == centre {
            return 0.0;
        }
        if self.unit == 0.0 {
            // A difference in the last digits may be rounding.
            self.unit = (target - centre).abs().max(1e-12 * centre.abs());
        }
        ((target - centre) / self.unit).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct EarlyRow {
    #[serde(with = "packed")]
    x: Vec<f64>,
    #[serde(with = "packed")]
    tokens: Vec<Token>,
    target: f64,
    weight: f64,
}

/// What is kept until the last review.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Opening<R> {
    untaught: R,
    rows: Vec<EarlyRow>,
}

impl<R> Opening<R> {
    fn sorted_targets(&self) -> Vec<f64> {
        let mut sorted = Vec::from_iter(self.rows.iter().map(|row| row.target));
        sorted.sort_by(f64::total_cmp);
        sorted
    }

    fn is_due_for_late_review(&self) -> bool {
        let is_wild =
            |row: &EarlyRow, sorted| tamed(row.target, sorted, VERY_WILD_SPANS) != row.target;
        let sorted = self.sorted_targets();
        (self.rows.len() - REVIEWS[1]).is_multiple_of(REVIEWS[0])
            && self.rows.iter().any(|row| is_wild(row, &sorted))
    }
}

/// A target, or the nearest other if it is the highest or the lowest and lies so many spans from the others.
fn tamed(target: f64, sorted: &[f64], wild_spans: f64) -> f64 {
    let others = Extent::from_iter(sorted[1..sorted.len() - 1].iter().copied());
    let nearest = target.clamp(others.min(), others.max());
    let reach = match others.span() {
        0.0 => VERY_WILD_SPANS * nearest.abs(),
        span => wild_spans * span,
    };
    if reach > 0.0 && (target - nearest).abs() > reach { nearest } else { target }
}

stream::stored! {
    /// Gives a regressor targets that lie round 0, about 1 apart, and turns its answers back. So another unit
    /// changes only the answers' unit, and a target near 1e15 loses no digits.
    ///
    /// A target that lies several times the span of the latest ones away from them is moved in. An answer
    /// stays within one span of them.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct ScaledTarget<R: Regressor> {
        regressor: R,
        frame: Frame,
        /// The frames before this one. A memo ends in it, since it means nothing in another.
        reviews: u8,
        fence: Fence,
        opening: Option<Box<Opening<R>>>,
    }
}

impl<B: BuildRegressor<Regressor: Clone>> BuildRegressor for ScaledTargetSettings<B> {
    type Regressor = ScaledTarget<B::Regressor>;

    fn build_regressor(&self, context: &Context) -> Result<Self::Regressor> {
        let row_bytes = size_of::<EarlyRow>() + context.shape().width() * size_of::<f64>();
        let own_bytes = size_of::<Self::Regressor>() + (MOST_ROWS + 1) * row_bytes;
        let untaught_bytes = context.build_inner_regressor(&self.0, own_bytes)?.memory_bytes();
        let regressor = context.build_inner_regressor(&self.0, own_bytes + untaught_bytes)?;
        let opening = Some(Box::new(Opening { untaught: regressor.clone(), rows: Vec::new() }));
        let (frame, fence) = Default::default();
        Ok(ScaledTarget { regressor, frame, reviews: 0, fence, opening })
    }
}

impl<R: Regressor> ScaledTarget<R> {
    /// The regressor behind it.
    pub fn regressor(&self) -> &R {
        &self.regressor
    }

    #[inline]
    fn teach(&mut self, mut example: Example<'_, Regression>) -> Result<()> {
        let target = self.fence.cut(example.target);
        let mut frame = self.frame;
        example.target = frame.admit(target);
        self.regressor.learn_example(example)?;
        self.frame = frame;
        self.fence.add(target);
        Ok(())
    }

    fn restore(&mut self) -> Result<()> {
        self.frame.centre.map_or(Ok(()), Regression::check)?;
        let rows = self.opening.as_ref().map_or(&[][..], |opening| &opening.rows);
        for row in rows {
            Regression::check(row.target)?;
            check_weight(row.weight)?;
        }
        let is_sound = (0.0..=2.0 * MAX_MAGNITUDE).contains(&self.frame.unit);
        check_state(is_sound && rows.len() < MOST_ROWS, "the scale of the targets is impossible")
    }
}

impl<R: Regressor + Clone> ScaledTarget<R> {
    #[cold]
    fn keep_early(&mut self, example: Example<'_, Regression>) -> Result<()> {
        let Some(mut opening) = self.opening.take() else { return Ok(()) };
        let Example { features: Features { x, tokens, .. }, target, weight, .. } = example;
        let is_early = opening.rows.len() < REVIEWS[1];
        if is_early || opening.rows.last().is_some_and(|last| last.target != target) {
            opening.rows.push(EarlyRow { x: x.to_vec(), tokens: tokens.to_vec(), target, weight });
            if is_early && REVIEWS.contains(&opening.rows.len()) {
                self.review(&opening, WILD_SPANS)?;
            } else if !is_early && opening.is_due_for_late_review() {
                self.review(&opening, VERY_WILD_SPANS)?;
            }
        }
        let has_varied = opening.rows.len() >= REVIEWS[1] && self.fence.changes() > VARIED;
        self.opening = Some(opening).filter(|kept| kept.rows.len() < MOST_ROWS && !has_varied);
        Ok(())
    }

    fn review(&mut self, opening: &Opening<R>, wild_spans: f64) -> Result<()> {
        let Opening { untaught, rows } = opening;
        let sorted = opening.sorted_targets();
        let tame = |target: f64| tamed(target, &sorted, wild_spans);
        let unit = Extent::from_iter(sorted.iter().copied().map(tame)).span();
        self.frame = Frame { centre: Some(sorted[sorted.len() / 2]), unit };
        self.fence = Fence::default();
        rows.iter().for_each(|row| self.fence.add(tame(row.target)));
        self.reviews = self.reviews.wrapping_add(1);
        self.regressor = untaught.clone();
        for row in rows {
            let features = Features::new(&row.x, &row.tokens);
            let example = Example::new(features, self.frame.admit(tame(row.target)), None);
            self.regressor.learn_example(example.weighted(row.weight))?;
        }
        Ok(())
    }
}

impl<R: Regressor + Clone> Regressor for ScaledTarget<R> {
    #[inline]
    fn learn_example(&mut self, mut example: Example<'_, Regression>) -> Result<()> {
        Regression::check(example.target)?;
        if !example.counts_for(self)? {
            return self.regressor.learn_example(example);
        }
        example.late = example.late.map(|late| late.of_version(self.reviews.into()));
        self.teach(example)?;
        if self.opening.is_some() {
            self.keep_early(example)?;
        }
        Ok(())
    }

    #[inline]
    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.regressor.predict_into(features, out)?;
        let Frame { centre: Some(centre), unit } = self.frame else { return Ok(()) };
        out.map_numbers(|number| self.fence.within(1.0, centre + unit * number));
        out.sign_memo(self.reviews.into());
        Ok(())
    }

    fn check_row(&self, x: &[f64]) -> Result<()> {
        self.regressor.check_row(x)
    }

    fn memory_bytes(&self) -> usize {
        let opening = self.opening.as_deref().map_or(0, |Opening { untaught, rows }| {
            let values = rows.iter().map(|row| heap_bytes(&row.x) + heap_bytes(&row.tokens));
            untaught.memory_bytes() + heap_bytes(rows) + values.sum::<usize>()
        });
        size_of::<Self>() - size_of::<R>() + self.regressor.memory_bytes() + opening
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.regressor.gauges()
    }

    fn reads_tokens(&self) -> bool {
        self.regressor.reads_tokens()
    }

    fn set_threads(&mut self, threads: usize) {
        self.regressor.set_threads(threads);
        if let Some(opening) = &mut self.opening {
            opening.untaught.set_threads(threads);
        }
    }

    fn minds_age(&self) -> bool {
        self.regressor.minds_age()
    }

    fn takes_weights(&self) -> bool {
        self.regressor.takes_weights()
    }
}
