//! Pure operators on single words.

use twinwatch_circuit::Op;

use crate::place::Place;

/// An operator on operands and a result of one word each.
#[derive(Clone, Copy, PartialEq)]
pub enum Narrow {
    And,
    Or,
    Xor,
    Not,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    ShiftRight,
    Equal,
    Less,
    /// The third operand is the `extra` of the instruction.
    Mux,
    /// Shifts down by `extra`.
    Slice,
    /// Shifts the first operand up by `extra`, above the second.
    Join,
    /// Extends from `extra` bits.
    SignExtend,
    Popcount,
}

/// Such an operator, with the words that it reads and writes.
#[derive(Clone, Copy)]
pub struct Operation {
    pub op: Narrow,
    pub result: u32,
    pub a: u32,
    pub b: u32,
    pub extra: u32,
    pub mask: u64,
}

impl Operation {
    /// The words that it reads, some of them twice.
    pub fn operands(self) -> [usize; 3] {
        [self.a, self.b, if self.op == Narrow::Mux { self.extra } else { self.b }].map(|word| word as usize)
    }

    /// Writes its result, and returns it.
    #[inline(always)]
    pub fn run(self, values: &mut [u64]) -> u64 {
        let a = values[self.a as usize];
        let b = values[self.b as usize];
        let result = match self.op {
            Narrow::Mux => std::hint::select_unpredictable(a != 0, b, values[self.extra as usize]),
            op => self.apply(op, a, b),
        };
        values[self.result as usize] = result;
        result
    }

    /// The result of `op`, which is its own. For a `Mux` that is the second operand.
    #[inline(always)]
    pub fn apply(self, op: Narrow, a: u64, b: u64) -> u64 {
        let extra = self.extra;
        self.mask
            & match op {
                Narrow::And => a & b,
                Narrow::Or => a | b,
                Narrow::Xor => a ^ b,
                Narrow::Not => !a,
                Narrow::Add => a.wrapping_add(b),
                Narrow::Sub => a.wrapping_sub(b),
                Narrow::Mul => a.wrapping_mul(b),
                Narrow::Div => a / b,
                Narrow::Rem => a % b,
                Narrow::ShiftRight => a.unbounded_shr(b as u32),
                Narrow::Equal => u64::from(a == b),
                Narrow::Less => u64::from(a < b),
                Narrow::Mux => b,
                Narrow::Slice => a >> extra,
                Narrow::Join => a << extra | b,
                Narrow::SignExtend => ((a << (64 - extra)) as i64 >> (64 - extra)) as u64,
                Narrow::Popcount => a.count_ones().into(),
            }
    }
}

/// Emits the operations for a pure operator whose operands and result have one word each.
pub fn compile(op: &Op, args: &[Place], result: Place, mut emit: impl FnMut(Operation)) {
    let mut push = |op: Narrow, result: Place, a: Place, b: Place, extra: u32| {
        emit(Operation { op, result: result.at as u32, a: a.at as u32, b: b.at as u32, extra, mask: result.mask() });
    };
    let (op, extra) = match op {
        Op::ZeroExtend => return,
        Op::Concat => {
            let mut joined = args[0];
            for (&low, at) in args[1..].iter().zip(result.at + 2 - args.len()..) {
                push(
                    Narrow::Join,
                    Place { at, ..result },
                    std::mem::replace(&mut joined, Place { at, ..result }),
                    low,
                    low.width,
                );
            }
            return;
        }
        Op::Not => (Narrow::Not, 0),
        Op::And => (Narrow::And, 0),
        Op::Or => (Narrow::Or, 0),
        Op::Xor => (Narrow::Xor, 0),
        Op::Add => (Narrow::Add, 0),
        Op::Sub => (Narrow::Sub, 0),
        Op::Mul => (Narrow::Mul, 0),
        Op::Div => (Narrow::Div, 0),
        Op::Rem => (Narrow::Rem, 0),
        Op::ShiftRight => (Narrow::ShiftRight, 0),
        Op::Equal => (Narrow::Equal, 0),
        Op::Less => (Narrow::Less, 0),
        Op::Mux => (Narrow::Mux, args[2].at as u32),
        Op::Slice(low) => (Narrow::Slice, *low),
        Op::SignExtend => (Narrow::SignExtend, args[0].width),
        Op::Popcount => (Narrow::Popcount, 0),
        _ => unreachable!("{op:?} is not pure"),
    };
    push(op, result, args[0], *args.get(1).unwrap_or(&args[0]), extra);
}
