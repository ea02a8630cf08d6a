use super::{Place, innermost};
use crate::{Item, Role};

const INWARD: &[(&str, &str)] = &[
    ("field_expression", "field"),
    ("scoped_identifier", "name"),
    ("generic_function", "function"),
    ("generic_type", "type"),
    ("scoped_type_identifier", "name"),
    ("reference_type", "type"),
];

pub fn item(place: Place) -> Option<Item> {
    match place.node.kind() {
        "function_item" | "function_signature_item" => {
            let is_method = matches!(place.kind_of_ancestor(2), "impl_item" | "trait_item");
            place.declares(if is_method { "method" } else { "function" })
        }
        "struct_item" | "union_item" => place.declares("struct"),
        "enum_item" => place.declares("enum"),
        "enum_variant" => place.declares("variant"),
        "field_declaration" => place.declares("field"),
        "trait_item" => place.declares("trait"),
        "type_item" | "associated_type" => place.declares("type"),
        "const_item" => place.declares("constant"),
        "static_item" => place.declares("variable"),
        "mod_item" => place.declares("module"),
        "macro_definition" => place.declares("macro"),
        "impl_item" => Some(Item::new(Role::Declaration, "impl", place.node, innermost(place.field("type")?, INWARD))),
        "call_expression" => place.calls("call", "function", INWARD),
        "macro_invocation" => place.calls("macro", "macro", INWARD),
        "identifier" if place.kind_of_ancestor(1) == "token_tree" => call_in_macro(place),
        "use_declaration" => place.imports(place.field("argument")?),
        "extern_crate_declaration" => place.imports(place.field("name")?),
        _ => None,
    }
}

/// A macro's arguments are mere tokens, among which a name directly before a parenthesis is taken as a call.
fn call_in_macro(place: Place) -> Option<Item> {
    let is_called = place.text.as_str().as_bytes().get(place.node.end_byte()) == Some(&b'(');
    if !is_called || place.ancestors.iter().rfind(|outer| outer.kind() != "token_tree")?.kind() != "macro_invocation" {
        return None;
    }
    let mut item = Item::new(Role::Call, "call", place.node, place.node);
    item.whole.end = place.node.next_sibling()?.end_byte();
    Some(item)
}
