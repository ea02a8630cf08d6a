//! Staying in charge of an agent: interrupting it, its stance, its questions, and going back.

pub(crate) mod guard;
mod plan;
mod question_dialog;
mod questions;
mod review;
mod rewind;
pub(crate) mod sheet;
mod stance;
mod waiting;

use kioku_protocol::ChannelId;
use kioku_protocol::agent::Interrupt;
use kioku_protocol::event::{Event, EventKind};
use kioku_protocol::world::AgentStatus;
use termina::event::{KeyCode, KeyEvent, Modifiers};

use crate::app::App;

#[derive(Default)]
pub struct Control {
    questions: questions::Questions,
    waiting: waiting::Waiting,
    escape: Escape,
    /// Counts the turns begun in view, each of which outdates a plan on offer.
    turns: u64,
}

/// What came of the last key, if that was Esc.
#[derive(Default, PartialEq)]
enum Escape {
    #[default]
    None,
    Interrupting,
    /// There was nothing to interrupt, so another one rewinds.
    Idle,
}

impl Control {
    /// Sees every key, whoever takes it.
    pub fn note_key(&mut self, key: KeyEvent) {
        if key.code != KeyCode::Escape {
            self.escape = Escape::None;
        }
    }
}

impl App {
    pub(crate) fn control_takes(&mut self, key: KeyEvent) -> bool {
        match (key.code, key.modifiers) {
            (KeyCode::Escape, _) => self.on_escape(),
            (KeyCode::BackTab, _) | (KeyCode::Tab, Modifiers::SHIFT) => self.in_a_channel(Self::cycle_stance),
            (KeyCode::Char('q'), Modifiers::CONTROL) => self.show_hidden_question(),
            (KeyCode::Char('c'), Modifiers::CONTROL) if self.has_work_in_view() => self.interrupt(),
            _ => return false,
        }
        true
    }

    pub(crate) fn control_event(&mut self, event: &Event) {
        let is_in_view = self.channel.as_ref() == Some(&event.source.channel_id);
        if is_in_view {
            self.plan_event(event);
        }
        match &event.kind {
            EventKind::Question { .. } | EventKind::QuestionClosed { .. } => self.refresh_questions(),
            EventKind::Rewound { .. } if is_in_view => self.open(event.source.channel_id.clone()),
            EventKind::Message { .. }
            | EventKind::WorldChanged
            | EventKind::TurnStart { .. }
            | EventKind::TurnEnd(_)
                if is_in_view =>
            {
                self.refresh_waiting();
            }
            _ => {}
        }
    }

    fn on_escape(&mut self) {
        if std::mem::take(&mut self.control.escape) == Escape::Idle {
            return self.pick_rewind_point();
        }
        self.control.escape = if self.has_work_in_view() { Escape::Interrupting } else { Escape::Idle };
        // Even then, since the list of agents may be a moment behind.
        self.interrupt();
    }

    /// Stops the agents of the channel in view, and their children.
    fn interrupt(&mut self) {
        let Some(channel) = &self.channel else { return };
        let agents = self.world.residents(channel).map(|agent| agent.id.to_string()).collect();
        self.ask(&Interrupt { agents }, |app, stopped| {
            if !stopped.is_empty() {
                app.control.escape = Escape::None;
            } else if app.control.escape != Escape::None {
                app.control.escape = Escape::Idle;
                app.flash("esc again to rewind");
            }
            app.refresh_world();
            app.refresh_waiting();
        });
    }

    fn has_work_in_view(&self) -> bool {
        let mut busy = self.world.agents.iter().filter(|agent| agent.status != AgentStatus::Idle);
        busy.any(|agent| self.answers_to_view(&agent.handle, &agent.channel_id))
    }

    /// Whether an agent that acts in `place` is in the channel in view, or descends from one that is.
    fn answers_to_view(&self, handle: &str, place: &ChannelId) -> bool {
        let find = |handle: &str| self.world.agents.iter().find(|agent| agent.handle == handle);
        let lineage = std::iter::successors(find(handle), |agent| find(agent.parent.as_deref()?));
        lineage.map(|agent| &agent.channel_id).chain([place]).any(|channel| Some(channel) == self.channel.as_ref())
    }
}
