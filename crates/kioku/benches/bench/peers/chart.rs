//! The figures as SVG: a panel of bars for each measure, on a linear scale of its own that starts at zero.

use crate::peers::measures::{Figures, MEASURES, Measure};

const COLUMNS: usize = 2;
const MARGIN: usize = 20;
const HEADER: usize = 54;
const PANEL_WIDTH: usize = 410;
const BAR_PITCH: usize = 19;
const BAR_START: usize = 112;
const LONGEST_BAR: f64 = 195.0;

/// The card has a background of its own, since an image follows the system's theme, which need not be the page's.
const STYLE: &str = "
text { font: 12px system-ui, sans-serif; fill: #4b5563 }
.heading { font-size: 13px }
.heading, text.ours { font-weight: 600; fill: #111827 }
.card { fill: #ffffff; stroke: #d1d5db }
rect.peer { fill: #9ca3af }
rect.ours { fill: #2563eb }
@media (prefers-color-scheme: dark) {
  text { fill: #b6bdc8 }
  .heading, text.ours { fill: #f3f4f6 }
  .card { fill: #14181f; stroke: #374151 }
  rect.peer { fill: #6b7280 }
  rect.ours { fill: #60a5fa }
}";

/// kioku comes first in `titles` and `figures`.
pub fn draw(titles: &[String], figures: &[Figures]) -> String {
    let panel_height = 40 + BAR_PITCH * titles.len();
    let width = 2 * MARGIN + COLUMNS * PANEL_WIDTH;
    let height = HEADER + MEASURES.len().div_ceil(COLUMNS) * panel_height;
    let caption = "Each agent's own cost, with a model that answers at once. Shorter is better.";
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
        ),
        format!("<title>{caption}</title>\n<style>{STYLE}\n</style>"),
        format!(r#"<rect class="card" x="0.5" y="0.5" width="{}" height="{}" rx="8"/>"#, width - 1, height - 1),
        format!(r#"<text x="{MARGIN}" y="30">{caption}</text>"#),
    ];
    for (at, measure) in MEASURES.iter().enumerate() {
        let (x, y) = (MARGIN + at % COLUMNS * PANEL_WIDTH, HEADER + at / COLUMNS * panel_height);
        lines.push(format!(r#"<g transform="translate({x} {y})">"#));
        lines.extend(panel(measure, titles, figures));
        lines.push("</g>".into());
    }
    lines.join("\n") + "\n</svg>\n"
}

fn panel(measure: &Measure, titles: &[String], figures: &[Figures]) -> Vec<String> {
    let largest = figures.iter().map(measure.of).fold(0.0, f64::max);
    let mut lines = vec![format!(r#"<text class="heading" y="10">{}</text>"#, measure.name)];
    for (at, (title, value)) in titles.iter().zip(figures.iter().map(measure.of)).enumerate() {
        let class = if at == 0 { "ours" } else { "peer" };
        let top = 20 + at * BAR_PITCH;
        let length = (value / largest * LONGEST_BAR).max(1.5);
        let (baseline, label_x, label) = (top + 11, BAR_START as f64 + length + 6.0, measure.show(value));
        lines.extend([
            format!(r#"<text class="{class}" y="{baseline}">{title}</text>"#),
            format!(r#"<rect class="{class}" x="{BAR_START}" y="{top}" width="{length:.1}" height="13"/>"#),
            format!(r#"<text class="{class}" x="{label_x:.1}" y="{baseline}">{label}</text>"#),
        ]);
    }
    lines
}
