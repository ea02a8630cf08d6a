//! Copies files into the folder that a worker may read but not write.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path};

use kioku_protocol::{Code, Error, Result};
use serde::Serialize;

use crate::MIB;
use crate::saved::create_private_dir;

const GENERATION_LIMIT: u64 = 256 * MIB as u64;

/// A file that the caller has already opened under its own policy.
#[derive(Debug)]
pub struct Input {
    /// What the code passes to `input-path`.
    pub name: String,
    pub file: File,
}

impl Input {
    pub const MAX_BYTES: u64 = 64 * MIB as u64;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CopiedInput {
    pub name: String,
    pub size: u64,
    pub blake3: String,
    /// Relative to the inputs folder.
    #[serde(skip)]
    pub(crate) place: String,
}

/// `sizes` holds this generation's inputs. A name given again replaces its copy, and counts once.
pub fn copy_all(inputs: Vec<Input>, dir: &Path, sizes: &mut BTreeMap<String, u64>) -> Result<Vec<CopiedInput>> {
    let mut planned = sizes.clone();
    for input in &inputs {
        planned.insert(input.name.clone(), checked_size(input)?);
    }
    if planned.values().sum::<u64>() > GENERATION_LIMIT {
        return Err(Error::new(Code::LimitExceeded, "the inputs would pass the limit of 256 MiB for one generation")
            .hint("Give fewer files, or reset the worker to drop its earlier inputs."));
    }
    let copy_and_count = |input: Input| {
        let size = planned[&input.name];
        let copied = copy(input, size, dir)?;
        sizes.insert(copied.name.clone(), size);
        Ok(copied)
    };
    inputs.into_iter().map(copy_and_count).collect()
}

fn checked_size(Input { name, file }: &Input) -> Result<u64> {
    let metadata = file.metadata().map_err(|cause| Error::io(format_args!("read the input {name}"), cause))?;
    if !metadata.is_file() {
        return Err(Error::new(Code::InvalidArgument, format!("the input {name} is not a regular file")));
    }
    if metadata.len() > Input::MAX_BYTES {
        let message = format!("the input {name} has {} bytes, over the limit of 64 MiB", metadata.len());
        return Err(Error::new(Code::LimitExceeded, message).hint("Split or filter it with a command first."));
    }
    Ok(metadata.len())
}

fn copy(Input { name, mut file }: Input, size: u64, dir: &Path) -> Result<CopiedInput> {
    // Each name gets a folder of its own, so no name can leave `dir` or collide with another.
    let base = Path::new(&name).components().next_back().filter(|last| matches!(last, Component::Normal(_)));
    let base = base.map_or("input".into(), |base| base.as_os_str().to_string_lossy());
    let folder = blake3::hash(name.as_bytes()).to_hex()[..12].to_owned();
    create_private_dir(&dir.join(&folder))?;
    let (place, staged) = (format!("{folder}/{base}"), dir.join(format!("{folder}.part")));
    let mut copy_and_hash = || -> io::Result<Option<blake3::Hash>> {
        let mut copy = File::options().read(true).write(true).create_new(true).mode(0o400).open(&staged)?;
        file.rewind()?;
        let copied = io::copy(&mut (&mut file).take(size + 1), &mut copy)?;
        let hash = hash_start(&mut copy, size)?;
        let faithful = copied == size && hash == hash_start(&mut file, size + 1)?;
        faithful.then(|| fs::rename(&staged, dir.join(&place)).map(|()| hash)).transpose()
    };
    let hash = copy_and_hash();
    let _ = fs::remove_file(&staged);
    match hash.map_err(|cause| Error::io(format_args!("copy the input {name}"), cause))? {
        Some(hash) => Ok(CopiedInput { name, size, blake3: hash.to_string(), place }),
        None => Err(Error::new(Code::Conflict, format!("the input {name} changed while it was copied"))
            .hint("Try again once nothing writes to it.")),
    }
}

fn hash_start(file: &mut File, size: u64) -> io::Result<blake3::Hash> {
    file.rewind()?;
    Ok(blake3::Hasher::new().update_reader(file.take(size))?.finalize())
}
