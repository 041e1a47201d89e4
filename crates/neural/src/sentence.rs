//! A text's vector, as sentence-transformers makes it from a model's own files.

use crate::bert::Bert;
use crate::{Error, Result};
use daresay_remote::hub::Model;
use serde_json::Value;

#[derive(Clone, Copy)]
enum Pooling {
    Mean,
    First,
    Max,
}

pub(crate) struct SentenceModel {
    pub bert: Bert,
    pooling: Pooling,
    normalises: bool,
    lower_case: bool,
    /// For queries and for passages, where the model's files give them.
    pub prompts: [Option<String>; 2],
}

impl SentenceModel {
    pub fn load(model: &Model) -> Result<Self> {
        let unsupported = |what: &str| {
            Error::Model(format!(
                "the model {} uses {what}, which does not run in process; serve it behind an endpoint",
                model.name()
            ))
        };
        // A model with no modules, such as Contriever, is mean-pooled and compared by inner product.
        let modules = model.json("modules.json")?;
        let own = |name: &str| if modules.is_null() { Ok(Value::Null) } else { model.json(name) };
        let (limits, usage) = (own("sentence_bert_config.json")?, own("config_sentence_transformers.json")?);
        // The cosine, sentence-transformers' default, is the inner product of unit vectors.
        let (mut pooling, mut normalises) = (
            Pooling::Mean,
            !modules.is_null() && usage["similarity_fn_name"] != "dot" && !model.name().contains("-dot-"),
        );
        for module in modules.as_array().into_iter().flatten() {
            match module["type"].as_str().and_then(|path| path.rsplit('.').next()).unwrap_or_default() {
                "Transformer" => {}
                "Normalize" => normalises = true,
                "Pooling" => {
                    let config = model.json(&format!("{}/config.json", module["path"].as_str().unwrap_or_default()))?;
                    pooling = read_pooling(&config).ok_or_else(|| unsupported("an unusual pooling"))?;
                }
                other => return Err(unsupported(&format!("a {other} module"))),
            }
        }
        let prompt = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| usage["prompts"][name].as_str().filter(|text| !text.is_empty()))
                .map(String::from)
        };
        let (bert, _) = Bert::load(model, limits["max_seq_length"].as_u64())?;
        Ok(Self {
            bert,
            pooling,
            normalises,
            lower_case: limits["do_lower_case"] == true,
            prompts: [prompt(&["query"]), prompt(&["document", "passage"])],
        })
    }

    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let tokens =
            self.bert.encode(&if self.lower_case { text.trim().to_lowercase() } else { text.trim().into() }, None)?;
        let width = self.bert.width;
        let pool = |at: usize| {
            let column = tokens[at..].iter().step_by(width).copied();
            match self.pooling {
                Pooling::Mean => column.sum::<f32>() / (tokens.len() / width) as f32,
                Pooling::First => tokens[at],
                Pooling::Max => column.fold(f32::NEG_INFINITY, f32::max),
            }
        };
        let mut vector: Vec<f32> = (0..width).map(pool).collect();
        if self.normalises {
            let norm = vector.iter().map(|x| x * x).sum::<f32>().sqrt().max(1e-12);
            vector.iter_mut().for_each(|x| *x /= norm);
        }
        Ok(vector)
    }
}

fn read_pooling(config: &Value) -> Option<Pooling> {
    let switched_on = config
        .as_object()?
        .iter()
        .filter(|(_, on)| **on == true)
        .filter_map(|(name, _)| name.strip_prefix("pooling_mode_"));
    match switched_on.chain(config["pooling_mode"].as_str()).collect::<Vec<_>>()[..] {
        _ if config["include_prompt"] == false => None,
        ["mean_tokens" | "mean"] => Some(Pooling::Mean),
        ["cls_token" | "cls"] => Some(Pooling::First),
        ["max_tokens" | "max"] => Some(Pooling::Max),
        _ => None,
    }
}
