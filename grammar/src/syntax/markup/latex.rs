//! Translates LaTeX's commands and special characters.

use std::ops::Range;

use itertools::Itertools;

use super::commands::{self, Command};
use super::{
    BOUNDARY, COMMAND, Cursor, Glyph, Macro, Markup, Origin, SOURCE_LINE, Shorthand, Translator, UNDERLINE,
};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::{is_stroke, subscript};

/// The deepest that macros and their arguments may nest.
const MAX_NESTING: usize = 50;
/// The most bytes that all the macros of a spec may expand to.
const MAX_EXPANSION: usize = 4 << 20;
/// The most bytes that the arguments of a symbol such as `\widehat{=}` take up.
const MAX_COMPOUND: usize = 60;

type Outcome = Result<(), Diagnostic>;

impl Translator<'_> {
    /// Translates a character, just passed, that is no letter and starts no command.
    pub(super) fn latex(&mut self, c: char, cursor: &mut Cursor, origin: Origin) -> Outcome {
        let start = cursor.at - c.len_utf8();
        let span = origin.span(start..cursor.at);
        let typed = self.markup == Markup::Typed;
        match c {
            '%' if self.markup == Markup::Fuzz && cursor.starts_hidden_line() && !is_prose(*cursor) => {
                cursor.bump();
            }
            '%' if !typed => _ = cursor.take_line(),
            '\n' if !typed => self.push(SOURCE_LINE, span),
            '{' | '}' if !typed => self.push(BOUNDARY, span),
            '$' => self.push(BOUNDARY, span),
            '~' if typed && cursor.rest().trim_start().starts_with(|c| ")=,⦇".contains(c)) => {
                self.push('∼', span)
            }
            '~' if typed && cursor.rest().is_empty() => self.push('∼', span),
            '~' => self.push(' ', span),
            '_' => return self.subscript(cursor, origin),
            '^' if !(typed && cursor.rest().starts_with(' ')) => {
                self.push('↗', span);
                self.argument(cursor, origin)?;
                self.push('↙', origin.span(start..cursor.at));
            }
            '<' if cursor.starts_line(start) && skip_label(cursor) => {}
            _ => self.push(c, span),
        }
        Ok(())
    }

    /// Translates the command whose backslash has just been passed.
    pub(super) fn command(&mut self, cursor: &mut Cursor, origin: Origin) -> Outcome {
        let start = cursor.at - 1;
        let name = cursor.command();
        let span = origin.span(start..cursor.at);
        if let Some(command) = commands::standard(name) {
            return self.known(command, span, cursor, origin);
        }
        if self.structural(name, span, cursor, origin)? {
            return Ok(());
        }
        match (self.macros.get_mut(name), commands::known(name)) {
            (Some(meaning), _) => {
                if matches!(meaning, Macro::Shorthand(new) if is_declared(new, &self.glyphs, *cursor)) {
                    *meaning = Macro::Name;
                }
                return self.expand(name, start, cursor, origin);
            }
            (None, Some(command)) => return self.known(command, span, cursor, origin),
            (None, None) => self.spell(name, span),
        }
        Ok(())
    }

    fn known(&mut self, command: Command, span: Span, cursor: &mut Cursor, origin: Origin) -> Outcome {
        match command {
            Command::Spells("'") => self.push('\'', span),
            Command::Spells(text) => self.spell(text, span),
            Command::Letter(letter) => {
                self.push(BOUNDARY, span);
                self.push_all(letter, span);
                // TeX drops the space in `\Phi Op`, which is one name.
                let mut ahead = *cursor;
                ahead.take_while(|c| c == ' ');
                if letter.starts_with(char::is_uppercase) && ahead.peek().is_some_and(char::is_uppercase) {
                    *cursor = ahead;
                }
            }
            Command::Space => self.push(' ', span),
            Command::Font | Command::Text => {
                let mut ahead = *cursor;
                match ahead.group() {
                    Some(inside)
                        if matches!(command, Command::Text) && is_remark(&cursor.text[inside.clone()]) =>
                    {
                        *cursor = ahead
                    }
                    Some(_) => self.argument(cursor, origin)?,
                    None => self.push(BOUNDARY, span),
                }
            }
            Command::Remark => {
                cursor.eat("*");
                cursor.argument();
            }
        }
        Ok(())
    }

    /// Translates a command that has a syntax of its own, and says whether `name` is one.
    fn structural(
        &mut self,
        name: &str,
        span: Span,
        cursor: &mut Cursor,
        origin: Origin,
    ) -> Result<bool, Diagnostic> {
        match name {
            "\\" | "also" | "Also" | "ALSO" | "newline" | "cr" | "par" | "linebreak" => {
                cursor.eat("*");
                cursor.option(is_length);
                self.push('\n', span);
            }
            "_" => self.underscore(span, cursor),
            "t" if cursor.rest().trim_start().starts_with(|c: char| c == '{' || c.is_ascii_digit()) => {
                cursor.argument();
                self.push(' ', span);
            }
            "begin" | "end" => {
                if matches!((name, cursor.argument_text()), ("begin", "array" | "tabular")) {
                    cursor.option(|_| true);
                    cursor.argument();
                }
                self.push(' ', span);
            }
            "inrel" | "underline" => {
                self.push(UNDERLINE, span);
                self.argument(cursor, origin)?;
            }
            "-" => {}
            "$" => self.push('$', span),
            "!" => self.push(BOUNDARY, span),
            "" | " " | "\n" | "\r" | "\t" => self.push(' ', span),
            "mathbb" | "Bbb" | "mathds" | "hat" | "widehat" | "not" | "mathcal" | "stackrel" | "overset" => {
                let mut ahead = cursor.limited(MAX_COMPOUND);
                let Some(symbol) = compound(name, &mut ahead) else { return Ok(false) };
                cursor.at = ahead.at;
                self.spell(symbol, span.to(origin.span(cursor.at..cursor.at)));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn expand(&mut self, name: &str, start: usize, cursor: &mut Cursor, origin: Origin) -> Outcome {
        let room = MAX_EXPANSION.saturating_sub(self.macros.expanded);
        let Some(Macro::Shorthand(shorthand)) = self.macros.get_mut(name) else {
            self.spell(name, origin.span(start..cursor.at));
            return Ok(());
        };
        shorthand.used = true;
        let text = shorthand.expand(cursor, room);
        let span = origin.span(start..cursor.at);
        let Some(text) = text else {
            self.macros.expanded = MAX_EXPANSION;
            return Err(Diagnostic::new(span, format!("macros expand to more than {MAX_EXPANSION} bytes")));
        };
        self.macros.expanded += text.len();
        // A macro's body is LaTeX, wherever it is used.
        let markup = std::mem::replace(&mut self.markup, Markup::Latex);
        let outcome = self.nested(&text, Origin::Call(span));
        self.markup = markup;
        outcome
    }

    fn argument(&mut self, cursor: &mut Cursor, origin: Origin) -> Outcome {
        let Range { start, end } = cursor.argument();
        self.nested(&cursor.text[start..end], origin.shifted(start))
    }

    fn nested(&mut self, text: &str, origin: Origin) -> Outcome {
        if self.depth == MAX_NESTING {
            let message = format!("macros and their arguments nest more than {MAX_NESTING} deep");
            let error = Diagnostic::new(origin.span(0..text.len()), message);
            return Err(error.help("a macro must not use itself"));
        }
        self.push(BOUNDARY, origin.span(0..0));
        self.depth += 1;
        self.run(text, origin)?;
        self.depth -= 1;
        self.push(BOUNDARY, origin.span(text.len()..text.len()));
        Ok(())
    }

    fn spell(&mut self, text: &str, span: Span) {
        self.push(if text.starts_with(|c: char| c.is_ascii_alphabetic()) { COMMAND } else { BOUNDARY }, span);
        self.push_all(text, span);
        self.push(BOUNDARY, span);
    }

    /// `\_` joins the parts of a name even across a space, as in Fastest's `Op\_ SP\_ 1`.
    fn underscore(&mut self, span: Span, cursor: &mut Cursor) {
        let mut ahead = *cursor;
        ahead.take_while(|c| c == ' ');
        if self.last().is_some_and(char::is_alphanumeric) && ahead.peek().is_some_and(char::is_alphanumeric) {
            *cursor = ahead;
        }
        self.push('_', span);
    }

    /// `x_1` and `x_{12}` have strokes. `x_{max}`, `max_size` and `x_12` are words with an underscore.
    fn subscript(&mut self, cursor: &mut Cursor, origin: Origin) -> Outcome {
        let start = cursor.at - 1;
        let mut ahead = *cursor;
        let braced = cursor.rest().starts_with('{');
        let script = match braced {
            true => ahead.argument_text().trim(),
            false => ahead.take_while(char::is_alphanumeric),
        };
        let is_last = !ahead.rest().starts_with("\\_") && !ahead.rest().starts_with('_');
        let is_digits = !script.is_empty() && script.bytes().all(|byte| byte.is_ascii_digit());
        if is_digits && (braced || script.len() == 1 && is_last) {
            // TeX drops the space in `\finset _1`.
            if cursor.text[..start].ends_with(' ') {
                while self.glyphs.pop_if(|glyph| glyph.c == ' ').is_some() {}
            }
            *cursor = ahead;
            let strokes = script.chars().filter_map(subscript);
            self.push_all(&String::from_iter(strokes), origin.span(start..cursor.at));
            return Ok(());
        }
        // `x'_{old}` looks the same as `x_{old}'`.
        let stroke = self.glyphs.pop_if(|glyph| braced && is_stroke(glyph.c));
        let from = self.glyphs.len();
        self.push('_', origin.span(start..cursor.at));
        if braced {
            self.argument(cursor, origin)?;
            let inside = self.glyphs.split_off(from);
            self.glyphs.pop_if(|glyph| glyph.c == BOUNDARY);
            self.glyphs
                .extend(inside.into_iter().filter(|glyph| !matches!(glyph.c, BOUNDARY | COMMAND | ' ')));
            self.glyphs.extend(stroke.map(|stroke| Glyph { span: origin.span(start..cursor.at), ..stroke }));
        }
        Ok(())
    }
}

/// The symbol that a command makes together with its arguments.
fn compound(name: &str, cursor: &mut Cursor) -> Option<&'static str> {
    Some(match (name, cursor.argument_text().trim()) {
        ("hat" | "widehat", "=") => "≙",
        ("stackrel" | "overset", _) if cursor.argument_text().trim() == "=" => "≙",
        ("not", "=") => "≠",
        ("not", "\\in") => "∉",
        ("not", "\\subseteq") => "⊈",
        ("not", "\\exists") => "¬∃",
        ("hat" | "widehat" | "stackrel" | "overset" | "not", _) => return None,
        (_, "P") => "ℙ",
        ("mathcal", _) => return None,
        (_, "N") => "ℕ",
        (_, "Z") => "ℤ",
        (_, "F") => "𝔽",
        (_, "B") => "𝔹",
        (_, "A") => "𝔸",
        (_, "R") => "ℝ",
        _ => return None,
    })
}

/// Whether the rest of the line is nothing but words, and so a comment.
fn is_prose(mut cursor: Cursor) -> bool {
    let line = cursor.take_line();
    line.split_whitespace().count() > 2
        && line.chars().all(|c| c.is_alphabetic() || c.is_whitespace() || "%.,'-".contains(c))
}

/// Whether the first use of a macro declares it as a name, which its body then only draws:
/// `\Nil[X] == …`, or `\none : T` and `T ::= \none` where the body is no name.
fn is_declared(shorthand: &Shorthand, before: &[Glyph], mut after: Cursor) -> bool {
    if shorthand.used || shorthand.directed || shorthand.parameters > 0 || shorthand.body.contains([',', '|'])
    {
        return false;
    }
    after.option(|_| true);
    after.take_while(|c| " ~&".contains(c));
    let line = || before.iter().rev().map(|glyph| glyph.c).filter(|&c| c != BOUNDARY && c != '&' && c != ' ');
    let follows_sign = line().find(|&c| c != SOURCE_LINE && c != '\n').is_some_and(|c| c == '=' || c == '|');
    let is_branch = follows_sign && line().tuple_windows().any(|sign: (_, _, _)| sign == ('=', ':', ':'));
    after.eat("==") || (is_branch || after.eat(":")) && !shorthand.is_word()
}

/// Moves over a Z/EVES label, `<<rule name>>`, whose first `<` has been passed.
fn skip_label(cursor: &mut Cursor) -> bool {
    let mut ahead = *cursor;
    let found = ahead.eat("<") && !ahead.take_while(|c| c != '>' && c != '\n').is_empty() && ahead.eat(">>");
    if found {
        *cursor = ahead;
    }
    found
}

/// Whether text in a box is a comment for the reader, such as `(see above)`.
fn is_remark(text: &str) -> bool {
    let text = text.trim();
    let is_aside = text.starts_with('(') && text.ends_with(')') && !text.contains(['$', '\\', '=']);
    is_aside || ["--", "//", "/*", "\\%"].iter().any(|opener| text.starts_with(opener))
}

fn is_length(text: &str) -> bool {
    let text = text.trim();
    text.starts_with(|c: char| c.is_ascii_digit() || "-.".contains(c))
        || text.ends_with("skip")
        || text == "\\jot"
}
