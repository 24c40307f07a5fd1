//! A circuit as the items of a module: the structs of its state, their methods, and the helpers that those use.

use askama::Template;
use rustc_hash::FxHashMap;
use twinwatch_circuit::SectionId;
use twinwatch_emit::names::Names;

use crate::layout::{Holder, Member};
use crate::logic::Form;
use crate::names::comment_text;
use crate::rearm::Rearmable;
use crate::routines;
use crate::schedule::place;
use crate::syntax::expression::Reference;
use crate::syntax::outline::shorten;
use crate::syntax::print::{self, WITH_WITNESS};
use crate::syntax::statement::{Caller, Function, Statement};
use crate::syntax::usage::Usage;
use crate::update::Phases;
use crate::write::body;
use crate::write::context::Context;

/// The names of the methods that templates write.
const FIXED_METHODS: &str =
    "clear_verdicts explain flags lost new outputs rearm rearm_keeping_history recover restore save step witness";

#[derive(Template)]
#[template(path = "section.rs.txt", escape = "none")]
struct SectionText<'a> {
    holder: &'a Holder,
    comment: Vec<String>,
    new: String,
    new_record: String,
    methods: Vec<String>,
    is_saved: bool,
}

pub struct Machine {
    pub context: Context,
    hash_functions: Vec<Function>,
    section_methods: Vec<(SectionId, Function)>,
    /// The methods of the whole.
    methods: Vec<Function>,
    /// The names of the methods of the whole, and of each section.
    method_names: FxHashMap<Option<SectionId>, Names>,
}

fn method_names() -> Names {
    let mut names = Names::default();
    names.reserve(FIXED_METHODS);
    names
}

/// Writes a function for each hash, and tells the context its name. Hashes that are alike share one.
fn hash_functions(context: &mut Context) -> Vec<Function> {
    let mut functions: Vec<(String, Function)> = Vec::new();
    let mut names = Names::default();
    let mut named = Vec::new();
    for hash in context.logic.circuit.all_nodes() {
        let &Form::Hash(source) = context.logic.form(hash) else { continue };
        let tree = place::hash_function(&context.logic, &context.implications, hash, source);
        let function = body::hash_function(context, &tree, hash, source).about("Spreads keys over a table's buckets.");
        let text = print::function(&function, 0);
        let position = functions.iter().position(|(known, _)| *known == text).unwrap_or(functions.len());
        if position == functions.len() {
            functions.push((text, Function { name: names.fresh("hash"), ..function }));
        }
        named.push((hash, functions[position].1.name.clone()));
    }
    context.hashes.extend(named);
    functions.into_iter().map(|(_, function)| function).collect()
}

fn new_constant(members: &[Member], record: Option<String>) -> String {
    let fields = members.iter().map(|member| format!("{}: {}", member.name, member.storage.start));
    print::struct_expression(1, Some("const NEW: Self ="), "Self", &fields.chain(record).collect::<Vec<_>>())
}

impl Machine {
    pub fn new(monitor: &Rearmable) -> Machine {
        let mut context = Context::new(monitor);
        let hash_functions = hash_functions(&mut context);
        Machine {
            context,
            hash_functions,
            section_methods: Vec::new(),
            methods: Vec::new(),
            method_names: FxHashMap::default(),
        }
    }

    /// The statements that make these updates.
    pub fn statements(&mut self, phases: Phases) -> Vec<Statement> {
        let tree = place::routine(&self.context.logic, &self.context.implications, phases);
        let routine = body::routine(&self.context, &tree);
        for (section, method) in routine.methods {
            let names = self.method_names.entry(Some(section)).or_insert_with(method_names);
            self.section_methods.extend(shorten(method, names).into_iter().map(|it| (section, it)));
        }
        routine.body
    }

    /// The method `step`, which so far returns nothing.
    pub fn step(&mut self) -> Function {
        let body = self.statements(routines::step(&self.context.logic));
        let references = vec![(Reference::Own, true), (Reference::Event, false)];
        Function { references, ..Function::new("step", Caller::EachEvent, body) }
    }

    /// Adds a method to the whole.
    pub fn add(&mut self, method: Function) {
        self.methods.extend(shorten(method, self.method_names.entry(None).or_insert_with(method_names)));
    }

    /// The text of each method of the whole, public ones first.
    pub fn methods(&self) -> Vec<String> {
        let mut methods: Vec<&Function> = self.methods.iter().collect();
        methods.sort_by_key(|method| !method.caller.is_user());
        methods.into_iter().map(|method| print::function(method, 1)).collect()
    }

    /// Each field of the whole that holds a section, and its type.
    pub fn fields(&self) -> Vec<(&str, String)> {
        let holders = self.context.layout.holders.iter();
        holders.map(|holder| (holder.name.as_str(), format!("{}State", holder.title))).collect()
    }

    /// The struct expression of a new whole, whose fields are `first` and then the sections.
    pub fn new_expression(&self, first: Option<&str>) -> String {
        let sections = self.fields().into_iter().map(|(name, ty)| format!("{name}: {ty}::NEW"));
        print::struct_expression(
            2,
            None,
            "Self",
            &first.map(str::to_owned).into_iter().chain(sections).collect::<Vec<_>>(),
        )
    }

    fn section(&self, holder: &Holder, is_saved: bool) -> String {
        let record =
            (!holder.record.is_empty()).then(|| format!("{WITH_WITNESS}\nrecord: {}Record::NEW", holder.title));
        let methods = self.section_methods.iter().filter(|(section, _)| *section == holder.section);
        let comment = match holder.section {
            SectionId::SHARED => vec!["What any property may read.".to_owned()],
            section => self.context.logic.circuit[section].comment.iter().map(|line| comment_text(line)).collect(),
        };
        SectionText {
            holder,
            comment,
            new: new_constant(&holder.members, record),
            new_record: new_constant(&holder.record, None),
            methods: methods.map(|(_, method)| print::function(method, 1)).collect(),
            is_saved,
        }
        .to_string()
    }

    /// The functions and constants that are in use.
    fn helpers(&self) -> Vec<String> {
        let methods = self.methods.iter().chain(self.section_methods.iter().map(|(_, method)| method));
        let [core, all] = [false, true].map(|with_witness| {
            let used = |function: &Function| Usage::of_function(function, with_witness).helpers;
            let mut names: std::collections::BTreeSet<String> = methods.clone().flat_map(used).collect();
            let hashes: Vec<&Function> = self.hash_functions.iter().filter(|it| names.contains(&it.name)).collect();
            names.extend(hashes.into_iter().flat_map(used));
            names
        });
        let constants = self.context.constants.borrow();
        let constants =
            constants.iter().map(|(it, name)| (name, format!("#[rustfmt::skip]\n{}", it.declaration(name))));
        let functions = self.hash_functions.iter().map(|function| (&function.name, print::function(function, 0)));
        let used = functions.chain(constants).filter(|(name, _)| all.contains(*name));
        used.map(|(name, text)| if core.contains(name) { text } else { format!("{WITH_WITNESS}\n{text}") }).collect()
    }

    /// The text of all that is private: the sections in the order of the spec, and then the helpers.
    pub fn private_items(&self, is_saved: bool) -> Vec<String> {
        let mut holders: Vec<&Holder> = self.context.layout.holders.iter().collect();
        holders.sort_by_key(|holder| holder.section);
        holders.into_iter().map(|holder| self.section(holder, is_saved)).chain(self.helpers()).collect()
    }
}
