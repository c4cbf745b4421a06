//! What the stored forms promise.

use serde::{Serialize, de::DeserializeOwned};
use stream::Rng;
use stream::rand::RngExt;

fn reread<T: DeserializeOwned>(value: &impl Serialize) -> Option<T> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).unwrap();
    ciborium::from_reader(&bytes[..]).ok()
}

#[test]
fn a_generator_goes_on_from_any_word() {
    let mut rng = Rng::new(7, 3);
    for _ in 0..70 {
        let mut copy: Rng = reread(&rng).unwrap();
        assert_eq!(copy.random::<[u64; 40]>(), rng.clone().random::<[u64; 40]>());
        rng.random::<u32>();
    }
}

stream::stored! {
    #[derive(Debug, PartialEq)]
    #[serde(rename_all = "kebab-case")]
    struct Renamed {
        two_words: u8,
    }
}

impl Renamed {
    fn restore(&mut self) -> stream::Result<()> {
        stream::check_state(self.two_words > 0, "it is 0")
    }
}

#[test]
fn a_structs_serde_attributes_hold_both_ways() {
    assert_eq!(reread(&Renamed { two_words: 2 }), Some(Renamed { two_words: 2 }));
    assert_eq!(reread::<Renamed>(&Renamed { two_words: 0 }), None);
}

stream::settings! {
    struct Earlier {
        /// Rows.
        rows: u8 = 1;
    }
}

stream::settings! {
    struct Later {
        /// Rows.
        rows: u8 = 1;
        /// Fading.
        fade: bool = false;
    }
}

#[test]
fn settings_can_gain_a_field_and_never_lose_one_in_silence() {
    assert_eq!(reread(&Earlier::default().rows(5)), Some(Later::default().rows(5)));
    assert_eq!(reread::<Earlier>(&Later::default().fade(true)), None);
}
