//! Makes text from files safe to show.

/// A spreadsheet runs a cell that begins with one of these.
const FORMULA_SIGNS: [char; 4] = ['=', '+', '-', '@'];

fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(FORMULA_SIGNS)
}

/// A CSV cell that a spreadsheet shows, and does not run.
pub fn guarded(text: &str) -> String {
    let guard = if is_formula(text) { "'" } else { "" };
    format!("{guard}{}", printable(text))
}

/// Takes off the quote that [`guarded`] puts before a formula.
pub fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'')
        .filter(|rest| is_formula(rest))
        .unwrap_or(text)
}

/// Spells out the characters that would command a terminal or reorder the text around them.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
