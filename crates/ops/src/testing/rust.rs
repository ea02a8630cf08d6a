//! Cargo runs targets and modules, so a file is turned into those by Cargo's usual layout.

use std::path::Path;

use kioku_protocol::{Code, Error, Result};

use super::runners::Selection;
use super::{Project, words};

struct Target {
    options: Vec<String>,
    /// Such as `a::b::`, or empty at the target's root.
    module: String,
}

pub fn cargo(project: &Project, selection: &Selection) -> Result<Vec<String>> {
    let Target { options, module } = target(project, selection)?;
    let mut argv = [words("cargo test --no-fail-fast"), options].concat();
    // Two filters would add up, so the name takes the module's place.
    if let Some(filter) = selection.name.clone().or(Some(module)).filter(|filter| !filter.is_empty()) {
        argv.extend(words(if filter.starts_with('-') { "-- --" } else { "--" }));
        argv.push(filter);
    }
    Ok(argv)
}

pub fn nextest(project: &Project, selection: &Selection) -> Result<Vec<String>> {
    let Target { options, module } = target(project, selection)?;
    let escaped = |c: char| match c.is_alphanumeric() || "_:".contains(c) {
        true => c.to_string(),
        false => c.escape_unicode().to_string(),
    };
    let parts = [Some(&module), selection.name.as_ref()].into_iter().flatten().filter(|part| !part.is_empty());
    let sets: Vec<_> = parts.map(|part| format!("test(~{})", part.chars().map(escaped).collect::<String>())).collect();
    let mut argv = [words("cargo nextest run --no-fail-fast"), options].concat();
    if !sets.is_empty() {
        argv.extend(["-E".into(), sets.join(" & ")]);
    }
    Ok(argv)
}

fn target(project: &Project, selection: &Selection) -> Result<Target> {
    let Some(file) = selection.file.as_deref() else {
        return Ok(Target { options: Vec::new(), module: String::new() });
    };
    let unknown = || {
        Error::new(Code::InvalidArgument, format!("{file} is not in the src or tests folder of a Cargo package"))
            .hint("Give the package's :directory, and a :name in place of the file.")
    };
    let has = |folder: &Path, path: &str| project.directory.join(folder).join(path).exists();
    let package = Path::new(file).ancestors().find(|folder| has(folder, "Cargo.toml")).ok_or_else(unknown)?;
    let below = Path::new(file).strip_prefix(package).map_err(|_| unknown())?.to_string_lossy();
    let parts: Vec<_> = below.trim_end_matches(".rs").split('/').collect();
    let (option, modules): (Option<String>, &[&str]) = match &parts[..] {
        [""] => (None, &[]),
        ["tests"] => (Some("--test=*".into()), &[]),
        ["tests", name, rest @ ..] => (Some(format!("--test={name}")), rest),
        ["src", "bin", name, rest @ ..] => (Some(format!("--bin={name}")), rest),
        ["src", rest @ ..] if rest == ["main"] || !has(package, "src/lib.rs") => (Some("--bins".into()), rest),
        ["src", rest @ ..] => (Some("--lib".into()), rest),
        _ => return Err(unknown()),
    };
    let modules = match modules {
        ["lib" | "main"] => &[],
        [outer @ .., "mod"] => outer,
        all => all,
    };
    let manifest = format!("--manifest-path={}", package.join("Cargo.toml").display());
    let module = modules.iter().flat_map(|name| [*name, "::"]).collect();
    Ok(Target { options: [manifest].into_iter().chain(option).collect(), module })
}
