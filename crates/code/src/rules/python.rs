use super::Place;
use crate::{Item, Role};

pub fn item(place: Place) -> Option<Item> {
    let parent = place.kind_of_ancestor(1);
    match place.node.kind() {
        kind @ ("function_definition" | "class_definition") => {
            let mut item = place.declares(match kind {
                "class_definition" => "class",
                _ if scope(place) == "class_definition" => "method",
                _ => "function",
            })?;
            if parent == "decorated_definition" {
                item.whole = place.ancestor(1)?.byte_range();
            }
            Some(item)
        }
        "assignment" => {
            let name = place.field("left").filter(|left| left.kind() == "identifier")?;
            let kind = match scope(place) {
                "function_definition" => return None,
                "class_definition" => "field",
                _ => "variable",
            };
            Some(Item::new(Role::Declaration, kind, place.node, name))
        }
        "type_alias_statement" => Some(Item::new(Role::Declaration, "type", place.node, place.field("left")?)),
        "call" => place.calls("call", "function", &[("attribute", "attribute")]),
        "import_from_statement" => place.imports(place.field("module_name")?),
        "future_import_statement" => place.imports(place.node.child(1)?),
        // `import a, b` has two.
        kind @ ("dotted_name" | "aliased_import") if parent == "import_statement" => {
            let name = if kind == "dotted_name" { place.node } else { place.field("name")? };
            Some(Item::new(Role::Import, "import", place.ancestor(1)?, name))
        }
        _ => None,
    }
}

fn scope(place: Place<'_>) -> &str {
    let mut kinds = place.ancestors.iter().map(|outer| outer.kind());
    kinds.rfind(|kind| matches!(*kind, "function_definition" | "class_definition")).unwrap_or("module")
}
