//! The folders that a build or a development server must write while the source stays as it is.

use std::path::{Path, PathBuf};

/// Each cache, after the file that shows that its tool is in use, and a word in that file.
const CACHES: [(&str, &str, &str); 15] = [
    ("Cargo.toml", "", "target"),
    ("package.json", "", "node_modules/.cache"),
    ("package.json", "", "node_modules/.tmp"),
    ("package.json", "vite", "node_modules/.vite"),
    ("package.json", "vite", "node_modules/.vite-temp"),
    ("package.json", "\"next\"", ".next"),
    ("package.json", "\"nuxt\"", ".nuxt"),
    ("package.json", "@sveltejs/kit", ".svelte-kit"),
    ("package.json", "\"astro\"", ".astro"),
    ("package.json", "@angular/", ".angular"),
    ("package.json", "\"parcel\"", ".parcel-cache"),
    ("package.json", "\"turbo\"", ".turbo"),
    ("pyproject.toml", "pytest", ".pytest_cache"),
    ("pyproject.toml", "mypy", ".mypy_cache"),
    ("pyproject.toml", "ruff", ".ruff_cache"),
];
/// Some projects keep source under these names, so each counts only if git is told to ignore it.
const OUTPUTS: [&str; 6] = ["dist", "build", "out", "coverage", ".cache", ".gradle"];

/// Those of the project's root and of the folder that the command runs in. A missing one is made.
pub fn of(project: &Path, cwd: &Path) -> Vec<PathBuf> {
    let mut folders = vec![project];
    folders.extend(Some(cwd).filter(|cwd| cwd.starts_with(project) && *cwd != project));
    let mut caches = Vec::new();
    for folder in folders {
        let text_of = |name: &str| {
            let file = Some(folder.join(name)).filter(|file| file.is_file())?;
            std::fs::read(file).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        };
        let in_use = CACHES
            .iter()
            .filter(|(file, word, _)| text_of(file).is_some_and(|text| text.contains(word)));
        let ignored = text_of(".gitignore").unwrap_or_default();
        let is_ignored =
            |name: &&str| ignored.lines().any(|line| line.trim().trim_matches('/') == *name);
        caches.extend(
            in_use
                .map(|(.., cache)| *cache)
                .chain(OUTPUTS.into_iter().filter(is_ignored))
                .map(|name| folder.join(name)),
        );
    }
    // Through a link, a cache could be the source, or anything else.
    let is_real = |path: &Path| path.canonicalize().is_ok_and(|real| real == path);
    caches.retain(|cache| {
        cache.parent().is_some_and(is_real)
            && (cache.is_dir() || std::fs::create_dir(cache).is_ok())
            && is_real(cache)
    });
    caches
}
