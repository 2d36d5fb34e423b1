//! Finds or installs Z3, and tells the linker and dependent build scripts where it is.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The Z3 project's own wheel, pinned by hash.
const REQUIREMENTS: &str = "z3-requirements.txt";
const FOLDER: &str = "zoracle/z3-5.4.1";

fn main() {
    println!("cargo::rerun-if-env-changed=ZORACLE_Z3_DIR");
    println!("cargo::rerun-if-changed={REQUIREMENTS}");
    if env::var_os("CARGO_FEATURE_VENDORED").is_some() || env::var_os("DOCS_RS").is_some() {
        return;
    }
    if let Err(cause) = link() {
        println!(
            "cargo::error=Z3 could not be set up: {cause}. Either install Python 3 with pip and build \
             with network access, or set ZORACLE_Z3_DIR to a folder that holds {} from Z3 5.4, or \
             build Z3 from source with `--features vendored` (about an hour).",
            library_name()
        );
    }
}

fn link() -> Result<(), String> {
    let folder = match env::var_os("ZORACLE_Z3_DIR") {
        Some(folder) => PathBuf::from(folder),
        None => install()?,
    };
    let library = folder.join(library_name());
    let library = library.canonicalize().map_err(|e| format!("{}: {e}", library.display()))?;
    println!("cargo::rerun-if-changed={}", library.display());

    // Searching a folder that holds only our library keeps an older system Z3 from winning. Cargo has
    // the loader search it too, by the name with the version, so other crates' tests need no rpath.
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    let names = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    for alias in names
        .filter(|name| name.to_string_lossy().starts_with("libz3.") && name != "libz3.a")
        .map(|name| out.join(name))
    {
        fs::remove_file(&alias).ok();
        std::os::unix::fs::symlink(&library, &alias).map_err(|e| format!("{}: {e}", alias.display()))?;
    }
    println!("cargo::rustc-link-search=native={}", out.display());

    let folder = folder.canonicalize().map_err(|e| format!("{}: {e}", folder.display()))?;
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());
    println!("cargo::metadata=dir={}", folder.display());
    Ok(())
}

/// Installs the wheel into the user's data folder, once, and returns the folder of its library.
fn install() -> Result<PathBuf, String> {
    let data = env::var_os("XDG_DATA_HOME")
        .map(PathBuf::from)
        .or_else(|| env::var_os("HOME").map(|home| Path::new(&home).join(".local/share")))
        .ok_or("neither XDG_DATA_HOME nor HOME is set")?;
    let target = data.join(FOLDER);
    let folder = target.join("z3/lib");
    if folder.join(library_name()).exists() {
        return Ok(folder);
    }
    let staging = data.join(format!("{FOLDER}-{}", std::process::id()));
    let pip = Command::new("python3")
        .args(["-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:"])
        .args(["--require-hashes", "--requirement", REQUIREMENTS, "--target"])
        .arg(&staging)
        .output()
        .map_err(|e| format!("python3 did not start ({e})"))?;
    if !pip.status.success() {
        let said = String::from_utf8_lossy(&pip.stderr);
        return Err(format!("pip could not fetch it ({})", said.trim().lines().last().unwrap_or_default()));
    }
    // The rename fails only where a concurrent build got there first.
    if fs::rename(&staging, &target).is_err() {
        fs::remove_dir_all(&staging).ok();
    }
    Ok(folder)
}

fn library_name() -> &'static str {
    match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos") => "libz3.dylib",
        _ => "libz3.so",
    }
}
