//! Windows. An element's stage is the one in which it gets its buckets and its changes; it answers some stages later.

use twinwatch_circuit::{Change, Lookup, Node, Op, Port, TableId, TableKind};
use twinwatch_hdl::Module;

use super::draft::{Draft, LATE, output, reset};
use crate::dataflow::{Delay, ElementId, Expr, Kind, Output, Pin};
use crate::forms::{FLIP_FLOPS, Store};
use crate::rams;

/// The stages of `tw_window` in which it takes the tag, and in which it has compared that.
const TAG_STAGE: i32 = 4;
const ANSWER_STAGE: i32 = 6;
/// It decodes its buckets in the clock in which they come, and a tag must reach all its RAMs.
const KEY_SETUP: Delay = 28;
const CHANGE_SETUP: Delay = 20;

pub struct Window {
    id: TableId,
    is_plain: bool,
    element: ElementId,
    found: Expr,
    full: Expr,
    found_at: Expr,
}

impl Window {
    pub fn declare(draft: &mut Draft, id: TableId) -> Option<Window> {
        let circuit = draft.circuit;
        let table = &circuit[id];
        let TableKind::Window { bucket_bits, length } = table.kind else { return None };
        let is_plain = draft.forms.choose(Store::Table(id), &[(false, 0), (true, FLIP_FLOPS + table.bits())]);
        let parameters = vec![
            ("TAG_BITS", table.key_width.into()),
            ("BUCKET_BITS", bucket_bits.into()),
            ("LENGTH", length),
            ("STEP_BITS", table.slot_width().into()),
        ];
        let module = if is_plain { Module::PlainWindow } else { Module::Window };
        let kind = Kind::Instance(module, parameters);
        let element = draft.element(&table.name, table.section, kind, Some(Store::Table(id)));
        if !is_plain {
            let reads_slot = |node: Node| {
                circuit[node].op == Op::Port(Port::Slot, 0) && circuit[circuit[node].args[0]].op == Op::Lookup(id)
            };
            let gives_steps = circuit.all_nodes().any(reads_slot);
            draft.flow.elements[element.0].block_rams = rams::window(bucket_bits, table.key_width, length, gives_steps);
        }
        draft.flow.elements[element.0].nodes = draft.lookups[id.0].iter().map(|lookup| lookup.node).collect();
        let mut answer = |port: &'static str, role: &str, width: u32, offset: i32, delay: Delay| {
            let (offset, delay) = if is_plain { (0, LATE) } else { (offset, delay) };
            let answer = Output { offset, ..output(element, port, delay) };
            let value = draft.output(format!("{}_{role}", table.name), width.into(), answer);
            draft.flow.read(value)
        };
        Some(Window {
            id,
            is_plain,
            element,
            found: answer("found", "holds", 1, ANSWER_STAGE, 26),
            full: answer("full", "crowded", 1, TAG_STAGE, 0),
            found_at: answer("found_at", "step", table.slot_width(), ANSWER_STAGE, LATE),
        })
    }

    pub fn answer(&self, draft: &mut Draft, node: Node, lookup: Lookup, port: Port) -> Expr {
        let answer = match port {
            Port::Slot => return self.found_at.clone(),
            Port::Found => draft.expr(lookup.enable).and(self.found.clone()),
            _ => draft.expr(lookup.enable).and(self.full.clone()),
        };
        if matches!(answer, Expr::Bits(_)) { answer } else { draft.logic(draft.name(node), answer) }
    }

    pub fn connect(&self, draft: &mut Draft) {
        let table = &draft.circuit[self.id];
        let lookup = draft.lookups[self.id.0][0];
        let [first, second] = lookup.buckets.expect("its key has buckets").map(|bucket| draft.expr(bucket));
        let changes = |change: Option<Change>| change.map_or(Expr::bit(false), |change| draft.at_event(change.enable));
        let pins = [
            Pin::clock(),
            Pin::new("first_bucket", first, 0, KEY_SETUP),
            Pin::new("second_bucket", second, 0, KEY_SETUP),
            Pin::new("step", changes(table.remove), 0, CHANGE_SETUP),
            Pin::new("insert", changes(table.insert), 0, 0),
            Pin::new("clear", reset(table.section).or(draft.at_event(table.clear)), 0, CHANGE_SETUP),
            Pin::new("tag", draft.expr(lookup.key), if self.is_plain { 0 } else { TAG_STAGE }, KEY_SETUP),
        ];
        draft.connect(self.element, pins);
    }
}
