//! The number in a cell.

use num_bigint::BigInt;
use twinwatch_lang::{MAX_WIDTH, Type};

/// No value of an input needs more characters than this, even in binary.
const LONGEST_CELL: usize = 4096;

/// The base of the numbers in a column that do not say theirs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Radix(pub(crate) u32);

impl std::str::FromStr for Radix {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase().as_str() {
            "2" | "bin" | "binary" => Ok(Radix(2)),
            "8" | "oct" | "octal" => Ok(Radix(8)),
            "10" | "dec" | "decimal" | "signed" | "unsigned" | "signed decimal" | "unsigned decimal" => Ok(Radix(10)),
            "16" | "hex" | "hexadecimal" => Ok(Radix(16)),
            _ => Err("expected `bin`, `oct`, `dec` or `hex`"),
        }
    }
}

impl Radix {
    /// That of a column of characters or of real numbers.
    const NONE: Radix = Radix(0);

    /// What an analyser's word for it means.
    pub(crate) fn stated(word: &str) -> Option<Radix> {
        let word = word.trim().to_lowercase();
        let is_decimal = word.starts_with("signed decimal") || word.starts_with("unsigned decimal");
        (!word.is_empty()).then(|| if is_decimal { Radix(10) } else { word.parse().unwrap_or(Radix::NONE) })
    }
}

/// A number such as `1.500e+01` without its exponent, if it has a digit for each of its places.
fn spelled_out(text: &str) -> Option<String> {
    let (mantissa, exponent) = text.split_once("e+")?;
    let (whole, fraction) = mantissa.split_once(['.', ','])?;
    let (moved, rest) = fraction.split_at_checked(exponent.parse().ok().filter(|&exponent| exponent < 15)?)?;
    Some(format!("{whole}{moved}.{rest}{}", if rest.len() == 3 || rest.is_empty() { "0" } else { "" }))
}

/// A cell without the spaces around it, and the quotes that such spaces hide from the reader.
pub fn bare(cell: &[u8]) -> &[u8] {
    let cell = cell.trim_ascii();
    cell.strip_prefix(b"\"").and_then(|cell| cell.strip_suffix(b"\"")).map_or(cell, <[u8]>::trim_ascii)
}

/// The digits of a number that says its own radix, as in `0x1f` or `8'h1f`, and that radix.
fn prefixed(text: &str, column: Option<Radix>) -> Option<(&str, u32)> {
    let (letter, digits) = match text.split_once('\'') {
        Some((size, rest)) if size.bytes().all(|digit| digit.is_ascii_digit()) => {
            rest.trim_start_matches('s').split_at_checked(1)?
        }
        // In hexadecimal `0b1` is a number by itself, and in binary `0x1` has an unknown bit.
        _ => text.strip_prefix('0')?.split_at_checked(1).filter(|(letter, _)| {
            if *letter == "x" {
                !matches!(column, Some(Radix(2 | 8)))
            } else {
                column != Some(Radix(16)) && ["b", "o"].contains(letter)
            }
        })?,
    };
    [("x", 16), ("h", 16), ("b", 2), ("o", 8), ("d", 10)]
        .into_iter()
        .find(|(own, _)| *own == letter && !digits.is_empty())
        .map(|(_, radix)| (digits, radix))
}

/// The value of a cell that is a natural number of one word, in no doubt and no special form.
pub fn small(cell: &[u8], ty: Type, column: Option<Radix>) -> Option<u64> {
    let (digits, radix) = match (cell, column) {
        (_, Some(Radix::NONE)) | ([b'0', b'x', ..], Some(Radix(2 | 8))) => return None,
        ([b'0', b'x', digits @ ..], _) => (digits, 16),
        ([b'0', _, ..], None) => return None,
        _ => (cell, column.map_or(10, |radix| radix.0)),
    };
    let value = u64::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()?;
    (value.unbounded_shr(ty.width - u32::from(ty.signed)) == 0).then_some(value)
}

/// The value of a cell of the input `name`, unless it is unknown. In a radix other than ten, a signed value may be
/// given as its bits.
pub fn number(cell: &[u8], ty: Type, column: Option<Radix>, name: &str) -> Result<Option<BigInt>, String> {
    if cell.len() > LONGEST_CELL {
        return Err(format!("this cell has more than {LONGEST_CELL} characters"));
    }
    let shown = String::from_utf8_lossy(cell);
    let (text, shown) = (shown.to_lowercase().replace('_', ""), shown.escape_debug());
    let text = spelled_out(&text).unwrap_or(text);
    let (negative, magnitude) =
        text.strip_prefix('-').map_or((false, text.strip_prefix('+').unwrap_or(&text)), |rest| (true, rest));
    let settle = format!("help: say which with `--radix {name}=hex`, `=dec`, `=oct` or `=bin`");
    let (digits, radix) = match (magnitude, prefixed(magnitude, column), column) {
        ("" | "nan" | "<na>" | "null" | "#n/a", ..) if magnitude == text => return Ok(None),
        (.., Some(Radix::NONE)) => {
            return Err(format!(
                "the file shows this column as characters or real numbers\n  help: export it in hexadecimal, or use `--text {name}=TEXT:NUMBER,...`"
            ));
        }
        _ if magnitude.contains("e+") => {
            return Err(format!(
                "`{shown}` may have been rounded\n  help: save the column as whole numbers, or as text"
            ));
        }
        ("true" | "false", ..) => (if magnitude == "true" { "1" } else { "0" }, 10),
        (_, Some(own), _) => own,
        (_, _, Some(Radix(16))) => (magnitude.trim_end_matches('h'), 16),
        (_, _, Some(Radix(radix @ (2 | 8)))) => (magnitude.trim_end_matches(if radix == 2 { 'b' } else { 'o' }), radix),
        // A spreadsheet writes `12.0` for 12 where a column has gaps. `12.000` may be twelve thousand.
        _ => match magnitude
            .split_once(['.', ','])
            .filter(|(whole, rest)| format!("{whole}{rest}").parse::<f64>().is_ok())
        {
            Some((whole, zeros))
                if zeros.bytes().all(|digit| digit == b'0')
                    && (zeros.len() != 3 || whole == "0" || column.is_some()) =>
            {
                (whole, 10)
            }
            Some((_, "000")) => {
                return Err(format!(
                    "`{shown}` may have a thousands separator\n  help: if it is a decimal point, say `--radix {name}=dec`"
                ));
            }
            Some(_) => {
                return Err(format!(
                    "`{shown}` is not a whole number\n  help: scale the column to whole numbers; if it is the time, use `--time` and a `time(...)` input"
                ));
            }
            None => (magnitude, 10),
        },
    };
    let (is_unknown, is_settled) =
        (|digit: char| "xzu?".contains(digit), column.is_some() || digits.len() < magnitude.len());
    if digits.contains(is_unknown)
        && digits.chars().all(|digit| is_unknown(digit) || digit.is_digit(if radix == 10 { 2 } else { radix }))
    {
        return Ok(None);
    }
    let is_hex = !digits.is_empty() && digits.chars().all(|digit| digit.is_ascii_hexdigit());
    let is_padded = digits.starts_with('0') && digits.trim_start_matches('0').len() > 1;
    let value = match BigInt::parse_bytes(digits.as_bytes(), radix).filter(|_| !digits.starts_with(['-', '+'])) {
        Some(value) if is_settled || !is_padded => {
            if negative {
                -value
            } else {
                value
            }
        }
        _ if is_hex && !is_settled => return Err(format!("`{shown}` does not say what its radix is\n  {settle}")),
        _ => {
            return Err(format!(
                "`{shown}` is not a number\n  help: give each text its number with `--text {name}=TEXT:NUMBER,...`, or leave rows out with `--where`"
            ));
        }
    };
    let size = magnitude
        .split_once("'s")
        .and_then(|(size, _)| size.parse().ok())
        .filter(|&size| (1..=MAX_WIDTH).contains(&size) && ty.signed && value.bits() <= size.into());
    let value = size.map_or(value.clone(), |width| Type { width, signed: true }.wrap(&value));
    let is_bit_pattern = size.is_none() && radix != 10 && !negative && value.bits() <= ty.width.into();
    if is_bit_pattern || ty.range().low <= value && value <= ty.range().high {
        return Ok(Some(value));
    }
    let may_be_bits = !is_settled && digits.len() <= ty.width as usize && digits.chars().all(|digit| digit.is_digit(2));
    Err(format!(
        "{shown} does not fit the input's type `{ty}`\n  help: {}",
        if may_be_bits {
            format!("if it is binary, say `--radix {name}=bin`")
        } else {
            format!("declare `{name}` with a type that holds it")
        }
    ))
}
