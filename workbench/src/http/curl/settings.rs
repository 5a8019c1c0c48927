//! What the options of a curl command add up to. In its strings each character stands for one byte.

use std::collections::HashMap;

use percent_encoding::percent_encode;

use super::options::Given;
use crate::case::value_bytes;
use crate::http::quoted::RESERVED;

#[derive(Default)]
pub(super) struct Settings<'a> {
    pub urls: Vec<&'a str>,
    pub headers: Vec<&'a str>,
    pub cookies: Vec<&'a str>,
    /// Of `--data` and its like, joined. With `--get` it is the query.
    data: Option<String>,
    /// Whether some of the data is in a file.
    pub reads_file: bool,
    queries: Vec<String>,
    /// The last value of each option that is on.
    last: HashMap<&'static str, &'a str>,
}

impl<'a> Settings<'a> {
    pub fn of(options: &[Given<'a>]) -> Result<Self, String> {
        let mut settings = Self::default();
        for &Given { name, value, is_on } in options {
            settings.add(name, value)?;
            if is_on {
                settings.last.insert(name, value);
            } else {
                settings.last.remove(name);
            }
        }
        if settings.reads_file && settings.is_on("get") {
            return Err(from_file("get"));
        }
        Ok(settings)
    }

    pub fn last(&self, option: &str) -> Option<&'a str> {
        self.last.get(option).copied()
    }

    pub fn is_on(&self, option: &str) -> bool {
        self.last.contains_key(option)
    }

    pub fn has_form(&self) -> bool {
        self.is_on("form") || self.is_on("form-string")
    }

    pub fn body(&self) -> Option<&str> {
        self.data.as_deref().filter(|_| !self.is_on("get"))
    }

    /// The data of `--get` takes the place of `--url-query`.
    pub fn added_query(&self) -> Option<String> {
        let data = self.data.clone().filter(|_| self.is_on("get"));
        data.or_else(|| (!self.queries.is_empty()).then(|| self.queries.join("&")))
    }

    fn add(&mut self, name: &str, value: &'a str) -> Result<(), String> {
        match name {
            "url" => self.urls.push(value),
            "header" if value.starts_with('@') => return Err(from_file(name)),
            "header" => self.headers.push(value),
            "cookie" if value.is_empty() => {}
            "cookie" if !value.contains('=') => return Err(from_file(name)),
            "cookie" => self.cookies.push(value),
            "url-query" => {
                let query =
                    value.strip_prefix('+').map(String::from).or_else(|| url_encoded(value));
                self.queries.push(query.ok_or_else(|| from_file(name))?);
            }
            "data-raw" => self.add_data("&", Some(value)),
            "data-urlencode" => self.add_data("&", url_encoded(value).as_deref()),
            "data" | "data-ascii" | "data-binary" | "json" => {
                let joint = if name == "json" { "" } else { "&" };
                self.add_data(joint, Some(value).filter(|value| !value.starts_with('@')));
            }
            _ => {}
        }
        Ok(())
    }

    /// `piece` is None if it is in a file.
    fn add_data(&mut self, joint: &str, piece: Option<&str>) {
        self.reads_file |= piece.is_none();
        let joint = if self.data.is_some() { joint } else { "" };
        self.data.get_or_insert_default().extend([joint, piece.unwrap_or_default()]);
    }
}

/// `content`, `=content` or `name=content`. None for `@file` and `name@file`.
fn url_encoded(value: &str) -> Option<String> {
    let (name, content) = value.split_once('=').or((!value.contains('@')).then_some(("", value)))?;
    let content = percent_encode(&value_bytes(content), RESERVED).to_string();
    Some(format!("{name}{}{}", if name.is_empty() { "" } else { "=" }, content.replace("%20", "+")))
}

fn from_file(option: &str) -> String {
    format!(
        "with `--{option}`, curl takes a part of the request's head from a file; write it in the command, or give the output of `curl -v`"
    )
}
