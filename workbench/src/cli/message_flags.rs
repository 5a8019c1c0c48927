//! What a saved HTTP message or a list of paths does not say.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use sigdiff_core::{Profile, Role};

use crate::case::{BaseInput, FieldType};
use crate::input::{message, paths, secrets};
use crate::support::error::Error;
use crate::support::text::brief;

#[derive(clap::Args)]
#[command(next_help_heading = "HTTP messages")]
pub(super) struct MessageFlags {
    /// The scheme of a request whose target has none
    #[arg(long, default_value = "https", value_parser = ["https", "http"], ignore_case = true)]
    scheme: String,
    /// What senders call the server's root, such as https://shop.example/api. It completes the
    /// paths of a list or an access log, is a hint to `verify`, and gives --endpoint the scheme and host to sign
    #[arg(long, value_name = "URL", value_parser = public_url)]
    pub public_url: Option<String>,
    /// The signature to check [default: sig1, else the first]
    #[arg(long, conflicts_with = "params")]
    label: Option<String>,
    /// The request that a response answers
    #[arg(long, value_name = "FILE")]
    request: Option<PathBuf>,
    /// Build a signer's base with these parameters, such as '("@method");created=1'
    #[arg(long, value_name = "LIST")]
    params: Option<String>,
    /// The structured type of a field covered with ;sf: dictionary, list or item. Repeats
    #[arg(long, value_name = "NAME=TYPE", value_parser = field_type)]
    field_type: Vec<(String, FieldType)>,
    /// Leave the tokens, cookies and passwords of --input as they are. They then reach reports and baselines
    #[arg(long)]
    keep_secrets: bool,
}

impl MessageFlags {
    /// The files that these flags name.
    pub fn files(&self) -> &[PathBuf] {
        self.request.as_slice()
    }

    pub fn context(&self) -> Result<paths::Context, Error> {
        let read = |path: &PathBuf| {
            let request = message::parse(path, &paths::read(path)?, &self.scheme)?;
            if request.status.is_some() {
                Err(Error::at_line(path, 1, "--request needs a request, and this is a response"))
            } else {
                Ok(request)
            }
        };
        let request = self.request.as_ref().map(read).transpose()?;
        let input = BaseInput {
            request,
            field_types: self.field_type.iter().cloned().collect(),
            signature_params: self.params.clone(),
            label: self.label.clone(),
            ..BaseInput::default()
        };
        Ok(paths::Context {
            scheme: self.scheme.clone(),
            input,
            lists_tokens: false,
            keeps_secrets: self.keep_secrets,
            public_url: self.public_url.clone(),
        })
    }
}

/// The message that `--index` names, or the only one.
pub(super) fn pick(
    path: &Path,
    mut messages: Vec<paths::Found>,
    index: Option<NonZeroUsize>,
) -> Result<paths::Found, Error> {
    let count = messages.len();
    if let Some(index) =
        index.map(usize::from).or((count == 1).then_some(1)).filter(|&index| index <= count)
    {
        return Ok(messages.swap_remove(index - 1));
    }
    let describe = |(number, found): (usize, &paths::Found)| {
        let message = &found.input.message;
        let what = message
            .url
            .as_deref()
            .map(secrets::in_url)
            .or(message.status.map(|status| format!("a {status} response")));
        format!("{number} for {}", brief(&what.unwrap_or_default(), 60))
    };
    let first = Vec::from_iter((1..).zip(&messages).take(4).map(describe)).join(", ");
    let (count, more) = (
        crate::report::style::counted(count, "signed message"),
        if count > 4 { ", …" } else { "" },
    );
    Err(Error::file(
        path,
        format!("the file holds {count}; choose one with --index N: {first}{more}"),
    ))
}

fn public_url(text: &str) -> Result<String, &'static str> {
    let mut buffer = String::new();
    let parsed =
        sigdiff_core::url::canonicalize(text, Profile::default(), Role::Signer, &mut buffer);
    if parsed.is_err() || text.contains(['?', '#']) {
        return Err("expected a URL with no query, such as https://shop.example/api");
    }
    Ok(text.trim_end_matches('/').into())
}

fn field_type(text: &str) -> Result<(String, FieldType), String> {
    let (name, field_type) =
        text.split_once('=').ok_or("expected NAME=TYPE, such as example=dictionary")?;
    Ok((
        name.to_ascii_lowercase(),
        serde_json::from_value(field_type.into()).map_err(|error| error.to_string())?,
    ))
}
