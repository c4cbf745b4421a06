//! The vote of the nearest rows.

use kernels::LANES;
use stream::{
    Build, Classifier, Context, Gauge, MAX_CLASSES, Prediction, Result, Settings, check_class,
    check_complete, check_state,
};

use crate::nearest::Nearest;
use crate::window::Window;

stream::settings! {
    /// Settings for [`Knn`].
    pub struct KnnSettings {
        /// Neighbours that vote.
        k: usize = 10, in 1..;
        /// Latest rows that are kept; fewer if the memory budget is too small for them.
        window: usize = 1000, in 1..;
    }
}

stream::stored! {
    /// An unweighted vote of the `k` rows in the window that are nearest in Euclidean distance. Of
    /// equally near rows, the newer votes.
    #[derive(Clone, Debug)]
    pub struct Knn {
        settings: KnnSettings,
        window: Window,
        classes: usize,
    }
}

impl Build for KnnSettings {
    type Model = Knn;

    fn build(&self, context: &Context) -> Result<Knn> {
        self.validate()?;
        let width = context.numeric_width()?;
        let group = Window::group_bytes(width);
        let affordable = (1 + context.left_after(size_of::<Knn>() + group)? / group) * LANES;
        Ok(Knn {
            settings: self.clone(),
            window: Window::new(width, self.window.min(affordable)),
            classes: 0,
        })
    }
}

impl Knn {
    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        let known = (0..self.window.len()).all(|slot| self.window.label(slot) < self.classes);
        check_state(known && self.classes <= MAX_CLASSES, "a stored row has an unknown class")
    }
}

impl Classifier for Knn {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_complete(x, self.window.width())?;
        check_class(class)
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.check_row(x, class)?;
        self.window.push(x, class);
        self.classes = self.classes.max(class + 1);
        Ok(())
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        check_complete(x, self.window.width())?;
        let k = self.settings.k.min(self.window.len());
        if k == 0 {
            out.begin(0);
            return Ok(());
        }
        out.with_scratch(|distances, out| {
            self.window.distances(x, distances);
            out.with_scratch(|best, out| {
                let mut nearest = Nearest::new(k, best);
                for slots in self.window.by_age().into_iter().rev() {
                    nearest.offer_backwards(distances, slots);
                }
                let votes = out.begin(self.classes);
                nearest.found().for_each(|(_, slot)| votes[self.window.label(slot)] += 1.0);
            });
        });
        out.normalise();
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.classes
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.window.heap_bytes()
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("rows_kept", self.window.len() as f64)]
    }
}
