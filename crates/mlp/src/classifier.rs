//! The network as a classifier.

use stream::settings::FRACTION;
use stream::{
    Build, ClassCounts, Classifier, Context, Error, Prediction, Result, Settings,
    WeightedClassifier, check_budget, check_class, check_complete, check_state, check_weight,
};

use crate::layer::Layer;
use crate::optimiser::Clock;

/// More layers than this could carry the largest allowed input to infinity.
const MAX_HIDDEN_LAYERS: usize = 16;
const MAX_UNITS: usize = 1_000_000;

stream::settings! {
    /// Settings for [`Mlp`].
    pub struct MlpSettings {
        /// ReLU units in each hidden layer, such as `100` or `(64,32)`.
        hidden: Vec<usize> = vec![100];
        /// Adam's step size.
        rate: f64 = 0.001, in FRACTION;
        /// Strength of the L2 penalty on the weights.
        l2: f64 = 1e-4, in 0.0..=1.0;
    }
    check layers_are_possible;
}

fn layers_are_possible(settings: &MlpSettings) -> Result<()> {
    let hidden = &settings.hidden;
    if hidden.len() <= MAX_HIDDEN_LAYERS
        && hidden.iter().all(|units| (1..=MAX_UNITS).contains(units))
    {
        return Ok(());
    }
    let expected = format!("at most {MAX_HIDDEN_LAYERS} layers of 1 to {MAX_UNITS} units");
    Err(Error::setting("hidden", expected, format!("{hidden:?}")))
}

impl MlpSettings {
    /// The number of inputs and of outputs of each layer.
    fn sizes(&self, width: usize, classes: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
        let hidden = self.hidden.iter().copied();
        let outputs = if classes <= 2 { 1 } else { classes };
        std::iter::once(width).chain(hidden.clone()).zip(hidden.chain([outputs]))
    }

    /// The lengths of the gradient and of the activations that a step needs.
    fn scratch_lengths(&self, width: usize, classes: usize) -> (usize, usize) {
        let gradient = self.sizes(width, classes).map(|(inputs, outputs)| inputs * outputs).max();
        (gradient.unwrap_or(0), width + self.hidden.iter().sum::<usize>() + classes.max(2))
    }

    fn bytes_for(&self, width: usize, classes: usize) -> usize {
        let parameters: usize = self.sizes(width, classes).map(|(i, o)| (i + 1) * o).sum();
        let (gradient, activations) = self.scratch_lengths(width, classes);
        size_of::<Mlp>()
            + (self.hidden.len() + 1) * (size_of::<Layer>() + size_of::<usize>())
            + (3 * parameters + gradient + 2 * activations + classes) * size_of::<f64>()
    }
}

stream::stored! {
    /// ReLU layers under a softmax, trained on the log loss. Two classes share one logistic output.
    #[derive(Clone, Debug)]
    pub struct Mlp {
        settings: MlpSettings,
        width: usize,
        layers: Vec<Layer>,
        clock: Clock,
        counts: ClassCounts,
        budget: usize,
    }
    transient {
        /// The input, each hidden layer's outputs, and a score for each class.
        activations: Vec<f64>,
        /// The loss's gradient at each activation.
        errors: Vec<f64>,
        gradient: Vec<f64>,
    }
}

impl Build for MlpSettings {
    type Model = Mlp;

    fn build(&self, context: &Context) -> Result<Mlp> {
        self.validate()?;
        let width = context.numeric_width()?;
        context.left_after(self.bytes_for(width, 2))?;
        let mut rng = context.rng();
        let mut model = Mlp {
            settings: self.clone(),
            width,
            layers: self.sizes(width, 2).map(|(i, o)| Layer::new(i, o, &mut rng)).collect(),
            clock: Clock::default(),
            counts: ClassCounts::default(),
            budget: context.budget(),
            activations: Vec::new(),
            errors: Vec::new(),
            gradient: Vec::new(),
        };
        model.size_scratch();
        Ok(model)
    }
}

impl Mlp {
    fn size_scratch(&mut self) {
        let (gradient, activations) = self.settings.scratch_lengths(self.width, self.n_classes());
        self.gradient = vec![0.0; gradient];
        self.activations = vec![0.0; activations];
        self.errors = vec![0.0; activations];
    }

    /// Fills `activations`, and gives its end: the probability of each class, and of at least two.
    fn forward<'a>(&self, x: &[f64], activations: &'a mut [f64]) -> &'a [f64] {
        let (mut input, mut rest) = activations.split_at_mut(x.len());
        input.copy_from_slice(x);
        let (hidden, last) = self.layers.split_at(self.layers.len() - 1);
        for layer in hidden {
            let output;
            (output, rest) = rest.split_at_mut(layer.outputs());
            layer.forward(input, output);
            output.iter_mut().for_each(|value| *value = if *value > 0.0 { *value } else { 0.0 });
            input = output;
        }
        // A logistic output is a softmax whose first score is held at 0.
        rest[0] = 0.0;
        let held = rest.len() - last[0].outputs();
        last[0].forward(input, &mut rest[held..]);
        rest[self.n_classes()..].fill(f64::NEG_INFINITY);
        self.counts.rule_out_unseen(rest);
        kernels::softmax(rest);
        rest
    }

    /// Fills `errors` with the gradient of the weighted log loss of `class`.
    fn backward(&mut self, class: usize, weight: f64) {
        let first_score = self.errors.len() - self.n_classes().max(2);
        self.errors[first_score..].copy_from_slice(&self.activations[first_score..]);
        self.errors[first_score + class] -= 1.0;
        self.errors[first_score..].iter_mut().for_each(|error| *error *= weight);
        let mut input_end = first_score;
        let mut output_end = self.errors.len();
        for (layer, &inputs) in self.layers[1..].iter().zip(&self.settings.hidden).rev() {
            let (input, (below, above)) =
                (input_end - inputs..input_end, self.errors[..output_end].split_at_mut(input_end));
            let error = &above[above.len() - layer.outputs()..];
            layer.backward(&self.activations[input.clone()], error, &mut below[input]);
            (input_end, output_end) = (input_end - inputs, input_end);
        }
    }

    fn descend(&mut self) {
        let step = self.clock.tick(self.settings.rate, self.settings.l2);
        let mut input = 0..self.width;
        let last = self.layers.len() - 1;
        for (index, layer) in self.layers.iter_mut().enumerate() {
            let end = if index == last { self.errors.len() } else { input.end + layer.outputs() };
            let output = end - layer.outputs()..end;
            layer.descend(
                step,
                &self.activations[input],
                &self.errors[output.clone()],
                &mut self.gradient,
            );
            input = output;
        }
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        self.clock.check()?;
        check_state(self.layers.len() == self.settings.hidden.len() + 1, "a layer is missing")?;
        let sizes = self.settings.sizes(self.width, self.n_classes());
        self.layers.iter().zip(sizes).try_for_each(|(layer, (i, o))| layer.check(i, o))?;
        self.size_scratch();
        Ok(())
    }
}

impl WeightedClassifier for Mlp {
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        self.check_row(x, class)?;
        check_weight(weight)?;
        if weight == 0.0 {
            return Ok(());
        }
        let known = self.n_classes();
        self.counts.add(class, weight);
        if class >= known.max(2) {
            // A logistic output becomes the score of class 1.
            self.layers[self.settings.hidden.len()].widen(class + 1, usize::from(known <= 2));
            self.size_scratch();
        }
        let mut activations = std::mem::take(&mut self.activations);
        self.forward(x, &mut activations);
        self.activations = activations;
        self.backward(class, weight);
        self.descend();
        Ok(())
    }
}

impl Classifier for Mlp {
    stream::learn_by_weight!();

    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_complete(x, self.width)?;
        if class >= self.n_classes() {
            check_class(class)?;
            check_budget(self.settings.bytes_for(self.width, class + 1), self.budget)?;
        }
        Ok(())
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_weighted(x, class, 1.0)
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        check_complete(x, self.width)?;
        let classes = self.n_classes();
        out.with_scratch(|activations, out| {
            let probabilities = out.begin(classes);
            if classes > 0 {
                activations.resize(self.activations.len(), 0.0);
                probabilities.copy_from_slice(&self.forward(x, activations)[..classes]);
            }
        });
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        self.settings.bytes_for(self.width, self.n_classes())
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use stream::conformance::Conformance;

    use super::*;

    const X: [f64; 3] = [0.3, -0.8, 1.1];

    fn untrained(hidden: &[usize], classes: usize) -> Mlp {
        let settings = MlpSettings::default().hidden(hidden.to_vec()).l2(0.0);
        let mut model = settings.build(&Context::numeric(3)).unwrap();
        (0..classes).for_each(|class| model.learn_one(&X, class).unwrap());
        model
    }

    fn loss(model: &Mlp) -> f64 {
        -model.forward(&X, &mut model.activations.clone())[1].ln()
    }

    #[test]
    fn every_weight_moves_against_its_finite_difference() {
        for (hidden, classes) in [(&[][..], 2), (&[9], 2), (&[9, 5], 2), (&[10, 4, 6], 4)] {
            let mut before = untrained(hidden, classes);
            for layer in &mut before.layers {
                layer.weights = crate::optimiser::Parameters::new(layer.weights.values.clone());
            }
            let mut after = before.clone();
            after.learn_one(&X, 1).unwrap();
            let step = before.clock.clone().tick(0.001, 0.0);
            for (depth, layer) in after.layers.iter().enumerate() {
                for (index, moved) in layer.weights.values.iter().enumerate() {
                    let nudged = |by: f64| {
                        let mut model = before.clone();
                        model.layers[depth].weights.values[index] += by;
                        loss(&model)
                    };
                    let gradient = (nudged(1e-6) - nudged(-1e-6)) / 2e-6;
                    assert_abs_diff_eq!(layer.weights.mean(index), 0.1 * gradient, epsilon = 1e-8);
                    let change =
                        step.rate * 0.1 * gradient / ((0.001_f64).sqrt() * gradient.abs() + 1e-8);
                    assert_abs_diff_eq!(
                        *moved,
                        before.layers[depth].weights.values[index] - change,
                        epsilon = 1e-6
                    );
                }
            }
        }
    }

    #[test]
    fn a_third_class_keeps_the_odds_of_the_first_two() {
        let mut model = untrained(&[9], 2);
        let before = loss(&model);
        model.settings.rate = 1e-300;
        model.learn_one(&X, 2).unwrap();
        let after = model.forward(&X, &mut model.activations.clone()).to_vec();
        assert_abs_diff_eq!(-(after[1] / (after[0] + after[1])).ln(), before, epsilon = 1e-12);
    }

    #[test]
    fn an_unreasonable_size_is_refused_at_once() {
        let huge = MlpSettings::default().hidden(vec![MAX_UNITS; 2]).build(&Context::numeric(3));
        assert!(matches!(huge, Err(Error::OverBudget { needed: 1_000_000_000_000.., .. })));
    }

    #[test]
    fn a_deep_network_conforms() {
        let settings = MlpSettings::default().hidden(vec![24, 12]).rate(0.003);
        Conformance::new(settings).needs_dense_rows().smaller(20_000, 1000).run().unwrap();
    }
}
