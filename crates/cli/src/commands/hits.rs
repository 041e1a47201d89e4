//! One query's hits, as text.

use crate::failure::Result;
use daresay::formats::{self, run};
use daresay::snippet::{printable, snippet};
use daresay::{Expansion, Hit, Index, Query, TermScore};
use serde_json::json;
use std::io::{self, Write};

const SNIPPET_WIDTH: usize = 100;
const TERMS_SHOWN: usize = 24;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Format {
    Table,
    Trec,
    Json,
}

pub(super) struct Presenter<'a> {
    pub index: &'a Index,
    pub format: Format,
    pub explain: bool,
    pub show_feedback: bool,
    /// Marks matches for a terminal.
    pub bold: bool,
    /// Names each query above its table.
    pub headings: bool,
}

/// All that is shown of one query. What was not asked for is empty.
struct Shown<'a> {
    id: &'a str,
    query: &'a Query,
    hits: &'a [Hit],
    expansion: Expansion,
    parts: Vec<Vec<TermScore>>,
    snippets: Vec<String>,
}

impl Presenter<'_> {
    /// Searches, unless the hits are `found` already. Returns whether there are none, and the text.
    pub fn present(&self, id: &str, query: &Query, found: Option<&[Hit]>) -> Result<(bool, Vec<u8>)> {
        let with_snippets = self.format == Format::Table && self.index.reader().stores_text();
        let expands = with_snippets || self.show_feedback || self.explain;
        let expansion = if expands { self.index.expand(query)? } else { Expansion::default() };
        let expanded = expands.then(|| query.expanded(&expansion));
        let scored = expanded.as_ref().unwrap_or(query);
        let hits = &found.map_or_else(|| self.index.search(scored), |hits| Ok(hits.into()))?;
        let (weights, marks) =
            (expansion.weights().collect(), if self.bold { ["\x1b[1m", "\x1b[0m"] } else { ["*", "*"] });
        let line =
            |hit| Ok(snippet(self.index.analyzer(), &self.index.record(hit)?.text(), &weights, SNIPPET_WIDTH, marks));
        let snippets = hits.iter().filter(|_| with_snippets).map(line).collect::<Result<_>>()?;
        let parts = if self.explain { self.index.explain(scored, hits)? } else { Vec::new() };
        let (shown, mut text) = (Shown { id, query, hits, expansion, parts, snippets }, Vec::new());
        let written = match self.format {
            Format::Trec => run::write(&mut text, id, hits.iter().map(|hit| (hit.id.as_str(), hit.score)), "daresay"),
            Format::Json => self.json(&mut text, &shown),
            Format::Table => self.table(&mut text, &shown),
        };
        written.map_err(formats::Error::io("the output"))?;
        Ok((hits.is_empty(), text))
    }

    fn json(&self, out: &mut dyn Write, shown: &Shown) -> io::Result<()> {
        // Through its decimal form, so that an `f32` does not grow false digits.
        let number = |score: f32| score.to_string().parse::<f64>().ok();
        let part = |p: &TermScore| json!({"term": p.term, "score": number(p.score), "weight": p.weight, "df": p.df, "tf": p.tf, "length": p.length});
        let hits = shown.hits.iter().enumerate().map(|(at, hit)| {
            let mut object = json!({"rank": at + 1, "id": hit.id, "score": number(hit.score)});
            if let Some(parts) = shown.parts.get(at) {
                object["terms"] = parts.iter().map(part).collect();
            }
            object
        });
        let mut object = json!({"qid": shown.id, "query": shown.query.text(), "hits": hits.collect::<Vec<_>>()});
        if self.show_feedback {
            object["documents"] = json!(shown.query.documents());
            object["terms"] = json!(shown.expansion.terms);
        }
        writeln!(out, "{object}")
    }

    fn table(&self, out: &mut dyn Write, shown: &Shown) -> io::Result<()> {
        if self.headings {
            writeln!(out, "# {} {}", shown.id, printable(shown.query.text().unwrap_or_default()))?;
        }
        if self.show_feedback {
            feedback(out, shown)?;
        }
        let width = shown.hits.iter().map(|hit| hit.id.chars().count()).max().unwrap_or(0).max(2);
        let mut row = |cells: String| writeln!(out, "{}", cells.trim_end());
        if !shown.hits.is_empty() {
            row(format!("rank     score  {:width$}  {}", "id", if shown.snippets.is_empty() { "" } else { "text" }))?;
        }
        for (at, hit) in shown.hits.iter().enumerate() {
            row(format!(
                "{:4}  {:8.4}  {:width$}  {}",
                at + 1,
                hit.score,
                hit.id,
                shown.snippets.get(at).map_or("", String::as_str)
            ))?;
            for TermScore { term, weight, df, tf, length, score } in shown.parts.get(at).into_iter().flatten() {
                row(format!(
                    "{score:14.4}    {:20} weight {weight:.4}, df {df}, tf {tf}, length {length}",
                    printable(term)
                ))?;
            }
        }
        Ok(())
    }
}

fn feedback(out: &mut dyn Write, shown: &Shown) -> io::Result<()> {
    for (number, document) in (1..).zip(shown.query.documents()) {
        writeln!(out, "hypothetical document {number}: {}\n", printable(document))?;
    }
    let heaviest: Vec<String> = shown
        .expansion
        .weights()
        .take(TERMS_SHOWN)
        .map(|(term, weight)| format!("{} {weight:.2}", printable(term)))
        .collect();
    let count = shown.expansion.terms.len();
    writeln!(out, "{count} terms: {}{}\n", heaviest.join(", "), if count > TERMS_SHOWN { ", …" } else { "" })
}
