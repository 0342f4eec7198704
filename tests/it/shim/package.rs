//! The manifest and the package repeat facts of the plugin's, and must agree with it.

use std::fs::{self, File};
use std::io::Read;

use serde_json::{Value, json};
use tempfile::TempDir;
use zip::ZipArchive;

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

#[test]
fn the_package_holds_the_program_where_its_manifest_points() {
    let folder = TempDir::new().unwrap();
    let program = folder.path().join(artifacts().shim.file_name().unwrap());
    fs::write(&program, "the program").unwrap();
    let package = xtask::package(&program, &folder.path().join("feed")).unwrap();
    let version = artifacts().load_plugin().unwrap().describe().unwrap().version;
    assert!(package.ends_with(format!("feed/PzGithub.{version}.nupkg")));

    let mut archive = ZipArchive::new(File::open(&package).unwrap()).unwrap();
    let mut text = |name: &str| {
        let mut text = String::new();
        archive.by_name(name).ok()?.read_to_string(&mut text).unwrap();
        Some(text)
    };
    assert!(text("PzGithub.nuspec").unwrap().contains(&format!("<version>{version}</version>")));
    let packed: Value = serde_json::from_str(&text("pz.connector.json").unwrap()).unwrap();
    assert_eq!(packed, manifest());
    let entrypoints = packed["entrypoints"].as_object().unwrap().iter();
    let programs = entrypoints
        .filter_map(|(runtime, path)| text(&format!("runtimes/{runtime}/{}", path.as_str()?)));
    assert_eq!(programs.collect::<Vec<_>>(), ["the program"]);

    // pz's lock file pins the package's hash.
    let again = xtask::package(&program, &folder.path().join("again")).unwrap();
    assert_eq!(fs::read(again).unwrap(), fs::read(package).unwrap());
}
