//! A page of any kind, which the first byte chooses. The rest is the page as it is, and then, line
//! by line, the values at the kind's own paths, whose names the fuzzer would never guess.

#![no_main]
#![expect(clippy::unwrap_used, reason = "a panic is a finding")]

use std::sync::LazyLock;

use pz_github_plugin::GitHub;
use pz_github_plugin::parsers::Parsers;
use pz_plugin_abi::export::Plugin;
use pz_plugin_abi::{KindInfo, ReadSpec};

static KINDS: LazyLock<Vec<(Parsers, Vec<String>)>> = LazyLock::new(|| {
    let kinds = GitHub::describe().kinds.into_iter().filter(|kind| kind.source != "git");
    kinds.map(|kind| (parsers(&kind), paths(&kind))).collect()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choice, rest)) = input.split_first() else { return };
    let (parsers, paths) = &KINDS[usize::from(*choice) % KINDS.len()];
    let text = String::from_utf8_lossy(rest);
    let fields = paths.iter().zip(text.lines().cycle()).map(|(path, value)| field(path, value));
    let fields = fields.collect::<Vec<_>>().join(",");
    for page in [text.to_string(), format!(r#"[{{{fields},"node":{{{fields}}}}}]"#)] {
        for column in parsers.page(page).iter().flat_map(|batch| batch.columns()) {
            column.to_data().validate_full().unwrap();
        }
    }
});

fn parsers(kind: &KindInfo) -> Parsers {
    let scope = if kind.name.starts_with("-/") { "acme" } else { "acme/app" };
    let columns: Vec<_> = kind.columns.iter().map(|column| &*column.name).collect();
    let spec = ReadSpec::named(format!("{scope}/{}", kind.name));
    Parsers::of(&spec.option("columns", columns)).unwrap()
}

fn paths(kind: &KindInfo) -> Vec<String> {
    let paths = kind.columns.iter().filter_map(|column| column.path.as_deref());
    paths.flat_map(|path| path.split(" | ")).map(str::to_owned).collect()
}

/// `a[].b` and `1` give `"a":[{"b":1}]`.
fn field(path: &str, value: &str) -> String {
    let Some((first, rest)) = path.split_once('.') else { return format!(r#""{path}":{value}"#) };
    match (first.strip_suffix("[]"), field(rest, value)) {
        (Some(list), inner) => format!(r#""{list}":[{{{inner}}}]"#),
        (None, inner) => format!(r#""{first}":{{{inner}}}"#),
    }
}
