//! Stored data keeps opening, and programs keep working. See docs/compatibility.md.

mod archive;
mod homes;
mod story;
mod surface;
mod tour;

use std::fs;
use std::path::{Path, PathBuf};

fn crates() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn releases() -> PathBuf {
    crates().join("kioku/tests/releases")
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
}

/// All files and folders, each folder before its contents.
fn below(folder: &Path) -> Vec<PathBuf> {
    let with_contents = |path: PathBuf| {
        let contents = if path.is_dir() { below(&path) } else { Vec::new() };
        std::iter::once(path).chain(contents)
    };
    entries(folder).into_iter().flat_map(with_contents).collect()
}

#[track_caller]
fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|cause| panic!("could not read {}: {cause}", path.display()))
}
