//! Which experts there are.

use serde::{Deserialize, Serialize};
use stream::{Build, Context, Result};

use crate::{Auto, NoExpert};

stream::settings! {
    /// Settings for [`Auto`] and [`AutoRegressor`](crate::AutoRegressor). The defaults are meant for every stream.
    pub struct AutoSettings {
        /// Whether the order of the labels is used; `false` is the fair test of what the features tell.
        history: bool = true;
        /// Trees in each of the two forests, fewer under a small budget; 0 leaves out the boosted trees too.
        trees: usize = 5, in 0..=10_000;
        /// Whether the linear models are used, which alone read words and ids.
        linear: bool = true;
        /// Latest rows among which neighbours are sought, fewer if the memory budget is small; 0 leaves them out.
        window: usize = 2048, in 0..=10_000_000;
    }
}

impl AutoSettings {
    /// Adds experts of your own. To mix those alone, turn the built-in ones off. They are not shown
    /// rows ahead, and learn a late label without its memo.
    pub fn with_experts<B: Build>(self, experts: Vec<B>) -> AutoBlueprint<B> {
        AutoBlueprint { settings: self, experts }
    }
}

impl Build for AutoSettings {
    type Model = Auto;

    fn build(&self, context: &Context) -> Result<Auto> {
        self.clone().with_experts(Vec::<NoExpert>::new()).build(context)
    }
}

/// All that an [`Auto`] is built from; see [`AutoSettings::with_experts`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AutoBlueprint<B> {
    pub(crate) settings: AutoSettings,
    pub(crate) experts: Vec<B>,
}
