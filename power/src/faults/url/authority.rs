//! Mistakes in the userinfo, host and port.

use sigdiff::{Profile, Role, core_answer};

use super::{Parts, SOUND, misread, miswrite, reject_if, url, with_parts};
use crate::faults::{Fault, Trigger, under};

pub(in crate::faults) const FAULTS: &[Fault] = &[
    // Drops 80 and 443 whatever the scheme. xroche/httrack#638
    Fault {
        name: "default-port-of-either-scheme",
        trigger: Trigger::OneOddity,
        example: || url("https://a.example:80/"),
        answer: |case| {
            miswrite(case, |_, result| {
                if matches!(result.port_number(), Some(80 | 443)) {
                    result.port.clear();
                }
            })
        },
        ..SOUND
    },
    // Deletes the default port as a substring, even of a longer one. andreiox/sefaz-communicator#5
    Fault {
        name: "default-port-cut-from-longer-port",
        trigger: Trigger::Ordinary,
        example: || url("http://a.example:8080/"),
        answer: |case| {
            miswrite(case, |_, result| {
                let default = if result.scheme == "http://" { ":80" } else { ":443" };
                result.port = result.port.replace(default, "");
            })
        },
        ..SOUND
    },
    // Looks up the default port before lowercasing the scheme.
    Fault {
        name: "default-port-kept-after-uppercase-scheme",
        trigger: Trigger::TwoOddities,
        example: || url("HTTPS://a.example:443/"),
        answer: |case| {
            miswrite(case, |given, result| {
                if given.scheme != result.scheme {
                    result.keep_default_port(given);
                }
            })
        },
        ..SOUND
    },
    // The branch for a bracketed host returns before the default port is dropped.
    Fault {
        name: "default-port-kept-after-ipv6",
        trigger: Trigger::TwoOddities,
        example: || url("https://[2001:db8::1]:443/"),
        answer: |case| {
            miswrite(case, |given, result| {
                if given.host.starts_with('[') {
                    result.keep_default_port(given);
                }
            })
        },
        ..SOUND
    },
    // Uses zero to mean that there is no port.
    Fault {
        name: "port-zero-dropped",
        trigger: Trigger::Boundary,
        example: || url("https://a.example:0/"),
        answer: |case| {
            miswrite(case, |_, result| {
                if result.port_number() == Some(0) {
                    result.port.clear();
                }
            })
        },
        ..SOUND
    },
    // The range check is off by one. beaugunderson/ip-address#211
    Fault {
        name: "port-65536-accepted",
        trigger: Trigger::Boundary,
        example: || url("https://a.example:65536/"),
        answer: |case| match Parts::given(case) {
            Some(given) if given.port_number() == Some(65536) => {
                let portless = with_parts(case, &Parts { port: String::new(), ..given });
                miswrite(&portless, |_, result| result.port = ":65536".into())
            }
            _ => core_answer(case),
        },
        ..SOUND
    },
    // Sums the digits in 32 bits, and checks the range afterwards. apache/brpc#3434
    Fault {
        name: "port-wraps-at-32-bits",
        trigger: Trigger::Boundary,
        example: || url("https://a.example:4294967739/"),
        answer: |case| {
            misread(case, |given| {
                let wrapped = given.port.chars().skip(1).try_fold(0u32, |sum, digit| {
                    Some(sum.wrapping_mul(10).wrapping_add(digit.to_digit(10)?))
                });
                if let Some(number) = wrapped.filter(|_| given.port.len() > 1) {
                    given.port = format!(":{number}");
                }
            })
        },
        ..SOUND
    },
    // Ends the userinfo at the first `@`, which leaves the second in the host. gruns/furl#163
    Fault {
        name: "userinfo-ends-at-first-at-sign",
        trigger: Trigger::OneOddity,
        example: || url("https://user:p@ss@a.example/"),
        answer: |case| reject_if(case, |given| given.userinfo.matches('@').count() > 1),
        ..SOUND
    },
    // Looks for the end of the userinfo in the path too. qoretechnologies/qore#4978
    Fault {
        name: "at-sign-in-path-ends-userinfo",
        trigger: Trigger::Ordinary,
        example: || url("https://a.example/users/ann@b.example"),
        answer: |case| {
            misread(case, |given| {
                if let Some((_, rest)) = given.path.rsplit_once('@') {
                    given.host = rest.into();
                    given.port.clear();
                    given.path.clear();
                }
            })
        },
        ..SOUND
    },
    // Lowercases by the language's rules before IDNA, so a closing capital sigma turns final.
    Fault {
        name: "host-lowercased-before-idna",
        trigger: Trigger::TwoOddities,
        example: || url("https://example.ΟΔΟΣ/"),
        answer: |case| {
            misread(case, |given| {
                if case.role == Role::Signer {
                    given.host = given.host.to_lowercase();
                }
            })
        },
        ..SOUND
    },
    // Removes the root dot before IDNA has mapped the other full stops to it.
    Fault {
        name: "root-dot-removed-before-idna",
        profile: Profile::Adcp32,
        trigger: Trigger::TwoOddities,
        example: || under(Profile::Adcp32, url("https://a.example\u{3002}/")),
        answer: |case| {
            miswrite(case, |given, result| {
                let mapped_root = given.host.ends_with(['\u{3002}', '\u{ff0e}', '\u{ff61}']);
                if mapped_root && !result.host.ends_with('.') {
                    result.host.push('.');
                }
            })
        },
        ..SOUND
    },
    // Wants an A-label to be shorter than 63 bytes, where 63 is allowed.
    Fault {
        name: "longest-a-label-rejected",
        trigger: Trigger::Boundary,
        example: || url(&format!("https://{}ü.example/", "a".repeat(55))),
        answer: |case| {
            crate::faults::reject_if(case, |output| {
                let authority = output.authority.as_deref().unwrap_or_default();
                authority
                    .split(['.', ':'])
                    .any(|label| label.starts_with("xn--") && label.len() == 63)
            })
        },
        ..SOUND
    },
];
