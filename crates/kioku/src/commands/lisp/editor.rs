//! The REPL's line editor: history, balanced input and completion.

use std::borrow::Cow;

use kioku_client::Launcher;
use kioku_protocol::lisp_syntax as syntax;
use kioku_protocol::text::printable;
use kioku_protocol::turn::CallTool;
use kioku_protocol::{Error, Result};
use reedline::{
    Color, ColumnarMenu, Completer, CompletionResult, Emacs, Highlighter, KeyCode, KeyModifiers, MenuBuilder,
    PromptEditMode, PromptHistorySearch, Reedline, ReedlineEvent, ReedlineMenu, Signal, Span, StyledText, Suggestion,
    ValidationResult, Validator, default_emacs_keybindings,
};
use serde_json::json;

use super::history::PrivateHistory;
use super::report;
use crate::context::Context;

const MENU: &str = "names";

pub enum Editor {
    Full(Box<Reedline>),
    /// For a terminal that cannot move its cursor, such as Emacs's shell.
    Plain,
}

pub enum Input {
    Code(String),
    /// Ctrl-C, and whether anything had been typed.
    Interrupt {
        was_empty: bool,
    },
    End,
}

impl Editor {
    pub fn open(context: &mut Context) -> Result<Self> {
        if std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
            return Ok(Self::Plain);
        }
        let mut keys = default_emacs_keybindings();
        let open_or_next = vec![ReedlineEvent::Menu(MENU.into()), ReedlineEvent::MenuNext];
        keys.add_binding(KeyModifiers::NONE, KeyCode::Tab, ReedlineEvent::UntilFound(open_or_next));
        let menu = ColumnarMenu::default().with_name(MENU).with_marker("");
        let mut editor = Reedline::create()
            .use_bracketed_paste(true)
            .with_ansi_colors(std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()))
            .with_edit_mode(Box::new(Emacs::new(keys)))
            .with_validator(Box::new(Parentheses))
            .with_highlighter(Box::new(Parentheses))
            .with_completer(Box::new(Names(context.launcher()?)))
            .with_menu(ReedlineMenu::EngineCompleter(Box::new(menu)))
            .with_quick_completions(true)
            .with_partial_completions(true);
        let path = context.home()?.data_dir.join("lisp-history");
        let workspace = kioku_workspace::find_root(&context.directory()?);
        match PrivateHistory::open(&path, context.env().clone(), workspace) {
            Ok(history) => editor = editor.with_history(Box::new(history)),
            Err(cause) => context.console.note(&format!("History is not saved: {}: {cause}", path.display())),
        }
        Ok(Self::Full(Box::new(editor)))
    }

    pub fn read(&mut self, prompt: &'static str) -> Result<Input> {
        let input = match self {
            Self::Plain => read_plainly(prompt),
            Self::Full(editor) => editor.read_line(&Prompt(prompt)).map(|signal| {
                // Now, since a REPL often ends with its window. A failure is tried again with the next entry.
                editor.sync_history().ok();
                match signal {
                    Signal::Success(code) => Input::Code(code),
                    Signal::CtrlC(typed) => Input::Interrupt { was_empty: typed.is_empty() },
                    _ => Input::End,
                }
            }),
        };
        input.map_err(|cause| Error::io("read from the terminal", cause))
    }
}

fn read_plainly(prompt: &str) -> std::io::Result<Input> {
    eprint!("{prompt}");
    let mut code = String::new();
    while std::io::stdin().read_line(&mut code)? > 0 {
        if !syntax::shape(&code).unfinished {
            return Ok(Input::Code(code));
        }
    }
    Ok(Input::End)
}

struct Prompt(&'static str);

impl reedline::Prompt for Prompt {
    fn render_prompt_left(&self) -> Cow<'_, str> {
        self.0.into()
    }

    fn render_prompt_right(&self) -> Cow<'_, str> {
        "".into()
    }

    fn render_prompt_indicator(&self, _: PromptEditMode) -> Cow<'_, str> {
        "".into()
    }

    fn render_prompt_multiline_indicator(&self) -> Cow<'_, str> {
        format!("{:>1$}", "... ", self.0.len()).into()
    }

    fn render_prompt_history_search_indicator(&self, search: PromptHistorySearch) -> Cow<'_, str> {
        format!("(search: {}) ", search.term).into()
    }
}

struct Parentheses;

impl Validator for Parentheses {
    fn validate(&self, code: &str) -> ValidationResult {
        if syntax::shape(code).unfinished { ValidationResult::Incomplete } else { ValidationResult::Complete }
    }
}

impl Highlighter for Parentheses {
    /// Marks the pair that the cursor is at.
    fn highlight(&self, code: &str, cursor: usize) -> StyledText {
        let mut text = StyledText { buffer: vec![(Default::default(), code.into())] };
        let pair = syntax::shape(code).pairs.into_iter().find(|&(open, close)| cursor == open || cursor == close + 1);
        for at in pair.into_iter().flat_map(<[usize; 2]>::from) {
            text.style_range(at, at + 1, Color::Cyan.bold());
        }
        text
    }
}

/// Asks the worker, so the person's own definitions are found too.
struct Names(Launcher);

impl Completer for Names {
    fn complete(&mut self, code: &str, cursor: usize) -> CompletionResult {
        let span = Span::new(syntax::name_start(&code[..cursor]), cursor);
        let prefix = &code[span.start..cursor];
        let request = CallTool { name: "lisp_complete".into(), arguments: json!({ "prefix": prefix }), call_id: None };
        let ask = || self.0.connect(|_| {}).and_then(|mut client| client.call(&request)).ok();
        // The next evaluation reports whatever is wrong.
        let names = (!prefix.is_empty()).then(ask).flatten().unwrap_or_default();
        let suggest = |name: &str| Suggestion { value: printable(name).into(), span, ..Suggestion::default() };
        CompletionResult::fresh(report::items(&names).filter_map(|name| name.as_str().map(suggest)).collect::<Vec<_>>())
    }
}
