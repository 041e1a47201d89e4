//! The loose SGML of TREC's documents and topics.

use crate::error::quote;
use crate::text::Text;
use crate::{Error, Note, Place, Result};

const CDATA: [&str; 2] = ["<![CDATA[", "]]>"];

/// Reads the `<NAME>…</NAME>` elements of a file, one at a time.
pub(crate) struct Elements<'a> {
    text: Text<'a>,
    name: &'a str,
    open: String,
    close: String,
    used: usize,
    body: String,
    note: Note<'a>,
    noted_stray_text: bool,
}

impl<'a> Elements<'a> {
    /// TREC's disks have stray Latin-1 bytes, which part words here as they do in Anserini.
    pub fn new(mut text: Text<'a>, name: &'a str, note: Note<'a>) -> Self {
        let (open, close) = (format!("<{name}>"), format!("</{name}>"));
        text.mended_lines = Some(0);
        Self { text, name, open, close, used: 0, body: String::new(), note, noted_stray_text: false }
    }

    /// The next element's place, and its text from its opening tag on.
    pub fn next(&mut self) -> Result<Option<(Place<'_>, &str)>> {
        self.body.clear();
        let mut first_line = None;
        loop {
            let rest = self.text.line.get(self.used..).unwrap_or_default();
            let opening = opening(rest, self.name);
            if let Some(line) = first_line {
                let closing = find(&rest[..opening.as_ref().map_or(rest.len(), |tag| tag.start)], &self.close);
                if let Some(end) = closing {
                    self.body.push_str(&rest[..end]);
                    self.used += end + self.close.len();
                    return Ok(Some((Place { file: &self.text.name, line }, &self.body)));
                } else if opening.is_some() {
                    return Err(self.unclosed(line));
                }
                self.body.push_str(rest);
                self.body.push('\n');
                self.text.check_size(self.body.len(), line)?;
            } else if let Some(tag) = opening {
                first_line = Some(self.text.number);
                self.used += tag.end;
                self.body.push_str(&rest[tag]);
                continue;
            } else if find(rest, &self.close).is_some() {
                self.used = self.text.line.len();
                return Err(self.text.place().bad(format!("this {} has no {}; add it", self.close, self.open)));
            } else if !self.noted_stray_text && !plain_text(rest).is_empty() {
                self.noted_stray_text = true;
                (self.note)(format!(
                    "{}: passed over text outside {}, such as {}",
                    self.text.place(),
                    self.open,
                    quote(rest)
                ));
            }
            self.used = 0;
            if !self.text.advance()? {
                if let Some(count @ 1..) = self.text.mended_lines.take() {
                    (self.note)(format!(
                        "{}: bytes that are not UTF-8, on {count} lines, were read as spaces",
                        self.text.name
                    ));
                }
                return first_line.map_or(Ok(None), |line| Err(self.unclosed(line)));
            }
        }
    }

    fn unclosed(&self, line: u64) -> Error {
        Place { file: &self.text.name, line }.bad(format!("this {} has no {}; add it", self.open, self.close))
    }
}

/// Where `tag` first stands, in any letter case.
pub(crate) fn find(text: &str, tag: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'<', bytes)
        .find(|&at| bytes.get(at..at + tag.len()).is_some_and(|b| b.eq_ignore_ascii_case(tag.as_bytes())))
}

/// The first opening tag called `name`, with any attributes.
pub(crate) fn opening(text: &str, name: &str) -> Option<std::ops::Range<usize>> {
    let bytes = text.as_bytes();
    let is_named = |&at: &usize| {
        let named = bytes[at + 1..]
            .split_at_checked(name.len())
            .filter(|(start, _)| start.eq_ignore_ascii_case(name.as_bytes()));
        named.is_some_and(|(_, rest)| matches!(rest.first(), Some(b'>' | b' ')))
    };
    let start = memchr::memchr_iter(b'<', bytes).find(is_named)?;
    Some(start..start + text[start..].find('>')? + 1)
}

/// The value of an attribute of the tag that starts `element`.
pub(crate) fn attribute<'t>(element: &'t str, name: &str) -> Option<&'t str> {
    let (_, rest) = element.split_once('>')?.0.split_once(&format!(" {name}="))?;
    rest.trim_start_matches(['"', '\'']).split(['"', '\'', ' ']).next()
}

/// Whether the file is markup whose first records are elements called `name`.
pub(crate) fn holds(head: &str, name: &str) -> bool {
    let is_markup = head.trim_start().starts_with('<') && !crate::rows::is_id_tab_text(head);
    head.lines().any(|line| opening(line.trim_start(), name).is_some_and(|tag| tag.start == 0 || is_markup))
}

/// The text after `tag` up to the next tag, since classic topics do not close theirs.
pub(crate) fn after<'t>(body: &'t str, tag: &str) -> Option<&'t str> {
    let rest = &body[find(body, tag)? + tag.len()..];
    Some(rest[..next_tag(rest).map_or(rest.len(), |tag| tag.start)].trim())
}

/// What is inside `text`, if it is one CDATA section.
pub(crate) fn unwrapped(text: &str) -> &str {
    text.strip_prefix(CDATA[0]).and_then(|rest| rest.strip_suffix(CDATA[1])).map_or(text, str::trim)
}

/// A CDATA section is text, whatever it holds.
fn next_tag(text: &str) -> Option<std::ops::Range<usize>> {
    let (bytes, mut literal_until) = (text.as_bytes(), 0);
    memchr::memchr_iter(b'<', bytes).find_map(|start| {
        if start >= literal_until && text[start..].starts_with(CDATA[0]) {
            literal_until = text[start..].find(CDATA[1]).map_or(text.len(), |end| start + end);
        }
        let rest = &bytes[start + 1..];
        rest.first().filter(|c| start >= literal_until && (c.is_ascii_alphabetic() || b"/!?".contains(c)))?;
        let end = memchr::memchr2(b'<', b'>', rest).filter(|&end| rest[end] == b'>')?;
        Some(start..start + end + 2)
    })
}

/// Markup without its tags, with entities decoded and white space evened.
pub(crate) fn plain_text(mut markup: &str) -> String {
    let mut text = String::new();
    let mut push = |part: &str| part.split_ascii_whitespace().for_each(|word| text.extend([word, " "]));
    while !markup.is_empty() {
        let tag = next_tag(markup).unwrap_or(markup.len()..markup.len());
        let mut rest = &markup[..tag.start];
        while !rest.is_empty() {
            let (escaped, section) = rest.split_once(CDATA[0]).unwrap_or((rest, ""));
            let (literal, following) = section.split_once(CDATA[1]).unwrap_or((section, ""));
            push(&html_escape::decode_html_entities(escaped));
            push(literal);
            rest = following;
        }
        markup = &markup[tag.end..];
    }
    text.pop();
    text
}
