//! Stored checkpoints open and go on as they did, and no damaged one causes a panic.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ciborium::Value;
use driftlearn::stream::{Rng, seeded_rng};
use driftlearn::{AnySession, checkpoint, with_session};
use rand::RngExt;

use crate::stored::{OF_NUMBER, every_kind, fixtures, go_on};

fn open(name: &str, bytes: &[u8]) -> Result<AnySession, checkpoint::Error> {
    match name.starts_with(OF_NUMBER) {
        true => checkpoint::from_bytes(bytes).map(AnySession::Numbers),
        false => checkpoint::from_bytes(bytes).map(AnySession::Classes),
    }
}

/// The lines must name the same classes, with about the same confidence.
fn assert_near(found: &[String], expected: &[String], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for lines in found.iter().zip(expected) {
        let [now, before] = [lines.0, lines.1].map(|line| line.rsplit_once(',').unwrap());
        let gap = now.1.parse::<f64>().unwrap() - before.1.parse::<f64>().unwrap();
        assert!(now.0 == before.0 && gap.abs() <= tolerance, "{lines:?}");
    }
}

#[test]
fn every_fixture_goes_on_to_its_recorded_predictions() {
    for version in 1..=checkpoint::VERSION {
        let folder = fixtures().join(format!("format-{version}"));
        let record = std::fs::read(folder.join("predictions.json")).unwrap();
        let recorded: BTreeMap<String, Vec<String>> = serde_json::from_slice(&record).unwrap();
        for (name, expected) in &recorded {
            let session = open(name, &std::fs::read(folder.join(format!("{name}.ckpt"))).unwrap());
            let found = with_session!(session.unwrap(), |session| go_on(session)).unwrap();
            match (version, name.split('-').next()) {
                // It has gained a steady answer.
                (1, Some("auto")) => assert_near(&found, expected, 0.2),
                // They round their scales otherwise as they go on.
                (1, Some("dsscn" | "escn" | "neve")) => {
                    assert_eq!(found[0], expected[0], "{name}");
                    assert_near(&found, expected, 0.002);
                }
                _ => assert_eq!(&found, expected, "{name}"),
            }
        }
        for (name, _) in every_kind().into_iter().filter(|_| version == checkpoint::VERSION) {
            assert!(
                recorded.contains_key(&name),
                "{name} has no fixture: run the example make_fixtures"
            );
        }
    }
}

/// Changes one value at some depth, and gives the way to it.
fn damage(value: &mut Value, rng: &mut Rng) -> String {
    match value {
        Value::Map(fields) if !fields.is_empty() => {
            let model = fields
                .iter()
                .position(|field| field.0.as_text() == Some("model"))
                .filter(|_| rng.random_bool(0.8));
            let place = model.unwrap_or(rng.random_range(0..fields.len()));
            let (key, field) = &mut fields[place];
            return format!("{}.{}", key.as_text().unwrap_or("?"), damage(field, rng));
        }
        Value::Array(items) if !items.is_empty() => {
            let place = rng.random_range(0..items.len());
            match rng.random_range(0..10) {
                0 => items.clear(),
                1 => drop(items.remove(place)),
                2 => items.push(items[place].clone()),
                _ => return format!("{place}.{}", damage(&mut items[place], rng)),
            }
            return format!("{} items", items.len());
        }
        Value::Integer(number) => {
            let near = u64::try_from(*number).unwrap_or(0);
            let choices =
                [0, 1, near.wrapping_sub(1), near.wrapping_add(1), 999, 1 << 31, 1 << 50, u64::MAX];
            *number = choices[rng.random_range(0..choices.len())].into();
        }
        Value::Float(number) => {
            let choices =
                [0.0, -1.0, -*number, 1e-310, 1e18, 1e300, -1e300, f64::INFINITY, f64::NAN];
            *number = choices[rng.random_range(0..choices.len())];
        }
        Value::Bool(flag) => *flag ^= true,
        Value::Null => *value = 1000.into(),
        _ => *value = Value::Null,
    }
    format!("{value:?}")
}

/// The checksum is made right again, so that the damage reaches the checks of the state. Set
/// `DRIFTLEARN_FUZZ` to a number of rounds for a longer search.
#[test]
fn a_damaged_state_is_refused_or_harmless() {
    let rounds = std::env::var("DRIFTLEARN_FUZZ").map_or(50, |rounds| rounds.parse().unwrap());
    let mut refused = 0;
    let mut panics = Vec::new();
    for (name, _) in every_kind() {
        let sound: Value = checkpoint::load(
            fixtures().join(format!("format-{}/{name}.ckpt", checkpoint::VERSION)),
        )
        .unwrap();
        for round in 0..rounds {
            let mut state = sound.clone();
            let change = damage(&mut state, &mut seeded_rng(round));
            let tried = catch_unwind(AssertUnwindSafe(|| {
                let Ok(session) = open(&name, &checkpoint::to_bytes(&state).unwrap()) else {
                    return refused += 1;
                };
                with_session!(session, |session| {
                    let rules = session.explain().map(|rules| rules.to_string());
                    let _ = (session.summary(), rules, go_on(session));
                });
            }));
            panics.extend(tried.is_err().then(|| format!("{name}: {change}")));
        }
    }
    assert!(panics.is_empty() && refused > rounds, "{panics:#?}");
}
