//! Calling the user back when an agent finishes or needs them.

use kioku_config::Notify;
use kioku_protocol::Env;
use kioku_protocol::event::{Event, EventKind};
use kioku_protocol::text::{one_line, printable};
use kioku_protocol::turn::TurnStatus;

use crate::app::App;

const BELL: &str = "\x07";
const MAX_NOTICE_CHARS: usize = 200;

/// Terminals that show OSC 9 as a desktop notice, as their variables name them.
const WITH_NOTICES: [&str; 5] = ["iterm", "wezterm", "ghostty", "kitty", "foot"];

impl App {
    /// Rings the bell or shows a desktop notice, as the settings say.
    pub fn attention(&mut self, text: &str) {
        let sequence = sequence(self.options.settings.notify, &self.options.launcher.hello.env, text);
        self.with_screen(move |_, screen| screen.send(&sequence));
    }

    pub(crate) fn call_user_for(&mut self, event: &Event) {
        let source = &event.source;
        let agent = || self.world.agents.iter().find(|agent| agent.handle == source.agent);
        let is_in_view = self.channel.as_ref() == Some(&source.channel_id);
        // A child reports to its parent, and `kioku exec` to its own terminal.
        let is_awaited = || {
            agent().is_some_and(|agent| agent.parent.is_none())
                && self.world.channel(&source.channel_id).is_some_and(|channel| !channel.one_shot)
        };
        let news = match &event.kind {
            EventKind::Question { .. } if agent().is_some() => "needs you",
            EventKind::TurnEnd(end) if is_in_view || is_awaited() => match end.status {
                TurnStatus::Completed => "finished",
                TurnStatus::Failed => "failed",
                TurnStatus::NeedsHuman => "needs you",
                TurnStatus::Interrupted => return,
            },
            _ => return,
        };
        let text = format!("@{} {news} in #{}", source.agent, source.channel);
        if !is_in_view {
            self.flash(&text);
        }
        if !(is_in_view && self.has_focus) {
            self.attention(&text);
        }
    }
}

fn sequence(notify: Notify, env: &Env, text: &str) -> String {
    let notice = format!("\x1b]9;kioku: {}{BELL}", one_line(&printable(text), MAX_NOTICE_CHARS));
    let in_tmux = env.contains_key("TMUX");
    // TERM and LC_TERMINAL also cross SSH.
    let mut names = ["TERM_PROGRAM", "TERM", "LC_TERMINAL"].into_iter().filter_map(|name| env.get(name));
    let shows_notices = names.any(|name| WITH_NOTICES.iter().any(|known| name.to_lowercase().contains(known)));
    match notify {
        Notify::Off => String::new(),
        // tmux passes it on only with `allow-passthrough`, so the bell marks the window too.
        Notify::Desktop if in_tmux => format!("\x1bPtmux;\x1b{notice}\x1b\\{BELL}"),
        Notify::Desktop => notice,
        Notify::Auto if shows_notices && !in_tmux => notice,
        Notify::Auto | Notify::Bell => BELL.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notice_goes_only_to_a_terminal_that_shows_it_and_stays_text() {
        let env = |pairs: &[(&str, &str)]| pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let (kitty, tmux) = (("TERM", "xterm-kitty"), ("TMUX", "socket"));
        assert_eq!(sequence(Notify::Auto, &env(&[kitty]), "a\x07\nb"), "\x1b]9;kioku: a␇ b\x07");
        assert_eq!(sequence(Notify::Auto, &env(&[kitty, tmux]), "a"), BELL);
        assert_eq!(sequence(Notify::Desktop, &env(&[tmux]), "a"), "\x1bPtmux;\x1b\x1b]9;kioku: a\x07\x1b\\\x07");
        assert_eq!(sequence(Notify::Off, &env(&[kitty]), "a"), "");
    }
}
