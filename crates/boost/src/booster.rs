//! Trees for any loss.

use stream::{
    Context, Error, Gauge, Moments, Prediction, Result, Rng, Settings, check_state, heap_bytes,
    packed,
};

use crate::BoostSettings;
use crate::binning::Binning;
use crate::fitting::Scratch;
use crate::growing::Grower;
use crate::loss::Loss;
use crate::plan::Plan;
use crate::steering::Steering;
use crate::trees::Trees;
use crate::window::Window;

/// However few rows there are, so many come between two trees.
const FEWEST_ROWS_A_TREE: usize = 4;
/// Beyond this many outputs, trees come less often, so that a row costs no more.
const CHEAP_OUTPUTS: usize = 8;
/// A full window drops one part in so many of its rows at a time.
const PARTS_OF_WINDOW: usize = 8;
/// A row that was drawn from a stream stands for no more than so many.
pub(crate) const MOST_ROWS_A_DRAW: f64 = 1000.0;

stream::stored! {
    /// Gives each row one score or several, as its [`Loss`] has outputs. Rows may become wider at any
    /// time. It is a building block, and does not check their values.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct Booster<L: Loss> {
        pub(crate) settings: BoostSettings,
        pub(crate) loss: L,
        pub(crate) budget: usize,
        pub(crate) window: Window,
        /// For how many of the stream's rows each of the window's stands.
        pub(crate) rows_a_draw: Moments,
        #[serde(with = "packed")]
        pub(crate) levels: Vec<f32>,
        pub(crate) trees: Trees,
        pub(crate) binning: Binning,
        pub(crate) grower: Grower,
        pub(crate) steering: Steering,
        pub(crate) rng: Rng,
    }
    transient {
        pub(crate) plan: Plan,
        pub(crate) scratch: Scratch,
    }
}

impl<L: Loss> Booster<L> {
    /// One with no trees, for the context's width, seed and budget. Fails on a bad setting or too small a budget.
    pub fn new(settings: &BoostSettings, loss: L, context: &Context) -> Result<Self> {
        settings.validate()?;
        let width = context.shape().width().max(1);
        let outputs = loss.outputs();
        let plan = Plan::new(settings, context.budget(), width, outputs)?;
        let mut window = Window::default();
        window.widen(width);
        window.add_outputs(outputs);
        Ok(Self {
            settings: settings.clone(),
            loss,
            budget: context.budget(),
            window,
            rows_a_draw: Moments::default(),
            levels: vec![0.0; outputs],
            trees: Trees::default(),
            binning: Binning::default(),
            grower: Grower::default(),
            steering: Steering::default(),
            rng: context.rng(),
            plan,
            scratch: Scratch::default(),
        })
    }

    /// Drops its rows and its trees.
    pub fn forget(&mut self) {
        let width = self.width();
        let outputs = self.outputs();
        self.window = Window::default();
        self.window.widen(width);
        self.window.add_outputs(outputs);
        self.rows_a_draw = Moments::default();
        self.levels.fill(0.0);
        self.trees = Trees::default();
        let hides_clocks = self.binning.hides_clocks;
        self.binning = Binning::default();
        self.binning.hides_clocks = hides_clocks;
        self.grower = Grower::default();
        self.steering = Steering::default();
        self.scratch = Scratch::default();
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.window.features.len()
    }

    /// The number of scores for each row.
    #[inline]
    pub fn outputs(&self) -> usize {
        self.levels.len()
    }

    /// Writes a row's scores. It lacks any features beyond its own.
    #[inline]
    pub fn score(&self, x: &[f64], scores: &mut [f64], scratch: &mut Prediction) {
        scratch.with_index_scratch(|inputs, scratch| {
            scratch.with_single_scratch(|sums, _| {
                sums.resize(self.outputs(), 0.0);
                let row = x.iter().map(|&value| value as f32).chain(std::iter::repeat(f32::NAN));
                self.trees.sum(self.settings.depth, row.take(self.width()), inputs, sums);
                for ((score, sum), level) in scores.iter_mut().zip(sums).zip(&self.levels) {
                    *score = f64::from(level + *sum);
                }
            })
        });
    }

    /// Refuses what [`learn`](Self::learn) would, for a row of this width.
    #[inline]
    pub fn check(&self, width: usize, target: f64) -> Result<()> {
        if width <= self.width() && self.loss.has_admitted(target as f32) {
            return Ok(());
        }
        let mut loss = self.loss.clone();
        if !loss.admit(target as f32) {
            return Err(Error::InvalidValue {
                what: "a target",
                expected: "one of the loss's",
                value: target,
            });
        }
        if width > self.width() || loss.outputs() > self.outputs() {
            Plan::new(&self.settings, self.budget, width.max(self.width()), loss.outputs())?;
        }
        Ok(())
    }

    /// Makes room for rows of this width and for this target. Fails, and changes nothing, on an impossible
    /// target, and if further features or outputs do not fit the budget.
    #[inline]
    pub fn expect(&mut self, width: usize, target: f64) -> Result<()> {
        self.check(width, target)?;
        self.loss.admit(target as f32);
        if width > self.width() || self.loss.outputs() > self.outputs() {
            self.make_room(width)?;
        }
        Ok(())
    }

    /// Learns a row with a weight above 0. Fails as [`expect`](Self::expect) does.
    #[inline]
    pub fn learn(&mut self, x: &[f64], target: f64, weight: f64) -> Result<()> {
        self.expect(x.len(), target)?;
        self.learn_expected(x, target, weight, 1.0);
        Ok(())
    }

    /// The row stands for so many `rows` of this weight.
    #[inline]
    pub(crate) fn learn_expected(&mut self, x: &[f64], target: f64, weight: f64, rows: f64) {
        if self.window.len() >= self.plan.rows {
            self.keep_rows(self.plan.rows - self.plan.rows / PARTS_OF_WINDOW);
        }
        let weight = ((rows * weight) as f32).clamp(1e-20, 1e20);
        self.window.push(x, (target as f32, weight), self.plan.rows);
        self.rows_a_draw.add_within(rows, self.window.len() as f64);
        self.binning.count_row();
        if self.window.len() - self.window.scored() >= self.rows_a_tree() {
            self.add_tree();
        } else if self.trees.0.is_empty() {
            self.update_levels();
        }
    }

    #[inline]
    fn rows_a_tree(&self) -> usize {
        let usual =
            (self.steering.pause() * self.window.len() as f64) as usize / self.settings.growth;
        let usual = usual.max(FEWEST_ROWS_A_TREE);
        (usual * self.outputs().max(CHEAP_OUTPUTS) / CHEAP_OUTPUTS).min(self.plan.rows / 2)
    }

    fn keep_rows(&mut self, rows: usize) {
        let dropped = self.window.len().saturating_sub(rows);
        self.window.drop_rows(dropped, self.plan.rows);
        self.binning.drop_rows(dropped, self.plan.rows);
    }

    #[cold]
    fn make_room(&mut self, width: usize) -> Result<()> {
        let before = self.outputs();
        let outputs = self.loss.outputs();
        self.plan = Plan::new(&self.settings, self.budget, width.max(self.width()), outputs)?;
        self.keep_rows(self.plan.rows);
        self.drop_old_trees(self.plan.trees);
        self.scratch = Scratch::default();
        self.grower.free_scratch();
        self.window.widen(width);
        if outputs > before {
            self.window.add_outputs(outputs);
            self.trees.add_outputs(before, outputs);
            self.levels = vec![0.0; outputs];
        }
        if self.window.len() > 0 {
            self.update_levels();
        }
        Ok(())
    }

    /// Its trees, the rows in its window, and the share by which the trees fade.
    pub fn gauges(&self) -> Vec<Gauge> {
        vec![
            Gauge::new("trees", self.trees.0.len() as f64),
            Gauge::new("rows_kept", self.window.len() as f64),
            Gauge::new("decay", self.steering.decay),
        ]
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.window.heap_bytes()
            + heap_bytes(&self.levels)
            + self.trees.heap_bytes()
            + self.binning.heap_bytes()
            + self.grower.heap_bytes()
            + self.scratch.heap_bytes()
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        let width = self.width();
        let outputs = self.loss.outputs();
        let mut loss = self.loss.clone();
        let sound = width > 0
            && self.window.targets.iter().all(|&target| loss.admit(target))
            && [loss.outputs(), self.levels.len(), self.window.scores.len()] == [outputs; 3]
            && self.levels.iter().all(|level| level.abs() < 1e30)
            && self.window.is_sound()
            && (self.window.len() == 0
                || (0.5..=2.0 * MOST_ROWS_A_DRAW).contains(&self.rows_a_draw.mean()))
            && self.trees.fit(self.settings.depth, width, outputs)
            && self.binning.fits(width)
            && self.steering.is_sound();
        check_state(sound, "boosted trees do not fit their rows")?;
        self.plan = Plan::new(&self.settings, self.budget, width, outputs)?;
        Ok(())
    }
}
