//! The architecture page is true of the manifests, and every crate is fit to publish.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Names = BTreeSet<String>;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

fn folders() -> BTreeMap<String, PathBuf> {
    let crates = fs::read_dir(root().join("crates")).unwrap().map(|entry| entry.unwrap().path());
    let named = |path: PathBuf| (path.file_name().unwrap().to_str().unwrap().to_owned(), path);
    crates.chain([root().join("xtask")]).map(named).collect()
}

/// Each crate's dependencies within the workspace, but for those of its tests.
fn graph() -> BTreeMap<String, Names> {
    let all = folders();
    let uses = |folder: &Path| {
        let manifest: toml::Table = read(folder.join("Cargo.toml")).parse().unwrap();
        let names = manifest["dependencies"].as_table().unwrap().keys();
        names.filter(|name| all.contains_key(*name)).cloned().collect()
    };
    all.iter().map(|(name, folder)| (name.clone(), uses(folder))).collect()
}

fn reached(graph: &BTreeMap<String, Names>, from: &str) -> Names {
    graph[from]
        .iter()
        .flat_map(|next| reached(graph, next).into_iter().chain([next.clone()]))
        .collect()
}

/// The cells of the architecture page's table whose first heading is this.
fn table(heading: &str) -> Vec<Vec<String>> {
    let page = read("docs/architecture.md");
    let start = format!("| {heading} |");
    let lines = page.lines().skip_while(|line| !line.starts_with(&start)).skip(2);
    let rows = Vec::from_iter(lines.take_while(|line| line.starts_with('|')));
    assert!(!rows.is_empty(), "the page has no table of `{heading}`");
    rows.iter().map(|row| row.split('|').skip(1).map(|cell| cell.trim().into()).collect()).collect()
}

fn quoted(cell: &str) -> Names {
    cell.split('`').skip(1).step_by(2).map(String::from).collect()
}

#[test]
fn a_crate_uses_only_the_rows_above_its_own() {
    let graph = graph();
    let mut above = Names::new();
    for row in table("layer") {
        for name in quoted(&row[1]) {
            let uses = graph.get(&name).unwrap_or_else(|| panic!("there is no crate {name}"));
            let below = Vec::from_iter(uses.difference(&above));
            assert!(
                below.is_empty(),
                "{name} uses {below:?}, which the page does not put above it"
            );
        }
        above.extend(quoted(&row[1]));
    }
    assert_eq!(above, graph.into_keys().collect(), "every crate needs its row");
}

#[test]
fn the_harness_knows_no_learner() {
    let graph = graph();
    let mut layers = BTreeMap::new();
    let mut layer = String::new();
    for row in table("layer") {
        layer = if row[0].is_empty() { layer } else { row[0].clone() };
        layers.extend(quoted(&row[1]).into_iter().map(|name| (name, layer.clone())));
    }
    let harness = Vec::from_iter(layers.keys().filter(|name| layers[*name] == "harness"));
    assert!(harness.contains(&&"eval".to_owned()));
    for name in harness {
        for used in reached(&graph, name) {
            assert!(!["learners", "systems"].contains(&&*layers[&used]), "{name} uses {used}");
        }
    }
}

#[test]
fn a_single_crate_brings_what_the_page_says() {
    let graph = graph();
    for row in table("a program on") {
        for name in quoted(&row[0]) {
            assert_eq!(reached(&graph, &name), quoted(&row[1]), "{name}");
        }
    }
}

#[test]
fn every_published_crate_has_its_licences_and_opens_with_an_example() {
    for (name, folder) in folders() {
        if read(folder.join("Cargo.toml")).contains("publish = false") {
            continue;
        }
        for licence in ["LICENSE-MIT", "LICENSE-APACHE"] {
            assert!(folder.join(licence).exists(), "{name} lacks {licence}");
        }
        if name != "cli" {
            let runs = read(folder.join("src/lib.rs")).lines().any(|line| line == "//! ```");
            assert!(runs, "{name} has no example");
        }
    }
}

/// A doc test sees all of its crate's dependencies, and a user's program does not.
#[test]
fn a_single_crate_is_enough_for_its_example() {
    let graph = graph();
    for name in graph.keys().filter(|name| graph[*name].contains("stream")) {
        let source = read(format!("crates/{name}/src/lib.rs"));
        assert!(
            name == "driftlearn" || source.contains("\npub use stream;"),
            "{name} hides `stream`"
        );
    }
    let workspace: toml::Table = read("Cargo.toml").parse().unwrap();
    let libraries = workspace["workspace"]["dependencies"].as_table().unwrap();
    for name in table("a program on").iter().flat_map(|row| quoted(&row[0])) {
        let source = read(format!("crates/{name}/src/lib.rs"));
        let examples = String::from_iter(source.split("//! ```").skip(1).step_by(2));
        let paths =
            examples.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
        for (first, _) in paths.filter_map(|path| path.split_once("::")) {
            assert!(first == name || !libraries.contains_key(first), "{name} needs {first}");
        }
    }
}
