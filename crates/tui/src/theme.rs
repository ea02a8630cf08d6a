//! The styles. Foregrounds are the terminal's own sixteen colours, so they suit whatever scheme the user has.

use kioku_config::{Home, Shade};
use kioku_protocol::Env;
use ratatui::style::{Color, Style};
use termina::escape::osc::{ColorOrQuery, DynamicColorNumber, Osc};

use crate::app::App;
use crate::picker::{Choice, Picker};

const ASK_BACKGROUND: &str = "\x1b]11;?\x1b\\";
const SHADES: [(&str, Shade, &str); 3] = [
    ("auto", Shade::Auto, "follows the terminal's background"),
    ("dark", Shade::Dark, "for a dark background"),
    ("light", Shade::Light, "for a light background"),
];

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

impl App {
    /// Starts from the setting or a guess. The terminal's answer is not waited for: it arrives as input.
    pub(crate) fn apply_theme(&mut self) {
        let env = &self.options.launcher.hello.env;
        let ground = env.get("COLORFGBG").and_then(|colours| colours.rsplit(';').next());
        let is_light = match self.options.settings.theme {
            Shade::Auto => matches!(ground, Some("7" | "15")),
            shade => shade == Shade::Light,
        };
        self.theme = Theme::choose(env, is_light);
        self.ask_for_background();
    }

    pub(crate) fn ask_for_background(&mut self) {
        if self.options.settings.theme == Shade::Auto {
            self.with_screen(|_, screen| screen.send(ASK_BACKGROUND));
        }
    }

    pub(crate) fn on_colour_report(&mut self, report: &Osc<'_>) {
        if let Osc::ChangeDynamicColors(DynamicColorNumber::TextBackgroundColor, colours) = report
            && let [ColorOrQuery::Color(ground)] = &colours[..]
            && self.options.settings.theme == Shade::Auto
        {
            let luma = 0.299 * f32::from(ground.red) + 0.587 * f32::from(ground.green) + 0.114 * f32::from(ground.blue);
            self.theme = Theme::choose(&self.options.launcher.hello.env, luma > 128.0);
        }
    }

    /// Switches to the theme `name` and saves the choice, or offers the themes if there is none of that name.
    pub(crate) fn set_theme(&mut self, name: &str) {
        let Some((name, shade, _)) = SHADES.into_iter().find(|(known, ..)| known.eq_ignore_ascii_case(name)) else {
            let choices = SHADES.map(|(name, _, detail)| Choice::new(name, detail, move |app| app.set_theme(name)));
            return self.show(Picker::new("Theme", choices.into()));
        };
        self.options.settings.theme = shade;
        self.apply_theme();
        let home = Home::locate(&self.options.launcher.hello.env);
        match home.and_then(|home| kioku_config::set(&home, "terminal.theme", name)) {
            Ok(()) => self.flash(&format!("Theme: {name}")),
            Err(error) => self.fail(&error),
        }
    }
}
