//! Several collections and models from one TOML file, as in the paper's table.

mod summary;

pub use summary::Summary;

use crate::{Comparison, Source, Study, System};
use daresay::formats::{self, Note, qrels};
use daresay::generate::{Batch, Generator, ModelOptions};
use daresay::{BuildOptions, Index, Method, Result, Settings, topics};
use serde::Deserialize;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

/// The file's contents.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    /// By name. Each writes documents for the collections that have no file of its own.
    #[serde(default)]
    models: BTreeMap<String, ModelOptions>,
    #[serde(rename = "collection")]
    collections: Vec<Collection>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Collection {
    name: String,
    /// Collections of one group get an average of their own.
    group: Option<String>,
    index: PathBuf,
    /// Indexed if the index is not there yet.
    corpus: Option<PathBuf>,
    topics: PathBuf,
    qrels: PathBuf,
    prompt: Option<String>,
    recall_level: Option<i32>,
    #[serde(default)]
    remove_query: bool,
    /// By the name of the model that wrote them.
    #[serde(default)]
    hypothetical: BTreeMap<String, PathBuf>,
}

/// What a suite is run with.
#[allow(missing_docs)]
pub struct Context<'a> {
    /// What the file's paths are relative to.
    pub data: &'a Path,
    /// Gets a folder for each collection.
    pub output: &'a Path,
    pub k: usize,
    pub settings: Settings,
    pub threads: usize,
    /// For models that name none.
    pub cache: Option<PathBuf>,
    pub generate: &'a dyn Fn(&Generator, &[&str]) -> Result<Batch>,
    pub note: Note<'a>,
}

impl Suite {
    /// Reads the file, and checks its names.
    pub fn load(path: &Path) -> Result<Self> {
        let suite: Self = formats::read_toml(path)?;
        let refuse = |problem: String| Err(formats::Error::file(path.display(), problem).into());
        let mut seen = HashSet::new();
        if let Some(twin) =
            suite.collections.iter().find(|collection| !seen.insert(folder_name(&collection.name).to_lowercase()))
        {
            return refuse(format!("two collections have names like {:?}; rename one", twin.name));
        }
        Ok(suite)
    }

    /// Adds a model that was named outside the file.
    pub fn add_model(&mut self, options: ModelOptions) {
        self.models.insert(options.llm.clone(), options);
    }

    /// Compares every system on each collection that is there.
    pub fn run(&self, context: &Context) -> Result<Summary> {
        let mut summary = Summary::default();
        for collection in &self.collections {
            let path = |path: &PathBuf| context.data.join(path);
            let unindexed = collection.corpus.as_ref().filter(|_| !is_built(&path(&collection.index)));
            let outcome = match [unindexed.unwrap_or(&collection.index), &collection.topics, &collection.qrels]
                .into_iter()
                .map(path)
                .find(|path| !path.exists())
            {
                Some(absent) => Err(absent),
                None => Ok(self.compare(collection, unindexed, context)?),
            };
            summary.add(&collection.name, collection.group.as_deref(), outcome);
        }
        Ok(summary)
    }

    fn compare(&self, collection: &Collection, unindexed: Option<&PathBuf>, context: &Context) -> Result<Comparison> {
        let (path, note) = (|path: &PathBuf| context.data.join(path), context.note);
        let (folder, output) = (path(&collection.index), context.output.join(folder_name(&collection.name)));
        if let Some(corpus) = unindexed {
            note(format!("indexing {} in {}", path(corpus).display(), folder.display()));
            daresay::build(
                &[path(corpus)],
                &folder,
                BuildOptions { threads: context.threads, ..Default::default() },
                &Default::default(),
                note,
            )?;
        }
        let (index, qrels) = (Index::open(&folder)?, qrels::read(&path(&collection.qrels), note)?);
        let topics = topics::load(&path(&collection.topics), Some(&qrels), note)?;
        let (level, remove_query) = (collection.recall_level.unwrap_or(1), collection.remove_query);
        let study = |source: Source| -> Result<Study> {
            let cases = source.cases(&topics, &Method::ALL, note)?;
            Ok(Study {
                settings: context.settings,
                level,
                remove_query,
                threads: context.threads,
                ..Study::new(&index, &qrels, cases)
            })
        };
        let plain = study(Source::None)?;
        let mut rows = plain.run_all(context.k, Some(&output), &|_| {})?;
        let writers = self.models.keys().filter(|name| !collection.hypothetical.contains_key(*name));
        for name in collection.hypothetical.keys().chain(writers) {
            let study = match collection.hypothetical.get(name) {
                Some(file) => study(Source::File(&path(file)))?,
                None => {
                    let model = self.models[name].clone();
                    let (prompt, cache) = (
                        model.prompt.clone().or(collection.prompt.clone()),
                        model.cache.clone().or(context.cache.clone()),
                    );
                    study(Source::Model(&ModelOptions { prompt, cache, ..model }, context.generate))?
                }
            };
            for system in System::PAPER.into_iter().filter(|system| system.needs_documents()) {
                let row = study.run(system, context.k, Some(&output.join(folder_name(name))))?;
                rows.push(crate::Row { name: format!("{} ({name})", row.name), ..row });
            }
        }
        let comparison = Comparison::new(rows, &plain.judged(), level);
        comparison.save(&output).map(|()| comparison)
    }
}

fn is_built(folder: &Path) -> bool {
    !matches!(Index::open(folder), Err(daresay::Error::Index(daresay::raw::index::Error::NoIndex(_))))
}

fn folder_name(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
}
