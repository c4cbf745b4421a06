//! Gaussian naive Bayes.

use kernels::{RUN_CLASSES, RUN_ROWS, Variance};
use stream::{
    Build, ClassCounts, Classifier, Context, Prediction, Predictions, Result, Rows, Settings,
    Shape, WeightedClassifier, check_budget, check_class, check_weight,
};

use crate::ClassProfiles;

stream::settings! {
    /// Settings for [`GaussianNb`].
    pub struct GaussianNbSettings {
        /// Share of the largest feature variance that is added to every variance.
        smoothing: f64 = 1e-9, in 0.0..=1.0;
    }
}

stream::stored! {
    /// Naive Bayes with a normal distribution for each numeric feature and class, and counts for
    /// each nominal one.
    ///
    /// New categories are counted while it fills less than half its budget, so that room is left
    /// for new classes.
    #[derive(Clone, Debug)]
    pub struct GaussianNb {
        settings: GaussianNbSettings,
        shape: Shape,
        counts: ClassCounts,
        profiles: ClassProfiles,
        budget: usize,
    }
    transient {
        category_room: usize,
    }
}

impl Build for GaussianNbSettings {
    type Model = GaussianNb;

    fn build(&self, context: &Context) -> Result<GaussianNb> {
        let mut model = GaussianNb {
            settings: self.clone(),
            shape: context.shape().clone(),
            counts: ClassCounts::default(),
            profiles: ClassProfiles::new(context.shape().columns()),
            budget: context.budget(),
            category_room: 0,
        };
        model.restore()?;
        context.left_after(model.bytes_for(2))?;
        Ok(model)
    }
}

impl GaussianNb {
    /// The weight of each class.
    pub fn counts(&self) -> &ClassCounts {
        &self.counts
    }

    /// The moments of each numeric feature within a class. Panics on a class beyond those learned.
    pub fn moments(&self, class: usize) -> impl Iterator<Item = stream::Moments> + Clone {
        self.profiles.numeric(class)
    }

    fn bytes_for(&self, classes: usize) -> usize {
        size_of::<Self>()
            + self.shape.heap_bytes()
            + self.profiles.bytes_for(classes)
            + classes * size_of::<f64>()
    }

    fn measure_room(&mut self) {
        self.category_room = (self.budget / 2).saturating_sub(self.memory_bytes());
    }

    #[inline]
    fn score(&self, x: &[f64], scores: &mut [f64]) {
        let variance = Variance::Smoothed(self.settings.smoothing);
        self.profiles.scores(self.shape.columns(), x, self.counts.weights(), variance, scores);
    }

    /// A quicker way for a few numbers and classes. It takes the first rows as far as they are sound and of known
    /// classes, writes their scores, and says how many those were.
    fn test_then_train_run(
        &mut self,
        rows: Rows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> usize {
        let classes = self.n_classes();
        let is_suited = classes <= RUN_CLASSES
            && classes == self.profiles.n_classes()
            && !self.counts.weights().contains(&0.0);
        let Some(normals) = self.profiles.single_group().filter(|_| is_suited) else { return 0 };
        let is_usual =
            |&(x, &class): &(&[f64], &usize)| class < classes && self.shape.check(x).is_ok();
        let len = rows.iter().zip(labels).take(RUN_ROWS).take_while(is_usual).count();
        if len == 0 {
            return 0;
        }
        let run = (rows.slice(0..len).values(), &labels[..len]);
        let variance = Variance::Smoothed(self.settings.smoothing);
        let priors = &mut [0.0; RUN_CLASSES][..classes];
        priors.copy_from_slice(self.counts.weights());
        let scores = &mut [0.0; RUN_ROWS * RUN_CLASSES][..len * classes];
        kernels::log_posteriors_then_add(normals, run, variance, priors, scores);
        for (scores, &class) in scores.chunks(classes).zip(labels) {
            out.push(scores);
            self.counts.add(class, 1.0);
        }
        len
    }

    fn test_then_train_row(
        &mut self,
        x: &[f64],
        class: usize,
        out: &mut Predictions,
    ) -> Result<()> {
        self.check_row(x, class)?;
        out.push_with(|answer| {
            self.score(x, answer.begin(self.n_classes()));
            self.count(x, class, 1.0);
            Ok(())
        })
    }

    #[inline]
    fn count(&mut self, x: &[f64], class: usize, weight: f64) {
        let new_class = class >= self.n_classes();
        self.counts.add(class, weight);
        if self.profiles.learn(self.shape.columns(), x, class, weight, self.category_room) > 0
            || new_class
        {
            self.measure_room();
        }
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        self.profiles.check(self.shape.columns())?;
        self.measure_room();
        Ok(())
    }
}

impl WeightedClassifier for GaussianNb {
    #[inline]
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        self.check_row(x, class)?;
        check_weight(weight)?;
        if weight > 0.0 {
            self.count(x, class, weight);
        }
        Ok(())
    }
}

impl Classifier for GaussianNb {
    stream::learn_by_weight!();

    #[inline]
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.shape.check(x)?;
        if class >= self.n_classes() {
            check_class(class)?;
            check_budget(self.bytes_for(class + 1), self.budget)?;
        }
        Ok(())
    }

    #[inline]
    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_weighted(x, class, 1.0)
    }

    #[inline]
    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        self.shape.check(x)?;
        let scores = out.begin(self.n_classes());
        self.score(x, scores);
        kernels::softmax(scores);
        Ok(())
    }

    /// Scores become probabilities in a pass of their own, in which no row waits for the one before.
    fn test_then_train(
        &mut self,
        rows: Rows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        let first = out.len();
        rows.with_labels(labels).map(drop)?;
        let mut learned = Ok(());
        let mut start = 0;
        while start < rows.len() && learned.is_ok() {
            let taken =
                self.test_then_train_run(rows.slice(start..rows.len()), &labels[start..], out);
            if taken == 0 {
                learned = self.test_then_train_row(rows.row(start), labels[start], out);
            }
            start += taken.max(1);
        }
        out.finish_from(first, kernels::softmax);
        learned
    }

    #[inline]
    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        self.bytes_for(self.n_classes())
    }
}
