//! Fetches a model's files from a model hub.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use kioku_llm::{Client, Network};
use kioku_protocol::{Code, Env, Error, Result};
use reqwest::{Response, Url};
use sha2::{Digest, Sha256};
use tokio::time::timeout;

use crate::catalog::{Pinned, Published};

const DEFAULT_HUB: &str = "https://huggingface.co";
const MOST_REDIRECTS: usize = 8;
const STALL_TIMEOUT: Duration = Duration::from_secs(120);

/// Fetches the files that are missing, and tells `progress` the size of each piece. Blocks.
pub fn download(model: &Published, cache_dir: &Path, env: &Env, mut progress: impl FnMut(u64)) -> Result<()> {
    let (hub, folder) = (Hub::new(env)?, model.folder(cache_dir));
    // Two homes may share a cache, and both would write the one partial file.
    let locked =
        fs::create_dir_all(&folder).and_then(|()| File::open(&folder)).and_then(|dir| dir.lock().map(|()| dir));
    let _lock = locked.map_err(|cause| Error::io(format_args!("write to {}", folder.display()), cause))?;
    let runtime = kioku_os::single_thread_runtime().map_err(Error::internal)?;
    for file in model.files.iter().filter(|file| !file.is_in(&folder)) {
        let (partial, whole) = (folder.join(format!("{}.part", file.name)), folder.join(file.name));
        let fetched = runtime.block_on(hub.fetch(model, file, &partial, &mut progress));
        fetched.inspect_err(|_| drop(fs::remove_file(&partial)))?;
        fs::rename(&partial, &whole).map_err(|cause| Error::io(format_args!("write {}", whole.display()), cause))?;
    }
    Ok(())
}

struct Hub {
    address: Url,
    network: Network,
    client: Client,
}

impl Hub {
    fn new(env: &Env) -> Result<Self> {
        let named = env.get("HF_ENDPOINT").map(|address| address.trim()).filter(|address| !address.is_empty());
        let address = Url::parse(named.unwrap_or(DEFAULT_HUB)).ok();
        let address = address.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
            Error::new(Code::Config, "HF_ENDPOINT is not an http:// or https:// address").hint("Correct or unset it.")
        })?;
        Ok(Self { address, network: Network::from_env(env), client: Client::new() })
    }

    async fn fetch(&self, model: &Published, file: &Pinned, to: &Path, progress: &mut impl FnMut(u64)) -> Result<()> {
        let failed = |why: String| {
            let hub = self.address.origin().ascii_serialization();
            Error::new(Code::Io, format!("could not download {} of {} from {hub}: {why}", file.name, model.name)).hint(
                "Try again, set HF_ENDPOINT to a mirror, or name a folder that holds the model with `--model FOLDER`.",
            )
        };
        let unwritten = |cause| Error::io(format_args!("write {}", to.display()), cause);
        let mut response = self.get(self.url(model, file)).await.map_err(failed)?;
        let (mut out, mut hash, mut bytes) = (File::create(to).map_err(unwritten)?, Sha256::new(), 0);
        while bytes <= file.bytes
            && let Some(chunk) = in_time(response.chunk()).await.map_err(failed)?
        {
            out.write_all(&chunk).map_err(unwritten)?;
            hash.update(&chunk);
            bytes += chunk.len() as u64;
            progress(chunk.len() as u64);
        }
        if hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>() != file.sha256 {
            return Err(failed("what came does not have the published file's SHA-256".into()));
        }
        out.sync_all().map_err(unwritten)
    }

    fn url(&self, model: &Published, file: &Pinned) -> Url {
        let (mut url, base) = (self.address.clone(), self.address.path().trim_end_matches('/'));
        url.set_path(&format!("{base}/{}/{}/resolve/{}/{}", model.publisher, model.name, model.commit, file.name));
        url
    }

    /// Follows redirects one by one, since each host may need another proxy.
    async fn get(&self, mut url: Url) -> Result<Response, String> {
        for _ in 0..=MOST_REDIRECTS {
            let http = self.client.http(&self.network, &url).await.map_err(|error| error.message)?;
            let get = http.get(url.clone()).header("user-agent", concat!("kioku/", env!("CARGO_PKG_VERSION")));
            let response = in_time(get.send()).await?;
            let target = response.headers().get("location").and_then(|target| url.join(target.to_str().ok()?).ok());
            match target {
                _ if response.status().is_success() => return Ok(response),
                Some(target) if response.status().is_redirection() => url = target,
                _ => return Err(format!("it answered {}", response.status())),
            }
        }
        Err("it redirects without end".into())
    }
}

async fn in_time<T>(step: impl Future<Output = reqwest::Result<T>>) -> Result<T, String> {
    timeout(STALL_TIMEOUT, step).await.map_err(|_| "it stopped sending".to_owned())?.map_err(|error| {
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        causes.last().unwrap_or(&error).to_string()
    })
}
