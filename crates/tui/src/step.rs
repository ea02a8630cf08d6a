//! One step of a dialog of several: a few words, and under them a list, a field or a wait.

use std::cell::Cell;
use std::rc::Rc;

use kioku_protocol::text::printable;
use kioku_protocol::{Method, Result};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph};
use termina::event::{KeyCode, KeyEvent, Modifiers};
use unicode_width::UnicodeWidthStr;

use crate::app::App;
use crate::overlay::{Handled, Overlay};
use crate::picker::{Choice, Picker};

const MAX_FIELD_BYTES: usize = 16 << 10;
/// What a list keeps of a small window, however long the words are.
const MIN_BODY_ROWS: u16 = 4;

type Then = Box<dyn FnOnce(&mut App)>;
type Accept = Box<dyn FnOnce(&mut App, String)>;

pub struct Step {
    words: String,
    is_error: bool,
    body: Body,
    back: Option<Then>,
}

enum Body {
    List(Picker),
    Field { title: String, text: String, hidden: bool, accept: Option<Accept> },
    Wait { title: String, over: Rc<Cell<bool>> },
}

impl Step {
    fn new(body: Body) -> Self {
        Self { words: String::new(), is_error: false, body, back: None }
    }

    pub fn list(title: &str, choices: Vec<Choice>) -> Self {
        Self::new(Body::List(Picker::new(title, choices)))
    }

    pub fn field(title: &str, hidden: bool, accept: impl FnOnce(&mut App, String) + 'static) -> Self {
        let title = printable(title).into();
        Self::new(Body::Field { title, text: String::new(), hidden, accept: Some(Box::new(accept)) })
    }

    pub fn saying(self, words: &str) -> Self {
        Self { words: printable(words).into(), ..self }
    }

    pub fn complaining(self, words: &str) -> Self {
        Self { is_error: true, ..self.saying(words) }
    }

    /// What follows Esc.
    pub fn or_else(self, back: impl FnOnce(&mut App) + 'static) -> Self {
        Self { back: Some(Box::new(back)), ..self }
    }

    fn wrapped(&self, width: u16) -> Vec<String> {
        let mut rows = Vec::new();
        for line in self.words.lines() {
            let mut row = String::new();
            for word in line.split_whitespace() {
                if !row.is_empty() && row.width() + word.width() + 2 > usize::from(width) {
                    rows.push(std::mem::take(&mut row));
                }
                row.extend([" ", word]);
            }
            rows.push(row);
        }
        rows
    }

    fn body_height(&self, width: u16) -> u16 {
        if let Body::List(picker) = &self.body { picker.height(width) } else { 3 }
    }
}

impl App {
    /// Shows `title` until the response comes. After Esc, `back` runs in place of `then`.
    pub(crate) fn wait_for<M: Method>(
        &mut self,
        title: &str,
        method: &M,
        back: impl FnOnce(&mut App) + 'static,
        then: impl FnOnce(&mut App, Result<M::Response>) + 'static,
    ) {
        let over = Rc::new(Cell::new(false));
        self.show(Step::new(Body::Wait { title: printable(title).into(), over: over.clone() }).or_else(back));
        self.try_ask(method, move |app, result| {
            if !over.replace(true) {
                app.drop_finished_overlays();
                then(app, result);
            }
        });
    }
}

impl Overlay for Step {
    fn height(&self, width: u16) -> u16 {
        self.wrapped(width).len().min(20) as u16 + self.body_height(width)
    }

    fn draw(&mut self, app: &App, frame: &mut Frame<'_>, area: Rect) {
        let rows = self.wrapped(area.width);
        let room = area.height.saturating_sub(self.body_height(area.width).min(MIN_BODY_ROWS));
        let words = Rect { height: room.min(rows.len().min(20) as u16), ..area };
        let style = if self.is_error { app.theme.error } else { Default::default() };
        frame.render_widget(Paragraph::new(rows.into_iter().map(Line::from).collect::<Vec<_>>()).style(style), words);
        let area = Rect { y: words.bottom(), height: area.height - words.height, ..area };
        let block = Block::bordered().border_type(BorderType::Rounded).padding(Padding::horizontal(1));
        let footer = |text| Span::styled(text, app.theme.dim);
        match &mut self.body {
            Body::List(picker) => picker.draw(app, frame, area),
            Body::Wait { title, .. } => {
                let block = block.title_bottom(footer(" esc to cancel "));
                frame.render_widget(Paragraph::new(title.as_str()).block(block), area);
            }
            Body::Field { title, text, hidden, .. } => {
                let block =
                    block.title(format!(" {title} ")).title_bottom(footer(" enter to accept · esc to go back "));
                let inner = block.inner(area);
                let shown = if *hidden { "•".repeat(text.chars().count()) } else { text.clone() };
                let columns = shown.width() as u16;
                let scroll = (columns + 1).saturating_sub(inner.width);
                frame.render_widget(Paragraph::new(shown).scroll((0, scroll)).block(block), area);
                frame.set_cursor_position((inner.x + columns.saturating_sub(scroll), inner.y));
            }
        }
    }

    fn on_key(&mut self, app: &mut App, key: KeyEvent) -> Handled {
        match (&mut self.body, key.code, key.modifiers.contains(Modifiers::CONTROL)) {
            (body, KeyCode::Escape, _) | (body, KeyCode::Char('c'), true) => {
                if let Body::Wait { over, .. } = body {
                    over.set(true);
                }
                self.back.take().into_iter().for_each(|back| back(app));
                return Handled::Close;
            }
            (Body::List(picker), ..) => return picker.on_key(app, key),
            (_, KeyCode::Char('z'), true) => return Handled::Pass,
            (Body::Field { text, accept, .. }, KeyCode::Enter, _) if !text.trim().is_empty() => {
                accept.take().into_iter().for_each(|accept| accept(app, text.trim().to_owned()));
                return Handled::Close;
            }
            (Body::Field { text, .. }, KeyCode::Backspace, _) => drop(text.pop()),
            (Body::Field { text, .. }, KeyCode::Char('u'), true) => text.clear(),
            (_, KeyCode::Char(typed), false) => self.on_paste(typed.encode_utf8(&mut [0; 4])),
            _ => {}
        }
        Handled::Stay
    }

    /// A list ignores it, since it would show a key that is pasted a step too early.
    fn on_paste(&mut self, pasted: &str) {
        if let Body::Field { text, .. } = &mut self.body {
            let pasted = kioku_protocol::text::head(pasted, MAX_FIELD_BYTES.saturating_sub(text.len()));
            text.push_str(&printable(&pasted.replace(['\r', '\n', '\t'], " ")));
        }
    }

    fn is_over(&self, _app: &App) -> bool {
        matches!(&self.body, Body::Wait { over, .. } if over.get())
    }
}
