//! A review's findings, each one key away from the agent.

use std::time::Instant;

use kioku_protocol::review::{Finding, GetReview, Review, Severity};
use kioku_protocol::text::{one_line, printable};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use termina::event::{KeyCode, KeyEvent, Modifiers};

use super::guard::Guard;
use super::sheet::{Footer, Sheet};
use crate::app::App;
use crate::overlay::{Handled, Overlay};
use crate::theme::Theme;

const MAX_LIST_ROWS: usize = 8;
const HOW_TO_OPEN: &str = "/review --show opens the findings";

struct ReviewDialog {
    review: Review,
    selected: usize,
    /// The selected finding in full.
    sheet: Sheet,
    guard: Guard,
}

impl App {
    /// `channel` names the one in which it was asked for.
    pub(crate) fn show_review(&mut self, review: Review, channel: Option<&str>) {
        if review.findings.is_empty() {
            return;
        }
        let in_view = self.channel.as_ref().and_then(|id| self.world.channel(id)).map(|it| it.name.as_str());
        // Enter belongs to a draft or a dialog that is already there.
        if in_view != channel || !self.composer.is_empty() || !self.overlays.is_empty() {
            return self.flash(HOW_TO_OPEN);
        }
        let sheet = sheet(&self.theme, &review, 0);
        self.show(ReviewDialog { review, selected: 0, sheet, guard: Guard::default() });
    }

    /// Asks again first, since the file may have changed while the dialog was open.
    fn hand_over(&mut self, review: Review, finding: usize) {
        self.try_ask(&GetReview { id: Some(review.id.to_string()) }, move |app, fresh| {
            let review = fresh.ok().flatten().unwrap_or(review);
            app.post(review.handover(&review.findings[finding]).into());
            if review.findings.len() > 1 {
                app.flash(HOW_TO_OPEN);
            }
        });
    }
}

fn sheet(theme: &Theme, review: &Review, selected: usize) -> Sheet {
    let (finding, mut sheet) = (&review.findings[selected], Sheet::new(&review.headline()));
    sheet.add(&finding.heading(), style(theme, finding).bold());
    sheet.add(&finding.place(), theme.dim);
    sheet.add(&finding.quote, theme.code);
    sheet.add(&finding.detail, Style::new());
    sheet
}

fn style(theme: &Theme, finding: &Finding) -> Style {
    match finding.severity {
        _ if finding.stale => theme.dim,
        Severity::Critical | Severity::High => theme.error,
        Severity::Medium => theme.warning,
        Severity::Low => Style::new(),
    }
}

impl Overlay for ReviewDialog {
    fn height(&self, width: u16) -> u16 {
        self.sheet.height(width, self.review.findings.len().min(MAX_LIST_ROWS))
    }

    fn draw(&mut self, app: &App, frame: &mut Frame<'_>, area: Rect) {
        let hint =
            if self.guard.drawn(&app.sender) { "↑↓ · enter hands it to the agent · esc to close" } else { "" };
        let first = (self.selected + 1).saturating_sub(MAX_LIST_ROWS);
        let row = |(at, finding): (usize, &Finding)| {
            let label = one_line(&format!("{}: {}", finding.place(), finding.heading()), area.width.into());
            match at == self.selected {
                true => Line::styled(format!("› {}", printable(&label)), app.theme.accent.bold()),
                false => Line::styled(format!("  {}", printable(&label)), style(&app.theme, finding)),
            }
        };
        let rows = self.review.findings.iter().enumerate().skip(first).take(MAX_LIST_ROWS).map(row).collect();
        self.sheet.draw(&app.theme, frame, area, Footer { rows, focus: self.selected - first, hint });
    }

    fn on_key(&mut self, app: &mut App, key: KeyEvent) -> Handled {
        let total = self.review.findings.len();
        match (key.code, key.modifiers.contains(Modifiers::CONTROL)) {
            (KeyCode::Escape, _) | (KeyCode::Char('c'), true) => return Handled::Close,
            (KeyCode::Char('z'), true) => return Handled::Pass,
            (KeyCode::Up | KeyCode::Down, _) => {
                self.selected = (self.selected + if key.code == KeyCode::Up { total - 1 } else { 1 }) % total;
                self.sheet = sheet(&app.theme, &self.review, self.selected);
            }
            _ if self.sheet.scroll(key) || !self.guard.admits(Instant::now()) => {}
            (KeyCode::Enter, _) => {
                app.hand_over(self.review.clone(), self.selected);
                return Handled::Close;
            }
            _ => {}
        }
        Handled::Stay
    }
}
