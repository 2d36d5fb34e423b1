//! Finds the Z in a document, and what else bears on it, among the prose.

mod boxes;
mod latex;

use std::ops::Range;

use super::markup::Shorthand;

/// Something that a document holds, and the bytes that it takes up.
pub struct Item<'a> {
    pub kind: ItemKind<'a>,
    pub range: Range<usize>,
}

pub enum ItemKind<'a> {
    Block(Block),
    /// `\input`. One in the preamble may well name a file of the TeX installation.
    Include {
        path: String,
        in_preamble: bool,
    },
    Macro(&'a str, Shorthand),
    /// A directive such as `%%inop`: its word, and where its arguments are.
    Directive(String, Range<usize>),
    /// A paragraph in the named extension of Z.
    Unsupported(&'static str),
    Fault(String),
}

/// An environment or a box.
pub struct Block {
    pub form: Form,
    pub unicode: bool,
    pub formals: Option<Range<usize>>,
    pub body: Range<usize>,
}

pub enum Form {
    Unboxed,
    /// A schema, and where its name is.
    Schema(Range<usize>),
    Axiomatic,
    Theorem,
}

/// The items of a file, in order. Beside a Z environment, Unicode counts only in a code fence marked as Z.
pub fn scan<'a>(name: &str, text: &'a str) -> Vec<Item<'a>> {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    let markdown = matches!(extension.as_deref(), Some("md" | "markdown" | "mdx" | "qmd" | "rmd"));
    let mut items = latex::scan(text, markdown);
    let blocks = items.iter().filter(|item| matches!(item.kind, ItemKind::Block(_)));
    let blocks: Vec<Range<usize>> = blocks.map(|item| item.range.clone()).collect();
    if blocks.is_empty() || markdown {
        let is_apart =
            |own: &Range<usize>| blocks.iter().all(|other| other.end <= own.start || own.end <= other.start);
        let boxes = boxes::scan(text, markdown, extension.as_deref() == Some("tex")).into_iter();
        let counts =
            |(item, is_marked): &(Item, bool)| blocks.is_empty() || *is_marked && is_apart(&item.range);
        items.extend(boxes.filter(counts).map(|(item, _)| item));
        items.sort_by_key(|item| item.range.start);
    }
    items
}
