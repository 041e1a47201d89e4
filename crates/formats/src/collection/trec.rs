//! TREC's SGML documents.

use super::{Document, Field, Reader, Role, Step};
use crate::markup::{self, Elements};
use crate::text::Text;
use crate::{Place, Result, check_id};

/// The elements that Anserini indexes; the others hold dates, sources and codes.
const CONTENT: [&str; 10] = ["text", "headline", "title", "hl", "head", "ttl", "dd", "date", "lp", "leadpara"];

impl Reader<'_> {
    pub(super) fn trec(&mut self, text: Text) -> Step {
        let mut elements = Elements::new(text, "DOC", self.note);
        while let Some(element) = elements.next().transpose() {
            (self.sink)(element.and_then(|(place, body)| document(place, body)))?;
        }
        Ok(())
    }
}

fn document<'a>(place: Place<'a>, body: &str) -> Result<Document<'a>> {
    let id = markup::after(body, "<docno>")
        .map(markup::unwrapped)
        .or_else(|| markup::attribute(body, "id"))
        .ok_or_else(|| place.bad("this <DOC> has no <DOCNO>; add one"))?;
    check_id(id).map_err(|problem| place.bad(problem))?;
    // A web page, or any document with no <TEXT>, is everything after its header.
    let header = markup::find(body, "</dochdr>");
    let text = match header.is_none() && markup::opening(body, "text").is_some() {
        true => content(body),
        false => markup::plain_text(&body[header.or_else(|| markup::find(body, "</docno>")).unwrap_or(0)..]),
    };
    let fields = vec![Field { name: "text".into(), value: text.into(), role: Role::Indexed }];
    Ok(Document { id: id.into(), fields, place })
}

fn content(mut rest: &str) -> String {
    let mut parts = Vec::new();
    while let Some((_, tail)) = rest.split_once('<') {
        rest = tail;
        let name = &tail[..tail.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(tail.len())];
        if CONTENT.iter().any(|content| content.eq_ignore_ascii_case(name))
            && tail[name.len()..].starts_with(['>', ' '])
        {
            let inner = tail.split_once('>').map_or("", |(_, inner)| inner);
            let end = markup::find(inner, &format!("</{name}>")).unwrap_or(inner.len());
            parts.push(markup::plain_text(&inner[..end]));
            rest = &inner[end..];
        }
    }
    parts.join("\n")
}
