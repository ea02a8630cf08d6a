//! Parsing, and walking a tree, for as long as the caller allows.

use std::borrow::Cow;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::text::Bytes;
use crate::{Language, Text, lisp_mask};

/// Asked now and then during long work, which stops when it says no.
pub type GoOn<'a> = &'a dyn Fn() -> bool;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stopped;

/// The tree of a text. Its methods must be given that same text.
#[derive(Clone)]
pub struct Syntax {
    pub(crate) language: Language,
    tree: Tree,
}

impl Syntax {
    pub fn parse(language: Language, text: &Text, go_on: GoOn) -> Result<Self, Stopped> {
        let source = for_grammar(language, text.as_str());
        let mut parser = Parser::new();
        parser.set_language(&language.grammar()).expect("the built-in grammars fit the runtime");
        let mut progress = |_: &ParseState| if go_on() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let tree = parser.parse_with_options(&mut |at, _| source.get(at..).unwrap_or_default(), None, Some(options));
        Ok(Self { language, tree: tree.ok_or(Stopped)? })
    }

    /// The grammar's name for the smallest node that holds `byte`, and its extent.
    pub fn node_at(&self, byte: usize) -> Option<(&str, Bytes)> {
        let node = self.tree.root_node().named_descendant_for_byte_range(byte, byte + 1)?;
        Some((node.kind(), node.byte_range()))
    }

    /// Visits nodes in source order with their ancestors, outermost first. `visit` says whether to go inside.
    pub(crate) fn walk<'tree>(
        &'tree self,
        go_on: GoOn,
        mut visit: impl FnMut(Node<'tree>, &[Node<'tree>]) -> bool,
    ) -> Result<(), Stopped> {
        let (mut cursor, mut ancestors, mut visited) = (self.tree.walk(), Vec::new(), 0_usize);
        loop {
            visited += 1;
            if visited.is_multiple_of(1024) && !go_on() {
                return Err(Stopped);
            }
            let node = cursor.node();
            if visit(node, &ancestors) && cursor.goto_first_child() {
                ancestors.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Ok(());
                }
                ancestors.pop();
            }
        }
    }
}

/// The text with every byte in its place, less what the grammars mistake: a lone CR, or no line ending at the end.
fn for_grammar(language: Language, text: &str) -> Cow<'_, [u8]> {
    let bytes = text.as_bytes();
    let mut source = Cow::Borrowed(bytes);
    for at in memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n')) {
        source.to_mut()[at] = b'\n';
    }
    if language == Language::CommonLisp {
        lisp_mask::apply(source.to_mut());
    }
    if !source.ends_with(b"\n") {
        source.to_mut().push(b'\n');
    }
    source
}
