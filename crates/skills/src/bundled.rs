//! The skills that are built into kioku.

use crate::{Scope, Skill};

macro_rules! bundle {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../skills/", $name, "/SKILL.md")))),*]
    };
}

const TEXTS: [(&str, &str); 6] = bundle!("lisp", "tasks", "debugging", "review", "memory", "japanese");

pub fn skills() -> impl Iterator<Item = Skill> {
    TEXTS.iter().filter_map(|(name, text)| Skill::parse(text, name, Scope::Bundled, None).ok())
}

pub fn text(name: &str) -> &'static str {
    TEXTS.iter().find(|(known, _)| *known == name).map_or("", |(_, text)| text)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// Other agents read them with a real YAML parser.
    #[test]
    fn each_is_strictly_valid() {
        assert_eq!(skills().count(), TEXTS.len());
        for (skill, (name, text)) in skills().zip(TEXTS) {
            let front: BTreeMap<String, String> = serde_saphyr::from_str(text.split("---\n").nth(1).unwrap()).unwrap();
            assert_eq!((front["name"].as_str(), &front["description"]), (name, &skill.description));
            assert_eq!(skill.remark, None);
        }
    }
}
