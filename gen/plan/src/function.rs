//! A `fn` of the spec as a circuit of its own.

use twinwatch_circuit::{Circuit, Input};
use twinwatch_lang::{Diagnostic, Function, Spec};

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
