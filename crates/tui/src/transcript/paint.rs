//! Drawing the rows in view, and the line below them that says who works.

use std::time::{Duration, Instant};

use kioku_protocol::text::printable;
use kioku_protocol::world::AgentStatus;
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::entry::Look;
use super::rows::{Row, blank, hang, touches};
use super::view::Place;
use super::{Transcript, search};
use crate::app::App;
use crate::theme::Theme;

const TICK: Duration = Duration::from_secs(1);

impl App {
    pub(crate) fn draw_transcript(&mut self, frame: &mut Frame<'_>, area: Rect) {
        let residents = self.channel.as_ref().map_or(0, |channel| self.world.residents(channel).count());
        let (transcript, theme) = (&mut self.transcript, self.theme);
        let names_agents = residents > 1 || transcript.has_several_agents;
        let look = Look { width: area.width.into(), theme, open: transcript.view.all_open, names_agents };
        if transcript.view.look.replace(look) != Some(look) {
            transcript.view.selection = None;
        }
        // The last line is kept free, so that nothing moves when work starts or ends.
        let reserved = if area.height > 12 { 2 } else { 1 };
        transcript.view.area = Rect { height: area.height.saturating_sub(reserved), ..area };
        transcript.arrange();
        let body = transcript.view.area;
        for (place, line) in transcript.view.shown.clone().into_iter().zip(body.rows()) {
            transcript.paint(place, &theme, frame.buffer_mut(), line);
        }
        if transcript.entries.is_empty() {
            for (row, line) in self.welcome(look.width).iter().zip(body.rows()) {
                paint(row, frame.buffer_mut(), line, |_, _, _| Style::new());
            }
        }
        if let Some(last) = area.rows().next_back() {
            if self.transcript.view.top.is_some() {
                frame.render_widget(Line::styled("↓ ctrl-end", theme.accent).right_aligned(), last);
            }
            frame.render_widget(self.working(names_agents), last);
        }
        self.fetch_for_view();
    }

    fn welcome(&self, width: usize) -> Vec<Row> {
        if !self.view.is_offering() && self.channel.as_ref().and_then(|id| self.world.channel(id)).is_none() {
            return Vec::new();
        }
        let place = Span::styled(format!("  {}", self.working_directory().display()), self.theme.dim);
        let lines = [
            Line::default(),
            vec![Span::styled("kioku", self.theme.accent.bold()), place].into(),
            "Describe a task, or ask about the code.".into(),
            Span::styled("shift-tab plans first · ctrl-t switches channel · /help", self.theme.dim).into(),
        ];
        hang(blank(2), &lines, width)
    }

    /// It arranges the frame that will move its clock, so none is due while nobody works.
    fn working(&mut self, names_agents: bool) -> Line<'static> {
        let residents = self.channel.iter().flat_map(|channel| self.world.residents(channel));
        let busy: Vec<_> = residents.filter(|agent| agent.status == AgentStatus::Working).collect();
        // A command that has opened a dialog waits for the user.
        let command = self.command_since().filter(|_| self.overlays.is_empty());
        if busy.is_empty() && command.is_none() {
            return self.cut_off();
        }
        let now = Instant::now();
        if self.transcript.view.next_tick.is_none_or(|due| due <= now) {
            self.transcript.view.next_tick = Some(now + TICK);
            self.sender.background(|| std::thread::sleep(TICK), |_, ()| {});
        }
        let who = match busy[..] {
            [] if command.is_some_and(|since| now - since < TICK) => return Line::default(),
            [] => {
                let hint = Span::styled(" · esc to cancel ", self.theme.dim);
                return vec![Span::styled("• Running your command", self.theme.accent), hint].into();
            }
            [agent] if names_agents => format!("@{} is working", printable(&agent.handle)),
            [_] => "Working".into(),
            _ => format!("{} agents are working", busy.len()),
        };
        let since = busy.iter().filter_map(|agent| self.transcript.turn_starts.get(&agent.handle)).min();
        let elapsed = match since.map(|since| (kioku_protocol::now() - since).max(0) / 1000) {
            Some(seconds @ ..60) => format!(" {seconds}s"),
            Some(seconds) => format!(" {}m {:02}s", seconds / 60, seconds % 60),
            None => String::new(),
        };
        let hint = Span::styled(format!("{elapsed} · esc to interrupt "), self.theme.dim);
        vec![Span::styled(format!("• {who}"), self.theme.accent), hint].into()
    }

    /// After a crash, or a rewind into a turn, its agent is idle while the transcript has it at work.
    fn cut_off(&self) -> Line<'static> {
        let mut residents = self.channel.iter().flat_map(|channel| self.world.residents(channel));
        let was_cut =
            residents.any(|agent| agent.status == AgentStatus::Idle && self.transcript.is_in_turn(&agent.handle));
        if !was_cut || !self.link.is_up() || self.world.is_outdated() {
            return Line::default();
        }
        Line::styled("! This turn was cut off. Write to go on. ", self.theme.warning)
    }
}

impl Transcript {
    /// The turn's start may lie in an older page than its calls.
    fn is_in_turn(&self, agent: &str) -> bool {
        let mut calls = self.calls.values().filter_map(|number| self.entries.get((number - self.first) as usize));
        self.turn_starts.contains_key(agent) || calls.any(|entry| entry.agent == agent)
    }

    fn paint(&mut self, place: Place, theme: &Theme, buffer: &mut Buffer, line: Rect) {
        let selected = self.view.selection.and_then(|selection| selection.columns(place)).unwrap_or_default();
        let (query, is_current) = (self.view.search.query.clone(), self.view.search.found == Some(place));
        let rows = self.rows(place.entry);
        let found = search::matches(rows, place.row, &query);
        paint(&rows[place.row], buffer, line, |offset, column, grapheme| {
            match found.iter().any(|range| range.contains(&offset)) {
                true if is_current => theme.warning.patch(theme.selected).bold().not_dim(),
                _ if touches(&selected, column, grapheme) => theme.selected,
                true => theme.selected,
                false => Style::new(),
            }
        });
    }
}

/// `emphasis` is given each grapheme with its offset in bytes and its column.
fn paint(row: &Row, buffer: &mut Buffer, line: Rect, emphasis: impl Fn(usize, usize, &str) -> Style) {
    let (width, mut offset) = (usize::from(line.width), 0);
    buffer.set_style(line, row.ground);
    buffer.set_span(line.x, line.y, &row.gutter, line.width);
    for (column, grapheme, style) in row.graphemes().take_while(|(column, ..)| *column < width) {
        let shown = if grapheme == "\t" { crate::highlight::TAB } else { grapheme };
        let style = style.patch(emphasis(offset, column, grapheme));
        buffer.set_stringn(line.x + column as u16, line.y, shown, width - column, style);
        offset += grapheme.len();
    }
}
