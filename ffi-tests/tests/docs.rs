//! Every snippet of the README and the manual is tested, and every link between files resolves.
//!
//! The comment above a fenced block says how it is tested:
//!
//! - `<!-- from FILE... -->`: it is an excerpt of a file that the tests build or run. In `sh`, each
//!   command must be in one of the files, where more arguments may follow it.
//! - `<!-- run by cli/tests/command/manual.rs -->`: that test runs it.
//!
//! The `pycon` blocks of `docs/python.md` need none, since `python/tests/test_docs.py` runs them all.

use std::fs;
use std::mem::take;
use std::path::Path;

use labelmeter_ffi_tests::root;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

const COMMAND_TEST: &str = "cli/tests/command/manual.rs";

struct Block {
    comment: String,
    language: String,
    code: String,
}

#[derive(Default)]
struct Page {
    blocks: Vec<Block>,
    links: Vec<String>,
    anchors: Vec<String>,
}

impl Page {
    fn parse(markdown: &str) -> Self {
        let (mut page, mut comment, mut text) = (Self::default(), String::new(), String::new());
        let mut language = String::new();
        for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Html(html) => comment = html.trim().into(),
                Event::Text(more) | Event::Code(more) => text += &more,
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    language = match kind {
                        CodeBlockKind::Fenced(name) => name.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::End(TagEnd::CodeBlock) => page.blocks.push(Block {
                    comment: take(&mut comment),
                    language: take(&mut language),
                    code: take(&mut text),
                }),
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::Paragraph) => comment.clear(),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                _ => {}
            }
        }
        page
    }
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let is_dropped = |c: char| !c.is_alphanumeric() && !"-_".contains(c);
    let heading = heading.to_lowercase().replace(' ', "-");
    heading.replace(is_dropped, "")
}

fn read(path: impl AsRef<Path>) -> String {
    let path = root().join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn files_in(folder: &str) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(root().join(folder)).unwrap().flatten();
    let files = entries.filter(|entry| entry.path().is_file());
    files.map(move |entry| format!("{folder}/{}", entry.file_name().display()))
}

fn pages() -> impl Iterator<Item = (String, Page)> {
    let manual = files_in("docs").filter(|name| name.ends_with(".md"));
    manual.chain(["README.md".into()]).map(|name| {
        let page = Page::parse(&read(&name));
        (name, page)
    })
}

/// Whether CI runs the file or all of its folder, or a test names it or, for a CMake project, its folder.
fn is_tested(file: &str) -> bool {
    let name = file.trim_end_matches("/CMakeLists.txt");
    let mut tests = files_in("ffi-tests/tests");
    file == ".ci/run"
        || ["src/", "js/test/", "ffi-tests/user/"]
            .iter()
            .any(|folder| file.starts_with(folder))
        || tests.any(|test| test == file || (test != file!() && read(test).contains(name)))
}

/// Whole lines without their indentation, or the `///` of a doc test.
fn unindented(text: &str) -> String {
    let lines = text.lines();
    let lines = lines.map(|line| line.trim().trim_start_matches("///").trim());
    lines.fold("\n".into(), |text, line| text + line + "\n")
}

fn is_excerpt(block: &Block, source: &str) -> bool {
    if block.language != "sh" {
        return unindented(source).contains(&unindented(&block.code));
    }
    let mut commands = block.code.lines().flat_map(|line| line.split(" #").next());
    commands.all(|command| source.contains(command.trim()))
}

fn check(page: &str, block: &Block) -> Result<(), &'static str> {
    let require = |holds: bool, problem| holds.then_some(()).ok_or(problem);
    let words: Vec<_> = block.comment.split(' ').collect();
    match words[..] {
        _ if page == "docs/python.md" && block.language == "pycon" => Ok(()),
        ["<!--", "run", "by", COMMAND_TEST, "-->"] => {
            let marked = format!("{}\n```{}\n{}", block.comment, block.language, block.code);
            require(read(page).contains(&marked), "the comment must touch it")?;
            let follows = read(COMMAND_TEST).contains(&format!("\"{page}\""));
            require(follows, "that test does not read this page")
        }
        ["<!--", "from", ref files @ .., "-->"] => {
            let are_tested = files.iter().all(|file| is_tested(file));
            require(are_tested, "no test builds or runs its file")?;
            let source: String = files.iter().map(read).collect();
            require(is_excerpt(block, &source), "it is not in its file")
        }
        _ => Err("no comment says how it is tested"),
    }
}

#[test]
fn every_snippet_is_tested() {
    let (mut problems, mut count) = (Vec::new(), 0);
    for (name, page) in pages() {
        for block in page.blocks {
            count += 1;
            if let Err(problem) = check(&name, &block) {
                problems.push(format!("{name}: {problem}:\n{}", block.code));
            }
        }
    }
    assert!(count > 0 && problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn an_untested_snippet_is_caught() {
    for markdown in [
        "```c\nreturn 0;\n```",
        "    return 0;",
        "```pycon\n>>> 1\n```",
        "<!-- from examples/learn.c -->\n```c\nreturn 7;\n```",
        "<!-- from examples/learn.c -->\n\nProse.\n\n```c\nreturn 0;\n```",
        "<!-- from .ci/run -->\n```sh\nscripts/lint\nscripts/absent\n```",
        "<!-- from LICENSE-MIT -->\n```sh\nPermission\n```",
        "<!-- run by cli/tests/command/manual.rs -->\n```sh\ntrue\n```",
    ] {
        let block = &Page::parse(markdown).blocks[0];
        assert!(check("README.md", block).is_err(), "{markdown}");
    }
}

#[test]
fn every_relative_link_resolves() {
    let mut broken = Vec::new();
    for (name, page) in pages() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => root().join(&name),
                _ => root().join(&name).with_file_name(file),
            };
            let has_anchor = || {
                Page::parse(&read(&target))
                    .anchors
                    .contains(&fragment.into())
            };
            if !(target.exists() && (fragment.is_empty() || has_anchor())) {
                broken.push(format!("{name}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
