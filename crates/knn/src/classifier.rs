//! The vote of the nearest rows.

use std::collections::VecDeque;

use kernels::LANES;
use stream::{
    Build, Classifier, Context, Gauge, MAX_CLASSES, Prediction, Result, Settings,
    WeightedClassifier, check_class, check_complete, check_state, check_weight,
};

use crate::nearest::Nearest;
use crate::window::Window;

stream::settings! {
    /// Settings for [`Knn`] and [`KnnRegressor`](crate::KnnRegressor).
    pub struct KnnSettings {
        /// Neighbours that vote.
        k: usize = 10, in 1..;
        /// Latest rows that are kept; fewer if the memory budget is too small for them.
        window: usize = 1000, in 1..;
    }
}

stream::stored! {
    /// A vote of the `k` rows in the window that are nearest in Euclidean distance, each with its row's
    /// weight. Of equally near rows, the newer votes.
    #[derive(Clone, Debug)]
    pub struct Knn {
        settings: KnnSettings,
        pub(crate) window: Window,
        /// Those of the window's rows, from the oldest; none until a row has had a weight.
        #[serde(default)]
        weights: VecDeque<f64>,
        classes: usize,
    }
}

impl Build for KnnSettings {
    type Model = Knn;

    fn build(&self, context: &Context) -> Result<Knn> {
        self.build_beside(0, context)
    }
}

impl KnnSettings {
    /// One that leaves room for so many more bytes with each of its rows.
    pub(crate) fn build_beside(&self, row_bytes: usize, context: &Context) -> Result<Knn> {
        self.validate()?;
        let width = context.numeric_width()?;
        let group = Window::group_bytes(width) + LANES * (size_of::<f64>() + row_bytes);
        let affordable = (1 + context.left_after(size_of::<Knn>() + group)? / group) * LANES;
        Ok(Knn {
            settings: self.clone(),
            window: Window::new(width, self.window.min(affordable)),
            weights: VecDeque::new(),
            classes: 0,
        })
    }
}

impl Knn {
    /// Takes the weight of the row that is about to join the window.
    fn keep_weight(&mut self, weight: f64) {
        if self.weights.is_empty() && weight == 1.0 {
            return;
        }
        self.weights.resize(self.window.len(), 1.0);
        if self.window.len() == self.window.capacity() {
            self.weights.pop_front();
        }
        self.weights.push_back(weight);
    }

    /// Visits the slot and the weight of each neighbour of a checked row.
    #[inline]
    pub(crate) fn visit_neighbours(
        &self,
        x: &[f64],
        scratch: &mut Prediction,
        mut visit: impl FnMut(usize, f64),
    ) {
        let k = self.settings.k.min(self.window.len());
        if k == 0 {
            return;
        }
        scratch.with_scratch(|distances, scratch| {
            self.window.distances(x, distances);
            scratch.with_scratch(|best, _| {
                let mut nearest = Nearest::new(k, best);
                for slots in self.window.by_age().into_iter().rev() {
                    nearest.offer_backwards(distances, slots);
                }
                nearest.found().for_each(|(_, slot)| visit(slot, self.weight(slot)));
            });
        });
    }

    fn weight(&self, slot: usize) -> f64 {
        self.weights.get(self.window.rows_before(slot)).copied().unwrap_or(1.0)
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        self.weights.iter().try_for_each(|&weight| check_weight(weight))?;
        let known = (0..self.window.len()).all(|slot| self.window.label(slot) < self.classes);
        check_state(known && self.classes <= MAX_CLASSES, "a stored row has an unknown class")
    }
}

impl WeightedClassifier for Knn {
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        self.check_row(x, class)?;
        check_weight(weight)?;
        if weight == 0.0 {
            return Ok(());
        }
        self.keep_weight(weight);
        self.window.push(x, class);
        self.classes = self.classes.max(class + 1);
        Ok(())
    }
}

impl Classifier for Knn {
    stream::learn_by_weight!();

    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_complete(x, self.window.width())?;
        check_class(class)
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_weighted(x, class, 1.0)
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        check_complete(x, self.window.width())?;
        out.with_scratch(|votes, out| {
            votes.resize(self.classes, 0.0);
            self.visit_neighbours(x, out, |slot, weight| votes[self.window.label(slot)] += weight);
            out.set_proportional(votes);
        });
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.classes
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.window.heap_bytes() + self.weights.len() * size_of::<f64>()
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("rows_kept", self.window.len() as f64)]
    }
}
