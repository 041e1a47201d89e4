//! Progress on standard error. Bars show only on a terminal.

use crate::failure::Result;
use crate::say;
use daresay::generate::{Batch, Generator, Progress, generate_all};
use daresay::{BuildOptions, Built, Reading, Stage};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(200);

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}

/// A bar that counts `things`.
pub(crate) fn counter(things: &str) -> ProgressBar {
    ProgressBar::no_length()
        .with_style(style(&format!("{{wide_bar}} {{human_pos}}/{{human_len}} {things}, {{eta}} left")))
}

pub(crate) fn build(inputs: &[PathBuf], folder: &Path, options: BuildOptions, reading: &Reading) -> Result<Built> {
    let bar = ProgressBar::no_length().with_style(style("{prefix}: {msg}"));
    let staged = bar.clone();
    let on_stage = Arc::new(move |stage| {
        staged.set_prefix(match stage {
            Stage::Reading => "reading",
            Stage::WritingSegment => "writing a segment",
            Stage::CheckingIds => "checking ids",
            Stage::Committing | Stage::CleaningUp => "finishing",
        });
    });
    let (running, ended) = mpsc::channel::<()>();
    let built = std::thread::scope(|scope| {
        let bar = &bar;
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                if let (None, total @ 1..) = (bar.length(), reading.total_bytes.load(Relaxed)) {
                    bar.set_length(total);
                    bar.set_style(style("{prefix}: {msg} {wide_bar} {percent}%, {eta} left"));
                }
                let documents = reading.documents_read.load(Relaxed);
                let rate = (documents as f64 / bar.elapsed().as_secs_f64()) as u64;
                bar.set_message(format!("{} documents, {} a second", HumanCount(documents), HumanCount(rate)));
                bar.set_position(reading.bytes_read.load(Relaxed));
            }
        });
        let _running = running;
        daresay::build(inputs, folder, BuildOptions { on_stage, ..options }, reading, &|message| {
            bar.suspend(|| crate::note(message))
        })
    });
    bar.finish_and_clear();
    Ok(built?)
}

pub(crate) fn generate(generator: &Generator, queries: &[&str]) -> daresay::Result<Batch> {
    let (bar, start) = (counter("queries"), Instant::now());
    let batch = generate_all(generator, queries, &AtomicBool::new(false), &|progress| match progress {
        Progress::Starting(0) => {}
        Progress::Starting(uncached) => {
            say(&format!(
                "{uncached} of {} queries are not cached; asking for {} of each",
                queries.len(),
                crate::counted(generator.sampling.samples as u64, "samples")
            ));
            bar.set_length(uncached as u64);
        }
        Progress::Finished => bar.inc(1),
    });
    bar.finish_and_clear();
    generator.model.notes().into_iter().for_each(crate::note);
    let batch = batch?;
    if bar.length().is_some() {
        let (read, written) = (HumanCount(batch.usage.prompt_tokens), HumanCount(batch.usage.completion_tokens));
        say(&format!("the model read {read} tokens and wrote {written} in {:.1} s", start.elapsed().as_secs_f64()));
    }
    Ok(batch)
}
