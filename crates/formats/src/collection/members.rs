//! Which files of a folder or archive hold documents, told from their names.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Records,
    Text,
    Markdown,
    /// No extension, or a number, as in MS MARCO's bundles and TREC's disks: the contents decide.
    Unmarked,
    Other,
}

impl Kind {
    pub fn of(path: &str) -> Self {
        let name = file_name(path);
        let packed = [".gz", ".zst", ".zstd", ".bz2", ".xz", ".z"].iter().find_map(|end| name.strip_suffix(end));
        match packed.unwrap_or(&name).rsplit_once('.').map(|(_, extension)| extension) {
            Some("txt") => Self::Text,
            Some("md" | "markdown") => Self::Markdown,
            Some("jsonl" | "ndjson" | "json" | "tsv" | "tab" | "csv" | "parquet") => Self::Records,
            Some("sgml" | "sgm" | "trec" | "xml" | "tar" | "tgz" | "zip") => Self::Records,
            Some(extension) if !extension.starts_with(|c: char| c.is_ascii_digit()) => Self::Other,
            _ => Self::Unmarked,
        }
    }

    pub fn is_prose(self) -> bool {
        matches!(self, Self::Text | Self::Markdown)
    }
}

/// What a folder or archive is as a whole.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contents {
    /// Mostly prose, of which a README is a document like any other.
    Notes,
    /// A collection's files, perhaps with its queries and judgments.
    Records,
    /// The same, with a file called `corpus`; `test` is then not one of its parts.
    Corpus,
}

impl Contents {
    pub fn of<'p>(paths: impl IntoIterator<Item = &'p String>) -> Self {
        let (mut prose, mut records) = (0, 0);
        for path in paths.into_iter().filter(|path| !is_hidden(path) && !accompanies(path)) {
            match Kind::of(path) {
                Kind::Records if stem(path) == "corpus" => return Self::Corpus,
                Kind::Records | Kind::Unmarked => records += 1,
                Kind::Text | Kind::Markdown => prose += 1,
                Kind::Other => {}
            }
        }
        if records == 0 || prose > 2 * records { Self::Notes } else { Self::Records }
    }

    /// Why the file is passed over, if it is.
    pub fn objection(self, path: &str) -> Option<&'static str> {
        let is_split = self == Self::Corpus && ["train", "dev", "test"].contains(&stem(path).as_str());
        match Kind::of(path) {
            _ if is_hidden(path) => Some("a hidden file"),
            Kind::Other => Some("not a kind of file that holds documents"),
            kind if self == Self::Notes && kind.is_prose() && !is_trec_companion(path) => None,
            _ if accompanies(path) || is_split => Some("its name says that it holds no documents"),
            _ if self == Self::Notes => Some("the rest are .txt and .md files; name it to index it too"),
            _ => None,
        }
    }
}

fn file_name(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase()
}

fn stem(path: &str) -> String {
    file_name(path).split('.').next().unwrap_or_default().into()
}

/// Queries, judgments and the like, which are shipped beside a collection and are not part of it.
fn accompanies(path: &str) -> bool {
    const WORDS: [&str; 9] =
        ["queries", "qrels", "topics", "hypothetical", "readme", "license", "top100", "top1000", "triples"];
    let name = file_name(path);
    // "hot-topics.md" is a note, but "docdev-queries.tsv" is queries.
    let mut words =
        name.split(|c: char| !c.is_ascii_alphanumeric()).take(if Kind::of(path).is_prose() { 1 } else { usize::MAX });
    words.any(|word| WORDS.contains(&word))
        || ["query", "qrel"].contains(&stem(path).as_str())
        || path.split('/').any(|folder| folder.eq_ignore_ascii_case("qrels"))
}

/// Even among notes, `qrels.dl19.txt` and `topics.txt` are not documents; `topics.md` and `topics to raise.txt` are.
fn is_trec_companion(path: &str) -> bool {
    let stem = stem(path);
    Kind::of(path) == Kind::Text && (stem.starts_with("qrels") || ["queries", "topics"].contains(&stem.as_str()))
}

pub(super) fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| (part.starts_with('.') && part != "." && part != "..") || part == "__MACOSX")
}
