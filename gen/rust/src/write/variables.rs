//! The variables of the blocks that are open.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use twinwatch_circuit::AxisId;

use crate::names::{is_reserved, private_name};
use crate::syntax::expression::{Expression, Local};
use crate::update::{Request, Value};

/// What a variable can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Value(Value),
    /// A pool's answer to a request.
    Answer(Request),
    /// The slot that an axis stands for.
    Cursor(AxisId),
    /// The slot that it has forked.
    Child,
}

/// How far the names and the meanings went when a block was opened.
pub struct Mark(usize, usize);

#[derive(Default)]
pub struct Variables {
    count: usize,
    taken: FxHashSet<Rc<str>>,
    /// Each name, with what was wished for and the number that it got.
    names: Vec<(Rc<str>, String, usize)>,
    /// For each wish, a number below which all are taken.
    least_free: FxHashMap<String, usize>,
    meanings: FxHashMap<Subject, Expression>,
    /// Each subject that has been given a meaning, with the one that it had before.
    history: Vec<(Subject, Option<Expression>)>,
}

impl Variables {
    /// Keeps the name of a function from being hidden by a variable.
    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.into());
    }

    pub fn fresh(&mut self, wish: &str, ty: &str) -> Local {
        let wish = private_name(wish);
        let least_free = self.least_free.entry(wish.clone()).or_insert(1);
        let name: Rc<str> = loop {
            let name = if *least_free == 1 { wish.clone() } else { format!("{wish}_{least_free}") };
            if !self.taken.contains(name.as_str()) && !is_reserved(&name) {
                break name.into();
            }
            *least_free += 1;
        };
        self.taken.insert(name.clone());
        self.names.push((name.clone(), wish, *least_free));
        self.count += 1;
        Local { id: self.count, name, ty: ty.into() }
    }

    /// A new variable that stands for `subject` until the block closes.
    pub fn declare(&mut self, subject: Subject, wish: &str, ty: &str) -> Local {
        let local = self.fresh(wish, ty);
        self.define(subject, Expression::Local(local.clone()));
        local
    }

    pub fn define(&mut self, subject: Subject, meaning: Expression) {
        self.history.push((subject, self.meanings.insert(subject, meaning)));
    }

    pub fn find(&self, subject: Subject) -> Option<Expression> {
        self.meanings.get(&subject).cloned()
    }

    pub fn get(&self, subject: Subject) -> Expression {
        self.find(subject).unwrap_or_else(|| panic!("the schedule gives {subject:?} no variable"))
    }

    pub fn open(&self) -> Mark {
        Mark(self.names.len(), self.history.len())
    }

    pub fn close(&mut self, Mark(names, history): Mark) {
        for (name, wish, number) in self.names.drain(names..).rev() {
            self.taken.remove(&name);
            self.least_free.insert(wish, number);
        }
        for (subject, earlier) in self.history.drain(history..).rev() {
            match earlier {
                Some(earlier) => self.meanings.insert(subject, earlier),
                None => self.meanings.remove(&subject),
            };
        }
    }
}
