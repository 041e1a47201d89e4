//! The `daresay` command, as a function, so that the Python package can install it too.

mod commands;
mod failure;
mod flags;
mod overwrite;
mod progress;

use clap::{CommandFactory, FromArgMatches, Parser};
use failure::Failure;
use std::ffi::OsString;
use std::io::Write;

/// Search with hypothetical documents and feedback, with Lucene's exact BM25 rankings.
#[derive(Parser)]
#[command(name = "daresay", bin_name = "daresay", version, max_term_width = 120)]
struct Call {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs a command line, whose first word is the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let parsed = Call::command().try_get_matches_from(arguments);
    let (call, matches) = match parsed.and_then(|matches| Ok((Call::from_arg_matches(&matches)?, matches))) {
        Ok(parsed) => parsed,
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    let checked = matches.subcommand().map_or(Ok(()), |(_, flags)| overwrite::refuse_overwriting(flags));
    let (status, message) = match checked.and_then(|()| call.command.run()) {
        Ok(()) | Err(Failure::ClosedPipe) => return 0,
        Err(Failure::Usage(message)) => (2, message),
        Err(Failure::Other(message)) => (1, message),
    };
    say(&format!("error: {message}"));
    status
}

/// `things` is a plural that ends in s.
fn counted(count: u64, things: &str) -> String {
    format!("{} {}", indicatif::HumanCount(count), if count == 1 { things.trim_end_matches('s') } else { things })
}

fn note(message: String) {
    say(&format!("note: {message}"));
}

/// Unlike `eprintln`, this survives a closed standard error.
fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", daresay::snippet::printable(line));
}
