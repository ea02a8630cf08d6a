//! The cache of saved cores: one folder for each combination of SBCL, libraries and our sources.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::Supervisor;
use serde::{Deserialize, Serialize};

use crate::runtime::{BATCH_OPTIONS, Runtime, Stamp, run_to_end};
use crate::saved::{create_private_dir, remove_tree, write_json};
use crate::sources::{BUILD_SCRIPT, SOURCES};
use crate::worker::{Launch, Worker};
use crate::{Settings, blocking, evaluation};

const LIBRARIES: [&str; 2] = ["cl-ppcre", "alexandria"];
const CORE: &str = "kioku.core";
const MANIFEST: &str = "manifest.json";
const BUILD_TIMEOUT: Duration = Duration::from_secs(900);
const IMAGES_KEPT: usize = 8;
/// A core starts fastest with the heap size that it was saved with, so it is built with the default one.
const BUILD_HEAP_MB: u64 = 1024;

/// A core that exists or could be built.
#[derive(Clone)]
pub struct Image {
    pub runtime: Runtime,
    /// Their `.asd` files.
    pub libraries: Vec<PathBuf>,
    dir: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    stamp: Option<Stamp>,
    hash: String,
    /// The compiler's style warnings, which a newer SBCL may have without harm.
    pub warnings: Vec<String>,
}

impl Image {
    pub async fn locate(supervisor: &Supervisor, cache_dir: &Path, settings: &Settings) -> Result<Self> {
        let runtime = Runtime::find(supervisor, cache_dir, settings).await?;
        let find = |name: &&str| {
            let mut places = settings.library_dirs.iter().map(|dir| dir.join(name).join(format!("{name}.asd")));
            places.find_map(|path| path.canonicalize().ok())
        };
        let libraries: Vec<PathBuf> = LIBRARIES.iter().filter_map(find).collect();
        let dir = cache_dir.join("images").join(key(&runtime, &libraries));
        Ok(Self { runtime, libraries, dir })
    }

    pub fn core(&self) -> PathBuf {
        self.dir.join(CORE)
    }

    pub fn manifest(&self) -> Option<Manifest> {
        serde_json::from_slice(&fs::read(self.dir.join(MANIFEST)).ok()?).ok()
    }

    /// Whether the core is there and untouched since it was checked. It reads none of the core.
    pub fn is_ready(&self) -> bool {
        self.manifest().is_some_and(|manifest| manifest.stamp.is_some() && manifest.stamp == Stamp::of(&self.core()))
    }

    /// Checks the core against its hash, and builds it if it is missing or damaged. Gives a notice for damage.
    pub async fn repair(&self, supervisor: &Supervisor) -> Result<Option<String>> {
        let (image, supervisor) = (self.clone(), supervisor.clone());
        // A task of its own, so that a build that others wait for outlives the caller who began it.
        let repair = tokio::spawn(async move {
            let inspected = image.clone();
            let (_lock, intact) = blocking(move || Ok((inspected.lock()?, inspected.is_intact()?))).await?;
            if intact {
                return Ok(None);
            }
            let notice = image.set_aside()?;
            let work = image.dir.with_extension("build");
            remove_tree(&work)?;
            let built = image.build(&supervisor, &work).await;
            blocking(move || remove_tree(&work).inspect(|()| image.prune())).await?;
            built.map(|()| notice)
        });
        repair.await.map_err(Error::internal)?
    }

    /// Held across servers too, which may share a cache.
    fn lock(&self) -> Result<File> {
        let path = self.dir.with_extension("lock");
        path.parent().map_or(Ok(()), create_private_dir)?;
        let lock = File::create(&path).and_then(|file| file.lock().map(|()| file));
        lock.map_err(|cause| Error::io(format_args!("lock {}", path.display()), cause))
    }

    fn is_intact(&self) -> Result<bool> {
        let stamp = Stamp::of(&self.core());
        match self.manifest() {
            Some(manifest) if hash_file(&self.core()).is_ok_and(|hash| hash == manifest.hash) => {
                write_json(&self.dir.join(MANIFEST), &Manifest { stamp, ..manifest }).map(|()| true)
            }
            _ => Ok(false),
        }
    }

    fn set_aside(&self) -> Result<Option<String>> {
        if !self.dir.exists() {
            return Ok(None);
        }
        let aside = self.dir.with_extension("damaged");
        remove_tree(&aside)?;
        fs::rename(&self.dir, &aside).map_err(|cause| Error::io("set the damaged Lisp image aside", cause))?;
        Ok(Some(format!(
            "The cached Lisp image was damaged and has been rebuilt. The old one is in {}.",
            aside.display()
        )))
    }

    async fn build(&self, supervisor: &Supervisor, work: &Path) -> Result<()> {
        let staged = Self { dir: work.join("image"), ..self.clone() };
        create_private_dir(&staged.dir)?;
        let log = self.compile(supervisor, work).await?;
        staged.try_out(supervisor, &work.join("trial")).await?;
        let warnings = log.lines().filter_map(|line| line.strip_prefix("kioku-warning: ")).map(Into::into).collect();
        let target = self.dir.clone();
        blocking(move || {
            let failed = |cause| Error::io("save the Lisp image", cause);
            File::open(staged.core()).and_then(|core| core.sync_all()).map_err(failed)?;
            let hash = hash_file(&staged.core()).map_err(failed)?;
            write_json(&staged.dir.join(MANIFEST), &Manifest { stamp: Stamp::of(&staged.core()), hash, warnings })?;
            fs::rename(&staged.dir, target).map_err(failed)
        })
        .await
    }

    async fn compile(&self, supervisor: &Supervisor, work: &Path) -> Result<String> {
        for source in SOURCES.iter().chain([&BUILD_SCRIPT]) {
            let path = work.join(source.path);
            path.parent().map_or(Ok(()), create_private_dir)?;
            fs::write(&path, source.text)
                .map_err(|cause| Error::io(format_args!("write {}", path.display()), cause))?;
        }
        let libraries = lisp_strings(self.libraries.iter().map(|path| path.to_string_lossy()));
        let sources = lisp_strings(SOURCES.iter().map(|source| source.path));
        let call = format!("(kioku.build:build \"image/{CORE}\" '({libraries}) '({sources}))");
        let mut argv = core_options(&self.runtime.base_core, BUILD_HEAP_MB);
        argv.extend(BATCH_OPTIONS.into_iter().chain(["--load", BUILD_SCRIPT.path, "--eval", &call]).map(Into::into));
        let reads = self.libraries.iter().filter_map(|definition| Some(definition.parent()?.to_owned())).collect();
        let spawn = self.runtime.spawn("lisp: build the image", argv, reads, work);
        run_to_end(supervisor, spawn, BUILD_TIMEOUT).await?.map_err(|log| self.build_failure(&log))
    }

    async fn try_out(&self, supervisor: &Supervisor, scratch: &Path) -> Result<()> {
        create_private_dir(scratch)?;
        let launch = Launch::trial(self, scratch, BUILD_HEAP_MB, Vec::new());
        let worker = Worker::start(supervisor, launch, None).await?;
        evaluation::self_test(&worker).await.map_err(|reason| self.build_failure(&reason))
    }

    fn build_failure(&self, reason: &str) -> Error {
        let message = format!("could not build the Lisp image with SBCL {}: {reason}", self.runtime.version);
        Error::new(Code::LispUnavailable, message)
            .hint("Check the free disk space and the SBCL installation with `kioku doctor`, then try again.")
    }

    /// Each upgrade leaves a core of some 45 MB behind. A worker that runs from a removed one is not affected.
    fn prune(&self) {
        let entries = self.dir.parent().and_then(|images| fs::read_dir(images).ok()).into_iter().flatten().flatten();
        let mut images: Vec<_> = entries
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_none_or(|extension| extension == "damaged"))
            .filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path)))
            .collect();
        images.sort();
        for (_, old) in images.iter().rev().skip(IMAGES_KEPT) {
            let _ = fs::remove_dir_all(old);
        }
    }
}

/// A copying collection needs as much room again as the live data, and some more.
pub fn core_options(core: &Path, heap_mb: u64) -> Vec<OsString> {
    let reserved = format!("{}MB", heap_mb.saturating_mul(2).saturating_add(512));
    let sizes = ["--dynamic-space-size", &reserved, "--control-stack-size", "16MB"];
    ["--core".into(), core.into()].into_iter().chain(sizes.map(Into::into)).collect()
}

fn key(runtime: &Runtime, libraries: &[PathBuf]) -> String {
    static SOURCES_HASH: LazyLock<blake3::Hash> = LazyLock::new(|| {
        let mut hasher = blake3::Hasher::new();
        for source in SOURCES.iter().chain([&BUILD_SCRIPT]) {
            hasher.update(source.path.as_bytes()).update(&[0]).update(source.text.as_bytes()).update(&[0]);
        }
        hasher.finalize()
    });
    let libraries: Vec<_> = libraries.iter().map(|path| (path, Stamp::of(path))).collect();
    let (os, architecture) = (std::env::consts::OS, std::env::consts::ARCH);
    let identity = format!("{os} {architecture} {runtime:?} {libraries:?} {}", *SOURCES_HASH);
    blake3::hash(identity.as_bytes()).to_hex()[..32].to_owned()
}

fn hash_file(path: &Path) -> std::io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().to_string())
}

fn lisp_strings(texts: impl Iterator<Item = impl AsRef<str>>) -> String {
    texts.map(|text| kioku_protocol::lisp_syntax::quoted(text.as_ref()) + " ").collect()
}
