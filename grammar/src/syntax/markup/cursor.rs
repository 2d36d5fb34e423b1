//! A position in LaTeX text, which moves over commands and their arguments.

use std::ops::Range;

/// The longest `[optional argument]`, in bytes.
const MAX_OPTION: usize = 200;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        Cursor { text, at: 0 }
    }

    /// A cursor at the same place that sees about `length` bytes ahead.
    pub fn limited(&self, length: usize) -> Cursor<'a> {
        let end = (self.at + length..self.text.len()).find(|&end| self.text.is_char_boundary(end));
        Cursor { text: &self.text[..end.unwrap_or(self.text.len())], at: self.at }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn bump(&mut self) -> Option<char> {
        self.peek().inspect(|c| self.at += c.len_utf8())
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    pub fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !keep(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    pub fn skip_spaces(&mut self) {
        self.take_while(char::is_whitespace);
    }

    /// Takes the rest of the line, short of its end.
    pub fn take_line(&mut self) -> &'a str {
        self.take_while(|c| c != '\n')
    }

    /// Moves past the next `end`, or to the end of the text.
    pub fn skip_past(&mut self, end: &str) {
        self.at = self.rest().find(end).map_or(self.text.len(), |at| self.at + at + end.len());
    }

    /// Whether only blanks come before `at` on its line.
    pub fn starts_line(&self, at: usize) -> bool {
        matches!(self.text[..at].trim_end_matches([' ', '\t']).chars().next_back(), None | Some('\n'))
    }

    /// Whether the `%` just passed starts a line that only LaTeX is not to see: `%% x : X`.
    pub fn starts_hidden_line(&self) -> bool {
        matches!(self.rest().as_bytes(), [b'%', b' ' | b'\t' | b'\\', ..]) && self.starts_line(self.at - 1)
    }

    /// The name of the command whose backslash has just been passed.
    pub fn command(&mut self) -> &'a str {
        let start = self.at;
        if self.take_while(|c| c.is_ascii_alphabetic()).is_empty() {
            self.bump();
        }
        &self.text[start..self.at]
    }

    /// The inside of a `{group}`, if one comes next. A group that is never closed takes all the text.
    pub fn group(&mut self) -> Option<Range<usize>> {
        let start = self.after("{")?;
        self.at = start;
        let mut depth = 0usize;
        while let Some(c) = self.bump() {
            match c {
                '\\' => _ = self.bump(),
                '%' => _ = self.take_line(),
                '{' => depth += 1,
                '}' if depth == 0 => return Some(start..self.at - 1),
                '}' => depth -= 1,
                _ => {}
            }
        }
        Some(start..self.at)
    }

    /// A command's argument: a group, a command or one character.
    pub fn argument(&mut self) -> Range<usize> {
        self.group().unwrap_or_else(|| {
            self.skip_spaces();
            let start = self.at;
            if self.bump() == Some('\\') {
                self.command();
            }
            start..self.at
        })
    }

    pub fn argument_text(&mut self) -> &'a str {
        &self.text[self.argument()]
    }

    /// The inside of an `[option]`, if one comes next and `fits`.
    pub fn option(&mut self, fits: impl Fn(&str) -> bool) -> Option<Range<usize>> {
        let start = self.after("[")?;
        let end = start + self.text[start..].bytes().take(MAX_OPTION).position(|byte| byte == b']')?;
        fits(&self.text[start..end]).then(|| {
            self.at = end + 1;
            start..end
        })
    }

    /// The position after `opener`, if only spaces come before it.
    fn after(&self, opener: &str) -> Option<usize> {
        let mut ahead = *self;
        ahead.skip_spaces();
        ahead.eat(opener).then_some(ahead.at)
    }
}
