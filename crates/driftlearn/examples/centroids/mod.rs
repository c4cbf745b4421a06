//! A small learner, written as a user would write one.

use driftlearn::stream::{
    self, Moments, Settings, check_budget, check_class, check_complete, check_state, grow_exactly,
};
use driftlearn::{Build, Classifier, Context, Prediction, Result};

stream::settings! {
    /// Settings for [`Centroids`].
    pub struct CentroidsSettings {
        /// Rows of each class that its centre remembers.
        memory: u32 = 200, in 2..;
    }
}

stream::stored! {
    /// Answers with the class whose recent rows lie nearest on average.
    #[derive(Clone, Debug)]
    pub struct Centroids {
        settings: CentroidsSettings,
        width: usize,
        budget: usize,
        /// Class by class.
        centres: Vec<Moments>,
    }
}

impl Build for CentroidsSettings {
    type Model = Centroids;

    fn build(&self, context: &Context) -> Result<Centroids> {
        let width = context.numeric_width()?;
        let budget = context.budget();
        let mut model = Centroids { settings: self.clone(), width, budget, centres: Vec::new() };
        model.restore()?;
        check_budget(model.bytes_for(2), budget)?;
        Ok(model)
    }
}

impl Centroids {
    fn bytes_for(&self, classes: usize) -> usize {
        size_of::<Self>() + classes * self.width * size_of::<Moments>()
    }

    /// `stored!` calls this after each load.
    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        stream::settings::check_range("features", self.width, 1..)?;
        check_state(self.centres.len().is_multiple_of(self.width), "a centre is incomplete")
    }
}

impl Classifier for Centroids {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_complete(x, self.width)?;
        check_class(class)?;
        check_budget(self.bytes_for(class + 1), self.budget).map(drop)
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.check_row(x, class)?;
        grow_exactly(&mut self.centres, (class + 1) * self.width, Moments::default());
        for (moments, &value) in self.centres[class * self.width..].iter_mut().zip(x) {
            moments.add_within(value, self.settings.memory.into());
        }
        Ok(())
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        check_complete(x, self.width)?;
        for (share, centre) in
            out.begin(self.n_classes()).iter_mut().zip(self.centres.chunks(self.width))
        {
            let gaps = centre.iter().zip(x).map(|(moments, value)| moments.mean() - value);
            let distance: f64 = gaps.map(|gap| gap * gap).sum();
            *share = if centre[0].weight() > 0.0 { 1.0 / (1e-9 + distance) } else { 0.0 };
        }
        out.normalise();
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.centres.len() / self.width
    }

    fn memory_bytes(&self) -> usize {
        self.bytes_for(self.n_classes())
    }
}
