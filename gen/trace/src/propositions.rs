//! RVHyper's traces: a line for each event, which lists the propositions that hold, as in `in_0,in_1;out_0`.

use rustc_hash::FxHashMap;
use twinwatch_lang::{Input, Source, Type};

use crate::batch::ROWS;
use crate::open::{Bytes, read_line};
use crate::sampler::Outlet;
use crate::{Result, Signal};

/// The inputs that read each proposition, and those that mark a trace's first event. Each input is one column.
pub struct Readers {
    of_name: FxHashMap<Box<[u8]>, Vec<usize>>,
    marks: Vec<usize>,
}

fn names(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| byte == b',' || byte == b';').map(<[u8]>::trim_ascii).filter(|name| !name.is_empty())
}

impl Readers {
    pub fn new(inputs: &[Input]) -> Result<Readers> {
        let mut readers = Readers { of_name: FxHashMap::default(), marks: Vec::new() };
        for (index, input) in inputs.iter().enumerate() {
            match &input.source {
                Source::Named(names) if input.ty == Type::BOOL => {
                    names.iter().for_each(|name| readers.of_name.entry(name.as_bytes().into()).or_default().push(index))
                }
                Source::FirstEvent => readers.marks.push(index),
                _ => {
                    return Err(
                        format!("this format has only propositions, and `{}` is no plain `bool`", input.name).into()
                    );
                }
            }
        }
        Ok(readers)
    }

    pub fn read(&self, mut text: Bytes, outlet: &mut Outlet) -> Result<()> {
        let (mut line, mut marks) = (Vec::new(), &self.marks[..]);
        while read_line(&mut text, &mut line)? {
            let (row, set) = (outlet.batch.rows, names(&line).filter_map(|name| self.of_name.get(name)).flatten());
            set.chain(std::mem::take(&mut marks)).for_each(|&input| outlet.batch.cells()[input * ROWS + row] = 1);
            outlet.batch.rows += 1;

            if outlet.batch.rows == ROWS || outlet.is_live {
                outlet.flush()?;
            }
        }
        Ok(())
    }
}

pub fn signals(mut text: Bytes) -> Result<Vec<Signal>> {
    let (mut line, mut all) = (Vec::new(), std::collections::BTreeSet::new());
    while read_line(&mut text, &mut line)? {
        all.extend(names(&line).map(|name| String::from_utf8_lossy(name).into_owned()));
    }
    Ok(all.into_iter().zip(0..).map(|(path, net)| Signal { path, net, width: Some(1), is_signed: false }).collect())
}
