//! From the text of a profile's file to a [`Policy`].

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use sigdiff_core::Profile;
use toml::de::{DeTable, DeValue};

use super::node::{Mistake, Node};
use super::policy::{Policy, Refusal, Rules};
use super::requirement::{Level, Requirement};
use super::rule_syntax::{RULE_KEYS, field_name, rules_in};
use crate::support::error::Error;
use crate::support::text::brief;

const VERSION: i64 = 1;
const TOP_KEYS: [&str; 9] =
    ["sigdiff", "name", "title", "source", "extends", "bytes", "request", "response", "webhook"];
const SECTION_KEYS: [&str; 6] = ["cite", "bytes", "recognize", "refusals", "status", "challenge"];

/// Finds the profile that `extends` names. An [`Error::Usage`] gets the line of that key.
pub(super) type FindParent<'a> = &'a dyn Fn(&str) -> Result<Arc<Policy>, Error>;

pub(super) fn parse(path: &Path, text: &str, find: FindParent<'_>) -> Result<Policy, Error> {
    let line_ends = Vec::from_iter(text.match_indices('\n').map(|(offset, _)| offset));
    let line = |offset| 1 + line_ends.partition_point(|&end| end < offset);
    let located = |mistake: Mistake| Error::at_line(path, line(mistake.offset), mistake.text);
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().unwrap_or_default().start;
        located(Mistake { offset, text: format!("this is not TOML: {}", error.message()) })
    })?;
    let top = Node { key: "", offset: 0, value: &DeValue::Table(table.into_inner()) };
    check_outline(top).map_err(located)?;
    let parent = top.get("extends").map(|node| {
        find(node.text().map_err(located)?).map_err(|error| match error {
            Error::Usage(text) => located(node.mistake(text)),
            other => other,
        })
    });
    policy(path, top, parent.transpose()?.as_deref(), &line).map_err(located)
}

fn check_outline(top: Node<'_>) -> Result<(), Mistake> {
    let version = top.need("sigdiff", "sigdiff = 1")?;
    match version.integer() {
        Some(VERSION) => {}
        Some(later) if later > VERSION => {
            return Err(version.mistake(format!("format {later} needs a later release of sigdiff")));
        }
        _ => return Err(version.expected("the format's version; write `sigdiff = 1`")),
    }
    if let Some(rule) = RULE_KEYS.iter().find_map(|key| top.get(key)) {
        return Err(rule.mistake(format!("`{}` is a rule; put `[request]` above it", rule.key)));
    }
    top.only(&TOP_KEYS).map(drop)
}

fn policy(
    path: &Path,
    top: Node<'_>,
    parent: Option<&Policy>,
    line: &dyn Fn(usize) -> usize,
) -> Result<Policy, Mistake> {
    let name = name(top.need("name", "name = \"shop\"")?)?;
    let words = |key| top.get(key).map(|it| Ok(brief(it.text()?, 200))).transpose();
    let source = words("source")?;
    let inherited_bytes = parent.map_or(Profile::Rfc9421, |parent| parent.bytes);
    let bytes = top.get("bytes").map_or(Ok(inherited_bytes), Node::named)?;
    let section = |key, mut rules: Rules| {
        rules.profile.clone_from(&name);
        let Some(section) = top.get(key) else { return Ok(rules) };
        let shared = section.get("cite").map(Node::text).transpose()?;
        let cite = |own: Option<&str>, offset| match (&source, own.or(shared)) {
            (Some(source), Some(place)) => format!("{source}, {}", brief(place, 200)),
            (None, Some(place)) => brief(place, 200),
            (Some(source), None) => source.clone(),
            (None, None) => format!("profile {name}, line {}", line(offset)),
        };
        section.only(&[&RULE_KEYS[..], &SECTION_KEYS].concat())?;
        rules.requirements = replaced(rules.requirements, rules_in(section, &cite)?);
        with_settings(rules, section)
    };
    let inherit = |rules: Option<&Rules>| Rules { bytes, ..rules.cloned().unwrap_or_default() };
    let request = section("request", inherit(parent.map(|parent| &parent.request)))?;
    let response = section("response", inherit(parent.map(|parent| &parent.response)))?;
    let mut webhook = parent.and_then(|parent| parent.webhook.clone());
    if top.get("webhook").is_some() {
        let like_requests =
            || Rules { known_by_tags: Vec::new(), known_by_fields: Vec::new(), ..request.clone() };
        webhook = Some(section("webhook", webhook.unwrap_or_else(like_requests))?);
    }
    let kept = parent.filter(|parent| parent.bytes == bytes);
    let extends = kept.into_iter().flat_map(Policy::lineage).map(String::from).collect();
    let title = words("title")?.unwrap_or_default();
    Ok(Policy {
        name,
        title,
        found_as: path.display().to_string(),
        bytes,
        extends,
        request,
        response,
        webhook,
    })
}

/// A rule replaces the inherited ones about the same thing. With `level = "may"` it only does that.
fn replaced(mut inherited: Vec<Requirement>, own: Vec<Requirement>) -> Vec<Requirement> {
    let subjects = HashSet::<_>::from_iter(own.iter().map(|it| it.demand.subject()));
    inherited.retain(|rule| !subjects.contains(&rule.demand.subject()));
    inherited.extend(own.into_iter().filter(|rule| rule.level != Level::May));
    inherited
}

/// What a section says beside its rules.
fn with_settings(mut rules: Rules, section: Node<'_>) -> Result<Rules, Mistake> {
    if let Some(bytes) = section.get("bytes") {
        if section.key != "webhook" {
            return Err(bytes.mistake("only webhooks have bytes of their own; move this line up"));
        }
        rules.bytes = bytes.named()?;
    }
    if let Some(marks) = section.get("recognize") {
        marks.only(&["tag", "field"])?;
        let field = |it: Node<'_>| field_name(it, it.text()?);
        rules.known_by_tags = marks.get("tag").map_or(Ok(Vec::new()), |it| it.each(Node::ascii))?;
        rules.known_by_fields = marks.get("field").map_or(Ok(Vec::new()), |it| it.each(field))?;
    }
    if let Some(refusals) = section.get("refusals") {
        rules.refusals = refusals.items().into_iter().map(refusal).collect::<Result<_, _>>()?;
    }
    rules.status = status(section)?.or(rules.status);
    rules.challenge = section.get("challenge").map(Node::ascii).transpose()?.or(rules.challenge);
    Ok(rules)
}

fn refusal(node: Node<'_>) -> Result<Refusal, Mistake> {
    node.only(&["step", "code", "status"])?;
    Ok(Refusal {
        step: node.need("step", "step = \"signature\"")?.named()?,
        code: node.get("code").map(Node::ascii).transpose()?,
        status: status(node)?,
    })
}

fn status(table: Node<'_>) -> Result<Option<u16>, Mistake> {
    table.get("status").map(|it| Ok(it.within(400..=599, "a status")? as u16)).transpose()
}

fn name(node: Node<'_>) -> Result<String, Mistake> {
    let name = node.text()?;
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    (is_plain && (1..=64).contains(&name.len()))
        .then(|| name.into())
        .ok_or_else(|| node.expected("up to 64 letters, digits, `-`, `_` and `.`"))
}
