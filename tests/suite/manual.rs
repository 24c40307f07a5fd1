//! Every example in the manual does what it says.
//!
//! A block whose first word is `tw` must be a spec. A block with a file's name as its second word is that file. In a
//! `console` block, each line after `$ ` is run, and the lines below it are all that it prints; `...` stands for any.

use std::path::Path;

use crate::support::*;

fn matches(expected: &[&str], printed: &[&str]) -> bool {
    match expected.split_first() {
        Some((&"...", rest)) => (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..])),
        Some((line, rest)) => printed.first() == Some(line) && matches(rest, &printed[1..]),
        None => printed.is_empty(),
    }
}

/// Returns how many examples there are.
fn follow(page: &Path) -> usize {
    let (text, desk, mut count) = (std::fs::read_to_string(page).unwrap(), Desk::new(), 0);
    desk.tool("cp", &["-r", root().join("examples").to_str().unwrap(), "."]).exits(0);
    for (words, body) in text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        let (language, file) = words.split_once(' ').unwrap_or((words, "example.tw"));
        if language == "tw" || words.contains(' ') {
            desk.put(file, format!("{body}\n"));
        }
        if language == "tw" {
            assert_eq!(desk.run_with(&["check", file]).exits(0).stderr, "", "{body}");
            count += 1;
        }
        for exchange in format!("\n{body}").split("\n$ ").skip(1).filter(|_| language == "console") {
            let lines: Vec<&str> = exchange.lines().collect();
            let script = format!("twinwatch() {{ \"$0\" \"$@\"; }}; exec 2>&1; {}", lines[0]);
            let printed = desk.tool("bash", &["-c", &script, env!("CARGO_BIN_EXE_twinwatch")]).stdout;
            assert!(
                matches(&lines[1..], &printed.trim_end().lines().collect::<Vec<_>>()),
                "{}: $ {}\n{printed}",
                page.display(),
                lines[0]
            );
            count += 1;
        }
    }
    count
}

#[test]
fn the_readme_and_the_tutorial() {
    assert!(["README.md", "docs/tutorial.md"].iter().all(|page| follow(&root().join(page)) >= 2));
}

#[test]
fn the_other_pages() {
    // The pages on boards and FPGAs name hardware; the tests of those run what can be run of them.
    let pages = ["language", "cookbook", "commands", "captures", "monitors", "minimize"];
    assert!(pages.iter().all(|page| follow(&root().join(format!("docs/{page}.md"))) >= 2));
}

#[test]
fn every_command_and_option_is_in_the_manual() {
    let (desk, manual): (_, String) = (
        Desk::new(),
        entries(&root().join("docs")).iter().map(|page| std::fs::read_to_string(page).unwrap()).collect(),
    );
    let help = desk.run("--help").stdout;
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next())
        .filter(|&name| name != "help");
    let options = |name: &str| {
        desk.run(&format!("{name} -h"))
            .stdout
            .split_whitespace()
            .filter(|word| word.starts_with("--") && word.ends_with(char::is_alphabetic))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let words: Vec<String> =
        commands.flat_map(|name| options(name).into_iter().chain([format!("twinwatch {name}")])).collect();
    assert!(words.len() > 50);
    assert_eq!(words.iter().filter(|word| !manual.contains(word.as_str())).collect::<Vec<_>>(), [] as [&String; 0]);
}

#[test]
fn every_link_leads_to_a_file() {
    for page in entries(&root().join("docs")).into_iter().chain([root().join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let targets = prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|target| !target.contains("://"));
        targets
            .for_each(|target| assert!(page.parent().unwrap().join(target).exists(), "{}: {target}", page.display()));
    }
}
