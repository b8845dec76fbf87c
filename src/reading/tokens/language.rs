//! The languages that have a syntax tree, and what the nodes of their trees are to us.

use std::sync::OnceLock;

/// A language that suikou can parse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Rust,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Java,
    C,
}

/// What a kind of node is. The grammars mostly agree on their names, so one table serves them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Comment,
    String,
    /// Its children are statements, or members that count as such.
    Block,
    /// A statement even where it is in no block, as after an `if` without braces.
    Statement,
    Function,
    Name,
    /// The name of a field or a method.
    Member,
    /// The arguments of a Rust macro or attribute, which may be any tokens.
    MacroTokens,
    Other,
}

impl Language {
    /// The language of a file, by its name.
    pub fn of_path(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "rs" => Self::Rust,
            "py" | "pyi" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "go" => Self::Go,
            "java" => Self::Java,
            "c" | "h" => Self::C,
            _ => return None,
        })
    }

    /// Whether it is JavaScript, with or without types.
    pub(in crate::reading) fn is_script(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript | Self::Tsx)
    }

    /// Whether a file takes effect from top to bottom. The order of its imports then matters, and
    /// so does that of two definitions with one name.
    pub(in crate::reading) fn runs_in_order(self) -> bool {
        !matches!(self, Self::Rust | Self::Go | Self::Java)
    }

    pub(super) fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::C => tree_sitter_c::LANGUAGE,
        }
        .into()
    }

    /// The name and the role of each kind of node, by its id. Asking tree-sitter each time is slow.
    pub(super) fn kinds(self) -> &'static [(String, Role)] {
        static KINDS: [OnceLock<Vec<(String, Role)>>; 8] = [const { OnceLock::new() }; 8];
        KINDS[self as usize].get_or_init(|| {
            let grammar = self.grammar();
            let describe = |id| {
                let kind = grammar.node_kind_for_id(id).unwrap_or_default();
                let role = if grammar.node_kind_is_named(id) { role_of(kind) } else { Role::Other };
                (kind.to_owned(), role)
            };
            (0..grammar.node_kind_count() as u16).map(describe).collect()
        })
    }
}

#[rustfmt::skip]
fn role_of(kind: &str) -> Role {
    match kind {
        "comment" | "line_comment" | "block_comment" | "html_comment" | "shebang"
        | "hash_bang_line" => Role::Comment,

        "string" | "string_literal" | "raw_string_literal" | "interpreted_string_literal"
        | "char_literal" | "character_literal" | "rune_literal" | "template_string"
        | "template_literal_type" | "regex" | "system_lib_string" | "format_specifier" => Role::String,

        "source_file" | "program" | "translation_unit" | "block" | "statement_block"
        | "statement_list" | "compound_statement" | "constructor_body" | "declaration_list"
        | "class_body" | "interface_body" | "annotation_type_body" | "module_body" | "object_type"
        | "field_declaration_list" | "enum_variant_list" | "enum_body" | "enum_body_declarations"
        | "enumerator_list" | "match_block" | "switch_body" | "switch_block" | "switch_case"
        | "switch_default" | "switch_block_statement_group" | "case_statement" | "preproc_if"
        | "preproc_ifdef" | "preproc_elif" | "preproc_elifdef" | "preproc_else" => Role::Block,

        "expression_statement" | "return_statement" | "throw_statement" | "break_statement"
        | "continue_statement" | "expression_case" | "type_case" | "communication_case"
        | "default_case" | "import_spec" | "const_spec" | "var_spec" | "method_elem"
        | "type_elem" => Role::Statement,

        "function_item" | "function_definition" | "function_declaration" | "function_expression"
        | "generator_function" | "generator_function_declaration" | "arrow_function"
        | "method_definition" | "method_declaration" | "constructor_declaration"
        | "func_literal" => Role::Function,

        "field_identifier" | "property_identifier" | "private_property_identifier" => Role::Member,
        "token_tree" | "token_tree_pattern" | "token_repetition"
        | "token_repetition_pattern" => Role::MacroTokens,

        "identifier" | "type_identifier" | "package_identifier" | "statement_identifier"
        | "shorthand_field_identifier" | "shorthand_property_identifier"
        | "shorthand_property_identifier_pattern" | "label_name" | "metavariable" => Role::Name,

        _ => Role::Other,
    }
}
