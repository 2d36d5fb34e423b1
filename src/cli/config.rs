//! `zoracle.toml`: any option of any command, kept in a file beside the spec.
//!
//! The file's entries become words of the command line. Which keys exist, and what they take, is read
//! from clap's description of the commands, so a new option needs nothing here.

use std::any::TypeId;
use std::ffi::OsString;
use std::fmt::Display;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use itertools::Itertools;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};
use zoracle::cells::quoted;
use zoracle::spelling::did_you_mean;
use zoracle::{Error, Result, files};

const FILE_NAME: &str = "zoracle.toml";
/// The entries that are not options. Their commands read them with [`section`].
const SECTIONS: [&str; 2] = ["log", "lint.waive"];
/// The options that make no sense in the file.
const NOT_KEYS: [&str; 4] = ["help", "version", "config", "no-config"];

static IN_USE: OnceLock<Config> = OnceLock::new();

/// The command line with the file's options added. What the command line says wins.
pub fn complete(mut cli: Command, mut words: Vec<OsString>) -> Result<Vec<OsString>> {
    let Ok(matches) = cli.clone().ignore_errors(true).try_get_matches_from(&words) else { return Ok(words) };
    let Some((name, given)) = matches.subcommand() else { return Ok(words) };
    cli.build();
    let Some(command) = cli.find_subcommand(name) else { return Ok(words) };
    let Some(path) = locate(given)? else { return Ok(words) };
    files::protect(&path);
    let text = fs::read_to_string(&path).map_err(Error::file(&path))?;
    let config = IN_USE.get_or_init(|| Config { path, text });
    let table = config.parse()?;
    config.check_keys(&table, &cli)?;

    let place = words.iter().position(|word| word == name).map_or(words.len(), |at| at + 1);
    let own = table.get(name).and_then(|entry| entry.get_ref().as_table());
    for option in command.get_arguments() {
        let Some(key) = key_of(option) else { continue };
        let top = lookup(&table, key).filter(|entry| !is_command_table(key, entry, &cli));
        let Some(entry) = own.and_then(|own| lookup(own, key)).or(top) else { continue };
        let added = config.words(option, entry, given)?;
        let mut rivals = command.get_arg_conflicts_with(option).into_iter();
        if rivals.any(|rival| is_given(rival, given)) {
            continue;
        }
        let at = if option.is_last_set() { words.len() } else { place };
        words.splice(at..at, added);
    }
    Ok(words)
}

/// One of the [`SECTIONS`] of the file in use, or the default where there is none.
pub fn section<T: DeserializeOwned + Default>(name: &str) -> Result<T> {
    let Some(config) = IN_USE.get() else { return Ok(T::default()) };
    let root = Spanned::new(0..0, DeValue::Table(config.parse()?));
    let Some(entry) = name.split('.').try_fold(&root, |table, key| table.get_ref().get(key)) else {
        return Ok(T::default());
    };
    T::deserialize(ValueDeserializer::from(entry.clone())).map_err(|error| config.toml_error(&error))
}

/// The file that `--config` names, or else the one beside the specs.
fn locate(given: &ArgMatches) -> Result<Option<PathBuf>> {
    let paths = |id| given.try_get_many::<PathBuf>(id).ok().flatten().into_iter().flatten();
    if let Some(path) = paths("config").next() {
        return Ok(Some(path.clone()));
    }
    if given.value_source("no_config") == Some(ValueSource::CommandLine) {
        return Ok(None);
    }
    let beside = paths("spec").chain(paths("specs")).map(|spec| spec.with_file_name(FILE_NAME));
    let beside = beside.unique_by(|path| path.canonicalize().ok()).collect_vec();
    match beside.iter().find(|path| path.exists()) {
        Some(path) if beside.len() > 1 => Err(Error::Input(format!(
            "{} is beside only some of the specs; name those by themselves, or pass --config or --no-config",
            path.display()
        ))),
        found => Ok(found.cloned()),
    }
}

fn key_of(option: &Arg) -> Option<&str> {
    let is_named = option.is_last_set() || !option.is_positional();
    let key = option.get_long().unwrap_or(option.get_id().as_str());
    (is_named && !NOT_KEYS.contains(&key)).then_some(key)
}

/// `allow_outside` is `allow-outside`.
fn same_key(written: &str, key: &str) -> bool {
    written.replace('_', "-") == key.replace('_', "-")
}

fn lookup<'a, 'i>(table: &'a DeTable<'i>, key: &str) -> Option<&'a Spanned<DeValue<'i>>> {
    table.iter().find(|(written, _)| same_key(written.get_ref(), key)).map(|(_, entry)| entry)
}

fn is_command_table(key: &str, entry: &Spanned<DeValue>, cli: &Command) -> bool {
    entry.get_ref().is_table() && (cli.find_subcommand(key).is_some() || SECTIONS.contains(&key))
}

fn is_given(option: &Arg, given: &ArgMatches) -> bool {
    given.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine)
}

struct Config {
    path: PathBuf,
    text: String,
}

impl Config {
    fn parse(&self) -> Result<DeTable<'_>> {
        DeTable::parse(&self.text).map(Spanned::into_inner).map_err(|error| self.toml_error(&error))
    }

    fn check_keys(&self, table: &DeTable, cli: &Command) -> Result<()> {
        let everywhere =
            cli.get_subcommands().flat_map(Command::get_arguments).filter_map(key_of).collect_vec();
        for (key, entry) in table {
            let (name, own) = (key.get_ref().as_ref(), entry.get_ref().as_table());
            if let (Some(command), Some(own)) = (cli.find_subcommand(name), own) {
                let sections = SECTIONS.iter().filter_map(|path| path.strip_prefix(name)?.strip_prefix('.'));
                let known = command.get_arguments().filter_map(key_of).chain(sections).collect_vec();
                let what = format!("an option of `{name}`");
                own.keys().try_for_each(|key| self.check_key(key, &known, &known, &what))?;
            } else if !SECTIONS.contains(&name) {
                let tables = cli.get_subcommands().map(Command::get_name).chain(SECTIONS).collect_vec();
                let (similar, what) =
                    if own.is_some() { (&tables, "a command") } else { (&everywhere, "an option") };
                self.check_key(key, &everywhere, similar, what)?;
            }
        }
        Ok(())
    }

    fn check_key(
        &self,
        key: &Spanned<impl AsRef<str>>,
        known: &[&str],
        similar: &[&str],
        what: &str,
    ) -> Result<()> {
        let name = key.get_ref().as_ref();
        if known.iter().any(|known| same_key(name, known)) {
            return Ok(());
        }
        let hint = did_you_mean(name, similar.iter().copied());
        Err(self.error(key.span(), format!("`{name}` is not {what}{hint}")))
    }

    /// The words that say on a command line what the entry says, less what the command line has said.
    fn words(&self, option: &Arg, entry: &Spanned<DeValue>, given: &ArgMatches) -> Result<Vec<OsString>> {
        let flag = option.get_long().map(|long| format!("--{long}"));
        let flag = flag.or(option.get_short().map(|short| format!("-{short}"))).unwrap_or("--".into());
        let fault = |cause: String| {
            self.error(entry.span(), format!("`{}` {cause}", key_of(option).unwrap_or(&flag)))
        };
        if !option.get_action().takes_values() {
            let is_set = entry.get_ref().as_bool().ok_or_else(|| fault("must be true or false".into()))?;
            return Ok((is_set && !is_given(option, given)).then(|| flag.into()).into_iter().collect());
        }
        let mut values = self.values(option, entry, given);
        if let Some(delimiter) = option.get_value_delimiter().filter(|_| !values.is_empty()) {
            values = vec![values.join(OsString::from(delimiter.to_string()).as_os_str())];
        }
        if values.len() > 1 && !matches!(option.get_action(), ArgAction::Append) {
            return Err(fault("takes one value, not a list".into()));
        }
        values.iter().try_for_each(|value| validate(option, value)).map_err(fault)?;
        if option.is_last_set() && !values.is_empty() {
            return Ok([flag.into()].into_iter().chain(values).collect());
        }
        Ok(values.into_iter().map(|value| [format!("{flag}=").into(), value].into_iter().collect()).collect())
    }

    /// A list gives a value for each item, and a table a `NAME=VALUE` for each name not yet given.
    fn values(&self, option: &Arg, entry: &Spanned<DeValue>, given: &ArgMatches) -> Vec<OsString> {
        let texts = match entry.get_ref() {
            DeValue::Table(table) => {
                let said = given.get_raw(option.get_id().as_str()).into_iter().flatten();
                let said =
                    said.filter_map(|word| Some(word.to_str()?.split_once('=')?.0.trim())).collect_vec();
                let unsaid = table.iter().filter(|(name, _)| !said.contains(&name.get_ref().as_ref()));
                unsaid.map(|(name, value)| format!("{}={}", name.get_ref(), text(value.get_ref()))).collect()
            }
            _ if is_given(option, given) => Vec::new(),
            DeValue::Array(items) => items.iter().map(|item| text(item.get_ref())).collect(),
            value => vec![text(value)],
        };
        let is_path = option.get_value_parser().type_id() == TypeId::of::<PathBuf>();
        let located = |text: String| match self.path.parent() {
            Some(folder) if is_path && !text.is_empty() && !files::is_standard(Path::new(&text)) => {
                folder.join(text).into()
            }
            _ => text.into(),
        };
        texts.into_iter().map(located).collect()
    }

    fn toml_error(&self, error: &toml::de::Error) -> Error {
        self.error(error.span().unwrap_or_default(), error.message())
    }

    fn error(&self, span: Range<usize>, cause: impl Display) -> Error {
        let line = 1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        Error::Input(format!("{}:{line}: {cause}", self.path.display()))
    }
}

/// A string as it is, and anything else as JSON.
fn text(value: &DeValue) -> String {
    value.as_str().map_or_else(|| json(value), str::to_owned)
}

fn json(value: &DeValue) -> String {
    match value {
        DeValue::String(text) => quoted(text),
        DeValue::Integer(integer) => integer.to_string(),
        DeValue::Float(float) => float.to_string(),
        DeValue::Boolean(flag) => flag.to_string(),
        DeValue::Datetime(time) => quoted(&time.to_string()),
        DeValue::Array(items) => format!("[{}]", items.iter().map(|item| json(item.get_ref())).join(",")),
        DeValue::Table(table) => {
            let mut members =
                table.iter().map(|(key, item)| format!("{}:{}", quoted(key.get_ref()), json(item.get_ref())));
            format!("{{{}}}", members.join(","))
        }
    }
}

/// Tries a value on the option's own parser, so that a fault is reported at its line in the file.
fn validate(option: &Arg, value: &OsString) -> Result<(), String> {
    let alone = Arg::new("value").value_parser(option.get_value_parser().clone());
    let alone = alone.value_delimiter(option.get_value_delimiter()).ignore_case(option.is_ignore_case_set());
    let parsed = Command::new("zoracle").arg(alone).try_get_matches_from([
        "zoracle".into(),
        "--".into(),
        value.clone(),
    ]);
    parsed.map(drop).map_err(|error| {
        let choices = || option.get_possible_values().iter().map(|choice| choice.get_name()).join(", ");
        let cause = std::error::Error::source(&error).map(ToString::to_string);
        let cause = cause.or(Some(choices())
            .filter(|choices| !choices.is_empty())
            .map(|all| format!("expected one of {all}")));
        format!("cannot be `{}`: {}", value.display(), cause.unwrap_or_else(|| error.kind().to_string()))
    })
}
