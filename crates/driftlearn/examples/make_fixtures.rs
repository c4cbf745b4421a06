//! Adds the checkpoint fixtures that the current format lacks, with the predictions that they go on to.
//! It never replaces one: a released fixture is the proof that users' files still open.

#[path = "../tests/all/stored.rs"]
mod stored;

use std::collections::BTreeMap;
use std::fs;

use driftlearn::eval::Protocol;
use driftlearn::session::Run;
use driftlearn::sources::{ReadOptions, Reader};
use driftlearn::{Context, Session, Source, checkpoint};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = stored::fixtures().join(format!("format-{}", checkpoint::VERSION));
    fs::create_dir_all(&folder)?;
    let record = folder.join("predictions.json");
    let mut recorded: BTreeMap<String, Vec<String>> =
        fs::read(&record).map_or(Ok(BTreeMap::new()), |bytes| serde_json::from_slice(&bytes))?;
    for (name, spec) in stored::every_kind() {
        let path = folder.join(format!("{name}.ckpt"));
        if !path.exists() {
            let mut reader =
                Reader::open(stored::fixtures().join("before.arff"), &ReadOptions::default())?;
            let context = Context::new(reader.schema());
            let mut session = Session::new(
                spec.parse()?,
                &context,
                reader.layout().clone(),
                &Protocol::default().delay(2),
            )?;
            Run::default().feed(&mut session, &mut reader, |_| {})?;
            fs::write(path, checkpoint::to_bytes(&session)?)?;
            recorded.insert(name, stored::go_on(session)?);
        }
    }
    let lines = recorded.iter().map(|(name, lines)| format!("{name:?}: {lines:?}"));
    Ok(fs::write(record, format!("{{\n{}\n}}\n", Vec::from_iter(lines).join(",\n")))?)
}
