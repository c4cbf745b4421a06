//! A linear model of a row's words, ids and rare keys.

use linear::HashedSoftmax;
use serde::{Deserialize, Serialize};
use stream::{Prediction, Result, Token};

use crate::panel::{Panel, Query, record};

/// The table has a million weights if the budget has room for them.
const MOST_BYTES: usize = 8 << 20;
const LEAST_BYTES: usize = 2048;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TokenExpert(HashedSoftmax);

impl TokenExpert {
    pub(crate) fn within(bytes: usize) -> Self {
        Self(HashedSoftmax::within(bytes.clamp(LEAST_BYTES, MOST_BYTES)))
    }
}

fn with_bias(tokens: &[Token]) -> impl Iterator<Item = Token> + Clone {
    tokens.iter().copied().chain([Token::new(0, 1.0)])
}

impl Panel for TokenExpert {
    fn names(&self) -> Vec<String> {
        vec!["words_and_ids".into()]
    }

    fn len(&self) -> usize {
        1
    }

    fn opine(&self, query: Query<'_>, opinions: &mut [f64], _: &mut Prediction) -> Result<()> {
        self.0.probabilities(with_bias(query.tokens), opinions);
        Ok(())
    }

    fn learn(
        &mut self,
        query: Query<'_>,
        (class, weight): (usize, f64),
        opinions: Option<&mut [f64]>,
        scratch: &mut Prediction,
    ) -> Result<()> {
        self.0.probabilities(with_bias(query.tokens), scratch.begin(query.classes));
        self.0.learn(with_bias(query.tokens), (class, weight), scratch.probabilities());
        if let Some(opinions) = opinions {
            record(scratch.probabilities(), 0, query.classes, opinions);
        }
        Ok(())
    }

    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes()
    }
}
