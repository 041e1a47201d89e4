//! The rows of a file of separated values.

use super::cells::{ends_inside_quotes, split};
use super::layout::{Bare, Kind, Layout, bare_layout, find_header, is_blank, partial_header, unknown_layout};
use super::{Names, Row, Value};
use crate::error::quote;
use crate::text::Text;
use crate::{Error, Note, Place, Result};
use std::borrow::Cow;

pub(crate) struct Table<'a> {
    text: Text<'a>,
    layout: Layout,
    /// A row that runs over several lines.
    long_row: String,
}

impl<'a> Table<'a> {
    pub fn new(mut text: Text<'a>, required: &[Names], bare: Bare, note: Note) -> Result<Self> {
        let partial =
            || matches!(bare, Bare::Documents | Bare::Queries).then(|| partial_header(&text.head, required)).flatten();
        let layout = match find_header(&text.head, required).or_else(partial) {
            Some((above, layout)) => {
                for _ in 0..above {
                    text.advance()?;
                    if !is_blank(&text.line) {
                        note(format!("{}: passed over {}, above the header", text.place(), quote(&text.line)));
                    }
                }
                text.advance()?;
                layout
            }
            None => bare_layout(&text.head, bare).ok_or_else(|| unknown_layout(&text, required, bare))?,
        };
        if layout.kind == Kind::FreeText
            && let Some(at) = layout.names.iter().position(|name| name == "text").filter(|_| layout.names.len() > 2)
        {
            note(format!(
                "{}: with no header, column {} of {} is taken as the text",
                text.name,
                at + 1,
                layout.names.len()
            ));
        }
        Ok(Self { text, layout, long_row: String::new() })
    }

    pub fn next(&mut self) -> Result<Option<Row<'_>>> {
        loop {
            if !self.text.advance()? {
                return Ok(None);
            }
            if !self.layout.holds_no_record(&self.text.line) {
                break;
            }
        }
        let line = self.text.number;
        let Layout { separator, kind, .. } = &self.layout;
        let runs_on = *kind == Kind::Headed
            && ends_inside_quotes(&self.text.line, *separator, false)
            && (*separator != '\t' || self.is_cut_short());
        if runs_on {
            self.gather_long_row()?;
        }
        let place = Place { file: &self.text.name, line };
        let cells = match runs_on {
            true => self
                .layout
                .cells(&self.long_row)
                .map_err(|p| format!("in the row that ends on line {}: {p}", self.text.number)),
            false => self.layout.cells(&self.text.line),
        };
        let cells = cells.map_err(|problem| place.bad(problem))?;
        let names = self.layout.names.iter().map(|name| Cow::from(name.as_str()));
        Ok(Some(Row { place, cells: names.zip(cells.into_iter().map(Value::Text)).collect() }))
    }

    /// Between tabs an open quotation mark may be only text, unless this line or the next is not a whole row.
    fn is_cut_short(&self) -> bool {
        let is_whole = |line: &[u8]| line.iter().filter(|&&byte| byte == b'\t').count() + 1 >= self.layout.names.len();
        let next = self.text.buffered_lines().find(|line| !line.trim_ascii().is_empty());
        !is_whole(self.text.line.as_bytes()) || next.is_some_and(|line| !is_whole(line))
    }

    fn gather_long_row(&mut self) -> Result<()> {
        let first = self.text.number;
        self.long_row.clone_from(&self.text.line);
        while self.text.advance()? {
            self.long_row.push('\n');
            self.long_row.push_str(&self.text.line);
            self.text.check_size(self.long_row.len(), first)?;
            if !ends_inside_quotes(&self.text.line, self.layout.separator, true) {
                // A later cell's opening mark has ended it, so the rows between would be lost as one bad record.
                if split(&self.long_row, self.layout.separator).is_none() {
                    break;
                }
                return Ok(());
            }
        }
        Err(Error::file(
            &self.text.name,
            format!("the quotation mark on line {first} is never closed; close or double it"),
        ))
    }
}
