//! Finds where a log's rows begin, and whether they are JSON or a table with which delimiter.

use std::io::{self, BufRead, Cursor, Read};

use zoracle_grammar::core::Name;

use super::source::{BYTE_ORDER_MARK, MAX_ROW, Source, mend_cut_character, not_utf8, too_long};
use super::vocabulary::{Meaning, Vocabulary};
use super::write::Syntax;
use crate::cells::unquoted;
use crate::spelling::excerpt;

/// So many lines, not counting empty ones, may stand above the header.
const MAX_TITLE_LINES: usize = 50;

/// The log's records, with the headers if it is a table. `hint` is what the file's name suggests.
pub fn find(
    input: Box<dyn BufRead + Send>,
    hint: Syntax,
    vocabulary: &Vocabulary,
) -> io::Result<(Source, Option<Vec<Name>>)> {
    let mut lines = Lines { input, count: 0, kept: Vec::new() };
    let Some(first) = lines.next()? else { return Ok((lines.resume(1, None), None)) };
    let start = first.text.trim_start();
    if start
        .strip_prefix('[')
        .is_some_and(|rest| rest.trim_start().starts_with('{') || rest.trim().is_empty())
    {
        let advice = "give one object a line, as `jq -c '.[]'` writes them";
        return Err(io::Error::other(format!("this is a JSON array, not JSON Lines; {advice}")));
    }
    if hint == Syntax::JsonLines || start.starts_with('{') {
        return Ok((lines.resume(first.number, None), None));
    }
    let mut line = first.clone();
    for _ in 0..MAX_TITLE_LINES {
        let header = Header::of(&line.text, hint, vocabulary);
        let next = if header.is_certain { None } else { lines.next()? };
        let rival = next.as_ref().map_or(0, |next| Header::of(&next.text, hint, vocabulary).known);
        if header.is_certain || header.known > 0 && rival <= header.known {
            return Ok((lines.resume(line.number, Some(header.delimiter)), Some(header.names)));
        }
        let Some(next) = next else { break };
        line = next;
    }
    Err(io::Error::other(format!(
        "found no header: no column of `{}` is `_op` or a variable of the spec; \
         rename the columns, or map them under [log.columns] in zoracle.toml",
        excerpt(first.text.trim())
    )))
}

/// A line read as a header, with the delimiter that makes the most of its columns known.
struct Header {
    delimiter: u8,
    names: Vec<Name>,
    known: usize,
    /// A title may happen to be one variable's name, but hardly `_op` or two names.
    is_certain: bool,
}

impl Header {
    fn of(line: &str, hint: Syntax, vocabulary: &Vocabulary) -> Header {
        let usual = Header::split(line, if hint == Syntax::Tsv { b'\t' } else { b',' }, vocabulary);
        b",;\t|".iter().map(|&delimiter| Header::split(line, delimiter, vocabulary)).fold(
            usual,
            |best, other| {
                if (other.known, other.names.len()) > (best.known, best.names.len()) { other } else { best }
            },
        )
    }

    fn split(line: &str, delimiter: u8, vocabulary: &Vocabulary) -> Header {
        let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(line.as_bytes());
        let fields = reader.headers().into_iter().flatten();
        let names: Vec<Name> = fields.map(|field| unquoted(field.trim()).trim().into()).collect();
        // An ambiguous name counts as known, so that the layout gets to report it.
        let meanings =
            names.iter().map(|name| vocabulary.meanings(name).unwrap_or_else(|_| vec![Meaning::Note]));
        let known: Vec<_> = meanings.filter(|meanings| !meanings.is_empty()).collect();
        let is_certain = known.len() > 1 || known.iter().any(|meanings| meanings.contains(&Meaning::Op));
        Header { delimiter, names, known: known.len(), is_certain }
    }
}

#[derive(Clone)]
struct Line {
    number: u64,
    text: String,
}

/// Reads lines, and keeps them so that reading can begin again at any.
struct Lines {
    input: Box<dyn BufRead + Send>,
    count: u64,
    kept: Vec<Line>,
}

impl Lines {
    /// The next line that is not blank.
    fn next(&mut self) -> io::Result<Option<Line>> {
        loop {
            let mut bytes = self.read_line()?;
            mend_cut_character(&mut bytes);
            let text = str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0'));
            let text = text.ok_or_else(|| not_utf8(self.count))?.trim_start_matches(BYTE_ORDER_MARK);
            if text.is_empty() {
                return Ok(None);
            }
            if !text.trim().is_empty() {
                let line = Line { number: self.count, text: text.to_owned() };
                self.kept.push(line.clone());
                return Ok(Some(line));
            }
        }
    }

    /// A line with its ending, which is LF, CRLF or CR.
    fn read_line(&mut self) -> io::Result<Vec<u8>> {
        self.count += 1;
        let mut line = Vec::new();
        while !line.ends_with(b"\n") {
            let bytes = self.input.fill_buf()?;
            if bytes.is_empty() || line.ends_with(b"\r") && bytes[0] != b'\n' {
                break;
            }
            let length = memchr::memchr2(b'\n', b'\r', bytes).map_or(bytes.len(), |end| end + 1);
            line.extend_from_slice(&bytes[..length]);
            self.input.consume(length);
            if line.len() > MAX_ROW {
                return Err(too_long(self.count));
            }
        }
        Ok(line)
    }

    fn resume(self, from: u64, delimiter: Option<u8>) -> Source {
        let (mut text, mut number) = (String::new(), from);
        for line in self.kept.iter().filter(|line| line.number >= from) {
            text.extend((number..line.number).map(|_| "\r\n"));
            text.push_str(&line.text);
            number = line.number + 1;
        }
        Source::new(Box::new(Cursor::new(text).chain(self.input)), from, delimiter)
    }
}
