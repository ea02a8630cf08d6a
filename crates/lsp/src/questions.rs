//! What a server can be asked.

use std::path::Path;
use std::time::Instant;

use kioku_code::Position;
use serde_json::{Value, json};
use tokio::sync::MutexGuard;

use crate::documents::Documents;
use crate::server::Server;
use crate::{Completion, Diagnostic, Failure, Hover, Location, Result, diagnostics, results, wire};

/// The file that a question is about.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    /// The workspace's version, if it is known. While it stays the same, no file is looked for.
    pub tree: Option<u64>,
    /// When the caller will give up. A busy server is waited for during half the time until then.
    pub deadline: Instant,
}

pub struct Reply<T> {
    pub found: T,
    /// Why it may not be the whole truth.
    pub doubt: Option<&'static str>,
}

impl<T> Reply<T> {
    fn map<U>(self, read: impl FnOnce(T) -> (U, bool), otherwise: &'static str) -> Reply<U> {
        let (found, whole) = read(self.found);
        Reply { found, doubt: self.doubt.or((!whole).then_some(otherwise)) }
    }
}

impl Server {
    /// `kind` is `definition`, `references` or `implementation`.
    pub async fn locations(&self, kind: &str, asked: Asked<'_>, at: Position) -> Result<Reply<Vec<Location>>> {
        Ok(self.ask(kind, asked, at).await?.map(|result| results::locations(&result), "some places are in no file"))
    }

    pub async fn hover(&self, asked: Asked<'_>, at: Position) -> Result<Reply<Hover>> {
        let Reply { found, doubt } = self.ask("hover", asked, at).await?;
        Ok(Reply { found: results::hover(&found), doubt })
    }

    /// `typed` is the part of a name just before the position.
    pub async fn completion(&self, asked: Asked<'_>, at: Position, typed: &str) -> Result<Reply<Vec<Completion>>> {
        let reply = self.ask("completion", asked, at).await?;
        Ok(reply.map(|result| results::completions(&result, typed), "a longer prefix may bring other completions"))
    }

    pub async fn diagnostics(&self, asked: Asked<'_>) -> Result<Reply<Vec<Diagnostic>>> {
        self.check(&mut *self.prepare(asked).await?, asked).await
    }

    /// The diagnostics that the file did not have when its text was `before`.
    pub async fn new_diagnostics(&self, asked: Asked<'_>, before: Option<&str>) -> Result<Reply<Vec<Diagnostic>>> {
        let mut documents = self.prepare(asked).await?;
        let known = documents.get(asked.path).and_then(|document| document.checked.clone());
        let old = match (before, known) {
            (None, _) => Vec::new(),
            (Some(before), Some((text, known))) if *text == *before => known,
            (Some(text), _) => self.check(&mut documents, Asked { text, ..asked }).await?.found,
        };
        let Reply { found, doubt } = self.check(&mut documents, asked).await?;
        Ok(Reply { found: diagnostics::added(&old, found), doubt })
    }

    async fn ask(&self, kind: &str, asked: Asked<'_>, at: Position) -> Result<Reply<Value>> {
        let provider = format!("{kind}Provider");
        let offered = self.connection.until(|heard| Some(heard.capabilities.as_ref()?[&provider].clone())).await?;
        if offered.is_null() || offered == false {
            return Err(Failure::Unsupported(format!("does not offer `{kind}`")));
        }
        let mut documents = self.prepare(asked).await?;
        let Reply { doubt, .. } = self.show(&mut documents, asked).await?;
        let mut params = json!({"textDocument": {"uri": wire::uri(asked.path)}, "position": at});
        if kind == "references" {
            params["context"] = json!({"includeDeclaration": true});
        }
        Ok(Reply { found: self.connection.request(&format!("textDocument/{kind}"), params).await?, doubt })
    }

    async fn check(&self, documents: &mut Documents, asked: Asked<'_>) -> Result<Reply<Vec<Diagnostic>>> {
        let shown = self.show(documents, asked).await?;
        let collected = diagnostics::collect(&self.connection, asked.path, shown.found).await?;
        let reply = shown.map(|_| collected, "the server does not say which version of the file it checked");
        if let Some(document) = documents.get(asked.path) {
            document.checked = Some((asked.text.into(), reply.found.clone()));
        }
        Ok(reply)
    }

    async fn prepare(&self, asked: Asked<'_>) -> Result<MutexGuard<'_, Documents>> {
        self.connection.until(|heard| heard.capabilities.is_some().then_some(())).await?;
        let mut documents = self.documents.lock().await;
        documents.refresh(&self.connection, &self.definition, asked).await;
        Ok(documents)
    }

    /// Gives the server the text, and time to finish loading. Finds the text's version.
    async fn show(&self, documents: &mut Documents, asked: Asked<'_>) -> Result<Reply<u64>> {
        let version = documents.show(&self.connection, &self.definition, asked.path, asked.text);
        let patience = asked.deadline.saturating_duration_since(Instant::now()) / 2;
        let calm = self.connection.until(|heard| (!heard.is_busy()).then_some(()));
        let doubt = match tokio::time::timeout(patience, calm).await {
            Ok(calm) => calm.map(|()| (!documents.complete).then_some("not every file can be watched for changes"))?,
            Err(_) => Some("the server is still loading the project"),
        };
        Ok(Reply { found: version, doubt })
    }
}
