//! Why a row got its answer.

use std::fmt;

use serde::Serialize;
use stream::{Result, Role, likeliest};

use crate::swapping::Question;

/// A row's reasons take about so many answers, and no more than so many for each column.
const ANSWERS: usize = 128;
const MOST_DONORS: usize = 8;

/// The words of a text that are tried, and those that are named.
const MOST_WORDS: usize = 64;
const NAMED_WORDS: usize = 3;

/// A word is named if it has at least this share of the strongest one's effect.
const LEAST_SHARE: f64 = 0.3;

/// A longer value is cut short.
const LONGEST_VALUE: usize = 60;

/// What is to be explained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aim {
    /// What raises the probability of this class.
    Class(usize),
    /// The same for the likeliest class.
    Likeliest,
    /// What moves the number, either way.
    Number,
}

/// One column's part in an answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// The column's name.
    pub column: String,
    /// The row's value, as it is written; empty for a gap.
    pub value: String,
    /// The words of a text that count most.
    pub words: Vec<String>,
    /// By how much the answer is higher than with other rows' values in this column.
    pub effect: f64,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { column, value, words, effect } = self;
        match value.char_indices().nth(LONGEST_VALUE) {
            _ if !words.is_empty() => write!(f, "{column} has {}", words.join(", "))?,
            _ if value.is_empty() => write!(f, "{column} is missing")?,
            Some((end, _)) => write!(f, "{column} = {}…", &value[..end])?,
            None => write!(f, "{column} = {value}")?,
        }
        let rounded: f64 = format!("{effect:.2e}").parse().unwrap_or(*effect);
        write!(f, " ({rounded:+})")
    }
}

impl Question<'_> {
    /// Up to `count` reasons, from the strongest. `text_in` gives the row's cell in a column, as it is written.
    ///
    /// Fails if the model does.
    pub fn reasons(
        &mut self,
        aim: Aim,
        count: usize,
        text_in: impl Fn(usize) -> String,
    ) -> Result<Vec<Reason>> {
        let answer = self.as_it_is()?;
        let place = match aim {
            Aim::Class(class) => class,
            Aim::Likeliest => likeliest(answer).unwrap_or(0),
            Aim::Number => 0,
        };
        let Some(&own) = answer.get(place) else { return Ok(Vec::new()) };
        let mut effects = self.effects(place, own)?;
        // What is left of a sum that should be 0 is no reason.
        let least = 1e-9 * own.abs();
        effects.retain(|&(_, effect)| effect > least || (aim == Aim::Number && effect < -least));
        effects.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let mut reasons = Vec::new();
        for (column, effect) in effects.into_iter().take(count) {
            let value = text_in(column);
            let words = self.telling_words((column, &value), (place, own), effect)?;
            reasons.push(Reason {
                column: self.layout.name_of(column).into(),
                value,
                words,
                effect,
            });
        }
        Ok(reasons)
    }

    /// Each column with its effect on the value at this place of the answer, which is `own`.
    fn effects(&mut self, place: usize, own: f64) -> Result<Vec<(usize, f64)>> {
        let layout = self.layout;
        let donors = self.donors;
        let columns = Vec::from_iter((0..layout.n_columns()).filter(|&one| layout.is_used(one)));
        let tries = (ANSWERS / columns.len().max(1)).clamp(1, MOST_DONORS).min(donors.len().max(1));
        let mut effects = Vec::new();
        for column in columns {
            let mut sum = 0.0;
            for turn in 0..tries {
                let answer = self.swapped(column, donors.get(turn * donors.len() / tries))?;
                sum += own - answer.get(place).unwrap_or(&own);
            }
            effects.push((column, sum / tries as f64));
        }
        Ok(effects)
    }

    /// The words without which the answer moves furthest back; none if the column is no text.
    fn telling_words(
        &mut self,
        (column, text): (usize, &str),
        (place, own): (usize, f64),
        effect: f64,
    ) -> Result<Vec<String>> {
        let row = self.row;
        let tokens = row.features().tokens.iter().zip(row.token_columns()).enumerate();
        let own_words = tokens
            .filter(|(_, (token, owner))| **owner as usize == column && token.role == Role::Word);
        let mut words = Vec::new();
        for ((token, _), word) in own_words.zip(columns::words_of(text)).take(MOST_WORDS) {
            let without = *self.without_token(token)?.get(place).unwrap_or(&own);
            words.push((word, (own - without) * effect.signum()));
        }
        words.sort_by(|a, b| b.1.total_cmp(&a.1));
        let least = LEAST_SHARE * words.first().map_or(0.0, |word| word.1);
        let mut named = Vec::new();
        for (word, _) in words.into_iter().filter(|word| word.1 > least.max(0.0)) {
            if named.len() < NAMED_WORDS && !named.contains(&word) {
                named.push(word);
            }
        }
        Ok(named)
    }
}
