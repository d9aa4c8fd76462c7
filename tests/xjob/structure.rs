//! The rules of `docs/architecture.md` that the compiler does not keep.

use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

fn crates() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("crates")
}

/// Each Rust file below a folder, with its text.
fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => sources(&path),
        Some(end) if end == "rs" => vec![(path.clone(), std::fs::read_to_string(path).unwrap())],
        _ => Vec::new(),
    };
    entries.flat_map(read).collect()
}

#[test]
fn only_sys_names_a_platforms_own_types() {
    let platform = Regex::new(r"\b(std::os|libc|rustix)::").unwrap();
    let has_some = |name: &Path| {
        sources(&name.join("src")).into_iter().any(|(_, text)| platform.is_match(&text))
    };
    let all = crates().read_dir().unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(all.filter(|name| has_some(name)).collect::<Vec<_>>(), [crates().join("sys")]);
}

#[test]
fn no_modules_of_ops_import_each_other() {
    let (root, paths) =
        (crates().join("ops/src"), Regex::new(r"\bcrate::(\{[^;]*\}|\w+)").unwrap());
    let exports = Regex::new(r"pub use (\w+)::(\w+);").unwrap();
    let lib = std::fs::read_to_string(root.join("lib.rs")).unwrap();
    let homes: BTreeMap<&str, &str> = exports
        .captures_iter(&lib)
        .map(|it| it.extract())
        .map(|(_, [home, name])| (name, home))
        .collect();

    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (path, text) in sources(&root) {
        let top = path.strip_prefix(&root).unwrap().iter().next().unwrap();
        let module = top.to_str().unwrap().trim_end_matches(".rs");
        let lists = paths.captures_iter(&text).map(|found| found.extract::<1>().1[0]);
        let names = lists.flat_map(|list| list.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let others =
            names.map(|name| *homes.get(name).unwrap_or(&name)).filter(|name| *name != module);
        imports.entry(module.into()).or_default().extend(others.map(String::from));
    }
    assert!(imports["run"].contains("start"));

    // Modules that import nothing that is left are taken away. Only those in or above a circle stay.
    while let Some(lowest) =
        imports.iter().find(|(_, used)| used.iter().all(|it| !imports.contains_key(it)))
    {
        imports.remove(&lowest.0.clone());
    }
    assert_eq!(imports.into_keys().collect::<Vec<_>>(), [""; 0]);
}
