//! Changes one key of the user's file and leaves the rest as it was.

use std::fs::File;

use kioku_protocol::{Error, Result};
use toml_edit::{DocumentMut, Item, Key, Table, TableLike, Value};

use crate::source::Source;
use crate::{Config, Home, file, invalid};

/// Sets a dotted `key`. `value` is read as TOML (`8`, `true`, `["a"]`) where the key takes that, and else as text.
/// Nothing is saved unless the whole file is then valid.
pub fn set(home: &Home, key: &str, value: &str) -> Result<()> {
    let keys = Key::parse(key)
        .map_err(|_| invalid(format!("{key:?} is not a key")).hint("Keys look like `model` or `lisp.route`."))?;
    let _lock = lock(home)?;
    let path = home.config_file();
    let before = Source::read(&path)?.unwrap_or(Source { path, text: String::new() });
    let attempt = |value| {
        let after = with_value(&before, &keys, value)?;
        Config::from_sources(home, std::slice::from_ref(&after)).map(|_| after)
    };
    let after = match value.parse::<Value>() {
        Ok(typed) => attempt(typed).or_else(|error| attempt(value.into()).or(Err(error))),
        Err(_) => attempt(value.into()),
    };
    let after = after.map_err(|error| Error { message: format!("nothing was saved: {}", error.message), ..error })?;
    file::write_private(&after.path, after.text.as_bytes())
}

/// Makes `spec` the user's model, and notes its context window.
pub fn set_model(home: &Home, spec: &str, context_window: Option<u64>) -> Result<()> {
    set(home, "model", spec)?;
    let key = format!("models.{}.context_window", Key::new(spec));
    context_window.map_or(Ok(()), |tokens| set(home, &key, &tokens.to_string()))
}

/// Keeps two writers from losing each other's key. The folder is locked because the file is replaced.
pub(crate) fn lock(home: &Home) -> Result<File> {
    crate::home::create_private_dir(&home.config_dir)?;
    File::open(&home.config_dir)
        .and_then(|dir| dir.lock().map(|()| dir))
        .map_err(|cause| Error::io(format_args!("lock {}", home.config_dir.display()), cause))
}

fn with_value(source: &Source, keys: &[Key], mut value: Value) -> Result<Source> {
    let mut document: DocumentMut = source.text.replace("\r\n", "\n").parse().map_err(|cause| {
        // The reader's error names the line without quoting it.
        source.table().err().unwrap_or_else(|| Error::internal(cause))
    })?;
    // In a file of comments alone they count as its tail, and would end up below the new key.
    let mut heading = String::new();
    if document.is_empty() {
        heading = document.to_string().lines().map(|line| format!("{line}\n")).collect();
        document = DocumentMut::new();
    }
    let (last, parents) = keys.split_last().ok_or_else(|| invalid("the key is empty"))?;
    let table = as_table(parents.iter().try_fold(document.as_item_mut(), child)?)?;
    match table.get_mut(last.get()).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(last.get(), Item::Value(value))),
    }
    let text = heading + &document.to_string();
    let text = if source.text.contains("\r\n") { text.replace('\n', "\r\n") } else { text };
    Ok(Source { path: source.path.clone(), text })
}

fn child<'a>(parent: &'a mut Item, key: &Key) -> Result<&'a mut Item> {
    let inline = parent.is_inline_table();
    Ok(as_table(parent)?.entry(key.get()).or_insert_with(|| {
        let mut table = Table::new();
        table.set_implicit(true);
        if inline { Item::Value(table.into_inline_table().into()) } else { Item::Table(table) }
    }))
}

fn as_table(item: &mut Item) -> Result<&mut dyn TableLike> {
    item.as_table_like_mut().ok_or_else(|| invalid("a part of the key names a value, not a table"))
}
