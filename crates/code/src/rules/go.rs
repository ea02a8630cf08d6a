use super::Place;
use crate::{Item, Role};

pub fn item(place: Place) -> Option<Item> {
    match place.node.kind() {
        "function_declaration" => place.declares("function"),
        "method_declaration" => Some(Item { container: receiver(place), ..place.declares("method")? }),
        "method_elem" => place.declares("method"),
        "type_spec" | "type_alias" => place.declares(match place.field("type")?.kind() {
            "struct_type" => "struct",
            "interface_type" => "interface",
            _ => "type",
        }),
        // One of these may declare several names, which are its only children of this type.
        "identifier" | "field_identifier" => {
            let is_local = || place.ancestors.iter().any(|outer| outer.kind() == "block");
            let kind = match place.kind_of_ancestor(1) {
                "field_declaration" => "field",
                "const_spec" if !is_local() => "constant",
                "var_spec" if !is_local() => "variable",
                _ => return None,
            };
            Some(Item::new(Role::Declaration, kind, place.ancestor(1)?, place.node))
        }
        "call_expression" => place.calls("call", "function", &[("selector_expression", "field")]),
        "import_spec" => place.imports(place.field("path")?),
        _ => None,
    }
}

fn receiver(place: Place) -> Option<std::ops::Range<usize>> {
    let mut node = place.field("receiver")?.named_child(0)?.child_by_field_name("type")?;
    while node.kind() != "type_identifier" {
        node = node.named_child(0)?;
    }
    Some(node.byte_range())
}
