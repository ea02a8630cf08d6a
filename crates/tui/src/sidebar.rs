//! The tree of channels, with who is busy in each and what is unread.

use std::collections::HashMap;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use kioku_protocol::channel::{Channel, as_tree};
use kioku_protocol::text::printable;
use kioku_protocol::world::{Agent, AgentStatus};
use kioku_protocol::{ChannelId, Error};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Padding};
use termina::event::{MouseButton, MouseEvent, MouseEventKind};

use crate::app::App;

/// A narrower window has no room for it.
const MIN_WINDOW: u16 = 60;
const MAX_INDENT: usize = 3;

#[derive(Default)]
pub struct Sidebar {
    /// The user's choice. Without one, it shows once there are two channels.
    is_wanted: Option<bool>,
    file: PathBuf,
    rows: Vec<Row>,
    channels: usize,
    window: u16,
    /// Where the rows were last drawn, and the first of them that fitted.
    area: Rect,
    top: usize,
}

struct Row {
    channel: ChannelId,
    depth: usize,
    name: String,
    kind: Kind,
}

enum Kind {
    Channel { unread: u64, mentions: u64 },
    Agent(AgentStatus),
}

impl Sidebar {
    pub fn remembered_in(state_dir: &Path) -> Self {
        let file = state_dir.join("sidebar");
        Self {
            is_wanted: std::fs::read_to_string(&file).ok().map(|text| text.trim() != "hidden"),
            file,
            ..Self::default()
        }
    }

    pub fn lists(&self, channel: &ChannelId) -> bool {
        self.rows.iter().any(|row| row.channel == *channel)
    }

    fn is_on(&self) -> bool {
        self.is_wanted.unwrap_or(self.channels > 1)
    }

    fn remember(&self) -> std::io::Result<()> {
        let mut file = std::fs::File::options().write(true).create(true).truncate(true).mode(0o600).open(&self.file)?;
        writeln!(file, "{}", if self.is_on() { "shown" } else { "hidden" })
    }
}

impl App {
    pub(crate) fn toggle_sidebar(&mut self) {
        if self.sidebar.window < MIN_WINDOW {
            return self.flash("Too narrow. Ctrl-T lists the channels");
        }
        self.sidebar.is_wanted = Some(!self.sidebar.is_on());
        if let Err(cause) = self.sidebar.remember() {
            self.fail(&Error::io(format!("write {}", self.sidebar.file.display()), cause));
        }
    }

    /// Opens the channel that is `step` rows further down the tree, going round at its ends.
    pub(crate) fn open_neighbour(&mut self, step: isize) {
        let mut channels: Vec<_> = self.sidebar.rows.iter().map(|row| &row.channel).collect();
        channels.dedup();
        let at = channels.iter().position(|channel| Some(*channel) == self.channel.as_ref());
        let next = at.map_or(0, |at| (at as isize + step).rem_euclid(channels.len() as isize) as usize);
        if let Some(&channel) = channels.get(next).filter(|_| at != Some(next)) {
            self.open(channel.clone());
        }
    }

    /// Works out the rows when the world changes, so that a frame costs only those that it shows.
    pub(crate) fn list_sidebar(&mut self) {
        let mut busy: HashMap<_, Vec<&Agent>> = HashMap::new();
        self.world.busy().for_each(|agent| busy.entry(&agent.channel_id).or_default().push(agent));
        let matters = |channel: &&Channel| {
            let is_quiet = channel.one_shot || (self.world.is_bare_lobby(channel) && channel.unread == 0);
            !(is_quiet || channel.archived)
                || busy.contains_key(&channel.id)
                || Some(&channel.id) == self.channel.as_ref()
        };
        let mut channels: Vec<_> = self.world.all_channels().filter(matters).cloned().collect();
        channels.sort_by_key(|channel| channel.workspace != self.options.workspace);
        let mut rows = Vec::new();
        for (depth, Channel { id, name, unread, mentions, .. }) in as_tree(&channels) {
            let row = |name: String, kind| Row { channel: id.clone(), depth, name: printable(&name).into(), kind };
            rows.push(row(format!("#{name}"), Kind::Channel { unread: *unread, mentions: *mentions }));
            let agents = busy.get(id).into_iter().flatten();
            rows.extend(agents.map(|agent| row(format!(" @{}", agent.handle), Kind::Agent(agent.status))));
        }
        (self.sidebar.rows, self.sidebar.channels) = (rows, channels.len());
    }

    pub(crate) fn sidebar_takes(&mut self, mouse: MouseEvent) -> bool {
        let Sidebar { area, top, rows, .. } = &self.sidebar;
        let is_click = mouse.kind == MouseEventKind::Down(MouseButton::Left);
        if !is_click || !area.contains(Position::new(mouse.column, mouse.row)) {
            return false;
        }
        if let Some(row) = rows.get(top + usize::from(mouse.row - area.y)) {
            self.open(row.channel.clone());
        }
        true
    }

    /// Draws it at the left of `area`, and returns what remains.
    pub(crate) fn draw_sidebar(&mut self, frame: &mut Frame<'_>, area: Rect) -> Rect {
        (self.sidebar.window, self.sidebar.area) = (area.width, Rect::ZERO);
        if !self.sidebar.is_on() || area.width < MIN_WINDOW {
            return area;
        }
        let width = Constraint::Length((area.width / 4).clamp(20, 30));
        let [side, rest] = Layout::horizontal([width, Constraint::Fill(1)]).spacing(1).areas(area);
        let block = Block::new().borders(Borders::RIGHT).border_style(self.theme.dim).padding(Padding::right(1));
        let Sidebar { rows, top, area: inner, .. } = &mut self.sidebar;
        *inner = block.inner(side);
        frame.render_widget(block, side);
        let height = usize::from(inner.height);
        let current = rows.iter().position(|row| Some(&row.channel) == self.channel.as_ref()).unwrap_or(0);
        *top = current.saturating_sub(height / 2).min(rows.len().saturating_sub(height));
        for (row, place) in self.sidebar.rows[self.sidebar.top..].iter().zip(self.sidebar.area.rows()) {
            self.draw_row(frame, row, place);
        }
        rest
    }

    fn draw_row(&self, frame: &mut Frame<'_>, row: &Row, place: Rect) {
        let (theme, plain) = (&self.theme, Style::new());
        let number = |count: u64| if count > 99 { " 99+".into() } else { format!(" {count}") };
        let (mark, style, badges) = match row.kind {
            Kind::Agent(AgentStatus::Waiting) => (" ", theme.warning, vec![Span::styled(" waiting", theme.warning)]),
            Kind::Agent(_) => (" ", theme.dim, vec![Span::styled(" working", theme.success)]),
            _ if Some(&row.channel) == self.channel.as_ref() => ("▌", theme.accent.bold(), vec![]),
            Kind::Channel { unread: 0, .. } => (" ", plain, vec![]),
            Kind::Channel { unread, mentions: 0 } => (" ", plain.bold(), vec![number(unread).into()]),
            Kind::Channel { unread, mentions } => {
                let mentions = Span::styled(number(mentions).replace(' ', " @"), theme.mention);
                (" ", plain.bold(), vec![mentions, number(unread).into()])
            }
        };
        let badges = Line::from(badges).right_aligned();
        let name = Span::styled(format!("{mark}{}{}", "  ".repeat(row.depth.min(MAX_INDENT)), row.name), style);
        let room = Rect { width: place.width.saturating_sub(badges.width() as u16), ..place };
        frame.render_widget(&name, room);
        if name.width() > room.width.into() && room.width > 0 {
            frame.render_widget(Span::styled("…", style), Rect { x: room.right() - 1, width: 1, ..room });
        }
        frame.render_widget(badges, place);
    }
}
