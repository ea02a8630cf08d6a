//! The layout. The composer is served first, so that it shows in any window.

use kioku_protocol::text::{count, printable};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;
use ratatui::widgets::{Paragraph, Wrap};

use crate::app::App;

const MAX_BANNER_ROWS: usize = 3;

pub fn all(app: &mut App, frame: &mut Frame<'_>) {
    app.drop_finished_overlays();
    app.raise_question();
    let mut rest = frame.area();
    let (width, half) = (rest.width, rest.height / 2);
    let status = take_bottom(&mut rest, 1);
    app.draw_status(frame, status);
    let composer = take_bottom(&mut rest, app.composer.height(width).min(half.max(1)));
    let waiting = app.waiting_rows();
    frame.render_widget(&waiting, take_bottom(&mut rest, waiting.height() as u16));
    let candidate = app.candidate_rows(width, rest.height / 2);
    frame.render_widget(&candidate, take_bottom(&mut rest, candidate.height() as u16));
    let dialog = take_bottom(&mut rest, app.overlays.last().map_or(0, |overlay| overlay.height(width)));
    if let Some(banner) = banner(app) {
        let rows = banner.width().div_ceil(width.max(1).into()).min(MAX_BANNER_ROWS);
        frame.render_widget(Paragraph::new(banner).wrap(Wrap { trim: true }), take_bottom(&mut rest, rows as u16));
    }
    let rest = app.draw_sidebar(frame, rest);
    app.draw_transcript(frame, rest);
    app.draw_composer(frame, composer);
    if let Some(mut overlay) = app.overlays.pop() {
        overlay.draw(app, frame, dialog);
        app.overlays.push(overlay);
    }
}

/// What stands between the user and a channel.
fn banner(app: &App) -> Option<Span<'static>> {
    let Some(outage) = app.link.outage() else {
        let offer = Span::styled("No channel here yet. Enter makes one; Ctrl-T opens another.", app.theme.accent);
        return app.view.is_offering().then_some(offer);
    };
    let text = match app.outbox.texts().len() {
        0 => outage,
        unsent => format!("{outage} {} to send.", count(unsent, "message")),
    };
    Some(Span::styled(printable(&text).into_owned(), app.theme.warning))
}

fn take_bottom(area: &mut Rect, rows: u16) -> Rect {
    let height = rows.min(area.height);
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}
