//! A spec that has been read and type-checked, but not yet lowered.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::core::{Name, Type};
use crate::diagnostic::Diagnostics;
use crate::lower::lower_spec;
use crate::source::Sources;
use crate::spec::Spec;
use crate::syntax::{self, Document};
use crate::toolkit::TOOLKIT;
use crate::typing::{self, Environment, Meaning};

#[derive(Debug)]
pub struct Checked {
    pub sources: Sources,
    pub document: Document,
    environment: Environment,
}

/// A name that a spec declares. In its type, a formal parameter is a given set.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: Name,
    pub kind: GlobalKind,
    pub formals: Vec<Name>,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    GivenSet,
    FreeType,
    Branch,
    Constant,
    Abbreviation,
    Schema,
}

impl Checked {
    /// Fails with every syntax and type error, in the order of the text.
    pub fn file(path: &Path) -> Result<Checked, Diagnostics> {
        Checked::read(|sources| syntax::parse_file(sources, path))
    }

    /// Like [`file`](Self::file) for text in memory, shown as `name` in messages.
    pub fn text(name: &str, text: &str) -> Result<Checked, Diagnostics> {
        Checked::read(|sources| syntax::parse_text(sources, name, text))
    }

    fn read(parse: impl FnOnce(&mut Sources) -> Document) -> Result<Checked, Diagnostics> {
        let mut sources = Sources::default();
        let mut document = parse(&mut sources);
        let mut environment = TOOLKIT.environment.clone();
        let section = environment.add_section(&[]);
        let mut list = std::mem::take(&mut document.errors);
        list.extend(typing::check(&mut environment, section, &document.paragraphs));
        list.sort_by_key(|error| error.labels.first().map(|(span, _)| span.start));
        list.dedup();
        if list.is_empty() {
            Ok(Checked { sources, document, environment })
        } else {
            Err(Diagnostics { sources, list })
        }
    }

    /// The names that the spec declares, in the order of the text.
    pub fn globals(&self) -> Vec<Global> {
        let globals = self.environment.own().filter_map(|(_, definition)| {
            let kind = match definition.meaning {
                Meaning::GivenSet => GlobalKind::GivenSet,
                Meaning::FreeType(_) => GlobalKind::FreeType,
                Meaning::Branch(..) => GlobalKind::Branch,
                Meaning::Constant(_) => GlobalKind::Constant,
                Meaning::Abbreviation(_) => GlobalKind::Abbreviation,
                Meaning::Schema { .. } => GlobalKind::Schema,
                Meaning::Pending | Meaning::Broken => return None,
            };
            let (name, formals) = (definition.name.clone(), definition.formals.clone());
            Some(Global { name, kind, formals, ty: definition.ty.to_core(&[]) })
        });
        globals.collect()
    }

    pub fn lower(self) -> Spec {
        let lowered = lower_spec(&self.environment, &TOOLKIT.natives);
        Spec {
            sources: self.sources,
            paragraphs: self.document.paragraphs.into(),
            notation: self.document.notation,
            dialect_sensitive: self.document.dialect_sensitive,
            environment: Some(Arc::new(self.environment)),
            ..lowered
        }
    }
}

/// As `kind name[formals] : type`.
impl fmt::Display for Global {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)?;
        if !self.formals.is_empty() {
            write!(f, "[{}]", self.formals.join(", "))?;
        }
        write!(f, " : {}", self.ty)
    }
}

impl fmt::Display for GlobalKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            GlobalKind::GivenSet => "given",
            GlobalKind::FreeType => "free",
            GlobalKind::Branch => "branch",
            GlobalKind::Constant => "constant",
            GlobalKind::Abbreviation => "abbreviation",
            GlobalKind::Schema => "schema",
        })
    }
}
