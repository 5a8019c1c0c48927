//! Mistakes in the value of a derived component.

use sigdiff::{Case, Profile, core_answer};

use super::line::Line;
use super::{SOUND, edited, miswrite, signed};
use crate::faults::{Fault, Trigger, under};

pub(in crate::faults) const FAULTS: &[Fault] = &[
    // Gives an empty `@query` where there is none, and not `?`.
    Fault {
        name: "absent-query-is-empty",
        trigger: Trigger::Ordinary,
        example: || signed(r#"("@query")"#, &[]),
        answer: |case| {
            miswrite(case, |line| (line.name == "@query" && line.value == "?").then(String::new))
        },
        ..SOUND
    },
    // Splits a pair at every `=` and keeps two pieces. Kong/unirest-php#34
    Fault {
        name: "query-param-cut-at-second-equals-sign",
        profile: Profile::Rfc9421,
        trigger: Trigger::OneOddity,
        example: || query_param("QQ=="),
        answer: |case| {
            let cut_case = edited(case, |input| {
                let messages = input.request.iter_mut().chain([&mut input.message]);
                for url in messages.filter_map(|message| message.url.as_mut()) {
                    if let Some((resource, query)) = url.split_once('?') {
                        let query = regex!("(=[^=&#]*)=[^&#]*").replace_all(query, "$1");
                        *url = format!("{resource}?{query}");
                    }
                }
            });
            let cut_answer = core_answer(&cut_case);
            let cut_lines = cut_answer.output().and_then(|output| Line::all(&cut_case, output));
            miswrite(case, |line| {
                let mut query_params =
                    cut_lines.iter().flatten().filter(|cut| cut.name == "@query-param");
                Some(
                    query_params
                        .find(|cut| cut.name == line.name && cut.params == line.params)?
                        .value
                        .into(),
                )
            })
        },
        ..SOUND
    },
    // Encodes as `encodeURIComponent` does, which spares five more characters. osmlab/ohauth#5
    Fault {
        name: "query-param-marks-not-escaped",
        profile: Profile::Rfc9421,
        trigger: Trigger::OneOddity,
        example: || query_param("it's"),
        answer: |case| {
            miswrite(case, |line| {
                let spared = [("%21", "!"), ("%27", "'"), ("%28", "("), ("%29", ")"), ("%7E", "~")];
                let value = (line.name == "@query-param").then(|| line.value.to_owned())?;
                Some(spared.iter().fold(value, |value, (escape, mark)| value.replace(escape, mark)))
            })
        },
        ..SOUND
    },
];

fn query_param(value: &str) -> Case {
    let case = under(Profile::Rfc9421, signed(r#"("@query-param";name="a")"#, &[]));
    edited(&case, |input| input.message.url = Some(format!("https://a.example/?a={value}")))
}
