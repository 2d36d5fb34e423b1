//! The commands that a document defines for itself.

use ecow::EcoString;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::commands::{self, Command};
use super::cursor::Cursor;
use crate::syntax::ast::is_stroke;

/// Commands that draw a new symbol. A macro that uses one is a name, not a shorthand for Z.
const DRAWING: &str = "
    stackrel overset underset kern mkern mskip hskip raise lower raisebox rlap llap ooalign mathchar mathchoice
    rotatebox scalebox reflectbox joinrel overline underline widetilde tilde vec fbox frac !
";

#[derive(Clone, Debug, Default)]
pub struct Macros {
    table: FxHashMap<EcoString, Macro>,
    /// How many bytes all expansions so far have made.
    pub expanded: usize,
}

#[derive(Clone, Debug)]
pub enum Macro {
    /// The command is a name in its own right, as every command is to fuzz.
    Name,
    Shorthand(Shorthand),
}

#[derive(Clone, Debug, Default)]
pub struct Shorthand {
    pub parameters: usize,
    /// The value of the first parameter, if that is optional.
    pub default: Option<EcoString>,
    pub body: EcoString,
    pub used: bool,
    /// Given by a directive, which outranks a definition meant for LaTeX.
    pub directed: bool,
}

impl Macros {
    /// Takes note of a `\newcommand` or the like.
    pub fn define(&mut self, name: &str, shorthand: Shorthand) {
        let settled = match self.table.get(name) {
            Some(Macro::Shorthand(earlier)) => earlier.directed,
            earlier => earlier.is_some(),
        };
        let only_draws = match shorthand.parameters {
            0 => draws(&shorthand.body),
            _ => matches!(commands::known(name), Some(Command::Remark)),
        };
        if !settled && !only_draws {
            self.set(name, Macro::Shorthand(shorthand));
        }
    }

    /// Makes a command stand for `body`, whatever LaTeX is told.
    pub fn direct(&mut self, name: &str, body: &str) {
        self.set(
            name,
            Macro::Shorthand(Shorthand { body: body.into(), directed: true, ..Default::default() }),
        );
    }

    pub fn set(&mut self, name: &str, meaning: Macro) {
        self.table.insert(name.into(), meaning);
    }

    pub fn is_name(&self, name: &str) -> bool {
        matches!(self.table.get(name), Some(Macro::Name))
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut Macro> {
        self.table.get_mut(name)
    }
}

impl Shorthand {
    /// Whether the body is one word, in whatever font.
    pub fn is_word(&self) -> bool {
        let mut body = Cursor::new(&self.body);
        let mut text = String::new();
        while let Some(c) = body.bump() {
            match c {
                '{' | '}' => {}
                '\\' => match body.command() {
                    "_" => text.push('_'),
                    name if matches!(
                        commands::known(name),
                        Some(Command::Font | Command::Text | Command::Space)
                    ) => {}
                    _ => return false,
                },
                _ => text.push(c),
            }
        }
        let word = text.trim_matches([' ', '~']).trim_end_matches(is_stroke);
        word.starts_with(char::is_alphabetic) && word.chars().all(|c| c.is_alphanumeric() || c == '_')
    }

    /// The body, with the arguments that follow the cursor put in. `None` if it outgrows `limit`.
    pub fn expand(&self, cursor: &mut Cursor, limit: usize) -> Option<String> {
        let mut arguments = Vec::new();
        if let Some(default) = &self.default {
            arguments.push(cursor.option(|_| true).map_or(default.as_str(), |given| &cursor.text[given]));
        }
        while arguments.len() < self.parameters {
            arguments.push(cursor.argument_text());
        }
        let mut text = String::new();
        let mut body = Cursor::new(&self.body);
        while let Some(c) = body.bump() {
            let number = body.peek().and_then(|digit| digit.to_digit(10)?.checked_sub(1));
            match (c, number.and_then(|number| arguments.get(number as usize))) {
                ('#', Some(argument)) => {
                    // An argument's first letter must not lengthen a command that comes before it.
                    text.push_str(if ends_in_command(&text) { "{}" } else { "" });
                    text.push_str(argument);
                    body.bump();
                }
                ('\\', _) => text.extend([c].into_iter().chain(body.bump())),
                _ => text.push(c),
            }
            if text.len() > limit {
                return None;
            }
        }
        Some(text)
    }
}

fn ends_in_command(text: &str) -> bool {
    let before = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    before.len() < text.len() && before.ends_with('\\')
}

fn draws(body: &str) -> bool {
    body.split('\\').skip(1).any(|piece| DRAWING.split_whitespace().contains(Cursor::new(piece).command()))
}
