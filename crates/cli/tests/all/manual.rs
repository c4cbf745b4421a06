//! The commands that the README, the manual and `--help` show.

use std::fs;
use std::path::Path;
use std::process::Output;

use crate::common::Folder;

/// The lines of a page's blocks of one kind.
fn blocks(page: &str, kind: &str) -> Vec<String> {
    let fenced = page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(kind));
    let joined = fenced.map(|block| block.replace("\\\n", " "));
    joined.flat_map(|block| Vec::from_iter(block.lines().skip(1).map(String::from))).collect()
}

/// The arguments of the `driftlearn` in a shell line, and the file that its output goes to.
fn call(line: &str) -> Option<(Vec<String>, Option<String>)> {
    let words = shlex::split(line)?.into_iter().skip_while(|word| word != "driftlearn");
    let mut words = words.take_while(|word| word != "|");
    words.next()?;
    Some((words.by_ref().take_while(|word| word != ">").collect(), words.next()))
}

fn run(folder: &Folder, arguments: &[String]) -> Output {
    let output = folder.command(&arguments[0]).args(&arguments[1..]).output().unwrap();
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    output
}

/// Flags and their values are read before `--help` is, and the files need not be there.
fn check_spelling(folder: &Folder, lines: impl IntoIterator<Item = String>) -> usize {
    let calls = Vec::from_iter(lines.into_iter().filter_map(|line| call(&line)));
    for (arguments, _) in &calls {
        run(folder, &[arguments, &["--help".into()][..]].concat());
    }
    calls.len()
}

fn check_shown(page: &str, printed: &str) {
    let shown = blocks(page, "text");
    assert!(!shown.is_empty());
    for line in shown {
        assert!(printed.lines().any(|real| real == line), "no `{line}` in\n{printed}");
    }
}

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

#[test]
fn the_readmes_commands_print_what_it_shows() {
    let page = fs::read_to_string(root().join("README.md")).unwrap();
    let folder = Folder::with("");
    let mut printed = String::new();
    for (arguments, file) in blocks(&page, "sh").iter().filter_map(|line| call(line)) {
        let out = String::from_utf8(run(&folder, &arguments).stdout).unwrap();
        match file {
            Some(file) => folder.write(&file, out),
            None => printed += &out,
        }
    }
    check_shown(&page, &printed);
    assert!(folder.path("report.html").exists());
}

#[cfg(unix)]
#[test]
fn the_tutorial_runs_as_written_and_prints_what_it_shows() {
    let page = fs::read_to_string(root().join("docs/tutorial.md")).unwrap();
    let folder = Folder::with("");
    let script = format!("set -e\n{}", blocks(&page, "sh").join("\n"));
    let (code, printed, errors) = crate::common::outcome(folder.shell(&script).output().unwrap());
    assert_eq!(code, 0, "{errors}");
    check_shown(&page, &printed);
}

#[test]
fn the_manuals_commands_are_spelled_right() {
    let paths = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = paths.filter(|path| path.is_file()).map(|path| fs::read_to_string(path).unwrap());
    assert!(check_spelling(&Folder::with(""), pages.flat_map(|page| blocks(&page, "sh"))) > 10);
}

#[test]
fn every_help_has_an_example_and_every_command_is_completed() {
    let folder = Folder::with("");
    let help = folder.out("--help");
    let script = folder.out("completions bash");
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = Vec::from_iter(listed.map_while(|line| line.split_whitespace().next()));
    assert!(commands.contains(&"run") && script.contains("--checkpoint-every"));
    let helps = commands.iter().filter(|&&name| name != "help").map(|name| {
        assert!(script.contains(name));
        folder.out(&format!("{name} --help"))
    });
    for help in helps.chain([help.clone()]) {
        let examples = help.split_once("\nExample").expect(&help).1.lines().map(String::from);
        assert!(check_spelling(&folder, examples) > 0, "{help}");
    }
}
