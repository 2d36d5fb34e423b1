//! Errors that point into a spec.

use std::fmt;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Sources, Span};

/// How many diagnostics are drawn. The rest are only counted.
const MAX_SHOWN: usize = 200;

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

    /// Adds words on a place, which may be the primary one.
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        match self.labels.iter_mut().find(|(place, words)| *place == span && words.is_empty()) {
            Some((_, words)) => *words = text.into(),
            None => self.labels.push((span, text.into())),
        }
        self
    }

    pub fn help(self, text: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(text.into()), ..self }
    }

    /// The primary place.
    pub fn span(&self) -> Span {
        self.labels.first().map_or_else(Span::default, |&(span, _)| span)
    }

    /// The message, with the lines of the source that it is about.
    pub fn render(&self, sources: &Sources) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        let mut labels: Vec<_> = self.labels.iter().enumerate().collect();
        while let Some(&(_, &(first, _))) = labels.first() {
            let file = sources.file(first).map(|file| file.base);
            let (here, elsewhere) =
                labels.iter().partition(|(_, (span, _))| sources.file(*span).map(|file| file.base) == file);
            labels = elsewhere;
            group = group.elements(snippet(sources, here));
        }
        let help = self.help.as_ref().map(|help| Level::HELP.message(help));
        Renderer::plain().render(&[group.elements(help)])
    }
}

/// The lines under some numbered labels, which are all in one file.
fn snippet<'a>(
    sources: &'a Sources,
    labels: Vec<(usize, &'a (Span, String))>,
) -> Option<Snippet<'a, Annotation<'a>>> {
    let whole = labels.iter().fold(Span::default(), |whole, (_, (span, _))| whole.to(*span));
    let file = sources.file(whole)?;
    let first = sources.place(whole)?.line;
    let last =
        sources.end_place(whole).filter(|end| end.file == file.name).map_or(first, |end| end.line.max(first));
    let start = file.line(first).start;
    let text = file.text[start..file.line(last).end].trim_end_matches('\r');
    let offset = |at: u32| ((at - file.base) as usize).saturating_sub(start).min(text.len());
    let annotations = labels.into_iter().map(|(index, (span, text))| {
        let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
        kind.span(offset(span.start)..offset(span.end))
            .label(Some(text.as_str()).filter(|text| !text.is_empty()))
    });
    Some(Snippet::source(text).path(&file.name).line_start(first).annotations(annotations))
}

/// Asks whether the name nearest to a misspelt one was meant, if any is near enough.
pub fn most_similar(name: &str, names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let plain = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
    let (name, limit) = (plain(name), (name.chars().count() + 1) / 3);
    let scored = names
        .into_iter()
        .map(|other| (strsim::osa_distance(&name, &plain(other.as_ref())), other.as_ref().to_owned()));
    let (_, nearest) = scored.filter(|(distance, _)| *distance <= limit).min()?;
    Some(format!("did you mean `{nearest}`?"))
}

/// Diagnostics together with the sources that they point into.
#[derive(Clone, Debug)]
pub struct Diagnostics {
    pub sources: Sources,
    pub list: Vec<Diagnostic>,
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.list.iter().take(MAX_SHOWN).enumerate() {
            writeln!(f, "{}{}", if index == 0 { "" } else { "\n" }, diagnostic.render(&self.sources))?;
        }
        match self.list.len().saturating_sub(MAX_SHOWN) {
            0 => Ok(()),
            hidden => writeln!(f, "\nand {hidden} more errors"),
        }
    }
}

impl std::error::Error for Diagnostics {}
