//! `/help`.

use kioku_protocol::text::one_line;
use unicode_width::UnicodeWidthStr;

use crate::app::App;

const MIN_HELP_CHARS: usize = 40;

const KEYS: &[(&str, &str)] = &[
    ("Enter", "Send, or steer an agent that works"),
    ("Shift-Enter", "A new line; so do Alt-Enter and Ctrl-J"),
    ("Tab", "Complete, or queue for after the turn"),
    ("Esc", "Interrupt; twice, rewind"),
    ("Shift-Tab", "Normal, plan, or ask before edits"),
    ("Ctrl-R  Ctrl-S", "Search what you typed; search the transcript"),
    ("Ctrl-G  Ctrl-V", "Write in $EDITOR; paste an image"),
    ("Ctrl-O", "Expand or fold tool calls and reasoning"),
    ("Ctrl-T  Alt-S", "Switch channel; show or hide the sidebar"),
    ("Ctrl-Q  Alt-W", "Show a hidden question; the worker"),
    ("Alt-Y  Alt-N", "Save or decline a proposed memory; Alt-M reads it"),
    ("Ctrl-C  Ctrl-D", "Clear the draft or interrupt; quit"),
    ("@  #", "Mention an agent or a file; name a channel"),
    ("!COMMAND  (FORM)", "Run a command; evaluate Lisp"),
];

impl App {
    pub(super) fn help(&mut self, topic: &str) {
        let (name, subcommand) = super::first_word(topic.trim_start_matches('/'));
        self.slash.custom.forget();
        // There may be hundreds of skills, and `/skills` lists them.
        let commands = if name.is_empty() { super::without_skills(self) } else { super::list(self) };
        if name.is_empty() {
            let width = self.transcript.note_width();
            let commands = columns(commands.iter().map(|(name, help)| (format!("/{name}"), brief(help))), width);
            let keys = columns(KEYS.iter().map(|&(key, help)| (key.into(), help)), usize::MAX);
            return self.note(&format!(
                "{commands}\n{keys}\nPgUp shows the commands above, and /help NAME tells more of one."
            ));
        }
        match commands.iter().find(|(known, _)| known == name) {
            Some(_) if self.is_mirrored(name) && super::own().all(|own| own.0 != name) => {
                self.run_mirrored(name, format!("{subcommand} --help").trim_start())
            }
            Some((_, help)) => self.note(&format!("/{name}  {help}")),
            None => self.fail(&self.unknown(name)),
        }
    }
}

/// Its first sentence.
fn brief(help: &str) -> &str {
    help.split(". ").next().and_then(|sentence| sentence.split("; ").next()).unwrap_or(help)
}

/// The second column is cut so that a row fits `width`, unless that would leave too little of it.
fn columns<'a>(rows: impl Iterator<Item = (String, &'a str)> + Clone, width: usize) -> String {
    let widest = rows.clone().map(|(name, _)| name.width()).max().unwrap_or(0);
    let room = width.saturating_sub(widest + 2).max(MIN_HELP_CHARS);
    rows.map(|(name, help)| format!("{name}{}  {}\n", " ".repeat(widest - name.width()), one_line(help, room)))
        .collect()
}
