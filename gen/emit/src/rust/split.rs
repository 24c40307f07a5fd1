//! A distributed monitor: a node type for each site, a combiner, and a `Monitor` that has them all in one place.

use askama::Template;
use twinwatch_circuit::{Circuit, Link, Split};
use twinwatch_firmware::link::HEADER_BYTES;

use super::layout::{Layout, private_name, private_names};
use super::lines::Lines;
use super::step::Step;
use super::{Crate, Field, crate_name, detail_fields, event_fields, library, package};
use crate::signature;

/// One round of a site, as a module.
#[derive(Template)]
#[template(path = "round.rs.txt", escape = "none")]
struct Round<'a> {
    purpose: &'a str,
    has_store: bool,
    constants: Lines,
    event: Vec<Field>,
    outputs: Vec<Field>,
    fields: Lines,
    new: Lines,
    step: Lines,
    read: Lines,
}

#[derive(Template)]
#[template(path = "node.rs.txt", escape = "none")]
struct Node<'a> {
    name: &'a str,
    number: usize,
    messages: usize,
    share: Lines,
    report: Lines,
    has_local: bool,
    has_judge: bool,
}

#[derive(Template)]
#[template(path = "split.rs.txt", escape = "none")]
struct Root<'a> {
    name: &'a str,
    properties: Vec<&'a str>,
    links: Vec<(&'a str, &'a str, u32)>,
    modules: Vec<String>,
    sites: &'a [String],
    event: &'a [Field],
    message_bytes: usize,
    combine: Lines,
    new: Lines,
    step: Lines,
}

/// Gives the fields of a private struct short names.
fn shortened(circuit: &Circuit) -> Circuit {
    let (mut circuit, mut names) = (circuit.clone(), private_names());
    circuit.inputs.iter_mut().for_each(|input| input.name = names.fresh(&private_name(&input.name)));
    circuit
}

fn round<'a>(circuit: &Circuit, purpose: &'a str) -> Round<'a> {
    let (event, mut outputs, all) = (event_fields(circuit), detail_fields(circuit), circuit.needed_by(|_| true));
    outputs.iter_mut().for_each(|field| field.name = private_name(&field.name));
    let layout = Layout::new(circuit, &all);
    let mut writer = Step::new(circuit, &all, &layout, &event);
    let (step, read) = (writer.step("self.outputs()"), writer.details("Outputs", &outputs));
    let ((fields, new), constants) = (layout.declare(true, None, &mut writer), writer.constants.declarations());
    let has_store = [&fields, &step, &constants].iter().any(|lines| lines.to_string().contains("store::"));
    Round { purpose, has_store, constants, event, outputs, fields, new, step, read }
}

/// The expression that reads each value of a link from `message`.
fn unpacked(link: &Link, message: &str) -> Vec<String> {
    link.values
        .iter()
        .scan(0, |low, &(_, width)| Some(format!("{message}.get({}, {width})", std::mem::replace(low, *low + width))))
        .collect()
}

fn pack(lines: &mut Lines, link: &Link, message: &str, (source, fields): (&str, &[Field])) {
    link.values.iter().fold(0, |low, &(detail, width)| {
        lines.push(format!("{message}.put({low}, {width}, {source}.{});", fields[detail].name));
        low + width
    });
}

/// Finishes an event, and binds `event` to the inputs of a round. `values` gives those, from the name of each message.
fn receive(
    lines: &mut Lines,
    senders: &[usize],
    otherwise: &[&str],
    (module, fields): (&str, &[Field]),
    values: Vec<String>,
) {
    lines.push("#[rustfmt::skip]");
    lines.push(format!("const SENDERS: [u16; {}] = {senders:?};", senders.len()));
    lines.open(&format!(
        "let Some({}) = self.position.finish(inbox, SENDERS) else",
        if senders.is_empty() { "[]" } else { "from" }
    ));
    lines.push("// From here on, what this part would say may be wrong.");
    otherwise.iter().for_each(|line| lines.push(line));
    lines.close_with(";");
    lines.list(
        &format!("let event = {module}::Event {{"),
        &fields.iter().zip(values).map(|(field, value)| format!("{}: {value}", field.name)).collect::<Vec<_>>(),
        "};",
    );
}

/// The files of one site.
fn site(split: &Split, number: usize, module: &str, links: &[Link]) -> Vec<(String, String)> {
    let (site, combiner) = (&split.sites[number], split.sites.len());
    let (local, judge) = (
        round(&site.local, "What this lane works out from its own inputs."),
        round(&shortened(&site.judge), "What this lane works out once the others have shared."),
    );
    let (has_local, has_judge, mut share, mut report) =
        (!local.outputs.is_empty(), !judge.outputs.is_empty(), Lines::at(2), Lines::at(2));
    let outgoing: Vec<&Link> = links.iter().filter(|link| link.from == number && link.to.is_some()).collect();
    share.push(if has_local { "self.local.step(event);" } else { "let _ = event;" });
    if !outgoing.is_empty() {
        share.push(format!("let mut messages = [Message::NONE; {}];", outgoing.len()));
    }
    for (index, link) in outgoing.iter().enumerate() {
        share.push(format!("messages[{index}] = self.position.message({});", link.to.unwrap_or(combiner)));
        pack(&mut share, link, &format!("messages[{index}]"), ("self.local.outputs()", &local.outputs));
    }
    share.push(if outgoing.is_empty() { "[]" } else { "messages" });
    if has_judge {
        let senders: Vec<usize> = links.iter().filter(|link| link.to == Some(number)).map(|link| link.from).collect();
        let values = (0..combiner).flat_map(|from| {
            match (split.link(from, Some(number)), senders.iter().position(|&sender| sender == from)) {
                (link, Some(position)) => unpacked(&link, &format!("from[{position}]")),
                (link, None) => link
                    .values
                    .iter()
                    .map(|&(detail, _)| format!("self.local.outputs().{}", local.outputs[detail].name))
                    .collect(),
            }
        });
        receive(&mut report, &senders, &["return Message::NONE;"], ("judge", &judge.event), values.collect());
        report.push("let found = self.judge.step(&event);");
        report.push(format!("let mut message = self.position.message({combiner});"));
        pack(&mut report, &split.link(number, None), "message", ("found", &judge.outputs));
        report.push("message");
    } else {
        ["self.position.finish(inbox, []);", "Message::NONE"].iter().for_each(|line| report.push(line));
    }
    let node = Node { name: &site.name, number, messages: outgoing.len(), share, report, has_local, has_judge };
    let files = [
        ("mod", Some(node.to_string())),
        ("local", Some(local.to_string())),
        ("judge", has_judge.then(|| judge.to_string())),
    ];
    files.into_iter().filter_map(|(name, text)| Some((format!("src/{module}/{name}.rs"), text?))).collect()
}

/// Generates the crate of a distributed monitor. Its `Event` and `Monitor` are like those of the whole.
pub fn generate_split(split: &Split, stem: &str) -> Crate {
    let (name, links, mut names, event) =
        (crate_name(stem), split.links(), private_names(), event_fields(&split.whole));
    names.reserve("combiner link verdict inbox reports");
    let sites: Vec<String> = split.sites.iter().map(|site| names.fresh(&private_name(&site.name))).collect();
    let verdict = shortened(&split.combiner);
    let mut files: Vec<(String, String)> =
        sites.iter().enumerate().flat_map(|(number, module)| site(split, number, module, &links)).collect();
    files.extend([
        ("src/verdict.rs".to_owned(), library(&verdict, None)),
        ("src/link.rs".to_owned(), twinwatch_firmware::LINK_SOURCE.trim_end().to_owned()),
    ]);

    let (mut combine, mut new, mut step) = (Lines::at(2), Lines::at(2), Lines::at(2));
    let reports: Vec<&Link> = links.iter().filter(|link| link.to.is_none()).collect();
    let values =
        reports.iter().enumerate().flat_map(|(position, link)| unpacked(link, &format!("from[{position}]"))).collect();
    let senders: Vec<usize> = reports.iter().map(|link| link.from).collect();
    receive(
        &mut combine,
        &senders,
        &["self.verdict.lost();", "return self.flags();"],
        ("verdict", &event_fields(&verdict)),
        values,
    );
    new.list(
        "Self {",
        &sites
            .iter()
            .map(|site| format!("{site}: {site}::Node::new()"))
            .chain(["combiner: Combiner::new()".to_owned()])
            .collect::<Vec<_>>(),
        "}",
    );
    let mut sent = 0;
    step.push(format!(
        "let {}inbox = [Message::NONE; {}];",
        if links.len() == reports.len() { "" } else { "mut " },
        links.len() - reports.len()
    ));
    step.push(format!("let mut reports = [Message::NONE; {}];", sites.len()));
    for (number, (site, module)) in split.sites.iter().zip(&sites).enumerate() {
        let fields = event_fields(&site.local)
            .into_iter()
            .zip(&site.inputs)
            .map(|(own, &input)| format!("{}: event.{}", own.name, event[input].name));
        step.list(&format!("let own = {module}::Event {{"), &fields.collect::<Vec<_>>(), "};");
        let start = sent;
        sent += links.iter().filter(|link| link.from == number && link.to.is_some()).count();
        step.push(if start == sent {
            format!("self.{module}.share(&own);")
        } else {
            format!("link::deliver(self.{module}.share(&own), &mut inbox, {start});")
        });
    }
    sites
        .iter()
        .enumerate()
        .for_each(|(number, module)| step.push(format!("reports[{number}] = self.{module}.report(&inbox);")));

    let has_store = files.iter().any(|(_, text)| text.contains("store::"));
    let mut modules: Vec<&str> = sites.iter().map(String::as_str).chain(has_store.then_some("store")).collect();
    modules.sort();
    let peer = |site: Option<usize>| site.map_or("combiner", |site| &sites[site]);
    let root = Root {
        name: &name,
        properties: crate::property_names(&split.whole),
        links: links.iter().map(|link| (peer(Some(link.from)), peer(link.to), link.bits())).collect(),
        modules: modules.into_iter().map(str::to_owned).collect(),
        sites: &sites,
        event: &event,
        message_bytes: HEADER_BYTES
            + links.iter().map(|link| link.bits().div_ceil(u8::BITS) as usize).max().unwrap_or(0),
        combine,
        new,
        step,
    };
    files.insert(0, ("src/lib.rs".to_owned(), root.to_string()));
    Crate { files: package(&name, &signature(), files), witness: detail_fields(&verdict), name, event }
}
