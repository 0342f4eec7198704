//! The manifest repeats facts of the plugin's, and must agree with it.

use std::fs;

use serde_json::{Value, json};

use super::pz::artifacts;
use super::start;

fn manifest() -> Value {
    let text = fs::read(xtask::workspace_root().join("pz.connector.json")).unwrap();
    serde_json::from_slice(&text).unwrap()
}

#[test]
fn the_manifest_and_hello_say_what_the_plugin_describes() {
    let (manifest, plugin) = (manifest(), artifacts().load_plugin().unwrap().describe().unwrap());
    assert_eq!(manifest["name"], plugin.name);
    assert_eq!(manifest["capabilities"], json!(plugin.capabilities));
    let takes_base_dir = plugin.connection_options["properties"]["base_dir"].is_object();
    assert_eq!(manifest["projectDirectoryAnchor"], takes_base_dir);

    let hello = start().1.hello;
    let info = hello.info.unwrap();
    assert_eq!((info.name, info.version), (plugin.name, plugin.version));
    assert_eq!(manifest["protocolMajorMin"], info.protocol_major);
    assert_eq!(manifest["protocolMajorMax"], info.protocol_major);
    assert_eq!(hello.capabilities, 1 + 128 + 1024 + 2048 + 4096);
    assert_eq!(hello.capabilities.count_ones() as usize, plugin.capabilities.len());
    let schemas = [hello.connection_config_schema, hello.dataset_config_schema];
    let schemas = schemas.map(|schema| serde_json::from_str::<Value>(&schema).unwrap());
    assert_eq!(schemas, [plugin.connection_options, plugin.read_options]);
}
