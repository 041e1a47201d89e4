//! One text file: records, TREC documents, or a document in itself.

use super::container::Member;
use super::members::Kind;
use super::{Document, Field, Reader, Role, Step};
use crate::rows::{Bare, Rows, is_json, is_table};
use crate::stream::Stream;
use crate::text::Text;
use crate::{Error, Place, markup};

impl Reader<'_> {
    pub(super) fn text(&mut self, member: &Member, stream: Stream) -> Step {
        let text = Text::new(member.name.clone(), stream, self.options.largest_record)?;
        let (head, kind, schema) = (text.head.as_str(), Kind::of(&member.path), &self.options.schema);
        let [ids, texts] = schema.required();
        let is_trec = markup::holds(head, "doc")
            && (markup::find(head, "<docno>").is_some()
                || markup::opening(head, "doc").is_some_and(|tag| tag.len() > 5));
        if is_trec
            && !is_json(head)
            && (!kind.is_prose() || markup::opening(head.trim_start(), "doc").is_some_and(|tag| tag.start == 0))
        {
            return self.trec(text);
        }
        // People also save collections as .txt, but in a folder a .txt file is a document.
        let looks_like_records =
            kind == Kind::Text && (head.trim_start().starts_with("{\"") || is_table(head, &[&ids, &texts]));
        if kind.is_prose() && !(looks_like_records && member.depth == 0) {
            if looks_like_records {
                (self.note)(format!("{}: read as one document; name it by itself to read its rows", member.name));
            }
            return self.prose(member, text);
        }
        let mut rows = Rows::new(text, &[&ids, &texts], Bare::Documents, self.note)?;
        let mut first_note = Some(self.note);
        while let Some(row) = rows.next().transpose() {
            (self.sink)(row.and_then(|row| schema.document(row, first_note.take())))?;
        }
        Ok(())
    }

    /// The id is the file's path, with white space written as in a URL.
    fn prose(&mut self, member: &Member, mut text: Text) -> Step {
        let mut id = String::new();
        for c in member.path.chars() {
            if c.is_whitespace() || c.is_control() {
                id.extend(c.to_string().bytes().map(|byte| format!("%{byte:02X}")));
            } else {
                id.push(c);
            }
        }
        let place = Place { file: &member.name, line: 1 };
        let checked: Result<(), Error> = crate::check_id(&id).map_err(|problem| place.bad(problem));
        (self.sink)(checked.and_then(|()| text.rest()).map(|whole| {
            let fields = vec![Field { name: "text".into(), value: whole.into(), role: Role::Indexed }];
            Document { id, fields, place }
        }))
    }
}
