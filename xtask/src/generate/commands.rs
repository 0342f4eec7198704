//! `docs/commands.md`, from the program's own help.

use std::path::Path;

use anyhow::Result;

use super::output_of;
use crate::markdown::{code, table};

const INTRODUCTION: &str = "\
# Commands

This page has every command and flag of `pz-github`, as `-h` prints them. [Command line](cli.md) has the
details of targets, output formats, reports and exit statuses.
";

pub(super) fn page(cli: &Path) -> Result<String> {
    let overview = output_of(cli, &["-h"])?;
    let mut commands = entries(&overview, "Commands:");
    commands.retain(|(name, _)| *name != "help");
    let shared = entries(&overview, "Options:");

    let index = commands.iter().map(|(name, about)| [format!("[`{name}`](#{name})"), prose(about)]);
    let mut page = format!("{INTRODUCTION}\n{}", table(["Command", "What it does"], index));
    page += &format!("\n## Global flags\n\n{}", flag_table(&shared));
    for (name, about) in &commands {
        let help = output_of(cli, &[name, "-h"])?;
        let usage = help.lines().find_map(|line| line.strip_prefix("Usage: ")).unwrap_or_default();
        page += &format!("\n## {name}\n\n{}.\n\n```text\n{usage}\n```\n", prose(about));

        let mut flags = [entries(&help, "Arguments:"), entries(&help, "Options:")].concat();
        flags.retain(|(flag, _)| shared.iter().all(|(other, _)| other != flag));
        if !flags.is_empty() {
            page += &format!("\n{}", flag_table(&flags));
        }
        let examples = Vec::from_iter(section(&help, "Example").map(str::trim));
        if !examples.is_empty() {
            page += &format!("\n```sh\n{}\n```\n", examples.join("\n"));
        }
    }
    Ok(page)
}

fn section<'h>(help: &'h str, heading: &str) -> impl Iterator<Item = &'h str> {
    let lines = help.lines().skip_while(move |line| !line.starts_with(heading)).skip(1);
    lines.take_while(|line| !line.is_empty())
}

/// Each name with its text, which clap puts beside it or, if that is too wide, below it.
fn entries<'h>(help: &'h str, heading: &str) -> Vec<(&'h str, String)> {
    let mut entries = Vec::<(&str, String)>::new();
    for line in section(help, heading) {
        match (line.strip_prefix("          "), entries.last_mut()) {
            (Some(below), Some((_, text))) => *text = format!("{text} {}", below.trim()),
            _ => {
                let (name, text) = line.trim().split_once("  ").unwrap_or((line.trim(), ""));
                entries.push((name, text.to_owned()));
            }
        }
    }
    entries
}

fn flag_table(flags: &[(&str, String)]) -> String {
    table(["Argument", "Meaning"], flags.iter().map(|(flag, text)| [code(flag), prose(text)]))
}

/// Help is plain text, so what Markdown would act on is escaped.
fn prose(text: &str) -> String {
    text.trim().replace('*', "\\*").replace('_', "\\_").replace('<', "\\<")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_text_is_found_beside_its_flag_or_below_it() {
        let help =
            "Options:\n  -o, --out <FILE>  Beside\n      --long <A>\n          Below\n\nMore:\n  x";
        let entries = super::entries(help, "Options:");
        let found = Vec::from_iter(entries.iter().map(|(flag, text)| (*flag, text.trim())));
        assert_eq!(found, [("-o, --out <FILE>", "Beside"), ("--long <A>", "Below")]);
    }
}
