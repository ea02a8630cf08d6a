//! A BERT encoder for the CPU. Texts are laid end to end rather than padded, so no work goes into padding.

use candle_core::{CpuStorage, InplaceOp2, Layout, Result, Tensor, bail};
use candle_nn::VarBuilder;
use serde::Deserialize;
use tokenizers::Encoding;

/// What is needed of a model's `config.json`.
#[derive(Deserialize)]
pub(crate) struct Config {
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub max_position_embeddings: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    intermediate_size: usize,
    type_vocab_size: usize,
    hidden_act: String,
    layer_norm_eps: f64,
}

pub(crate) struct Bert {
    words: Tensor,
    positions: Tensor,
    segments: Tensor,
    norm: Norm,
    layers: Vec<Layer>,
    heads: usize,
}

impl Bert {
    pub fn load(weights: &VarBuilder<'_>, config: &Config) -> Result<Self> {
        let (width, heads) = (config.hidden_size, config.num_attention_heads);
        if config.hidden_act != "gelu" || heads == 0 || !width.is_multiple_of(heads) {
            bail!("its activation or its attention heads are not those of a plain BERT");
        }
        let table = |name, rows| weights.get((rows, width), &format!("embeddings.{name}_embeddings.weight"));
        let layer = |number| Layer::load(&weights.pp(format!("encoder.layer.{number}")), config);
        Ok(Self {
            words: table("word", config.vocab_size)?,
            positions: table("position", config.max_position_embeddings)?,
            segments: table("token_type", config.type_vocab_size)?,
            norm: Norm::load(&weights.pp("embeddings"), config)?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            heads,
        })
    }

    /// A row for each token of each text, in order.
    pub fn encode(&self, texts: &[Encoding]) -> Result<Tensor> {
        let look_up = |table: &Tensor, rows: fn(&Encoding) -> Vec<u32>| {
            table.index_select(&Tensor::from_iter(texts.iter().flat_map(rows), table.device())?, 0)
        };
        let words = look_up(&self.words, |text| text.get_ids().to_vec())?;
        let positions = look_up(&self.positions, |text| (0..text.len() as u32).collect())?;
        let segments = look_up(&self.segments, |text| text.get_type_ids().to_vec())?;
        let input = self.norm.of_sum(&(words + positions)?, &segments)?;
        self.layers.iter().try_fold(input, |states, layer| layer.apply(&states, texts, self.heads))
    }
}

struct Layer {
    query: Dense,
    key: Dense,
    value: Dense,
    merge: Dense,
    merged_norm: Norm,
    widen: Dense,
    narrow: Dense,
    output_norm: Norm,
}

impl Layer {
    fn load(weights: &VarBuilder<'_>, config: &Config) -> Result<Self> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let square = |name| Dense::load(&weights.pp(name), width, width);
        Ok(Self {
            query: square("attention.self.query")?,
            key: square("attention.self.key")?,
            value: square("attention.self.value")?,
            merge: square("attention.output.dense")?,
            merged_norm: Norm::load(&weights.pp("attention.output"), config)?,
            widen: Dense::load(&weights.pp("intermediate.dense"), width, wide)?,
            narrow: Dense::load(&weights.pp("output.dense"), wide, width)?,
            output_norm: Norm::load(&weights.pp("output"), config)?,
        })
    }

    fn apply(&self, states: &Tensor, texts: &[Encoding], heads: usize) -> Result<Tensor> {
        let states = self.merged_norm.of_sum(&self.merge.apply(&self.attend(states, texts, heads)?)?, states)?;
        self.output_norm.of_sum(&self.narrow.apply(&self.widen.apply_then(&states, gelu)?)?, &states)
    }

    fn attend(&self, states: &Tensor, texts: &[Encoding], heads: usize) -> Result<Tensor> {
        let head_width = states.dim(1)? / heads;
        let scale = (head_width as f32).sqrt().recip();
        let queries = self.query.apply_then(states, |value| value * scale)?;
        let (keys, values) = (self.key.apply(states)?, self.value.apply(states)?);
        let (mut start, mut attended) = (0, Vec::new());
        for length in texts.iter().map(Encoding::len) {
            let by_head = |all: &Tensor| {
                all.narrow(0, start, length)?.reshape((length, heads, head_width))?.transpose(0, 1)?.contiguous()
            };
            let attention = candle_nn::ops::softmax_last_dim(&by_head(&queries)?.matmul(&by_head(&keys)?.t()?)?)?;
            attended.push(attention.matmul(&by_head(&values)?)?.transpose(0, 1)?.reshape((length, ()))?);
            start += length;
        }
        Tensor::cat(&attended, 0)
    }
}

pub(crate) struct Dense {
    weight: Tensor,
    bias: Tensor,
}

impl Dense {
    pub fn load(weights: &VarBuilder<'_>, inputs: usize, outputs: usize) -> Result<Self> {
        Ok(Self { weight: weights.get((outputs, inputs), "weight")?.t()?, bias: weights.get(outputs, "bias")? })
    }

    pub fn apply(&self, rows: &Tensor) -> Result<Tensor> {
        self.apply_then(rows, |value| value)
    }

    pub fn apply_then(&self, rows: &Tensor, activation: impl Fn(f32) -> f32) -> Result<Tensor> {
        let product = rows.matmul(&self.weight)?;
        product.inplace_op2(&self.bias, &AddBiasThen(activation))?;
        Ok(product)
    }
}

/// One pass over a fresh product, where candle would make two copies of it.
struct AddBiasThen<F>(F);

impl<F: Fn(f32) -> f32> InplaceOp2 for AddBiasThen<F> {
    fn name(&self) -> &'static str {
        "add-bias-then"
    }

    fn cpu_fwd(&self, rows: &mut CpuStorage, _: &Layout, bias: &CpuStorage, _: &Layout) -> Result<()> {
        let (CpuStorage::F32(rows), CpuStorage::F32(bias)) = (rows, bias) else { bail!("the weights are not f32") };
        for row in rows.chunks_exact_mut(bias.len()) {
            row.iter_mut().zip(bias).for_each(|(value, bias)| *value = self.0(*value + bias));
        }
        Ok(())
    }
}

struct Norm {
    weight: Tensor,
    bias: Tensor,
    epsilon: f32,
}

impl Norm {
    fn load(weights: &VarBuilder<'_>, config: &Config) -> Result<Self> {
        let get = |name| weights.pp("LayerNorm").get(config.hidden_size, name);
        Ok(Self { weight: get("weight")?, bias: get("bias")?, epsilon: config.layer_norm_eps as f32 })
    }

    fn of_sum(&self, one: &Tensor, other: &Tensor) -> Result<Tensor> {
        candle_nn::ops::layer_norm(&(one + other)?, &self.weight, &self.bias, self.epsilon)
    }
}

/// Through Abramowitz and Stegun's 7.1.28 for erf, which needs no `exp` and so is vectorised.
#[inline(always)]
fn gelu(value: f32) -> f32 {
    let x = value.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let tail = 0.009_270_527 + x * (0.000_152_014_3 + x * (0.000_276_567_2 + x * 0.000_043_063_8));
    let base = 1.0 + x * (0.070_523_08 + x * (0.042_282_01 + x * tail));
    let fourth = (base * base) * (base * base);
    let erf = 1.0 - 1.0 / ((fourth * fourth) * (fourth * fourth));
    0.5 * (value + value.abs() * erf)
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;

    #[test]
    fn gelu_agrees_with_the_exact_one() {
        let inputs: Vec<f32> = (-900..900).map(|step| step as f32 / 100.0).chain([-1e6, 1e6]).collect();
        let exact = Tensor::new(inputs.as_slice(), &Device::Cpu).unwrap().gelu_erf().unwrap().to_vec1::<f32>().unwrap();
        for (input, exact) in inputs.into_iter().zip(exact) {
            assert!((gelu(input) - exact).abs() < 1e-5, "at {input}");
        }
    }
}
