//! A concept that never changes, but is shown one region at a time.

use rand::RngExt;
use stream::{Result, Rng, Schema, Settings};

use crate::Concept;

/// The board has so many fields on a side.
const SIDE: u64 = 8;
const FIELDS: u64 = SIDE * SIDE;
const CLASSES: u64 = 5;
/// The next field to be shown is so many on. It is odd, so that every field has its turn.
const STRIDE: u64 = 27;

stream::settings! {
    /// Settings for [`Regions`].
    pub struct RegionsSettings {
        /// Rows for which one field is shown.
        stay: u64 = 200, in 1..;
        /// Fields that are shown before a stay with rows from the whole board.
        mix_after: u64 = 4, in 1..=1_000_000;
    }
}

/// A board of 8 by 8 fields in the unit square, in five classes. Only a long memory knows the whole of it.
#[derive(Clone, Debug)]
pub struct Regions(RegionsSettings);

impl Regions {
    /// Fails on a bad setting.
    pub fn new(settings: RegionsSettings) -> Result<Self> {
        settings.validate().map(|()| Self(settings))
    }
}

impl Concept for Regions {
    fn schema(&self) -> Schema {
        Schema::numeric(2, CLASSES as usize)
    }

    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        let stays = row / self.0.stay;
        let round = self.0.mix_after + 1;
        let is_mixed = stays % round == self.0.mix_after;
        let fields_shown = stays - stays / round;
        let field = if is_mixed {
            rng.random_range(0..FIELDS)
        } else {
            fields_shown % FIELDS * STRIDE % FIELDS
        };
        let [across, up] = [field % SIDE, field / SIDE];
        for (value, corner) in x.iter_mut().zip([across, up]) {
            *value = (corner as f64 + rng.random::<f64>()) / SIDE as f64;
        }
        // No field has the class of one that it touches.
        ((across + 2 * up) % CLASSES) as usize
    }
}

#[test]
fn a_place_keeps_its_class_and_one_stay_in_five_shows_the_whole_board() {
    let mut regions = Regions::new(RegionsSettings::default()).unwrap();
    let mut rng = stream::seeded_rng(1);
    let mut classes = std::collections::HashMap::new();
    for stay in 0..100 {
        let mut fields = std::collections::HashSet::new();
        for row in 200 * stay..200 * (stay + 1) {
            let mut x = [0.0; 2];
            let class = regions.sample(row, &mut rng, &mut x);
            let field = x.map(|value| (8.0 * value) as u8);
            assert_eq!(*classes.entry(field).or_insert(class), class);
            fields.insert(field);
        }
        assert!(if stay % 5 == 4 { fields.len() > 50 } else { fields.len() == 1 });
    }
}
