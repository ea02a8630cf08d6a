//! Drawing the status line: a list of segments, which shorten and then go as the window narrows.

use kioku_protocol::glance::Glance;
use kioku_protocol::task::{CheckStatus, Task, TaskState};
use kioku_protocol::text::{count, one_line, printable};
use kioku_protocol::turn::Mode;
use kioku_protocol::world::{Agent, Stance};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::app::App;
use crate::theme::Theme;

const SEPARATOR: &str = " · ";
const SHORT_MODEL_CHARS: usize = 20;
const CROWDED_PERCENT: u64 = 80;

/// How much a segment is missed. The least needed goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Detail,
    Useful,
    Main,
    Warning,
}

struct Segment {
    text: String,
    short: Option<String>,
    style: Style,
    need: Need,
}

impl Segment {
    fn new(need: Need, style: Style, text: &str) -> Self {
        Self { text: one_line(&printable(text), 200), short: None, style, need }
    }

    fn or(self, short: &str) -> Self {
        Self { short: Some(one_line(&printable(short), SHORT_MODEL_CHARS)), ..self }
    }
}

impl App {
    pub(crate) fn draw_status(&mut self, frame: &mut Frame<'_>, area: Rect) {
        let (theme, inner) = (&self.theme, area.inner(ratatui::layout::Margin::new(1, 0)));
        let mut worker = self.glance.as_ref().map(|glance| indicator(glance, theme, inner.width)).unwrap_or_default();
        let segments = match (&self.flash, &self.glance) {
            (Some(hint), _) => vec![Segment::new(Need::Warning, theme.accent, hint)],
            (None, Some(glance)) => {
                let who = self.agent_among_others().map(|handle| Segment::new(Need::Main, theme.mention, &handle));
                who.into_iter().chain(segments(glance, self.agent(), self.status.task.as_ref(), theme)).collect()
            }
            (None, None) if self.status.settings_are_wrong => {
                vec![Segment::new(Need::Warning, theme.error, "the settings have a mistake")]
            }
            (None, None) => Vec::new(),
        };
        if self.flash.as_ref().is_some_and(|hint| hint.width() + worker.width() + 2 > usize::from(inner.width)) {
            worker = Span::default();
        }
        let width = inner.width.min(worker.width() as u16);
        let left = Rect { width: inner.width.saturating_sub(if width > 0 { width + 2 } else { 0 }), ..inner };
        let spans = fit(segments, left.width.into())
            .into_iter()
            .flat_map(|segment| [Span::styled(SEPARATOR, theme.dim), Span::styled(segment.text, segment.style)]);
        frame.render_widget(Line::from_iter(spans.skip(1)), left);
        self.status.indicator = Rect { x: inner.right() - width, width, ..inner };
        frame.render_widget(worker, self.status.indicator);
    }
}

fn segments(glance: &Glance, agent: Option<&Agent>, task: Option<&Task>, theme: &Theme) -> Vec<Segment> {
    let model = match (&glance.model, agent.and_then(|agent| agent.effort.as_ref())) {
        (None, _) => Segment::new(Need::Main, theme.warning, "no model chosen: /setup").or("/setup"),
        (Some(model), effort) => {
            let text = effort.map_or_else(|| model.clone(), |effort| format!("{model} {effort}"));
            Segment::new(Need::Main, theme.dim, &text).or(model.rsplit('/').next().unwrap_or(model))
        }
    };
    let mode = match glance.mode {
        Mode::Development => Segment::new(Need::Detail, theme.dim, "development").or("dev"),
        Mode::Protected => Segment::new(Need::Main, theme.dim, "protected"),
        Mode::Unconfined => Segment::new(Need::Warning, theme.warning, "unconfined"),
    };
    let stance = agent.and_then(|agent| match agent.stance {
        Stance::Plan => Some(Segment::new(Need::Warning, theme.accent, "plan")),
        _ if agent.read_only => Some(Segment::new(Need::Warning, theme.accent, "read-only")),
        Stance::AskBeforeEdits => Some(Segment::new(Need::Warning, theme.accent, "ask-before-edits").or("ask")),
        Stance::Normal => None,
    });
    let context = glance.context_used.map(|used| match glance.context_window {
        None => Segment::new(Need::Useful, theme.dim, &format!("context {}", tokens(used)))
            .or(&format!("ctx {}", tokens(used))),
        Some(window) => {
            let percent = used.saturating_mul(100) / window.max(1);
            let (need, style) =
                if percent >= CROWDED_PERCENT { (Need::Warning, theme.warning) } else { (Need::Useful, theme.dim) };
            Segment::new(need, style, &format!("context {percent}%")).or(&format!("ctx {percent}%"))
        }
    });
    let spent = glance.usage.input.zip(glance.usage.output).map(|(input, output)| {
        let (input, output) = (tokens(input), tokens(output));
        Segment::new(Need::Detail, theme.dim, &format!("{input} in, {output} out")).or(&format!("↑{input} ↓{output}"))
    });
    let cost = glance.cost.map(|cost| {
        let at_least = if glance.unpriced_calls > 0 { "≥" } else { "" };
        let decimals = if cost > 0.0 && cost < 0.01 { 4 } else { 2 };
        Segment::new(Need::Useful, theme.dim, &format!("{at_least}${cost:.decimals$}"))
    });
    let jobs = (glance.jobs > 0).then(|| Segment::new(Need::Main, theme.accent, &count(glance.jobs, "job")));
    [Some(model), Some(mode), stance, task.map(|task| progress(task, theme)), jobs, context, spent, cost]
        .into_iter()
        .flatten()
        .collect()
}

fn progress(task: &Task, theme: &Theme) -> Segment {
    let fresh = task.checks().filter(|item| item.status == CheckStatus::Fresh).count();
    let share = format!("{fresh}/{}", task.checks().count());
    let (style, short) = match task.state {
        TaskState::Working | TaskState::Done => (theme.accent, format!("task {share}")),
        state => (theme.warning, format!("task {state}")),
    };
    Segment::new(Need::Main, style, &format!("task {}, {share} verified", task.state)).or(&short)
}

fn indicator(glance: &Glance, theme: &Theme, width: u16) -> Span<'static> {
    let is_wide = width >= 70;
    let failure = match &glance.worker {
        _ if glance.unresolved > 0 && is_wide => count(glance.unresolved, "unknown outcome"),
        _ if glance.unresolved > 0 => format!("{} unknown", glance.unresolved),
        Some(worker) if worker.failed => format!("lisp {}", printable(&worker.state)),
        Some(worker) => return Span::styled(format!("lisp {}", printable(&worker.state)), theme.dim),
        None => return Span::styled("no worker", theme.dim),
    };
    Span::styled(format!("! {failure}{}", if is_wide { " (Alt-W)" } else { "" }), theme.error)
}

fn fit(mut segments: Vec<Segment>, width: usize) -> Vec<Segment> {
    let needed = |segments: &[Segment]| segments.iter().map(|it| it.text.width() + SEPARATOR.width()).sum::<usize>();
    while needed(&segments) > width + SEPARATOR.width() {
        let long = segments.iter_mut().rev().filter(|segment| segment.short.is_some()).min_by_key(|it| it.need);
        if let Some(long) = long {
            long.text = long.short.take().unwrap_or_default();
        } else if segments.len() > 1 {
            segments.remove((0..segments.len()).rev().min_by_key(|&at| segments[at].need).unwrap_or(0));
        } else {
            segments[0].text = one_line(&segments[0].text, width);
            break;
        }
    }
    segments
}

/// "950", "1.2k", "128k", "1.0M".
pub fn tokens(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        1000..9950 => format!("{:.1}k", number as f64 / 1e3),
        9950..999_500 => format!("{:.0}k", number as f64 / 1e3),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}
