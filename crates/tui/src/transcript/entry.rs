//! One thing in the transcript, and its rows.

use kioku_protocol::text::{head, one_line, tail};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::markdown::{self, Growing};
use super::rows::{Row, blank, clipped, hang, plain, wrap};
use super::tool::{self, Tool};
use crate::highlight;
use crate::theme::Theme;

/// How much of reasoning that still arrives is laid out.
const LIVE_REASONING_BYTES: usize = 8 << 10;
/// A longer reply is folded to its two ends, since laying it out whole would stall a frame.
const LONG_REPLY_BYTES: usize = 256 << 10;
const FOLDED_END_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct Entry {
    pub kind: Kind,
    pub text: String,
    pub agent: String,
    /// The newest stored event before it, from which older pages start if it becomes the first.
    pub after: i64,
    pub is_streaming: bool,
    /// The user's choice for this one, over the choice for all.
    pub open: Option<bool>,
    /// No blank row comes before it.
    pub is_tight: bool,
    pub laid: Option<Laid>,
}

#[derive(Default)]
pub enum Kind {
    Human,
    Reply,
    Reasoning,
    Tool(Box<Tool>),
    Diff,
    /// This client's own words.
    #[default]
    Note,
    Notice,
    Warning,
    Failure,
}

/// All that rows depend on, besides their entry.
#[derive(Clone, Copy, PartialEq)]
pub struct Look {
    pub width: usize,
    pub theme: Theme,
    pub open: bool,
    pub names_agents: bool,
}

pub struct Laid {
    look: Look,
    rows: Vec<Row>,
    text_bytes: usize,
    growing: Growing,
}

impl Entry {
    pub fn new(kind: Kind, text: &str, agent: &str) -> Self {
        Self { kind, text: text.into(), agent: agent.into(), ..Self::default() }
    }

    pub fn folds(&self) -> bool {
        match self.kind {
            Kind::Reply => !self.is_streaming && self.text.len() > LONG_REPLY_BYTES,
            _ => matches!(self.kind, Kind::Reasoning | Kind::Tool(_)),
        }
    }

    /// Its words, folded or not, without the cost of laying them out.
    pub fn source(&self) -> String {
        match &self.kind {
            Kind::Tool(tool) => {
                format!("{} {} {} {} {}", tool.name, tool.arguments, tool.result, tool.output, tool.diff)
            }
            _ => self.text.clone(),
        }
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        match &self.kind {
            Kind::Tool(tool) => {
                tool.output.len() + tool.diff.len() + tool.arguments["content"].as_str().map_or(0, str::len)
            }
            _ => self.text.len(),
        }
    }

    pub fn rows(&mut self, look: &Look) -> &[Row] {
        let look = Look { open: self.folds() && self.open.unwrap_or(look.open), ..*look };
        let kept = self.laid.take().filter(|laid| laid.look == look);
        let grows = self.is_streaming && matches!(self.kind, Kind::Reply) && !self.text.trim_start().is_empty();
        let laid = match kept {
            Some(laid) if laid.text_bytes == self.text.len() => return &self.laid.insert(laid).rows,
            Some(laid) if grows && !laid.rows.is_empty() => laid,
            _ => {
                let rows = self.lay_out(&look);
                Laid { look, growing: Growing::after(rows.len()), rows, text_bytes: 0 }
            }
        };
        let laid = self.laid.insert(Laid { text_bytes: self.text.len(), ..laid });
        if grows {
            laid.growing.update(&mut laid.rows, &self.text, look.width, &look.theme);
        }
        &laid.rows
    }

    /// All but the text of a reply that still grows.
    fn lay_out(&self, look: &Look) -> Vec<Row> {
        let (Look { width, theme, .. }, text) = (look, self.text.trim_end());
        let marked = |mark, colour, style| hang(Span::styled(mark, colour), &plain(text, style), *width);
        let agent = Some(&*self.agent).filter(|agent| look.names_agents && !agent.is_empty());
        let name = agent.map(|agent| Span::styled(format!("@{agent} "), theme.mention));
        let mut rows = Vec::from_iter((!self.is_tight).then(Row::default));
        match &self.kind {
            Kind::Tool(tool) => rows.extend(tool.rows(agent, look.open, *width, theme)),
            _ if text.is_empty() => rows.clear(),
            Kind::Human => {
                let said = marked("› ", theme.accent, Style::new());
                rows.extend(said.into_iter().map(|row| Row { ground: theme.panel, ..row }));
            }
            Kind::Reply => {
                rows.extend(name.into_iter().flat_map(|name| hang(blank(2), &[name.into()], *width)));
                if self.folds() && !look.open {
                    rows.extend(markdown::rows(head(text, FOLDED_END_BYTES), *width, theme));
                    rows.extend(tool::more(*width, theme));
                    // Plain, since it may begin anywhere in the markup.
                    rows.extend(hang(blank(2), &plain(tail(text, FOLDED_END_BYTES), Style::new()), *width));
                } else if !self.is_streaming {
                    rows.extend(markdown::rows(text, *width, theme));
                }
            }
            Kind::Reasoning => rows.extend(self.reasoning(name, look)),
            Kind::Diff => rows.extend(hang(blank(2), &highlight::diff(text, theme), *width)),
            Kind::Note => rows.extend(marked("  ", theme.dim, Style::new())),
            Kind::Notice => rows.extend(notice(text, *width, theme)),
            Kind::Warning => rows.extend(marked("! ", theme.warning, theme.warning)),
            Kind::Failure => rows.extend(marked("✗ ", theme.error, theme.error)),
        }
        rows
    }

    fn reasoning(&self, name: Option<Span<'static>>, look: &Look) -> Vec<Row> {
        let (style, text) = (look.theme.comment, self.text.trim());
        let text = if self.is_streaming { tail(text, LIVE_REASONING_BYTES) } else { text };
        let mut heading = Line::from_iter(name);
        heading.push_span(Span::styled(if self.is_streaming { "Thinking" } else { "Thought" }, style));
        if look.open {
            let lines = [vec![heading], plain(text, style)].concat();
            return hang(Span::styled("▾ ", look.theme.dim), &lines, look.width);
        }
        let gist = if self.is_streaming { text.lines().next_back() } else { text.lines().next() };
        let gist = one_line(gist.unwrap_or_default().trim_matches('*'), look.width);
        heading.push_span(Span::styled(format!(": {gist}"), style));
        vec![clipped(Span::styled("▸ ", look.theme.dim), &heading, look.width)]
    }
}

/// The items of a list, such as a task's checks, wrap under their own text.
fn notice(text: &str, width: usize, theme: &Theme) -> Vec<Row> {
    let rows_of = |(at, line): (usize, &str)| {
        let first = if at == 0 { Span::styled("· ", theme.dim) } else { blank(2) };
        let rest = blank(if line.starts_with("- ") { 4 } else { 2 });
        wrap(&Span::styled(line, theme.dim).into(), &first, &rest, width)
    };
    text.lines().enumerate().flat_map(rows_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notices_items_wrap_under_their_text() {
        let rows = notice("Task one: done\n- Goal: it works", 12, &Theme::choose(&Default::default(), false));
        let shown = rows.iter().map(|row| format!("{}{}", row.gutter, row.text().trim_end()));
        assert_eq!(Vec::from_iter(shown), ["· Task one:", "  done", "  - Goal: it", "    works"]);
    }

    #[test]
    fn of_a_huge_reply_only_the_ends_are_laid_out_until_it_is_opened() {
        let lines = 4000;
        let text = format!("first\n{}last", format!("{}\n", "x".repeat(70)).repeat(lines));
        let theme = Theme::choose(&Default::default(), false);
        let mut entry = Entry::new(Kind::Reply, &text, "ada");
        let mut shown = |open| {
            let rows = entry.rows(&Look { width: 80, theme, open, names_agents: false });
            rows.iter().map(Row::text).filter(|row| !row.is_empty()).collect::<Vec<_>>()
        };
        let folded = shown(false);
        assert!(folded.len() < lines / 8 && folded.iter().any(|row| row.contains("ctrl-o")));
        assert_eq!([&folded[0], &folded[folded.len() - 1]], ["first", "last"]);
        assert_eq!(shown(true).len(), lines + 2);
    }
}
