//! The dialog for one question: an approval, or a choice with room for other words.

use std::time::Instant;

use kioku_protocol::journal::{Answer, Prompt, Question, QuestionKind};
use kioku_protocol::text::{one_line, printable};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use termina::event::{KeyCode, KeyEvent, Modifiers};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::guard::Guard;
use super::sheet::{Buttons, Footer, Sheet, wrapped};
use crate::app::App;
use crate::overlay::{Handled, Overlay};
use crate::theme::Theme;

/// The width of "› 1. ".
const INDENT: usize = 5;

pub struct QuestionDialog {
    question: Question,
    sheet: Sheet,
    form: Form,
    /// None where the user called the dialog up, and so expects it.
    guard: Option<Guard>,
    /// Whether the keys are for a draft in the composer, whose Enter must not answer.
    is_behind_draft: bool,
}

enum Form {
    /// With the letters typed so far, which may yet turn out to begin a message.
    Approval(Buttons<Answer>, String),
    Choice(Choices),
}

struct Choices {
    labels: Vec<String>,
    /// One past the labels is the user's own words.
    selected: usize,
    typed: String,
}

impl QuestionDialog {
    /// `resumed` is what had been typed, for a question that the user asks to see.
    pub fn new(app: &App, question: Question, resumed: Option<String>) -> Self {
        let (Prompt { kind, text, detail, choices, always }, theme) = (&question.prompt, &app.theme);
        let mut sheet = Sheet::new(&match app.channel.as_ref() == Some(&question.channel_id) {
            _ if question.agent == "human" => "kioku asks".into(),
            true => format!("@{} asks", question.agent),
            false => format!("@{} in #{} asks", question.agent, question.channel),
        });
        // A long reason must not push the command out of sight.
        let (before, after) = if is_command(detail) { (detail.as_str(), "") } else { ("", detail.as_str()) };
        add_detail(&mut sheet, before, theme);
        sheet.add(text, Style::new().bold());
        add_detail(&mut sheet, after, theme);
        let mut answers = vec![("Yes", Answer::Approve), ("No", Answer::Deny)];
        if let Some(prefix) = always {
            sheet.add(&format!("Always lets `{prefix}` leave the sandbox in this workspace from now on."), theme.dim);
            answers.push(("Always", Answer::Always));
        }
        let guard = resumed.is_none().then(Guard::default);
        let form = match kind {
            QuestionKind::Approval => Form::Approval(Buttons::new(answers), String::new()),
            QuestionKind::Choice => {
                let labels = choices.iter().map(|choice| one_line(&printable(choice), usize::MAX)).collect();
                let mut choices = Choices { labels, selected: 0, typed: String::new() };
                choices.edit(|typed| *typed = resumed.unwrap_or_default());
                Form::Choice(choices)
            }
        };
        Self { question, sheet, form, guard, is_behind_draft: false }
    }

    fn follow_draft(&mut self, app: &App) {
        self.is_behind_draft = self.guard.is_some() && !app.composer.is_empty();
    }

    fn admits_input(&mut self) -> bool {
        let Some(guard) = &mut self.guard else { return true };
        if self.is_behind_draft {
            guard.wait_again(Instant::now());
        }
        guard.admits(Instant::now())
    }

    /// Letters that spell no answer are the start of a message.
    fn on_letter(&mut self, app: &mut App, letter: char) {
        let Form::Approval(buttons, typed) = &mut self.form else { return };
        typed.push(letter);
        if !buttons.select(typed) {
            app.composer.insert(&std::mem::take(typed));
            buttons.select("");
            self.guard = Some(Guard::default());
        }
    }
}

fn is_command(detail: &str) -> bool {
    detail.starts_with("$ ")
}

fn add_detail(sheet: &mut Sheet, detail: &str, theme: &Theme) {
    // Not by `lines`, which would hide a carriage return.
    for line in detail.split_terminator('\n') {
        let style = match line.chars().next() {
            _ if is_command(detail) => theme.code,
            _ if line.starts_with("--- ") || line.starts_with("+++ ") || line.starts_with("@@") => theme.dim,
            Some('+') => theme.added,
            Some('-') => theme.removed,
            _ => Style::new(),
        };
        sheet.add(if line.is_empty() { "\n" } else { line }, style);
    }
}

impl Overlay for QuestionDialog {
    fn height(&self, width: u16) -> u16 {
        let rows = match &self.form {
            Form::Approval(..) => 1,
            Form::Choice(choices) => choices.label_rows(width).count() + 1,
        };
        self.sheet.height(width, rows)
    }

    fn draw(&mut self, app: &App, frame: &mut Frame<'_>, area: Rect) {
        self.follow_draft(app);
        let is_quiet = self.guard.as_mut().is_none_or(|guard| guard.drawn(&app.sender));
        let (theme, is_live) = (&app.theme, is_quiet && !self.is_behind_draft);
        let hint = match () {
            () if is_live => "enter to answer · esc to hide",
            () if self.is_behind_draft => "ctrl-q to answer",
            () => "",
        };
        let footer = match &self.form {
            Form::Approval(buttons, _) => Footer { rows: vec![buttons.line(theme, is_live)], focus: 0, hint },
            Form::Choice(choices) => Footer { hint, ..choices.footer(theme, area.width, is_live) },
        };
        let focus = self.sheet.draw(theme, frame, area, footer);
        if let Form::Choice(choices) = &self.form
            && is_live
            && choices.selected == choices.labels.len()
        {
            frame.set_cursor_position((focus.x + 2 + choices.typed_end(area.width).width() as u16, focus.y));
        }
    }

    fn on_key(&mut self, app: &mut App, key: KeyEvent) -> Handled {
        if key.code == KeyCode::Escape {
            let typed = if let Form::Choice(choices) = &self.form { choices.typed.clone() } else { String::new() };
            app.control.questions.hide(&self.question.id, typed);
            return Handled::Close;
        }
        if (key.code, key.modifiers) == (KeyCode::Char('q'), Modifiers::CONTROL) {
            self.guard = None;
            return Handled::Stay;
        }
        self.follow_draft(app);
        let is_chord = key.modifiers.intersects(Modifiers::CONTROL | Modifiers::ALT) || key.code == KeyCode::BackTab;
        if !self.admits_input() || is_chord {
            return Handled::Pass;
        }
        let answer = match &mut self.form {
            _ if matches!(key.code, KeyCode::PageUp | KeyCode::PageDown) => {
                return if self.sheet.scroll(key) { Handled::Stay } else { Handled::Pass };
            }
            Form::Approval(..) if self.sheet.scroll(key) => None,
            Form::Approval(..) if let KeyCode::Char(letter) = key.code => {
                self.on_letter(app, letter);
                None
            }
            Form::Approval(buttons, typed) => {
                typed.clear();
                buttons.on_key(key)
            }
            Form::Choice(choices) => choices.on_key(key, &self.question.prompt.choices).map(Answer::Text),
        };
        let Some(answer) = answer else { return Handled::Stay };
        app.answer_question(self.question.id.clone(), answer);
        Handled::Close
    }

    fn on_paste(&mut self, text: &str) {
        if let Form::Choice(choices) = &mut self.form {
            choices.edit(|typed| *typed += &printable(text).replace(['\n', '\t'], " "));
        }
    }

    fn takes_paste(&mut self) -> bool {
        self.admits_input() && matches!(self.form, Form::Choice(_))
    }

    fn is_over(&self, app: &App) -> bool {
        let is_open = app.control.questions.open().any(|question| question.id == self.question.id);
        !is_open || (self.guard.is_some() && !app.is_for_view(&self.question))
    }
}

impl Choices {
    /// Typing a choice's number selects it, so an answer may still start with a digit.
    fn edit(&mut self, edit: impl FnOnce(&mut String)) {
        edit(&mut self.typed);
        self.selected = match self.typed.parse::<usize>() {
            _ if self.typed.is_empty() => 0,
            Ok(number) if (1..=self.labels.len()).contains(&number) => number - 1,
            _ => self.labels.len(),
        };
    }

    fn on_key(&mut self, key: KeyEvent, choices: &[String]) -> Option<String> {
        let count = self.labels.len() + 1;
        match key.code {
            KeyCode::Enter => {
                let answer = choices.get(self.selected).unwrap_or(&self.typed).trim();
                return (!answer.is_empty()).then(|| answer.into());
            }
            KeyCode::Up => self.selected = (self.selected + count - 1) % count,
            KeyCode::Down | KeyCode::Tab => self.selected = (self.selected + 1) % count,
            KeyCode::Backspace => {
                self.edit(|typed| typed.truncate(typed.grapheme_indices(true).next_back().map_or(0, |(at, _)| at)));
            }
            // Where the user has moved to their own words, a number is one of those.
            KeyCode::Char(character) if self.selected == self.labels.len() => self.typed.push(character),
            KeyCode::Char(character) => self.edit(|typed| typed.push(character)),
            _ => {}
        }
        None
    }

    /// Each row with its label's position, and whether it is that label's first.
    fn label_rows(&self, width: u16) -> impl Iterator<Item = (usize, bool, &str)> {
        let width = Sheet::inner_width(width).saturating_sub(INDENT);
        let labels = self.labels.iter().enumerate();
        labels
            .flat_map(move |(at, label)| wrapped(label, width).enumerate().map(move |(row, text)| (at, row == 0, text)))
    }

    /// As much of the end of what is typed as fits a row.
    fn typed_end(&self, width: u16) -> &str {
        let (room, mut used) = (Sheet::inner_width(width).saturating_sub(3), 0);
        let fitting = self.typed.grapheme_indices(true).rev().take_while(|(_, grapheme)| {
            used += grapheme.width();
            used <= room
        });
        fitting.last().map_or("", |(at, _)| &self.typed[at..])
    }

    fn footer(&self, theme: &Theme, width: u16, is_live: bool) -> Footer<'static> {
        let look = |at| match (is_live, at == self.selected) {
            (false, _) => ("  ", theme.dim),
            (true, true) => ("› ", theme.accent.bold()),
            (true, false) => ("  ", Style::new()),
        };
        let row = |(at, is_first, text): (usize, bool, &str)| {
            let (mark, style) = look(at);
            let start = if is_first { format!("{mark}{}. ", at + 1) } else { " ".repeat(INDENT) };
            Line::styled(start + text, style)
        };
        let mut rows: Vec<_> = self.label_rows(width).map(row).collect();
        let focus = self.label_rows(width).position(|(at, ..)| at == self.selected).unwrap_or(rows.len());
        let (mark, style) = look(self.labels.len());
        let words = match self.typed_end(width) {
            "" => Span::styled("Type your own answer", theme.dim),
            typed => Span::raw(printable(typed).into_owned()),
        };
        rows.push(Line::from(vec![Span::styled(mark, style), words]));
        Footer { rows, focus, hint: "" }
    }
}
