//! Reads a spec's files: the main one, those that it includes, and its parent sections.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ecow::EcoString;
use rustc_hash::FxHashSet;

use super::ast::{Ident, Paragraph, ParagraphKind};
use super::document::Document;
use super::scan::{Block, Item, ItemKind, scan};
use super::{blocks, directives};
use crate::diagnostic::Diagnostic;
use crate::source::{File, Sources, Span};

/// The most bytes that the files of a spec may have together.
const MAX_BYTES: u64 = 256 << 20;
/// The deepest that files may include each other.
const MAX_INCLUSION: usize = 64;

/// The sections that the toolkit stands in for.
const TOOLKITS: &str = "prelude standard_toolkit set_toolkit relation_toolkit function_toolkit number_toolkit \
                        sequence_toolkit bag_toolkit fuzz_toolkit zeves_toolkit zeves_prelude zstate_toolkit toolkit \
                        whitespace oz_toolkit circus_toolkit";
const SECTION_EXTENSIONS: &[&str] = &["tex", "zed", "utf8", "utf16", "zed8", "zed16", "z", "md"];

pub struct Reader<'a> {
    sources: &'a mut Sources,
    document: Document,
    /// The files being read, outermost first, each as it was named and in canonical form.
    open: Vec<(PathBuf, PathBuf)>,
    seen: FxHashSet<PathBuf>,
    room: u64,
    sections: FxHashSet<EcoString>,
    /// Parents that no file beside the spec holds. They may yet follow in the text.
    awaited: Vec<Ident>,
    /// Whether a part of the spec could not be read, so that checking the rest would only mislead.
    incomplete: bool,
    unsupported: Option<Diagnostic>,
}

impl<'a> Reader<'a> {
    pub fn new(sources: &'a mut Sources) -> Reader<'a> {
        Reader {
            sources,
            document: Document::default(),
            open: Vec::new(),
            seen: FxHashSet::default(),
            room: MAX_BYTES,
            sections: FxHashSet::default(),
            awaited: Vec::new(),
            incomplete: false,
            unsupported: None,
        }
    }

    /// Reads a file, unless it has been read. `from` is the place that asks for it.
    pub fn file(&mut self, path: &Path, from: Span) {
        let canonical = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let name = path.display().to_string();
        if self.open.iter().any(|(_, open)| *open == canonical) {
            self.give_up(Diagnostic::new(from, format!("{name} includes itself")));
        } else if self.open.len() == MAX_INCLUSION {
            self.give_up(Diagnostic::new(
                from,
                format!("files include each other more than {MAX_INCLUSION} deep"),
            ));
        } else if self.seen.insert(canonical.clone()) {
            match self.decode(path) {
                Ok(text) => {
                    self.open.push((path.to_owned(), canonical));
                    self.text(name, text);
                    self.open.pop();
                }
                Err(cause) => self.give_up(Diagnostic::new(from, format!("cannot read {name}: {cause}"))),
            }
        }
    }

    pub fn text(&mut self, name: String, text: String) {
        // Some old files end their lines with a carriage return alone.
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
        let file = self.sources.add(name, text);
        if file.text.contains('\0') {
            let error = Diagnostic::new(Span::default(), format!("{} is not a text file", file.name));
            return self.give_up(error.help("save it as UTF-8, or as UTF-16 with a byte-order mark"));
        }
        scan(&file.name, &file.text).into_iter().for_each(|item| self.item(&file, item));
    }

    pub fn finish(mut self) -> Document {
        for parent in std::mem::take(&mut self.awaited) {
            if self.sections.insert(parent.text.clone()) {
                let error =
                    Diagnostic::new(parent.span, format!("cannot find the section `{}`", parent.text));
                self.give_up(error.help(format!("put it beside this file, as {}.tex", parent.text)));
            }
        }
        if self.incomplete || self.unsupported.is_some() {
            self.document.paragraphs.clear();
        }
        let errors = self.unsupported.map_or(self.document.errors, |unsupported| vec![unsupported]);
        Document { errors, ..self.document }
    }

    fn decode(&mut self, path: &Path) -> io::Result<String> {
        let mut bytes = Vec::new();
        let input: Box<dyn Read> =
            if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(fs::File::open(path)?) };
        input.take(self.room + 1).read_to_end(&mut bytes)?;
        let too_large = || io::Error::other(format!("a spec may have at most {} MiB", MAX_BYTES >> 20));
        self.room = self.room.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    fn item(&mut self, file: &File, Item { kind, range }: Item) {
        let span = Span::at(file.base, range);
        let notation = &mut self.document.notation;
        match kind {
            ItemKind::Block(block) => self.block(file, &block, span),
            ItemKind::Macro(name, shorthand) => notation.macros.define(name, shorthand),
            ItemKind::Directive(word, arguments) => {
                self.document
                    .errors
                    .extend(directives::obey(notation, &word, &file.text[arguments], span).err());
            }
            ItemKind::Include { path, in_preamble } => {
                match self.find(&[format!("{path}.tex"), path.clone()]) {
                    Some(found) => self.file(&found, span),
                    None if in_preamble => {}
                    None => {
                        self.give_up(Diagnostic::new(span, format!("cannot find the included file `{path}`")))
                    }
                }
            }
            ItemKind::Unsupported(language) => {
                let error = Diagnostic::new(span, format!("{language} is not supported"));
                self.unsupported.get_or_insert(error.help("zoracle reads Spivey's Z and ISO Z"));
            }
            ItemKind::Fault(message) => self.document.errors.push(Diagnostic::new(span, message)),
        }
    }

    fn block(&mut self, file: &File, block: &Block, span: Span) {
        let first = self.document.paragraphs.len();
        // To CZT, whose files have sections, a line after `%% ` is a comment.
        let fuzz = self.sections.is_empty();
        if !fuzz
            && file.text[..(span.start - file.base) as usize].trim_end_matches([' ', '\t']).ends_with("%%")
        {
            return;
        }
        blocks::read(&mut self.document, self.sources, file, block, span, fuzz);
        if let Some(Paragraph { kind: ParagraphKind::Section { name, parents }, .. }) =
            self.document.paragraphs.get(first)
        {
            let (name, parents) = (name.text.clone(), parents.clone());
            let own = self.document.paragraphs.split_off(first);
            parents.into_iter().for_each(|parent| self.parent(parent));
            self.sections.insert(name);
            self.document.paragraphs.extend(own);
        }
    }

    fn parent(&mut self, parent: Ident) {
        if self.sections.contains(&parent.text) || TOOLKITS.split(' ').any(|toolkit| parent.text == toolkit) {
            return;
        }
        let own = self.open.last().and_then(|(path, _)| path.extension()?.to_str());
        let extensions = own.into_iter().chain(SECTION_EXTENSIONS.iter().copied());
        let names: Vec<String> = extensions.map(|extension| format!("{}.{extension}", parent.text)).collect();
        let is_elsewhere = |path: &PathBuf| self.open.last().is_none_or(|(current, _)| current != path);
        match self.find(&names).filter(is_elsewhere) {
            Some(path) => {
                self.file(&path, parent.span);
                self.sections.insert(parent.text);
            }
            None => self.awaited.push(parent),
        }
    }

    /// The first of `names` that is a file beside the file being read, or beside one that includes it.
    fn find(&self, names: &[String]) -> Option<PathBuf> {
        let folders = self.open.iter().rev().filter_map(|(path, _)| path.parent());
        folders.flat_map(|folder| names.iter().map(|name| folder.join(name))).find(|path| path.is_file())
    }

    fn give_up(&mut self, error: Diagnostic) {
        self.incomplete = true;
        self.document.errors.push(error);
    }
}
