//! The tokens of a cell: its words, its id, or its value where the model may have no feature for it.

use stream::{Role, Token};

use crate::column::Column;
use crate::evidence::Kind;
use crate::sightings::Sighting;
use crate::text::{hash, words};
use crate::value::{Entry, Value};

/// Words count so much in a short text. In a long one they count less, or it would outweigh all else.
const WORD_VALUE: f32 = 2.0;
const FULL_WORDS: f32 = 9.0;
/// What is derived from a value counts less than the value itself.
const HINT_VALUE: f32 = 0.5;
/// A late number is standardised once it has had this many values.
const LEAST_NUMBERS: f64 = 8.0;
/// Keeps the share of an id among the first rows from being large.
const SETTLING_ROWS: f32 = 100.0;

/// Keeps the tokens of one column apart. The numbers are part of the stored format.
#[derive(Clone, Copy)]
enum Aspect {
    Word = 1,
    Category = 2,
    Frequency = 3,
    Recency = 4,
    Presence = 5,
    Slope = 6,
    Band = 7,
    Magnitude = 8,
    Hour = 9,
    Weekday = 10,
    Measure = 11,
}

fn doublings(count: u64) -> u64 {
    count.checked_ilog2().map_or(0, |log| u64::from(log) + 1)
}

struct Tokens<'a> {
    salt: u64,
    /// That of the column's ids.
    id_role: Role,
    out: &'a mut Vec<Token>,
}

impl Tokens<'_> {
    #[inline]
    fn add(&mut self, aspect: Aspect, detail: u64, value: f32) {
        let hash = hash::combine(self.salt.wrapping_add(aspect as u64), detail);
        self.out.push(Token::new(hash as u32, value));
    }

    fn add_words(&mut self, text: &str) {
        let first = self.out.len();
        words::for_each(text, |word| self.add(Aspect::Word, word, 1.0));
        let words = &mut self.out[first..];
        let value = WORD_VALUE * (FULL_WORDS / words.len() as f32).sqrt().min(1.0);
        words.iter_mut().for_each(|word| *word = Token::new(word.hash, value).as_a(Role::Word));
    }

    /// The id's own weight is its record. How often and how lately it was seen go by powers of two.
    fn add_id(&mut self, id: u64, sighting: Sighting, row: u64) {
        self.out.push(Token::new(id as u32, 1.0).as_a(self.id_role));
        let share = (sighting.count() as f32 + 1.0) / (row as f32 + SETTLING_ROWS);
        self.add(Aspect::Frequency, doublings(sighting.count().into()), HINT_VALUE);
        self.measure(0, share.sqrt());
        if sighting.count() > 0 {
            let rows_since = doublings(row.saturating_sub(sighting.last_row()));
            self.add(Aspect::Recency, rows_since, HINT_VALUE);
            self.measure(1, rows_since as f32);
        }
    }

    fn measure(&mut self, which: u16, value: f32) {
        let Role::Id(column) = self.id_role else { return };
        let hash = hash::combine(self.salt.wrapping_add(Aspect::Measure as u64), which.into());
        self.out.push(Token::new(hash as u32, value).as_a(Role::Measure(2 * column + which)));
    }

    fn add_number(&mut self, number: f64, column: &Column) {
        if number != 0.0 {
            self.add(Aspect::Presence, 0, 1.0);
        }
        let moments = &column.moments;
        if moments.weight() >= LEAST_NUMBERS && moments.varies() && !column.is_sparse {
            let deviations = (number - moments.mean()) / moments.variance().sqrt();
            let deviations = if deviations.is_nan() { 0.0 } else { deviations.clamp(-4.0, 4.0) };
            self.add(Aspect::Slope, 0, deviations as f32);
            self.add(Aspect::Band, (2.0 * deviations).floor() as i64 as u64, 1.0);
        } else if number != 0.0 && number != 1.0 {
            let sign_and_exponent = number.to_bits() >> 52;
            self.add(Aspect::Magnitude, sign_and_exponent, HINT_VALUE);
        }
    }
}

/// Appends the tokens of a value in the stream's row with this number.
pub(crate) fn add(
    (index, column): (Option<usize>, &Column),
    entry: Entry<'_>,
    value: &Value,
    row: u64,
    out: &mut Vec<Token>,
) {
    let number = index.and_then(|index| i16::try_from(index).ok());
    let id_role = number.map_or(Role::Plain, |number| Role::Id(number as u16));
    let mut tokens = Tokens { salt: entry.salt, id_role, out };
    let may_lack_features = column.is_late || column.is_sparse || column.slots.is_empty();
    let is_id = column.is_also_id || value.kind == Some(Kind::Id);
    match (value.kind, value.sighting) {
        // A code among numbers, such as `48-49`, still tells something.
        _ if value.flaw.is_some() => {
            return tokens.add(Aspect::Category, hash::folded(entry.text), 1.0);
        }
        (Some(Kind::Text), _) => {
            tokens.add_words(entry.text);
            return tokens.add(Aspect::Category, hash::folded(entry.text), 1.0);
        }
        (_, Some((id, sighting))) if is_id => tokens.add_id(id, sighting, row),
        _ => {}
    }
    match (value.kind, value.number(), value.moment()) {
        _ if !may_lack_features || row == 0 => {}
        (Some(Kind::Numeric), Some(number), _) => tokens.add_number(number, column),
        (Some(Kind::Nominal), ..) => tokens.add(Aspect::Category, hash::folded(entry.text), 1.0),
        (Some(Kind::Time), _, Some(moment)) => {
            tokens.add(Aspect::Hour, moment.hour() as u64, 1.0);
            if let Some([weekday, ..]) = moment.calendar() {
                tokens.add(Aspect::Weekday, weekday as u64, 1.0);
            }
        }
        _ => {}
    }
}
