//! daresay's side of the benchmark.
//!
//!     daresay-engine serve INDEX
//!     daresay-engine oracle INDEX QUERIES           fails unless every path equals exhaustive scoring
//!     daresay-engine feedback INDEX TOPICS HYPOTHETICAL

use daresay::formats::{hypothetical::Hypotheticals, topics};
use daresay::raw::scorer::{Bm25, InstructionSet, Request, WeightedQuery};
use daresay::{Index, Query};
use daresay_bench::{Result, milliseconds, read_queries, serve};
use std::time::Instant;

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["serve", index] => serve_variants(&Index::open(index)?),
        ["oracle", index, queries] => check(&Index::open(index)?, queries),
        ["feedback", index, topics, hypothetical] => feedback(&Index::open(index)?, topics, hypothetical),
        _ => Err("see the top of daresay-engine.rs for its use".into()),
    }
}

/// A variant is an instruction set's name, `spread` for one query on all threads, or `tantivy` for its k1 and b.
fn serve_variants(index: &Index) -> Result {
    serve(
        |weights, k, variant| (weights, k, variant.to_owned()),
        |(weights, k, variant)| {
            let query = WeightedQuery::new(weights.iter().cloned())?;
            let mut request = Request::new(index.reader(), &query, *k);
            match variant.as_str() {
                "spread" => request.threads = daresay::batch::all_threads(),
                "tantivy" => request.bm25 = Bm25 { k1: 1.2, b: 0.75 },
                name => {
                    request.instructions =
                        InstructionSet::available().find(|set| set.name() == name).unwrap_or(request.instructions)
                }
            }
            Ok(request.search()?)
        },
        |hits| hits.into_iter().take(10).map(|hit| hit.id).collect(),
    )
}

fn check(index: &Index, path: &str) -> Result {
    let queries = read_queries(path)?;
    for (number, weights) in queries.iter().enumerate() {
        let query = WeightedQuery::new(weights.iter().cloned())?;
        let expected = Request::new(index.reader(), &query, 1000).search_exhaustively()?;
        for instructions in InstructionSet::available() {
            for k in [10, 1000] {
                if (Request { instructions, ..Request::new(index.reader(), &query, k) }).search()?
                    != expected[..k.min(expected.len())]
                {
                    return Err(
                        format!("query {number} differs from the oracle at k={k} on {}", instructions.name()).into()
                    );
                }
            }
        }
    }
    println!("{}", serde_json::json!(InstructionSet::available().map(InstructionSet::name).collect::<Vec<_>>()));
    Ok(())
}

/// Mean milliseconds in the best of ten passes, which take turns.
fn feedback(index: &Index, topics: &str, hypothetical: &str) -> Result {
    let documents = Hypotheticals::read(hypothetical.as_ref(), &|_| {})?;
    let (mut hyde, mut prf, mut first, mut second) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for topic in topics::read(topics.as_ref(), &|_| {})? {
        let (text, query) = (daresay::topics::text(&topic)?, Query::from(topic.ask.clone()));
        let Ok(documents) = documents.for_topic(&topic.id, text) else { continue };
        hyde.push(query.clone().hypothetical(documents));
        second.push(Query::weighted(index.expand(&query.clone().prf(true))?.weights()));
        prf.push(query.clone().prf(true));
        first.push(query.top(8));
    }
    let mut best = [f64::INFINITY; 4];
    for _ in 0..10 {
        for (at, queries) in [&hyde, &prf, &first, &second].into_iter().enumerate() {
            let start = Instant::now();
            queries.iter().try_for_each(|query| {
                if at == 0 { index.expand(query).map(drop) } else { index.search(query).map(drop) }
            })?;
            best[at] = best[at].min(milliseconds(start) / queries.len() as f64);
        }
    }
    println!("{}", serde_json::json!({"rocchio": best[0], "prf": best[1], "searches": best[2] + best[3]}));
    Ok(())
}
