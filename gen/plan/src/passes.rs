//! The passes, in order.

use twinwatch_lang::{Diagnostic, Spec, on_deep_stack};

use crate::analyse::analyse;
use crate::build::{Rearming, build};
use crate::normalise::normalise;
use crate::options::{Options, Target};
use crate::plan::Plan;
use crate::store_plan::StorePlan;

/// Decides what each property keeps. A property that no fixed monitor can hold is refused for every target alike.
pub fn store_plan(spec: &Spec, options: impl Into<Options>) -> Result<StorePlan, Vec<Diagnostic>> {
    let options = options.into();
    on_deep_stack(|| analyse(normalise(spec)?, options))
}

/// Lowers a spec to a circuit.
pub fn plan(spec: &Spec, options: impl Into<Options>) -> Result<Plan, Vec<Diagnostic>> {
    let stores = store_plan(spec, options)?;
    on_deep_stack(|| build(stores, Rearming::Never))
}

/// The monitor for a device, in which the section of any property may be reset at any time. Each property over runs
/// comes with an output that counts them.
pub fn plan_rearmable(spec: &Spec) -> Result<Plan, Vec<Diagnostic>> {
    let stores = store_plan(spec, Target::Device)?;
    on_deep_stack(|| build(stores, Rearming::AnyTime))
}

/// The monitor for a device, if all that a loss may do is to set flags: its parts may have missed different events.
pub(crate) fn plan_distributable(spec: &Spec) -> Result<Plan, Vec<Diagnostic>> {
    let mut stores = store_plan(spec, Target::Device)?;
    stores.properties.iter_mut().for_each(|property| _ = property.recovery.take_if(|recovery| !recovery.is_free()));
    on_deep_stack(|| build(stores, Rearming::Never))
}
