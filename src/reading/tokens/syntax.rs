//! The tokens of a file that has a syntax tree. Two texts that differ only in layout get the same.

use std::{mem, ops::Range};

use tree_sitter::TreeCursor;

use super::{
    classes::class_of,
    definitions, imports, jsx,
    language::{Language, Role},
    layout::Family,
    line_breaks,
    source::{ClauseKind, Definition, Source},
    token::{Class, Context, hash_of, mix},
    tree::{self, Mistakes, Node},
    writer::Writer,
};
use crate::diff::Text;

/// A tree that is deeper than this counts as not parsed, since walking it could overflow the stack.
const MOST_NESTING: usize = 300;

/// `None` if the text cannot be parsed. `condition` is what its file's name says of when it is built.
pub fn syntax_tokens(
    language: Language,
    text: &Text,
    condition: &str,
    mistakes: Mistakes,
) -> Option<Source> {
    // Without a byte-order mark and carriage returns, the parser's columns are those of the lines.
    let text: String = text.lines().flat_map(|line| [line, "\n"]).collect();
    let tree = tree::parse(language, &text, mistakes)?;
    let mut walker = Walker {
        language,
        mistakes,
        text: &text,
        cursor: tree.walk(),
        out: Writer::new(&text),
        nesting: 0,
        conditions: hash_of(condition),
        is_transparent: true,
        functions: 0,
        returns: 0,
        open_brackets: 0,
        is_in_import: false,
        comments: 0..0,
    };
    let mut root = Node::new(tree.root_node(), language);
    root.role = Role::Block;
    walker.children(root, root)?;
    walker.skip_to(text.len());

    let mut source = walker.out.source;
    source.language = Some(language);
    source.definitions.sort_by_key(|definition| definition.header);
    source.tokens.shrink_to_fit();
    source.clauses.shrink_to_fit();
    Some(source)
}

/// Goes through a tree in the order of the text. Its methods return `None` to give up.
struct Walker<'a> {
    language: Language,
    mistakes: Mistakes,
    text: &'a str,
    cursor: TreeCursor<'a>,
    out: Writer<'a>,
    nesting: usize,
    /// A hash of what encloses the innermost statement.
    conditions: u64,
    /// Whether the innermost statement is a file or a module, which is no condition by itself.
    is_transparent: bool,
    /// How many outermost functions there have been.
    functions: u32,
    /// How many `return` statements the innermost function has had. What follows one may not run.
    returns: u64,
    open_brackets: i32,
    is_in_import: bool,
    /// The bytes from the end of some code to the end of the latest comments after it.
    comments: Range<usize>,
}

/// The comments and attributes that stand right above the next statement.
#[derive(Default)]
struct Preamble {
    first_clause: Option<usize>,
    /// A hash of the attributes.
    attributes: Option<u64>,
}

impl<'a> Walker<'a> {
    fn node(&mut self, node: Node<'a>, parent: Node<'a>) -> Option<()> {
        if self.nesting == MOST_NESTING {
            return None;
        }
        self.nesting += 1;
        match node.role {
            Role::Comment => self.comment(node, false),
            Role::String => self.string(node)?,
            _ if node.raw.child_count() == 0 => self.leaf(node, parent),
            _ if node.kind == "jsx_element" => self.jsx_element(node)?,
            Role::Function => self.function(node, parent)?,
            _ => self.children(node, parent)?,
        }
        self.nesting -= 1;
        Some(())
    }

    fn children(&mut self, node: Node<'a>, parent: Node<'a>) -> Option<()> {
        let children = node.children(&mut self.cursor);
        let family =
            Family { language: self.language, text: self.text, parent, node, children: &children };
        let is_unwrapped = family.has_redundant_brackets();
        // What Rust's redundant braces hold is an expression, and no statement of its own.
        let is_block =
            node.role == Role::Block && !(is_unwrapped && self.language == Language::Rust);
        let is_macro_block = node.role == Role::MacroTokens && children[0].kind == "{";
        let first_statement =
            if is_block { end_of_header(node, &children) } else { children.len() };
        let statements = children.get(first_statement..).unwrap_or_default();
        if self.mistakes == Mistakes::Refuse
            && !line_breaks::is_well_laid_out(self.language, self.text, statements)
        {
            return None;
        }

        let mut preamble = Preamble::default();
        for (index, &child) in children.iter().enumerate() {
            let is_last = index + 1 == children.len();
            if is_unwrapped && (index == 0 || is_last) || family.is_redundant_separator(index) {
                self.pass(child);
            } else if child.role == Role::Comment {
                self.comment(child, is_block || is_macro_block);
                self.note_comment(child, &mut preamble);
            } else if (is_block || is_macro_block) && matches!(child.kind, "{" | "}") {
                self.brace(child, is_macro_block);
            } else if self.is_statement(child, node, index >= first_statement) {
                self.statement(child, node, &mut preamble)?;
            } else {
                self.node(child, node)?;
                if is_macro_block && child.kind == ";" {
                    self.out.end_clause();
                }
            }
        }
        Some(())
    }

    fn is_statement(&self, child: Node, parent: Node, is_in_block: bool) -> bool {
        match child.kind {
            // These only group the statements of the block that they are in.
            "statement_list" | "enum_body_declarations" => false,
            "type_elem" => parent.kind == "interface_type",
            _ if is_in_block => child.is_part(),
            _ => child.role == Role::Statement && self.language != Language::Rust,
        }
    }

    fn statement(
        &mut self,
        node: Node<'a>,
        parent: Node<'a>,
        preamble: &mut Preamble,
    ) -> Option<()> {
        self.out.end_clause();
        self.skip_to(node.raw.start_byte());
        let header = self.out.source.clauses.len();
        let Preamble { first_clause, attributes } = mem::take(preamble);
        let first_clause = first_clause.unwrap_or(header);

        let outer =
            (self.conditions, self.is_transparent, self.out.statement_hash, self.open_brackets);
        if !self.is_transparent {
            self.conditions = mix(self.conditions, self.out.statement_hash);
        }
        let conditions = mix(self.conditions, self.returns);
        self.returns += u64::from(node.kind == "return_statement");
        self.is_transparent = node.kind == "mod_item" && attributes.is_none();
        self.out.statement_hash = attributes.unwrap_or(0);
        self.open_brackets = 0;
        self.is_in_import = imports::is_import(self.language, node);
        self.out.depth += 1;
        self.out.start_clause(ClauseKind::Start);

        self.node(node, parent)?;

        // An import that is added below an attribute takes that away from what it was for.
        if mem::take(&mut self.is_in_import) && attributes.is_none() {
            self.split_import(header);
        }
        self.out.start_clause(ClauseKind::Rest);
        self.out.depth -= 1;
        let own_hash = self.out.statement_hash;
        (self.conditions, self.is_transparent, self.out.statement_hash, self.open_brackets) = outer;

        if matches!(node.kind, "attribute_item" | "decorator") {
            *preamble = Preamble { first_clause: Some(first_clause), attributes: Some(own_hash) };
        } else if node.kind == "inner_attribute_item" && self.text[node.bytes()].contains("cfg(") {
            self.conditions = mix(self.conditions, own_hash);
        } else if let Some(name) = definitions::name_of(node, self.text) {
            let clauses = first_clause..self.out.source.clauses.len();
            // Python's decorators come first.
            let lines_above = self.text[node.raw.start_byte()..name.start].matches('\n').count();
            let line = node.raw.start_position().row + lines_above;
            let has_name = |&at: &usize| self.out.source.lines_of(at..at + 1).end > line;
            let header = (header..clauses.end).find(has_name)?;
            let name = hash_of(&self.text[name]);
            self.out.source.definitions.push(Definition { clauses, header, name, conditions });
        }
        Some(())
    }

    /// Replaces the clause of an import, which is the last one, by one for each name.
    fn split_import(&mut self, clause: usize) {
        let source = &mut self.out.source;
        if clause + 1 != source.clauses.len() {
            return;
        }
        let Some(names) = imports::split(self.language, source.tokens_of(clause)) else { return };
        source.tokens.truncate(source.clauses[clause].tokens.start);
        source.clauses.truncate(clause);
        for tokens in names {
            source.start_clause(ClauseKind::Import { statement: clause as u32 }, self.out.depth);
            tokens.into_iter().for_each(|token| source.push(token));
        }
    }

    /// A brace around statements. Those in a macro are not parsed, but they do lie deeper.
    fn brace(&mut self, brace: Node, is_in_macro: bool) {
        self.skip_to(brace.raw.start_byte());
        if brace.kind == "}" {
            self.out.end_clause();
            self.out.depth -= u32::from(is_in_macro);
        }
        self.out.token(brace.bytes(), Class::Logic, Context::Code);
        if brace.kind == "{" || is_in_macro {
            self.out.end_clause();
        }
        if brace.kind == "{" {
            self.out.depth += u32::from(is_in_macro);
        }
    }

    fn function(&mut self, node: Node<'a>, parent: Node<'a>) -> Option<()> {
        let outer_returns = self.returns;
        if self.out.function == 0 {
            self.outermost_function(node, parent)?;
        } else {
            self.children(node, parent)?;
        }
        self.returns = outer_returns;
        Some(())
    }

    fn outermost_function(&mut self, node: Node<'a>, parent: Node<'a>) -> Option<()> {
        self.functions += 1;
        self.out.function = self.functions;
        let first = self.out.source.tokens.len();
        self.children(node, parent)?;
        self.out.function = 0;
        // The function's own name belongs to the scope around it.
        if let Some(name) = definitions::declared_name(node) {
            let hash = hash_of(&self.text[name.bytes()]);
            let mut tokens = self.out.source.tokens[first..].iter_mut();
            if let Some(token) = tokens.find(|token| token.hash == hash) {
                token.function = 0;
            }
        }
        Some(())
    }

    fn comment(&mut self, node: Node, is_in_block: bool) {
        // This names the file's interpreter, but only if nothing stands before it.
        if node.raw.start_byte() == 0 && self.text.starts_with("#!") {
            self.out.exact_text(node.raw.end_byte(), Context::Code);
            return self.out.end_clause();
        }
        let text = &self.text[node.bytes()];
        let code_end = self.code_end();
        let breaks_line = self.language == Language::Python || text.contains('\n');
        if breaks_line && self.break_would_end_statement(node.raw.end_byte()) {
            self.out.end_clause();
        }
        self.skip_to(node.raw.start_byte());
        self.out.comment(node.bytes(), is_in_block || !self.out.is_in_clause());
        self.comments = code_end..node.raw.end_byte();
        if self.language == Language::Go && text.starts_with("//go:build") {
            self.conditions = mix(self.conditions, hash_of(text));
        }
    }

    /// A comment that has just been added belongs to the next statement, unless a blank line follows.
    fn note_comment(&self, comment: Node, preamble: &mut Preamble) {
        let text = &self.text[comment.bytes()];
        let mut rest =
            self.text[comment.raw.start_byte() + text.trim_end().len()..].lines().skip(1);
        let clauses = &self.out.source.clauses;
        let is_own_line = clauses.last().is_some_and(|last| last.kind == ClauseKind::Comment);
        if is_own_line && rest.next().is_some_and(|line| !line.trim().is_empty()) {
            let lines = text.lines().filter(|line| !line.trim().is_empty()).count();
            preamble.first_clause.get_or_insert(clauses.len().saturating_sub(lines));
        } else if preamble.attributes.is_none() {
            preamble.first_clause = None;
        }
    }

    fn string(&mut self, node: Node<'a>) -> Option<()> {
        let bytes = node.bytes();
        self.skip_to(bytes.start);
        // A prefix, as in `r"…"` or `f"…"`, changes what the rest of this one string means.
        let prefix = self.text[bytes.clone()].bytes().take_while(u8::is_ascii_alphanumeric).count();
        if prefix > 0 {
            self.out.token(bytes.start..bytes.start + prefix, Class::Logic, Context::String);
        }
        for child in node.children(&mut self.cursor) {
            // Python's `{a = }` prints its own text, with the spaces.
            let is_code = child.kind == "template_substitution"
                || child.kind == "interpolation"
                    && !child.children(&mut self.cursor).iter().any(|part| part.kind == "=");
            if is_code {
                self.out.exact_text(child.raw.start_byte(), Context::String);
                self.node(child, node)?;
            }
        }
        self.out.exact_text(bytes.end, Context::String);
        Some(())
    }

    fn jsx_element(&mut self, node: Node<'a>) -> Option<()> {
        self.skip_to(node.raw.start_byte());
        for child in node.children(&mut self.cursor) {
            if matches!(child.kind, "jsx_text" | "html_character_reference") {
                continue;
            }
            jsx::text(&mut self.out, self.text, child.raw.start_byte());
            if jsx::is_space(&self.text[child.bytes()]) {
                self.out.token_as(" ", child.bytes(), Class::Space, Context::String);
            } else {
                self.node(child, node)?;
            }
        }
        Some(())
    }

    fn leaf(&mut self, node: Node, parent: Node) {
        let bytes = node.bytes();
        let text = &self.text[bytes.clone()];
        if node.kind == "line_continuation" || text.trim_ascii().is_empty() {
            return;
        }
        self.skip_to(bytes.start);
        // The body of a C macro is not parsed, so its white space may matter.
        if node.kind == "preproc_arg" || text.contains('\n') {
            return self.out.exact_text(bytes.start + text.trim_ascii_end().len(), Context::Code);
        }
        let follows_dot =
            self.text[..bytes.start].ends_with('.') && !self.text[..bytes.start].ends_with("..");
        let names_argument =
            parent.kind == "keyword_argument" && parent.raw.start_byte() == bytes.start;
        self.out.token(bytes, class_of(text, node, parent), Context::Code);
        if let Some(token) = self.out.source.tokens.last_mut() {
            token.is_member =
                !self.is_in_import && (node.role == Role::Member || follows_dot || names_argument);
            self.open_brackets += token.nesting();
        }
    }

    /// Goes past a node that is mere layout.
    fn pass(&mut self, node: Node) {
        let Range { start, end } = node.bytes();
        if start == end {
            return;
        }
        self.skip_to(start);
        self.out.position = end;
        match node.kind {
            "(" => self.open_brackets += 1,
            ")" => self.open_brackets -= 1,
            _ => {}
        }
    }

    /// Goes past the white space before `end`. Anything else that the grammar passed over becomes a
    /// token, so that no edit can hide between the nodes of the tree.
    fn skip_to(&mut self, end: usize) {
        let start = self.out.position.min(end);
        let text = self.text;
        for (offset, letter) in text[start..end].char_indices() {
            let at = start + offset;
            let is_continued = text[..at].ends_with('\\');
            match letter {
                ' ' | '\t' => {}
                '\\' if text[at + 1..].starts_with('\n') => {}
                '\n' => {
                    if !is_continued
                        && self.out.is_in_clause()
                        && self.break_would_end_statement(end)
                    {
                        self.out.end_clause();
                    }
                }
                _ => self.out.token(at..at + letter.len_utf8(), Class::Logic, Context::Code),
            }
        }
        self.out.position = self.out.position.max(end);
    }

    /// The byte at which the code so far ends, without the comments after it.
    fn code_end(&self) -> usize {
        if self.out.position == self.comments.end { self.comments.start } else { self.out.position }
    }

    /// Whether a line break between the code so far and that at `next` would end the statement.
    fn break_would_end_statement(&self, next: usize) -> bool {
        let before = &self.text[..self.code_end()];
        let after = &self.text[next..];
        line_breaks::ends_statement(self.language, before, after, self.open_brackets > 0)
    }
}

/// The index of the first child of a block that can be a statement, after a label or a condition.
fn end_of_header(block: Node, children: &[Node]) -> usize {
    match block.kind {
        "switch_case" | "case_statement" | "switch_block_statement_group" => {
            children.iter().position(|child| child.kind == ":").unwrap_or(0)
        }
        "preproc_if" | "preproc_ifdef" | "preproc_elif" | "preproc_elifdef" => 2,
        _ => 0,
    }
}
