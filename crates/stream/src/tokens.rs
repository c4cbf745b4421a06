//! Words, ids and rare keys, which come beside a row's fixed features.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, check_state};

/// What a [`Token`] stands for. A model may treat them all alike, but for the measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
#[non_exhaustive]
pub enum Role {
    /// Anything else.
    #[default]
    Plain,
    /// A word of a text.
    Word,
    /// The row's id in the column with this number.
    Id(u16),
    /// A quantity with this number, such as how common an id is. It is in the value, and the hash is that
    /// of the quantity's name.
    Measure(u16),
}

impl From<Role> for u32 {
    fn from(role: Role) -> Self {
        match role {
            Role::Plain => 0,
            Role::Word => 1,
            Role::Id(number) => 2 << 16 | Self::from(number),
            Role::Measure(number) => 3 << 16 | Self::from(number),
        }
    }
}

impl From<u32> for Role {
    fn from(bits: u32) -> Self {
        match (bits >> 16, bits as u16) {
            (0, 1) => Self::Word,
            (2, number) => Self::Id(number),
            (3, number) => Self::Measure(number),
            _ => Self::Plain,
        }
    }
}

/// One of endlessly many features that are nearly always 0, such as a word, known by its hash.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(u32, f32, Role)", into = "(u32, f32, Role)")]
#[non_exhaustive]
pub struct Token {
    /// The hash, whose bits are evenly spread.
    pub hash: u32,
    /// Its value, near 1 and within [`Token::MAX_VALUE`] of 0.
    pub value: f32,
    /// What it stands for.
    pub role: Role,
}

impl Token {
    /// The largest magnitude of a value.
    pub const MAX_VALUE: f32 = 100.0;

    /// A token with this hash and value.
    #[inline]
    pub fn new(hash: u32, value: f32) -> Self {
        Self { hash, value, role: Role::Plain }
    }

    /// Gives it a role.
    #[inline]
    #[must_use]
    pub fn as_a(self, role: Role) -> Self {
        Self { role, ..self }
    }
}

impl From<(u32, f32, Role)> for Token {
    fn from((hash, value, role): (u32, f32, Role)) -> Self {
        Self { hash, value, role }
    }
}

impl From<Token> for (u32, f32, Role) {
    fn from(token: Token) -> Self {
        (token.hash, token.value, token.role)
    }
}

/// Refuses a token whose value is NaN or beyond [`Token::MAX_VALUE`].
#[inline]
pub fn check_tokens(tokens: &[Token]) -> Result<()> {
    let allowed = -Token::MAX_VALUE..=Token::MAX_VALUE;
    match tokens.iter().find(|token| !allowed.contains(&token.value)) {
        Some(token) => Err(Error::InvalidValue {
            what: "a token's value",
            expected: "from -100 to 100",
            value: token.value.into(),
        }),
        None => Ok(()),
    }
}

/// All that a model is told of a row, but for its label.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Features<'a> {
    /// The fixed features. NaN means missing.
    pub x: &'a [f64],
    /// The tokens, which most models pass over.
    pub tokens: &'a [Token],
    /// How many rows back the newest labelled one is: 1 if its label came at once, as by default. It
    /// bears on the answer alone.
    pub age: u64,
}

impl<'a> Features<'a> {
    /// The age of a row that has no place in the stream, and so gets nothing from the newest labels.
    pub const STALE: u64 = u64::MAX;

    /// A row with these fixed features and tokens.
    #[inline]
    pub fn new(x: &'a [f64], tokens: &'a [Token]) -> Self {
        Self { x, tokens, age: 1 }
    }

    /// The same row, so many rows after the newest labelled one.
    #[inline]
    #[must_use]
    pub fn aged(self, age: u64) -> Self {
        Self { age, ..self }
    }

    /// The same row with other fixed features, as a stage passes it on.
    #[inline]
    #[must_use]
    pub fn with_x<'b>(self, x: &'b [f64]) -> Features<'b>
    where
        'a: 'b,
    {
        Features { x, ..self }
    }
}

impl<'a> From<&'a [f64]> for Features<'a> {
    #[inline]
    fn from(x: &'a [f64]) -> Self {
        Self::new(x, &[])
    }
}

crate::stored! {
    /// The tokens of each row of a block.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct TokenBatch {
        tokens: Vec<Token>,
        /// Where each row's tokens end. The rows after the last that has any are left out.
        ends: Vec<usize>,
    }
}

impl TokenBatch {
    /// Gives the row with this number its tokens. Rows must come in order.
    #[inline]
    pub fn push(&mut self, row: usize, tokens: &[Token]) {
        if !tokens.is_empty() {
            self.ends.resize(row, self.tokens.len());
            self.tokens.extend_from_slice(tokens);
            self.ends.push(self.tokens.len());
        }
    }

    /// The tokens of every row.
    #[inline]
    pub fn rows(&self) -> TokenRows<'_> {
        TokenRows { tokens: &self.tokens, start: 0, ends: &self.ends }
    }

    /// Removes the first `rows` rows.
    pub fn remove_first(&mut self, rows: usize) {
        let removed = self.ends.drain(..rows.min(self.ends.len())).next_back().unwrap_or(0);
        self.tokens.drain(..removed);
        for end in &mut self.ends {
            *end -= removed;
        }
    }

    fn restore(&mut self) -> Result<()> {
        let last = self.ends.last().copied().unwrap_or(0);
        check_state(self.ends.is_sorted() && last == self.tokens.len(), "tokens are miscounted")
    }
}

/// The borrowed tokens of a block of rows. By default no row has any.
#[derive(Clone, Copy, Debug, Default)]
pub struct TokenRows<'a> {
    tokens: &'a [Token],
    start: usize,
    ends: &'a [usize],
}

impl<'a> TokenRows<'a> {
    /// Whether no row has a token.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.start_of(self.ends.len()) == self.start
    }

    /// The tokens of one row.
    #[inline]
    pub fn row(self, index: usize) -> &'a [Token] {
        &self.tokens[self.start_of(index)..self.start_of(index + 1)]
    }

    /// Those of some of the rows.
    #[must_use]
    pub fn slice(self, rows: Range<usize>) -> Self {
        let listed = self.ends.len();
        let ends = &self.ends[rows.start.min(listed)..rows.end.min(listed)];
        Self { tokens: self.tokens, start: self.start_of(rows.start), ends }
    }

    #[inline]
    fn start_of(self, row: usize) -> usize {
        self.ends[..row.min(self.ends.len())].last().copied().unwrap_or(self.start)
    }
}

#[test]
fn each_row_keeps_its_own_tokens() {
    let tokens = [1, 2, 3].map(|hash| Token::new(hash, 1.0));
    let mut batch = TokenBatch::default();
    batch.push(1, &tokens[..2]);
    batch.push(3, &tokens[2..]);
    let lengths = |rows: TokenRows<'_>| [0, 1, 2, 3, 4].map(|row| rows.row(row).len());
    assert_eq!(lengths(batch.rows()), [0, 2, 0, 1, 0]);
    assert_eq!(lengths(batch.rows().slice(1..3)), [2, 0, 0, 0, 0]);
    assert!(batch.rows().slice(2..3).is_empty() && batch.rows().slice(7..9).is_empty());
    batch.remove_first(2);
    assert_eq!(batch.rows().row(1), &tokens[2..]);
}
