//! How to plan.

use twinwatch_circuit::GROWING;

/// Where a monitor runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// In an FPGA or a microcontroller. The inputs of the circuit are those of the spec.
    Device,
    /// On captures, with the stores of the device. After the spec's inputs comes a bit for each: whether it is known.
    BoundedHost,
    /// Likewise, with stores that grow.
    Host,
}

impl Target {
    /// Whether the monitor reads captures, in which values may be unknown.
    pub fn is_host(self) -> bool {
        self != Target::Device
    }

    /// The size of a store that has `fixed` entries on a device.
    pub(crate) fn sized(self, fixed: u64) -> u64 {
        if self == Target::Host { GROWING } else { fixed }
    }
}

/// Which stores a plan uses. All give the same verdicts, so that each can be tested against the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stores {
    /// The cheapest that holds the property.
    Cheapest,
    /// The general lowering, even where a cheaper one would do.
    Pools,
    /// On the host, constraints from the first run on, wherever there can be any; and chains for all short bounds on a stream.
    Constraints,
    /// On the host, archives that look their runs up by sieves from the first on, wherever there can be any.
    Sieves,
}

/// How to plan.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Where the monitor runs.
    pub target: Target,
    /// Which stores to use.
    pub stores: Stores,
}

impl From<Target> for Options {
    fn from(target: Target) -> Self {
        Self { target, stores: Stores::Cheapest }
    }
}
