use crate::bert::Bert;
use crate::ops::Linear;
use crate::{Error, Result};
use daresay_remote::hub::Model;
use rayon::prelude::*;

/// A BERT cross-encoder, which reads a query and a passage together.
pub struct Reranker {
    bert: Bert,
    pooler: Linear,
    classifier: Linear,
}

impl Reranker {
    /// `name` is a Hugging Face repository or a folder.
    pub fn open(name: &str) -> Result<Self> {
        let (bert, weights) = Bert::load(&Model::open(name, "config.json")?, None)?;
        let head = |outputs, part| {
            Linear::load(&weights.pp(part), bert.width, outputs)
                .map_err(|_| Error::Model(format!("{name} is not a cross-encoder with one score")))
        };
        Ok(Self { pooler: head(bert.width, "bert.pooler.dense")?, classifier: head(1, "classifier")?, bert })
    }

    /// The model's raw score for each passage; higher is better.
    pub fn scores(&self, query: &str, passages: &[String]) -> Result<Vec<f32>> {
        let score = |passage: &String| {
            let tokens = self.bert.encode(query.trim(), Some(passage.trim()))?;
            let pooled: Vec<f32> = self.pooler.apply(&tokens[..self.bert.width])?.into_iter().map(f32::tanh).collect();
            Ok(self.classifier.apply(&pooled)?[0])
        };
        passages.par_iter().with_max_len(1).map(score).collect()
    }
}
