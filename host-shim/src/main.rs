//! The command line.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use pz_github_plugin::GitHub;
use pz_plugin_abi::client::Plugin;

/// The GitHub connector for pz (PipelineZ). pz starts it; it is not run by hand.
#[derive(Debug, Parser)]
#[command(version)]
struct Arguments {
    /// Listen for calls here, and for data streams at PATH.data
    #[arg(long, value_name = "PATH")]
    pz_socket: PathBuf,
    /// Load this shared library instead of the built-in plugin
    #[arg(long, value_name = "PATH")]
    plugin: Option<PathBuf>,
}

#[expect(unsafe_code, reason = "loads a library")]
fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let plugin = match arguments.plugin {
        // SAFETY: whoever starts the process vouches for the library that they name.
        Some(path) => unsafe { Plugin::load(path) },
        None => Ok(Plugin::linked::<GitHub>()),
    };
    pz_connector_github::run(plugin, &arguments.pz_socket)
}
