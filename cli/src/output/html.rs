//! A web page that needs no other file, and runs no script.

use crate::printable::printable;

/// Makes any text safe in an element or a quoted attribute.
pub fn escape(text: &str) -> String {
    let entities = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('"', "&quot;"),
        ('\'', "&#39;"),
    ];
    entities
        .iter()
        .fold(printable(text), |text, (sign, entity)| {
            text.replace(*sign, entity)
        })
}

/// `title` is text, and `body` is HTML.
pub fn page(title: &str, body: &str) -> String {
    let (title, style, version) = (
        escape(title),
        include_str!("page.css"),
        env!("CARGO_PKG_VERSION"),
    );
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<h1>{title}</h1>
{body}<footer>labelmeter {version}</footer>
</body>
</html>
"#
    )
}
