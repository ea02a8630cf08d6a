//! A tool's result: whole for Lisp and the journal, short for a model.

use base64::prelude::{BASE64_STANDARD, Engine};
use kioku_journal::{Outcome, Receipt, query};
use kioku_protocol::journal::OpState;
use kioku_protocol::text::one_line;
use kioku_protocol::world::Image;
use kioku_protocol::{OpId, Result};
use kioku_workspace::{MAX_IMAGE_BYTES, image_type};
use serde_json::{Value, json};

use crate::output::FIELD_BUDGET;
use crate::{Call, Output, Via, ends};

const IMAGE_SECTIONS: [&str; 4] = ["image", "image2", "image3", "image4"];

pub struct Reply {
    result: Value,
    text: String,
    images: Vec<Image>,
}

impl Reply {
    pub fn new(result: Value, op: &OpId) -> Self {
        let (mut parts, mut images) = (Vec::new(), Vec::new());
        for block in result["content"].as_array().into_iter().flatten() {
            let inner = block.get("resource").unwrap_or(block);
            let data = inner["data"].as_str().or(inner["blob"].as_str());
            let image = data.and_then(image).zip(IMAGE_SECTIONS.get(images.len()));
            parts.push(match (inner["text"].as_str(), image) {
                (Some(text), _) => text.to_owned(),
                (None, Some((image, section))) => {
                    images.push(image);
                    format!("[An image: `result` with op {op} and section {section} shows it.]")
                }
                (None, None) => {
                    let facts = [&block["type"], &inner["mimeType"], &inner["name"], &inner["uri"]];
                    let facts = facts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ");
                    format!("[{}{}]", one_line(&facts, 500), if data.is_some() { ", not shown" } else { "" })
                }
            });
        }
        if let Some(structured) = result.get("structuredContent").filter(|_| parts.is_empty()) {
            parts.push(structured.to_string());
        }
        Self { text: parts.join("\n"), images, result }
    }

    pub fn outcome(&self) -> Outcome {
        let state = if self.result["isError"] == true { OpState::Failed } else { OpState::Succeeded };
        let images = IMAGE_SECTIONS.into_iter().zip(self.images.iter().map(|image| image.base64.clone()));
        Outcome {
            output: [("output", self.text.clone())].into_iter().chain(images).collect(),
            ..Outcome::new(state, json!({}))
        }
    }

    pub fn present(mut self, call: &Call, receipt: Receipt) -> Output {
        let mut report = json!(receipt);
        if call.via != Via::Tool {
            report["output"] = self.text.into();
            for (ours, theirs) in [("content", "content"), ("structured", "structuredContent")] {
                report[ours] = self.result.get_mut(theirs).map(Value::take).unwrap_or_default();
            }
            return Output::Json(report);
        }
        let advice = |offset, _| format!("`result` with this op and offset {offset} pages them");
        report["output"] = ends(&self.text, FIELD_BUDGET, advice).into();
        match self.images.into_iter().next().filter(|_| receipt.state == OpState::Succeeded) {
            Some(image) => Output::Image { caption: report.to_string(), image },
            None => Output::Json(report),
        }
    }
}

/// By its bytes, not by the server's word: a provider refuses every request that holds a wrong one.
fn image(base64: &str) -> Option<Image> {
    let bytes = BASE64_STANDARD.decode(base64).ok().filter(|bytes| bytes.len() as u64 <= MAX_IMAGE_BYTES)?;
    Some(Image { media_type: image_type(&bytes)?.into(), base64: base64.into() })
}

/// The image that a call saved as `section`, for a model to see.
pub fn saved_image(call: &Call, op: &OpId, section: Option<&str>) -> Result<Option<Output>> {
    let Some(section) = section.filter(|it| call.via == Via::Tool && IMAGE_SECTIONS.contains(it)) else {
        return Ok(None);
    };
    let saved = call.services.store.read(|db| query::output(db, op, section))?;
    Ok(saved
        .as_deref()
        .and_then(image)
        .map(|image| Output::Image { caption: format!("The {section} of {op}."), image }))
}
