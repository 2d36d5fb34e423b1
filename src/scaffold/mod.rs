//! Writing an adapter for `run`, with a function for each operation that is left to be filled in.
//!
//! A language is a `language::Dialect`, which names things and types, and its files in `templates/`.

mod function;
mod json;
mod language;

use std::path::{Component, Path, PathBuf};

use askama::Template;
use itertools::Itertools;

use self::function::Interface;
pub use self::language::Language;
use crate::cells::quoted;
use crate::files::FileSet;
use crate::model::ModelOptions;
use crate::{Error, Model, Result};

pub struct Scaffold {
    /// Each file's path and text. The adapter is the first.
    pub files: Vec<(PathBuf, String)>,
    /// What starts the adapter, for a message.
    pub command: String,
}

impl Scaffold {
    /// The files for `folder`. The tests among them read the spec at `spec` with these options.
    pub fn new(
        model: &Model,
        language: Language,
        spec: &Path,
        folder: &Path,
        options: &ModelOptions,
    ) -> Result<Scaffold> {
        let interface = &Interface::new(model, language.dialect());
        let (files, starter, started) = match language {
            Language::Python => {
                let spec = quoted(&relative(spec, folder).map_err(Error::file(spec))?.to_string_lossy());
                let tests = Pytest { spec, options: words(options).map(|word| quoted(&word)).join(", ") };
                let files = vec![
                    ("adapter.py", Python { interface }.to_string()),
                    ("test_adapter.py", tests.to_string()),
                ];
                (files, "python3", "adapter.py")
            }
            Language::Rust => {
                let files =
                    vec![("src/main.rs", Rust { interface }.to_string()), ("Cargo.toml", Cargo.to_string())];
                (files, "cargo run -q --manifest-path", "Cargo.toml")
            }
            Language::Java => {
                (vec![("Adapter.java", Java { interface }.to_string())], "java", "Adapter.java")
            }
        };
        let files = files.into_iter().map(|(name, text)| (folder.join(name), text + "\n")).collect();
        Ok(Scaffold { files, command: format!("{starter} {}", folder.join(started).display()) })
    }

    /// Writes all the files, or none if one of them exists with other content.
    pub fn write(&self) -> Result<()> {
        let mut files = FileSet::default();
        let differs = |(path, text): &&(PathBuf, String)| {
            path.symlink_metadata().is_ok()
                && !std::fs::read(path).is_ok_and(|found| found == text.as_bytes())
        };
        if let Some((path, _)) = self.files.iter().find(differs) {
            let advice = "nothing was written. Move it away, or choose another folder with -o";
            return Err(Error::Input(format!("{} exists already, so {advice}", path.display())));
        }
        self.files.iter().try_for_each(|(path, text)| files.add(path, text))?;
        files.commit()
    }
}

#[derive(Template)]
#[template(config = ".askama.toml", path = "scaffold/templates/adapter.py.txt")]
struct Python<'a> {
    interface: &'a Interface,
}

/// Its fields are Python literals.
#[derive(Template)]
#[template(config = ".askama.toml", path = "scaffold/templates/test_adapter.py.txt")]
struct Pytest {
    spec: String,
    options: String,
}

#[derive(Template)]
#[template(config = ".askama.toml", path = "scaffold/templates/main.rs.txt")]
struct Rust<'a> {
    interface: &'a Interface,
}

#[derive(Template)]
#[template(config = ".askama.toml", path = "scaffold/templates/Cargo.toml.txt")]
struct Cargo;

#[derive(Template)]
#[template(config = ".askama.toml", path = "scaffold/templates/Adapter.java.txt")]
struct Java<'a> {
    interface: &'a Interface,
}

/// The options as they are given on a command line.
fn words(options: &ModelOptions) -> impl Iterator<Item = String> {
    let operations = options.operations.iter().map(|name| format!("--op={name}"));
    let state = options.state.iter().map(|name| format!("--state={name}"));
    let init = options.init.iter().map(|name| format!("--init={name}"));
    let constants = options.constants.iter().map(|(name, value)| format!("--set={name}={value}"));
    operations.chain(state).chain(init).chain(constants)
}

/// The way to a file from a folder, which need not exist yet.
fn relative(file: &Path, folder: &Path) -> std::io::Result<PathBuf> {
    let (file, folder) = (file.canonicalize()?, std::path::absolute(folder)?);
    let real = folder
        .ancestors()
        .find_map(|above| Some(above.canonicalize().ok()?.join(folder.strip_prefix(above).ok()?)));
    let folder = real.unwrap_or(folder);
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    Ok(up.chain(file.components().skip(shared)).collect())
}
