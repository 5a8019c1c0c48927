//! Every place in a Python or JavaScript file where one of the fixed operators applies.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use tree_sitter::{Node, Parser};

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Python,
    JavaScript,
}

pub struct Site {
    pub line: usize,
    pub column: usize,
    pub operator: &'static str,
    pub bytes: Range<usize>,
    pub replacement: String,
}

/// An operator token, and what it becomes.
const SWAPS: &[(&str, &str)] = &[
    ("==", "!="),
    ("!=", "=="),
    ("===", "!=="),
    ("!==", "==="),
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("in", "not in"),
    ("not in", "in"),
    ("is", "is not"),
    ("is not", "is"),
    ("and", "or"),
    ("or", "and"),
    ("&&", "||"),
    ("||", "&&"),
    ("+", "-"),
    ("-", "+"),
    ("*", "/"),
    ("/", "*"),
];

/// What these hold is a type, an import or an error's wording, which is no part of an answer.
const NOT_ENTERED: &[&str] =
    &["type", "import_statement", "import_from_statement", "raise_statement", "throw_statement"];

/// Only code inside functions, and the constants that it reads, sign and verify. These statements
/// wire modules together, or are a compiler's own helpers.
const WIRING: &[&str] = &[
    "__all__",
    "__version__",
    "var __",
    "exports.",
    "__exportStar(",
    "Object.defineProperty(exports",
];

impl Language {
    pub fn of(file: &std::path::Path) -> Option<Self> {
        match file.extension()?.to_str()? {
            "py" => Some(Self::Python),
            "js" | "mjs" => Some(Self::JavaScript),
            _ => None,
        }
    }

    fn spell(self, python: &str, javascript: &str) -> String {
        if self == Self::Python { python } else { javascript }.to_owned()
    }
}

impl Site {
    pub fn apply(&self, source: &str) -> String {
        [&source[..self.bytes.start], &self.replacement, &source[self.bytes.end..]].concat()
    }
}

/// In the order of the source.
pub fn find(language: Language, source: &str) -> Result<Vec<Site>> {
    let mut parser = Parser::new();
    parser.set_language(&match language {
        Language::Python => tree_sitter_python::LANGUAGE.into(),
        Language::JavaScript => tree_sitter_javascript::LANGUAGE.into(),
    })?;
    let tree = parser.parse(source, None).context("the parser gave up")?;
    ensure!(!tree.root_node().has_error(), "it has a syntax error");
    let (mut sites, mut pending) = (Vec::new(), vec![tree.root_node()]);
    while let Some(node) = pending.pop() {
        if node.parent().is_some() && is_inert(node, source) {
            continue;
        }
        let start = node.start_position();
        sites.extend(mutations(language, node, source).into_iter().map(
            |(operator, replacement)| {
                let (line, column) = (start.row + 1, start.column + 1);
                Site { line, column, operator, bytes: node.byte_range(), replacement }
            },
        ));
        if !NOT_ENTERED.contains(&node.kind()) {
            pending.extend(Vec::from_iter(node.children(&mut node.walk())).into_iter().rev());
        }
    }
    Ok(sites)
}

/// A docstring, `"use strict"`, or a module's wiring.
fn is_inert(node: Node<'_>, source: &str) -> bool {
    let text = &source[node.byte_range()];
    let is_top_level = node.parent().is_some_and(|parent| parent.parent().is_none());
    let is_lone_string = node.kind() == "expression_statement"
        && node.child(0).is_some_and(|child| child.kind() == "string");
    is_lone_string
        || text.starts_with("require(")
        || is_top_level && WIRING.iter().any(|start| text.starts_with(start))
}

fn mutations(language: Language, node: Node<'_>, source: &str) -> Vec<(&'static str, String)> {
    let text = |node: Node<'_>| &source[node.byte_range()];
    let Some(parent) = node.parent() else { return Vec::new() };
    let mut found = Vec::new();
    let is_condition = match parent.kind() {
        "if_statement" | "elif_clause" | "ternary_expression" => {
            parent.child_by_field_name("condition") == Some(node)
        }
        "conditional_expression" => parent.named_child(1) == Some(node),
        "if_clause" => node.is_named(),
        _ => false,
    };
    if is_condition {
        found.push(("always", language.spell("True", "(true)")));
        found.push(("never", language.spell("False", "(false)")));
    }
    let is_operation = matches!(
        parent.kind(),
        "binary_expression" | "binary_operator" | "boolean_operator" | "comparison_operator"
    );
    let own = match node.kind() {
        "in" if language == Language::JavaScript => None,
        token if is_operation && !node.is_named() => {
            SWAPS.iter().find(|(from, _)| *from == token).map(|(_, to)| ("swap", to.to_string()))
        }
        "not" if parent.kind() == "not_operator" => Some(("drop-not", String::new())),
        "!" => Some(("drop-not", String::new())),
        "true" => Some(("flip", language.spell("False", "false"))),
        "false" => Some(("flip", language.spell("True", "true"))),
        // `void 0` is a compiler's way to write `undefined`.
        "integer" | "number" if !text(parent).starts_with("void") => {
            text(node).parse::<f64>().ok().map(|value| ("add-one", (value + 1.0).to_string()))
        }
        "string" | "template_string" => {
            let end = node.child(node.child_count() - 1).map_or(0, |it| it.start_byte());
            let (before, after) = (&source[node.start_byte()..end], &source[end..node.end_byte()]);
            Some(("append-x", format!("{before}X{after}")))
        }
        "call" | "call_expression" => {
            receiver_of_plain_call(node).map(|receiver| ("drop-call", text(receiver).to_owned()))
        }
        _ if is_removable(node) => Some(("delete", language.spell("pass", ";"))),
        _ => None,
    };
    found.extend(own);
    found
}

/// The `name` of `name.lower()`: a method that is called with no arguments.
fn receiver_of_plain_call(call: Node<'_>) -> Option<Node<'_>> {
    call.child_by_field_name("arguments").filter(|it| it.named_child_count() == 0)?;
    call.child_by_field_name("function")?.child_by_field_name("object")
}

/// A statement that is there for its effect, and binds no name that later ones need.
fn is_removable(statement: Node<'_>) -> bool {
    match statement.kind() {
        "raise_statement" | "throw_statement" | "break_statement" | "continue_statement" => true,
        "expression_statement" => statement.child(0).is_some_and(|it| {
            let target = it.child_by_field_name("left").map(|left| left.kind());
            it.kind() != "ellipsis"
                && (it.kind() != "assignment" || matches!(target, Some("attribute" | "subscript")))
        }),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mutants(language: Language, source: &str) -> Vec<String> {
        let sites = find(language, source).expect("it parses");
        Vec::from_iter(sites.iter().map(|site| site.apply(source)))
    }

    #[test]
    fn python_is_mutated_but_for_its_wording() {
        assert_eq!(
            mutants(Language::Python, "if a.b() not in c: raise E('no', 1)"),
            [
                "if True: raise E('no', 1)",
                "if False: raise E('no', 1)",
                "if a not in c: raise E('no', 1)",
                "if a.b() in c: raise E('no', 1)",
                "if a.b() not in c: pass",
            ]
        );
        assert_eq!(
            mutants(Language::Python, "'Doc.'\n__all__ = ['a']\na: L['b'] = not b'c'"),
            [
                "'Doc.'\n__all__ = ['a']\na: L['b'] =  b'c'",
                "'Doc.'\n__all__ = ['a']\na: L['b'] = not b'cX'"
            ]
        );
    }

    #[test]
    fn javascript_is_mutated_but_for_its_wiring() {
        assert_eq!(
            mutants(Language::JavaScript, "f(!a < 1, `${true}`);"),
            [
                ";",
                "f(a < 1, `${true}`);",
                "f(!a <= 1, `${true}`);",
                "f(!a < 2, `${true}`);",
                "f(!a < 1, `${true}X`);",
                "f(!a < 1, `${false}`);",
            ]
        );
        let wiring = "'use strict'; exports.a = 1; const b = require('c');";
        assert!(mutants(Language::JavaScript, wiring).is_empty());
    }
}
