//! Turns the markup of a paragraph into plain Unicode Z, so that one lexer reads both.

mod commands;
mod cursor;
mod latex;
mod macros;

use std::ops::Range;

pub use commands::missing_space;
pub use cursor::Cursor;
pub use macros::{Macro, Macros, Shorthand};

use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Comes before a word that a command spelt, which is thus sure to be the keyword or operator.
pub const COMMAND: char = '\u{E000}';
/// Ends a word, but lets strokes follow it.
pub const BOUNDARY: char = '\u{E001}';
/// The end of a line of LaTeX, which is only a space.
pub const SOURCE_LINE: char = '\u{E002}';
/// Comes before a relation's name that is used as an infix symbol.
pub const UNDERLINE: char = '\u{E003}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Latex,
    /// LaTeX in which a line after `%% ` is Z, as it is to fuzz.
    Fuzz,
    Unicode,
    /// A term typed by hand: LaTeX in which bare braces make sets.
    Typed,
}

/// A character of Z, and the markup that it came from.
#[derive(Clone, Copy, Debug)]
pub struct Glyph {
    pub c: char,
    pub span: Span,
}

/// Translates `text`, whose spans start at `base`. Only a macro that runs away is an error.
pub fn translate(
    text: &str,
    base: u32,
    markup: Markup,
    macros: &mut Macros,
) -> Result<Vec<Glyph>, Diagnostic> {
    let mut translator = Translator { markup, macros, glyphs: Vec::with_capacity(text.len()), depth: 0 };
    translator.run(text, Origin::At(base))?;
    Ok(translator.glyphs)
}

struct Translator<'a> {
    markup: Markup,
    macros: &'a mut Macros,
    glyphs: Vec<Glyph>,
    /// How many macros and arguments are being translated.
    depth: usize,
}

/// Where the text being translated is to be found.
#[derive(Clone, Copy)]
enum Origin {
    At(u32),
    /// In the expansion of the macro that is used here.
    Call(Span),
}

impl Origin {
    fn span(self, range: Range<usize>) -> Span {
        match self {
            Origin::At(base) => Span::at(base, range),
            Origin::Call(span) => span,
        }
    }

    fn shifted(self, offset: usize) -> Origin {
        match self {
            Origin::At(base) => Origin::At(base + offset as u32),
            call => call,
        }
    }
}

impl Translator<'_> {
    fn run(&mut self, text: &str, origin: Origin) -> Result<(), Diagnostic> {
        let mut cursor = Cursor::new(text);
        while let Some(c) = cursor.bump() {
            let start = cursor.at - c.len_utf8();
            match c {
                _ if c.is_ascii_alphanumeric() || c == ' ' => self.push(c, origin.span(start..cursor.at)),
                '"' | '“' | '`' | '‘' => self.quotation(c, &mut cursor, origin),
                '\\' if self.is_command(cursor.peek()) => self.command(&mut cursor, origin)?,
                _ if self.markup == Markup::Unicode => self.unicode(c, &mut cursor, origin),
                _ => self.latex(c, &mut cursor, origin)?,
            }
        }
        Ok(())
    }

    fn is_command(&self, next: Option<char>) -> bool {
        match self.markup {
            Markup::Latex | Markup::Fuzz => true,
            Markup::Typed => next.is_some_and(|c| !c.is_whitespace() && !"/(".contains(c)),
            Markup::Unicode => next.is_some_and(|c| c.is_ascii_alphabetic() || "_#\\".contains(c)),
        }
    }

    fn unicode(&mut self, c: char, cursor: &mut Cursor, origin: Origin) {
        let span = origin.span(cursor.at - c.len_utf8()..cursor.at);
        let starts_line = || cursor.starts_line(cursor.at - c.len_utf8());
        match c {
            '-' if cursor.rest().starts_with("- ") => _ = cursor.take_line(),
            '-' if cursor.peek().is_some_and(|next| !next.is_whitespace()) && self.at_line_start() => {
                self.push('¯', span);
            }
            '%' if starts_line() => _ = cursor.take_line(),
            '├' | '╟' | '╞' | '┣' => self.push('|', span),
            '│' | '║' | '┃' if cursor.rest().trim_start_matches(' ').starts_with(['─', '═', '━']) =>
            {
                self.push('|', span);
            }
            '∄' => self.push_all("¬∃", span),
            '│' | '║' | '┃' | '─' | '═' | '━' => self.push(' ', span),
            '\u{2028}' => self.push('\n', span),
            '~' if cursor.peek().is_some_and(char::is_alphanumeric) => self.push(' ', span),
            '~' => self.push('∼', span),
            _ => self.push(c, span),
        }
    }

    fn at_line_start(&self) -> bool {
        self.glyphs.iter().rfind(|glyph| !matches!(glyph.c, ' ' | '\t')).is_none_or(|glyph| glyph.c == '\n')
    }

    /// Copies a string between plain double quotes. One that its line does not close stays open.
    fn quotation(&mut self, opener: char, cursor: &mut Cursor, origin: Origin) {
        let start = cursor.at - opener.len_utf8();
        let closers: &[&str] = match opener {
            '`' if cursor.eat("`") => &["''", "\""],
            '`' | '‘' => &["'", "’"],
            _ => &["\"", "”", "''"],
        };
        self.push('"', origin.span(start..cursor.at));
        while !closers.iter().any(|closer| cursor.eat(closer)) {
            let c = match cursor.bump() {
                None | Some('\n') => return self.push('\n', origin.span(cursor.at..cursor.at)),
                Some('\\') if self.markup != Markup::Unicode => match cursor.command() {
                    name if name.starts_with(char::is_alphabetic) => continue,
                    symbol => symbol.chars().next().unwrap_or(' '),
                },
                Some('{' | '}') if self.markup != Markup::Unicode => continue,
                Some('~') if self.markup != Markup::Unicode => ' ',
                Some(c) => c,
            };
            self.push(c, origin.span(start..cursor.at));
        }
        self.push('"', origin.span(start..cursor.at));
    }

    fn push(&mut self, c: char, span: Span) {
        self.glyphs.push(Glyph { c, span });
    }

    fn push_all(&mut self, text: &str, span: Span) {
        self.glyphs.extend(text.chars().map(|c| Glyph { c, span }));
    }

    fn last(&self) -> Option<char> {
        self.glyphs.last().map(|glyph| glyph.c)
    }
}
