//! Lets the binary find Z3 at run time: beside it in a tarball, or where the solver's build put it.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
    let Ok(folder) = env::var("DEP_ZORACLE_Z3_DIR") else { return };
    let origin = match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos") => "@executable_path",
        _ => "$ORIGIN",
    };
    println!("cargo::rustc-link-arg=-Wl,-rpath,{origin}/../lib");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
}
