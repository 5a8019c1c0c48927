//! A log in the W3C's extended format, as IIS and CloudFront write it.

use std::path::PathBuf;

use super::columns::{Columns, Header};
use super::list::Line;
use crate::support::error::Error;

/// Streams each request's path and query. A `#Fields:` line names the columns of the lines below it.
pub(super) fn targets(
    path: PathBuf,
    lines: impl Iterator<Item = Result<Line, Error>>,
) -> impl Iterator<Item = Result<Line, Error>> {
    let mut layout = None;
    let mut target_of = move |line: &Line| {
        if let Some(names) = line.w3c_fields() {
            let header = Header::of(names.split_whitespace());
            let target = header
                .targets()
                .next()
                .ok_or("this log has no `cs-uri-stem` or `cs-uri` column; let the server log it")?;
            layout =
                Some((Columns { target, query: header.query() }, names.split_whitespace().count()));
            return Ok(None);
        }
        // What stands above the first `#Fields:` is a title.
        let Some((columns, width)) = layout else { return Ok(None) };
        let cells = cells(&line.text);
        if cells.len() != width {
            return Err("this line has another number of columns than `#Fields:` names");
        }
        columns.target_in(|column| Some(cells[column].trim_matches('"')))
    };
    lines.filter_map(move |line| {
        let target = line.and_then(|line| match target_of(&line) {
            Ok(target) => Ok(target.map(|text| Line { text, ..line })),
            Err(cause) => Err(Error::at_line(&path, line.number, cause)),
        });
        target.transpose()
    })
}

/// Tabs part the cells, or else spaces. A cell with spaces is then in double quotes.
fn cells(line: &str) -> Vec<&str> {
    if line.trim().contains('\t') {
        return line.trim().split('\t').collect();
    }
    let (mut cells, mut rest) = (Vec::new(), line.trim());
    while !rest.is_empty() {
        let quoted = rest.strip_prefix('"').map(|inner| inner.find("\" ").map(|end| end + 2));
        let (cell, after) =
            rest.split_at(quoted.unwrap_or_else(|| rest.find(' ')).unwrap_or(rest.len()));
        cells.push(cell);
        rest = after.trim_start();
    }
    cells
}
