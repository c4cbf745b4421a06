//! The whole command line, with a learner of your own: `own_command run data.csv --model centroids:memory=50`.

#[path = "../../driftlearn/examples/centroids/mod.rs"]
mod centroids;

use std::process::ExitCode;

use centroids::CentroidsSettings;
use driftlearn::{SpecError, register_dense_learner};

fn main() -> Result<ExitCode, SpecError> {
    register_dense_learner::<CentroidsSettings>("centroids", "the class with the nearest centre")?;
    Ok(driftlearn_cli::run(std::env::args_os()))
}

#[test]
fn the_learner_resumes_from_a_checkpoint_alone_and_within_other_models() {
    let add_learner = |name| register_dense_learner::<CentroidsSettings>(name, "a test");
    add_learner("centroids").unwrap();
    for name in ["centroids", "ht", "linear", "a+b", "a:b=1", ""] {
        assert!(add_learner(name).is_err(), "{name}");
    }
    let run = |line: String| {
        let words = shlex::split(&line).unwrap().into_iter().map(Into::into);
        assert_eq!(driftlearn_cli::run(words), ExitCode::SUCCESS, "{line}");
    };
    let row = |n: u32| format!("{},{},{}\n", n % 7, ["a", "b", ""][n as usize % 3], n % 7 / 4);
    let table = "size,shop,class\n".to_owned() + &String::from_iter((0..600).map(row));
    for model in ["centroids:memory=50", "arf:base=(scale+centroids)", "auto:expert=(centroids)"] {
        let folder = tempfile::tempdir().unwrap();
        let [data, checkpoint, whole, parts] =
            ["data.csv", "model", "whole.csv", "parts.csv"].map(|name| folder.path().join(name));
        std::fs::write(&data, &table).unwrap();
        let learn = format!("own run {data:?} --model {model} --json --predictions");
        run(format!("{learn} {whole:?}"));
        run(format!("{learn} {parts:?} --checkpoint {checkpoint:?} --limit 300"));
        run(format!("{learn} {parts:?} --checkpoint {checkpoint:?}"));
        let [whole, parts] = [whole, parts].map(|path| std::fs::read_to_string(path).unwrap());
        assert!(whole.lines().count() == 601 && whole == parts, "{model}");
    }
}
