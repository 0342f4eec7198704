//! All that people see. Any text may come from GitHub, so it is made harmless here.

mod meter;
mod problems;
mod table;

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::HumanCount;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

pub(crate) use meter::Meter;
pub(crate) use problems::{entity, problem_lines, state_of};
pub(crate) use table::{listing, preview};

/// Whether a character could command a terminal, or reorder the text around it.
pub(crate) fn is_hazard(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn one_line(text: &str) -> String {
    text.replace(is_hazard, " ")
}

/// One line on stderr. If that is closed, there is nobody to tell.
pub(crate) fn say(message: impl Display) {
    drop(writeln!(io::stderr(), "{}", one_line(&message.to_string())));
}

/// Lines on stdout.
pub(crate) fn print(text: impl Display) -> io::Result<()> {
    text.to_string().split('\n').try_for_each(|line| {
        writeln!(io::stdout(), "{}", line.replace(|c| c != '\t' && is_hazard(c), " "))
    })
}

/// One value on stdout.
pub(crate) fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    print(for_json(&serde_json::to_string_pretty(value)?))
}

/// Escapes the hazards that JSON allows in a string. The values stay the same.
pub(crate) fn for_json(lines: &str) -> String {
    let mut escaped = String::with_capacity(lines.len());
    for c in lines.chars() {
        if c != '\n' && is_hazard(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Such as `a, b, c and 7 more`.
pub(crate) fn some_of(all: impl ExactSizeIterator<Item = impl Display>, most: usize) -> String {
    let more = all.len().checked_sub(most).filter(|more| *more > 0);
    let more =
        more.map(|more| format!(" and {} more", HumanCount(more as u64))).unwrap_or_default();
    Vec::from_iter(all.take(most).map(|it| it.to_string())).join(", ") + &more
}

/// Writes the libraries' spans and events to stderr. They hold no secret.
pub(crate) fn log_requests() {
    let ours = Targets::new().with_target("pz_github", tracing::Level::DEBUG);
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(io::stderr);
    tracing_subscriber::registry().with(lines).with(ours).init();
}

/// Such as `1 row` and `1,200 rows`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}
