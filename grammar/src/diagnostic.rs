//! Errors that point into a spec.

use std::fmt;

use crate::source::{Sources, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    /// Places with a few words on each. The first is the primary one.
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { message: message.into(), labels: vec![(span, String::new())], help: None }
    }
}

/// Diagnostics together with the sources that they point into.
#[derive(Clone, Debug)]
pub struct Diagnostics {
    pub sources: Sources,
    pub list: Vec<Diagnostic>,
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.list.iter().try_for_each(|diagnostic| writeln!(f, "error: {}", diagnostic.message))
    }
}

impl std::error::Error for Diagnostics {}
