//! Mistakes in the path, query and fragment.

use super::{SOUND, misread, miswrite, reject_if, split_before, url};
use crate::faults::{Fault, Trigger};

const URL_BUFFER_BYTES: usize = 2048;
const SEGMENT_STACK_DEPTH: usize = 32;

pub(in crate::faults) const FAULTS: &[Fault] = &[
    // Takes a closing `//` for a closing `/.`. fastify/fast-uri#185
    Fault {
        name: "final-empty-segment-dropped",
        trigger: Trigger::Order,
        example: || url("https://a.example/a//"),
        answer: |case| {
            misread(case, |given| {
                if given.path.ends_with("//") {
                    given.path.pop();
                }
            })
        },
        ..SOUND
    },
    // Leaves no slash where a closing dot segment stood. nodejs/node-v0.x-archive#8501
    Fault {
        name: "final-dot-segment-loses-slash",
        trigger: Trigger::Order,
        example: || url("https://a.example/a/b/.."),
        answer: |case| {
            miswrite(case, |given, result| {
                if (given.path.ends_with("/.") || given.path.ends_with("/..")) && result.path != "/"
                {
                    result.path.pop();
                }
            })
        },
        ..SOUND
    },
    // `..` passes over empty segments and removes the named one before them.
    Fault {
        name: "parent-segment-skips-empty-segments",
        trigger: Trigger::Order,
        example: || url("https://a.example/a//../b"),
        answer: |case| {
            misread(case, |given| {
                given.path = regex!(r"/+(/\.\.(?:/|$))").replace_all(&given.path, "$1").into();
            })
        },
        ..SOUND
    },
    // Resolves dot segments on a stack of fixed depth.
    Fault {
        name: "deep-path-rejected",
        trigger: Trigger::Long,
        example: || url(&format!("https://a.example{}", "/a".repeat(SEGMENT_STACK_DEPTH + 1))),
        answer: |case| {
            reject_if(case, |given| given.path.matches('/').count() > SEGMENT_STACK_DEPTH)
        },
        ..SOUND
    },
    // Its unreserved set lacks the tilde, so it escapes one. request/oauth-sign#4
    Fault {
        name: "tilde-escaped",
        trigger: Trigger::Ordinary,
        example: || url("https://a.example/~ann"),
        answer: |case| miswrite(case, |_, result| result.path = result.path.replace('~', "%7E")),
        ..SOUND
    },
    // Unwraps an escaped escape, so the path is decoded twice.
    Fault {
        name: "escape-decoded-twice",
        trigger: Trigger::OneOddity,
        example: || url("https://a.example/%2541"),
        answer: |case| {
            misread(case, |given| {
                given.path = regex!("%25([[:xdigit:]]{2})").replace_all(&given.path, "%$1").into();
            })
        },
        ..SOUND
    },
    // Splits `;params` off the last segment and forgets them. akamai/AkamaiOPEN-edgegrid-python#66
    Fault {
        name: "path-parameters-dropped",
        trigger: Trigger::OneOddity,
        example: || url("https://a.example/items/1;2"),
        answer: |case| {
            miswrite(case, |_, result| {
                result.path = regex!(";[^/]*$").replace(&result.path, "").into();
            })
        },
        ..SOUND
    },
    // Writes the query back from a map that sorts by name. russellhaering/gosaml2#44
    Fault {
        name: "query-sorted",
        trigger: Trigger::Ordinary,
        example: || url("https://a.example/?page=2&limit=10"),
        answer: |case| {
            miswrite(case, |_, result| {
                if let Some(query) = result.query.strip_prefix('?') {
                    let mut pairs: Vec<_> = query.split('&').collect();
                    pairs.sort_by_key(|pair| split_before(pair, '=').0);
                    result.query = format!("?{}", pairs.join("&"));
                }
            })
        },
        ..SOUND
    },
    // Removes `/./` from the path and the query as one string.
    Fault {
        name: "dot-segment-removed-from-query",
        trigger: Trigger::Order,
        example: || url("https://a.example/?next=/a/./b"),
        answer: |case| miswrite(case, |_, result| result.query = result.query.replace("/./", "/")),
        ..SOUND
    },
    // Ends the authority at a slash, and at a `?` only if it finds no slash at all.
    Fault {
        name: "slash-in-query-ends-authority",
        trigger: Trigger::TwoOddities,
        example: || url("https://a.example?next=/a"),
        answer: |case| reject_if(case, |given| given.path.is_empty() && given.query.contains('/')),
        ..SOUND
    },
    // Looks for the query before it cuts off the fragment. curl/curl#4413
    Fault {
        name: "query-read-from-fragment",
        trigger: Trigger::Order,
        example: || url("https://a.example/#top?a=1"),
        answer: |case| {
            misread(case, |given| {
                if given.query.is_empty() {
                    given.query = split_before(&given.fragment, '?').1.into();
                }
            })
        },
        ..SOUND
    },
    // Appends the query to a fixed buffer, and loses what does not fit.
    Fault {
        name: "long-query-truncated",
        trigger: Trigger::Long,
        example: || url(&format!("https://a.example/?q={}", "a".repeat(URL_BUFFER_BYTES))),
        answer: |case| {
            miswrite(case, |_, result| {
                let excess = result.text().len().saturating_sub(URL_BUFFER_BYTES);
                let room = result.query.len().saturating_sub(excess);
                result.query.truncate(result.query.floor_char_boundary(room));
            })
        },
        ..SOUND
    },
];
