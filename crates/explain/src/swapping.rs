//! Asking a model about a row with one part changed.

use columns::{Layout, Row};
use stream::{Features, Prediction, Result, Token};

use crate::background::{Background, Donor};

/// Writes its answer for some features.
pub type Model<'a> = &'a dyn Fn(Features<'_>, &mut Prediction) -> Result<()>;

/// Keep one and use it again and again, and asking allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Swapping {
    x: Vec<f64>,
    tokens: Vec<Token>,
    answer: Prediction,
}

/// A model, and a row that it is to be asked about. It gives its steady answers, which owe nothing to the
/// newest labels.
pub struct Question<'a> {
    model: Model<'a>,
    pub(crate) layout: &'a Layout,
    pub(crate) donors: &'a [Donor],
    pub(crate) row: &'a Row,
    buffers: &'a mut Swapping,
}

impl Swapping {
    /// `row` is the one that the layout has last encoded.
    pub fn ask<'a>(
        &'a mut self,
        model: Model<'a>,
        (layout, background): (&'a Layout, &'a Background),
        row: &'a Row,
    ) -> Question<'a> {
        Question { model, layout, donors: &background.donors, row, buffers: self }
    }
}

impl Question<'_> {
    /// The answer for the row as it is.
    pub(crate) fn as_it_is(&mut self) -> Result<&[f64]> {
        (self.model)(self.row.features().aged(Features::STALE), &mut self.buffers.answer)?;
        Ok(self.buffers.answer.probabilities())
    }

    /// The answer with a donor's value in one column; without a donor, with a gap there.
    pub(crate) fn swapped(&mut self, column: usize, donor: Option<&Donor>) -> Result<&[f64]> {
        let Swapping { x, tokens, .. } = self.buffers;
        let own = self.row.features();
        own.x.clone_into(x);
        for (position, blank) in self.layout.features_of(column) {
            if let Some(value) = x.get_mut(position) {
                *value = donor.and_then(|donor| donor.x.get(position).copied()).unwrap_or(blank);
            }
        }
        let of_column = |(_, owner): &(&Token, &u32)| **owner as usize == column;
        let kept = own.tokens.iter().zip(self.row.token_columns()).filter(|pair| !of_column(pair));
        let given = donor.into_iter().flat_map(|own| own.tokens.iter().zip(&own.token_columns));
        tokens.clear();
        tokens.extend(kept.chain(given.filter(of_column)).map(|(token, _)| *token));
        self.answer()
    }

    /// The answer without the token at this place.
    pub(crate) fn without_token(&mut self, place: usize) -> Result<&[f64]> {
        let own = self.row.features();
        own.x.clone_into(&mut self.buffers.x);
        own.tokens.clone_into(&mut self.buffers.tokens);
        self.buffers.tokens.remove(place);
        self.answer()
    }

    fn answer(&mut self) -> Result<&[f64]> {
        let Swapping { x, tokens, answer } = self.buffers;
        (self.model)(Features::new(x, tokens).aged(Features::STALE), answer)?;
        Ok(answer.probabilities())
    }
}

impl std::fmt::Debug for Question<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Question").finish_non_exhaustive()
    }
}
