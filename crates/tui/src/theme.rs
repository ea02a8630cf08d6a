//! The styles. Foregrounds are the terminal's own sixteen colours, so they suit whatever scheme the user has.

use kioku_protocol::Env;
use ratatui::style::{Color, Style};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Theme {
    pub dim: Style,
    pub accent: Style,
    pub success: Style,
    pub warning: Style,
    pub error: Style,
    pub mention: Style,
    /// The chosen row of a list, and selected text.
    pub selected: Style,
    /// The ground of what the human wrote.
    pub panel: Style,
    pub added: Style,
    pub removed: Style,
    pub code: Style,
    pub keyword: Style,
    pub string: Style,
    pub constant: Style,
    pub function: Style,
    pub comment: Style,
}

impl Theme {
    pub fn choose(env: &Env, light: bool) -> Self {
        let coloured = env.get("NO_COLOR").is_none_or(String::is_empty);
        let fg = |colour| if coloured { Style::new().fg(colour) } else { Style::new() };
        let ground = Color::Indexed(if light { 254 } else { 236 });
        Self {
            dim: Style::new().dim(),
            accent: fg(if light { Color::Blue } else { Color::Cyan }),
            success: fg(Color::Green),
            warning: fg(if light { Color::Indexed(130) } else { Color::Yellow }),
            error: fg(Color::Red),
            mention: fg(Color::Magenta).bold(),
            selected: Style::new().reversed(),
            panel: if coloured { Style::new().bg(ground) } else { Style::new() },
            added: fg(Color::Green),
            removed: fg(Color::Red),
            code: fg(if light { Color::Blue } else { Color::Cyan }),
            keyword: fg(Color::Magenta),
            string: fg(Color::Green),
            constant: fg(if light { Color::Indexed(130) } else { Color::Yellow }),
            function: fg(if light { Color::Blue } else { Color::LightBlue }),
            comment: Style::new().dim().italic(),
        }
    }
}
