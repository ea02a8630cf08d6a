//! `[decisions]`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::values::{self, words};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Decisions {
    pub backend: DecisionBackend,
    #[serde(deserialize_with = "values::between::<1, 600, _, _>")]
    pub timeout_s: u64,
    /// For the back end `model`, which has to write its answer out.
    #[serde(deserialize_with = "values::between::<1, 600, _, _>")]
    pub model_timeout_s: u64,
    pub uses: Uses,
    pub model_choice: ModelChoice,
    pub routes: Vec<ModelRoute>,
    pub typesafe: Hosted,
    pub openai: Hosted,
    pub nimble: Nimble,
    pub laya: Laya,
}

impl Default for Decisions {
    fn default() -> Self {
        Self {
            backend: DecisionBackend::Off,
            timeout_s: 5,
            model_timeout_s: 60,
            uses: Uses::default(),
            model_choice: ModelChoice::Off,
            routes: Vec::new(),
            typesafe: Hosted::default(),
            openai: Hosted::default(),
            nimble: Nimble::default(),
            laya: Laya::default(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecisionBackend {
    Off,
    TypeSafe,
    Nimble,
    OpenAi,
    Laya,
    Model,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelChoice {
    Off,
    /// Says what it would pick.
    Observe,
    On,
}

words!(DecisionBackend, ModelChoice);

/// A model that automatic choice may pick.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelRoute {
    pub name: String,
    /// `PROVIDER/MODEL`.
    pub model: String,
    /// The work that it is for.
    pub description: String,
}

/// What a question is asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Lisp,
    Restart,
    Classify,
    Skills,
    Memories,
    Compaction,
    PlanCheck,
    AnswerCheck,
    TaskGuard,
    ModelChoice,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Uses {
    pub lisp: bool,
    pub restart: bool,
    pub classify: bool,
    pub skills: bool,
    pub memories: bool,
    pub compaction: bool,
    pub plan_check: bool,
    pub answer_check: bool,
    pub task_guard: bool,
}

impl Default for Uses {
    fn default() -> Self {
        Self {
            lisp: true,
            restart: true,
            classify: true,
            skills: true,
            memories: true,
            compaction: true,
            plan_check: true,
            answer_check: true,
            task_guard: true,
        }
    }
}

impl Decisions {
    /// The route that automatic choice has picked by this name, while that still holds.
    pub fn picked(&self, name: &str) -> Option<&ModelRoute> {
        self.routes.iter().find(|route| route.name == name && self.model_choice == ModelChoice::On)
    }

    pub fn is_on(&self, usage: Use) -> bool {
        let uses = &self.uses;
        self.backend != DecisionBackend::Off
            && match usage {
                Use::Lisp => uses.lisp,
                Use::Restart => uses.restart,
                Use::Classify => uses.classify,
                Use::Skills => uses.skills,
                Use::Memories => uses.memories,
                Use::Compaction => uses.compaction,
                Use::PlanCheck => uses.plan_check,
                Use::AnswerCheck => uses.answer_check,
                Use::TaskGuard => uses.task_guard,
                Use::ModelChoice => self.model_choice != ModelChoice::Off,
            }
    }
}

/// What is not set is the vendor's.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hosted {
    #[serde(deserialize_with = "values::guarded_url")]
    pub base_url: Option<String>,
    pub model: Option<String>,
    /// Empty means that there is no key.
    #[serde(deserialize_with = "values::variable_name")]
    pub api_key_env: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Nimble {
    /// The whole address.
    #[serde(deserialize_with = "values::guarded_url")]
    pub url: Option<String>,
    pub model: Option<String>,
    #[serde(deserialize_with = "values::variable_name")]
    pub api_key_env: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Laya {
    pub socket: Option<PathBuf>,
}
