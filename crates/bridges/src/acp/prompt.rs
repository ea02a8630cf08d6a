//! One prompt: the human's message, and all the work that it causes.

use std::path::PathBuf;

use agent_client_protocol::v1::schema::{
    ContentBlock, EmbeddedResourceResource, PromptRequest, PromptResponse, SessionId, StopReason,
};
use kioku_client::attachment::{self, MAX_IMAGE_BYTES};
use kioku_protocol::event::EventKind;
use kioku_protocol::journal::ListQuestions;
use kioku_protocol::text::{fenced, one_line, size};
use kioku_protocol::turn::{Exec, Target, TurnOptions};
use kioku_protocol::world::{Attachment, Image};
use kioku_protocol::{Code, Error, Result};

use super::permission::Permissions;
use super::session::agent_of;
use super::updates::Updates;
use super::{Bridge, Editor};
use crate::abortable::Abortable;
use crate::connect;

const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

impl Bridge {
    pub(super) fn note_prompt(&self, session: &SessionId) -> Result<Abortable> {
        let mut prompts = self.prompts.lock();
        if prompts.contains_key(session) {
            return Err(Error::new(Code::Busy, "a prompt is under way in this conversation")
                .hint("Wait for it to end, or cancel it."));
        }
        Ok(prompts.entry(session.clone()).or_default().clone())
    }

    pub(super) fn prompt(
        &self,
        request: PromptRequest,
        editor: Editor,
        abortable: Abortable,
    ) -> Result<PromptResponse> {
        let session = request.session_id.clone();
        let worked = self.work(request, editor, &abortable);
        self.prompts.lock().remove(&session);
        match worked {
            _ if abortable.is_aborted() => Ok(StopReason::Cancelled),
            Ok(()) => Ok(StopReason::EndTurn),
            Err(error) if error.code == Code::Cancelled => Ok(StopReason::Cancelled),
            Err(error) => Err(error),
        }
        .map(PromptResponse::new)
    }

    fn work(&self, request: PromptRequest, editor: Editor, abortable: &Abortable) -> Result<()> {
        let (text, own_lines, attachments) = message(request.prompt)?;
        let (client, mut side) = (connect(&self.launcher)?, connect(&self.launcher)?);
        let agent = agent_of(&mut side, &request.session_id)?;
        let target = Target::Named(agent.channel_id.to_string());
        // A turn from before the editor was restarted may still wait for an answer.
        let mut waiting = side.call(&ListQuestions {})?;
        waiting.retain(|question| question.channel_id == agent.channel_id);

        let mut permissions = Permissions::new(client.requests(), abortable.clone());
        let mut updates = Updates::new(editor, request.session_id, agent, side);
        waiting.iter().for_each(|question| permissions.ask(question, &mut updates));
        let exec = Exec { text, own_lines, attachments, target, options: TurnOptions::default() };
        let mut has_posted = false;
        let executed = abortable.call(client, &exec, |event| match &event.kind {
            // The editor shows its own prompt.
            EventKind::Message { message } if !has_posted && event.source.cause == Some(message.id) => {
                has_posted = true
            }
            EventKind::Question { question } => permissions.ask(question, &mut updates),
            EventKind::QuestionClosed { question } => permissions.withdraw(question),
            _ => updates.show(&event),
        })?;
        updates.mode();
        match executed.end.error {
            Some(error) if error.code.needs_person() => updates.say(&error.to_string()),
            Some(error) => return Err(error),
            None => {}
        }
        Ok(())
    }
}

/// Embedded files follow the words, in fences, where an `@name` mentions nobody. Also gives the words' lines.
fn message(blocks: Vec<ContentBlock>) -> Result<(String, Option<u32>, Vec<Attachment>)> {
    let (mut words, mut embedded, mut attachments) = (String::new(), String::new(), Vec::new());
    let mut after_words = false;
    for block in blocks {
        let is_words = matches!(block, ContentBlock::Text(_));
        match block {
            ContentBlock::Text(block) if after_words => words += &format!("\n{}", block.text),
            ContentBlock::Text(block) => words += &block.text,
            ContentBlock::Image(block) => attachments.push(image(block.mime_type, block.data)?),
            ContentBlock::ResourceLink(link) => {
                words += &format!("`{}`", place(&link.uri));
                attachments.extend(local(&link.uri).and_then(|path| attachment::file(&path, &path).ok()));
            }
            ContentBlock::Resource(block) => match block.resource {
                EmbeddedResourceResource::TextResourceContents(file) => {
                    words += &format!("`{}`", place(&file.uri));
                    embedded += &format!("\n\n`{}`:\n{}", place(&file.uri), fenced(&file.text));
                }
                EmbeddedResourceResource::BlobResourceContents(file) => {
                    attachments.push(image(file.mime_type.unwrap_or_default(), file.blob)?);
                }
                _ => return Err(unsupported()),
            },
            _ => return Err(unsupported()),
        }
        after_words = is_words;
    }
    let own_lines = (!embedded.is_empty()).then(|| words.lines().count() as u32);
    Ok((words + &embedded, own_lines, attachments))
}

fn local(uri: &str) -> Option<PathBuf> {
    url::Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

/// A file by its path, with any lines that the editor chose.
fn place(uri: &str) -> String {
    let lines = uri.find('#').map_or("", |at| &uri[at..]);
    one_line(&local(uri).map_or_else(|| uri.into(), |path| format!("{}{lines}", path.display())), 4096)
}

fn image(media_type: String, base64: String) -> Result<Attachment> {
    if !IMAGE_TYPES.contains(&media_type.as_str()) {
        return Err(unsupported());
    }
    if base64.len() / 4 * 3 > MAX_IMAGE_BYTES + 2 {
        let message = format!("the image is larger than {}", size(MAX_IMAGE_BYTES as u64));
        return Err(Error::new(Code::LimitExceeded, message).hint("Nothing was sent. Attach a smaller one."));
    }
    Ok(Attachment { path: "pasted image".into(), image: Some(Image { media_type, base64 }) })
}

fn unsupported() -> Error {
    Error::new(Code::Usage, "a prompt can hold only text, links to files, and PNG, JPEG, GIF or WebP images")
        .hint("Nothing was sent. Name any other file by its path.")
}
