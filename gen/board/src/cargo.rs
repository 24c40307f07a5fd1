//! Compiles generated projects with Cargo.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use twinwatch_emit::File;

/// Where builds go, so that a board's HAL is compiled once: `CARGO_TARGET_DIR`, or the user's cache.
fn target_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("CARGO_TARGET_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("twinwatch")));
    Ok(std::path::absolute(folder.context("there is no cache folder to build in; set CARGO_TARGET_DIR")?)?)
}

/// A build of generated files.
pub struct Build<'a> {
    /// Where the files go.
    pub folder: &'a Path,
    /// The files.
    pub files: &'a [File],
    /// The folder of the package to build, below `folder`.
    pub package: &'a str,
    /// The Rust target, unless it is this machine.
    pub target: Option<&'a str>,
    /// Projects of one family have the same dependencies. Each starts from the last one's `Cargo.lock`, and so needs no
    /// network.
    pub family: Option<&'a str>,
}

impl Build<'_> {
    /// Writes the files and builds them for release. Returns the contents of the program or the library.
    pub fn run(&self) -> Result<Vec<u8>> {
        let cache = target_folder()?;
        // Cargo tells projects in one target folder apart only by the times of their files, and they share the names of
        // their products. So one at a time is written, built and read.
        let turn = std::fs::create_dir_all(&cache).and_then(|()| std::fs::File::create(cache.join("twinwatch.lock")));
        let turn = turn.with_context(|| format!("cannot build in {}; set CARGO_TARGET_DIR", cache.display()))?;
        turn.lock()?;
        twinwatch_emit::write(self.folder, self.files)?;
        let package: PathBuf = self.folder.join(self.package).components().collect();
        self.target.map_or(Ok(()), |target| twinwatch_tools::require_rust_target(target, &package))?;

        let (lock, kept) = (package.join("Cargo.lock"), self.family.map(|family| cache.join(format!("{family}.lock"))));
        if let Some(kept) = kept.as_ref().filter(|kept| kept.exists() && !lock.exists()) {
            std::fs::copy(kept, &lock)?;
        }
        let mut cargo = Command::new(twinwatch_tools::CARGO.find()?);
        cargo.args(["build", "--release", "--message-format=json-render-diagnostics", "--target-dir"]).arg(&cache);
        cargo.args(self.target.map(|target| format!("--target={target}"))).env_remove("CARGO_BUILD_TARGET");
        let output = cargo.current_dir(&package).stdin(Stdio::null()).stderr(Stdio::inherit()).output();
        let output = output.context("cannot start `cargo`")?;
        ensure!(output.status.success(), "cargo could not build {}", package.display());
        if let Some(kept) = kept {
            std::fs::copy(&lock, kept)?;
        }

        let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>().flatten();
        let last = messages.filter(|message| message["reason"] == "compiler-artifact").last().unwrap_or_default();
        Ok(std::fs::read(last["filenames"][0].as_str().context("cargo built nothing")?)?)
    }
}

/// Writes what a build has made, unless that would replace a file that is not ours.
pub fn write_product(path: &Path, bytes: &[u8], is_ours: impl Fn(Vec<u8>) -> bool) -> Result<()> {
    ensure!(
        !std::fs::read(path).is_ok_and(|old| !old.is_empty() && !is_ours(old)),
        "cannot write {}: it exists, and twinwatch did not generate it; move it, or choose another folder",
        path.display()
    );
    Ok(twinwatch_emit::write_file(path, bytes)?)
}
