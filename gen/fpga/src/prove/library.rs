//! The hand-written modules in a shipped file, and what a proof puts in their place.

use twinwatch_hdl::Module;

/// Verilog without its comments, with one space between words.
fn code(text: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some(start) = ["//", "/*"].into_iter().filter_map(|opener| rest.find(opener)).min() {
        let closer = if rest[start..].starts_with("//") { "\n" } else { "*/" };
        kept += &rest[..start];
        kept.push(' ');
        rest = rest[start + 2..].split_once(closer).map_or("", |(_, after)| after);
    }
    (kept + rest).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Why a store of the file cannot be cut out and proved by itself, if it cannot. A stub takes the library's ports and
/// defaults, and a contract the library's RAM, so the file must have the same.
pub fn alteration(shipped: &str, module: Module, prefix: &str) -> Option<String> {
    let bare = code(shipped).replace("`default_nettype ", "").replace("`timescale ", "");
    // A longer string could hold the text of a module, or the start of a comment.
    let mut strings = bare.split('"').skip(1).step_by(2);
    let has_long_string = strings.any(|string| !string.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    if bare.contains(['`', '\\']) || has_long_string || shipped.contains("translate_off") {
        return Some("the file has a directive, a string or an escaped name that `gen` does not write".to_owned());
    }
    let lacks_ram = module.with_dependencies().contains(&Module::Ram) && !has(shipped, Module::Ram, prefix);
    let altered =
        if bare.contains(header(module, prefix).trim_end()) { lacks_ram.then_some(Module::Ram)? } else { module };
    Some(format!("{prefix}{} is not the module that `gen` writes", altered.name()))
}

/// Whether the file has a module's code as the library has it.
pub fn has(shipped: &str, module: Module, prefix: &str) -> bool {
    code(shipped).contains(&code(&module.text(prefix)))
}

/// A module's text up to the end of its ports.
fn header(module: Module, prefix: &str) -> String {
    let text = code(&module.text(prefix));
    format!("{});\n", text.split_once(");").map_or("", |(header, _)| header))
}

/// A module's parameters, each with its default.
pub fn parameters(module: Module) -> Vec<(String, u64)> {
    let parameter = |declaration: &str| {
        let (name, rest) = declaration.split_once(" = ")?;
        Some((name.to_owned(), rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?))
    };
    header(module, "").split("parameter ").skip(1).filter_map(parameter).collect()
}

/// A number for a module's name.
pub fn identity(module: Module, prefix: &str) -> u64 {
    crc::Crc::<u64>::new(&crc::CRC_64_XZ).checksum(format!("{prefix}{}", module.name()).as_bytes())
}

/// The module with another body. It shows its kind and its parameters as wires, and has a flip-flop on its clock.
pub fn with_body(module: Module, prefix: &str, body: &str) -> String {
    let shown = parameters(module).into_iter().map(|(name, _)| format!("  wire [63:0] f_{name} = {name};\n"));
    format!(
        "{}  wire [63:0] f_kind = 64'd{};\n{}  (* keep *) reg f_clock_q;\n  always @(posedge clk) f_clock_q <= !f_clock_q;\n{body}endmodule\n",
        header(module, prefix),
        identity(module, prefix),
        shown.collect::<String>()
    )
}

#[cfg(test)]
mod tests {
    use twinwatch_hdl::Module;

    use super::{alteration, parameters};

    #[test]
    fn a_store_must_have_the_ram_and_the_header_of_the_library() {
        let text = Module::Ram.text("m_") + &Module::Memory.text("m_");
        let is_altered = |text: &str| alteration(text, Module::Memory, "m_").is_some();
        assert!(!is_altered(&format!("`default_nettype none\n{}", text.replace("block RAM", "memory"))));
        assert!(!is_altered(&text.replace("collided_q ?", "1'b0 ?")));
        for changed in [
            text.replace("write[lane]", "1'b1"),
            text.replace("WIDTH = 8,\n", "WIDTH = 9,\n"),
            format!("/* {text} */"),
            format!("`ifdef NEVER\n{text}`endif"),
        ] {
            assert!(is_altered(&changed), "{changed}");
        }
    }

    #[test]
    fn parameters_come_with_their_defaults() {
        assert_eq!(parameters(Module::Counter), [("WIDTH".to_owned(), 48), ("SATURATES".to_owned(), 1)]);
    }
}
