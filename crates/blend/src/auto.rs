//! The experts and their mixer, as one classifier.

use knn::Recent;
use prep::{Scale, ScaleSettings};
use serde::{Deserialize, Serialize};
use stream::settings::check_range;
use stream::{
    Build, BuildTransformer, ClassCounts, Classification, Classifier, Context, Error, Example,
    Features, Gauge, LateLabel, Prediction, Predictions, Result, Rows, Settings, Shape, TokenRows,
    Transformer, check_budget, check_class, check_state, check_tokens,
};

use crate::curves::Curves;
use crate::forests::Forests;
use crate::history::History;
use crate::neighbours::Neighbours;
use crate::panel::{Panel, Query};
use crate::planes::Planes;
use crate::token_expert::TokenExpert;
use crate::{AutoBlueprint, AutoSettings, Mixer};

/// However large the budget, a tree gets no more than this, so that memory levels off early.
const TREE_BYTES: usize = 8 << 20;
/// Categories of a feature that get their own linear weights, if the budget has room.
const MOST_SLOTS: u32 = 1024;
const FEWEST_ROWS: usize = 16;
/// The table of tokens leaves room for this many classes that have not come yet.
const SPARE_CLASSES: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Panels<E> {
    forests: Option<Forests>,
    planes: Option<Planes>,
    curves: Option<Curves>,
    neighbours: Option<Neighbours>,
    history: Option<History>,
    guests: Vec<E>,
    /// It joins with the first row that has tokens, so that other streams do not pay for it.
    tokens: Option<TokenExpert>,
}

macro_rules! each_panel {
    ($panels:expr, $borrow:ident, $guests:expr, $panel:ty) => {
        [
            $panels.forests.$borrow().map(|panel| panel as $panel),
            $panels.planes.$borrow().map(|panel| panel as $panel),
            $panels.curves.$borrow().map(|panel| panel as $panel),
            $panels.neighbours.$borrow().map(|panel| panel as $panel),
            $panels.history.$borrow().map(|panel| panel as $panel),
            Some($guests as $panel),
            $panels.tokens.$borrow().map(|panel| panel as $panel),
        ]
        .into_iter()
        .flatten()
    };
}

impl<E: Classifier> Panels<E> {
    fn iter(&self) -> impl Iterator<Item = &dyn Panel> {
        each_panel!(self, as_ref, &self.guests, &dyn Panel)
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut dyn Panel> {
        each_panel!(self, as_mut, &mut self.guests, &mut dyn Panel)
    }

    fn experts(&self) -> usize {
        self.iter().map(Panel::len).sum()
    }

    /// The most that the parts which grow with the classes can take, with the scratch space of a row.
    fn growing_bytes(&self, shape: &Shape, classes: usize) -> usize {
        let planes = self
            .planes
            .as_ref()
            .map_or(0, |planes| Planes::bytes_for(shape, planes.slots(), classes));
        let scratch = 16 * (self.experts() + 4) * classes + 64 * shape.width();
        let curves = self.curves.as_ref().map_or(0, |curves| curves.bytes_for(classes));
        let tokens = self.tokens.as_ref().map_or(0, Panel::heap_bytes);
        let others = curves + tokens + History::bytes_for(classes) + scratch * size_of::<f64>();
        planes.saturating_add(others)
    }
}

stream::stored! {
    /// The built-in experts, any of type `E` that were added, and the mixer.
    #[derive(Clone, Debug)]
    pub struct Auto<E: Classifier = crate::NoExpert> {
        shape: Shape,
        scale: Scale,
        panels: Panels<E>,
        mixer: Mixer,
        counts: ClassCounts,
        /// What the parts that grow with the classes may take.
        room: usize,
        budget: usize,
    }
    transient {
        scratch: Prediction,
    }
}

impl<B: Build> Build for AutoBlueprint<B> {
    type Model = Auto<B::Model>;

    fn build(&self, context: &Context) -> Result<Self::Model> {
        let AutoSettings { history, trees, linear, window, .. } = self.settings;
        self.settings.validate()?;
        let (shape, budget) = (context.shape(), context.budget());
        let scale = ScaleSettings::default().memory(Some(5000)).clamp(Some(10.0)).build(context)?;
        // Parts of the budget: each forest 6, the neighbours 3, what grows with the classes 5, and each guest 10.
        let parts = 5
            + if trees > 0 { 12 } else { 0 }
            + if window > 0 { 3 } else { 0 }
            + 10 * self.experts.len();
        let own = size_of::<Self::Model>()
            + shape.heap_bytes()
            + scale.memory_bytes()
            + 4096
            + Forests::AHEAD_BYTES;
        let part = budget.saturating_sub(own) / parts;
        let of_whole = |share: usize| {
            move |error| match error {
                Error::OverBudget { needed, .. } => Error::OverBudget {
                    needed: needed.div_ceil(share).saturating_mul(parts).saturating_add(own),
                    budget,
                },
                other => other,
            }
        };
        let sized = |number, bytes| context.part(number).with_budget(bytes).with_threads(1);

        let halvings = |most: usize| std::iter::successors(Some(most), |size| Some(size / 2));
        let rows = halvings(window)
            .find(|&rows| rows <= FEWEST_ROWS || Recent::bytes_for(shape, rows) <= 3 * part)
            .unwrap_or(window);
        if window > 0 {
            check_budget(Recent::bytes_for(shape, rows), 3 * part).map_err(of_whole(3))?;
        }
        // There must be room left for many more classes than two.
        let slots = halvings(MOST_SLOTS as usize)
            .find(|&slots| slots <= 16 || Planes::bytes_for(shape, slots as u32, 64) <= 4 * part);
        let forests = || {
            Forests::new(
                &sized(0, (6 * part).min(trees * TREE_BYTES.max(1000 * shape.width()))),
                trees,
            )
            .map_err(of_whole(6))
        };
        let guest = |(expert, number): (&B, u64)| {
            expert.build(&sized(number, 10 * part)).map_err(of_whole(10))
        };
        let panels = Panels {
            forests: (trees > 0).then(forests).transpose()?,
            planes: linear.then(|| Planes::new(shape, slots.unwrap_or(16) as u32)).transpose()?,
            curves: Curves::new(shape)?.filter(|_| linear),
            neighbours: (window > 0).then(|| Neighbours::new(shape, rows)).transpose()?,
            history: history.then(History::default),
            guests: self.experts.iter().zip(1..).map(guest).collect::<Result<_>>()?,
            tokens: None,
        };
        check_range("experts", panels.experts(), 1..)?;
        check_budget(panels.growing_bytes(shape, 2), 5 * part).map_err(of_whole(5))?;
        Ok(Auto {
            shape: shape.clone(),
            scale,
            mixer: Mixer::new(panels.experts()),
            panels,
            counts: ClassCounts::default(),
            room: 5 * part,
            budget,
            scratch: Prediction::new(),
        })
    }
}

impl<E: Classifier> Auto<E> {
    /// Brings in the expert for tokens, if this row is the first to need it. It takes half of the room
    /// that more classes would leave.
    fn admit_token_expert(&mut self, features: Features<'_>) {
        if features.tokens.is_empty() || self.panels.tokens.is_some() || !self.reads_tokens() {
            return;
        }
        let taken = self.panels.growing_bytes(&self.shape, self.n_classes() + SPARE_CLASSES);
        self.panels.tokens = Some(TokenExpert::within(self.room.saturating_sub(taken) / 2));
        self.mixer.add_expert();
    }

    /// Lets the experts learn a checked row. Unless its memo is given, they answer first, into `out`.
    fn step(&mut self, example: Example<'_, Classification>, out: &mut Prediction) -> Result<()> {
        let Example { features: Features { x, tokens, .. }, target: class, weight, late, .. } =
            example;
        let Self { shape, scale, panels, mixer, counts, .. } = self;
        let query = Query { x, tokens, shape, scale, classes: counts.n_classes() };
        out.with_scratch(|opinions, out| {
            // A memo that is not one of ours is passed over, and the experts are asked again.
            let asked = late.is_none_or(|late| {
                late.memo.is_empty()
                    || mixer.learn_weighted(late.memo, (class, weight), late.age).is_err()
            });
            opinions.resize(mixer.n_experts() * query.classes, 0.0);
            let mut rest = &mut opinions[..];
            for panel in panels.iter_mut() {
                let own = rest.split_off_mut(..panel.len() * query.classes);
                panel.learn(query, (class, weight), own.filter(|_| asked), out)?;
            }
            if asked {
                mixer.mix_then_learn(
                    opinions,
                    (class, weight),
                    late.map_or(0, |late| late.age),
                    out,
                )?;
            }
            Ok::<(), Error>(())
        })?;
        counts.add(class, weight);
        self.scale.learn_one(x)?;
        self.admit_token_expert(Features::new(x, tokens));
        Ok(())
    }

    fn restore(&mut self) -> Result<()> {
        let (Panels { planes, curves, neighbours, history, .. }, classes) =
            (&self.panels, self.counts.n_classes());
        planes.iter().try_for_each(|planes| planes.check(&self.shape, classes))?;
        curves.iter().try_for_each(|curves| curves.check(&self.shape, classes))?;
        neighbours.iter().try_for_each(|neighbours| neighbours.check(&self.shape, classes))?;
        history.iter().try_for_each(History::check)?;
        let fits = self.scale.output_shape() == self.shape
            && self.mixer.n_experts() == self.panels.experts().max(1);
        check_state(fits, "the experts do not fit their mixer")
    }
}

impl<E: Classifier> Classifier for Auto<E> {
    #[inline]
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.shape.check(x)?;
        if class >= self.n_classes() {
            check_class(class)?;
            let needed = self.panels.growing_bytes(&self.shape, class + 1);
            if needed > self.room {
                let needed =
                    (needed as f64 * self.budget as f64 / self.room as f64).ceil() as usize;
                return Err(Error::OverBudget { needed, budget: self.budget });
            }
            self.panels.forests.iter().try_for_each(|forests| forests.check_row(x, class))?;
        } else if !x.iter().any(|value| value.is_nan()) {
            return Ok(());
        }
        self.panels.guests.iter().try_for_each(|guest| guest.check_row(x, class))
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_example(Example::new(x.into(), class, None))
    }

    fn learn_late(&mut self, x: &[f64], class: usize, memo: &[f64], age: u64) -> Result<()> {
        self.learn_example(Example::new(x.into(), class, Some(LateLabel::new(memo, age))))
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        self.predict_with_tokens(x.into(), out)
    }

    fn reads_tokens(&self) -> bool {
        self.panels.planes.is_some()
    }

    fn takes_weights(&self) -> bool {
        true
    }

    fn learn_example(&mut self, example: Example<'_, Classification>) -> Result<()> {
        self.check_row(example.features.x, example.target)?;
        check_tokens(example.features.tokens)?;
        if !example.counts_for(self)? {
            return Ok(());
        }
        let mut scratch = std::mem::take(&mut self.scratch);
        let learned = self.step(example, &mut scratch);
        self.scratch = scratch;
        learned
    }

    fn predict_with_tokens(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        let Features { x, tokens, .. } = features;
        self.shape.check(x)?;
        check_tokens(tokens)?;
        let classes = self.n_classes();
        let query = Query { x, tokens, shape: &self.shape, scale: &self.scale, classes };
        out.with_scratch(|opinions, out| {
            opinions.resize(self.mixer.n_experts() * query.classes, 0.0);
            let mut rest = &mut opinions[..];
            for panel in self.panels.iter() {
                panel.opine(
                    query,
                    rest.split_off_mut(..panel.len() * query.classes).unwrap_or_default(),
                    out,
                )?;
            }
            self.mixer.mix(opinions, out)
        })
    }

    fn test_then_train(
        &mut self,
        rows: Rows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        self.test_then_train_with_tokens(rows, TokenRows::default(), labels, out)
    }

    fn test_then_train_with_tokens(
        &mut self,
        rows: Rows<'_>,
        tokens: TokenRows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        let mut labelled = rows.with_labels(labels)?.enumerate();
        while let Some((start, (x, class))) = labelled.clone().next() {
            self.check_row(x, class)?;
            check_tokens(tokens.row(start))?;
            let is_usual = |&(row, (x, class)): &(usize, (&[f64], usize))| {
                class < self.n_classes()
                    && self.check_row(x, class).is_ok()
                    && check_tokens(tokens.row(row)).is_ok()
            };
            let most = Forests::rows_ahead(self.n_classes());
            let run =
                start..start + labelled.clone().take(most).take_while(is_usual).count().max(1);
            if let Some(forests) = &mut self.panels.forests {
                forests.learn_ahead(rows.slice(run.clone()), &labels[run.clone()])?;
            }
            for (row, (x, class)) in labelled.by_ref().take(run.len()) {
                let features = Features::new(x, tokens.row(row));
                out.push_with(|answer| self.step(Example::new(features, class, None), answer))?;
            }
        }
        Ok(())
    }

    fn set_threads(&mut self, threads: usize) {
        self.panels.guests.iter_mut().for_each(|guest| guest.set_threads(threads));
    }

    fn observed_block(&self) -> Option<usize> {
        self.panels.guests.iter().find_map(Classifier::observed_block)
    }

    fn observe(&mut self, rows: Rows<'_>) -> Result<()> {
        self.panels.guests.iter_mut().try_for_each(|guest| guest.observe(rows))
    }

    #[inline]
    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        let own = self.shape.heap_bytes()
            + self.mixer.heap_bytes()
            + self.counts.heap_bytes()
            + self.scratch.heap_bytes();
        size_of::<Self>() - size_of::<Scale>()
            + self.scale.memory_bytes()
            + own
            + self.panels.iter().map(Panel::heap_bytes).sum::<usize>()
    }

    fn gauges(&self) -> Vec<Gauge> {
        let names = self.panels.iter().flat_map(Panel::names);
        names
            .zip(self.mixer.trust())
            .map(|(name, trust)| Gauge::new(format!("trust_{name}"), trust))
            .collect()
    }
}
