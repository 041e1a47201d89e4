use crate::errors::{note, parse, raise};
use crate::interruptible::interruptible;
use daresay::formats::Place;
use daresay::formats::collection::Schema;
use daresay::neural::Embedding;
use daresay::{Analyzer, BuildOptions, Built, Mode, Reading};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

/// `BuildOptions` in `_types.py`.
#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    append: bool,
    overwrite: bool,
    store_text: Option<bool>,
    analyzer: Option<String>,
    stop_words: Option<Vec<String>>,
    threads: Option<usize>,
    memory: Option<String>,
    id_field: Option<String>,
    text_fields: Vec<String>,
    skip_bad: bool,
}

fn options(json: &str) -> PyResult<(BuildOptions, Reading)> {
    let (given, usual): (Options, _) = (parse(json)?, BuildOptions::default());
    let mode = match (given.append, given.overwrite) {
        (true, true) => return Err(PyValueError::new_err("give append or overwrite, not both")),
        (true, _) => Mode::Append,
        (_, true) => Mode::Overwrite,
        _ => Mode::Create,
    };
    let named = given.analyzer.as_deref().map(Analyzer::named).transpose().map_err(raise)?;
    let analyzer =
        given.stop_words.map(|words| named.clone().unwrap_or_else(Analyzer::english).with_stop_words(words)).or(named);
    let memory = given.memory.as_deref().map_or(Ok(usual.memory), daresay::parse_size).map_err(raise)?;
    let schema = Schema { id_field: given.id_field, text_fields: given.text_fields };
    let build = BuildOptions {
        mode,
        analyzer,
        store_text: given.store_text,
        threads: given.threads.unwrap_or(usual.threads),
        memory,
        ..usual
    };
    Ok((build, Reading { schema, skip_bad: given.skip_bad, ..Default::default() }))
}

#[pyfunction]
pub(crate) fn build(py: Python, inputs: Vec<PathBuf>, folder: PathBuf, json: &str) -> PyResult<()> {
    let (build, reading) = options(json)?;
    interruptible(py, move |stop| {
        daresay::build(&inputs, &folder, build, &Reading { stop, ..reading }, &note).map(drop)
    })
}

#[pyfunction]
pub(crate) fn merge(py: Python, sources: Vec<PathBuf>, folder: PathBuf, json: &str) -> PyResult<()> {
    let (build, _) = options(json)?;
    interruptible(py, move |_| daresay::merge(&sources, &folder, &build))
}

#[pyfunction]
pub(crate) fn import_ciff(py: Python, path: PathBuf, folder: PathBuf, json: &str) -> PyResult<()> {
    let (build, _) = options(json)?;
    interruptible(py, move |_| daresay::ciff::import(&path, &folder, &build, &note))
}

#[pyfunction]
pub(crate) fn embed(
    py: Python,
    folder: PathBuf,
    model: &str,
    vectors: Option<PathBuf>,
    overwrite: bool,
    approximate: bool,
) -> PyResult<()> {
    let how = Embedding { model: parse(model)?, vectors, overwrite, approximate };
    interruptible(py, move |stop| daresay::neural::embed(&folder, &how, &|_| !stop.load(Relaxed)))
}

/// A build from records that Python supplies as JSON.
#[pyclass(frozen, module = "daresay._native")]
pub(crate) struct Writer {
    /// `None` once it is finished or closed.
    open: Mutex<Option<(daresay::Writer, Built)>>,
    reading: Reading,
}

#[pymethods]
impl Writer {
    #[new]
    fn new(folder: PathBuf, json: &str) -> PyResult<Self> {
        let (build, reading) = options(json)?;
        Ok(Self {
            open: Mutex::new(Some((daresay::Writer::new(folder, build).map_err(raise)?, Built::default()))),
            reading,
        })
    }

    fn add(&self, py: Python, records: Vec<String>) -> PyResult<()> {
        let (mut writer, mut built) = self.take()?;
        let mut add = |json: &String| {
            let place = Place { file: "the records", line: built.documents + built.skipped + 1 };
            match self.reading.schema.parse(json, place, (built.documents == 0).then_some(&note)) {
                Ok(document) => return writer.add_document(&document).map(|()| built.documents += 1),
                Err(bad) if self.reading.skip_bad => {
                    note(format!("skipped {bad}"));
                    built.skipped += 1;
                }
                Err(bad) => return Err(bad.into()),
            }
            Ok(())
        };
        py.detach(|| records.iter().try_for_each(&mut add)).map_err(raise)?;
        *self.open.lock().unwrap_or_else(PoisonError::into_inner) = Some((writer, built));
        Ok(())
    }

    fn finish(&self, py: Python) -> PyResult<()> {
        let (writer, built) = self.take()?;
        if built.documents == 0 {
            return Err(PyValueError::new_err("there are no documents to index: every record was skipped"));
        }
        interruptible(py, move |_| writer.finish())
    }

    /// Gives up an unfinished build, and the folder's lock.
    fn close(&self) {
        drop(self.take());
    }
}

impl Writer {
    fn take(&self) -> PyResult<(daresay::Writer, Built)> {
        self.open
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
            .ok_or_else(|| PyValueError::new_err("the build has ended"))
    }
}
