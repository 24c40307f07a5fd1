//! The values of many events at once. A column is worked out when it is asked for, and costs nothing if it is the same
//! at every event, as known bits and flags nearly always are.

use twinwatch_circuit::MemoryId;

use crate::operator::narrow::{Narrow, Operation};
use crate::store::cells::Cells;

/// A chain of operators may be longer than the stack is deep. Past this depth, all operands are worked out first.
const DEEPEST: usize = 64;

/// The values of one word.
#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    /// Nobody has asked for it yet.
    Pending,
    Uniform(u64),
    /// Where its values start.
    Varied(usize),
}

/// Whether all of some values are the same. Comparing slices is the quickest way.
pub fn is_uniform(values: &[u64]) -> bool {
    values.len() < 2 || values[1..] == values[..values.len() - 1]
}

/// A memory that a batch does not write, so that it is read only if that is asked for.
pub struct Loan {
    pub memory: MemoryId,
    pub cells: Cells,
    /// The words of each port's result and address.
    pub reads: Vec<(usize, usize)>,
}

pub struct Columns {
    /// For each word of the machine.
    pub words: Vec<Column>,
    /// What gives each word, if that is a pure operator on single words.
    producers: Vec<Option<Operation>>,
    /// The words as they are before each batch.
    blank: Vec<Column>,
    pub loans: Vec<Loan>,
    cells: Vec<u64>,
    used: usize,
    /// How many columns are waiting for an operand.
    depth: usize,
    pub rows: usize,
}

impl Columns {
    pub fn new(blank: Vec<Column>, producers: Vec<Option<Operation>>) -> Columns {
        let words = blank.clone();
        Columns { words, producers, blank, loans: Vec::new(), cells: Vec::new(), used: 0, depth: 0, rows: 0 }
    }

    pub fn begin(&mut self, rows: usize) {
        self.words.copy_from_slice(&self.blank);
        (self.used, self.rows) = (0, rows);
    }

    /// Room for `count` columns side by side. Returns where it starts, the columns so far, and the room.
    pub fn room(&mut self, count: usize) -> (usize, &[u64], &mut [u64]) {
        let start = self.used;
        self.used += count * self.rows;
        self.cells.resize(self.cells.len().max(self.used), 0);
        let (earlier, room) = self.cells[..self.used].split_at_mut(start);
        (start, earlier, room)
    }

    #[inline]
    pub fn get(&self, column: Column, row: usize) -> u64 {
        match column {
            Column::Uniform(value) => value,
            Column::Varied(start) => self.cells[start + row],
            Column::Pending => unreachable!("a column is worked out before it is read"),
        }
    }

    pub fn values(&self, start: usize) -> &[u64] {
        &self.cells[start..start + self.rows]
    }

    #[inline]
    pub fn set(&mut self, cell: usize, value: u64) {
        self.cells[cell] = value;
    }

    /// Gives a word the values that start there.
    pub fn finish(&mut self, word: usize, start: usize) {
        let values = &self.cells[start..start + self.rows];
        self.words[word] = if is_uniform(values) { Column::Uniform(values[0]) } else { Column::Varied(start) };
    }

    /// Where the values of a word start, even if they are all the same.
    pub fn spelled(&mut self, word: usize) -> usize {
        match self.column(word) {
            Column::Varied(start) => start,
            column => {
                let value = self.get(column, 0);
                let (start, _, room) = self.room(1);
                room.fill(value);
                start
            }
        }
    }

    pub fn column(&mut self, word: usize) -> Column {
        match self.pending(word) {
            None if self.words[word] == Column::Pending => self.read_loan(word),
            None => {}
            Some(_) if self.depth >= DEEPEST => self.produce_operands_first(word),
            Some(operation) => {
                self.depth += 1;
                self.produce(word, operation);
                self.depth -= 1;
            }
        }
        self.words[word]
    }

    fn read_loan(&mut self, word: usize) {
        let address = |loan: &Loan| loan.reads.iter().find(|read| read.0 == word).map(|read| read.1);
        let found = self.loans.iter().enumerate().find_map(|(index, loan)| Some((index, address(loan)?)));
        let Some((loan, address)) = found else { return };
        let addresses = self.spelled(address);
        let cells = std::mem::take(&mut self.loans[loan].cells);
        let (start, earlier, room) = self.room(1);
        room.iter_mut().zip(&earlier[addresses..]).for_each(|(cell, &address)| *cell = cells.word(address as usize));
        self.loans[loan].cells = cells;
        self.finish(word, start);
    }

    /// What gives a word whose column has not been worked out yet.
    fn pending(&self, word: usize) -> Option<Operation> {
        if self.words[word] == Column::Pending { self.producers[word] } else { None }
    }

    fn produce(&mut self, word: usize, operation: Operation) {
        match self.shortcut(operation) {
            Some(column) => self.words[word] = column,
            None => self.compute(operation),
        }
    }

    #[cold]
    fn produce_operands_first(&mut self, word: usize) {
        let mut waiting = vec![word];
        while let Some(word) = waiting.pop() {
            let Some(operation) = self.pending(word) else { continue };
            match operation.operands().into_iter().find(|&operand| self.pending(operand).is_some()) {
                Some(operand) => waiting.extend([word, operand]),
                None => self.produce(word, operation),
            }
        }
    }

    /// The result of an operation, if a uniform operand settles it or leaves the other as it is.
    fn shortcut(&mut self, operation @ Operation { op, a, b, extra, mask, .. }: Operation) -> Option<Column> {
        let absorbing = Column::Uniform(if op == Narrow::And { 0 } else { mask });
        let first = self.column(a as usize);
        match (op, first) {
            (Narrow::Mux, Column::Uniform(condition)) => {
                return Some(self.column(if condition == 0 { extra } else { b } as usize));
            }
            (Narrow::Mux, _) => return None,
            (Narrow::And | Narrow::Or, _) if first == absorbing => return Some(first),
            _ => {}
        }
        match (op, first, self.column(b as usize)) {
            (_, Column::Uniform(a), Column::Uniform(b)) => Some(Column::Uniform(operation.apply(op, a, b))),
            (Narrow::And | Narrow::Or, _, second) if second == absorbing => Some(second),
            (Narrow::And, Column::Uniform(ones), other) | (Narrow::And, other, Column::Uniform(ones))
                if ones == mask =>
            {
                Some(other)
            }
            (Narrow::Or | Narrow::Xor | Narrow::Join, Column::Uniform(0), other)
            | (Narrow::Or | Narrow::Xor, other, Column::Uniform(0)) => Some(other),
            _ => None,
        }
    }

    fn compute(&mut self, operation @ Operation { op, result, a, b, extra, .. }: Operation) {
        let [a, b] = [a, b].map(|word| self.spelled(word as usize));
        let rows = self.rows;
        let otherwise = if op == Narrow::Mux { self.spelled(extra as usize) } else { a };
        let (start, earlier, room) = self.room(1);
        let cells = room.iter_mut().zip(&earlier[a..a + rows]).zip(&earlier[b..b + rows]);
        // Each operator gets a loop of its own, which the compiler can vectorise.
        macro_rules! each {
            ($($name:ident)*) => {
                match op {
                    $(Narrow::$name => cells.for_each(|((cell, &a), &b)| *cell = operation.apply(Narrow::$name, a, b)),)*
                    Narrow::Mux => cells.zip(&earlier[otherwise..otherwise + rows]).for_each(|(((cell, &a), &b), &c)| *cell = c ^ (a.wrapping_neg() & (b ^ c))),
                }
            };
        }
        each!(And Or Xor Not Add Sub Mul Div Rem ShiftRight Equal Less Slice Join SignExtend Popcount);
        self.finish(result as usize, start);
    }
}
