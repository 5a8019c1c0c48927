//! Mistakes in the value of a covered field.

use base64::prelude::{BASE64_STANDARD, Engine};
use sigdiff::{FieldType, Profile};

use super::line::{named, values};
use super::{SOUND, edited, misread, miswrite, reject_if, signed};
use crate::faults::{Fault, Trigger, under};

const VALUE_BUFFER_BYTES: usize = 8192;
const HEADER_SLOTS: usize = 100;

pub(in crate::faults) const FAULTS: &[Fault] = &[
    // Joins repeated lines with a bare comma. TritonDataCenter/node-http-signature#75
    Fault {
        name: "lines-joined-without-space",
        trigger: Trigger::Ordinary,
        example: || signed(r#"("accept")"#, &[("Accept", "text/html"), ("Accept", "text/plain")]),
        answer: |case| {
            miswrite(case, |line| line.is_plain_field().then(|| values(&line.sources()).join(",")))
        },
        ..SOUND
    },
    // Sorts the headers as whole pairs, which reorders the lines of one field.
    Fault {
        name: "lines-sorted",
        trigger: Trigger::Order,
        example: || signed(r#"("x")"#, &[("x", "b"), ("x", "a")]),
        answer: |case| {
            miswrite(case, |line| {
                line.is_plain_field().then(|| {
                    let mut values = values(&line.sources());
                    values.sort();
                    values.join(", ")
                })
            })
        },
        ..SOUND
    },
    // Groups lines by exact name and lowercases afterwards, so the last spelling wins.
    Fault {
        name: "lines-of-other-spelling-lost",
        trigger: Trigger::TwoOddities,
        example: || signed(r#"("x")"#, &[("X", "a"), ("x", "b")]),
        answer: |case| {
            miswrite(case, |line| {
                let mut sources = line.sources();
                let (last_spelling, _) = *sources.last().filter(|_| line.is_plain_field())?;
                sources.retain(|(spelling, _)| spelling == last_spelling);
                Some(values(&sources).join(", "))
            })
        },
        ..SOUND
    },
    // Takes an empty value for an absent field. TritonDataCenter/node-http-signature#107
    Fault {
        name: "empty-value-is-missing",
        trigger: Trigger::OneOddity,
        example: || signed(r#"("x")"#, &[("x", "")]),
        answer: |case| {
            reject_if(case, |lines| {
                lines.iter().any(|line| line.is_field() && line.value.is_empty())
            })
        },
        ..SOUND
    },
    // Squeezes runs of spaces inside a value, as AWS SigV4 would.
    Fault {
        name: "inner-spaces-squeezed",
        trigger: Trigger::OneOddity,
        example: || signed(r#"("x")"#, &[("x", "a  b")]),
        answer: |case| {
            miswrite(case, |line| {
                line.is_plain_field().then(|| regex!(" {2,}").replace_all(line.value, " ").into())
            })
        },
        ..SOUND
    },
    // Unfolds a line once, then refuses the line break that is left.
    Fault {
        name: "only-first-fold-undone",
        profile: Profile::Rfc9421,
        trigger: Trigger::TwoOddities,
        example: || under(Profile::Rfc9421, signed(r#"("x")"#, &[("x", "a\r\n b\r\n c")])),
        answer: |case| {
            reject_if(case, |lines| {
                let fields = lines.iter().filter(|line| line.is_plain_field());
                fields
                    .flat_map(|line| line.sources())
                    .any(|(_, value)| value.matches('\n').count() > 1)
            })
        },
        ..SOUND
    },
    // Its HTTP library has merged the trailers into the headers.
    Fault {
        name: "trailers-merged-into-headers",
        profile: Profile::Rfc9421,
        trigger: Trigger::TwoOddities,
        example: || {
            let case = under(Profile::Rfc9421, signed(r#"("x")"#, &[("x", "a")]));
            edited(&case, |input| input.message.trailers.push(("x".into(), "b".into())))
        },
        answer: |case| {
            miswrite(case, |line| {
                (line.is_plain_field() && !line.has_flag("tr")).then(|| {
                    let trailers = named(&line.message().trailers, line.name);
                    values(&[line.sources(), trailers].concat()).join(", ")
                })
            })
        },
        ..SOUND
    },
    // For `req`, asks the request only if the response lacks the field.
    Fault {
        name: "response-field-shadows-request-field",
        profile: Profile::Rfc9421,
        trigger: Trigger::TwoOddities,
        example: || {
            let case = under(Profile::Rfc9421, signed(r#"("x";req)"#, &[("x", "a")]));
            edited(&case, |input| {
                input.request = Some(std::mem::take(&mut input.message));
                input.message.status = Some(200);
                input.message.headers.push(("x".into(), "b".into()));
            })
        },
        answer: |case| {
            miswrite(case, |line| {
                let own = named(&line.input.message.headers, line.name);
                let shadows = line.is_plain_field() && line.params == ";req" && !own.is_empty();
                shadows.then(|| values(&own).join(", "))
            })
        },
        ..SOUND
    },
    // For `bs`, joins the lines first and wraps them as one.
    Fault {
        name: "byte-sequence-wraps-joined-lines",
        profile: Profile::Rfc9421,
        trigger: Trigger::TwoOddities,
        example: || under(Profile::Rfc9421, signed(r#"("x";bs)"#, &[("x", "a"), ("x", "b")])),
        answer: |case| {
            miswrite(case, |line| {
                let wrapped = line.has_flag("bs").then(|| line.value.split(", "))?;
                let bytes = wrapped.map(|item| BASE64_STANDARD.decode(item.trim_matches(':')).ok());
                let joined = bytes.collect::<Option<Vec<_>>>()?.join(&b", "[..]);
                Some(format!(":{}:", BASE64_STANDARD.encode(joined)))
            })
        },
        ..SOUND
    },
    // Has one number type, so a whole decimal comes back as an integer.
    Fault {
        name: "whole-decimal-becomes-integer",
        profile: Profile::Rfc9421,
        trigger: Trigger::Boundary,
        example: || {
            let case = under(Profile::Rfc9421, signed(r#"("x";sf)"#, &[("x", "a;q=1.0")]));
            edited(&case, |input| input.field_types.extend([("x".into(), FieldType::List)]))
        },
        answer: |case| {
            miswrite(case, |line| {
                // Strings and tokens are matched too, so that digits inside them stay.
                let item = regex!(r#"("(?:[^"\\]|\\.)*"|[A-Za-z*][^ ,;=()]*)|([0-9]+)\.0\b"#);
                line.is_structured().then(|| item.replace_all(line.value, "$1$2").into())
            })
        },
        ..SOUND
    },
    // Copies a value into a fixed buffer, and loses what does not fit.
    Fault {
        name: "long-value-truncated",
        trigger: Trigger::Long,
        example: || signed(r#"("x")"#, &[("x", &"a".repeat(VALUE_BUFFER_BYTES + 1))]),
        answer: |case| {
            miswrite(case, |line| {
                line.value.get(..VALUE_BUFFER_BYTES).filter(|_| line.is_field()).map(Into::into)
            })
        },
        ..SOUND
    },
    // Stops reading headers when its array of them is full.
    Fault {
        name: "late-headers-ignored",
        trigger: Trigger::Long,
        example: || signed(r#"("x")"#, &[("x", "a"); HEADER_SLOTS + 1]),
        answer: |case| misread(case, |input| input.message.headers.truncate(HEADER_SLOTS)),
        ..SOUND
    },
];
