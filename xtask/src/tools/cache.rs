//! The cache: one folder outside the checkout, which all of a user's checkouts share. It holds the fetched tools,
//! Mesa's compiled shaders and the record of the HLSL that has compiled, so that a fresh clone or `cargo clean`
//! repeats none of that work. The whole folder may be deleted whenever no command is running.

use std::env;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};

/// The file that marks a tool's folder as complete. It is written last, and holds the folder's own path.
const RECEIPT: &str = "upsweep-fetched.txt";

/// Returns the absolute path of the cache: `$UPSWEEP_CACHE`, or else `upsweep` in `$XDG_CACHE_HOME` or in
/// `~/.cache`. A user without a home folder gets `target/cache`.
pub(crate) fn folder() -> PathBuf {
    let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let folder = variable("UPSWEEP_CACHE")
        .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("upsweep")))
        .or_else(|| Some(env::home_dir()?.join(".cache/upsweep")))
        .unwrap_or_else(|| crate::cargo::target().join("cache"));
    path::absolute(&folder).unwrap_or(folder)
}

/// A lock that excludes other threads and other checkouts' commands. Dropping the value releases the lock, and so
/// does the end of the process, so that a killed command leaves nothing locked.
pub(crate) struct Lock {
    _file: File,
}

/// Takes the lock called `name`, and waits for it if another command or thread holds it.
pub(crate) fn lock(name: &str) -> Result<Lock> {
    lock_in(&folder(), name)
}

fn lock_in(cache: &Path, name: &str) -> Result<Lock> {
    let locks = cache.join("locks");
    let file = fs::create_dir_all(&locks).and_then(|()| File::create(locks.join(name)));
    let file = file.with_context(|| {
        format!("cannot write to {}; set UPSWEEP_CACHE to another folder", cache.display())
    })?;
    // The standard library has these two calls only from Rust 1.89, which is newer than the oldest supported Rust.
    if fs4::FileExt::try_lock(&file).is_err() {
        eprintln!("Waiting for another command to finish with `{name}` in {}.", cache.display());
        fs4::FileExt::lock(&file)?;
    }
    Ok(Lock { _file: file })
}

/// Returns the folder of the tool `name`. If the cache has no complete copy, `fill` is called first, with the path
/// of a folder that it must create.
///
/// `recipe` is any text that decides what `fill` makes, such as a list of packages with their versions. Each recipe
/// has a folder of its own, so two checkouts that pin different versions do not replace each other's tools.
///
/// A tool is made in its final place, and is not renamed into it, because conda environments and Python's virtual
/// environments hold their own absolute paths. A receipt tells a complete folder from one whose fetch was
/// interrupted, or that was moved together with the cache. Such a folder is deleted and filled again.
pub(crate) fn fetch(
    name: &str,
    recipe: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    fetch_in(&folder(), name, recipe, fill)
}

fn fetch_in(
    cache: &Path,
    name: &str,
    recipe: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let folder = cache.join("tools").join(format!("{name}-{}", fingerprint(recipe)));
    let receipt = folder.display().to_string();
    let is_complete = || fs::read_to_string(folder.join(RECEIPT)).is_ok_and(|it| it == receipt);
    if is_complete() {
        return Ok(folder);
    }
    let _lock = lock_in(cache, name)?;
    // The command that held the lock may have fetched the same tool.
    if !is_complete() {
        eprintln!("Fetching {name} into {}.", folder.display());
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(cache.join("tools"))?;
        fill(&folder)?;
        fs::write(folder.join(RECEIPT), receipt)?;
    }
    Ok(folder)
}

/// Returns a short hash of `text`, for a file name. The hash is FNV-1a, because the standard library's hasher may
/// change with the version of Rust.
pub(crate) fn fingerprint(text: &str) -> String {
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!("{:08x}", text.bytes().fold(0x811c_9dc5, step))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::thread;
    use std::time::Duration;

    use anyhow::bail;

    use super::*;

    /// Fetches a tool that consists of the file `whole`, and counts in `fills` each time that it is really made.
    fn fetch_tool(cache: &Path, recipe: &str, fills: &AtomicU32) -> PathBuf {
        let fill = |folder: &Path| {
            fills.fetch_add(1, Ordering::Relaxed);
            fs::create_dir(folder)?;
            thread::sleep(Duration::from_millis(20));
            Ok(fs::write(folder.join("whole"), "")?)
        };
        let folder = fetch_in(cache, "tool", recipe, fill).unwrap();
        assert!(folder.join("whole").exists());
        folder
    }

    #[test]
    fn simultaneous_commands_fetch_each_recipe_once() {
        let (cache, fills) = (tempfile::tempdir().unwrap(), AtomicU32::new(0));
        thread::scope(|scope| {
            for recipe in ["1.0", "1.0", "2.0", "1.0", "2.0"] {
                scope.spawn(|| fetch_tool(cache.path(), recipe, &fills));
            }
        });
        assert_eq!(fills.into_inner(), 2);
    }

    #[test]
    fn an_interrupted_fetch_starts_again_from_nothing() {
        let cache = tempfile::tempdir().unwrap();
        let interrupted = fetch_in(cache.path(), "tool", "1.0", |folder| {
            fs::create_dir(folder)?;
            fs::write(folder.join("half"), "")?;
            bail!("the network is down")
        });
        assert!(interrupted.is_err());
        assert!(!fetch_tool(cache.path(), "1.0", &AtomicU32::new(0)).join("half").exists());
    }

    #[test]
    fn a_moved_cache_is_filled_again() {
        let (parent, fills) = (tempfile::tempdir().unwrap(), AtomicU32::new(0));
        let [old, new] = ["old", "new"].map(|name| parent.path().join(name));
        fetch_tool(&old, "1.0", &fills);
        fs::rename(old, &new).unwrap();
        fetch_tool(&new, "1.0", &fills);
        assert_eq!(fills.into_inner(), 2);
    }
}
