//! Search by vector.

use super::{Error, ModelRecord, recorded};
use crate::{Hit, Index, Result};
use daresay_neural::Graph;
use daresay_neural::exact::{self, Scored};

impl Index {
    /// The model of the vectors. It fails unless every document has one, so no search can miss any.
    pub fn vector_model(&self) -> Result<ModelRecord> {
        let mut whole: Option<ModelRecord> = None;
        for shard in self.reader.vectors() {
            let (folder, without) = (shard.folder().display(), shard.documents.saturating_sub(shard.embedded()));
            let problem = match recorded(shard)? {
                None => format!("{folder} has no vectors; add them with `daresay embed`"),
                Some(_) if without > 0 => {
                    format!("{folder} has no vector yet for {without} of its documents; run `daresay embed` again")
                }
                Some(model) if *whole.get_or_insert(model.clone()) != model => {
                    format!("the vectors of {folder} are of another model than the first index's")
                }
                Some(_) => continue,
            };
            return Err(Error::Vectors(problem).into());
        }
        Ok(whole.ok_or_else(|| Error::Vectors("no index was named".into()))?)
    }

    /// The `k` documents with the highest inner product with each of `queries`, which the index's model made.
    /// `approximate` asks the approximate index, and scores its candidates exactly.
    pub fn nearest(&self, queries: &[Vec<f32>], k: usize, approximate: bool) -> Result<Vec<Vec<Hit>>> {
        self.vector_model()?;
        let (mut found, mut first, k) = (vec![Vec::new(); queries.len()], 0, k.min(self.reader.documents() as usize));
        for (number, shard) in self.reader.vectors().iter().enumerate() {
            if let Some(query) =
                queries.iter().find(|query| query.len() != shard.dimension() || !query.iter().all(|x| x.abs() < 1e12))
            {
                return Err(Error::Vectors(format!(
                    "a query's vector must be {} finite numbers, as the index's are, and one has {}",
                    shard.dimension(),
                    query.len()
                ))
                .into());
            }
            let scored: Vec<Vec<Scored>> = if approximate {
                let score = |(query, candidates): (&Vec<f32>, Vec<u64>)| {
                    candidates.into_iter().map(|at| Ok((exact::dot(query, shard.get(at)?), at))).collect()
                };
                queries.iter().zip(self.graphs()?[number].candidates(queries, k)?).map(score).collect::<Result<_>>()?
            } else {
                exact::nearest(&shard.stretches()?, queries, k)?
            };
            for (hits, scored) in found.iter_mut().zip(scored) {
                for (score, address) in
                    scored.into_iter().filter_map(|(score, at)| Some((score, self.reader.address(first + at)?)))
                {
                    hits.push(Hit { id: self.reader.id(address)?, score, address });
                }
            }
            first += shard.documents;
        }
        for hits in &mut found {
            hits.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.id.cmp(&b.id)));
            hits.truncate(k);
            self.check_distinct(hits)?;
        }
        Ok(found)
    }

    pub(super) fn graphs(&self) -> Result<&[Graph]> {
        if let Some(graphs) = self.graphs.get() {
            return Ok(graphs);
        }
        let view = |shard: &daresay_index::Vectors| {
            let missing = || {
                Error::Vectors(format!(
                    "{} has no approximate index of all its documents; run `daresay embed --approximate`",
                    shard.folder().display()
                ))
            };
            Ok(Graph::view(Box::new(shard.graph()?.ok_or_else(missing)?), shard.dimension())?)
        };
        let graphs = self.reader.vectors().iter().map(view).collect::<Result<_>>()?;
        Ok(self.graphs.get_or_init(|| graphs))
    }
}
