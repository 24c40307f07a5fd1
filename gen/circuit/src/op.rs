//! The operators, and what the pure ones compute.

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive, Zero};

use crate::id::{AxisId, ExternId, MemoryId, PoolId, RegisterId, TableId};
use crate::width::ones;

/// An operator. Words are unsigned and results wrap; operands are as wide as the result unless it says otherwise.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A constant.
    Const(BigUint),
    /// The input with this index.
    Input(usize),
    /// `!a`.
    Not,
    /// `a & b`.
    And,
    /// `a | b`.
    Or,
    /// `a ^ b`.
    Xor,
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`, for a constant `b` above 0.
    Div,
    /// `a % b`, likewise.
    Rem,
    /// `a >> b`, for `b` of any width.
    ShiftRight,
    /// `a == b`: one bit.
    Equal,
    /// `a < b`: one bit.
    Less,
    /// `b` if the bit `a` is set, else `c`.
    Mux,
    /// The bits of `a` from this one up.
    Slice(u32),
    /// The operands side by side, the most significant first.
    Concat,
    /// `a` with zeros above it.
    ZeroExtend,
    /// `a` with copies of its top bit above it.
    SignExtend,
    /// The number of ones in `a`, which has any width.
    Popcount,
    /// The entry of this table at the index `a`. There is one for each value of `a`.
    Rom(std::sync::Arc<[u64]>),
    /// A register, in the slots that these axes stand for.
    Register(RegisterId, Vec<AxisId>),
    /// The cell of a memory at the address `a`, in the slot that the axis stands for.
    Read(MemoryId, Option<AxisId>),
    /// The cell of a memory at the address `a`, after this event's write. `b`, `c` and `d` are the write port's
    /// `enable`, `address` and `value`.
    ReadThrough(MemoryId),
    /// A lookup port of a table. `Circuit::lookup` gives its operands by name, and [`Op::Port`] reads its answers.
    Lookup(TableId),
    /// A pool's allocations of this event: which slots to keep (over its first axis), and then whether each of its
    /// requests wants one. A request that varies over that axis is made by each slot, which must be kept. It is read
    /// through [`Op::Port`].
    Allocate(PoolId),
    /// The operands of an extern, each of at most 64 bits unless its model says otherwise. Only the host has this.
    Extern(ExternId),
    /// The result with this index of the extern `a`.
    Result(usize),
    /// One answer of the table or pool `a`, to the request with this index.
    Port(Port, usize),
    /// The number of the slot that an axis stands for.
    Slot(AxisId),
    /// Whether that slot is in use. Software visits no others, so there it is always set.
    Live(AxisId),
    /// Whether the bit `a` is set, and the bit `b` is set in some slot.
    Any(AxisId),
    /// `c` in the lowest slot where `b` is set; 0 if there is none, or if `a` is not set.
    First(AxisId),
    /// The number of slots in which `b` is set; 0 if `a` is not set.
    Count(AxisId),
}

/// An answer of a table or a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Port {
    /// The table was asked, and already held the key.
    Found,
    /// The table was asked, does not hold the key, and has no vacant slot for it.
    Full,
    /// The pool's request found no room.
    Refused,
    /// Where the entry is, or is to go.
    Slot,
}

impl Op {
    /// The axis whose slots it sums up, if it is a fold.
    pub fn folded_axis(&self) -> Option<AxisId> {
        match *self {
            Op::Any(axis) | Op::First(axis) | Op::Count(axis) => Some(axis),
            _ => None,
        }
    }

    /// Whether the result is a function of the operands alone.
    pub fn is_pure(&self) -> bool {
        !matches!(
            self,
            Op::Input(_)
                | Op::Register(..)
                | Op::Read(..)
                | Op::ReadThrough(_)
                | Op::Lookup(_)
                | Op::Allocate(_)
                | Op::Extern(_)
                | Op::Result(_)
                | Op::Port(..)
                | Op::Slot(_)
                | Op::Live(_)
                | Op::Any(_)
                | Op::First(_)
                | Op::Count(_)
        )
    }

    /// What a pure operator gives for these operands, each with its width. `None` if it is not pure.
    pub fn evaluate(&self, args: &[(&BigUint, u32)], width: u32) -> Option<BigUint> {
        let arg = |index: usize| args[index].0;
        let value: BigUint = match self {
            Op::Const(value) => value.clone(),
            Op::Not => arg(0) ^ ones(width),
            Op::And => arg(0) & arg(1),
            Op::Or => arg(0) | arg(1),
            Op::Xor => arg(0) ^ arg(1),
            Op::Add => arg(0) + arg(1),
            Op::Sub => (BigUint::one() << width) + arg(0) - arg(1),
            Op::Mul => arg(0) * arg(1),
            Op::Div => arg(0) / arg(1),
            Op::Rem => arg(0) % arg(1),
            Op::ShiftRight => arg(0) >> arg(1).to_u32().unwrap_or(u32::MAX),
            Op::Equal => (arg(0) == arg(1)).into(),
            Op::Less => (arg(0) < arg(1)).into(),
            Op::Mux => arg(if arg(0).is_zero() { 2 } else { 1 }).clone(),
            Op::Slice(low) => arg(0) >> *low,
            Op::Concat => args.iter().fold(BigUint::zero(), |high, &(low, width)| high << width | low),
            Op::SignExtend if arg(0).bit(u64::from(args[0].1) - 1) => ones(width) << args[0].1 | arg(0),
            Op::ZeroExtend | Op::SignExtend => arg(0).clone(),
            Op::Popcount => arg(0).count_ones().into(),
            Op::Rom(table) => table[arg(0).to_usize()?].into(),
            _ => return None,
        };
        Some(if value.bits() > u64::from(width) { value & ones(width) } else { value })
    }
}
