//! Reference pages that are written from the code. `UPDATE_DOCS=1 scripts/test reference` writes them again.

use std::path::Path;

use kioku_config::Route;
use kioku_ops::table::{self, Declared};

const GENERATED_FROM_HERE: &str = "<!-- The rest of this page is generated from the operations' declarations. -->\n";

fn entry(tool: &Declared) -> String {
    let schema = tool.schema();
    let mut text = format!("\n### `{}`\n\n{}\n", tool.name, tool.doc());
    for (at, (name, field)) in schema["properties"].as_object().unwrap().iter().enumerate() {
        if at == 0 {
            text += "\n| argument | type | |\n| --- | --- | --- |\n";
        }
        let required = schema["required"].as_array().is_some_and(|names| names.contains(&name.as_str().into()));
        let (kind, doc) = (field["type"].as_str().unwrap_or("any"), field["description"].as_str().unwrap_or_default());
        text += &format!("| `{name}{}` | {kind} | {} |\n", if required { "" } else { "?" }, doc.replace('|', "\\|"));
    }
    text
}

#[test]
fn the_page_on_tools_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/tools.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (written, _) = page.split_once(GENERATED_FROM_HERE).unwrap();
    let current = [written, GENERATED_FROM_HERE, &table::offered(Route::Both).map(entry).collect::<String>()].concat();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &current).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap() == current, "run `UPDATE_DOCS=1 scripts/test reference`");
}
