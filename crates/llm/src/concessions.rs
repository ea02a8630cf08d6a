//! What a request gives up for one server. Most of it is learned from a refusal and kept for the transcript.

use crate::failure::Failure;
use crate::{ErrorKind, Item, Model};

/// Body fields that only improve a request, with the words in which servers refuse them.
const OPTIONAL_FIELDS: &[(&str, &[&str])] = &[
    ("stream_options", &["stream_options"]),
    ("prompt_cache_key", &["prompt_cache_key"]),
    ("include", &["encrypted content is not supported", "\"include\"", "'include'"]),
];
const BAD_REASONING: &[&str] = &["invalid_encrypted_content", "signature", "of type 'reasoning'", "item with id"];
const BAD_SEARCH: &[&str] = &["server_tool_use", "web_search_tool_result", "web_search_call", "cannot be modified"];
const STRICT_TEMPLATE: &[&str] = &["must alternate", "length of 9", "length 9", "after role 'tool'"];
const SCHEMA_FIELDS: &[&str] = &["response_format", "json_schema", "text.format", "output_config", "output format"];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Concessions {
    /// Roles alternate and call ids are nine letters or digits, as the templates of Mistral and Gemma demand.
    pub strict: bool,
    /// Replies before this item go without their native parts.
    pub native_from: usize,
    /// Images before this item become notes.
    pub images_from: usize,
    pub schema_in_prompt: bool,
    pub omitted_fields: Vec<&'static str>,
}

impl Concessions {
    pub fn known_for(model: &Model) -> Self {
        let label = format!("{} {}", model.provider, model.name).to_lowercase();
        let families = ["mistral", "mixtral", "ministral", "magistral", "codestral", "devstral", "pixtral"];
        let strict = model.is_hosted_at("mistral.ai") || families.iter().any(|family| label.contains(family));
        Self { strict, images_from: if model.vision { 0 } else { usize::MAX }, ..Self::default() }
    }

    /// Gives up what the failure complains of, and says what that was. Each concession is made at most once.
    pub fn concede(&mut self, failure: &Failure, model: &Model, items: &[Item], has_schema: bool) -> Option<String> {
        // Local servers report a template's complaint as 500, and OpenRouter a missing ability as 404.
        let about_the_request = matches!(failure.status, Some(400 | 404 | 415 | 422 | 500));
        if !about_the_request || matches!(failure.kind, ErrorKind::Overflow | ErrorKind::Quota | ErrorKind::Auth) {
            return None;
        }
        let has_native = |item: &Item| matches!(item, Item::Assistant(r) if r.is_from(model) && !r.native.is_empty());
        for (words, parts) in [(BAD_REASONING, "reasoning"), (BAD_SEARCH, "searches")] {
            if failure.mentions(words) && items.iter().skip(self.native_from).any(has_native) {
                self.native_from = items.len();
                return Some(format!("without the earlier {parts}"));
            }
        }
        if failure.mentions(&["image", "multimodal"]) && items.iter().skip(self.images_from).any(has_images) {
            self.images_from = items.len();
            return Some("without the images".into());
        }
        if failure.mentions(STRICT_TEMPLATE) && !self.strict {
            self.strict = true;
            return Some("with alternating roles and short call ids".into());
        }
        if failure.mentions(SCHEMA_FIELDS) && has_schema && !self.schema_in_prompt {
            self.schema_in_prompt = true;
            return Some("with the schema in the prompt".into());
        }
        None
    }

    /// Gives up an optional field that the refused request carried and the failure names.
    pub fn omit_field(&mut self, failure: &Failure, sent: impl Fn(&str) -> bool) -> Option<String> {
        let refused = matches!(failure.status, Some(400 | 422)) && failure.kind == ErrorKind::Rejected;
        let (field, _) = OPTIONAL_FIELDS.iter().find(|(field, words)| {
            refused && !self.omitted_fields.contains(field) && sent(field) && failure.mentions(words)
        })?;
        self.omitted_fields.push(field);
        Some(format!("without `{field}`"))
    }
}

fn has_images(item: &Item) -> bool {
    matches!(item, Item::User { images, .. } | Item::ToolResult { images, .. } if !images.is_empty())
}
