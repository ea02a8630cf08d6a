//! Loads a model from its folder, and runs it.

use std::io::ErrorKind;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use kioku_protocol::{Code, Error, Result};
use serde_json::Value;
use tokenizers::{EncodeInput, Encoding, Tokenizer, TruncationParams};

use crate::bert::{Bert, Config, Dense};
use crate::catalog::{CONFIG, TOKENIZER, WEIGHTS};
use crate::{Local, Side};

const MOST_TOKENS: usize = 256;
/// Enough for fast matrix products, and few enough to stay in the processor's cache.
const TOKENS_PER_PASS: usize = 512;

/// The size of the vocabulary that English BERT models share.
const ENGLISH_VOCABULARY: usize = 30_522;

type Fallible<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub fn check_support() -> Result<()> {
    Ok(())
}

pub struct Embedder {
    encoder: Encoder,
    query_prompt: String,
    passage_prompt: String,
    pools_first_token: bool,
}

impl Embedder {
    pub fn load(model: &Local) -> Result<Self> {
        Self::from_folder(&model.folder).map_err(|cause| unusable(model, "an embedding model", cause))
    }

    fn from_folder(folder: &Path) -> Fallible<Self> {
        let prompts = read_json(folder, "config_sentence_transformers.json")?["prompts"].take();
        // The E5 family needs its prompts, but declares none.
        let is_e5 = folder.to_string_lossy().split(['/', '-', '_']).any(|word| word == "e5");
        let prompt = |names: &[&str], of_e5| {
            let declared = names.iter().find_map(|name| prompts[name].as_str().filter(|text| !text.is_empty()));
            declared.unwrap_or(if is_e5 { of_e5 } else { "" }).to_owned()
        };
        Ok(Self {
            query_prompt: prompt(&["query"], "query: "),
            passage_prompt: prompt(&["passage", "document"], "passage: "),
            pools_first_token: read_json(folder, "1_Pooling/config.json")?["pooling_mode_cls_token"] == true,
            encoder: Encoder::load(folder)?.0,
        })
    }

    /// One vector for each text, which is empty if the model cannot read that text.
    pub fn embed(&self, side: Side, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let prompt = if side == Side::Query { &self.query_prompt } else { &self.passage_prompt };
        let pool = |tokens: Tensor| if self.pools_first_token { tokens.get(0) } else { tokens.mean(0) }?.to_vec1();
        let vectors = self.encoder.run(texts.iter().map(|text| format!("{prompt}{text}").into()), pool)?;
        let if_read = |(text, vector): (&String, _)| if self.encoder.can_read(text) { vector } else { Vec::new() };
        Ok(texts.iter().zip(vectors).map(if_read).collect())
    }
}

/// Reads a query and a text together, which is slower than comparing their vectors, and finer.
pub struct Reranker {
    encoder: Encoder,
    pooler: Dense,
    classifier: Dense,
}

impl Reranker {
    pub fn load(model: &Local) -> Result<Self> {
        Self::from_folder(&model.folder).map_err(|cause| unusable(model, "a reranker", cause))
    }

    fn from_folder(folder: &Path) -> Fallible<Self> {
        let (encoder, weights) = Encoder::load(folder)?;
        let classifier = Dense::load(&weights.root().pp("classifier"), encoder.width, 1)?;
        Ok(Self {
            pooler: Dense::load(&weights.pp("pooler.dense"), encoder.width, encoder.width)?,
            classifier,
            encoder,
        })
    }

    /// For each text, the log-odds that it answers the query.
    pub fn score(&self, query: &str, texts: &[String]) -> Result<Vec<f32>> {
        if !self.encoder.can_read(query) {
            return Ok(vec![f32::NEG_INFINITY; texts.len()]);
        }
        self.encoder.run(texts.iter().map(|text| (query, text.as_str()).into()), |tokens| {
            let pooled = self.pooler.apply_then(&tokens.narrow(0, 0, 1)?, f32::tanh)?;
            self.classifier.apply(&pooled)?.sum_all()?.to_scalar()
        })
    }
}

struct Encoder {
    tokenizer: Tokenizer,
    bert: Bert,
    width: usize,
    is_english_only: bool,
}

impl Encoder {
    /// Also returns the weights, for what lies on top of the encoder.
    fn load(folder: &Path) -> Fallible<(Self, VarBuilder<'static>)> {
        let config = read_json(folder, CONFIG)?;
        if config["model_type"] != "bert" {
            return Err(format!("its model_type is {}, and kioku runs only \"bert\"", config["model_type"]).into());
        }
        let config: Config = serde_json::from_value(config).map_err(|cause| format!("{CONFIG}: {cause}"))?;
        let tokenizer = read_text(folder, TOKENIZER)?.parse::<Tokenizer>();
        let mut tokenizer = tokenizer.map_err(|cause| format!("{TOKENIZER}: {cause}"))?;
        let truncation = TruncationParams { max_length: MOST_TOKENS, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation))?;
        let weights =
            VarBuilder::from_buffered_safetensors(std::fs::read(folder.join(WEIGHTS))?, DType::F32, &Device::Cpu);
        let mut weights = weights.map_err(|cause| format!("{WEIGHTS}: {cause}"))?;
        if weights.contains_tensor("bert.embeddings.word_embeddings.weight") {
            weights = weights.pp("bert");
        }
        let is_english_only = config.vocab_size == ENGLISH_VOCABULARY;
        Ok((
            Self { tokenizer, bert: Bert::load(&weights, &config)?, width: config.hidden_size, is_english_only },
            weights,
        ))
    }

    /// To an English model, a text in another script is near to everything.
    fn can_read(&self, text: &str) -> bool {
        let letters = || text.chars().filter(|c| c.is_alphabetic());
        !self.is_english_only || 2 * letters().filter(char::is_ascii).count() >= letters().count()
    }

    /// `finish` gets the rows of one input's tokens.
    fn run<'a, T>(
        &self,
        inputs: impl Iterator<Item = EncodeInput<'a>>,
        finish: impl Fn(Tensor) -> candle_core::Result<T>,
    ) -> Result<Vec<T>> {
        let all = || -> Fallible<Vec<T>> {
            let texts: Vec<_> = inputs.map(|input| self.tokenizer.encode_fast(input, true)).collect::<Fallible<_>>()?;
            let mut results = Vec::new();
            while results.len() < texts.len() {
                let pass = next_pass(&texts[results.len()..]);
                let (tokens, mut start) = (self.bert.encode(pass)?, 0);
                for text in pass {
                    results.push(finish(tokens.narrow(0, start, text.len())?)?);
                    start += text.len();
                }
            }
            Ok(results)
        };
        all().map_err(|cause| Error::new(Code::Config, format!("the local model failed: {cause}")))
    }
}

fn next_pass(texts: &[Encoding]) -> &[Encoding] {
    let mut tokens = 0;
    let last = texts.iter().position(|text| {
        tokens += text.len();
        tokens >= TOKENS_PER_PASS
    });
    &texts[..last.map_or(texts.len(), |last| last + 1)]
}

fn read_text(folder: &Path, name: &str) -> std::io::Result<String> {
    Ok(std::fs::read_to_string(folder.join(name))?.trim_start_matches('\u{feff}').into())
}

/// Null if there is no such file.
fn read_json(folder: &Path, name: &str) -> Fallible<Value> {
    match read_text(folder, name) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Value::Null),
        text => {
            text.and_then(|text| Ok(serde_json::from_str(&text)?)).map_err(|cause| format!("{name}: {cause}").into())
        }
    }
}

fn unusable(model: &Local, wanted: &str, cause: impl std::fmt::Display) -> Error {
    // Candle adds a backtrace when RUST_BACKTRACE is set.
    let cause = cause.to_string().lines().next().unwrap_or_default().to_owned();
    Error::new(Code::Config, format!("{} is not usable as {wanted}: {cause}", model.folder.display()))
        .hint("Name another model. If kioku downloaded this one, delete the folder to fetch it again.")
}
