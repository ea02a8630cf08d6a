use super::*;

fn text(source: &str) -> Text {
    Text::new(source.into())
}

/// The declarations, calls and imports of valid code, which must be the same with any line ending.
#[track_caller]
fn check(language: Language, source: &str, expected: [&str; 3]) {
    for ending in ["\n", "\r\n", "\r"] {
        let text = text(&source.replace('\n', ending));
        let syntax = Syntax::parse(language, &text, &|| true).unwrap();
        assert_eq!(syntax.errors(&text, &|| true).unwrap(), []);
        let items = syntax.items(&text, &|| true).unwrap();
        let show = |item: &Item| match (item.role, text.slice(item.name.clone()), item.container.clone()) {
            (Role::Declaration, name, Some(outer)) => format!("{} {}.{name}", item.kind, text.slice(outer)),
            (Role::Declaration, name, None) => format!("{} {name}", item.kind),
            (_, name, _) => name.into(),
        };
        let list = |role| items.iter().filter(|item| item.role == role).map(show).collect::<Vec<_>>().join(", ");
        assert_eq!([Role::Declaration, Role::Call, Role::Import].map(list), expected);
    }
}

#[test]
fn rust() {
    let source = "use std::{fs, io};\n#[cfg(any(a))]\nstruct S<T> { x: T }\nenum E { A }\ntrait R { fn r(); }\n\
                  impl<T> R for S<T> { fn r() { a::b::<u8>().c(); assert!(d(1)); } }\nmod m { const N: u8 = 1; fn f() {} }";
    let declared = "struct S, field S.x, enum E, variant E.A, trait R, method R.r, impl S, method S.r, module m, \
                    constant m.N, function m.f";
    check(Language::Rust, source, [declared, "c, b, assert, d", "std::{fs, io}"]);
}

#[test]
fn python() {
    let source = "import os.path, sys as s\nfrom . import a\nN = 1\nclass C:\n    x: int\n    @d\n    def m(self):\n\
                  \x20       y = self.go(); z = 1\n  # note\n        def inner(): pass\ndef f(): g()";
    let declared = "variable N, class C, field C.x, method C.m, function m.inner, function f";
    check(Language::Python, source, [declared, "go, g", "os.path, sys, ."]);
}

#[test]
fn javascript_and_typescript() {
    let source = "import a from './a';\nconst b = require(\"b\");\nexport const View = () => <p><Row x={a.f()} /></p>;\n\
                  class C { n = 1; m() { let local = new D(); } }\nexport default function () {}";
    let declared = "constant b, function View, class C, field C.n, method C.m, function default";
    for language in [Language::JavaScript, Language::Jsx, Language::Tsx] {
        check(language, source, [declared, "Row, f, D", "./a, b"]);
    }
    let source = "export * from 'x';\ninterface I { a: 1; m(): void }\ntype T = I;\nenum E { A, B = 2 }\n\
                  namespace N { export function f<X>(x: X) { return <T>g(x); } }";
    let declared =
        "interface I, field I.a, method I.m, type T, enum E, variant E.A, variant E.B, module N, function N.f";
    check(Language::TypeScript, source, [declared, "g", "x"]);
}

#[test]
fn go() {
    let source = "package p\nimport (\n\"fmt\"\nx \"a/b\"\n)\nconst A, B = 1, C\n\
                  func (s *S[T]) M() { var local int; fmt.Println(f(local)) }\ntype I interface { M() }\ntype S struct { n int }";
    let declared = "constant A, constant B, method S.M, interface I, method I.M, struct S, field S.n";
    check(Language::Go, source, [declared, "Println, f", "fmt, a/b"]);
}

#[test]
fn common_lisp() {
    let source = r##"(require :uiop) ; )
#| a #| ( |# |#
(DEFUN f (a &key (b (g))) "~/ ~ \" )" (let ((x (h #\) #\  #\" '(no) #(no)))) (loop for y in x thereis `(no ,(i) ,@y))))
(defstruct (point (:copier nil)) x)
(defmethod (setf m) :around ((a |b )|)) (mapcar #'car a))
(deftest works)"##;
    let declared = "function f, struct point, method (setf m), definition works";
    check(Language::CommonLisp, source, [declared, "g, let, h, loop, i, mapcar", ":uiop"]);
}

#[test]
fn positions_count_utf16_units_and_any_line_ending() {
    let text = text("a😀é\r\nb\rc\n");
    let at = |line, character| Position { line, character };
    for (position, byte) in [(at(0, 1), 1), (at(0, 3), 5), (at(0, 4), 7), (at(1, 0), 9), (at(2, 1), 12), (at(3, 0), 13)]
    {
        assert_eq!((text.offset(position), text.position(byte)), (Some(byte), position));
    }
    assert_eq!([at(0, 2), at(0, 5), at(4, 0)].map(|position| text.offset(position)), [None; 3]);
    assert_eq!(text.head(0..13, 2), "a");
}

fn new_error_lines(language: Language, before: &str, after: &str) -> Vec<u32> {
    let after = text(after);
    let errors = new_errors(language, Some(&text(before)), &after, &|| true).unwrap();
    errors.iter().map(|error| after.position(error.bytes.start).line).collect()
}

#[test]
fn only_an_error_that_a_change_brings_is_new() {
    let broken = "fn a() { f(1; }\nfn b() { g(2); }\n";
    let lines = |after: &str| new_error_lines(Language::Rust, broken, after);
    assert!(lines(&format!("// moved\n{broken}")).is_empty());
    assert!(lines(&broken.replace("f(", "renamed(")).is_empty());
    assert_eq!(lines(&broken.replace("2)", "2")), [1]);
    assert_eq!(lines(&broken.replace("2)", "2").replace("1;", "1);")), [1]);
}

#[test]
fn each_language_sees_its_usual_mistakes() {
    for (language, source, line) in [
        (Language::Python, "def f():\nreturn 1\n", 0),
        (Language::Python, "def f():\n    a = 1\n      b = 2\n", 2),
        (Language::Python, "def f():\n    a = 1\n  b = 2\n", 2),
        (Language::Python, "a = 1\ndef f()\n    pass\n", 1),
        (Language::Go, "package p\nfunc f() { g(1 }\n", 1),
        (Language::TypeScript, "let a = 1;\nlet b = (2;\n", 1),
        (Language::CommonLisp, "(a)\n(b))\n", 1),
        (Language::CommonLisp, "(a)\n(b (c)", 1),
        (Language::CommonLisp, "(a)\n\"b\n", 1),
    ] {
        let text = text(source);
        let errors = new_errors(language, None, &text, &|| true).unwrap();
        assert_eq!(errors.first().map(|error| text.position(error.bytes.start).line), Some(line), "{source}");
    }
}

#[test]
fn long_work_stops_when_told_and_deep_nesting_needs_no_stack() {
    let text = text(&format!("x = {}1{}", "[".repeat(20_000), "]".repeat(20_000)));
    assert!(Syntax::parse(Language::JavaScript, &text, &|| false).is_err());
    let syntax = Syntax::parse(Language::JavaScript, &text, &|| true).unwrap();
    assert_eq!((syntax.items(&text, &|| false), syntax.items(&text, &|| true)), (Err(Stopped), Ok(vec![])));
}
