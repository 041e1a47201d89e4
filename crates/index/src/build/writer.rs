use super::flush::flush;
use super::run::Run;
use super::transaction::Transaction;
use super::workers::{Batch, Inverted, Workers};
use super::{BuildOptions, Mode, Stage, check_ids, inverter};
use crate::manifest::{Checkpoint, Manifest};
use crate::reader::open_segments;
use crate::segment::SegmentWriter;
use crate::store::{Field, Role, encode_field};
use crate::{Error, MOST_DOCUMENTS, Result, length, varint};
use daresay_analysis::Analyzer;
use std::path::Path;

/// Builds an index on all cores, in bounded memory. Readers see nothing until [`IndexWriter::finish`].
///
/// Dropped unfinished, it keeps its finished segments for a later build with the same
/// [fingerprint](BuildOptions::fingerprint), and otherwise leaves nothing behind.
pub struct IndexWriter {
    options: BuildOptions,
    manifest: Manifest,
    existing: u64,
    resumed: u64,
    added: u64,
    /// A write has failed and lost documents, so the build must not be finished.
    broken: bool,
    record: Vec<u8>,
    batch: Batch,
    workers: Workers,
    open: Option<OpenSegment>,
    /// Last, so that it sweeps after the open segment's files are closed.
    transaction: Transaction,
}

struct OpenSegment {
    writer: SegmentWriter,
    runs: Vec<(u32, Run)>,
    run_bytes: usize,
}

impl IndexWriter {
    /// Takes the folder's lock and starts a build.
    pub fn new(folder: &Path, mut options: BuildOptions) -> Result<Self> {
        options.check()?;
        let chosen = options.analyzer.as_ref().map(|analyzer| (analyzer.name(), analyzer.stop_words()));
        let settings = format!("{:?} {chosen:?} {:?} ", options.mode == Mode::Append, options.store_text);
        options.fingerprint = options.fingerprint.map(|input| settings + &input);
        let (transaction, checkpoint) = Transaction::begin(folder, options.mode, options.fingerprint.as_deref())?;
        let base = match options.mode {
            Mode::Append => appendable(folder, &options)?,
            _ => Manifest::new(
                options.analyzer.as_ref().unwrap_or(&Analyzer::english()),
                options.store_text.unwrap_or(true),
            ),
        };
        let existing = base.documents();
        let usable = |manifest: &Manifest| {
            manifest.segments.starts_with(&base.segments) && open_segments(folder, manifest).is_ok()
        };
        let manifest = checkpoint.filter(usable).unwrap_or(base);
        let workers = Workers::start(&options, &manifest.analyzer(folder)?, manifest.stores_text);
        let (workers, resumed) = (workers.map_err(Error::io(folder))?, manifest.documents() - existing);
        (options.on_stage)(Stage::Reading);
        let (record, batch, open) = Default::default();
        Ok(Self {
            options,
            manifest,
            existing,
            resumed,
            added: 0,
            broken: false,
            record,
            batch,
            workers,
            open,
            transaction,
        })
    }

    /// The number of documents that the index had before an append.
    pub fn existing_documents(&self) -> u64 {
        self.existing
    }

    /// The number of documents that an interrupted build finished. Add them again; they are passed over.
    pub fn resumed_documents(&self) -> u64 {
        self.resumed
    }

    /// Adds a document. A repeated id is found by [`IndexWriter::finish`].
    pub fn add<'a>(&mut self, id: &str, fields: impl IntoIterator<Item = Field<&'a str>>) -> Result<()> {
        if self.added < self.resumed {
            self.added += 1;
            return Ok(());
        }
        if self.existing + self.added == MOST_DOCUMENTS {
            return Err(Error::Refused(format!("an index holds at most {MOST_DOCUMENTS} documents; build shards")));
        }
        self.record.clear();
        for field in fields.into_iter().filter(|field| self.manifest.stores_text || field.role == Role::Indexed) {
            if self.record.len() + field.name.len() + field.value.len() > self.options.largest_record() {
                let limit = self.options.largest_record() >> 20;
                let remedy = "split it, or raise --memory to 8 times its size";
                return Err(Error::Refused(format!("the document {id:?} is over the limit of {limit} MiB; {remedy}")));
            }
            encode_field(&mut self.record, field);
        }
        varint::put_bytes(&mut self.batch.records, &self.record);
        varint::put_bytes(&mut self.batch.ids, id.as_bytes());
        self.batch.documents += 1;
        self.added += 1;
        if self.batch.records.len() + self.batch.ids.len() >= self.options.batch_bytes()
            || self.batch.documents == inverter::MOST_DOCUMENTS.min(self.options.most_segment_documents())
        {
            self.record = Vec::new();
            self.send_batch(2 * self.options.workers())?;
        }
        Ok(())
    }

    /// Writes what is left, checks the ids, and makes the index current.
    pub fn finish(mut self) -> Result<()> {
        self.send_batch(0)?;
        self.close_segment()?;
        let Self { options, manifest, workers, transaction, .. } = self;
        drop(workers);
        (options.on_stage)(Stage::CheckingIds);
        let checked = open_segments(&transaction.folder, &manifest).and_then(|all| check_ids(&all, options.memory / 2));
        if let Err(Error::DuplicateId { .. } | Error::Damaged { .. }) = checked {
            transaction.drop_checkpoint();
        }
        checked?;
        (options.on_stage)(Stage::Committing);
        transaction.commit(&manifest)?;
        (options.on_stage)(Stage::CleaningUp);
        Ok(())
    }

    /// Ends a build whose input is wrong, keeping nothing of it.
    pub fn abandon(self) {
        self.transaction.drop_checkpoint();
    }

    /// Hands over the open batch, and waits until at most `most_pending` are with the workers.
    fn send_batch(&mut self, most_pending: usize) -> Result<()> {
        if std::mem::replace(&mut self.broken, true) {
            return Err(Error::Refused("an earlier error has ended this build; start it again".into()));
        }
        if self.batch.documents > 0 {
            self.workers.give(std::mem::take(&mut self.batch));
        }
        while let (count, bytes) = self.workers.load()
            && (count > most_pending || bytes > self.options.memory / 24)
            && let Some(inverted) = self.workers.take(&self.transaction.folder)?
        {
            self.absorb(inverted)?;
        }
        self.broken = false;
        Ok(())
    }

    fn absorb(&mut self, batch: Inverted) -> Result<()> {
        let is_full = |open: &OpenSegment| {
            open.writer.info.documents as usize + batch.lengths.len() > self.options.most_segment_documents()
                || open.run_bytes + open.writer.memory() > self.options.run_bytes()
        };
        if self.open.as_ref().is_some_and(is_full) {
            self.close_segment()?;
            (self.options.on_stage)(Stage::Reading);
        }
        let open = match &mut self.open {
            Some(open) => open,
            none => {
                let number = self.transaction.take_number();
                let writer = SegmentWriter::create(&self.transaction.folder, number, self.manifest.stores_text)?;
                none.insert(OpenSegment { writer, runs: Vec::new(), run_bytes: 0 })
            }
        };
        open.run_bytes += batch.run.memory();
        open.runs.push((open.writer.info.documents, batch.run));
        let mut ids = batch.ids.as_slice();
        for (id, exact) in std::iter::from_fn(|| varint::take_bytes(&mut ids)).zip(batch.lengths) {
            open.writer.push_document(id, length::encode(exact))?;
            open.writer.info.total_length += u64::from(exact);
        }
        open.writer
            .store
            .iter_mut()
            .try_for_each(|store| batch.blocks.iter().try_for_each(|block| store.push_block(block)))
    }

    fn close_segment(&mut self) -> Result<()> {
        let Some(open) = self.open.take() else { return Ok(()) };
        let mut terms = open.writer.start_terms()?;
        (self.options.on_stage)(Stage::WritingSegment);
        flush(&open.runs, &mut terms, &self.options)?;
        self.manifest.segments.push(terms.finish()?);
        match self.options.fingerprint.clone() {
            Some(fingerprint) => {
                Checkpoint { fingerprint, manifest: self.manifest.clone() }.write(&self.transaction.folder)
            }
            None => Ok(()),
        }
    }
}

/// The index's manifest, if the options agree with it.
fn appendable(folder: &Path, options: &BuildOptions) -> Result<Manifest> {
    let manifest = Manifest::read(folder)?;
    open_segments(folder, &manifest)?;
    let refuse = |what: &str| {
        Err(Error::Refused(format!("{} was built with {what}; leave that option out to append", folder.display())))
    };
    let analyzer = manifest.analyzer(folder)?;
    if options.analyzer.as_ref().is_some_and(|chosen| *chosen != analyzer) {
        return refuse("another analyzer or stop list");
    }
    if options.store_text.is_some_and(|chosen| chosen != manifest.stores_text) {
        return refuse("the other choice about storing text");
    }
    Ok(manifest)
}
