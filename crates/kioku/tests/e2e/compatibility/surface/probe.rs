//! The fields, types and words that a type reads, found by asking its `Deserialize`.

use std::cell::Cell;
use std::iter::once;

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};

use super::Facts;

type Names = &'static [&'static str];

/// Adds a fact for `T` and for all that it holds. A type with a flattened field is only seen to be an object.
pub fn describe<T: DeserializeOwned>(subject: &str, facts: &mut Facts) {
    let mut waiting = vec![(Vec::new(), subject.to_owned())];
    while let Some((path, place)) = waiting.pop() {
        let found = Cell::new(None);
        T::deserialize(Probe { path: &path, found: &found }).err();
        let mut descend = |step, place| waiting.push(([&path[..], &[step]].concat(), place));
        let kind = match found.take().unwrap_or_else(|| panic!("{place} did not say what it reads")) {
            Found::Fields(names) => {
                names.iter().for_each(|name| descend(name, format!("{place}.{name}")));
                "object"
            }
            Found::Entries => {
                descend("*", format!("{place}.*"));
                "object"
            }
            Found::Items => {
                descend("", format!("{place}[]"));
                "array"
            }
            // Error codes are listed once, and not under each command.
            Found::Words(_) if path.last() == Some(&"code") || path.last() == Some(&"error") => "string",
            Found::Words(words) => {
                facts.extend(words.iter().map(|word| format!("{place} = {word}")));
                "string"
            }
            Found::Anything if place.ends_with('*') => continue,
            Found::Anything => "any",
            Found::Plain(kind) => kind,
        };
        facts.insert(format!("{}: {kind}", place.trim_end()));
    }
}

enum Found {
    Fields(Names),
    Entries,
    Items,
    Words(Names),
    Anything,
    Plain(&'static str),
}

/// Leads a type down `path`, notes what it asks for there, and fails. So no valid value has to be made up.
#[derive(Clone, Copy)]
struct Probe<'a> {
    path: &'a [&'static str],
    found: &'a Cell<Option<Found>>,
}

impl Probe<'_> {
    fn note<T>(self, found: Found) -> Result<T, Error> {
        self.found.set(Some(found));
        Err(Error::custom("found"))
    }

    fn enter<'de, V: Visitor<'de>>(self, found: Found, visitor: V) -> Result<V::Value, Error> {
        let Some((step, path)) = self.path.split_first() else { return self.note(found) };
        let inner = Self { path, ..self };
        match found {
            Found::Items => visitor.visit_seq(SeqDeserializer::new(once(inner))),
            _ => visitor.visit_map(MapDeserializer::new(once((*step, inner)))),
        }
    }
}

impl IntoDeserializer<'_, Error> for Probe<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! plain {
    ($kind:literal: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
            self.note(Found::Plain($kind))
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    plain!("boolean": deserialize_bool);
    plain!("string": deserialize_str deserialize_string);
    plain!("number": deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    plain!("number": deserialize_i32 deserialize_i64 deserialize_f32 deserialize_f64);
    serde::forward_to_deserialize_any!(i8 i16 char bytes byte_buf unit unit_struct tuple tuple_struct identifier ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        self.note(Found::Anything)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enter(Found::Items, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enter(Found::Entries, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, names: Names, visitor: V) -> Result<V::Value, Error> {
        self.enter(Found::Fields(names), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, words: Names, _: V) -> Result<V::Value, Error> {
        self.note(Found::Words(words))
    }
}
