//! RVHyper's traces: a line for each event, which lists the propositions that hold, as in `in_0,in_1;out_0`.

use std::collections::HashMap;
use std::io::BufRead;

use twinwatch_lang::{Input, Source, Type};

use crate::{Error, Event, Result};

pub fn read(mut text: impl BufRead, inputs: &[Input], emit: &mut impl FnMut(&mut Event)) -> Result<()> {
    let mut readers: HashMap<&[u8], Vec<usize>> = HashMap::new();
    for (index, input) in inputs.iter().enumerate() {
        match &input.source {
            Source::Named(names) if input.ty == Type::BOOL => {
                names.iter().for_each(|name| readers.entry(name.as_bytes()).or_default().push(index))
            }
            Source::FirstEvent => {}
            _ => {
                return Err(Error(format!(
                    "this format has only propositions, and `{}` is no plain `bool`",
                    input.name
                )));
            }
        }
    }
    let (mut event, mut line) = (Event::new(inputs), Vec::new());
    while text.read_until(b'\n', &mut line)? > 0 {
        (0..inputs.len()).for_each(|input| event.set_small(input, 0));
        let names = line.split(|byte| b",;".contains(byte)).map(<[u8]>::trim_ascii);
        names.filter_map(|name| readers.get(name)).flatten().for_each(|&input| event.set_small(input, 1));
        emit(&mut event);
        line.clear();
    }
    Ok(())
}
