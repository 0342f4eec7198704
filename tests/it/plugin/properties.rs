//! Seeded properties of decoding. `PROPERTY_SEEDS` asks for more seeds.

use std::collections::BTreeMap;

use fake_github::{FIXTURE_START, Kind, format_time, parse_time};
use fastrand::Rng;
use pz_github_plugin::GitHub;
use pz_github_tests::{REPO, Rig, spec};
use pz_plugin_abi::ColumnInfo;
use pz_plugin_abi::client::Plugin;
use serde_json::{Value, json};

const ROWS: u64 = 20;
const CHARACTERS: [char; 14] =
    ['a', 'Z', ' ', '"', '\\', '/', '\n', '\0', '{', ']', ',', 'é', '\u{2028}', '🐛'];
/// What the server sorts by, and so must be sound.
const SORTED_BY: [&str; 3] = ["created_at", "updated_at", "commit.committer.date"];

fn seeds(usual: u64) -> impl Iterator<Item = (u64, Rng)> {
    let count = std::env::var("PROPERTY_SEEDS").map_or(usual, |count| count.parse().unwrap());
    (0..count).map(|seed| (seed, Rng::with_seed(seed)))
}

fn text(rng: &mut Rng) -> String {
    (0..rng.u8(..12)).map(|_| rng.choice(CHARACTERS).unwrap()).collect()
}

fn anything(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 6 } else { 8 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => (rng.i64(..) >> rng.u8(..64)).into(),
        3 => (f64::from(rng.i16(..)) + 0.5).into(),
        4 => rng.u64(..).to_string().into(),
        5 => text(rng).into(),
        6 => (0..rng.u8(..3)).map(|_| anything(rng, depth - 1)).collect(),
        // Names that columns have at another depth must not be taken for theirs.
        _ => json!({"id": anything(rng, depth - 1), "login": anything(rng, depth - 1)}),
    }
}

fn fitting(rng: &mut Rng, data_type: &str) -> Value {
    match data_type {
        "int32" => rng.i32(..).into(),
        "int64" => rng.i64(..).into(),
        "boolean" => rng.bool().into(),
        "timestamp" => format_time(rng.i64(0..1 << 32)).into(),
        "text" => text(rng).into(),
        _ => anything(rng, 2),
    }
}

fn put(into: &mut Value, path: &str, value: Value) {
    if !into.is_object() {
        *into = json!({});
    }
    match path.split_once('.') {
        Some((first, rest)) => put(&mut into[first], rest, value),
        None => into[path] = value,
    }
}

/// Mostly what the columns expect, and otherwise anything or nothing, at any depth of a path.
fn item(rng: &mut Rng, columns: &[(&ColumnInfo, &str)]) -> Value {
    let mut item = json!({"unknown": anything(rng, 3), text(rng): anything(rng, 3)});
    for (column, path) in columns {
        let (path, value) = match (rng.u8(..12), path.split_once("[].")) {
            (0, _) => continue,
            (1, _) => (path.split(['.', '[']).next().unwrap(), anything(rng, 2)),
            (_, Some((list, field))) => {
                (list, (0..rng.u8(..3)).map(|_| json!({field: anything(rng, 0)})).collect())
            }
            (2, None) => (*path, anything(rng, 2)),
            (_, None) => (*path, fitting(rng, &column.data_type)),
        };
        put(&mut item, path, value);
    }
    item
}

/// One of the many texts of a value: in any order, with any spaces, and any character escaped.
fn spell(rng: &mut Rng, value: &Value) -> String {
    let spelled = match value {
        Value::String(text) => {
            let escape = |unit| format!("\\u{unit:04x}");
            let spell = |it: char| match rng.u8(..8) {
                0 => it.encode_utf16(&mut [0; 2]).iter().copied().map(escape).collect(),
                _ => {
                    let quoted = json!(it).to_string();
                    quoted[1..quoted.len() - 1].to_owned()
                }
            };
            format!("\"{}\"", text.chars().map(spell).collect::<String>())
        }
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|it| spell(rng, it))).join(","))
        }
        Value::Object(fields) => {
            let field = |(name, it)| format!("{}:{}", spell(rng, &json!(name)), spell(rng, it));
            let mut fields = Vec::from_iter(fields.iter().map(field));
            rng.shuffle(&mut fields);
            format!("{{{}}}", fields.join(","))
        }
        other => other.to_string(),
    };
    let [before, after] = [(); 2].map(|()| rng.choice(["", "", "", " ", "\r\n\t"]).unwrap());
    format!("{before}{spelled}{after}")
}

/// The column's value by the manual's rules.
fn plain_reading(item: &Value, path: &str, data_type: &str) -> Value {
    let at = |path: &str| path.split_terminator('.').fold(item, |value, key| &value[key]);
    if let Some((list, field)) = path.split_once("[].") {
        let pluck = |it: &Value| if it.is_object() { it[field].clone() } else { it.clone() };
        return at(list).as_array().map_or(Value::Null, |list| list.iter().map(pluck).collect());
    }
    let value = at(path);
    let integer = value.as_i64().or_else(|| value.as_str()?.parse().ok());
    match data_type {
        "int32" => integer.and_then(|it| i32::try_from(it).ok()).into(),
        "int64" => integer.into(),
        "boolean" => value.as_bool().into(),
        "text" => value.as_str().into(),
        "timestamp" => value.as_str().and_then(parse_time).into(),
        _ => value.clone(),
    }
}

/// A column that is simply the value at a path, with that path.
fn plain(column: &ColumnInfo) -> Option<(&ColumnInfo, &str)> {
    match (&*column.name, &column.note) {
        ("raw", _) => Some((column, "")),
        (_, None) => Some((column, column.path.as_deref()?)),
        (_, Some(_)) => None,
    }
}

#[test]
fn the_decoder_agrees_with_a_plain_reading_of_generated_pages() {
    let kinds = Plugin::linked::<GitHub>().describe().unwrap().kinds;
    for (seed, mut rng) in seeds(24) {
        let kind = Kind::BASIC[seed as usize % Kind::BASIC.len()];
        let info = kinds.iter().find(|it| it.name == kind.path()).unwrap();
        let columns = Vec::from_iter(info.columns.iter().filter_map(plain));
        let paths = Vec::from_iter(columns.iter().copied().filter(|(_, path)| !path.is_empty()));
        let (rig, key_name, mut items) = (Rig::default(), &info.key[0], BTreeMap::new());
        for n in 1..=ROWS {
            let mut item = item(&mut rng, &paths);
            let key = if kind == Kind::Commits { json!(format!("{n:040}")) } else { json!(n) };
            put(&mut item, key_name, key.clone());
            for path in SORTED_BY {
                put(&mut item, path, format_time(FIXTURE_START + n as i64).into());
            }
            let text = spell(&mut rng, &item);
            rig.server.state().repo(REPO).add_raw(kind, &text);
            items.insert(key.to_string(), serde_json::from_str::<Value>(&text).unwrap());
        }

        let outcome = rig.read(&spec(kind).option("extra_columns", "all,raw")).ok();
        assert_eq!(outcome.keys().len(), items.len(), "seed {seed}");
        for (column, path) in columns {
            for (key, found) in outcome.column(key_name).iter().zip(outcome.column(&column.name)) {
                let item = &items[&key.to_string()];
                let found = match found {
                    Value::String(json) if column.data_type == "json" => json.parse().unwrap(),
                    other => other,
                };
                let expected = plain_reading(item, path, &column.data_type);
                assert_eq!(found, expected, "seed {seed}, {} of {item}", column.name);
            }
        }
    }
}

#[test]
fn any_choice_of_columns_equals_the_same_columns_of_a_full_read() {
    let rig = Rig::default();
    for (kind, all, _) in super::catalogue::kinds(&rig) {
        let mut names = Vec::from_iter(kind.columns.iter().map(|column| column.name.clone()));
        let whole = rig.read(&all).ok();
        assert_ne!(whole.rows(), 0, "{}", kind.name);
        for (seed, mut rng) in seeds(2) {
            rng.shuffle(&mut names);
            let chosen = names[..rng.usize(1..=names.len())].to_vec();
            // A user chooses by the option, and a host prunes by the spec.
            let mut pruned = all.clone();
            pruned.columns = Some(chosen.clone());
            for spec in [all.clone().option("columns", chosen.clone()), pruned] {
                let part = rig.read(&spec).ok();
                assert_eq!(part.batches[0].num_columns(), chosen.len());
                for name in &chosen {
                    assert_eq!(part.column(name), whole.column(name), "seed {seed}: {spec:?}");
                }
            }
        }
    }
}
