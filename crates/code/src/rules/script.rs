//! JavaScript and TypeScript, with or without JSX.

use tree_sitter::Node;

use super::{Place, innermost};
use crate::{Item, Role};

const INWARD: &[(&str, &str)] = &[("member_expression", "property")];

pub fn item(place: Place) -> Option<Item> {
    let declares = |kind, name| Some(Item::new(Role::Declaration, kind, place.node, name));
    let holds_function = |field| place.field(field).is_some_and(is_function);
    match place.node.kind() {
        "function_declaration" | "generator_function_declaration" | "function_signature" => place.declares("function"),
        "class_declaration" | "abstract_class_declaration" => place.declares("class"),
        "function_expression" | "arrow_function" | "generator_function" | "class"
            if place.kind_of_ancestor(1) == "export_statement" =>
        {
            let export = place.ancestor(1)?;
            let default = export.children(&mut export.walk()).find(|child| child.kind() == "default")?;
            Some(Item::new(
                Role::Declaration,
                if is_function(place.node) { "function" } else { "class" },
                export,
                default,
            ))
        }
        "method_definition" | "method_signature" | "abstract_method_signature" => place.declares("method"),
        "field_definition" | "public_field_definition" | "property_signature" => declares(
            if holds_function("value") { "method" } else { "field" },
            place.field("name").or(place.field("property"))?,
        ),
        "interface_declaration" => place.declares("interface"),
        "type_alias_declaration" => place.declares("type"),
        "enum_declaration" => place.declares("enum"),
        "enum_assignment" => place.declares("variant"),
        "property_identifier" if place.kind_of_ancestor(1) == "enum_body" => declares("variant", place.node),
        "internal_module" | "module" => place.declares("module"),
        "variable_declarator" => variable(place),
        "pair" if holds_function("value") => declares("method", place.field("key")?),
        "assignment_expression" if holds_function("right") => {
            declares("function", innermost(place.field("left")?, INWARD))
        }
        "call_expression" => {
            let loads = matches!(place.text_of(place.field("function")?), "require" | "import");
            match place.field("arguments").filter(|_| loads).and_then(|arguments| arguments.named_child(0)) {
                Some(module) if module.kind() == "string" => place.imports(module),
                _ => place.calls("call", "function", INWARD),
            }
        }
        "new_expression" => place.calls("new", "constructor", INWARD),
        "jsx_opening_element" | "jsx_self_closing_element" => place
            .calls("component", "name", INWARD)
            .filter(|item| place.text.slice(item.name.clone()).starts_with(char::is_uppercase)),
        "import_statement" | "export_statement" | "import_require_clause" => place.imports(place.field("source")?),
        _ => None,
    }
}

fn is_function(node: Node) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

fn variable(place: Place) -> Option<Item> {
    place.field("name").filter(|name| name.kind() == "identifier")?;
    let is_global = matches!(place.kind_of_ancestor(2), "program" | "export_statement" | "ambient_declaration");
    place.declares(match place.field("value") {
        Some(value) if is_function(value) => "function",
        Some(value) if value.kind() == "class" => "class",
        _ if !is_global => return None,
        _ if place.ancestor(1)?.child(0)?.kind() == "const" => "constant",
        _ => "variable",
    })
}
