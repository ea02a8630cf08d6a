//! The declarations, calls and imports of a tree.

use tree_sitter::Node;

use crate::text::Bytes;
use crate::{GoOn, Stopped, Syntax, Text, rules};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Declaration,
    Call,
    Import,
}

/// Its parts are byte ranges of the text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    pub role: Role,
    pub kind: &'static str,
    pub name: Bytes,
    pub whole: Bytes,
    /// Where its own text starts, which is after any decorators.
    pub head: usize,
    /// The name of the declaration that it is in, or of a Go method's receiver type.
    pub container: Option<Bytes>,
    /// How many declarations it is in.
    pub depth: usize,
    pub(crate) in_function: bool,
}

impl Item {
    pub(crate) fn new(role: Role, kind: &'static str, node: Node, name: Node) -> Self {
        let (name, whole) = (name.byte_range(), node.byte_range());
        Self { role, kind, name, head: whole.start, whole, container: None, depth: 0, in_function: false }
    }

    /// An outline leaves out the parts of types and what is local to a function.
    pub fn is_in_outline(&self) -> bool {
        self.role == Role::Declaration && !self.in_function && !matches!(self.kind, "field" | "variant")
    }
}

impl Syntax {
    /// In source order, and so each after those that hold it.
    pub fn items(&self, text: &Text, go_on: GoOn) -> Result<Vec<Item>, Stopped> {
        let rule = rules::of(self.language);
        let (mut items, mut open) = (Vec::new(), Vec::<Item>::new());
        self.walk(go_on, |node, ancestors| {
            let found = node.is_named().then(|| rule(rules::Place { node, ancestors, text })).flatten();
            if let Some(mut item) = found.filter(|item| !item.name.is_empty()) {
                while open.pop_if(|outer| outer.whole.end < item.whole.end || outer.whole == item.whole).is_some() {}
                if let Some(outer) = open.last() {
                    item.container.get_or_insert(outer.name.clone());
                    item.in_function = outer.in_function || matches!(outer.kind, "function" | "method" | "macro");
                }
                item.depth = open.len();
                if item.role == Role::Declaration {
                    open.push(item.clone());
                }
                items.push(item);
            }
            true
        })?;
        Ok(items)
    }
}
