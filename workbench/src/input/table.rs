//! The column of URLs in a CSV or TSV file.

use std::io::{self, Read};
use std::path::PathBuf;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::columns::{Columns, Header};
use super::form::Form;
use super::list::{LONGEST_LINE, Line};
use crate::support::error::Error;

const DELIMITERS: [u8; 3] = [b';', b',', b'\t'];

/// Where the URLs stand.
#[derive(Debug)]
pub(super) struct Layout {
    delimiter: u8,
    width: usize,
    columns: Columns,
    /// The rows above the data: titles and the header.
    skipped: usize,
    has_header: bool,
    has_several_rows: bool,
    /// Whether every row is as wide as the others.
    is_regular: bool,
    is_quoted: bool,
    /// Why the column may be the wrong one.
    doubt: Option<&'static str>,
}

impl Layout {
    /// How to read a file that begins with `sample`, if it is a table.
    pub fn of(sample: &[Line], is_named_so: bool) -> Result<Option<Self>, &'static str> {
        let text: String =
            sample.iter().flat_map(|line| [line.text.trim_matches(' '), "\n"]).collect();
        let layouts = DELIMITERS.iter().filter_map(|&delimiter| Self::with(delimiter, &text));
        let best = layouts.max_by_key(|layout| (layout.has_header, layout.width));
        let Some(layout) = best else {
            return if is_named_so {
                Err("no column holds URLs; if one does, give it the header `url`")
            } else {
                Ok(None)
            };
        };
        let is_wide = layout.width > 1 && layout.has_several_rows;
        let is_table = is_named_so
            || layout.is_quoted
            || layout.columns.target > 0
            || layout.has_header && layout.width > 1
            || is_wide && layout.delimiter == b'\t';
        match (is_table, layout.doubt, is_wide && layout.is_regular) {
            (true, None, _) => Ok(Some(layout)),
            (true, Some(doubt), _) => Err(doubt),
            (false, _, true) => Err(
                "every line has the same commas or semicolons; if they part columns, add a header or name the file *.csv",
            ),
            (false, _, false) => Ok(None),
        }
    }

    fn with(delimiter: u8, text: &str) -> Option<Self> {
        let rows: Vec<_> = reader(delimiter, text.as_bytes()).into_records().flatten().collect();
        let is_address = |cell: &str| Form::of(cell) <= Form::NoScheme;
        let skipped = rows.iter().position(|row| row.iter().any(is_address))?;
        let (above, data) = rows.split_at(skipped);
        // A total or a remark below the table says nothing of its columns.
        let addressed = data.iter().filter(|row| row.iter().any(is_address));
        let mut widths: Vec<_> = addressed.map(StringRecord::len).collect();
        widths.sort_unstable();
        let width = widths[(widths.len() - 1) / 2];
        // With the wrong delimiter, a row of data has no cell that is an address.
        let is_header = |row: &&StringRecord| row.len() == width && !row.as_slice().contains("://");
        let header = above.last().filter(is_header);

        let form_of = |column| Form::of_most(data.iter().map(|row| row.get(column).unwrap_or("")));
        let names = header.map(Header::of).unwrap_or_default();
        let mut columns: Vec<_> = (0..width).map(|column| (form_of(column), column)).collect();
        columns.retain(|(form, _)| *form <= Form::NoScheme);
        let has_other_urls = columns.iter().any(|(_, column)| names.is_of_other_urls(*column));
        columns.retain(|(_, column)| !names.is_of_other_urls(*column));
        columns.sort_unstable_by_key(|&(form, column)| (form != Form::RequestLine, form, column));
        // A column named `request` may as well hold a number.
        let holds_addresses = |column: &usize| columns.iter().any(|(_, other)| other == column);
        let named = names.targets().find(holds_addresses).or(names.targets().next());
        let target = named.or(columns.first().map(|(_, column)| *column));
        let doubt = match columns[..] {
            _ if named.is_some() => None,
            [] | [(Form::NoScheme, _), ..] if has_other_urls => Some(ONLY_OTHERS),
            [(Form::RequestLine, _), ..] => None,
            [(first, _), (second, _), ..] if first == second || second == Form::Path => {
                Some(SEVERAL)
            }
            _ => None,
        };
        let target = target.or(doubt.and(Some(0)))?;
        let follows = |&next: &usize| {
            header.is_none()
                && form_of(target) == Form::Path
                && data.iter().any(|row| row.get(next).is_some_and(is_query))
        };
        Some(Self {
            delimiter,
            width,
            columns: Columns { target, query: names.query().or(Some(target + 1).filter(follows)) },
            skipped,
            has_header: header.is_some(),
            has_several_rows: widths.len() > 1,
            is_regular: widths.first() == widths.last(),
            is_quoted: 2 * text.lines().filter(|line| line.starts_with('"')).count() > data.len(),
            doubt,
        })
    }

    /// Streams the cells of the column that are not empty.
    pub fn cells(
        self,
        path: PathBuf,
        lines: impl Iterator<Item = Result<Line, Error>>,
    ) -> impl Iterator<Item = Result<Line, Error>> {
        let feeder = Feeder {
            lines,
            rest: io::Cursor::default(),
            number: 0,
            row: None,
            is_lossy: false,
            fault: None,
        };
        let mut rows = Rows { reader: reader(self.delimiter, feeder), path: path.clone() };
        std::iter::from_fn(move || rows.next()).skip(self.skipped).filter_map(move |row| {
            let cell = row.and_then(|(number, is_lossy, row)| {
                let text = self.columns.target_in(|column| row.get(column));
                let text =
                    text.map_err(|cause| Error::at_line(&path, number, cause))?.unwrap_or_default();
                if row.iter().skip(self.width).any(|cell| !cell.is_empty()) {
                    let cause =
                        "this row has more cells than the others; put its URL in double quotes";
                    Err(Error::at_line(&path, number, cause))
                } else if text.contains('\n') {
                    Err(Error::at_line(&path, number, UNCLOSED))
                } else {
                    Ok(Line { number, text, is_lossy })
                }
            });
            cell.map(|cell| Some(cell).filter(|cell| !cell.text.is_empty())).transpose()
        })
    }
}

const SEVERAL: &str = "several columns hold URLs or paths; give one the header `url`";
const ONLY_OTHERS: &str = "the only URLs in this table are referrers or the like; if a column holds those that were asked for, give it the header `url`";
const UNCLOSED: &str = "a double quote in this row is not closed";

fn reader<R: Read>(delimiter: u8, source: R) -> csv::Reader<R> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(source)
}

/// In a table with no header, the column after the path is its query if it looks like one.
fn is_query(cell: &str) -> bool {
    cell.split_once('=').is_some_and(|(name, _)| !name.is_empty() && !name.contains('/'))
        && !cell.contains(' ')
}

struct Rows<I> {
    reader: csv::Reader<Feeder<I>>,
    path: PathBuf,
}

impl<I: Iterator<Item = Result<Line, Error>>> Rows<I> {
    /// A row, with the number of its first line, and whether any of its lines is lossy.
    fn next(&mut self) -> Option<Result<(usize, bool, StringRecord), Error>> {
        let mut row = StringRecord::new();
        let outcome = self.reader.read_record(&mut row);
        let feeder = self.reader.get_mut();
        let number = feeder.row.take().map_or(feeder.number, |(first_line, _)| first_line);
        match (feeder.fault.take(), outcome) {
            (Some(fault), _) => Some(Err(fault)),
            (None, Err(error)) => Some(Err(Error::at_line(&self.path, number, error))),
            (None, Ok(is_row)) => {
                is_row.then_some(Ok((number, std::mem::take(&mut feeder.is_lossy), row)))
            }
        }
    }
}

/// Hands over one line at a time, so that a table is read as any list is, and a row has its number.
struct Feeder<I> {
    lines: I,
    rest: io::Cursor<String>,
    number: usize,
    /// The first line of the row being read, and its bytes so far.
    row: Option<(usize, usize)>,
    is_lossy: bool,
    fault: Option<Error>,
}

impl<I: Iterator<Item = Result<Line, Error>>> Read for Feeder<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.rest.position() == self.rest.get_ref().len() as u64 {
            let line = match self.lines.next().transpose() {
                Ok(Some(line)) => line,
                // A row is still open only inside quotes, since each line ends in a line feed.
                Ok(None) if self.row.is_some() => return Err(io::Error::other(UNCLOSED)),
                Ok(None) => return Ok(0),
                Err(fault) => {
                    self.fault = Some(fault);
                    return Ok(0);
                }
            };
            let (_, bytes) = self.row.get_or_insert((line.number, 0));
            if *bytes > LONGEST_LINE {
                return Err(io::Error::other(UNCLOSED));
            }
            *bytes += line.text.len();
            self.number = line.number;
            self.is_lossy |= line.is_lossy;
            self.rest = io::Cursor::new(format!("{}\n", line.text.trim_matches(' ')));
        }
        self.rest.read(buffer)
    }
}
