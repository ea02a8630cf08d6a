//! Finds, reads, deploys and installs skills, in the Agent Skills format.

pub mod agents;
mod bundled;
mod catalog;
pub mod front_matter;
pub mod install;
mod known;
mod listing;
mod skill;
pub mod sync;

pub use catalog::{Catalog, Warning};
pub use known::KnownSkills;
pub use listing::matching;
pub use skill::{Reader, Scope, Skill, loaded_name, own_words};

/// Where agents share their skills, under a workspace or the home folder.
pub const SHARED_FOLDER: &str = ".agents/skills";
const SKILL_FILE: &str = "SKILL.md";
