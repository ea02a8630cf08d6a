//! Markdown as rows, whole or while it arrives.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::rows::{Row, wrap};
use super::table::Table;
use crate::highlight;
use crate::theme::Theme;

/// Blocks that start after this much code in one text stay plain.
const COLOURED_BYTES: usize = 32 << 10;
/// How much of an unfinished block of code, or of any other kind, is laid out again for a frame.
const OPEN_CODE_BYTES: usize = 1 << 10;
const OPEN_BLOCK_BYTES: usize = 8 << 10;

pub fn rows(text: &str, width: usize, theme: &Theme) -> Vec<Row> {
    let mut writer = Writer { width, margins: vec![Margin::new("  ", "  ")], ..Writer::default() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(text, options).for_each(|event| writer.take(event, theme));
    writer.end_line(theme);
    writer.rows
}

/// How far the rows of a growing text are settled. A long block is cut, so the finished text is laid out afresh.
#[derive(Default)]
pub struct Growing {
    bytes: usize,
    settled_rows: usize,
    /// The line that opened the block of code in which the cut lies.
    fence: String,
}

impl Growing {
    /// For rows that follow `rows` others.
    pub fn after(rows: usize) -> Self {
        Self { settled_rows: rows, ..Self::default() }
    }

    pub fn update(&mut self, laid: &mut Vec<Row>, text: &str, width: usize, theme: &Theme) {
        laid.truncate(self.settled_rows);
        while let Some((length, fence, ends_block)) = next_cut(&text[self.bytes..], &self.fence) {
            laid.extend(rows(&[&self.fence, &text[self.bytes..][..length]].concat(), width, theme));
            laid.extend(ends_block.then(Row::default));
            *self = Self { bytes: self.bytes + length, settled_rows: laid.len(), fence };
        }
        laid.extend(rows(&[&self.fence, &text[self.bytes..]].concat(), width, theme));
    }
}

/// The length of a start that later text cannot change, the fence open there, and whether a block ends with it.
fn next_cut<'a>(text: &'a str, mut fence: &'a str) -> Option<(usize, String, bool)> {
    let marks = |line: &'a str| line.trim().split(|c| c != '`' && c != '~').next().unwrap_or_default();
    let (mut at, mut after_blank) = (0, false);
    for line in text.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
        if fence.is_empty() && after_blank && !line.starts_with(char::is_whitespace) {
            return Some((at, String::new(), true));
        }
        if at > if fence.is_empty() { OPEN_BLOCK_BYTES } else { OPEN_CODE_BYTES } {
            return Some((at, format!("{}\n", fence.trim()).trim_start().into(), false));
        }
        if fence.is_empty() && marks(line).len() >= 3 {
            fence = line;
        } else if line.trim() == marks(line) && marks(line).starts_with(marks(fence)) {
            fence = "";
        }
        (at, after_blank) = (at + line.len(), line.trim().is_empty());
    }
    let within_line = text.floor_char_boundary(at + OPEN_BLOCK_BYTES);
    (within_line < text.len()).then(|| (within_line, fence.into(), false))
}

/// What a quotation or an item puts before its first row, and before the others.
struct Margin {
    next: String,
    later: String,
}

impl Margin {
    fn new(next: &str, later: &str) -> Self {
        Self { next: next.into(), later: later.into() }
    }
}

#[derive(Default)]
struct Writer {
    width: usize,
    rows: Vec<Row>,
    line: Line<'static>,
    styles: Vec<Style>,
    margins: Vec<Margin>,
    /// The next number of each open list that has numbers.
    lists: Vec<Option<u64>>,
    links: Vec<String>,
    /// The language and the text of the open block.
    code: Option<(String, String)>,
    code_bytes: usize,
    table: Option<Table>,
    owes_gap: bool,
}

impl Writer {
    fn take(&mut self, event: Event<'_>, theme: &Theme) {
        match event {
            Event::Start(tag) => self.open(tag, theme),
            Event::End(tag) => self.close(tag, theme),
            Event::Text(text) if let Some((_, code)) = &mut self.code => code.push_str(&text),
            Event::InlineHtml(text) if self.table.is_some() && text.starts_with("<br") => self.write(" ", Style::new()),
            Event::Text(text) | Event::InlineHtml(text) => self.write(&text, Style::new()),
            Event::Code(text) => self.write(&text, theme.code),
            Event::Html(text) => {
                self.write(text.trim_end(), Style::new());
                self.end_line(theme);
            }
            // Models break lines where they mean them to be broken.
            Event::SoftBreak | Event::HardBreak => self.end_line(theme),
            Event::TaskListMarker(done) => self.write(if done { "[x] " } else { "[ ] " }, theme.dim),
            Event::Rule => {
                self.end_line(theme);
                self.write(&"─".repeat(self.room().min(40)), theme.dim);
                self.end_block(theme);
            }
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag<'_>, theme: &Theme) {
        let outer = self.styles.last().copied().unwrap_or_default();
        self.styles.push(match tag {
            Tag::Heading { level, .. } if level as u8 <= 2 => outer.patch(theme.accent).bold(),
            Tag::Heading { .. } | Tag::Strong | Tag::TableHead => outer.bold(),
            Tag::Emphasis => outer.italic(),
            Tag::Strikethrough => outer.crossed_out(),
            Tag::Link { .. } => outer.underlined(),
            _ => outer,
        });
        match tag {
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Paragraph => return,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => return self.links.push(dest_url.to_string()),
            _ => self.end_line(theme),
        }
        match tag {
            Tag::BlockQuote(_) => {
                self.pay_gap(theme);
                self.margins.push(Margin::new("│ ", "│ "));
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                self.code = Some((info.split([' ', ',', ':']).next().unwrap_or_default().into(), String::new()));
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => self.code = Some(Default::default()),
            Tag::List(first) => {
                self.owes_gap &= self.lists.is_empty();
                self.lists.push(first);
            }
            Tag::Item => {
                let marker = match self.lists.last_mut() {
                    Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
                    _ => "- ".into(),
                };
                self.margins.push(Margin::new(&marker, &" ".repeat(marker.len())));
            }
            Tag::Table(alignments) => self.table = Some(Table { alignments, records: Vec::new() }),
            Tag::TableHead | Tag::TableRow if let Some(table) = &mut self.table => table.records.push(Vec::new()),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd, theme: &Theme) {
        self.styles.pop();
        match tag {
            TagEnd::Link | TagEnd::Image => {
                let is_news = |target: &String| self.line.spans.last().is_none_or(|label| label.content != *target);
                if let Some(target) = self.links.pop().filter(is_news) {
                    self.write(&format!(" ({target})"), theme.dim);
                }
            }
            TagEnd::TableCell if let Some(record) = self.table.as_mut().and_then(|table| table.records.last_mut()) => {
                record.push(std::mem::take(&mut self.line));
            }
            TagEnd::Table if let Some(table) = self.table.take() => self.block(&table.lines(self.room(), theme), theme),
            TagEnd::CodeBlock if let Some((language, code)) = self.code.take() => {
                let language = if self.code_bytes < COLOURED_BYTES { &language } else { "" };
                self.code_bytes += code.len();
                self.margins.push(Margin::new("  ", "  "));
                self.block(&highlight::code_with_tabs(&code, language, theme), theme);
                self.margins.pop();
            }
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.end_line(theme);
                self.margins.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.owes_gap |= self.lists.is_empty();
            }
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::HtmlBlock => self.end_block(theme),
            _ => {}
        }
    }

    fn write(&mut self, text: &str, style: Style) {
        let outer = self.styles.last().copied().unwrap_or_default();
        self.line.push_span(Span::styled(text.to_owned(), outer.patch(style)));
    }

    fn end_line(&mut self, theme: &Theme) {
        let line = std::mem::take(&mut self.line);
        if !line.spans.is_empty() {
            self.put(&line, theme);
        }
    }

    fn end_block(&mut self, theme: &Theme) {
        self.end_line(theme);
        self.owes_gap = true;
    }

    fn block(&mut self, lines: &[Line<'_>], theme: &Theme) {
        lines.iter().for_each(|line| self.put(line, theme));
        self.owes_gap = true;
    }

    fn put(&mut self, line: &Line<'_>, theme: &Theme) {
        self.pay_gap(theme);
        let (later, mut first, mut markers) = (self.margin(), String::new(), String::new());
        for margin in self.margins.iter_mut().take(self.width / 4) {
            let next = std::mem::replace(&mut margin.next, margin.later.clone());
            // A list's markers are text, which is copied.
            if next == margin.later && markers.is_empty() { &mut first } else { &mut markers }.push_str(&next);
        }
        let line = std::iter::once(markers.into()).chain(line.iter().cloned()).collect::<Line<'_>>();
        self.rows.extend(wrap(&line, &Span::styled(first, theme.dim), &Span::styled(later, theme.dim), self.width));
    }

    fn pay_gap(&mut self, theme: &Theme) {
        if std::mem::take(&mut self.owes_gap) {
            self.rows.push(Row { gutter: Span::styled(self.margin(), theme.dim), ..Row::default() });
        }
    }

    /// However deep the nesting, it leaves room for text.
    fn margin(&self) -> String {
        self.margins.iter().take(self.width / 4).map(|margin| &*margin.later).collect()
    }

    fn room(&self) -> usize {
        self.width.saturating_sub(self.margin().width())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(rows: &[Row]) -> String {
        rows.iter().map(|row| format!("{}{}", row.gutter, row.text()).trim_end().to_owned() + "\n").collect()
    }

    #[test]
    fn a_growing_text_looks_as_it_will_and_only_its_end_is_laid_out_again() {
        let theme = Theme::choose(&Default::default(), false);
        let code = "let a = 1;\n\n".repeat(400);
        let text = format!("# 記憶\n\n1. one\n   - two\n\n> said\n\n```\n{code}```\n\n|a|b|\n|-|-|\n|1|2|\n\nend\n");
        let (mut growing, mut laid) = (Growing::default(), Vec::new());
        for end in (0..text.len() + 7).step_by(7).map(|end| text.floor_char_boundary(end)) {
            growing.update(&mut laid, &text[..end], 30, &theme);
            assert!(end - growing.bytes < 2 * OPEN_CODE_BYTES);
        }
        assert_eq!(shown(&laid), shown(&rows(&text, 30, &theme)));
        assert!(shown(&laid).starts_with("  記憶\n\n  1. one\n     - two\n\n  │ said\n\n    let a = 1;\n"));
    }

    #[test]
    fn a_table_wraps_its_cells_and_at_last_becomes_a_list() {
        let theme = Theme::choose(&Default::default(), false);
        let table = |width| shown(&rows("|name|n|\n|-|-:|\n|the first of all|10|", width, &theme));
        assert_eq!(table(15), "  name        n\n  ─────────  ──\n  the first  10\n  of all\n");
        assert_eq!(table(12), "  name: the\n  first of\n  all\n  n: 10\n");
    }
}
