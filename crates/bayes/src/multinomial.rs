//! Multinomial naive Bayes.

use kernels::ln;
use stream::{
    Build, ClassCounts, Classifier, Context, Gauge, Prediction, Result, Settings,
    WeightedClassifier, check_budget, check_class, check_parameters, check_state, check_values,
    check_weight, grow_exactly,
};

stream::settings! {
    /// Settings for [`MultinomialNb`].
    pub struct MultinomialNbSettings {
        /// Imagined count that every feature starts with in every class.
        smoothing: f64 = 1.0, in 1e-12..=1e12;
        /// Whether all classes are taken as equally likely beforehand.
        uniform_prior: bool = false;
    }
}

stream::stored! {
    /// Naive Bayes for features that are counts or other amounts.
    ///
    /// A missing value is no evidence. Nor is a negative one, which no amount can be: the gauge
    /// `negative_values_ignored` counts those, and `prep::MinMax` avoids them.
    #[derive(Clone, Debug)]
    pub struct MultinomialNb {
        settings: MultinomialNbSettings,
        width: usize,
        counts: ClassCounts,
        /// The sum of each feature, class by class.
        sums: Vec<f64>,
        negatives: u64,
        budget: usize,
    }
    transient {
        /// The log probability of each feature, laid out like `sums`.
        evidence: Vec<f64>,
    }
}

impl Build for MultinomialNbSettings {
    type Model = MultinomialNb;

    fn build(&self, context: &Context) -> Result<MultinomialNb> {
        self.validate()?;
        let width = context.numeric_width()?;
        context.left_after(MultinomialNb::bytes_for(width, 2))?;
        Ok(MultinomialNb {
            settings: self.clone(),
            width,
            counts: ClassCounts::default(),
            sums: Vec::new(),
            negatives: 0,
            budget: context.budget(),
            evidence: Vec::new(),
        })
    }
}

impl MultinomialNb {
    /// The sum of each feature over the rows of a class. Panics unless it is below
    /// [`n_classes`](Classifier::n_classes).
    pub fn sums(&self, class: usize) -> &[f64] {
        &self.sums[class * self.width..][..self.width]
    }

    fn bytes_for(width: usize, classes: usize) -> usize {
        size_of::<Self>() + classes * (2 * width + 1) * size_of::<f64>()
    }

    fn refresh(&mut self, class: usize) {
        let smoothing = self.settings.smoothing;
        let sums = &self.sums[class * self.width..][..self.width];
        let total = sums.iter().sum::<f64>() + smoothing * self.width as f64;
        for (evidence, sum) in self.evidence[class * self.width..].iter_mut().zip(sums) {
            *evidence = ln((sum + smoothing) / total);
        }
    }

    fn refresh_all(&mut self) {
        grow_exactly(&mut self.evidence, self.sums.len(), 0.0);
        (0..self.n_classes()).for_each(|class| self.refresh(class));
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        check_parameters(&self.sums, self.width.saturating_mul(self.n_classes()))?;
        check_state(self.sums.iter().all(|&sum| sum >= 0.0), "a sum of amounts is negative")?;
        self.refresh_all();
        Ok(())
    }
}

#[inline]
fn amount(value: f64) -> f64 {
    if value > 0.0 { value } else { 0.0 }
}

impl WeightedClassifier for MultinomialNb {
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        self.check_row(x, class)?;
        check_weight(weight)?;
        if weight == 0.0 {
            return Ok(());
        }
        let new_class = class >= self.n_classes();
        self.counts.add(class, weight);
        if new_class {
            grow_exactly(&mut self.sums, (class + 1) * self.width, 0.0);
            self.refresh_all();
        }
        for (sum, &value) in self.sums[class * self.width..].iter_mut().zip(x) {
            *sum += weight * amount(value);
            self.negatives = self.negatives.saturating_add(u64::from(value < 0.0));
        }
        self.refresh(class);
        Ok(())
    }
}

impl Classifier for MultinomialNb {
    stream::learn_by_weight!();

    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_values(x, self.width)?;
        if class >= self.n_classes() {
            check_class(class)?;
            check_budget(Self::bytes_for(self.width, class + 1), self.budget)?;
        }
        Ok(())
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_weighted(x, class, 1.0)
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        check_values(x, self.width)?;
        out.with_scratch(|amounts, out| {
            amounts.extend(x.iter().copied().map(amount));
            let scores = out.begin(self.n_classes());
            kernels::dot_rows(&self.evidence, amounts, scores);
            if !self.settings.uniform_prior {
                scores.iter_mut().zip(self.counts.weights()).for_each(|(s, &rows)| *s += ln(rows));
            }
            self.counts.rule_out_unseen(scores);
            kernels::softmax(scores);
        });
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        Self::bytes_for(self.width, self.n_classes())
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("negative_values_ignored", self.negatives as f64)]
    }
}
