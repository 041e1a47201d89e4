//! BERT's encoder. It reads one text at a time, so nothing is padded or masked and a text's vector does not
//! depend on its batch.

use crate::ops::{self, LayerNorm, Linear};
use crate::{Error, Result};
use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use daresay_remote::hub::Model;
use serde::Deserialize;
use tokenizers::{EncodeInput, Tokenizer, TruncationParams};

/// Text beyond this many bytes a token cannot matter, and is cut before it is tokenised.
const BYTES_PER_TOKEN: usize = 64;

#[derive(Deserialize)]
struct Config {
    vocab_size: usize,
    hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    intermediate_size: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
}

/// A projection that is added to its input and normalised.
struct Residual(Linear, LayerNorm);

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Residual,
    expand: Linear,
    contract: Residual,
}

pub(crate) struct Bert {
    tokenizer: Tokenizer,
    longest: usize,
    words: Vec<f32>,
    positions: Vec<f32>,
    types: Vec<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
    heads: usize,
    pub width: usize,
    /// A checksum of the weights.
    pub fingerprint: String,
}

impl Bert {
    /// `longest` is the model's own limit on tokens, if it states one. The weights are returned for any head.
    pub fn load(model: &Model, longest: Option<u64>) -> Result<(Self, VarBuilder<'static>)> {
        let unusable = |why: String| Error::Model(format!("cannot use the model {}: {why}", model.name()));
        let json = model.json("config.json")?;
        if json["model_type"] != "bert"
            || json["hidden_act"] != "gelu"
            || json["position_embedding_type"].as_str().is_some_and(|kind| kind != "absolute")
        {
            return Err(unusable(format!(
                "only BERT runs in process, and this is {}; serve it behind an endpoint",
                json["model_type"]
            )));
        }
        let config: Config = serde_json::from_value(json).map_err(|cause| unusable(format!("config.json: {cause}")))?;
        let (width, heads) = (config.hidden_size, config.num_attention_heads);
        if width == 0 || config.intermediate_size == 0 || !width.is_multiple_of(heads) {
            return Err(unusable("the sizes in config.json do not fit together".into()));
        }
        let stated = longest.or(model.json("tokenizer_config.json")?["model_max_length"].as_u64());
        let longest = stated.map_or(usize::MAX, |n| n as usize).min(config.max_position_embeddings).max(8);
        let mut tokenizer = Tokenizer::from_file(model.file("tokenizer.json")?)?;
        tokenizer
            .with_padding(None)
            .with_truncation(Some(TruncationParams { max_length: longest, ..Default::default() }))?;

        let safetensors = model.optional("model.safetensors")?;
        // Contriever is published only as a PyTorch archive, which candle reads without running it.
        let path = safetensors.clone().map_or_else(|| model.file("pytorch_model.bin"), Ok)?;
        let bytes = std::fs::read(&path).map_err(|cause| unusable(format!("{}: {cause}", path.display())))?;
        let fingerprint = format!("{:08x}-{}", crc32fast::hash(&bytes), bytes.len());
        let root = match safetensors {
            Some(_) => VarBuilder::from_buffered_safetensors(bytes, DType::F32, &Device::Cpu)?,
            None => VarBuilder::from_pth(&path, DType::F32, &Device::Cpu)?,
        };
        let weights =
            if root.contains_tensor("bert.embeddings.word_embeddings.weight") { root.pp("bert") } else { root.clone() };
        let embeddings = weights.pp("embeddings");
        let table = |rows, name| ops::read(&embeddings.pp(name), (rows, width), "weight");
        let layer = |number| Layer::new(&config, &weights.pp(format!("encoder.layer.{number}")));
        let bert = Self {
            words: table(config.vocab_size, "word_embeddings")?,
            positions: table(config.max_position_embeddings, "position_embeddings")?,
            types: table(config.type_vocab_size, "token_type_embeddings")?,
            norm: LayerNorm::load(&embeddings.pp("LayerNorm"), width, config.layer_norm_eps)?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            heads,
            tokenizer,
            longest,
            width,
            fingerprint,
        };
        Ok((bert, root))
    }

    /// A row for each token of a text, or of a pair of texts. There is at least one.
    pub fn encode(&self, first: &str, second: Option<&str>) -> Result<Vec<f32>> {
        let cut = |text: &str| text[..text.floor_char_boundary(self.longest * BYTES_PER_TOKEN)].to_owned();
        let input: EncodeInput = second.map_or_else(|| cut(first).into(), |second| (cut(first), cut(second)).into());
        let encoding = self.tokenizer.encode_fast(input, true)?;
        let misfit = || Error::Model("the model's tokenizer.json does not fit its weights".into());
        let mut x = Vec::with_capacity(encoding.len() * self.width);
        for (position, (&word, &kind)) in (0..).zip(encoding.get_ids().iter().zip(encoding.get_type_ids())) {
            let [word, kind, position] = [(&self.words, word), (&self.types, kind), (&self.positions, position)]
                .map(|(table, row)| table.chunks_exact(self.width).nth(row as usize).ok_or_else(misfit));
            x.extend(word?.iter().zip(kind?).zip(position?).map(|((word, kind), position)| word + kind + position));
        }
        if x.is_empty() {
            return Err(misfit());
        }
        self.norm.apply(&mut x);
        self.layers.iter().try_for_each(|layer| layer.apply(&mut x, self.width, self.heads)).map(|()| x)
    }
}

impl Residual {
    fn apply(&self, update: &[f32], x: &mut [f32]) -> Result<()> {
        self.0.add_to(update, x).map(|()| self.1.apply(x))
    }
}

impl Layer {
    fn new(config: &Config, weights: &VarBuilder) -> Result<Self> {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let projection = |name: &str| Linear::load(&weights.pp("attention.self").pp(name), width, width);
        let residual = |inputs, weights: VarBuilder| -> Result<_> {
            Ok(Residual(
                Linear::load(&weights.pp("dense"), inputs, width)?,
                LayerNorm::load(&weights.pp("LayerNorm"), width, config.layer_norm_eps)?,
            ))
        };
        Ok(Self {
            query: projection("query")?,
            key: projection("key")?,
            value: projection("value")?,
            attended: residual(width, weights.pp("attention.output"))?,
            expand: Linear::load(&weights.pp("intermediate.dense"), width, inner)?,
            contract: residual(inner, weights.pp("output"))?,
        })
    }

    fn apply(&self, x: &mut [f32], width: usize, heads: usize) -> Result<()> {
        let mixed = ops::attend([&self.query.apply(x)?, &self.key.apply(x)?, &self.value.apply(x)?], width, heads)?;
        self.attended.apply(&mixed, x)?;
        let mut expanded = self.expand.apply(x)?;
        ops::gelu(&mut expanded);
        self.contract.apply(&expanded, x)
    }
}
