//! Stands for the models in a build without them.

use kioku_protocol::{Code, Error, Result};

use crate::{Local, Side};

pub enum Embedder {}

pub enum Reranker {}

pub fn check_support() -> Result<()> {
    Err(left_out())
}

impl Embedder {
    pub fn load(_: &Local) -> Result<Self> {
        Err(left_out())
    }

    pub fn embed(&self, _: Side, _: &[String]) -> Result<Vec<Vec<f32>>> {
        match *self {}
    }
}

impl Reranker {
    pub fn load(_: &Local) -> Result<Self> {
        Err(left_out())
    }

    pub fn score(&self, _: &str, _: &[String]) -> Result<Vec<f32>> {
        match *self {}
    }
}

fn left_out() -> Error {
    Error::new(Code::Config, "this kioku was built without the `local-models` feature")
        .hint("Build it with the default features, or use a provider's embeddings with `--model PROVIDER/MODEL`.")
}
