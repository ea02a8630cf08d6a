//! The models that kioku knows by name. Each is pinned to a commit of its publisher's, and each file to its hash.

use std::path::{Path, PathBuf};

use kioku_protocol::{Code, Error, Result};

pub const DEFAULT_EMBEDDER: &str = "e5-small-v2";
pub const DEFAULT_RERANKER: &str = "ms-marco-MiniLM-L6-v2";

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Embed,
    Rerank,
}

#[derive(Debug)]
pub struct Published {
    pub name: &'static str,
    pub(crate) publisher: &'static str,
    pub(crate) commit: &'static str,
    pub(crate) job: Job,
    pub(crate) relevant_cosine: Option<f64>,
    pub(crate) files: [Pinned; 3],
}

#[derive(Debug)]
pub(crate) struct Pinned {
    pub name: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

const fn pinned(name: &'static str, bytes: u64, sha256: &'static str) -> Pinned {
    Pinned { name, bytes, sha256 }
}

const ALL: &[Published] = &[
    Published {
        name: DEFAULT_EMBEDDER,
        publisher: "intfloat",
        commit: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
        job: Job::Embed,
        relevant_cosine: Some(0.85),
        files: [
            pinned(CONFIG, 615, "5dfb0363cd0243be179c03bcaafd1542d0fbb95e8cbcf575fff3e229342adc2f"),
            pinned(TOKENIZER, 711_396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
            pinned(WEIGHTS, 133_466_304, "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1"),
        ],
    },
    Published {
        name: "paraphrase-multilingual-MiniLM-L12-v2",
        publisher: "sentence-transformers",
        commit: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        job: Job::Embed,
        relevant_cosine: Some(0.6),
        files: [
            pinned(CONFIG, 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
            pinned(TOKENIZER, 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
            pinned(WEIGHTS, 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
        ],
    },
    Published {
        name: DEFAULT_RERANKER,
        publisher: "cross-encoder",
        commit: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        job: Job::Rerank,
        relevant_cosine: None,
        files: [
            pinned(CONFIG, 794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"),
            pinned(TOKENIZER, 711_396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
            pinned(WEIGHTS, 90_870_598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
        ],
    },
];

impl Published {
    pub fn find(name: &str, job: Job) -> Result<&'static Self> {
        let fitting = || ALL.iter().filter(|model| model.job == job);
        fitting().find(|model| model.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let (noun, others) = match job {
                Job::Embed => ("embedding model", "a folder such as ./model, or PROVIDER/MODEL"),
                Job::Rerank => ("reranker", "or a folder such as ./model"),
            };
            let names: String = fitting().map(|model| format!("{}, ", model.name)).collect();
            Error::new(Code::Config, format!("unknown {noun} {name:?}")).hint(format!("Name {names}{others}."))
        })
    }

    pub fn folder(&self, cache_dir: &Path) -> PathBuf {
        cache_dir.join("models").join(self.name)
    }

    /// How much is still to be downloaded.
    pub fn missing_bytes(&self, cache_dir: &Path) -> u64 {
        self.files.iter().filter(|file| !file.is_in(&self.folder(cache_dir))).map(|file| file.bytes).sum()
    }
}

impl Pinned {
    /// The size is enough, since a file gets its name only after its hash was checked.
    pub fn is_in(&self, folder: &Path) -> bool {
        folder.join(self.name).metadata().is_ok_and(|file| file.len() == self.bytes)
    }
}
