//! The preprocessor's expressions. Every value is text, and text that reads as a whole number is one.

/// From the loosest to the tightest. Within a level, the longer sign comes first.
const OPERATORS: [&[&str]; 5] = [&["||"], &["&&"], &["==", "!=", "<=", ">=", "<", ">"], &["+", "-"], &["*", "/"]];

pub(super) enum Expression<'a> {
    Literal(&'a str),
    Name(&'a str),
    Call(&'a str, Vec<&'a str>),
    Bracketed(&'a str),
    /// Operands of one level, each with the operator before it. The first has none.
    Chain(Vec<(&'a str, &'a str)>),
}

/// Takes apart the outermost level only, so the caller's limit on depth is the only one needed.
pub(super) fn parse(text: &str) -> Option<Expression<'_>> {
    let text = text.trim();
    if let Some(chain) = OPERATORS.iter().map(|level| split(text, level)).find(|chain| chain.len() > 1) {
        return Some(Expression::Chain(chain));
    }
    let quoted = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    let (name, rest) = text.split_at(word_length(text));
    Some(match (quoted, name, arguments(rest)) {
        (Some(literal), ..) => Expression::Literal(literal),
        _ if text.parse::<i64>().is_ok() => Expression::Literal(text),
        (_, "", Some((inner, ""))) if inner.len() == 1 => Expression::Bracketed(inner[0]),
        (_, "", _) => return None,
        (_, name, Some((arguments, ""))) => Expression::Call(name, arguments),
        (_, name, _) => rest.is_empty().then_some(Expression::Name(name))?,
    })
}

pub(super) fn is_true(value: &str) -> bool {
    !["", "0", "false"].contains(&value)
}

pub(super) fn truth(holds: bool) -> String {
    u8::from(holds).to_string()
}

pub(super) fn apply(left: &str, operator: &str, right: &str) -> Option<String> {
    let numbers = left.parse::<i64>().ok().zip(right.parse::<i64>().ok());
    let order = numbers.map_or_else(|| left.cmp(right), |(left, right)| left.cmp(&right));
    Some(match (operator, numbers) {
        ("||", _) => truth(is_true(left) || is_true(right)),
        ("&&", _) => truth(is_true(left) && is_true(right)),
        ("==", _) => truth(order.is_eq()),
        ("!=", _) => truth(order.is_ne()),
        ("<", _) => truth(order.is_lt()),
        (">", _) => truth(order.is_gt()),
        ("<=", _) => truth(order.is_le()),
        (">=", _) => truth(order.is_ge()),
        ("+", None) => [left, right].concat(),
        ("+", Some((left, right))) => left.checked_add(right)?.to_string(),
        ("-", Some((left, right))) => left.checked_sub(right)?.to_string(),
        ("*", Some((left, right))) => left.checked_mul(right)?.to_string(),
        (_, numbers) => numbers.and_then(|(left, right)| left.checked_div(right))?.to_string(),
    })
}

/// The built-in functions that depend on their arguments alone.
pub(super) fn built_in(name: &str, arguments: &[String]) -> Option<String> {
    Some(match (name, arguments) {
        ("%true", []) => truth(true),
        ("%false", []) => truth(false),
        ("%newline", []) => "\\n".to_owned(),
        ("%not", [value]) => truth(!is_true(value)),
        ("%string" | "%intval", [value]) => value.clone(),
        ("%strlen", [text]) => text.chars().count().to_string(),
        ("%upper", [text]) => text.to_uppercase(),
        ("%lower", [text]) => text.to_lowercase(),
        _ => return None,
    })
}

/// Of the name that `text` starts with; 0 if there is none.
pub(super) fn word_length(text: &str) -> usize {
    let is_in_word = |at: usize, c: char| c.is_alphanumeric() || c == '_' || at == 0 && matches!(c, '$' | '%');
    text.char_indices().find(|&(at, c)| !is_in_word(at, c)).map_or(text.len(), |(at, _)| at)
}

/// The list in the brackets that `text` starts with, and the text after them.
pub(super) fn arguments(text: &str) -> Option<(Vec<&str>, &str)> {
    let inner = text.strip_prefix('(')?;
    let end = outermost(inner).find(|&at| inner[at..].starts_with(')'))?;
    let list = split(&inner[..end], &[","]).into_iter().map(|(_, item)| item.trim());
    Some((if inner[..end].trim().is_empty() { Vec::new() } else { list.collect() }, &inner[end + 1..]))
}

/// Each piece with the sign before it. A `-` that follows no operand belongs to a number.
fn split<'a>(text: &'a str, signs: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    let (mut pieces, mut before, mut start) = (Vec::new(), "", 0);
    for at in outermost(text) {
        let Some(&sign) = signs.iter().find(|&sign| at >= start && text[at..].starts_with(sign)) else { continue };
        let piece = text[start..at].trim_end();
        if sign != "-" || !(piece.is_empty() || piece.ends_with(['*', '/'])) {
            pieces.push((before, piece));
            (before, start) = (sign, at + sign.len());
        }
    }
    pieces.push((before, &text[start..]));
    pieces
}

/// The offsets of the characters outside quotes and brackets. An apostrophe inside a word is no quote.
fn outermost(text: &str) -> impl Iterator<Item = usize> {
    let (mut quote, mut depth) = (None, 0_usize);
    text.char_indices().filter_map(move |(at, c)| {
        match (quote, c) {
            (Some(open), _) => quote = quote.filter(|_| c != open),
            (_, '"') => quote = Some(c),
            (_, '\'') if !text[..at].ends_with(char::is_alphanumeric) => quote = Some(c),
            (_, '(') => depth += 1,
            (_, ')') if depth > 0 => depth -= 1,
            _ => return (depth == 0).then_some(at),
        }
        None
    })
}
