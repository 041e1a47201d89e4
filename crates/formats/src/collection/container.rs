//! Folders and archives.

use super::members::{Contents, is_hidden};
use super::{Reader, Step};
use crate::stream::{self, Stream};
use crate::{Error, Result};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

/// Archives inside archives.
const DEEPEST: usize = 4;
const TAR_BLOCK: u64 = 512;

/// A file on its way to be read.
pub(super) struct Member {
    /// For messages.
    pub name: String,
    /// Its path within what the user named.
    pub path: String,
    /// How many folders and archives it was found in.
    pub depth: usize,
}

/// Every file at or under `input` in the order that it is read, leaving out hidden folders and indexes.
pub fn files_under(input: &Path, note: crate::Note) -> Result<Vec<PathBuf>> {
    let wanted = |entry: &walkdir::DirEntry| {
        let folder = entry.depth() > 0 && entry.file_type().is_dir();
        let unwanted =
            folder && (is_hidden(&entry.file_name().to_string_lossy()) || entry.path().join("daresay.lock").exists());
        if unwanted {
            note(format!("{}: passed over, as a hidden folder or an index", entry.path().display()));
        }
        !unwanted
    };
    let entries = walkdir::WalkDir::new(input).follow_links(true).sort_by_file_name().into_iter().filter_entry(wanted);
    let files = entries.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()));
    files.map(|entry| entry.map(walkdir::DirEntry::into_path).map_err(Error::io(input.display()))).collect()
}

impl Reader<'_> {
    pub(super) fn input(&mut self, input: &Path) -> Step {
        if !input.is_dir() {
            return self.path(input, input.file_name().unwrap_or_default().to_string_lossy().into(), 0);
        }
        let files = files_under(input, self.note)?;
        let relative = |file: &PathBuf| {
            file.strip_prefix(input).unwrap_or(file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
        };
        let paths: Vec<String> = files.iter().map(relative).collect();
        let contents = Contents::of(&paths);
        for (file, path) in files.iter().zip(paths) {
            if self.admits(&file.display().to_string(), &path, contents) {
                self.path(file, path, 1)?;
            }
        }
        Ok(())
    }

    fn admits(&self, name: &str, path: &str, contents: Contents) -> bool {
        contents.objection(path).map(|reason| (self.note)(format!("{name}: passed over: {reason}"))).is_none()
    }

    fn path(&mut self, file: &Path, path: String, depth: usize) -> Step {
        let (name, stream) = stream::open(file)?;
        let counted = Counted { stream, count: &self.options.bytes_read };
        self.member(&Member { name, path, depth }, Box::new(counted), Some(file).filter(|file| file.is_file()))
    }

    /// `on_disk` spares a copy of formats that are read from their end.
    fn member(&mut self, member: &Member, stream: Stream, on_disk: Option<&Path>) -> Step {
        let name = &member.name;
        if member.depth > DEEPEST {
            return Err(Error::file(name, format!("archives are nested more than {DEEPEST} deep; unpack them")).into());
        }
        let (packed, stream) = stream::peek(stream, 4).map_err(Error::io(name))?;
        let (head, stream) = stream::decompress(stream).and_then(|s| stream::peek(s, 512)).map_err(Error::io(name))?;
        let on_disk = on_disk.filter(|_| head.starts_with(&packed));
        match &head[..] {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
                self.zip(member, seekable(stream, on_disk).map_err(Error::io(name))?)
            }
            #[cfg(feature = "parquet")]
            [b'P', b'A', b'R', b'1', 0x15, ..] => {
                self.parquet(name, seekable(stream, on_disk).map_err(Error::io(name))?)
            }
            #[cfg(not(feature = "parquet"))]
            [b'P', b'A', b'R', b'1', 0x15, ..] => {
                Err(Error::file(name, "Parquet needs the cargo feature \"parquet\"").into())
            }
            _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) && head.contains(&0) => {
                self.tar(member, stream)
            }
            _ => self.text(member, stream),
        }
    }

    fn inner(&mut self, archive: &Member, path: &str, contents: Contents, stream: Stream) -> Step {
        let path = path.trim_start_matches("./");
        let member = Member { name: format!("{}: {path}", archive.name), path: path.into(), depth: archive.depth + 1 };
        if self.admits(&member.name, path, contents) { self.member(&member, stream, None) } else { Ok(()) }
    }

    /// Archives joined end to end, as by `cat`, are read as one.
    fn tar(&mut self, member: &Member, mut stream: Stream) -> Step {
        let mut block = Vec::new();
        loop {
            self.tar_entries(member, block.as_slice().chain(&mut stream))?;
            // Reading to the end checks the compressor's checksum, and that the archive was not cut between members.
            for padding in 0u64.. {
                block.clear();
                match stream.by_ref().take(TAR_BLOCK).read_to_end(&mut block).map_err(Error::io(&member.name))? {
                    0 if padding == 0 => {
                        return Err(Error::file(&member.name, "the archive is cut short; fetch it again").into());
                    }
                    0 => return Ok(()),
                    _ if block.iter().any(|&byte| byte != 0) => break,
                    _ => {}
                }
            }
        }
    }

    fn tar_entries(&mut self, member: &Member, stream: impl Read) -> Step {
        let mut archive = tar::Archive::new(stream);
        for entry in archive.entries().map_err(Error::io(&member.name))? {
            let entry = entry.map_err(Error::io(&member.name))?;
            let (path, kind) = (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), entry.header().entry_type());
            if kind.is_file() || kind.is_gnu_sparse() {
                // A stream does not tell what else it holds, and a tar is how collections are shipped.
                self.inner(member, &path, Contents::Records, Box::new(entry))?;
            } else if !kind.is_dir() && !kind.is_pax_global_extensions() {
                (self.note)(format!("{}: {path}: passed over: not a regular file", member.name));
            }
        }
        Ok(())
    }

    fn zip(&mut self, member: &Member, file: File) -> Step {
        let file = Counted { stream: io::BufReader::new(file), count: &self.options.bytes_read };
        let mut archive = zip::ZipArchive::new(file).map_err(Error::io(&member.name))?;
        if archive.has_duplicate_names() {
            return Err(Error::file(&member.name, "two of its members have one name; pack it again").into());
        }
        let paths = archive.file_names().map(|path| path.map(String::from)).collect::<Result<Vec<_>, _>>();
        let mut paths: Vec<(usize, String)> = paths.map_err(Error::io(&member.name))?.into_iter().enumerate().collect();
        if paths.iter().any(|(_, path)| path == "[Content_Types].xml") {
            return Err(Error::file(&member.name, "this is an Office file; save it as CSV or text").into());
        }
        paths.retain(|(_, path)| !path.ends_with('/'));
        paths.sort_by(|a, b| a.1.cmp(&b.1));
        let contents = Contents::of(paths.iter().map(|(_, path)| path));
        for (number, path) in paths {
            let entry = archive.by_index(number).map_err(Error::io(&member.name))?;
            self.inner(member, &path, contents, Box::new(entry))?;
        }
        Ok(())
    }
}

fn seekable(mut stream: Stream, on_disk: Option<&Path>) -> io::Result<File> {
    on_disk.map(File::open).unwrap_or_else(|| {
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut stream, &mut copy)?;
        copy.rewind().map(|()| copy)
    })
}

struct Counted<'a, S> {
    stream: S,
    count: &'a AtomicU64,
}

impl<S: Read> Read for Counted<'_, S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.stream.read(buffer)?;
        self.count.fetch_add(read as u64, Ordering::Relaxed);
        Ok(read)
    }
}

impl<S: Seek> Seek for Counted<'_, S> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.stream.seek(to)
    }
}
