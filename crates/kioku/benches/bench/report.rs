//! Markdown on standard output, and the tally of targets.

use std::process::ExitCode;

use crate::measure::Times;

#[derive(Default)]
pub struct Report {
    met: usize,
    missed: usize,
}

impl Report {
    pub fn begin() -> Self {
        let cpus = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = cpus.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": ")).unzip().1;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let build = if cfg!(debug_assertions) { "unoptimised build" } else { "release build" };
        let (os, model) = (std::env::consts::OS, model.unwrap_or(std::env::consts::ARCH));
        println!("# kioku {}\n\n{model}, {cores} cores, {os}, {build}.", env!("CARGO_PKG_VERSION"));
        Self::default()
    }

    pub fn paragraph(&self, text: &str) {
        println!("\n{text}");
    }

    pub fn table<const N: usize>(&self, header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
        self.table_of_any_width(&header.map(String::from), rows.into_iter().map(Vec::from));
    }

    pub fn table_of_any_width(&self, header: &[String], rows: impl IntoIterator<Item = Vec<String>>) {
        println!("\n| {} |\n|{}", header.join(" | "), " --- |".repeat(header.len()));
        rows.into_iter().for_each(|row| println!("| {} |", row.join(" | ")));
    }

    /// Counts a target, and returns its cell for a table.
    pub fn target(&mut self, wording: &str, is_met: bool) -> String {
        *(if is_met { &mut self.met } else { &mut self.missed }) += 1;
        format!("{wording}: {}", if is_met { "met" } else { "**missed**" })
    }

    /// A row for something that may take at most twice as long with much data as with little.
    pub fn at_most_twice(&mut self, name: &str, little: &Times, much: &Times) -> [String; 5] {
        let ratio = much.ratio_to(little);
        [
            name.into(),
            little.to_string(),
            much.to_string(),
            format!("{ratio:.2}"),
            self.target("at most 2", ratio <= 2.0),
        ]
    }

    /// Fails if a target was missed.
    pub fn end(self) -> ExitCode {
        println!("\nTargets: {} met, {} missed.", self.met, self.missed);
        ExitCode::from(u8::from(self.missed > 0))
    }
}
