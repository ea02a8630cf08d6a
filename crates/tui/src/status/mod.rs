//! The status line's facts, which are fetched again when an event may have changed them.

mod line;
mod recovery;

use kioku_protocol::event::{Event, EventKind};
use kioku_protocol::glance::GetGlance;
use kioku_protocol::task::{ListTasks, Task, TaskState};
use kioku_protocol::{Code, Result};
pub use line::tokens;
use ratatui::layout::{Position, Rect};
use termina::event::{KeyCode, KeyEvent, Modifiers, MouseButton, MouseEvent, MouseEventKind};

use crate::app::App;

#[derive(Default)]
pub struct Status {
    asking: bool,
    /// Something has changed since it was asked for.
    outdated: bool,
    settings_are_wrong: bool,
    /// Where the worker's state was drawn.
    indicator: Rect,
    /// The latest task of the channel in view. One that is done shows until the next turn.
    task: Option<Task>,
}

impl App {
    pub(crate) fn status_event(&mut self, event: &Event) {
        use EventKind::{Restored, StatusChanged, StepEnd, ToolEnd, TurnEnd, TurnStart, WorldChanged};
        let is_here = self.channel.as_ref() == Some(&event.source.channel_id);
        match &event.kind {
            EventKind::TaskChanged { task } if is_here => self.status.task = Some(Task::clone(task)),
            TurnStart { .. } if is_here => self.status.task = self.status.task.take().filter(is_unfinished),
            Restored { .. } => self.refresh_task(),
            _ => {}
        }
        match event.kind {
            StatusChanged | WorldChanged | Restored { .. } => self.refresh_glance(),
            TurnStart { .. } | StepEnd { .. } | ToolEnd { ok: false, .. } | TurnEnd(_) if is_here => {
                self.refresh_glance()
            }
            _ => {}
        }
    }

    pub(crate) fn refresh_task(&mut self) {
        let channel = self.channel.clone();
        self.status.task = None;
        self.try_ask(&ListTasks { channel: channel.clone(), limit: Some(1) }, move |app, tasks| {
            if channel.is_some() && app.channel == channel && app.status.task.is_none() {
                app.status.task = tasks.unwrap_or_default().pop().filter(is_unfinished);
            }
        });
    }

    /// Any number of calls while one is under way cost one more request.
    pub(crate) fn refresh_glance(&mut self) {
        let Some(channel) = self.channel.clone() else { return };
        self.status.outdated = std::mem::replace(&mut self.status.asking, true);
        if self.status.outdated {
            return;
        }
        self.try_ask(&GetGlance { channel: channel.clone() }, move |app, glance: Result<_>| {
            app.status.asking = false;
            if app.channel == Some(channel) {
                let mistake = glance.as_ref().err().filter(|error| error.code == Code::Config);
                let was_told = std::mem::replace(&mut app.status.settings_are_wrong, mistake.is_some());
                mistake.filter(|_| !was_told).into_iter().for_each(|error| app.fail(error));
                app.glance = glance.ok();
            }
            if app.status.outdated {
                app.refresh_glance();
            }
        });
    }

    pub(crate) fn status_takes(&mut self, key: KeyEvent) -> bool {
        let is_ours = (key.code, key.modifiers) == (KeyCode::Char('w'), Modifiers::ALT);
        is_ours.then(|| self.open_recovery()).is_some()
    }

    pub(crate) fn status_takes_click(&mut self, mouse: MouseEvent) -> bool {
        let is_ours = mouse.kind == MouseEventKind::Down(MouseButton::Left)
            && self.status.indicator.contains(Position::new(mouse.column, mouse.row))
            && self.overlays.is_empty();
        is_ours.then(|| self.open_recovery()).is_some()
    }
}

fn is_unfinished(task: &Task) -> bool {
    task.state != TaskState::Done
}
