use crate::failure::Result;
use daresay::{Method, Settings};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Scoring and feedback", allow_negative_numbers = true)]
pub(crate) struct SettingsFlags {
    /// A settings file, as `tune` writes; flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// BM25's k1 [default: 0.9]
    #[arg(long, value_name = "X")]
    k1: Option<f64>,
    /// BM25's b [default: 0.4]
    #[arg(long, value_name = "X")]
    b: Option<f64>,
    /// rocchio, rm3, average, concat, query2doc or mugi [default: rocchio, or rm3 for --prf alone]
    #[arg(long, value_name = "METHOD")]
    pub feedback: Option<Method>,
    /// Feedback documents [default: every hypothetical one, or 8 retrieved]
    #[arg(long, value_name = "N")]
    fb_docs: Option<usize>,
    /// Feedback terms [default: 128]
    #[arg(long, value_name = "N")]
    fb_terms: Option<usize>,
    /// Drop feedback terms that are in more than this share of the documents [default: 0.1]
    #[arg(long, value_name = "X")]
    max_df: Option<f64>,
    /// Rocchio's weight for the query [default: 1]
    #[arg(long, value_name = "X")]
    alpha: Option<f64>,
    /// Rocchio's weight for the feedback [default: 0.75]
    #[arg(long, value_name = "X")]
    beta: Option<f64>,
    /// RM3's share for the query [default: 0.5]
    #[arg(long, value_name = "X")]
    lambda: Option<f64>,
    /// MuGI's divisor for the query's repeats [default: 5]
    #[arg(long, value_name = "X")]
    phi: Option<f64>,
}

impl SettingsFlags {
    pub fn settings(&self) -> Result<Settings> {
        let base = self.config.as_ref().map(Settings::load).transpose()?.unwrap_or_default();
        let settings = Settings {
            k1: self.k1.unwrap_or(base.k1),
            b: self.b.unwrap_or(base.b),
            feedback: self.feedback.or(base.feedback),
            fb_docs: self.fb_docs.or(base.fb_docs),
            fb_terms: self.fb_terms.unwrap_or(base.fb_terms),
            max_df: self.max_df.unwrap_or(base.max_df),
            alpha: self.alpha.unwrap_or(base.alpha),
            beta: self.beta.unwrap_or(base.beta),
            lambda: self.lambda.unwrap_or(base.lambda),
            phi: self.phi.unwrap_or(base.phi),
        };
        settings.check()?;
        Ok(settings)
    }

    /// The flags that were given, and that `method` does not read.
    pub fn unused_by(&self, method: Method) -> impl Iterator<Item = &'static str> {
        let picks_terms = method.picks_terms();
        let flags = [
            ("--fb-terms", self.fb_terms.is_some(), picks_terms),
            ("--max-df", self.max_df.is_some(), picks_terms),
            ("--alpha", self.alpha.is_some(), method == Method::Rocchio),
            ("--beta", self.beta.is_some(), method == Method::Rocchio),
            ("--lambda", self.lambda.is_some(), method == Method::Rm3),
            ("--phi", self.phi.is_some(), method == Method::Mugi),
        ];
        flags.into_iter().filter(|&(_, given, used)| given && !used).map(|(name, ..)| name)
    }

    /// Whether a flag was given that does nothing without feedback documents.
    pub fn shapes_feedback(&self) -> bool {
        let numbers = [self.max_df, self.alpha, self.beta, self.lambda, self.phi];
        self.feedback.is_some() || self.fb_docs.or(self.fb_terms).is_some() || numbers.iter().any(Option::is_some)
    }
}
