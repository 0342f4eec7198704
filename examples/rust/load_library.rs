//! Loads the library, and prints the number and the title of each issue of a repository.
//!
//! ```sh
//! cargo build --release
//! cargo run --example load_library -- target/release/libpz_github_plugin.so '{}' OWNER/REPO
//! ```

use std::error::Error;
use std::process::ExitCode;

use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use pz_plugin_abi::ReadSpec;
use pz_plugin_abi::client::Plugin;

#[expect(unsafe_code, reason = "loading a library runs its code")]
fn print_issues() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [library, options, repository] = &arguments[..] else {
        return Err("usage: load_library LIBRARY OPTIONS_JSON OWNER/REPO".into());
    };
    // SAFETY: the user trusts this library to be a plugin.
    let plugin = unsafe { Plugin::load(library) }?;
    let connection = plugin.configure(&serde_json::from_str(options)?)?;
    let mut spec = ReadSpec::named(format!("{repository}/issues"));
    spec.columns = Some(vec!["number".into(), "title".into()]);

    for batch in connection.open(&spec)? {
        let batch = batch?;
        let numbers = batch.column(0).as_primitive::<Int32Type>();
        for (number, title) in numbers.iter().zip(batch.column(1).as_string::<i32>()) {
            // Anyone can write a title, so control characters are kept from the terminal.
            let title = title.unwrap_or_default().replace(char::is_control, " ");
            println!("#{} {title}", number.unwrap_or_default());
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = print_issues() else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}
