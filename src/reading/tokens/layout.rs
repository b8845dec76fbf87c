//! The signs that a formatter may add or remove, because they leave the syntax tree as it is.
//!
//! Each rule lists where a sign is known to be redundant. Anywhere else, it is a token like any other.

use super::{
    language::{Language, Role},
    tree::Node,
};

/// A node, with what is needed to tell which of its children are mere layout.
#[derive(Clone, Copy)]
pub(super) struct Family<'a> {
    pub language: Language,
    pub text: &'a str,
    pub parent: Node<'a>,
    pub node: Node<'a>,
    pub children: &'a [Node<'a>],
}

impl<'a> Family<'a> {
    /// Whether the child at `index` is a comma or a semicolon that changes nothing.
    pub fn is_redundant_separator(&self, index: usize) -> bool {
        match self.children[index].kind {
            // In `static; f() {}`, the semicolon turns a modifier into a field.
            _ if self.node.kind == "class_body" => false,
            "," => self.is_redundant_comma(index),
            ";" => self.is_redundant_semicolon(index),
            "|" => index == 0 && self.language.is_script() && self.node.kind == "union_type",
            _ => false,
        }
    }

    #[rustfmt::skip]
    fn is_redundant_comma(&self, index: usize) -> bool {
        // These commas only part clauses, which are told apart in any case.
        if self.node.role == Role::Block || self.node.kind == "match_arm" {
            return true;
        }
        let is_code = |child: &&Node| child.role != Role::Comment;
        let next = self.children[index + 1..].iter().find(is_code);
        if !next.is_none_or(|next| matches!(next.kind, ")" | "]" | "}" | ">")) {
            return false;
        }
        // In JavaScript, `[a,,]` has a hole.
        if !self.children[..index].iter().rfind(is_code).is_some_and(|before| before.is_part()) {
            return false;
        }
        match self.node.kind {
            "arguments" | "argument_list" | "parameters" | "formal_parameters" | "parameter_list"
            | "array" | "array_expression" | "array_initializer" | "array_pattern" | "list"
            | "list_pattern" | "set" | "dictionary" | "object" | "object_pattern"
            | "field_initializer_list" | "ordered_field_declaration_list" | "initializer_list"
            | "literal_value" | "struct_pattern" | "tuple_struct_pattern" | "slice_pattern"
            | "type_arguments" | "type_parameters" | "type_parameter_list" | "where_clause"
            | "use_list" | "named_imports" | "export_clause" | "import_from_statement" => true,
            "with_clause" => self.children[0].kind == "(",
            "tuple_type" if self.language.is_script() => true,
            // The comma is what makes a tuple of one.
            "tuple" | "tuple_expression" | "tuple_pattern" | "tuple_type" | "expression_list"
            | "pattern_list" | "subscript" | "type_parameter" => self.parts().count() > self.least_parts(),
            _ => false,
        }
    }

    /// How many parts a tuple of one has. `a[b,]` has two.
    fn least_parts(&self) -> usize {
        if self.node.kind == "subscript" { 2 } else { 1 }
    }

    /// Where a line break can end a statement, a semicolon says no more than the next clause does.
    fn is_redundant_semicolon(&self, index: usize) -> bool {
        match self.language {
            Language::Python | Language::Go => self.node.role == Role::Block,
            Language::Rust => is_jump(self.node),
            Language::Java | Language::C => false,
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                let ends_statement = index > 0 && index + 1 == self.children.len();
                self.node.role == Role::Block
                    || ends_statement && self.parent.kind != "for_statement"
            }
        }
    }

    /// Whether the node's first and last children are brackets that change nothing.
    pub fn has_redundant_brackets(&self) -> bool {
        match self.node.kind {
            "parenthesized_expression" => self.only_part().is_some_and(|inner| self.is_free(inner)),
            "tuple" | "tuple_pattern" => self.is_bare_tuple(),
            "with_clause" => {
                self.children[0].kind == "(" && self.text_of(self.node).contains(" as ")
            }
            "block" | "statement_block" => self.only_part().is_some_and(|only| self.is_body(only)),
            _ => false,
        }
    }

    /// Python needs no parentheses around a tuple that is all of one side of a statement.
    fn is_bare_tuple(&self) -> bool {
        self.language == Language::Python
            && matches!(self.parent.kind, "assignment" | "return_statement" | "for_statement")
            && self.parts().count() > 1
    }

    /// Whether `only`, which is all that a block holds, could stand there without the braces.
    fn is_body(&self, only: Node) -> bool {
        match self.language {
            Language::Rust => {
                let is_value = !self.text_of(only).ends_with(';') && !only.kind.ends_with("_item");
                matches!(self.parent.kind, "closure_expression" | "match_arm")
                    && (is_value || is_jump(only))
            }
            // In C, a macro can hide two statements in what looks like one.
            Language::C | Language::Go | Language::Python => false,
            Language::Java | Language::JavaScript | Language::TypeScript | Language::Tsx => {
                only.role == Role::Statement
                    && matches!(
                        self.parent.kind,
                        "if_statement" | "else_clause" | "for_in_statement" | "while_statement"
                    )
            }
        }
    }

    /// Whether `inner` would be parsed the same without the parentheses around it.
    #[rustfmt::skip]
    fn is_free(&self, inner: Node) -> bool {
        let needs_them = matches!(
            inner.kind,
            "sequence_expression" | "comma_expression" | "named_expression" | "yield"
                | "assignment_expression" | "struct_expression" | "composite_literal"
        );
        // `() => ({})` gives an object, and `() => {}` gives nothing.
        let is_object = self.language.is_script() && self.text_of(inner).starts_with('{');
        let is_unpacked = self.language == Language::Python && self.text_of(inner).starts_with('*');
        if needs_them || is_object || is_unpacked {
            return false;
        }
        // In C, any name may be a macro, whose text the parentheses hold together.
        if self.language == Language::C {
            return self.parent.kind == "return_statement";
        }
        match self.parent.kind {
            "arguments" | "argument_list" | "keyword_argument" | "array" | "array_expression"
            | "list" | "tuple" | "pair" | "field_initializer" | "let_declaration"
            | "variable_declarator" | "assignment" | "augmented_assignment" | "return_statement"
            | "return_expression" | "throw_statement" | "assert_statement" | "arrow_function"
            | "jsx_expression" | "public_field_definition" | "field_definition"
            | "parenthesized_expression" | "if_expression" | "while_expression" | "elif_clause"
            | "expression_list" | "default_parameter" | "typed_default_parameter" | "type" => true,
            "assignment_expression" | "augmented_assignment_expression" => !self.is_first_child(),
            // In other languages, the parentheses around a condition are part of the statement.
            "if_statement" | "while_statement" | "for_statement" | "expression_statement" => {
                matches!(self.language, Language::Python | Language::Go)
            }
            "binary_expression" | "binary_operator" | "boolean_operator" | "comparison_operator" => {
                is_operand(inner) || self.binds_tighter(inner)
            }
            "ternary_expression" | "conditional_expression" => {
                let is_branch = inner.kind == "ternary_expression" && !self.is_first_child();
                is_operand(inner) || precedence(inner).is_some() || is_branch
            }
            _ => false,
        }
    }

    /// Whether the operator of `inner` would be applied before that of the parent in any case.
    fn binds_tighter(&self, inner: Node) -> bool {
        match (precedence(inner), precedence(self.parent)) {
            (Some(inner), Some(outer)) if inner == outer => {
                inner != Precedence::Comparison && self.is_first_child()
            }
            (Some(inner), Some(outer)) => inner > outer,
            _ => false,
        }
    }

    fn is_first_child(&self) -> bool {
        self.node.raw.start_byte() == self.parent.raw.start_byte()
    }

    fn parts(&self) -> impl Iterator<Item = Node<'a>> {
        self.children.iter().copied().filter(|child| child.is_part())
    }

    fn only_part(&self) -> Option<Node<'a>> {
        let mut parts = self.parts();
        parts.next().filter(|_| parts.next().is_none())
    }

    fn text_of(&self, node: Node) -> &'a str {
        &self.text[node.bytes()]
    }
}

/// The levels on which all our languages agree, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Or,
    And,
    Comparison,
    Sum,
    Product,
}

fn precedence(node: Node) -> Option<Precedence> {
    let operator = match node.kind {
        "comparison_operator" => return Some(Precedence::Comparison),
        "binary_expression" | "binary_operator" | "boolean_operator" => node.field("operator")?,
        _ => return None,
    };
    Some(match operator.kind {
        "||" | "or" => Precedence::Or,
        "&&" | "and" => Precedence::And,
        "==" | "!=" | "===" | "!==" | "<" | "<=" | ">" | ">=" => Precedence::Comparison,
        "+" | "-" => Precedence::Sum,
        "*" | "/" | "%" => Precedence::Product,
        _ => return None,
    })
}

/// Whether no operator beside `node` could take a part of it.
#[rustfmt::skip]
fn is_operand(node: Node) -> bool {
    matches!(node.role, Role::Name | Role::String)
        || matches!(
            node.kind,
            "call" | "call_expression" | "method_invocation" | "attribute" | "member_expression"
                | "field_expression" | "selector_expression" | "subscript" | "jsx_element"
                | "jsx_self_closing_element"
        )
}

/// Whether `node` is a statement of Rust that leaves its block, and so has no value to lose.
/// rustfmt turns `=> return a,` into `=> { return a; }`.
fn is_jump(node: Node) -> bool {
    node.kind == "expression_statement"
        && node.first_part().is_some_and(|inner| {
            matches!(inner.kind, "return_expression" | "break_expression" | "continue_expression")
        })
}
