//! Lists of case numbers and of hashes, as short lines of text.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::mark::Hash;
use crate::suite::Number;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
/// In a digit of a gap: another digit follows.
const MORE: u32 = 32;
const NO_HASH: &str = "...";
const HASH_DIGITS: usize = 3;
/// These keep a line under 2,000 characters.
const NUMBERS_A_LINE: usize = 450;
const RANGES_A_LINE: usize = 100;

/// Ascending numbers. Each is written as its distance from the one before it on its line, five bits
/// to a base64 digit, the lowest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub(super) struct Numbers(pub Vec<Number>);

/// Ascending numbers, written as `0-99 200-299`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub(super) struct Ranges(Vec<RangeInclusive<u32>>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub(super) struct Hashes(pub Vec<Option<Hash>>);

impl Ranges {
    pub fn of(numbers: impl IntoIterator<Item = Number>) -> Self {
        let numbers = Vec::from_iter(numbers);
        let runs = numbers.chunk_by(|one, next| one.0 + 1 == next.0);
        Self(runs.map(|run| run[0].0..=run[run.len() - 1].0).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = Number> {
        self.0.iter().cloned().flatten().map(Number)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|range| range.clone().count()).sum()
    }
}

impl Hashes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<Numbers> for Vec<String> {
    fn from(Numbers(numbers): Numbers) -> Self {
        let line = |numbers: &[Number]| {
            let (mut line, mut last) = (String::new(), 0);
            for &Number(number) in numbers {
                let mut gap = number - std::mem::replace(&mut last, number);
                while gap >= MORE {
                    line.push(digit(gap % MORE + MORE));
                    gap /= MORE;
                }
                line.push(digit(gap));
            }
            line
        };
        numbers.chunks(NUMBERS_A_LINE).map(line).collect()
    }
}

impl TryFrom<Vec<String>> for Numbers {
    type Error = &'static str;

    fn try_from(lines: Vec<String>) -> Result<Self, Self::Error> {
        let mut numbers = Vec::new();
        for line in lines {
            let (mut number, mut weight) = (0, 1);
            for byte in line.bytes() {
                let value = value_of(byte)?;
                number += value % MORE * weight;
                weight = if value < MORE { 1 } else { weight * MORE };
                if number.max(weight) > Number::END {
                    return Err(DAMAGED);
                }
                numbers.extend((value < MORE).then_some(Number(number)));
            }
        }
        numbers.is_sorted_by(|one, next| one < next).then_some(Self(numbers)).ok_or(DAMAGED)
    }
}

impl From<Ranges> for Vec<String> {
    fn from(Ranges(ranges): Ranges) -> Self {
        let text = |range: &RangeInclusive<u32>| format!("{}-{}", range.start(), range.end());
        let line = |ranges: &[_]| Vec::from_iter(ranges.iter().map(text)).join(" ");
        ranges.chunks(RANGES_A_LINE).map(line).collect()
    }
}

impl TryFrom<Vec<String>> for Ranges {
    type Error = &'static str;

    fn try_from(lines: Vec<String>) -> Result<Self, Self::Error> {
        let range = |text: &str| {
            let (first, last) = text.split_once('-')?;
            let range = first.parse().ok()?..=last.parse().ok()?;
            (!range.is_empty() && *range.end() < Number::END).then_some(range)
        };
        let ranges = lines.iter().flat_map(|line| line.split(' ')).map(range);
        let ranges = ranges.collect::<Option<Vec<_>>>().ok_or(DAMAGED)?;
        let is_ascending = ranges.is_sorted_by(|one, next| one.end() < next.start());
        is_ascending.then_some(Self(ranges)).ok_or(DAMAGED)
    }
}

impl From<Hashes> for Vec<String> {
    fn from(Hashes(hashes): Hashes) -> Self {
        let text = |hash: &Option<Hash>| hash.map_or(NO_HASH.into(), String::from);
        hashes.chunks(NUMBERS_A_LINE).map(|line| line.iter().map(text).collect()).collect()
    }
}

impl TryFrom<Vec<String>> for Hashes {
    type Error = &'static str;

    fn try_from(lines: Vec<String>) -> Result<Self, Self::Error> {
        let hash = |digits: &[u8]| (digits != NO_HASH.as_bytes()).then(|| read_hash(digits));
        let all = lines.iter().flat_map(|line| line.as_bytes().chunks(HASH_DIGITS));
        all.map(|digits| hash(digits).transpose()).collect::<Result<_, _>>().map(Self)
    }
}

impl From<Hash> for String {
    fn from(Hash(bits): Hash) -> Self {
        [12, 6, 0].map(|shift| digit(bits >> shift & 63)).into_iter().collect()
    }
}

impl TryFrom<String> for Hash {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        read_hash(text.as_bytes())
    }
}

const DAMAGED: &str = "the record is damaged here; restore the file, or remove this record";

fn read_hash(digits: &[u8]) -> Result<Hash, &'static str> {
    let digits = <[u8; HASH_DIGITS]>::try_from(digits).map_err(|_| DAMAGED)?;
    digits.into_iter().try_fold(0, |bits, byte| Ok(bits << 6 | value_of(byte)?)).map(Hash)
}

fn digit(value: u32) -> char {
    DIGITS[value as usize].into()
}

fn value_of(digit: u8) -> Result<u32, &'static str> {
    Ok(u32::from(match digit {
        b'A'..=b'Z' => digit - b'A',
        b'a'..=b'z' => digit - b'a' + 26,
        b'0'..=b'9' => digit - b'0' + 52,
        b'-' => 62,
        b'_' => 63,
        _ => return Err(DAMAGED),
    }))
}
