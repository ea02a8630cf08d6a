//! What a conversation is made of. These values are stored for ever: add optional fields, never rename one.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Api, Model};

/// One entry of an agent's context.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Item {
    User {
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<Image>,
    },
    Assistant(Reply),
    ToolResult {
        call_id: String,
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<Image>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
}

impl Item {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into(), images: Vec::new() }
    }

    pub fn tool_result(call_id: impl Into<String>, text: impl Into<String>, is_error: bool) -> Self {
        Self::ToolResult { call_id: call_id.into(), text: text.into(), images: Vec::new(), is_error }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// Such as `image/png`.
    pub media_type: String,
    pub base64: String,
}

impl Image {
    pub(crate) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64)
    }
}

/// One answer of a model. `calls` decide whether the turn goes on, whatever `stop` says.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub provider: String,
    pub model: String,
    /// `None` for a reply that no provider finished.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api: Option<Api>,
    pub text: String,
    /// The reasoning, or its summary, as a person may read it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// Signatures, encrypted items and the like, which go back only to the model that made them.
    /// They may repeat `text`, so clear them when changing it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub native: Vec<Value>,
    pub usage: Usage,
    pub stop: Stop,
}

impl Reply {
    /// The text that had arrived when the user interrupted.
    pub fn partial(text: impl Into<String>) -> Self {
        Self { text: text.into(), stop: Stop::Interrupted, ..Self::default() }
    }

    pub(crate) fn is_from(&self, model: &Model) -> bool {
        self.api == Some(model.api) && self.provider == model.provider && self.model == model.name
    }
}

/// In a reply from [`crate::Client`], ids are never empty and never repeated.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them. Those of a call that the token limit cut short never parse.
    pub arguments: String,
}

impl ToolCall {
    /// The arguments as a JSON object, or why they are not one.
    pub fn parse_arguments(&self) -> serde_json::Result<Map<String, Value>> {
        serde_json::from_str(&self.arguments)
    }
}

/// Why a reply ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    #[default]
    Finished,
    /// Cut short by the token limit.
    Length,
    /// Refused by the model or stopped by the provider's filter.
    Refused,
    Interrupted,
    /// The provider broke off a long run of its own searches, and the model has more to say.
    Paused,
}

/// Token counts. `None` means that the provider did not say, which is not zero.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// The whole prompt, including `cached` and `cache_write`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cached: Option<u64>,
    /// Including reasoning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<u64>,
    /// What the provider says that it charged, in billionths of a US dollar.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nanodollars: Option<u64>,
}

/// Sums what is known: a count stays `None` only while no reply has reported it.
impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        let sum = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(u64::saturating_add);
        self.input = sum(self.input, other.input);
        self.cached = sum(self.cached, other.cached);
        self.output = sum(self.output, other.output);
        self.cache_write = sum(self.cache_write, other.cache_write);
        self.nanodollars = sum(self.nanodollars, other.nanodollars);
    }
}
