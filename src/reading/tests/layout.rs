use super::*;

#[track_caller]
fn assert_layout(path: &str, a: &str, b: &str) {
    for (old, new) in [(a, b), (b, a)] {
        let case = edit(path, &format!("{old}\n"), &format!("{new}\n"));
        assert_eq!(case.lines(|reason| reason != Reason::Layout), [""; 0]);
        assert_ne!(case.folded(), [""; 0]);
    }
}

/// Even if it is made in three places.
#[track_caller]
fn assert_no_layout(path: &str, a: &str, b: &str) {
    for (old, new) in [(a, b), (b, a)] {
        let (old, new) = (format!("{old}\n"), format!("{new}\n"));
        let case = change(&[(path, old.as_str(), new.as_str()); 3]);
        assert_ne!(case.to_read(), [""; 0], "{old} became {new}");
    }
}

#[test]
fn the_same_tree_wrapped_or_indented_differently_is_layout() {
    assert_layout("a.rs", "fn f() { a.b().c(1) }", "fn f() {\n    a.b()\n\n        .c(1)\n}");
    assert_layout("a.py", "if a:\n  b(1, 2)", "if a:\n    b(1,\n      2)");
    assert_layout("a.py", "a = 1 + 2", "a = 1 + \\\n    2");
    assert_layout("a.js", "a(); b();", "a()\nb()");
    assert_layout(
        "a.ts",
        "type A = { a: B; c: D | E };",
        "type A = {\n  a: B\n  c:\n    | D\n    | E\n};",
    );
    assert_layout("a.go", "func f() { a(); b() }", "func f() {\n\ta()\n\tb()\n}");
    assert_layout("a.java", "class A { int a = 1; }", "class A {\n  int a =\n    1;\n}");
    assert_layout("a.c", "int f(void) { return 1; }", "int\nf (void)\n{\n  return 1;\n}");
    assert_layout(
        "a.c",
        "#if A\n#include <b>\n#else\nint c;\n#endif",
        "#if A\n#include <b>\n#else\n  int c;\n#endif",
    );
    assert_layout("a.js", "/* a\n * b */\nf();", "  /* a\n   * b */\n  f();");
    assert_layout(
        "a.tsx",
        "f(<p>a b <i>c</i></p>);",
        "f(\n  <p>\n    a\n    b{\" \"}\n    <i>c</i>\n  </p>,\n);",
    );
}

#[test]
fn trailing_commas_redundant_parentheses_and_braces_around_one_expression_are_layout() {
    assert_layout("a.rs", "fn f() { g(a, [b], (c, d)); }", "fn f() { g(a, [b,], (c, d,),); }");
    assert_layout("a.rs", "fn f() { g(|a| a + 1); }", "fn f() { g(|a| { a + 1 }); }");
    assert_layout(
        "a.rs",
        "fn f() { match a { B => c(), D => return } }",
        "fn f() { match a { B => { c() } D => { return; } } }",
    );
    assert_layout("a.py", "a = b and c", "a = (\n    b\n    and c\n)");
    assert_layout("a.py", "a, b = c, d", "(a, b) = (\n    c,\n    d,\n)");
    assert_layout("a.js", "x = a && b || c * d + e;", "x = (a && b) || ((c * d) + e);");
    assert_layout(
        "a.js",
        "function f() { return a + b; }",
        "function f() {\n  return (\n    a + b\n  );\n}",
    );
    assert_layout("a.js", "if (a) b(); else c();", "if (a) {\n  b();\n} else {\n  c();\n}");
    assert_layout("a.go", "var a = f(b)", "var a = f(\n\tb,\n)");
}

#[test]
fn a_rename_may_be_wrapped_anew() {
    let new = "fn f#() {\n    g(|a| {\n        much_longer(\n            a,\n        )\n    });\n}";
    let case = thrice("a.rs", "fn f#() {\n    g(|a| short(a));\n}", new);
    assert_eq!(case.assert_all_folded().repeats(), ["short → much_longer ×3"]);
}

#[test]
fn parentheses_and_braces_that_change_the_tree_are_no_layout() {
    assert_no_layout("a.js", "x = (a + b) * c;", "x = a + b * c;");
    assert_no_layout("a.js", "x = a - (b - c);", "x = a - b - c;");
    assert_no_layout("a.js", "x = (a || b) && c;", "x = a || b && c;");
    assert_no_layout("a.js", "x = (a ? b : c) ? d : e;", "x = a ? b : c ? d : e;");
    assert_no_layout("a.ts", "f((a < b), c > (d ?? e));", "f(a < b, c > (d ?? e));");
    assert_no_layout("a.js", "f((a, b));", "f(a, b);");
    assert_no_layout("a.js", "f(() => ({}));", "f(() => {});");
    assert_no_layout("a.js", "f(() => { a });", "f(() => a);");
    assert_no_layout("a.js", "(a?.b).c;", "a?.b.c;");
    assert_no_layout("a.js", "if (a) { b(); c(); }", "if (a) b(); c();");
    assert_no_layout("a.js", "if (a) { if (b) c(); } else d();", "if (a) if (b) c(); else d();");
    assert_no_layout("a.js", "while (a); b();", "while (a) b();");
    assert_no_layout("a.py", "x = (a < b) < c", "x = a < b < c");
    assert_no_layout("a.py", "x = not (a or b)", "x = not a or b");
    assert_no_layout("a.py", "assert (a, b)", "assert a, b");
    assert_no_layout("a.rs", "fn f() { (a.b)(); }", "fn f() { a.b(); }");
    assert_no_layout("a.rs", "fn f() { g(|| { a(); }); }", "fn f() { g(|| a()); }");
    assert_no_layout("a.c", "int a = (B) * 2;", "int a = B * 2;");
    assert_no_layout("a.c", "void f() { if (a) { B(); } }", "void f() { if (a) B(); }");
}

#[test]
fn a_comma_is_no_layout_in_a_tuple_of_one_or_where_a_macro_could_tell() {
    assert_no_layout("a.py", "x = (a,)", "x = (a)");
    assert_no_layout("a.py", "x = a,", "x = a");
    assert_no_layout("a.py", "a, = x", "a = x");
    assert_no_layout("a.py", "(a,) = x", "(a) = x");
    assert_no_layout("a.py", "x[a,]", "x[a]");
    assert_no_layout("a.py", "f((a,))", "f((a),)");
    assert_no_layout("a.rs", "fn f() { g((a,)); }", "fn f() { g((a)); }");
    assert_no_layout("a.rs", "fn f(a: (u8,)) {}", "fn f(a: (u8)) {}");
    assert_no_layout("a.rs", "fn f() { let (a,) = b; }", "fn f() { let (a) = b; }");
    assert_no_layout("a.rs", "m!(a, b,);", "m!(a, b);");
    assert_no_layout("a.rs", "m! { f(a,) }", "m! { f(a) }");
    assert_no_layout("a.js", "x = [a,,];", "x = [a,];");
}

#[test]
fn white_space_is_no_layout_in_a_string() {
    assert_no_layout("a.py", "x = 'a b'", "x = 'a  b'");
    assert_no_layout("a.py", "x = '''\n  a\n'''", "x = '''\n    a\n'''");
    assert_no_layout("a.py", "x = '''\na\n'''", "x = '''\na\n\n'''");
    assert_no_layout("a.py", "x = f'{a=}'", "x = f'{a = }'");
    assert_no_layout("a.py", "x = f'{a:d}'", "x = f'{a: d}'");
    assert_no_layout("a.js", "x = `${a}b`;", "x = `${a} b`;");
    assert_no_layout("a.js", "x = /a b/;", "x = /a  b/;");
    assert_no_layout("a.rs", "const A: &str = r#\"a\n\"#;", "const A: &str = r#\"a \n\"#;");
    assert_no_layout("a.rs", "m!(\"a\", ' ');", "m!(\"a\", '\t');");
    assert_no_layout("a.go", "var a = `b`", "var a = `b `");
    assert_no_layout(
        "a.java",
        "class A { String a = \"\"\"\n b\n\"\"\"; }",
        "class A { String a = \"\"\"\nb\n\"\"\"; }",
    );
    assert_no_layout("a.c", "char *a = \"\";", "char *a = \" \";");
    assert_no_layout("a.jsx", "f(<p>a <i/></p>);", "f(<p>a\n<i/></p>);");
}

#[test]
fn white_space_is_no_layout_in_pythons_indentation() {
    let case = edit("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n");
    assert_eq!(case.to_read(), ["-c()", "+c()"]);
    assert_no_layout(
        "a.py",
        "for a in b:\n  if c:\n    d\n  else:\n    e",
        "for a in b:\n  if c:\n    d\nelse:\n    e",
    );
    assert_no_layout(
        "a.py",
        "class A:\n  a = 1\n  def f(): pass",
        "class A:\n  a = 1\ndef f(): pass",
    );
    assert_no_layout("a.py", "if a:\n    b\n    c", "if a:\n    b\n      c");
    // The line that ends up in another block is not itself changed.
    assert_no_layout("a.py", "if a:\n    if b:\n        c\n    d", "if a:\n  if b:\n    c\n    d");
}

#[test]
fn white_space_is_no_layout_where_it_ends_a_comment_or_a_statement() {
    assert_no_layout("a.rs", "fn f() {\n// a\nb();\n}", "fn f() {\n// a b();\n}");
    assert_no_layout("a.js", "f(a, // b\nc\n);", "f(a, // b c\n);");
    assert_no_layout("a.py", "# a\nb", "# a b");
    assert_no_layout("a.js", "function f() { return a; }", "function f() { return\na; }");
    assert_no_layout("a.js", "function f() { return (a); }", "function f() { return \n(a); }");
    assert_no_layout("a.js", "function f() { return (\n[a]); }", "function f() { return \n[a]; }");
    assert_no_layout(
        "a.ts",
        "function f() { return ( // b\n[a]); }",
        "function f() { return // b\n[a]; }",
    );
    assert_no_layout(
        "a.js",
        "function f() { return /*b*/ [a]; }",
        "function f() { return /*b\n*/ [a]; }",
    );
    assert_no_layout("a.go", "func f() {\nswitch g() {\n}\n}", "func f() {\nswitch g()\n{\n}\n}");
    assert_no_layout("a.c", "#if A\n#endif\nint b;", "#if A\n#endif int b;");
    assert_no_layout("a.c", "#ifdef A\nint b;\n#endif", "#ifdef A int b;\n#endif");
    assert_no_layout("a.js", "class A { static\nf() {} }", "class A { static;\nf() {} }");
    assert_no_layout("a.js", "a\n++\nb", "a++\nb");
    assert_no_layout("a.js", "a;\n(b)", "a\n(b)");
    assert_no_layout("a.go", "func f() {\nreturn g()\n}", "func f() {\nreturn\ng()\n}");
    assert_no_layout("a.py", "a = b - c", "a = b\n- c");
    assert_no_layout("a.py", "a = (b +\n  c)", "a = b +\n  c");
    assert_no_layout("a.c", "#define A\nint b;", "#define A int b;");
    assert_no_layout("a.c", "#define A(b) c", "#define A (b) c");
    assert_no_layout("a.go", "//go:noinline\nfunc f() {}", "// go:noinline\nfunc f() {}");
    assert_no_layout("a.py", "#!/bin/python\na", "\n#!/bin/python\na");
}

#[test]
fn white_space_is_no_layout_in_a_file_that_cannot_be_parsed() {
    edit("a.rs", "fn f( {\na(b);\n", "fn f( {\n  a( b );\n\n").assert_none_folded();
    edit("a.yml", "a:\n  b: c\n", "a:\nb:  c\n").assert_none_folded();
    edit("a.txt", "a\n", "a").assert_none_folded();
    thrice("a.yml", "  old: #", "new: #").assert_none_folded();
    // Its plain tokens still have repeats.
    thrice("a.rs", "fetch(# {", "load(# {").assert_all_folded();
}

#[test]
fn a_statement_in_another_block_is_to_read() {
    let old = "fn f() {\n    if a {\n        b();\n    }\n    c();\n}\n";
    let new = "fn f() {\n    if a {\n        b();\n        c();\n    }\n}\n";
    assert_eq!(edit("a.rs", old, new).to_read(), ["-c();", "+c();"]);
}

#[test]
fn new_code_has_no_folds_among_its_lines() {
    let old = "fn a() {\n    x();\n}\n";
    edit("a.rs", old, &format!("{old}\nfn b() {{\n    y();\n\n    z();\n}}\n"))
        .assert_none_folded();
}
