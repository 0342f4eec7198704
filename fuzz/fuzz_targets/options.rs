//! A JSON object, as a client's options and as a read's, and its `entity` as one.

#![no_main]

use pz_github_core::parsers::Parsers;
use pz_github_core::{ClientOptions, Entity, ReadOptions, Target};
use serde_json::{Map, Value};

libfuzzer_sys::fuzz_target!(|json: &str| {
    let Ok(mut values) = serde_json::from_str::<Map<String, Value>>(json) else { return };
    let entity = values.remove("entity");
    let entity = entity.as_ref().and_then(Value::as_str).unwrap_or("acme/app/issues");
    let (mut client, mut read) = (ClientOptions::new(), ReadOptions::new());
    // They would open whichever file they name.
    for (name, value) in values.iter().filter(|(name, _)| !name.ends_with("_file")) {
        client.set(name, value.clone());
        read.set(name, value.clone());
    }
    drop((client.validate(), entity.parse::<Target>()));
    let parsed = entity.parse::<Entity>().map_err(|error| error.causes);
    if let Err(problems) = parsed.and_then(|entity| Parsers::of(&entity, &read)) {
        assert!(!problems.is_empty(), "a refusal names its cause");
        assert!(!problems.concat().contains(char::is_control), "{problems:?}");
    }
});
