//! A model on this machine: a downloaded one, or any in a folder of the user's.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use kioku_protocol::{Code, Error, Result};

use crate::catalog::{CONFIG, Job, Published, TOKENIZER, WEIGHTS};

/// Some models embed a question otherwise than its answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Query,
    Passage,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Local {
    pub folder: PathBuf,
    /// Changes when the weights do.
    pub identity: String,
    /// How near a text must be to a query to be surely about it, where that is known.
    pub relevant_cosine: Option<f64>,
}

/// Whether a setting names a folder rather than a model.
pub fn is_folder(setting: &str) -> bool {
    setting.starts_with(['/', '.'])
}

/// Whether it is `PROVIDER/MODEL`.
pub fn is_remote(setting: &str) -> bool {
    setting.contains('/') && !is_folder(setting)
}

impl Local {
    /// `setting` is the name of a published model, or the full path of a folder. Reads none of the files.
    pub fn locate(setting: &str, job: Job, cache_dir: &Path) -> Result<Self> {
        if is_folder(setting) {
            return Self::in_folder(Path::new(setting));
        }
        let model = Published::find(setting, job)?;
        if model.missing_bytes(cache_dir) > 0 {
            return Err(Error::new(Code::Config, format!("the model {} is not downloaded", model.name))
                .hint("Run `kioku memory embeddings enable` to fetch it."));
        }
        Ok(Self {
            folder: model.folder(cache_dir),
            identity: model.name.into(),
            relevant_cosine: model.relevant_cosine,
        })
    }

    fn in_folder(folder: &Path) -> Result<Self> {
        let hint = format!("Give the full path of a folder with a BERT model's {CONFIG}, {TOKENIZER} and {WEIGHTS}.");
        let find = |name| {
            let found = folder.join(name).metadata().ok().filter(|file| file.is_file() && folder.is_absolute());
            found.ok_or_else(|| Error::new(Code::Config, format!("{} has no {name}", folder.display())).hint(&hint))
        };
        let weights = find(CONFIG).and(find(TOKENIZER)).and(find(WEIGHTS))?;
        let identity = format!("{} {} {}", folder.display(), weights.len(), weights.mtime());
        Ok(Self { folder: folder.to_owned(), identity, relevant_cosine: None })
    }
}
