//! A JSON object, as a connection's options, as a read's and as a whole read spec.

#![no_main]

use pz_github_plugin::GitHub;
use pz_github_plugin::parsers::Parsers;
use pz_plugin_abi::ReadSpec;
use pz_plugin_abi::export::Plugin;
use serde_json::{Map, Value};

libfuzzer_sys::fuzz_target!(|json: &str| {
    let Ok(mut options) = serde_json::from_str::<Map<String, Value>>(json) else { return };
    // They would open whichever file they name.
    options.retain(|name, _| !name.ends_with("_file"));
    GitHub::validate(&options);

    let mut flat = ReadSpec::named("acme/app/issues");
    flat.options = options;
    for spec in serde_json::from_str(json).into_iter().chain([flat]) {
        if let Err(problems) = Parsers::of(&spec) {
            assert!(!problems.is_empty(), "a refusal names its cause");
            assert!(!problems.concat().contains(char::is_control), "{problems:?}");
        }
    }
});
