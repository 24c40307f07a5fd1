//! Whole specs of each family.

use super::arithmetic::{number, wide_inputs};
use super::data::{automaton, data_formula};
use super::draw::Draw;
use super::family::Family;
use super::indexed::indexed_property;
use super::lanes::over_lanes;
use super::models::with_model;
use super::nested::nested_property;
use super::runs::over_runs;
use super::stores::{over_durations, past_formula, with_keyed_register, with_queue};
use super::temporal::{clauses, prelude, stream_formula};

/// A spec with `count` properties of one family.
pub fn spec(draw: &mut Draw, family: Family, count: usize) -> String {
    let mut text = if family == Family::Arithmetic { wide_inputs(draw) } else { prelude(draw) };
    if matches!(family, Family::Lanes | Family::Nested) {
        text += &format!("lanes nodes[{}] {{ up: bool, x: u2, y: u9 }}\n", draw.random.u8(2..=3));
    }
    (0..count).for_each(|index| text += &property(draw, family, index));
    text
}

pub fn property(draw: &mut Draw, family: Family, index: usize) -> String {
    match family {
        Family::Arithmetic => {
            let a = number(draw, 3);
            let b = number(draw, 2);
            let test = draw.pick(&["a.E == b.E", "a.E <= b.E", "a.E - b.E != 1"]).replace('E', &format!("e{index}"));
            let choice = draw.pick(&["<", "==", ">="]);
            format!(
                "let e{index} = if {b} {choice} x0 then {a} else {b};\nproperty t{index} with capacity 2: forall a, b in all: {test};\n"
            )
        }
        Family::Pairs | Family::Runs => over_runs(draw, family, index),
        Family::Model => with_model(draw, index),
        Family::Queues => with_queue(draw, index),
        Family::KeyedRegisters => with_keyed_register(draw, index),
        Family::Durations => over_durations(draw, index),
        _ => {
            let clauses = draw.sometimes(4, &[" when r", " when k != 0"]) + &clauses(draw);
            let sized = format!("t{index}{clauses} with capacity {}", draw.random.u64(1..=draw.capacity));
            match family {
                Family::Stream => format!("property t{index}{clauses}: {};\n", stream_formula(draw)),
                Family::Lanes => format!("property t{index}{clauses}: initially {};\n", over_lanes(draw, &[], 4)),
                Family::Data => format!("property {sized}: {};\n", data_formula(draw)),
                Family::DataPast => format!("property {sized}: {};\n", past_formula(draw)),
                Family::Indexed => indexed_property(draw, &sized, index),
                Family::Nested => nested_property(draw, &sized, index),
                _ => format!("automaton {sized} {{\n{}}}\n", automaton(draw)),
            }
        }
    }
}
