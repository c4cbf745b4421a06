//! Linear regression that forgets.

use stream::settings::{POSITIVE, check_range};
use stream::{
    BuildRegressor, Context, Example, Features, MAX_MAGNITUDE, Prediction, Regression, Regressor,
    Result, Settings, check_complete, check_parameters, check_state, heap_bytes, packed,
};

use crate::ridge::solve_penalised;

/// The equations are solved after so many rows for each feature, so that a row's cost stays quadratic.
const ROWS_A_FEATURE: f64 = 0.5;

/// A variance that has faded below this is dropped, before it becomes subnormal and slow.
const LEAST_SCATTER: f64 = 1e-200;

stream::settings! {
    /// Settings for [`LeastSquares`].
    pub struct LeastSquaresSettings {
        /// Rows after which a row's weight has faded to a third; `none` remembers all.
        memory: Option<u32> = Some(2000);
        /// Strength of the L2 penalty on the standardised weights, in rows.
        l2: f64 = 1.0, in POSITIVE;
    }
    check memory_is_possible;
}

fn memory_is_possible(settings: &LeastSquaresSettings) -> Result<()> {
    check_range("memory", settings.memory.unwrap_or(2), 2..)
}

stream::stored! {
    /// Ridge regression on fading means and covariances. The features' units and offsets do not matter,
    /// nor whether they are correlated. It takes complete, numeric rows.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct LeastSquares {
        settings: LeastSquaresSettings,
        weight: f64,
        /// Those of the features, and then the target's.
        #[serde(with = "packed")]
        means: Vec<f64>,
        /// For each pair of those, the weighted sum of the products of their distances from the means.
        #[serde(with = "packed")]
        scatter: Vec<f64>,
        #[serde(with = "packed")]
        slopes: Vec<f64>,
        unsolved: u32,
    }
    transient {
        gaps: Vec<f64>,
        factors: Vec<f64>,
        products: Vec<f64>,
    }
}

impl BuildRegressor for LeastSquaresSettings {
    type Regressor = LeastSquares;

    fn build_regressor(&self, context: &Context) -> Result<LeastSquares> {
        self.validate()?;
        let width = context.numeric_width()?;
        let numbers = (width + 1).saturating_mul(2 * width + 8);
        context.left_after(size_of::<LeastSquares>() + numbers.saturating_mul(size_of::<f64>()))?;
        Ok(LeastSquares {
            settings: self.clone(),
            weight: 0.0,
            means: vec![0.0; width + 1],
            scatter: vec![0.0; (width + 1) * (width + 1)],
            slopes: vec![0.0; width],
            unsolved: 0,
            gaps: Vec::new(),
            factors: Vec::new(),
            products: Vec::new(),
        })
    }
}

impl LeastSquares {
    /// What each feature adds to the answer when it rises by 1.
    pub fn slopes(&self) -> &[f64] {
        &self.slopes
    }

    /// Welford's update, which stays accurate when the spread is tiny beside the mean.
    fn add(&mut self, x: &[f64], target: f64, weight: f64) {
        let before = self.weight;
        self.weight += weight;
        let share = weight / self.weight;
        let root = (before * share).sqrt();
        self.gaps.resize(self.means.len(), 0.0);
        let values = x.iter().chain([&target]);
        for ((gap, mean), value) in self.gaps.iter_mut().zip(&mut self.means).zip(values) {
            *gap = root * (value - *mean);
            *mean += share * (value - *mean);
        }
        kernels::add_outer(&mut self.scatter, &self.gaps, &self.gaps);
    }

    fn solve(&mut self) {
        let width = self.slopes.len();
        let rows = || self.scatter.chunks_exact(width + 1).take(width);
        self.factors.resize(width, 0.0);
        for (feature, (factor, row)) in self.factors.iter_mut().zip(rows()).enumerate() {
            let deviation = (row[feature] / self.weight).sqrt();
            let varies = deviation > (1e-12 * self.means[feature].abs()).max(1e-80);
            *factor = if varies { deviation.recip() } else { 0.0 };
        }
        self.products.clear();
        self.products.reserve_exact(width * width);
        self.gaps.clear();
        for (row, own) in rows().zip(&self.factors) {
            let pairs = row.iter().zip(&self.factors);
            self.products.extend(pairs.map(|(sum, other)| sum * own * other));
            self.gaps.push(row[width] * own);
        }
        self.slopes.fill(0.0);
        let penalty = self.settings.l2.max(1e-10 * self.weight);
        solve_penalised((&mut self.products, width), penalty, &self.gaps, &mut self.slopes);
        self.slopes.iter_mut().zip(&self.factors).for_each(|(slope, factor)| *slope *= factor);
    }

    fn fade(&mut self, rows: u32) {
        let Some(memory) = self.settings.memory else { return };
        let kept = kernels::exp(-f64::from(rows) / f64::from(memory)).max(1e-6);
        self.weight *= kept;
        for sum in &mut self.scatter {
            *sum = if sum.abs() > LEAST_SCATTER { *sum * kept } else { 0.0 };
        }
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        let width = self.slopes.len();
        check_parameters(&self.slopes, width)?;
        check_parameters(&self.means, width + 1)?;
        check_parameters(&self.scatter, (width + 1) * (width + 1))?;
        let is_sound = (0.0..f64::INFINITY).contains(&self.weight) && self.unsolved < 1 << 30;
        check_state(is_sound, "a linear regression is miscounted")
    }
}

impl Regressor for LeastSquares {
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()> {
        if !example.is_worth_learning(self)? {
            return Ok(());
        }
        self.add(example.features.x, example.target, example.weight);
        self.unsolved += 1;
        let period = (ROWS_A_FEATURE * self.slopes.len() as f64).min(self.weight / 2.0);
        if f64::from(self.unsolved) >= period {
            if !self.slopes.is_empty() {
                self.solve();
            }
            let rows = std::mem::take(&mut self.unsolved);
            self.fade(rows);
        }
        Ok(())
    }

    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.check_row(features.x)?;
        let terms = features.x.iter().zip(&self.means).zip(&self.slopes);
        let rise: f64 = terms.map(|((value, mean), slope)| slope * (value - mean)).sum();
        let number = (self.means[self.slopes.len()] + rise).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE);
        out.set_number((self.weight > 0.0).then_some(number));
        Ok(())
    }

    fn check_row(&self, x: &[f64]) -> Result<()> {
        check_complete(x, self.slopes.len())
    }

    fn memory_bytes(&self) -> usize {
        let kept = [&self.means, &self.scatter, &self.slopes];
        let buffers = kept.into_iter().chain([&self.gaps, &self.factors, &self.products]);
        size_of::<Self>() + buffers.map(heap_bytes).sum::<usize>()
    }
}

#[test]
fn a_worked_example_has_the_slope_of_the_normal_equations() {
    let settings = LeastSquaresSettings::default().memory(None).l2(1.0);
    let mut model = settings.build_regressor(&Context::numeric(1)).unwrap();
    for (x, target) in [(1e9 + 1.0, 2.0), (1e9 + 2.0, 3.0), (1e9 + 3.0, 7.0)] {
        model.learn_one(&[x], target).unwrap();
    }
    // Without a penalty the slope is 5 / 2. One more row of no slope leaves three quarters of that.
    approx::assert_relative_eq!(model.slopes()[0], 1.875, epsilon = 1e-9);
    let number = model.predict_one(&[1e9 + 4.0]).unwrap().unwrap();
    approx::assert_relative_eq!(number, 4.0 + 2.0 * 1.875, epsilon = 1e-9);
}
