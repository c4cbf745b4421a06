//! Adds the checkpoint fixtures that the current format lacks, with the predictions that they go on to.
//! It never replaces one: a released fixture is the proof that users' files still open.

#[path = "../tests/all/stored.rs"]
mod stored;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use driftlearn::eval::Protocol;
use driftlearn::session::{Run, Session};
use driftlearn::sources::{Input, ReadOptions};
use driftlearn::stream::{Regressing, Task, TaskKind};
use driftlearn::{Context, ModelSpec, TaskSpec, checkpoint};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Writes one checkpoint, and gives the predictions that it goes on to.
fn make<B: TaskSpec>(spec: B, path: &Path) -> Result<Vec<String>> {
    let mut options = ReadOptions::default();
    if B::Task::KIND == TaskKind::Regress {
        options.target = Some("1".into());
    }
    let mut input = Input::open(stored::fixtures().join("before.arff"), &options, None)?;
    let layout = input.new_layout_for(B::Task::KIND)?;
    let mut session =
        Session::new(spec, &Context::numeric(0), layout, &Protocol::default().delay(2))?;
    Run::default().feed(&mut session, &mut input, |_| {})?;
    fs::write(path, checkpoint::to_bytes(&session)?)?;
    Ok(stored::go_on(session)?)
}

fn main() -> Result<()> {
    let folder = stored::fixtures().join(format!("format-{}", checkpoint::VERSION));
    fs::create_dir_all(&folder)?;
    let record = folder.join("predictions.json");
    let mut recorded: BTreeMap<String, Vec<String>> =
        fs::read(&record).map_or(Ok(BTreeMap::new()), |bytes| serde_json::from_slice(&bytes))?;
    for (name, spec) in stored::every_kind() {
        let path = folder.join(format!("{name}.ckpt"));
        if !path.exists() {
            let lines = match name.starts_with(stored::OF_NUMBER) {
                true => make(Regressing(spec.parse::<ModelSpec>()?), &path)?,
                false => make(spec.parse::<ModelSpec>()?, &path)?,
            };
            recorded.insert(name, lines);
        }
    }
    let lines = recorded.iter().map(|(name, lines)| format!("{name:?}: {lines:?}"));
    Ok(fs::write(record, format!("{{\n{}\n}}\n", Vec::from_iter(lines).join(",\n")))?)
}
