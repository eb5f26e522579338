//! The parts that web pages are made of. Every argument is text, and is escaped here.

use super::{html::escape, table::Table};

pub fn paragraph(text: &str) -> String {
    format!("<p>{}</p>\n", escape(text))
}

/// A paragraph that stands out.
pub fn lead(text: &str) -> String {
    format!("<p class=lead>{}</p>\n", escape(text))
}

/// `about` may be empty.
pub fn section(heading: &str, about: &str, table: &Table) -> String {
    let about = if about.is_empty() {
        String::new()
    } else {
        paragraph(about)
    };
    format!("<h2>{}</h2>\n{about}{}", escape(heading), table.html())
}

/// A table that shows once its summary is clicked.
pub fn details(summary: &str, table: &Table) -> String {
    format!(
        "<details><summary>{}</summary>\n{}</details>\n",
        escape(summary),
        table.html()
    )
}

pub fn warnings(warnings: &[String]) -> String {
    let items = warnings.iter();
    items
        .map(|it| format!("<p class=warning>Note: {}.</p>\n", escape(it)))
        .collect()
}

/// A number in large type.
pub struct Card {
    pub name: String,
    pub value: String,
    pub lines: Vec<String>,
    /// Of the style sheet.
    pub class: &'static str,
}

pub fn cards(cards: impl Iterator<Item = Card>) -> String {
    let card = |card: Card| {
        let (name, value) = (escape(&card.name), escape(&card.value));
        let lines = card
            .lines
            .iter()
            .map(|line| format!("<small>{}</small>", escape(line)));
        let lines: String = lines.collect();
        format!(
            "<li class=\"{}\">{name}<b>{value}</b>{lines}</li>\n",
            card.class
        )
    };
    format!(
        "<ul class=cards>\n{}</ul>\n",
        cards.map(card).collect::<String>()
    )
}
