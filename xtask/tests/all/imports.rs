//! The files that carry a cell to a model can be read from the bottom up.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each module of a crate, such as `text::time`, with its code.
fn modules(folder: &Path, prefix: &str) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let name = format!("{prefix}{stem}");
        if path.is_dir() {
            found.extend(modules(&path, &format!("{name}::")));
        } else if stem != "lib" {
            let name = name.trim_end_matches("::mod").to_owned();
            found.insert(name, fs::read_to_string(path).unwrap());
        }
    }
    found
}

/// The paths within its crate that a module uses. `crate::text::{gap, hash}` gives two.
fn used_paths(module: &str, code: &str) -> Vec<String> {
    let parent =
        module.rsplit_once("::").map_or(String::new(), |(parent, _)| format!("{parent}::"));
    let mut paths = Vec::new();
    for statement in code.split("\nuse ").skip(1).filter_map(|rest| rest.split(';').next()) {
        let path = match statement.split_once("::") {
            Some(("crate", rest)) => rest.to_owned(),
            Some(("super", rest)) => format!("{parent}{rest}"),
            // It may name a module of its own.
            _ => format!("{module}::{statement}"),
        };
        let (stem, leaves) = path.split_once('{').unwrap_or((&path, ""));
        paths.extend(leaves.split([',', '}']).map(|leaf| format!("{stem}{}", leaf.trim())));
    }
    paths
}

/// The modules that cannot be put in an order in which each uses only those before it.
fn tangled(modules: &BTreeMap<String, String>) -> Vec<&String> {
    let owner = |path: String| {
        let contains = |name: &&String| format!("{path}::").starts_with(&format!("{name}::"));
        modules.keys().filter(contains).max_by_key(|name| name.len())
    };
    let mut left = BTreeMap::new();
    for (name, code) in modules {
        let used = used_paths(name, code).into_iter().filter_map(owner);
        left.insert(name, BTreeSet::from_iter(used.filter(|&other| other != name)));
    }
    while let Some((&free, _)) =
        left.iter().find(|(_, used)| used.iter().all(|other| !left.contains_key(other)))
    {
        left.remove(free);
    }
    left.into_keys().collect()
}

#[test]
fn no_file_from_bytes_to_a_model_is_in_an_import_circle() {
    for name in ["cli", "sources", "columns", "session", "tree"] {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../crates/{name}/src"));
        let modules = modules(&source, "");
        assert!(
            modules.len() > 5 && tangled(&modules).is_empty(),
            "{name}: {:?}",
            tangled(&modules)
        );
    }
}

#[test]
fn a_circle_is_noticed() {
    let files = [("a", "\nuse crate::b::{c, D};"), ("b", ""), ("b::c", "\nuse crate::a::A;")];
    let modules = files.map(|(name, code)| (name.to_owned(), code.to_owned())).into();
    assert_eq!(tangled(&modules), ["a", "b::c"]);
}
