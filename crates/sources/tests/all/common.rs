use sources::{ReadOptions, Reader};
use stream::Source;

/// The input as lines of `value|value|label`, under a line of column names; or the error's text.
pub fn read_with(
    bytes: &[u8],
    configure: impl FnOnce(&mut ReadOptions),
) -> Result<Vec<String>, String> {
    let mut options = ReadOptions::default();
    configure(&mut options);
    let mut reader = Reader::new(bytes, "in", &options).map_err(|error| error.to_string())?;
    let schema = reader.schema();
    let names =
        schema.features.iter().map(|feature| feature.name.as_str()).chain([schema.target.as_str()]);
    let mut lines = vec![names.collect::<Vec<_>>().join("|")];
    while let Some(row) = reader.next_row().map_err(|error| error.to_string())? {
        let x = row.x.to_vec();
        let class = row.class;
        let schema = reader.schema();
        let mut cells = Vec::new();
        for (value, feature) in x.into_iter().zip(&schema.features) {
            cells.push(match value {
                _ if value.is_nan() => "?".to_owned(),
                _ if feature.kind.is_nominal() => {
                    format!("<{}>", feature.categories[value as usize])
                }
                _ => value.to_string(),
            });
        }
        cells.push(class.map_or("?".to_owned(), |class| schema.classes[class].clone()));
        lines.push(cells.join("|"));
    }
    Ok(lines)
}

pub fn read(text: &str) -> Result<Vec<String>, String> {
    read_with(text.as_bytes(), |_| {})
}

/// The message for an input that must be refused once no cell may be taken as missing.
pub fn strict_refusal(text: &str) -> String {
    read_with(text.as_bytes(), |options| options.strict = true).unwrap_err()
}

/// Reads many seeded corruptions of `text`. Each must end in rows or in a one-line message.
/// `DRIFTLEARN_FUZZ` sets their number.
pub fn survives_corruption(text: &str) {
    use rand::RngExt;
    let mut rng = stream::seeded_rng(1);
    for round in 0..std::env::var("DRIFTLEARN_FUZZ").map_or(1500, |rounds| rounds.parse().unwrap())
    {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..rng.random_range(1..6) {
            let at = rng.random_range(0..bytes.len());
            let marks = b"[]:\n\r,;{}'\"\\%? 09e-\xff";
            match rng.random_range(0..3) {
                0 => bytes[at] = marks[rng.random_range(0..marks.len())],
                1 => bytes.insert(at, marks[rng.random_range(0..marks.len())]),
                _ => drop(bytes.drain(at..bytes.len().min(at + 8))),
            }
        }
        if let Err(message) = read_with(&bytes, |options| {
            (options.live, options.skip_bad_rows) = (round % 3 == 1, round % 4 == 1)
        }) {
            assert!(message.starts_with("in") && !message.contains('\n'), "{message}");
        }
    }
}
