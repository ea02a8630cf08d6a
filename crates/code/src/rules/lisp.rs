//! Common Lisp, by the first word of each list. Macros are not expanded.

use tree_sitter::Node;

use super::Place;
use crate::{Item, Role};

/// Forms whose first argument is a list of bindings or a lambda list.
const BINDERS: &str = "let let* flet labels macrolet symbol-macrolet lambda do do* dolist dotimes multiple-value-bind \
                       destructuring-bind handler-bind with-slots with-accessors with-open-file with-output-to-string \
                       eval-when";
/// Forms whose clauses start with something other than an operator.
const CLAUSES: &str = "case ecase ccase typecase etypecase ctypecase handler-case restart-case";
/// Forms that hold no code, as a rule.
const DESCRIPTIONS: &str = "declare declaim quote defpackage defsystem defclass defstruct define-condition";

pub fn item(place: Place) -> Option<Item> {
    let (word, head) = operator(place, place.node)?;
    let nearest_quote = place.ancestors.iter().map(Node::kind).rfind(|kind| kind.contains("quot"));
    if matches!(nearest_quote, Some("quoting_lit" | "syn_quoting_lit")) || is_data(place) {
        return None;
    }
    let kind = match word.as_str() {
        "defun" | "defgeneric" => "function",
        "defmethod" => "method",
        "defmacro" | "define-compiler-macro" | "define-modify-macro" | "define-symbol-macro" => "macro",
        "defvar" | "defparameter" | "defglobal" => "variable",
        "defconstant" => "constant",
        "defclass" | "define-condition" => "class",
        "defstruct" => "struct",
        "deftype" => "type",
        "defpackage" | "define-package" | "defsystem" => "module",
        "require" | "use-package" | "import" | "load" | "load-system" | "quickload" => {
            return place.imports(unquoted(place.node.named_child(1)?));
        }
        _ if word.starts_with("def") && place.ancestors.len() == 1 => "definition",
        _ => return Some(Item::new(Role::Call, "call", place.node, head)),
    };
    let name = place.node.named_child(1)?;
    let name =
        if kind == "struct" { name.named_child(0).filter(|_| name.kind() == "list_lit").unwrap_or(name) } else { name };
    Some(Item::new(Role::Declaration, kind, place.node, name))
}

/// The symbol that a list starts with, in lower case and without its package, and its node.
fn operator<'a>(place: Place, list: Node<'a>) -> Option<(String, Node<'a>)> {
    let head = (list.kind() == "list_lit").then(|| list.named_child(0))?.filter(|head| head.kind() == "sym_lit")?;
    let spelled = place.text_of(head);
    let is_symbol = !spelled.starts_with([':', '#', '&']) && spelled.parse::<i64>().is_err();
    is_symbol.then(|| (spelled.rsplit(':').next().unwrap_or(spelled).to_ascii_lowercase(), head))
}

fn unquoted(node: Node) -> Node {
    node.named_child(0).filter(|_| node.kind() == "quoting_lit").unwrap_or(node)
}

/// Whether the list is a lambda list, a binding, a clause or a part of a declaration.
fn is_data(place: Place) -> bool {
    let is_among = |words: &str, word: &str| words.split(' ').any(|known| known == word);
    let mut inner = place.node;
    place.ancestors.iter().rev().take(3).enumerate().any(|(level, &outer)| {
        let child = std::mem::replace(&mut inner, outer);
        let Some((word, _)) = operator(place, outer) else { return false };
        let is_argument = |index| outer.named_child(index) == Some(child);
        match word.as_str() {
            "defun" | "defmacro" | "defgeneric" | "defmethod" | "deftype" => {
                let is_qualified = outer.named_child(2).is_some_and(|third| third.kind() != "list_lit");
                level < 2 && (is_argument(1) || is_argument(if is_qualified { 3 } else { 2 }))
            }
            "dolist" | "dotimes" | "with-open-file" => level == 0 && is_argument(1),
            "cond" => level == 0,
            word if is_among(BINDERS, word) => level < 2 && is_argument(1),
            word if is_among(CLAUSES, word) => level == 0 && !is_argument(1),
            word => is_among(DESCRIPTIONS, word),
        }
    })
}
