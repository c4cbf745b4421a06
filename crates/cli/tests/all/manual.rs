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

/// The files that the manual takes for granted.
#[cfg(unix)]
fn folder_with_data() -> Folder {
    use crate::common::{objects, orders, part, stream};

    let folder = Folder::with("");
    let orders = orders(1200);
    let data = stream(2400);
    folder.write("orders.csv", &orders);
    folder.write(
        "orders.jsonl",
        String::from_iter(objects(&orders).iter().map(|row| format!("{row}\n"))),
    );
    folder.write("data.csv", &data);
    for (number, name) in ["a", "b", "c", "d"].into_iter().enumerate() {
        folder.write(&format!("{name}.csv"), part(&data, 300 * number..300 * (number + 1)));
    }
    folder.write("day1.csv", part(&orders, 0..600).replacen("note", "comment", 1));
    assert!(folder.shell("gzip day1.csv").status().unwrap().success());
    let reading =
        |row: u32| format!("d{},{},{},{}\n", row % 3, row * 7 % 101, row * 11 % 53, row % 5 / 4);
    let readings = format!("device,load,heat,fault\n{}", String::from_iter((0..1200).map(reading)));
    for name in ["sensors.csv", "readings.csv", "new.csv"] {
        folder.write(name, &readings);
    }
    #[cfg(all(feature = "parquet", feature = "zstd"))]
    folder.write("orders.parquet", crate::parquet::of_texts(&orders));
    folder
}

/// A server is asked for its health, and gets the requests that its page shows.
#[cfg(unix)]
fn run_server(folder: &Folder, line: &str, page: &str) {
    let server =
        crate::server::Server::of(folder.shell(&format!("exec {line} --listen 127.0.0.1:0")));
    server.client.get("/health");
    for shown in blocks(page, "console").iter().filter_map(|line| line.strip_prefix("$ curl ")) {
        let words = shlex::split(shown).unwrap();
        let route = words[0].strip_prefix("localhost:8080").unwrap();
        server.client.post(route, &words[2].parse().unwrap());
    }
}

/// The commands of a page run in their order, in one folder.
#[cfg(unix)]
#[test]
fn every_command_of_the_manual_runs() {
    let mut count = 0;
    for entry in fs::read_dir(root().join("docs")).unwrap() {
        let path = entry.unwrap().path();
        if !path.is_file() || path.ends_with("tutorial.md") {
            continue;
        }
        let page = fs::read_to_string(&path).unwrap().replace("|\n", "| ");
        let mut lines = blocks(&page, "sh");
        lines.retain(|line| call(line).is_some());
        lines.retain(|line| {
            cfg!(all(feature = "parquet", feature = "zstd")) || !line.contains(".parquet")
        });
        if lines.is_empty() {
            continue;
        }
        let folder = folder_with_data();
        if path.ends_with("production.md") {
            folder.write("new.csv", folder.read("orders.csv"));
            folder.out("run orders.csv --target fraud --id order --checkpoint model.ckpt");
        }
        for line in lines {
            count += 1;
            if line.starts_with("driftlearn serve") {
                run_server(&folder, &line, &page);
                continue;
            }
            // Following the file would never end.
            let line = line.replace("tail -n +1 -F", "tail -n +1");
            if line.contains("--assume") {
                fs::remove_file(folder.path("model.ckpt")).unwrap();
            }
            let (code, _, errors) = crate::common::outcome(folder.shell(&line).output().unwrap());
            assert_eq!(code, 0, "{line}: {errors}");
        }
    }
    assert!(count > 30, "{count}");
}

#[test]
fn the_program_that_extends_the_command_is_the_example() {
    let page = fs::read_to_string(root().join("docs/extending.md")).unwrap();
    let example = include_str!("../../examples/own_command.rs");
    assert!(example.contains(&blocks(&page, "rust").join("\n")));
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
