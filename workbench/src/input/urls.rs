//! The URLs of a list, be it plain, a table, paths or an access log.

use std::io::BufRead;
use std::path::Path;

use super::form::Form;
use super::list::{Line, Lines};
use super::table::Layout;
use super::w3c;
use crate::support::error::Error;

/// How many lines tell the form of all.
const SAMPLE: usize = 200;

type Stream = Box<dyn Iterator<Item = Result<Line, Error>> + Send>;

/// Streams the URLs. `public_url` completes paths.
pub(crate) fn read(
    path: &Path,
    reader: impl BufRead + Send + 'static,
    public_url: Option<String>,
) -> Result<Stream, Error> {
    let lines = Lines::new(path, reader);
    if has_extension(path, &["urls"]) {
        return Ok(Box::new(lines.numbered_text().map(|line| line.map(Line::trimmed))));
    }
    let refusal = {
        let path = path.to_owned();
        move |number, cause| {
            let cause = format!("{cause}. To test the lines as they are, name the file *.urls");
            Error::at_line(&path, number, cause)
        }
    };

    let (sample, lines) = sampled(Box::new(lines.numbered()))?;
    let Some(first) = sample.first() else { return Ok(lines) };
    let (sample, lines) = if sample.iter().any(|line| line.w3c_fields().is_some()) {
        sampled(Box::new(w3c::targets(path.into(), lines)))?
    } else if matches!(form_of(&sample), Form::AccessLog | Form::Json | Form::Markup) {
        (sample, lines)
    } else {
        let layout = Layout::of(&sample, has_extension(path, &["csv", "tsv"]));
        match layout.map_err(|cause| refusal(first.number, cause))? {
            Some(layout) => sampled(Box::new(layout.cells(path.into(), lines)))?,
            None => (sample, lines),
        }
    };
    let (form, path) = (form_of(&sample), path.to_owned());
    Ok(Box::new(lines.filter_map(move |line| {
        let url = line.map(Line::trimmed).and_then(|line| {
            let url = form.url(&line.text, public_url.as_deref());
            let url = url.map_err(|cause| refusal(line.number, cause))?;
            // An access log has the bytes that were sent, so no other way to save it would mend them.
            let is_lossy = line.is_lossy && form != Form::AccessLog;
            url.map(|text| Line { text, is_lossy, ..line }.intact(&path)).transpose()
        });
        url.transpose()
    })))
}

/// Whether a file that begins with `start` is a list, though its first line is like that of another
/// kind of file: an access log has `HTTP/1.1` in it, and a JSON log begins with a brace.
pub(super) fn is_log(start: &[u8]) -> bool {
    let lines =
        Vec::from_iter(Lines::new(Path::new(""), start).numbered().map_while(Result::ok).take(2));
    let is_object = |line: &Line| serde_json::from_str::<serde_json::Map<_, _>>(&line.text).is_ok();
    let is_logged = |line: &Line| {
        let form = Form::of(line.text.trim());
        line.w3c_fields().is_some()
            || form == Form::AccessLog
            || form == Form::Columns && lines.iter().all(|it| Form::of(&it.text) == form)
    };
    lines.first().is_some_and(is_logged) || lines.len() == 2 && lines.iter().all(is_object)
}

pub(super) fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    path.extension().is_some_and(|own| wanted.iter().any(|name| own.eq_ignore_ascii_case(name)))
}

/// The first lines, and all of them again.
fn sampled(mut lines: Stream) -> Result<(Vec<Line>, Stream), Error> {
    let sample = lines.by_ref().take(SAMPLE).collect::<Result<Vec<_>, _>>()?;
    Ok((sample.clone(), Box::new(sample.into_iter().map(Ok).chain(lines))))
}

fn form_of(sample: &[Line]) -> Form {
    Form::of_most(sample.iter().map(|line| line.text.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each URL as `line url`. In `text` and the result, `@` stands for `https://h`.
    fn urls(name: &str, text: &str) -> Result<String, String> {
        let reader = std::io::Cursor::new(text.replace('@', "https://h"));
        let lines = read(Path::new(name), reader, None)
            .and_then(Iterator::collect::<Result<Vec<_>, _>>)
            .map_err(|error| error.to_string())?;
        let lines: Vec<_> =
            lines.iter().map(|line| format!("{} {}", line.number, line.text)).collect();
        Ok(lines.join(" | ").replace("https://h", "@"))
    }

    #[test]
    fn a_table_gives_its_column_of_urls_with_their_lines() {
        for (name, text, expected) in [
            ("a", "url,n\n@/a,1\n\"@/b,c\",2", "2 @/a | 3 @/b,c"),
            ("a", "\u{feff}Report\r\n\r\nn;URL\r\n1;@/a,b\r\n;\r\n2; @/c ", "4 @/a,b | 6 @/c"),
            ("a", "\"@/a\"\n\"@/\"\"b\"", "1 @/a | 2 @/\"b"),
            ("a", "@/a\t1\n@/b,c\t2", "1 @/a | 2 @/b,c"),
            ("a", "@/a\t1\n@/b\t2\n@/c\nTotal", "1 @/a | 2 @/b | 3 @/c | 4 Total"),
            ("a", "x\t@/a\n\t@/b", "1 @/a | 2 @/b"),
            ("a", "referer,Request URL\n@/r,@/a\n@/r,bad", "2 @/a | 3 bad"),
            ("a", "url,note\n@/a,\"x\ny\"\n@/b,z\n@/c,z", "2 @/a | 4 @/b | 5 @/c"),
            ("a.csv", "@/a,1\n@/b,2", "1 @/a | 2 @/b"),
            ("a.csv", "url\n@/a;x=1\n@/b;x=2", "2 @/a;x=1 | 3 @/b;x=2"),
        ] {
            assert_eq!(urls(name, text).as_deref(), Ok(expected), "{text:?}");
        }
    }

    #[test]
    fn a_log_gives_what_was_asked_for_and_never_the_referrer() {
        for log in [
            &b"time,request,referer\n1,GET /a?b=1 HTTP/1.1,https://r/\n2,GET /c HTTP/2.0,https://r/"[..],
            b"1,GET /a?b=1 HTTP/1.1,https://r/\n2,GET /c HTTP/2.0,https://r/",
            b"Referrer;Page;Query String;City\nhttps://r/;/a;?b=1;K\xf6ln\nhttps://r/;/c;;Bonn",
            b"request,path,query\n7,/a,b=1\n8,/c,-",
            b"10.0.0.1, -, 03/20/26, W3SVC2, 200, GET, /a, b=1,\n10.0.0.1, -, 03/20/26, W3SVC2, 200, GET, /c, -,",
            b"#Software: IIS\n#Fields: date cs-uri-stem cs-uri-query cs(Referer)\n2026-01-01 /a b=1 https://r/\n\
              #Fields: cs(User-Agent) cs-uri-stem\n\"a b\" /c",
            b"#Version: 1.0\r\n#Fields: cs(Referer) cs-uri-stem cs-uri-query\r\nhttps://r/\t/a\tb=1\r\n-\t/c\t-\r\n",
            b"lb haproxy[1]: Proxy web started.\n\
              lb haproxy[1]: ::1:5 web a/b 0/0/1/2/3 200 5 {h|M\xfcller} {} \"GET /a?b#3D1 HTTP/1.1\"\n\
              lb haproxy[1]: Server a/b is UP.\n\
              lb haproxy[1]: ::1:5 web a/b 0/0/1/2/3 200 5 {h|https://r/} \"GET /c HTTP/1.1\"",
        ] {
            let urls = read(Path::new("log"), log, Some("https://h".into()))
                .and_then(|lines| lines.map(|line| Ok(line?.text)).collect::<Result<Vec<_>, _>>());
            let urls = urls.map(|urls| urls.join(" ")).map_err(|error| error.to_string());
            assert_eq!(urls.as_deref(), Ok("https://h/a?b=1 https://h/c"), "{}", log.escape_ascii());
        }
    }

    #[test]
    fn a_plain_list_keeps_its_commas_and_its_bad_lines() {
        for (name, text) in [
            ("a", "@/a,b"),
            ("a", "@/a,b\n@/c\n@/d;e"),
            ("a", "@/?u=a,@/b\n@/c\n@/d"),
            ("a", "@/a\tb\n@/c"),
            ("a", "https://\n/p\na.example\n://\n@/a b\n\"@/\""),
            ("a", "no URL\nnor this"),
            ("a.urls", "/a,1\n/b,2"),
        ] {
            let lines: Vec<_> =
                (1..).zip(text.lines()).map(|(n, line)| format!("{n} {line}")).collect();
            assert_eq!(urls(name, text), Ok(lines.join(" | ")));
        }
    }

    #[test]
    fn what_could_be_misread_is_refused_with_its_line() {
        for (name, text, expected) in [
            ("a", "@/a,1\n@/b,2", "a:1: every line has the same commas"),
            ("a", "@/a,1\n@/b,2\n2 rows", "a:1: every line has the same commas"),
            ("a", "from,to\n@/a,@/b", "a:1: several columns"),
            ("a.csv", "1,/a,@/r\n2,/b,@/r", "a.csv:1: several columns"),
            ("a", "n,Referer\n1,@/r\n2,@/r", "a:1: the only URLs in this table are referrers"),
            ("a", "query,url\ngreen tea,@/a", "a:2: the column of queries"),
            ("a", "#Fields: date cs(Referer)\n1 @/r", "a:1: this log has no `cs-uri-stem`"),
            ("a", "#Fields: date cs-uri\n1 @/a\n1 2 @/b", "a:3: this line has another number"),
            ("a", "2026-01-01 ::1 GET /a b=1 443 @/r", "a:1: this log does not say"),
            (
                "a",
                "at=info path=/a status=200\nat=info path=/b status=200",
                "a:1: these lines are words",
            ),
            ("a", "PK\x03\x04", "a:1: this is a spreadsheet"),
            ("a.csv", "a,b\n1,2", "a.csv:1: no column"),
            ("a", "url,n\n@/a,1\n@/b,c,2\n@/d,3", "a:3: this row has more cells"),
            ("a", "url,n\n@/a,1\n@/b,\"2\n@/c,3", "a:3: a double quote"),
            ("a", "n,path\n1,/a", "a:2: these are paths"),
            ("a", "1,a.example\n2,b.example", "a:1: these lines have no scheme"),
            ("a", "@/a 200\n@/b 404", "a:1: these lines hold more"),
        ] {
            let error = urls(name, text).unwrap_err();
            assert!(error.starts_with(expected), "{text:?}: {error}");
        }
    }
}
