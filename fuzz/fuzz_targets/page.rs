//! A page of any kind, which the first byte chooses. The rest is the page as it is, and then, line
//! by line, the values at the kind's own paths, whose names the fuzzer would never guess.

#![no_main]
#![expect(clippy::unwrap_used, reason = "a panic is a finding")]

use std::sync::LazyLock;

use pz_github_core::parsers::Parsers;
use pz_github_core::{Kind, ReadOptions, Target};

static KINDS: LazyLock<Vec<(Parsers, Vec<String>)>> = LazyLock::new(|| {
    let kinds = Kind::all().filter(|kind| kind.source() != "git");
    kinds.map(|kind| (parsers(kind), paths(kind))).collect()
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

fn parsers(kind: &'static Kind) -> Parsers {
    let entity = "acme/app".parse::<Target>().unwrap().entity(kind).unwrap();
    Parsers::of(&entity, &ReadOptions::new().columns(kind.columns().map(|it| it.name))).unwrap()
}

fn paths(kind: &Kind) -> Vec<String> {
    let paths: Vec<_> = kind.columns().filter_map(|column| column.path).collect();
    paths.iter().flat_map(|path| path.split(" | ")).map(str::to_owned).collect()
}

/// `a[].b` and `1` give `"a":[{"b":1}]`.
fn field(path: &str, value: &str) -> String {
    let Some((first, rest)) = path.split_once('.') else { return format!(r#""{path}":{value}"#) };
    match (first.strip_suffix("[]"), field(rest, value)) {
        (Some(list), inner) => format!(r#""{list}":[{{{inner}}}]"#),
        (None, inner) => format!(r#""{first}":{{{inner}}}"#),
    }
}
