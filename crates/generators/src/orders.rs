//! A shop's orders, as a raw table with a rare class.

use std::fmt::Write as _;

use jiff::Timestamp;
use rand::RngExt;
use stream::{Feature, Result, Rng, Schema, Settings};

use crate::Concept;

/// The start of 2025.
const FIRST_SECOND: f64 = 1_735_689_600.0;
const REGULAR_CUSTOMERS: f64 = 3000.0;
const MERCHANTS: f64 = 300.0;
const COUNTRIES: [&str; 10] = ["DE", "FR", "GB", "US", "ES", "IT", "NL", "PL", "SE", "BR"];
/// The odds of fraud where no cause is present.
const LEAST_ODDS: f64 = 0.0012;

const OPENINGS: [&str; 8] =
    ["please", "kindly", "if possible", "hello,", "note:", "as usual", "this time", "thanks,"];
const ACTIONS: [&str; 8] = [
    "leave it",
    "deliver it",
    "drop the parcel",
    "put the box",
    "bring the order",
    "hand it over",
    "place the package",
    "store it",
];
const PLACES: [&str; 8] = [
    "at the door",
    "with a neighbour",
    "in the garage",
    "at reception",
    "behind the gate",
    "in the mail room",
    "on the porch",
    "at the side entrance",
];
const TIMES: [&str; 8] = [
    "before noon",
    "after five",
    "on Monday",
    "at the weekend",
    "in the evening",
    "any time",
    "on a weekday",
    "next week",
];
/// One order in 25 has one of these, and fraudsters favour two at a time.
const REQUESTS: [&str; 8] = [
    "urgent",
    "no signature",
    "do not call",
    "gift card",
    "new address",
    "ship overnight",
    "no invoice",
    "forward abroad",
];

stream::settings! {
    /// Settings for [`Orders`].
    pub struct OrdersSettings {
        /// Orders a day.
        daily: u64 = 1000, in 1..=1_000_000_000;
        /// Rows for which each cause of fraud lasts; they change in turn.
        season: u64 = 20_000, in 1..=u64::MAX / 16;
    }
}

/// Orders with an id, a time, a customer, a merchant, an amount, a country and a note, of which about
/// 2% are fraud.
///
/// Fraud is likelier with new customers and stolen accounts, at some merchants, in some hours and one
/// country, for large amounts, and with some requests in the note. All but the first drift. As a
/// [`Concept`] it gives numbers, which [`spell`](Self::spell) turns into the cells of a raw table.
#[derive(Clone, Debug)]
pub struct Orders(OrdersSettings);

/// A number that looks random, and is always the same for these two.
fn scramble(first: u64, second: u64) -> u64 {
    let mixed =
        (first ^ second.rotate_left(32)).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
}

/// One of `count` things, of which the first are the most popular.
fn popular(count: f64, rng: &mut Rng) -> u64 {
    (count * rng.random::<f64>() * rng.random::<f64>()) as u64
}

impl Orders {
    /// Fails on a bad setting.
    pub fn new(settings: OrdersSettings) -> Result<Self> {
        settings.validate().map(|()| Self(settings))
    }

    /// Appends the text of a value of the feature with this name. Says whether it is one that is not
    /// written as its number.
    pub fn spell(feature: &str, value: f64, out: &mut String) -> bool {
        let code = value as u64;
        let written = match feature {
            "order" => write!(out, "ord-{code:07}"),
            "customer" => write!(out, "c{code}"),
            "amount" => write!(out, "{value:.2}"),
            "time" => match Timestamp::from_second(value as i64) {
                Ok(time) => write!(out, "{time}"),
                Err(_) => return false,
            },
            "note" => {
                let pick = |words: [&'static str; 8], place: u32| {
                    words[(code >> (3 * place)) as usize % 8]
                };
                let words = [pick(OPENINGS, 0), pick(ACTIONS, 1), pick(PLACES, 2), pick(TIMES, 3)];
                *out += &words.join(" ");
                if code >> 15 > 0 { write!(out, ", {}", pick(REQUESTS, 4)) } else { Ok(()) }
            }
            _ => return false,
        };
        written.is_ok()
    }

    /// The number of times that one of the six drifting causes has changed.
    fn season(&self, row: u64, cause: u64) -> u64 {
        (row + cause * self.0.season / 6) / self.0.season
    }

    /// The share of its day that has passed at a row. Orders are fewest at midnight.
    fn time_of_day(&self, row: u64, rng: &mut Rng) -> f64 {
        let share = ((row % self.0.daily) as f64 + rng.random::<f64>()) / self.0.daily as f64;
        let from_noon = 2.0 * share - 1.0;
        0.5 + 0.3 * from_noon + 0.2 * from_noon * from_noon * from_noon
    }
}

impl Concept for Orders {
    fn schema(&self) -> Schema {
        let mut features =
            Vec::from(["order", "time", "customer", "merchant", "amount"].map(Feature::numeric));
        features.push(Feature::with_categories("country", COUNTRIES));
        features.push(Feature::numeric("note"));
        Schema::new(features, "fraud").with_numbered_classes(2)
    }

    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        let time_of_day = self.time_of_day(row, rng);
        let is_new = rng.random_bool(0.08);
        let customer =
            if is_new { 100_000 + row } else { 10_000 + popular(REGULAR_CUSTOMERS, rng) };
        let merchant = 1000 + scramble(popular(MERCHANTS, rng), 0) % 9000;
        let spread: f64 = (0..4).map(|_| 0.3 + 1.4 * rng.random::<f64>()).product();
        let amount = (6000.0 * spread).round() / 100.0;
        let country = popular(COUNTRIES.len() as f64, rng);
        let request = rng.random_bool(0.04).then(|| rng.random_range(0..8));
        let note = rng.random_range(0..1 << 12) + request.map_or(0, |request| (8 + request) << 12);

        let quarter = (4.0 * time_of_day) as u64;
        let causes = [
            (is_new, 4.0),
            (!is_new && scramble(customer, self.season(row, 0)).is_multiple_of(120), 800.0),
            (scramble(merchant, self.season(row, 1)).is_multiple_of(60), 400.0),
            (quarter == [0, 3][self.season(row, 2) as usize % 2], 3.0),
            (amount > [150.0, 110.0][self.season(row, 3) as usize % 2], 5.0),
            (country == 3 + self.season(row, 4) % 4, 5.0),
            (request.is_some_and(|request| request / 2 == self.season(row, 5) % 4), 800.0),
        ];
        let present = causes.into_iter().filter(|&(is_present, _)| is_present);
        let odds = present.fold(LEAST_ODDS, |odds, (_, factor)| odds * factor);

        let days = (row / self.0.daily) as f64 + time_of_day;
        let time = FIRST_SECOND + (86_400.0 * days).floor();
        let [order, customer, merchant, country, note] =
            [row + 1, customer, merchant, country, note].map(|code| code as f64);
        x.copy_from_slice(&[order, time, customer, merchant, amount, country, note]);
        usize::from(rng.random_bool(odds / (1.0 + odds)))
    }
}
