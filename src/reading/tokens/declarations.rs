//! Whether a name is declared at some place, for a reader who looks for its definition.

use tree_sitter::{Point, Tree};

use super::{
    definitions::declared_name,
    language::{Language, Role},
    tree::{self, Mistakes, Node},
};

/// What a name is at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mention {
    /// A function, a type, a field or a constant is declared.
    Definition,
    /// A variable is declared inside a function.
    LocalVariable,
    Use,
}

/// The syntax tree of a file, which may have mistakes.
pub struct Syntax {
    language: Language,
    tree: Tree,
}

impl Syntax {
    /// `None` if the text is too hard to parse.
    pub fn parse(language: Language, text: &str) -> Option<Self> {
        let text = text.trim_start_matches('\u{feff}');
        Some(Self { language, tree: tree::parse(language, text, Mistakes::Allow)? })
    }

    /// What the name is that starts at this line and column. `None` if the tree cannot tell, as inside a macro.
    pub fn mention_at(&self, line: usize, column: usize) -> Option<Mention> {
        let start = Point::new(line, column);
        let end = Point::new(line, column + 1);
        let raw = self.tree.root_node().descendant_for_point_range(start, end)?;
        let name = Node::new(raw, self.language);
        let ancestors = name.ancestors(&self.tree);
        if ancestors.iter().any(|node| node.raw.is_error() || node.role == Role::MacroTokens) {
            return None;
        }
        // C has the name up to a few declarators below its declaration.
        let Some(level) = ancestors.iter().take(5).position(|node| declares(*node, name)) else {
            return Some(Mention::Use);
        };
        let is_in_function = ancestors[level + 1..].iter().any(|node| node.role == Role::Function);
        let is_local = is_in_function && is_variable(ancestors[level]);
        Some(if is_local { Mention::LocalVariable } else { Mention::Definition })
    }
}

#[rustfmt::skip]
fn declares(node: Node, name: Node) -> bool {
    let is_name = |part: Node| part.raw == name.raw;
    let is_in_list = |list: Node| is_name(list) || name.raw.parent() == Some(list.raw) && list.kind.ends_with("_list");
    match node.kind {
        "import_spec" | "extern_crate_declaration" | "parameter_declaration"
        | "variadic_parameter_declaration" | "type_parameter_declaration" => false,
        "let_declaration" => node.field("pattern").is_some_and(is_name),
        "assignment" | "short_var_declaration" => node.field("left").is_some_and(is_in_list),
        "field_definition" => node.field("property").is_some_and(is_name),
        "struct_specifier" | "enum_specifier" | "union_specifier" if node.field("body").is_none() => false,
        // A prototype only announces a function.
        "declaration" if name.raw.parent().is_some_and(|it| it.kind() == "function_declarator") => false,
        "declaration" | "variable_declarator" | "enum_variant" | "enum_constant" | "enumerator"
        | "enum_assignment" | "method_elem" | "type_alias" | "internal_module" | "preproc_def"
        | "preproc_function_def" | "struct_specifier" | "enum_specifier" | "union_specifier" => {
            declared_name(node).is_some_and(is_name)
        }
        kind => {
            let endings = ["_item", "_declaration", "_definition", "_signature", "_spec"];
            endings.iter().any(|ending| kind.ends_with(ending)) && declared_name(node).is_some_and(is_name)
        }
    }
}

#[rustfmt::skip]
fn is_variable(declaration: Node) -> bool {
    matches!(
        declaration.kind,
        "let_declaration" | "assignment" | "short_var_declaration" | "var_spec" | "declaration"
            | "variable_declarator"
    )
}
