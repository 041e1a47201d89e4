use super::{Cache, Endpoint, Generator, Prompt, Sampling, Server};
use crate::{Error, Method, Result};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A model as a user names it. What is `None` takes its default.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ModelOptions {
    /// `local`, `local:REPO_OR_PATH`, or a model's name on a server.
    pub llm: String,
    /// The server; the default is `OPENAI_BASE_URL`.
    pub endpoint: Option<String>,
    /// The environment variable that holds the server's key.
    pub api_key_env: Option<String>,
    /// A JSON object to add to each request.
    pub extra_body: Option<String>,
    /// Requests open at once.
    pub concurrency: Option<usize>,
    /// Seconds that a request may take.
    pub timeout: Option<f64>,
    /// How often a failed request is sent again.
    pub retries: Option<u32>,
    /// A preset's name, a template file, or a template.
    pub prompt: Option<String>,
    /// Documents a query.
    pub samples: Option<usize>,
    /// The most tokens in a document.
    pub max_tokens: Option<usize>,
    /// The sampling temperature.
    pub temperature: Option<f64>,
    /// The first sample's seed.
    pub seed: Option<u32>,
    /// A folder to keep documents in; `None` keeps nothing.
    pub cache: Option<PathBuf>,
}

impl ModelOptions {
    /// The model `llm`, with every default.
    pub fn new(llm: impl Into<String>) -> Self {
        Self { llm: llm.into(), ..Self::default() }
    }

    /// A generator for documents that `method` will use, since Query2Doc samples in its own way.
    pub fn generator(&self, method: Option<Method>) -> Result<Generator> {
        let prompt = self.prompt()?;
        let generator = match self.llm.strip_prefix("local") {
            Some("") => self.local(None)?,
            Some(rest) if rest.starts_with(':') => self.local(Some(&rest[1..]))?,
            _ => Generator::new(self.server()?),
        };
        let usual = if method == Some(Method::Query2Doc) { Sampling::QUERY2DOC } else { generator.sampling };
        let sampling = Sampling {
            samples: self.samples.unwrap_or(usual.samples),
            max_tokens: self.max_tokens.unwrap_or(usual.max_tokens),
            temperature: self.temperature.unwrap_or(usual.temperature),
            seed: self.seed.unwrap_or(usual.seed),
        };
        sampling.check()?;
        Ok(Generator { prompt, sampling, cache: self.cache.as_ref().map(Cache::new), ..generator })
    }

    fn prompt(&self) -> Result<Prompt> {
        let Some(given) = &self.prompt else { return Ok(Prompt::default()) };
        match Prompt::preset(given) {
            Some(preset) => Ok(preset),
            None if Path::new(given).exists() => Ok(Prompt::template(&daresay_formats::read_text(given.as_ref())?)?),
            None => Prompt::template(given).map_err(|_| {
                Error::Invalid(format!(
                    "the prompt {given:?} is not a file, a template with {{query}}, or one of: {}",
                    Prompt::presets().join(", ")
                ))
            }),
        }
    }

    fn server(&self) -> Result<Server> {
        let mut endpoint = Endpoint::new(self.endpoint.as_deref(), self.api_key_env.as_deref())
            .map_err(|error| Error::Invalid(error.to_string()))?;
        if let Some(seconds) = self.timeout {
            let in_range = (0.001..=1e6).contains(&seconds).then(|| Duration::from_secs_f64(seconds));
            endpoint.timeout = in_range.ok_or_else(|| {
                Error::Invalid(format!("the timeout is {seconds}; make it from 0.001 to 1000000 seconds"))
            })?;
        }
        endpoint.retries = self.retries.unwrap_or(endpoint.retries);
        let server = Server::new(&self.llm, endpoint).extra_body(self.extra_body.as_deref().unwrap_or("{}"))?;
        Ok(self.concurrency.into_iter().fold(server, Server::with_concurrency))
    }

    #[cfg(feature = "local")]
    fn local(&self, name: Option<&str>) -> Result<Generator> {
        if self.endpoint.is_some() || self.extra_body.is_some() {
            return Err(Error::Invalid(
                "the embedded model takes no endpoint or extra body; name the server's model instead of \"local\""
                    .into(),
            ));
        }
        Ok(Generator::new(super::Local::open(name.unwrap_or(super::Local::DEFAULT))?))
    }

    #[cfg(not(feature = "local"))]
    fn local(&self, _: Option<&str>) -> Result<Generator> {
        Err(Error::Invalid("the embedded model needs the cargo feature \"local\"".into()))
    }
}
