//! Opening what a command writes, without harm to what it reads.

use std::io;
use std::path::Path;

use anyhow::{Result, bail};
use driftlearn::session::Output;
use same_file::Handle;

use crate::exit::Usage;
use crate::standard::{STANDARD_OUTPUT, is_standard};

pub fn output(path: &Path) -> Result<Output> {
    Ok(if is_standard(path) { Output::standard(STANDARD_OUTPUT) } else { Output::file(path)? })
}

/// Refuses outputs that are one of the inputs, or one another.
pub fn check_paths(outputs: &[&Path], inputs: &[&Path]) -> Result<()> {
    // Opening a named pipe a second time could wait for ever, so only regular files are compared.
    let regular = |handle: io::Result<Handle>| {
        handle.ok().filter(|handle| handle.as_file().metadata().is_ok_and(|file| file.is_file()))
    };
    let open = |path: &Path, standard: fn() -> io::Result<Handle>| match is_standard(path) {
        true => regular(standard()),
        false => path.is_file().then(|| Handle::from_path(path)).and_then(regular),
    };
    // A file that is not there yet is known by its folder and its name.
    let place = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    for (index, &output) in outputs.iter().enumerate() {
        let file = open(output, Handle::stdout);
        let name = output.display();
        if file.is_some() && inputs.iter().any(|input| open(input, Handle::stdin) == file) {
            let name = if is_standard(output) { STANDARD_OUTPUT.into() } else { name.to_string() };
            bail!(Usage(format!("{name} is the input, and writing there would destroy it")));
        }
        let is_same = |other: &&Path| {
            (file.is_some() && open(other, Handle::stdout) == file)
                || (place(output).is_some() && place(other) == place(output))
        };
        if outputs[..index].iter().any(is_same) {
            bail!(Usage(format!(
                "{name} is given for two outputs, and one would destroy the other"
            )));
        }
    }
    Ok(())
}
