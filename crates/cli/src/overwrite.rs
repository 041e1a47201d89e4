//! Keeps any command from writing its results over a file that it reads.

use crate::failure::{Result, usage};
use clap::ArgMatches;
use std::path::PathBuf;

const WRITTEN: [&str; 2] = ["output", "report"];

pub(crate) fn refuse_overwriting(flags: &ArgMatches) -> Result {
    let paths = |name: &str| flags.try_get_many::<PathBuf>(name).ok().flatten().into_iter().flatten();
    // A prompt is text, or the name of a file.
    let prompt = flags.try_get_one::<String>("prompt").ok().flatten().map(PathBuf::from);
    let read = flags.ids().map(clap::Id::as_str).filter(|name| !WRITTEN.contains(name)).flat_map(paths);
    let files = read.chain(&prompt).filter(|path| path.is_file());
    // Every file in a collection's folder is read.
    let inputs: Vec<PathBuf> = files.chain(paths("collection")).filter_map(|path| path.canonicalize().ok()).collect();
    for written in WRITTEN.into_iter().flat_map(paths).filter(|path| path.is_file()) {
        if written.canonicalize().is_ok_and(|written| inputs.iter().any(|input| written.starts_with(input))) {
            return usage(format!("{} is also an input, and would be lost; write to another file", written.display()));
        }
    }
    Ok(())
}
