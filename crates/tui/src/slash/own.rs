//! The commands that only make sense in this client.

use crate::app::App;

/// A name, one line of help, and what it does with the rest of the line.
pub type Own = (&'static str, &'static str, fn(&mut App, &str));

#[rustfmt::skip]
pub const OWN: &[Own] = &[
    ("quit", "Leave. Work goes on in the background", |app, _| app.quit()),
    ("setup", "Choose a provider, a key and a model, and save them", |app, _| app.set_up()),
    ("recovery", "Workers and unknown outcomes: stop, recover, inspect, abandon", |app, _| app.open_recovery()),
    ("memory", "Browse, approve, edit or forget memories; /memory --help lists its commands", |app, rest| app.memory_command(rest)),
    ("copy", "Copy the last reply", |app, _| app.copy_last_reply()),
    ("scrollback", "Print the transcript into the terminal's own scrollback", |app, _| app.print_transcript()),
    ("attach", "Add a file or an image to your next message", |app, rest| app.attach(rest)),
    ("plan", "Plan a task without changing anything, or toggle that; --deep for deep planning", App::plan_either_way),
    ("mode", "Choose how freely the agent works", |app, rest| app.choose_mode(rest)),
    ("rewind", "Go back to an earlier message, with the files if you wish", |app, _| app.pick_rewind_point()),
    ("sidebar", "Show or hide the list of channels", |app, _| app.toggle_sidebar()),
    ("theme", "Choose the colours: auto, dark or light", |app, name| app.set_theme(name)),
];
