//! Topics: id-tab-text, a table with a header, JSON lines, TREC's `<top>`, or weighted queries.

use crate::error::quote;
use crate::markup::{self, Elements};
use crate::rows::{Bare, Names, QUERY_ID, Row, Rows, is_json};
use crate::text::Text;
use crate::{Error, Note, Place, Result, check_id};
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

pub(crate) const QUERY_TEXT: Names = &["text", "query", "question", "title", "query_text"];

/// What a topic asks.
#[derive(Clone, Debug, PartialEq)]
pub enum Ask {
    /// Words, to be analysed.
    Text(String),
    /// Terms, to be taken as they are, and their weights.
    Weights(Vec<(String, f64)>),
}

/// A query with an id.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Topic {
    pub id: String,
    pub ask: Ask,
}

/// The topics of a file, in its order.
pub fn read(path: &Path, note: Note) -> Result<Vec<Topic>> {
    let text = Text::open(path)?;
    let (mut topics, mut lines) = (Vec::new(), HashMap::new());
    let mut add = |place: Place, topic: Topic| match lines.insert(topic.id.clone(), place.line) {
        Some(first) => Err(place.bad(format!("the topic {} is also on line {first}; keep one", quote(&topic.id)))),
        None => {
            topics.push(topic);
            Ok(())
        }
    };
    if let Some(name) =
        ["top", "topic"].into_iter().find(|name| !is_json(&text.head) && markup::holds(&text.head, name))
    {
        let mut elements = Elements::new(text, name, note);
        while let Some((place, body)) = elements.next()? {
            add(place, classic(place, body)?)?;
        }
    } else {
        let mut rows = Rows::new(text, &[QUERY_ID, QUERY_TEXT], Bare::Queries, note)?;
        while let Some(row) = rows.next()? {
            add(row.place, from_row(&row)?)?;
        }
    }
    if topics.is_empty() { Err(Error::file(path.display(), "there are no topics in this file")) } else { Ok(topics) }
}

/// The scorer's limit, checked here too so that the error can name the line.
const HEAVIEST: f64 = 1e30;

fn from_row(row: &Row) -> Result<Topic> {
    let id = row.id("id", QUERY_ID)?.to_owned();
    let Some(vector) = row.position(&["vector"]) else {
        return Ok(Topic { id, ask: Ask::Text(row.text("text", QUERY_TEXT)?.trim().into()) });
    };
    let weights: serde_json::Map<_, _> = row.parse(vector, "an object of terms and finite weights")?;
    let checked = weights.into_iter().map(|(term, weight)| match weight.as_f64() {
        Some(weight) if (0.0..=HEAVIEST).contains(&weight) => Ok((term, weight)),
        _ => Err(row
            .place
            .bad(format!("the weight of {} is {weight}; make it a number from 0 to {HEAVIEST:e}", quote(&term)))),
    });
    Ok(Topic { id, ask: Ask::Weights(checked.collect::<Result<_>>()?) })
}

fn classic(place: Place, body: &str) -> Result<Topic> {
    let field = |tag: &str, label: &str| {
        let text = markup::after(body, tag).ok_or_else(|| place.bad(format!("this <top> has no {tag}; add one")))?;
        let labelled = text.get(..label.len()).is_some_and(|start| start.eq_ignore_ascii_case(label));
        Ok::<_, Error>(markup::plain_text(if labelled { &text[label.len()..] } else { text }))
    };
    let id = markup::attribute(body, "number").map_or_else(|| field("<num>", "Number:"), |number| Ok(number.into()))?;
    check_id(&id).map_err(|problem| place.bad(problem))?;
    // The first TREC topics are numbered 051, and their qrels 51.
    let id = id.parse::<u64>().map_or(id, |number| number.to_string());
    Ok(Topic { id, ask: Ask::Text(field("<query>", "").or_else(|_| field("<title>", "Topic:"))?) })
}

/// Writes one weighted query as a line that [`read`] takes.
pub fn write_weights<'t>(
    out: &mut dyn Write,
    id: &str,
    weights: impl Iterator<Item = (&'t str, f64)>,
) -> io::Result<()> {
    let vector: serde_json::Map<_, _> = weights.map(|(term, weight)| (term.into(), weight.into())).collect();
    writeln!(out, "{}", serde_json::json!({"qid": id, "vector": vector}))
}
