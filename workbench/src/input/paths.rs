//! From the paths on a command line to inputs. A file's folder, name and first line tell its kind.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use sigdiff_core::{Profile, Role};
use walkdir::WalkDir;

use super::fuzz_input::Target;
use super::list::{Line, Lines};
use super::{Given, case_lines, message, secrets, urls, vectors};
use crate::case::{BaseInput, Case, Input, Origin};
use crate::http::{Body, Capture, Saved, pasted};
use crate::store::file::read_at_most;
use crate::support::encoding::utf8_reader;
use crate::support::error::Error;

/// A message file is read whole, body and all.
const LARGEST_MIB: u64 = 256;
const LARGEST_FUZZ_MIB: u64 = 2;
/// How much of a file tells its kind.
const START: u64 = 64 << 10;
/// Ends the name of a case file that `fuzz` wrote. It holds no secret, and is replayed exactly.
pub(crate) const CORPUS_SUFFIX: &str = ".fuzz.json";

pub(crate) type Inputs = Box<dyn Iterator<Item = Result<Given, Error>> + Send>;

/// The files at or below `paths`, in order. Hidden files and Markdown notes in a folder are left out.
/// Links are followed, and `-` stays as it is.
pub(crate) fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let is_wanted = |path: &Path, depth: usize| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        depth == 0 || !(name.starts_with('.') || name.ends_with(".md"))
    };
    let mut files = Vec::new();
    for path in paths {
        if is_stdin(path) {
            files.push(path.clone());
            continue;
        }
        std::fs::metadata(path).map_err(|error| Error::file(path, error))?;
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(|entry| is_wanted(entry.path(), entry.depth())) {
            let entry = match entry {
                Ok(entry) => entry,
                // A link back to a folder above it adds no file.
                Err(error) if error.loop_ancestor().is_some() => continue,
                // Such as an editor's lock, which is a hidden link to nowhere.
                Err(error) if error.path().is_some_and(|at| !is_wanted(at, error.depth())) => {
                    continue;
                }
                Err(error) => return Err(Error::file(path, error)),
            };
            if !entry.path().is_dir() {
                files.push(entry.into_path());
            }
        }
    }
    Ok(files)
}

pub(crate) fn is_json(path: &Path) -> bool {
    urls::has_extension(path, &["json"])
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The fuzz target whose raw input this file is: the one that its folder is named after.
pub(crate) fn target_of(path: &Path) -> Option<Target> {
    let is_ours = path.extension().is_none() && !is_stdin(path);
    let absolute = std::path::absolute(path).ok().filter(|_| is_ours)?;
    absolute
        .ancestors()
        .skip(1)
        .take(2)
        .find_map(|folder| Target::named(folder.file_name()?.to_str()?))
}

/// What a file does not say.
#[derive(Clone, Default)]
pub(crate) struct Context {
    pub scheme: String,
    /// Everything but the message itself.
    pub input: BaseInput,
    /// Whether a list holds tokens, not URLs.
    pub lists_tokens: bool,
    /// What senders call the server's root. It completes the paths of a list, and changes no message.
    pub public_url: Option<String>,
    /// Whether `open` leaves secrets as they are. `messages` always does.
    pub keeps_secrets: bool,
}

/// A message of a file.
pub(crate) struct Found {
    pub input: BaseInput,
    pub body: Body,
    pub line: usize,
    pub capture: Capture,
}

impl Context {
    /// The signed messages of a file, each with what the flags add to it.
    pub fn messages(&self, path: &Path, bytes: &[u8]) -> Result<Vec<Found>, Error> {
        let complete = |(saved, request): (Saved, _)| {
            let request = self.input.request.clone().or(request);
            let input = BaseInput { message: saved.message, request, ..self.input.clone() };
            Found { input, body: saved.body, line: saved.line, capture: saved.capture }
        };
        Ok(message::signed(path, bytes, &self.scheme)?.into_iter().map(complete).collect())
    }
}

/// With parameters it is a signer's case, and otherwise a verifier's.
pub(crate) fn case_of(input: BaseInput) -> Case {
    let role = if input.signature_params.is_some() { Role::Signer } else { Role::Verifier };
    Case::new(Profile::default(), role, Input::Base(Box::new(input)))
}

/// Streams the inputs of `files`.
pub(crate) fn inputs(files: Vec<PathBuf>, context: Context) -> Inputs {
    Box::new(files.into_iter().flat_map(move |path| {
        open(&path, &context).unwrap_or_else(|error| Box::new([Err(error)].into_iter()))
    }))
}

/// A fuzz target's raw input is taken to the byte. Any other file is text, and may hold secrets.
pub(crate) fn open(path: &Path, context: &Context) -> Result<Inputs, Error> {
    let target = target_of(path);
    let mut rest =
        if target.is_some() { source(path)? } else { Box::new(utf8_reader(source(path)?)) };
    let mut start = Vec::new();
    rest.by_ref().take(START).read_to_end(&mut start).map_err(|error| Error::file(path, error))?;
    let kind = target.map_or_else(|| Kind::of(path, &start), Kind::FuzzInput);
    let reader = BufReader::new(io::Cursor::new(start).chain(rest));
    let file = if is_stdin(path) { "standard input".into() } else { path.display().to_string() };
    let keeps_secrets = context.keeps_secrets || target.is_some() || file.ends_with(CORPUS_SUFFIX);
    let at_line = move |line, mut case| {
        if !keeps_secrets {
            secrets::replace(&mut case);
        }
        Given { case, is_exact: false, origin: Some(Origin { file: file.clone(), line }) }
    };
    let listed = |input| Case::new(Profile::default(), Role::Signer, input);

    Ok(match kind {
        Kind::FuzzInput(target) => {
            let bytes = read_at_most(LARGEST_FUZZ_MIB, path, reader)?;
            Box::new(target.input(&bytes).map(|case| Ok(at_line(1, case))).into_iter())
        }
        Kind::Vectors => {
            let bytes = read_at_most(LARGEST_MIB, path, reader)?;
            let cases = vectors::parse(path, &bytes)?.into_iter();
            let lines = case_lines::of(&bytes).into_iter().chain(std::iter::repeat(1));
            let given = move |(known, line): (vectors::Known, _)| {
                Ok(Given { is_exact: true, ..at_line(line, known.case) })
            };
            Box::new(cases.zip(lines).map(given))
        }
        Kind::Message => {
            let messages = context.messages(path, &read_at_most(LARGEST_MIB, path, reader)?)?;
            Box::new(
                messages
                    .into_iter()
                    .map(move |found| Ok(at_line(found.line, case_of(found.input)))),
            )
        }
        Kind::List if context.lists_tokens => {
            let given =
                move |line: Line| at_line(line.number, listed(Input::Token(line.trimmed().text)));
            Box::new(Lines::new(path, reader).numbered_text().map(move |line| line.map(&given)))
        }
        Kind::List => {
            let given = move |line: Line| at_line(line.number, listed(Input::Url(line.text)));
            let urls = urls::read(path, reader, context.public_url.clone())?;
            Box::new(urls.map(move |line| line.map(&given)))
        }
    })
}

/// The whole of a file, or for `-` of standard input.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    read_at_most(LARGEST_MIB, path, source(path)?)
}

enum Kind {
    FuzzInput(Target),
    Vectors,
    Message,
    List,
}

impl Kind {
    fn of(path: &Path, start: &[u8]) -> Self {
        let after_brace = start.trim_ascii_start().strip_prefix(b"{");
        let is_object = after_brace.is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\""));
        match () {
            () if urls::has_extension(path, &["http"]) => Self::Message,
            () if urls::has_extension(path, &["urls", "csv", "tsv"]) => Self::List,
            () if message::is_in_json(path, start) => Self::Message,
            () if urls::is_log(start) => Self::List,
            () if is_json(path) || is_object => Self::Vectors,
            () if pasted::starts_like_one(start) => Self::Message,
            () => Self::List,
        }
    }
}

pub(crate) fn source(path: &Path) -> Result<Box<dyn Read + Send>, Error> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|error| Error::file(path, error))?))
}
