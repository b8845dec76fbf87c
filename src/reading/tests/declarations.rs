use super::*;

/// What the first `NAME` is in `text`.
fn mention(path: &str, text: &str) -> Option<Mention> {
    let (line, column) =
        text.lines().zip(0..).find_map(|(line, at)| Some((at, line.find("NAME")?)))?;
    Syntax::parse(Language::of_path(path)?, text)?.mention_at(line, column)
}

#[test]
fn definitions_are_known_in_every_language() {
    for (path, text) in [
        ("a.rs", "pub(crate) async fn\nNAME<T>(a: u8) {}"),
        ("a.rs", "enum A { NAME(u8) }"),
        ("a.rs", "struct A { NAME: u8 }"),
        ("a.rs", "macro_rules! NAME { () => {} }"),
        ("a.py", "class A:\n    def NAME(self): pass"),
        ("a.py", "a, NAME = 30, 2"),
        ("a.js", "class A { async NAME(\nrequest) {} }"),
        ("a.ts", "interface A { NAME(): void }"),
        ("a.tsx", "export const NAME = () => <a/>;"),
        ("a.go", "func (s *Server) NAME(w Writer) {}"),
        ("a.go", "type (\nNAME struct{}\n)"),
        ("a.java", "class A { static int NAME(\nint a) {} }"),
        ("a.c", "#define NAME 12\n"),
        ("a.c", "static int *\nNAME(struct file *file)\n{}\n MISTAKE ("),
    ] {
        assert_eq!(mention(path, text), Some(Mention::Definition), "{text}");
    }
}

#[test]
fn a_variable_in_a_function_is_local() {
    for (path, text) in [
        ("a.rs", "fn f() { let mut NAME = 1; }"),
        ("a.py", "def f():\n    NAME = 1"),
        ("a.js", "function f() { const NAME = 1; }"),
        ("a.go", "func f() { a, NAME := g() }"),
        ("a.c", "void f() { int NAME = 1; }"),
    ] {
        assert_eq!(mention(path, text), Some(Mention::LocalVariable), "{text}");
    }
}

#[test]
fn uses_are_not_taken_for_definitions() {
    for (path, text) in [
        ("a.rs", "fn f() { let a = NAME(&mut b); }"),
        ("a.rs", "impl NAME for A {}"),
        ("a.rs", "use crate::NAME;"),
        ("a.py", "a = '''\ndef NAME():\n'''"),
        ("a.js", "/*\nfunction NAME() {}\n*/"),
        ("a.js", "NAME('a', () => {});"),
        ("a.java", "class A { int b = c.NAME(); }"),
        ("a.c", "struct NAME *pointer;"),
        ("a.c", "int NAME(void);"),
    ] {
        assert_eq!(mention(path, text), Some(Mention::Use), "{text}");
    }
}

#[test]
fn the_tree_cannot_tell_inside_a_macro() {
    assert_eq!(mention("a.rs", "only_on_unix! { fn NAME() {} }"), None);
}
