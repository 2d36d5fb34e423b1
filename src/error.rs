//! Why a job could not be done.

use std::io;
use std::path::{Path, PathBuf};

use zoracle_grammar::diagnostic::Diagnostics;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The spec cannot be used. The diagnostics show where.
    #[error(transparent)]
    Spec(#[from] Diagnostics),
    /// The axioms have no model, so the spec says nothing. The diagnostic shows those that clash.
    #[error(transparent)]
    Contradiction(Diagnostics),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    /// Standard output failed.
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    /// Other bad input. The message names the place and the cause.
    #[error("{0}")]
    Input(String),
}

impl Error {
    /// For `map_err`: an I/O error on that file.
    pub fn file(path: &Path) -> impl Fn(io::Error) -> Error + '_ {
        move |cause| Error::File { path: path.to_owned(), cause }
    }
}
