//! Slash commands.

mod own;

use crate::app::App;

/// Each command's name, without its slash, and one line of help.
pub fn list(_app: &App) -> Vec<(String, String)> {
    own::OWN.iter().map(|&(name, help, _)| (name.into(), help.into())).collect()
}

impl App {
    /// Returns whether `text` was a command.
    pub(crate) fn run_slash(&mut self, text: &str) -> bool {
        let Some(line) = text.strip_prefix('/') else { return false };
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        own::OWN.iter().find(|own| own.0 == name).map(|own| own.2(self, rest.trim())).is_some()
    }
}
