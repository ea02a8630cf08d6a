//! Where a text is broken, and which of those places a change brought in.

use tree_sitter::Node;

use crate::text::Bytes;
use crate::{GoOn, Language, Stopped, Syntax, Text};

/// A text with so many is not in the language that its name suggests.
const MAX_ERRORS: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub bytes: Bytes,
    pub message: String,
}

impl Syntax {
    /// The innermost ones, in source order, up to a limit.
    pub fn errors(&self, text: &Text, go_on: GoOn) -> Result<Vec<SyntaxError>, Stopped> {
        let (is_python, mut errors) = (self.language == Language::Python, Vec::new());
        self.walk(go_on, |node, _| {
            if errors.len() == MAX_ERRORS {
                return false;
            }
            let is_broken = node.has_error() || node.is_error();
            if is_broken && !node.children(&mut node.walk()).any(|child| child.has_error() || child.is_error()) {
                errors.push(SyntaxError { bytes: node.byte_range(), message: describe(node, text) });
                return false;
            }
            if is_python && !is_broken {
                errors.extend(indentation(node, text));
            }
            is_broken || is_python
        })?;
        errors.sort_by_key(|error| error.bytes.start);
        Ok(errors)
    }
}

/// The errors of `after` that `before` did not have. `before` is parsed only if `after` has any.
pub fn new_errors(
    language: Language,
    before: Option<&Text>,
    after: &Text,
    go_on: GoOn,
) -> Result<Vec<SyntaxError>, Stopped> {
    let errors_of = |text| Syntax::parse(language, text, go_on)?.errors(text, go_on);
    let mut new = errors_of(after)?;
    let Some(before) = before.filter(|_| !new.is_empty()) else { return Ok(new) };
    let mut old = errors_of(before)?;
    if old.len() == MAX_ERRORS {
        return Ok(Vec::new());
    }
    // An error is an old one if its line has only moved, or else if its line was edited where it is.
    for has_moved in [true, false] {
        new.retain(|error| {
            let is_same = |earlier: &SyntaxError| {
                let (was, is) = (before.line_at(earlier.bytes.start), after.line_at(error.bytes.start));
                let is_there = if has_moved { words(before, was) == words(after, is) } else { was == is };
                earlier.message == error.message && is_there
            };
            old.iter().position(is_same).map(|at| old.remove(at)).is_none()
        });
    }
    // The parser may give up on a long stretch, of which the change is the part worth looking at.
    let changed = before.as_str().bytes().zip(after.as_str().bytes()).take_while(|(old, new)| old == new).count();
    for error in &mut new {
        if error.bytes.contains(&changed) && after.line_at(changed) > after.line_at(error.bytes.start) {
            *error = SyntaxError { bytes: changed..error.bytes.end, message: UNREADABLE.into() };
        }
    }
    Ok(new)
}

const UNREADABLE: &str = "something is unclosed or out of place from here on";

fn words(text: &Text, line: u32) -> Option<&str> {
    text.line(line).map(|(_, line)| line.trim())
}

fn describe(node: Node, text: &Text) -> String {
    if node.is_missing() {
        return if node.is_named() { format!("missing {}", node.kind()) } else { format!("missing `{}`", node.kind()) };
    }
    if !node.is_error() {
        return "something is missing".into();
    }
    match text.head(node.byte_range(), 24).trim_end() {
        short if !short.is_empty() && short.len() == node.byte_range().len() && !short.contains(char::is_control) => {
            format!("unexpected `{short}`")
        }
        _ => UNREADABLE.into(),
    }
}

/// The Python grammar accepts an empty block, and statements that do not line up.
fn indentation(node: Node, text: &Text) -> Option<SyntaxError> {
    let mut expected = match node.kind() {
        "module" => Some(""),
        "block" => None,
        _ => return None,
    };
    let error = |node: Node, message: &str| Some(SyntaxError { bytes: node.byte_range(), message: message.into() });
    let mut is_empty = true;
    for statement in node.named_children(&mut node.walk()).filter(|child| !child.is_extra()) {
        is_empty = false;
        if indent_before(statement, text).is_some_and(|indent| indent != *expected.get_or_insert(indent)) {
            return error(statement, "the indentation does not match the lines before");
        }
    }
    if is_empty && node.kind() == "block" { error(node, "an indented block must follow") } else { None }
}

/// None unless the node starts a logical line.
fn indent_before<'a>(node: Node, text: &'a Text) -> Option<&'a str> {
    let before = text.slice(0..node.start_byte());
    let (earlier, indent) = before.split_at(before.trim_end_matches([' ', '\t']).len());
    let starts_line = earlier.is_empty() || earlier.ends_with(['\n', '\r']);
    (starts_line && !earlier.trim_end_matches(['\n', '\r']).ends_with('\\')).then_some(indent)
}
