//! Telling when two commands failed in the same way.

use std::sync::LazyLock;

use kioku_protocol::text::head;
use regex::Regex;

const MAX_COMPLAINT_BYTES: usize = 300;

/// What a line that names the cause looks like, the surest first.
static COMPLAINTS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r"(?i-u)(error|exception|fatal)(\[\w+\]| [a-z]+\d+)?:",
        r"(?i-u)\b(error|panicked|not found|no such|denied|refused|cannot|can't|could not|unable|missing|invalid|failed)\b",
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

#[derive(Debug, PartialEq, Eq)]
pub struct Trouble<'a> {
    /// The line of the output that says what is wrong.
    pub complaint: &'a str,
    /// The same for the same program and complaint, whatever their numbers and folders.
    pub digest: String,
}

impl<'a> Trouble<'a> {
    /// None for a command that failed without a word, as `grep` does when it finds nothing.
    pub fn of(command: &str, output: &'a str) -> Option<Self> {
        let lines = || output.lines().map(str::trim).filter(|line| !line.is_empty());
        let named = COMPLAINTS.iter().find_map(|pattern| lines().find(|line| pattern.is_match(line)));
        let complaint = head(named.or_else(|| lines().next_back())?, MAX_COMPLAINT_BYTES);
        let last_part = command.rsplit("&&").next().unwrap_or(command);
        let program = last_part.split_whitespace().find(|word| !word.contains('='));
        let mut hasher = blake3::Hasher::new();
        for word in program.into_iter().chain(complaint.split_whitespace()) {
            let name = word.rsplit('/').next().unwrap_or(word);
            // A code such as E0308 tells troubles apart, where a line number or a duration does not.
            for part in name.split(|c: char| !c.is_alphanumeric()).filter(|part| part.starts_with(char::is_alphabetic))
            {
                hasher.update(part.as_bytes()).update(b" ");
            }
        }
        Some(Self { complaint, digest: hasher.finalize().to_hex()[..32].into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_folders_do_not_tell_troubles_apart_but_names_and_codes_do() {
        let digest = |command, output| Trouble::of(command, output).unwrap().digest;
        let first = digest("cargo test a", "Compiling\n/tmp/x1/a.rs:10: error[E0308]: mismatch after 12ms\nfailed");
        assert_eq!(first, digest("cd b && CI=1 cargo build", "/tmp/y/a.rs:7: error[E0308]: mismatch after 3.5s"));
        assert_ne!(first, digest("cargo test a", "a.rs:10: error[E0425]: mismatch after 12ms"));
        assert_ne!(first, digest("make", "a.rs:10: error[E0308]: mismatch after 12ms"));
        assert_ne!(digest("sh a", "just: not found"), digest("sh a", "make: not found"));
    }

    #[test]
    fn the_complaint_is_the_line_that_names_the_cause() {
        let complaint = |output| Trouble::of("x", output).map(|trouble| trouble.complaint);
        let traceback = "Traceback:\n  import missing\nModuleNotFoundError: No module named 'a'\nexit\n";
        assert_eq!(complaint(traceback), Some("ModuleNotFoundError: No module named 'a'"));
        assert_eq!(complaint("開始\n設定がありません\n\n"), Some("設定がありません"));
        assert_eq!(complaint(" \n"), None);
    }
}
