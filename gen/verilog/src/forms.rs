//! The forms that a store can take in hardware. The fastest need their addresses clocks ahead, which not every loop
//! allows; each store then falls back a step at a time, and at last to flip-flops that answer at once.

use rustc_hash::FxHashMap;
use twinwatch_circuit::{Node, PoolId, RegisterId, TableId};

/// A piece of state in hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Store {
    /// A register.
    Register(RegisterId),
    /// A read port of a memory, which has a RAM of its own.
    Read(Node),
    /// A table.
    Table(TableId),
    /// A pool's allocator.
    Pool(PoolId),
}

/// How many steps each store has fallen back.
#[derive(Clone, Debug, Default)]
pub struct Forms {
    /// Every store is plain, and no operator is split.
    pub is_plain: bool,
    steps: FxHashMap<Store, usize>,
    /// What the next step would cost, for each store that has one. Lowering fills this in.
    prices: FxHashMap<Store, u64>,
}

/// A form, and what it costs to fall back to it.
pub type Offer<Form> = (Form, u64);

/// A fall that only lengthens a path costs less than this, and one to flip-flops costs this and their number.
pub const FLIP_FLOPS: u64 = 10;

impl Forms {
    pub fn plain() -> Forms {
        Forms { is_plain: true, ..Forms::default() }
    }

    /// The present form of a store, of those that it offers from the fastest on.
    pub fn choose<Form: Copy>(&mut self, store: Store, offers: &[Offer<Form>]) -> Form {
        let step = if self.is_plain { offers.len() - 1 } else { self.steps.get(&store).copied().unwrap_or(0) };
        match offers.get(step + 1) {
            Some(&(_, price)) => self.prices.insert(store, price),
            None => self.prices.remove(&store),
        };
        offers[step].0
    }

    /// Lets the one of these stores fall back for which that costs least, unless none can.
    pub fn fall_back(&mut self, stores: impl IntoIterator<Item = Store>) -> Option<Store> {
        let (_, store) = stores.into_iter().filter_map(|store| Some((*self.prices.get(&store)?, store))).min()?;
        *self.steps.entry(store).or_default() += 1;
        // Whether it has a further step is not known until it is lowered again.
        self.prices.remove(&store);
        Some(store)
    }

    /// These forms, with one store a step faster.
    pub fn with_step_undone(&self, store: Store) -> Forms {
        let mut forms = self.clone();
        forms.steps.entry(store).and_modify(|steps| *steps = steps.saturating_sub(1));
        forms
    }
}
