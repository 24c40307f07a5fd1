//! The ways in which the path of a signal can be a name.

const SEPARATORS: [char; 4] = ['.', '/', '\\', '|'];

/// A path without the bits at its end, and the highest and the lowest of those: `[7:0]`, `[7..0]`, or with `or_one` `[3]`.
pub fn split_bits(path: &str, or_one: bool) -> (&str, Option<[u32; 2]>) {
    let split = || {
        let (name, bits) = path.strip_suffix(']')?.rsplit_once('[')?;
        let (high, low) = bits.split_once(':').or(bits.split_once("..")).or(or_one.then_some((bits, bits)))?;
        Some((name.trim_end(), [high, low].map(|end| end.trim().parse().ok())))
    };
    split().map_or((path, None), |(name, [high, low])| (name, high.zip(low).map(Into::into)))
}

/// The last part of a path.
pub fn last_part(path: &str) -> &str {
    split_bits(path, false).0.rsplit(SEPARATORS).next().unwrap_or(path)
}

/// Whether `path` is `name`, or ends with it after a separator.
fn ends_with(path: &str, name: &str) -> bool {
    path.strip_suffix(name).is_some_and(|scope| scope.is_empty() || scope.ends_with(SEPARATORS))
}

/// A name in lower case, with `_` between its words: `Channel 6` is `channel_6`, and `CS#` is `cs`.
pub fn as_identifier(name: &str) -> String {
    name.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<&str>>()
        .join("_")
        .to_lowercase()
}

/// A path without what tools differ on: the backslash of an escaped name, a dot before an index, a scope with no name.
fn unescaped(path: &str) -> String {
    path.replace(".\\", ".").replace(".[", "[").replace(" [", "[").trim_start_matches(['.', '\\']).trim_end().to_owned()
}

/// The ways in which a path can be a name, the strictest first.
pub const RULES: [fn(&str, &str) -> bool; 5] = [
    |path, name| path == name,
    ends_with,
    |path, name| ends_with(&unescaped(path), &unescaped(name)),
    |path, name| ends_with(&path.to_lowercase(), &name.to_lowercase()),
    |path, name| as_identifier(last_part(path)) == name.to_lowercase(),
];
