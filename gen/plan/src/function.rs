//! Parts of a spec as circuits of their own: a `fn`, and its signals.

use twinwatch_circuit::{Circuit, Input, Role};
use twinwatch_lang::{Diagnostic, Function, SignalId, Spec};

use crate::Target;
use crate::lower::{Lowering, Value};

/// A circuit whose inputs are the parameters of a function, and whose one output is its result.
pub fn function(spec: &Spec, function: &Function) -> Result<Circuit, Vec<Diagnostic>> {
    let mut lowering = Lowering::new(spec, Target::Device.into());
    let (mut frame, mut inputs) = (lowering.frame(), Vec::new());
    for &(parameter, ty) in &function.parameters {
        let (_, bits) = lowering.b.register("parameter", ty.width, 0u32, &[]);
        frame.set(
            lowering.spec.terms.variable(parameter, ty.range()),
            Value { signed: ty.signed, ..lowering.certain(bits) },
        );
        inputs
            .push((bits, Input { name: spec.variables[parameter.0].name.clone(), width: ty.width, signed: ty.signed }));
    }
    let result = lowering.lower(&mut frame, function.body);
    let result = lowering.fit(result, function.result.width);
    if lowering.errors.is_empty() {
        Ok(lowering.b.excerpt(&inputs, &[(function.name.clone(), result)]))
    } else {
        Err(lowering.errors)
    }
}

/// A circuit for the host whose outputs are the values of `signals` at the last event. Each has one bit more than its
/// type, which is set if it is unknown.
pub fn signals(spec: &Spec, signals: &[SignalId]) -> Circuit {
    let mut lowering = Lowering::new(spec, Target::Host.into());
    for &signal in signals {
        let (value, declared) = (lowering.signal(signal), &spec.signals[signal.0]);
        let value = lowering.convert(value, declared.ty);
        let (word, always) = (lowering.packed(value), lowering.b.bit(true));
        let (register, _) = lowering.b.register(&declared.name, lowering.b.width(word), 0u32, &[]);
        lowering.b.drive(register, always, word);
        lowering.b.output(register, Role::Detail { comment: String::new(), signed: false });
    }
    lowering.drive_registers();
    lowering.b.finish()
}
