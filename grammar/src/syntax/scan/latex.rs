//! Finds Z environments, macros, directives and included files in LaTeX and in Markdown.

use std::ops::Range;

use super::{Block, Form, Item, ItemKind};
use crate::syntax::markup::{Cursor, Shorthand};

const UNBOXED: &[&str] = &["zed", "syntax", "zsection"];
const SCHEMAS: &[&str] = &["schema", "genschema"];
const AXIOMATIC: &[&str] = &["axdef", "gendef"];
const THEOREMS: &[&str] = &["theorem", "conjecture"];
const VERBATIM: &[&str] = &[
    "verbatim",
    "verbatim*",
    "Verbatim",
    "lstlisting",
    "minted",
    "comment",
    "alltt",
    "zproof",
    "filecontents",
];

pub fn scan(text: &str, markdown: bool) -> Vec<Item<'_>> {
    let mut scanner = Scanner {
        cursor: Cursor::new(text),
        markdown,
        in_preamble: text.contains("\\begin{document}"),
        unchecked: false,
        hidden_until: 0,
        items: Vec::new(),
    };
    scanner.run();
    scanner.items
}

struct Scanner<'a> {
    cursor: Cursor<'a>,
    markdown: bool,
    in_preamble: bool,
    /// Whether `%%unchecked` has asked to pass over the next paragraph.
    unchecked: bool,
    /// The end of the last line that started with `%% `.
    hidden_until: usize,
    items: Vec<Item<'a>>,
}

impl<'a> Scanner<'a> {
    fn run(&mut self) {
        while let Some(offset) = self.cursor.rest().bytes().position(|byte| b"\\%`<".contains(&byte)) {
            let start = self.cursor.at + offset;
            self.cursor.at = start;
            let kind = match self.cursor.bump() {
                Some('\\') => self.command(start),
                Some('%') => self.comment(start),
                _ if self.markdown => {
                    self.skip_markdown(start);
                    None
                }
                _ => None,
            };
            self.items.extend(kind.map(|kind| Item { kind, range: start..self.cursor.at }));
        }
    }

    fn comment(&mut self, start: usize) -> Option<ItemKind<'a>> {
        let starts_line = self.cursor.starts_line(start);
        if !(starts_line && self.cursor.eat("%")) {
            if starts_line || !self.markdown {
                self.cursor.take_line();
            }
            return None;
        }
        let word = self.cursor.take_while(|c| c.is_ascii_alphabetic());
        let arguments = self.cursor.at;
        let line = self.cursor.take_line();
        if word.is_empty() && line.trim_start().starts_with("\\begin") {
            (self.hidden_until, self.cursor.at) = (self.cursor.at, arguments);
        }
        self.unchecked |= word == "unchecked";
        (!word.is_empty()).then(|| ItemKind::Directive(word.to_owned(), arguments..arguments + line.len()))
    }

    /// Moves over an HTML comment or a span of inline code, which only mentions what it holds.
    fn skip_markdown(&mut self, start: usize) {
        let mut ahead = self.cursor;
        if self.cursor.text[start..].starts_with("<!--") {
            self.cursor.skip_past("-->");
        } else if self.cursor.text[start..].starts_with('`')
            && self.cursor.take_while(|c| c == '`').is_empty()
        {
            ahead.take_while(|c| c != '`' && c != '\n');
            if ahead.eat("`") {
                self.cursor = ahead;
            }
        }
    }

    fn command(&mut self, start: usize) -> Option<ItemKind<'a>> {
        let cursor = &mut self.cursor;
        match cursor.command() {
            "begin" => return self.environment(start),
            "end" if !self.markdown && cursor.eat("{document}") => cursor.at = cursor.text.len(),
            "endinput" if cursor.starts_line(start) => cursor.at = cursor.text.len(),
            "iffalse" if cursor.starts_line(start) => skip_false_branch(cursor),
            "verb" | "lstinline" => {
                cursor.eat("*");
                let delimiter = cursor.bump().map(|c| if c == '{' { '}' } else { c })?;
                cursor.take_while(|c| c != delimiter && c != '\n');
                cursor.bump();
            }
            "url" | "href" if cursor.eat("{") => _ = cursor.take_while(|c| c != '}' && c != '\n'),
            "input" | "include" | "subfile" => return self.include(""),
            "import" | "subimport" => {
                let folder = cursor.group()?;
                return self.include(&self.cursor.text[folder]);
            }
            "syndef" => {
                let (word, class) = (cursor.argument(), cursor.argument_text());
                return Some(ItemKind::Directive(class.to_owned(), word));
            }
            name => {
                let item = definition(name, cursor);
                let is_open = item.is_some() && cursor.rest().is_empty() && !cursor.text.ends_with('}');
                return if is_open {
                    Some(ItemKind::Fault(format!("this `\\{name}` is never closed")))
                } else {
                    item
                };
            }
        }
        None
    }

    fn include(&mut self, folder: &str) -> Option<ItemKind<'a>> {
        let path = match self.cursor.group() {
            Some(inside) => &self.cursor.text[inside],
            None if self.markdown || !self.cursor.eat(" ") => return None,
            None => self.cursor.take_while(|c| !c.is_whitespace() && !"\\%}".contains(c)),
        };
        let path = std::path::Path::new(folder).join(path.trim().trim_matches('"')).to_str()?.to_owned();
        (!path.is_empty() && !path.contains('#'))
            .then_some(ItemKind::Include { path, in_preamble: self.in_preamble })
    }

    fn environment(&mut self, start: usize) -> Option<ItemKind<'a>> {
        let cursor = &mut self.cursor;
        cursor.option(|_| true);
        let name = environment_name(cursor)?;
        match name {
            "document" => self.in_preamble = false,
            "class" if cursor.rest().trim_start().starts_with('{') => {
                return Some(ItemKind::Unsupported("Object-Z"));
            }
            "circus" | "circusaction" => return Some(ItemKind::Unsupported("Circus")),
            _ if VERBATIM.contains(&name) => cursor.skip_past(&format!("\\end{{{name}}}")),
            _ if THEOREMS.contains(&name) => return self.theorem(name),
            _ if is_z(name) => return self.block(name, start),
            _ => {}
        }
        None
    }

    fn block(&mut self, name: &str, start: usize) -> Option<ItemKind<'a>> {
        let cursor = &mut self.cursor;
        let form = match name {
            _ if SCHEMAS.contains(&name) => Form::Schema(cursor.group().unwrap_or(start..start)),
            _ if AXIOMATIC.contains(&name) => Form::Axiomatic,
            _ => Form::Unboxed,
        };
        let mut formals =
            (!matches!(form, Form::Unboxed)).then(|| cursor.option(|text| !text.contains(':'))).flatten();
        if formals.is_none() && name.starts_with("gen") && cursor.rest().starts_with('{') {
            formals = cursor.group();
        }
        let opening = start..cursor.at;
        let (body, closed_by) = body(cursor);
        if std::mem::take(&mut self.unchecked) || closed_by.is_none() && start < self.hidden_until {
            return None;
        }
        let fault = match closed_by {
            Some(closer) if closer == name => None,
            Some(closer) => {
                Some((format!("`\\begin{{{name}}}` is ended by `\\end{{{closer}}}`"), body.end..cursor.at))
            }
            None => Some((format!("this `\\begin{{{name}}}` has no `\\end{{{name}}}`"), opening)),
        };
        self.items.extend(fault.map(|(message, range)| Item { kind: ItemKind::Fault(message), range }));
        // Where the end is missing, prose follows the Z, most likely after a blank line.
        let gap = closed_by.is_none().then(|| cursor.text[body.clone()].find("\n\n")).flatten();
        let body = body.start..gap.map_or(body.end, |gap| body.start + gap);
        Some(ItemKind::Block(Block { form, unicode: false, formals, body }))
    }

    /// A theorem is a conjecture if it has a turnstile. Others are prose, or in the language of Z/EVES.
    fn theorem(&mut self, name: &str) -> Option<ItemKind<'a>> {
        let mut ahead = self.cursor;
        let is_named =
            ahead.eat("{") && !ahead.take_while(|c| c != '}' && c != '\n').is_empty() && ahead.eat("}");
        let (body, closed_by) = body(&mut ahead);
        let text = &ahead.text[body.clone()];
        let code = || text.lines().filter_map(|line| line.split('%').next());
        let has = |signs: [&str; 2]| code().any(|line| signs.iter().any(|sign| line.contains(sign)));
        let is_conjecture = has(["\\vdash?", "⊢?"]) || is_named && has(["\\vdash", "⊢"]);
        if closed_by != Some(name)
            || !is_conjecture
            || has(["$", "\\["])
            || std::mem::take(&mut self.unchecked)
        {
            return None;
        }
        self.cursor = ahead;
        Some(ItemKind::Block(Block { form: Form::Theorem, unicode: false, formals: None, body }))
    }
}

fn is_z(name: &str) -> bool {
    [UNBOXED, SCHEMAS, AXIOMATIC, THEOREMS].iter().any(|names| names.contains(&name))
}

fn environment_name<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    cursor.take_while(|c| c == ' ');
    let name =
        cursor.eat("{").then(|| cursor.take_while(|c| c.is_ascii_alphanumeric() || "*-".contains(c)))?;
    cursor.eat("}").then_some(name)
}

/// Moves past the next end of a Z environment, and gives the text before it and the name that it
/// ends. If another Z environment starts first, stops there.
fn body<'a>(cursor: &mut Cursor<'a>) -> (Range<usize>, Option<&'a str>) {
    let start = cursor.at;
    loop {
        cursor.take_while(|c| c != '\\' && c != '%');
        let end = cursor.at;
        match cursor.bump() {
            None => return (start..end, None),
            Some('%') if cursor.starts_hidden_line() => _ = cursor.bump(),
            Some('%') => _ = cursor.take_line(),
            _ => match (cursor.command(), environment_name(&mut { *cursor })) {
                ("end", Some(name)) if is_z(name) => return (start..end, environment_name(cursor)),
                ("begin" | "end", Some(name)) if is_z(name) || name == "document" => {
                    cursor.at = end;
                    return (start..end, None);
                }
                _ => {}
            },
        }
    }
}

/// Moves past the `\else` or `\fi` of an `\iffalse`.
fn skip_false_branch(cursor: &mut Cursor) {
    let mut depth = 0usize;
    while !cursor.rest().is_empty() {
        cursor.skip_past("\\");
        match cursor.command() {
            "fi" | "else" if depth == 0 => return,
            "fi" => depth -= 1,
            name if name.starts_with("if") && !matches!(name, "iff" | "ifthenelse") => depth += 1,
            _ => {}
        }
    }
}

/// Reads what follows the command `definer`, if that defines a macro or an environment.
fn definition<'a>(definer: &str, cursor: &mut Cursor<'a>) -> Option<ItemKind<'a>> {
    let text = cursor.text;
    let is_latex = matches!(
        definer,
        "newcommand" | "renewcommand" | "providecommand" | "DeclareRobustCommand" | "DeclareMathOperator"
    );
    let is_environment = matches!(definer, "newenvironment" | "renewenvironment");
    if !is_latex && !is_environment && !matches!(definer, "def" | "gdef" | "let") {
        return None;
    }
    cursor.eat("*");
    let name = cursor.argument_text().trim();
    let mut shorthand = Shorthand::default();
    let body = if definer == "let" {
        cursor.take_while(|c| c == ' ' || c == '=');
        Some(cursor.argument()).filter(|body| !cursor.rest().is_empty() && &text[body.clone()] != name)?
    } else if is_latex || is_environment {
        let count = cursor.option(|_| true).and_then(|count| text[count].trim().parse::<usize>().ok());
        shorthand.parameters = count.unwrap_or(0).min(9);
        shorthand.default = cursor.option(|_| true).map(|default| text[default].into());
        cursor.argument()
    } else {
        shorthand.parameters = cursor.take_while(|c| c != '{' && c != '\n').matches('#').count().min(9);
        cursor.group()?
    };
    if is_environment {
        cursor.group();
    }
    shorthand.body = text[body].into();
    Some(ItemKind::Macro(name.strip_prefix('\\')?, shorthand))
}
