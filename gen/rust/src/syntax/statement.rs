//! Statements and functions.

use super::expression::{Expression, Local, Reference};

#[derive(Clone, Debug)]
pub enum Statement {
    /// One variable, or a tuple of them.
    Let {
        locals: Vec<Local>,
        value: Expression,
    },
    /// `let local = if condition { body; then } else { otherwise };`.
    LetIf {
        local: Local,
        condition: Expression,
        body: Vec<Statement>,
        then: Expression,
        otherwise: Expression,
    },
    Assign {
        target: Expression,
        value: Expression,
    },
    Do(Expression),
    If {
        condition: Expression,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    For {
        locals: Vec<Local>,
        items: Expression,
        body: Vec<Statement>,
    },
    Break,
    /// What is compiled only with the feature `witness`.
    Witness(Vec<Statement>),
    /// Statements that do one job, with the name that they would have as a function. They are no block.
    Task(String, Vec<Statement>),
}

impl Statement {
    pub fn bind(local: &Local, value: Expression) -> Statement {
        Statement::Let { locals: vec![local.clone()], value }
    }

    /// The variables that it declares itself.
    pub fn declared(&self) -> &[Local] {
        match self {
            Statement::Let { locals, .. } | Statement::For { locals, .. } => locals,
            Statement::LetIf { local, .. } => std::slice::from_ref(local),
            _ => &[],
        }
    }

    /// The expressions that it evaluates itself.
    pub fn expressions(&self) -> Vec<&Expression> {
        match self {
            Statement::Let { value, .. } | Statement::Do(value) => vec![value],
            Statement::LetIf { condition, then, otherwise, .. } => vec![condition, then, otherwise],
            Statement::Assign { target, value } => vec![target, value],
            Statement::If { condition, .. } => vec![condition],
            Statement::For { items, .. } => vec![items],
            Statement::Break | Statement::Witness(_) | Statement::Task(..) => Vec::new(),
        }
    }

    pub fn blocks(&self) -> Vec<&Vec<Statement>> {
        match self {
            Statement::If { then, otherwise, .. } => vec![then, otherwise],
            Statement::LetIf { body, .. } | Statement::For { body, .. } => vec![body],
            Statement::Witness(body) | Statement::Task(_, body) => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Vec<Statement>> {
        match self {
            Statement::If { then, otherwise, .. } => vec![then, otherwise],
            Statement::LetIf { body, .. } | Statement::For { body, .. } => vec![body],
            Statement::Witness(body) | Statement::Task(_, body) => vec![body],
            _ => Vec::new(),
        }
    }
}

/// Who calls a function, which decides its attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// The user's program, for each event.
    EachEvent,
    /// The user's program, now and then.
    Seldom,
    /// Other generated code. The function is there to be read, and must cost no call.
    Internal,
    /// Other generated code, so seldom that it must stay out of the usual path.
    Cold,
}

impl Caller {
    pub fn is_user(self) -> bool {
        matches!(self, Caller::EachEvent | Caller::Seldom)
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// The lines of its documentation.
    pub about: Vec<String>,
    pub caller: Caller,
    pub only_with_witness: bool,
    /// Each reference that it takes, and whether that is `&mut`.
    pub references: Vec<(Reference, bool)>,
    pub parameters: Vec<Local>,
    pub body: Vec<Statement>,
    /// Each value that it returns, with its type.
    pub results: Vec<(Expression, String)>,
}

impl Function {
    /// A function that takes nothing and returns nothing, so far.
    pub fn new(name: &str, caller: Caller, body: Vec<Statement>) -> Function {
        Function {
            name: name.to_owned(),
            about: Vec::new(),
            caller,
            only_with_witness: false,
            references: Vec::new(),
            parameters: Vec::new(),
            body,
            results: Vec::new(),
        }
    }

    pub fn about(self, text: &str) -> Function {
        Function { about: text.lines().map(str::to_owned).collect(), ..self }
    }
}
