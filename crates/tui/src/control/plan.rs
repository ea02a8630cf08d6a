//! The dialog that ends plan mode: approve the plan, edit it first, or keep planning.

use std::time::Instant;

use kioku_protocol::agent::ApprovePlan;
use kioku_protocol::event::{Event, EventKind};
use kioku_protocol::turn::TurnStatus;
use kioku_protocol::world::Stance;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use termina::event::{KeyCode, KeyEvent};

use super::guard::Guard;
use super::sheet::{Buttons, Footer, Sheet};
use crate::app::App;
use crate::overlay::{Handled, Overlay};

const HOW_TO_APPROVE: &str = "say \"implement it\" to approve the plan";

#[derive(Clone)]
struct Plan {
    agent: String,
    text: String,
    is_edited: bool,
    turn: u64,
}

#[derive(Clone, Copy)]
enum Verdict {
    Approve,
    Edit,
    KeepPlanning,
}

struct PlanDialog {
    plan: Plan,
    sheet: Sheet,
    buttons: Buttons<Verdict>,
    guard: Guard,
    /// The user has begun a reply instead.
    is_passed_over: bool,
}

impl App {
    pub(super) fn plan_event(&mut self, event: &Event) {
        let agent = &event.source.agent;
        match &event.kind {
            EventKind::TurnStart { .. } => self.control.turns += 1,
            EventKind::TurnEnd(end)
                if end.status == TurnStatus::Completed && !end.text.trim().is_empty() && self.plans_in_view(agent) =>
            {
                // It has only paused for its children's reports.
                if self.world.busy().any(|other| other.parent.as_ref() == Some(agent)) {
                    return;
                }
                // Enter belongs to a draft or a dialog that is already there.
                if !self.composer.is_empty() || !self.overlays.is_empty() {
                    return self.flash(HOW_TO_APPROVE);
                }
                let turn = self.control.turns;
                self.show(PlanDialog::new(Plan {
                    agent: agent.clone(),
                    text: end.text.clone(),
                    is_edited: false,
                    turn,
                }));
            }
            _ => {}
        }
    }

    fn plans_in_view(&self, handle: &str) -> bool {
        let mut residents = self.channel.iter().flat_map(|channel| self.world.residents(channel));
        residents.any(|agent| agent.handle == handle && agent.stance == Stance::Plan)
    }

    fn approve_plan(&mut self, plan: Plan) {
        let request = ApprovePlan { agent: plan.agent.clone(), edited: plan.is_edited.then(|| plan.text.clone()) };
        self.try_ask(&request, |app, approved| {
            if let Err(error) = approved {
                app.fail(&error);
                app.show(PlanDialog::new(plan));
            }
        });
    }

    fn edit_plan(&mut self, mut plan: Plan) {
        self.hand_to_editor(plan.text.clone(), |app, edited| {
            match edited {
                Ok(text) if text.trim().is_empty() || text.trim() == plan.text.trim() => {}
                Ok(text) => (plan.text, plan.is_edited) = (text, true),
                Err(error) => app.fail(&error),
            }
            app.show(PlanDialog::new(plan));
        });
    }
}

impl PlanDialog {
    fn new(plan: Plan) -> Self {
        let mut sheet = Sheet::new(&format!("@{}'s plan{}", plan.agent, if plan.is_edited { ", edited" } else { "" }));
        sheet.add(&plan.text.replace("\r\n", "\n"), Style::new());
        let verdicts =
            [("Approve", Verdict::Approve), ("Edit", Verdict::Edit), ("Keep planning", Verdict::KeepPlanning)];
        let buttons = Buttons::new(verdicts.into()).without_letters();
        Self { plan, sheet, buttons, guard: Guard::default(), is_passed_over: false }
    }

    /// The user's edits become their draft, so that they are not lost.
    fn keep_planning(&mut self, app: &mut App) {
        self.is_passed_over = true;
        if self.plan.is_edited {
            app.composer.restore(self.plan.text.clone().into());
        }
        app.flash(HOW_TO_APPROVE);
    }
}

impl Overlay for PlanDialog {
    fn height(&self, width: u16) -> u16 {
        self.sheet.height(width, 1)
    }

    fn draw(&mut self, app: &App, frame: &mut Frame<'_>, area: Rect) {
        let is_live = self.guard.drawn(&app.sender);
        let hint = if is_live { "←→ and enter, or type a reply" } else { "" };
        let footer = Footer { rows: vec![self.buttons.line(&app.theme, is_live)], focus: 0, hint };
        self.sheet.draw(&app.theme, frame, area, footer);
    }

    fn on_key(&mut self, app: &mut App, key: KeyEvent) -> Handled {
        let verdict = match key.code {
            _ if self.is_passed_over => return Handled::Pass,
            KeyCode::Escape => Verdict::KeepPlanning,
            KeyCode::Char(_) | KeyCode::BackTab => {
                self.keep_planning(app);
                return Handled::Pass;
            }
            _ if self.sheet.scroll(key) || !self.guard.admits(Instant::now()) => return Handled::Stay,
            _ if let Some(verdict) = self.buttons.on_key(key) => verdict,
            _ => return Handled::Stay,
        };
        match verdict {
            Verdict::Approve => app.approve_plan(self.plan.clone()),
            Verdict::Edit => app.edit_plan(self.plan.clone()),
            Verdict::KeepPlanning => self.keep_planning(app),
        }
        Handled::Close
    }

    fn takes_paste(&mut self) -> bool {
        self.is_passed_over = true;
        false
    }

    fn is_over(&self, app: &App) -> bool {
        self.is_passed_over || self.plan.turn != app.control.turns || !app.plans_in_view(&self.plan.agent)
    }
}
