//! Which fields of a record are its id and its indexed text.

use super::{Document, Field, Role};
use crate::error::quote;
use crate::rows::{Names, Row, Value, parse_object};
use crate::{Note, Place, Result};

/// `pid` precedes `docid`, which in an MS MARCO v2 passage is the parent's.
const IDS: Names = &["_id", "pid", "id", "docid", "docno"];
const TEXTS: Names = &["contents", "text", "passage", "segment", "body", "content"];

/// Field names, where the usual ones (BEIR's, Anserini's and MS MARCO's) do not apply.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    /// The field that holds the id.
    pub id_field: Option<String>,
    /// The fields to index, in order.
    pub text_fields: Vec<String>,
}

impl Schema {
    /// The document in one JSON object, for records that come from a program and not a file.
    /// `note` is told if several fields could be its text.
    pub fn parse<'a>(&self, json: &'a str, place: Place<'a>, note: Option<Note>) -> Result<Document<'a>> {
        self.document(parse_object(json, place)?, note)
    }

    /// The names that a header must have one each of.
    pub(super) fn required(&self) -> [Vec<&str>; 2] {
        let ids = self.id_field.as_deref().map_or(IDS.to_vec(), |name| vec![name]);
        [
            ids,
            if self.text_fields.is_empty() {
                TEXTS.to_vec()
            } else {
                self.text_fields.iter().map(String::as_str).collect()
            },
        ]
    }

    pub(super) fn document<'a>(&self, mut row: Row<'a>, note: Option<Note>) -> Result<Document<'a>> {
        let own_id = self.id_field.as_deref().map(|name| [name]);
        let id_at = row.require("id", own_id.as_ref().map_or(IDS, |names| names), "name it with --id-field")?;
        let id = row.id_at(id_at)?.to_owned();
        let mut indexed = self.indexed(&row, note)?;
        indexed.retain(|&at| !matches!(row.cells[at].1, Value::Null));
        let mut fields = Vec::with_capacity(row.cells.len());
        for &at in &indexed {
            let value = match std::mem::replace(&mut row.cells[at].1, Value::Null) {
                Value::Text(text) => text,
                Value::Null => continue,
                json => {
                    row.cells[at].1 = json;
                    // Paragraphs or headings often come as a list.
                    let list =
                        row.parse::<Vec<String>>(at, "a string or a list of strings").map(|list| list.join("\n"));
                    row.scalar(at).map(str::to_owned).or(list)?.into()
                }
            };
            fields.push(Field { name: row.cells[at].0.clone(), value, role: Role::Indexed });
        }
        let others = row.cells.into_iter().enumerate().filter(|(at, _)| *at != id_at && !indexed.contains(at));
        fields.extend(others.map(|(_, (name, value))| match value {
            Value::Text(value) => Field { name, value, role: Role::Text },
            Value::Json(value) => Field { name, value, role: Role::Json },
            Value::Null => Field { name, value: "null".into(), role: Role::Json },
        }));
        Ok(Document { id, fields, place: row.place })
    }

    /// The positions of the indexed fields, in the order of the indexed text.
    fn indexed(&self, row: &Row, note: Option<Note>) -> Result<Vec<usize>> {
        if !self.text_fields.is_empty() {
            let named =
                |name: &String| row.require("text", &[name], "check --text-field, or give the record the field");
            return self.text_fields.iter().map(named).collect();
        }
        // A field of such a name may also number a chunk, or be left empty for another. Beside an id alone it cannot.
        let mut with_words = TEXTS
            .iter()
            .filter(|&name| row.cells.len() > 2 && row.position(&[name]).is_some_and(|at| has_words(&row.cells[at].1)));
        let names = with_words.next().map_or(TEXTS, std::slice::from_ref);
        if let Some(note) = note
            && let Some(other) = with_words.next()
        {
            let (place, main, other) = (row.place, quote(names[0]), quote(other));
            note(format!("{place}: {main} is indexed and {other} is not; to choose, give --text-field"));
        }
        let main = row.require("text", names, "add one, or name it with --text-field")?;
        if matches!(row.cells[main].1, Value::Null) {
            row.scalar(main)?;
        }
        let before: Names = match row.cells[main].0.trim() {
            name if name.eq_ignore_ascii_case("contents") => &[],
            name if name.eq_ignore_ascii_case("text") || name.eq_ignore_ascii_case("content") => &["title"],
            _ => &["url", "title", "headings"],
        };
        Ok(before.iter().filter_map(|name| row.position(&[name])).chain([main]).collect())
    }
}

fn has_words(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Text(text) => !text.trim().bytes().all(|byte| byte.is_ascii_digit()),
        Value::Json(json) => json.starts_with('[') && json.contains('"'),
    }
}
