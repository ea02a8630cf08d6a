//! Drawing: a rule that says what the draft will do, the attachments, the text, and the completions or a second rule.

use std::ops::Range;

use kioku_protocol::text::{one_line, printable};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use unicode_segmentation::UnicodeSegmentation;

use super::{Composer, Kind, wrap};
use crate::app::App;
use crate::highlight::TAB;

const PROMPT: &str = "› ";
const INDENT: &str = "  ";
const MAX_TEXT_ROWS: usize = 12;
const MAX_LIST_ROWS: usize = 8;
const MAX_NAME_CHARS: usize = 32;

type Marks = Vec<(Range<usize>, Style)>;

/// Two columns are left over, for a hanging space and the cursor after it.
fn text_columns(width: u16) -> usize {
    usize::from(width).saturating_sub(INDENT.len() + 2).max(1)
}

impl Composer {
    /// The rows that it would like.
    pub fn height(&self, width: u16) -> u16 {
        let text = wrap::rows(&self.draft.text, text_columns(width)).len().min(MAX_TEXT_ROWS);
        let list = self.completion.items.len().min(MAX_LIST_ROWS);
        (2 + usize::from(!self.draft.attachments.is_empty()) + text + list) as u16
    }
}

impl App {
    pub(crate) fn draw_composer(&mut self, frame: &mut Frame<'_>, area: Rect) {
        if area.is_empty() {
            return;
        }
        self.composer.columns = text_columns(area.width);
        let (composer, kind) = (&self.composer, self.draft_kind());
        let rows = wrap::rows(&composer.draft.text, composer.columns);
        let (row, column) = wrap::place(&composer.draft.text, &rows, composer.draft.cursor);

        // After the cursor's own row, the parts get room in this order.
        let mut spare = usize::from(area.height) - 1;
        let mut grant = |wanted: usize| {
            let granted = wanted.min(spare);
            spare -= granted;
            granted
        };
        let (top, files) = (grant(1), grant(composer.draft.attachments.len().min(1)));
        let listed = grant(composer.completion.items.len().min(MAX_LIST_ROWS));
        let (shown, bottom) = (1 + grant(rows.len().min(MAX_TEXT_ROWS) - 1), grant(1));
        let first = composer.first_row.min(rows.len() - shown).clamp((row + 1).saturating_sub(shown), row);

        let (marks, mentioned) = self.marks(kind);
        let (title, style) = self.title(kind, &mentioned);
        let mut lines = Vec::new();
        lines.extend((top > 0).then(|| self.rule(&title, style, area.width)));
        lines.extend((files > 0).then(|| self.attachment_line()));
        let mut cursor = (INDENT.len() + column, lines.len() + row - first);
        lines.extend((first..first + shown).map(|at| self.text_line(rows[at].clone(), &marks)));
        let position = if shown < rows.len() { format!("{}/{}", row + 1, rows.len()) } else { String::new() };
        lines.extend((bottom > 0).then(|| self.rule(&position, self.theme.dim, area.width)));
        lines.extend(self.list_lines(listed, area.width));
        if top > 0 && composer.recall.as_ref().is_some_and(|recall| recall.query.is_some()) {
            cursor = (INDENT.len() + 1 + wrap::cells(&title), 0);
        }
        frame.render_widget(Paragraph::new(lines), area);
        if self.overlays.is_empty() {
            frame.set_cursor_position((
                area.x + cursor.0.min(usize::from(area.width) - 1) as u16,
                area.y + cursor.1 as u16,
            ));
        }
        (self.composer.first_row, self.composer.completion.is_seen) = (first, listed > 0);
    }

    /// What is coloured, later marks over earlier ones, and the handles that the message will reach by mention.
    fn marks(&self, kind: Kind) -> (Marks, Vec<String>) {
        let draft = &self.composer.draft;
        let mut marks: Marks = draft.folds().into_iter().map(|(label, _)| (label, self.theme.accent)).collect();
        let mut mentioned = Vec::new();
        for (place, handle) in if kind == Kind::Message { draft.mentions() } else { Vec::new() } {
            let Some(agent) = self.world.agents.iter().find(|agent| agent.handle.eq_ignore_ascii_case(&handle)) else {
                continue;
            };
            marks.push((place, self.theme.mention));
            mentioned.push(format!("@{}", agent.handle));
        }
        marks.dedup();
        mentioned.sort();
        mentioned.dedup();
        (marks, mentioned)
    }

    fn title(&self, kind: Kind, mentioned: &[String]) -> (String, Style) {
        let theme = &self.theme;
        if let Some(recall) = &self.composer.recall
            && let Some(query) = &recall.query
        {
            let (lead, style) = if recall.has_failed { ("no match", theme.warning) } else { ("history", theme.accent) };
            return (format!("{lead}: {}", printable(query)), style);
        }
        match (kind, self.composer.completion.remark()) {
            (_, Some(remark)) => (remark.into(), theme.dim),
            (Kind::Shell, _) => ("shell command".into(), theme.warning),
            (Kind::Lisp, _) => ("Lisp".into(), theme.keyword),
            (Kind::Command, _) => ("command".into(), theme.accent),
            (Kind::Message, _) if mentioned.is_empty() => (String::new(), theme.dim),
            (Kind::Message, _) => (format!("to {}", mentioned.join(" ")), theme.dim),
        }
    }

    fn rule(&self, title: &str, style: Style, width: u16) -> Line<'static> {
        let title = if title.is_empty() { String::new() } else { format!(" {title} ") };
        let dashes = |count: usize| Span::styled("─".repeat(count), self.theme.dim);
        Line::from(vec![dashes(INDENT.len()), Span::styled(title, style), dashes(width.into())])
    }

    fn attachment_line(&self) -> Line<'static> {
        let chips = self.composer.draft.attachments.iter().map(|file| {
            let name =
                one_line(&printable(&file.path.file_name().unwrap_or_default().to_string_lossy()), MAX_NAME_CHARS);
            Span::styled(
                format!("[{} {name}] ", if file.image.is_some() { "image" } else { "file" }),
                self.theme.accent,
            )
        });
        [Span::raw(INDENT)].into_iter().chain(chips).collect()
    }

    fn text_line(&self, row: Range<usize>, marks: &Marks) -> Line<'_> {
        let text = &self.composer.draft.text;
        let mut line = Line::from(Span::styled(if row.start == 0 { PROMPT } else { INDENT }, self.theme.accent.bold()));
        if text.is_empty() {
            let hints = ["Write a message · / commands · @ agents and files · ! shell", "Write a message, or /help"];
            let fitting = hints.into_iter().find(|hint| wrap::cells(hint) <= self.composer.columns);
            line.push_span(Span::styled(fitting.unwrap_or_default(), self.theme.dim));
        }
        for (at, grapheme) in text[row.clone()].grapheme_indices(true) {
            let mark = marks.iter().rfind(|(place, _)| place.contains(&(row.start + at)));
            let shown = if grapheme == "\t" { TAB } else { grapheme };
            line.push_span(Span::styled(shown, mark.map(|(_, style)| *style).unwrap_or_default()));
        }
        line
    }

    fn list_lines(&self, rows: usize, width: u16) -> impl Iterator<Item = Line<'_>> {
        let completion = &self.composer.completion;
        let described = completion.items.iter().filter(|item| !item.detail.is_empty());
        let widest = described.map(|item| wrap::cells(&item.label)).max().unwrap_or(0).min(usize::from(width) / 2);
        let shown = completion.items.iter().enumerate().skip((completion.selected + 1).saturating_sub(rows)).take(rows);
        shown.map(move |(at, item)| {
            let is_selected = at == completion.selected;
            let (mark, style) = if is_selected { ("▸ ", self.theme.accent.bold()) } else { (INDENT, Style::new()) };
            let gap = " ".repeat(widest.saturating_sub(wrap::cells(&item.label)) + 2);
            let label = Span::styled(format!("{mark}{}{gap}", item.label), style);
            Line::from(vec![label, Span::styled(&item.detail, self.theme.dim)])
        })
    }
}
