//! Vectors that are declared in pieces.

use super::Signal;
use super::names::split_bits;
use crate::Result;

/// A signal that is some bits of a vector.
pub struct Piece<'a> {
    pub vector: &'a str,
    pub low: u32,
    pub width: u32,
    pub signal: &'a Signal,
}

impl Piece<'_> {
    pub fn of(signal: &Signal) -> Option<Piece<'_>> {
        let (vector, bits) = split_bits(&signal.path, true);
        let [high, low] = bits?;
        let width = high.checked_sub(low)?.saturating_add(1);
        signal.width.is_none_or(|own| own == width).then_some(Piece { vector, low, width, signal })
    }

    pub fn end(&self) -> u32 {
        self.low.saturating_add(self.width)
    }
}

/// What the pieces of one vector amount to: those that have all its bits, or else all together.
pub fn assembled<'a>(mut pieces: Vec<Piece<'a>>) -> Result<Vec<Vec<&'a Signal>>> {
    pieces.sort_by_key(|piece| (piece.low, piece.signal.net));
    pieces.dedup_by_key(|piece| (piece.low, piece.signal.net));
    let bits = (pieces[0].low, pieces.iter().map(Piece::end).max());
    let wholes: Vec<Vec<&Signal>> =
        pieces.iter().filter(|piece| (piece.low, Some(piece.end())) == bits).map(|piece| vec![piece.signal]).collect();
    match pieces.windows(2).find(|pair| pair[0].end() != pair[1].low) {
        _ if !wholes.is_empty() => Ok(wholes),
        Some(pair) => Err(format!(
            "`{}` and `{}` do not fit together\n  help: name the pieces with `--join`",
            pair[0].signal.path, pair[1].signal.path
        )
        .into()),
        None => Ok(vec![pieces.iter().map(|piece| piece.signal).collect()]),
    }
}
