//! The layout. The composer is served first, so that it shows in any window.

use ratatui::Frame;
use ratatui::layout::Rect;

use crate::app::App;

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
    let dialog = take_bottom(&mut rest, app.overlays.last().map_or(0, |overlay| overlay.height(width)));
    app.draw_transcript(frame, rest);
    app.draw_composer(frame, composer);
    if let Some(mut overlay) = app.overlays.pop() {
        overlay.draw(app, frame, dialog);
        app.overlays.push(overlay);
    }
}

fn take_bottom(area: &mut Rect, rows: u16) -> Rect {
    let height = rows.min(area.height);
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}
