//! Which nodes of each grammar are items. These are matches on a node's type rather than tree-sitter queries, which
//! would have to be compiled on first use.

mod go;
mod lisp;
mod python;
mod rust;
mod script;

use tree_sitter::Node;

use crate::{Item, Language, Role, Text};

pub fn of(language: Language) -> fn(Place) -> Option<Item> {
    match language {
        Language::Rust => rust::item,
        Language::Python => python::item,
        Language::JavaScript | Language::Jsx | Language::TypeScript | Language::Tsx => script::item,
        Language::Go => go::item,
        Language::CommonLisp => lisp::item,
    }
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub node: Node<'a>,
    /// Outermost first.
    pub ancestors: &'a [Node<'a>],
    pub text: &'a Text,
}

impl<'a> Place<'a> {
    /// 1 is the parent.
    fn ancestor(self, steps: usize) -> Option<Node<'a>> {
        self.ancestors.iter().nth_back(steps - 1).copied()
    }

    fn kind_of_ancestor(self, steps: usize) -> &'a str {
        self.ancestor(steps).map_or("", |node| node.kind())
    }

    fn field(self, name: &str) -> Option<Node<'a>> {
        self.node.child_by_field_name(name)
    }

    fn text_of(self, node: Node) -> &'a str {
        self.text.slice(node.byte_range())
    }

    /// A declaration with a field `name`.
    fn declares(self, kind: &'static str) -> Option<Item> {
        Some(Item::new(Role::Declaration, kind, self.node, self.field("name")?))
    }

    /// A call, named by the last part of `callee`, to which the fields `inward` lead.
    fn calls(self, kind: &'static str, callee: &str, inward: &[(&str, &str)]) -> Option<Item> {
        Some(Item::new(Role::Call, kind, self.node, innermost(self.field(callee)?, inward)))
    }

    /// An import of the module that `name` spells, with or without quotes.
    fn imports(self, name: Node) -> Option<Item> {
        let mut item = Item::new(Role::Import, "import", self.node, name);
        if let [b'"' | b'\'' | b'`', .., b'"' | b'\'' | b'`'] = self.text_of(name).as_bytes() {
            item.name = item.name.start + 1..item.name.end - 1;
        }
        Some(item)
    }
}

/// Follows, for as long as there is one, the field that `inward` gives for the node's type.
fn innermost<'a>(mut node: Node<'a>, inward: &[(&str, &str)]) -> Node<'a> {
    while let Some(inner) =
        inward.iter().find(|(kind, _)| *kind == node.kind()).and_then(|(_, field)| node.child_by_field_name(field))
    {
        node = inner;
    }
    node
}
