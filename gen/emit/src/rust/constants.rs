//! The constants that no literal can spell: words of more than 128 bits, and ROMs.

use std::sync::Arc;

use indexmap::IndexSet;
use num_bigint::BigUint;

use super::lines::Lines;
use super::types::Native;

const ENTRIES_ON_A_LINE: usize = 16;

#[derive(Default)]
pub struct Constants {
    wide: IndexSet<(BigUint, u32)>,
    roms: IndexSet<(Arc<[u64]>, Native)>,
}

impl Constants {
    pub fn wide(&mut self, value: &BigUint, words: u32) -> String {
        format!("WIDE_{}", self.wide.insert_full((value.clone(), words)).0)
    }

    pub fn rom(&mut self, table: &Arc<[u64]>, ty: Native) -> String {
        format!("ROM_{}", self.roms.insert_full((table.clone(), ty)).0)
    }

    /// The declarations. Only the witness may need one, so none counts as dead code.
    pub fn declarations(&self) -> Lines {
        let mut lines = Lines::at(0);
        let mut declare = |head: String, entries: Vec<String>| {
            ["#[allow(dead_code)]", "#[rustfmt::skip]", &format!("{head}([")]
                .into_iter()
                .for_each(|line| lines.push(line));
            entries.chunks(ENTRIES_ON_A_LINE).for_each(|entries| lines.push(format!("    {},", entries.join(", "))));
            lines.push("]);");
        };
        for (index, (value, words)) in self.wide.iter().enumerate() {
            let digits = value.iter_u64_digits().chain(std::iter::repeat(0)).take(*words as usize);
            declare(
                format!("const WIDE_{index}: store::Wide<{words}> = store::Wide"),
                digits.map(|digit| format!("{digit:#x}")).collect(),
            );
        }
        for (index, (table, ty)) in self.roms.iter().enumerate() {
            let entry = |&entry: &u64| if *ty == Native::Bool { (entry == 1).to_string() } else { entry.to_string() };
            declare(
                format!("static ROM_{index}: store::Cells<{ty}, {}> = store::Cells::of", table.len()),
                table.iter().map(entry).collect(),
            );
        }
        lines
    }
}
