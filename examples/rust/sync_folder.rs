//! Keeps a repository, or all of an owner's, in a folder of Parquet files, through `pz_github_sync`.
//!
//! ```sh
//! GH_TOKEN=... cargo run --example sync_folder -- https://api.github.com 'OWNER/*' lake
//! ```

use std::env;

use pz_github_core::{Client, ClientOptions};
use pz_github_sync::{Folder, RunOptions, SyncConfig, sync};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, url, target, folder] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: sync_folder API_URL TARGET FOLDER".into());
    };
    let client = Client::new(&ClientOptions::new().url(url).token(env::var("GH_TOKEN")?))?;
    let config = SyncConfig::new([target.parse()?]);

    let report = sync(&client, &Folder::new(folder), &config, &RunOptions::default(), &())?;
    for kind in &report.kinds {
        println!("{}: {} added, {} changed, {:?}", kind.kind, kind.added, kind.changed, kind.state);
    }
    Ok(())
}
