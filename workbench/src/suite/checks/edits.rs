//! Small changes to a request, of which variants are made.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::case::sketch::{Component, Draft, Edit, Sketch, key_of};

pub(crate) fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs().cast_signed())
}

pub(crate) fn has_param(draft: &Draft, key: &str) -> bool {
    draft.list.params.iter().any(|param| key_of(param) == key)
}

/// Changes a parameter's value as it is written, if there is one with this key.
pub(crate) fn set_param(sketch: &mut Sketch, key: &str, change: impl Fn(&str) -> String) {
    let params = sketch.draft.iter_mut().flat_map(|draft| &mut draft.list.params);
    for param in params.filter(|param| key_of(param) == key) {
        *param = format!("{key}={}", change(param.split_once('=').map_or("", |(_, value)| value)));
    }
}

/// Gives a parameter another value of the same type.
pub(crate) fn alter_param(sketch: &mut Sketch, key: &str) {
    set_param(sketch, key, |old| match old.parse::<i64>() {
        Ok(number) => (number - 1).to_string(),
        Err(_) => format!("\"{}AAAA\"", old.trim_matches('"')),
    });
}

pub(crate) fn remove_param(sketch: &mut Sketch, key: &str) {
    let lists = sketch.draft.iter_mut().map(|draft| &mut draft.list);
    lists.for_each(|list| list.params.retain(|param| key_of(param) != key));
}

pub(crate) fn name_algorithm(sketch: &mut Sketch, name: &str) {
    sketch.apply(Edit::Param(&format!("alg=\"{name}\"")));
}

/// Moves a time by some seconds.
pub(crate) fn shift(sketch: &mut Sketch, key: &str, seconds: i64) {
    set_param(sketch, key, |old| (old.parse().unwrap_or_else(|_| now()) + seconds).to_string());
}

/// Sets a time to some seconds from now.
pub(crate) fn set_time(sketch: &mut Sketch, key: &str, seconds: i64) {
    set_param(sketch, key, |_| (now() + seconds).to_string());
}

/// Stops covering some components. The fields that they read stay in the message.
pub(crate) fn uncover(sketch: &mut Sketch, is_dropped: impl Fn(&Component) -> bool) {
    let lists = sketch.draft.iter_mut().map(|draft| &mut draft.list);
    lists.for_each(|list| list.components.retain(|component| !is_dropped(component)));
}

/// Gives the signature another label.
pub(crate) fn relabel(draft: &mut Draft, label: &str) {
    let old = draft.selected_label().to_owned();
    for line in draft.lines.iter_mut().filter(|line| line.is_envelope()) {
        line.value = line.value.replacen(&format!("{old}="), &format!("{label}="), 1);
    }
    draft.label.iter_mut().filter(|given| **given == old).for_each(|given| *given = label.into());
}

/// Renames each covered member that is named after a label, as that of `Signature-Agent` is.
pub(crate) fn rename_bound_members(draft: &mut Draft, old: &str, label: &str) {
    let Draft { list, lines, .. } = draft;
    for component in list.components.iter_mut().filter(|it| it.value("key") == Some(old)) {
        component.remove("key");
        component.params.push(format!("key=\"{label}\""));
        for line in lines.iter_mut().filter(|line| line.is_read_by(component)) {
            line.value = line.value.replacen(&format!("{old}="), &format!("{label}="), 1);
        }
    }
}
