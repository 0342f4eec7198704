//! Counts the pull requests of a repository that were merged, through `pz_github_core`.
//!
//! ```sh
//! GH_TOKEN=... cargo run --example read_kind -- https://api.github.com OWNER/REPO
//! ```

use std::env;

use pz_github_core::{Client, ClientOptions, ReadOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, url, repository] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: read_kind API_URL OWNER/REPO".into());
    };
    let client = Client::new(&ClientOptions::new().url(url).token(env::var("GH_TOKEN")?))?;
    let options = ReadOptions::new().columns(["merged_at"]);

    let (mut all, mut unmerged) = (0, 0);
    for batch in client.read(&format!("{repository}/pulls").parse()?, &options)? {
        let batch = batch?;
        all += batch.num_rows();
        unmerged += batch["merged_at"].null_count();
    }
    println!("{} of {all} pull requests were merged", all - unmerged);
    Ok(())
}
