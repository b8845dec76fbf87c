use super::parse_coverage;

fn lines(report: &str, path: &str) -> Vec<(u32, bool)> {
    parse_coverage(report).unwrap().lines(&[path]).into_iter().collect()
}

fn cobertura(classes: &str) -> String {
    format!(
        "<?xml version='1.0'?>\n<!DOCTYPE coverage SYSTEM 'coverage-04.dtd'>\n<coverage>\
         <sources><source>/a &amp; b</source><source/></sources>\n{classes}</coverage>"
    )
}

#[test]
fn lcov_is_read_with_the_records_of_any_tool() {
    let report = "TN:\r\nSF:src\\a.c\r\nVER:2\r\nFNL:0,1,5\r\nFN:1,5,f\r\nDA:1,3,c2Vk\r\nDA:2,0\r\n\
                  DA:3,1e+06\r\nDA:4,-1\r\nBRDA:2,0,jump to line 3,-\r\nend_of_record";
    assert_eq!(lines(report, "src/a.c"), [(1, true), (2, false), (3, true), (4, true)]);
}

#[test]
fn a_line_that_is_listed_twice_has_run_if_either_says_so() {
    let lcov = "SF:a\nDA:1,1\nDA:2,0\nend_of_record\nSF:a\nDA:1,0\nDA:2,0\nend_of_record\n";
    assert_eq!(lines(lcov, "a"), [(1, true), (2, false)]);
    let xml = cobertura(
        "<class filename='a'><lines><line number='1' hits='1'/></lines></class>\
         <class filename='a'><lines><line hits='0' number='1'/><line number='2' hits='0'></line>\
         </lines></class>",
    );
    assert_eq!(lines(&xml, "a"), [(1, true), (2, false)]);
    assert_eq!(parse_coverage(&xml).unwrap().sources, ["/a & b", ""]);
}

#[test]
fn a_broken_report_or_another_format_is_refused_with_its_fault() {
    for (report, fault) in [
        ("", "no file's coverage"),
        ("mode: set\na.go:3.1,4.2 1 0\n", "no file's coverage"),
        ("{\"files\": {}}", "no file's coverage"),
        ("SF:a\nDA:1,1\n", "cut off"),
        ("SF:a\nDA:x,1\nend_of_record", "line 2: \"x\" is no line number"),
        ("SF:a\nDA:1\nend_of_record", "line 2: \"\" is no count"),
        ("SF:a\nDA:1,NaN\nend_of_record", "no count"),
        ("DA:1,1", "line 1: `DA:` comes before `SF:`"),
        ("SF:a\nSF:b\nend_of_record", "line 2"),
        ("<report><sourcefile name='A.java'/></report>", "`</coverage>`"),
        ("<coverage><class filename='a'></class>", "`</coverage>`"),
        (&cobertura("<class name='a'/>"), "line 4: `<class>` lacks"),
        (&cobertura("<class filename='a'><line number='1' hits='x'/></class>"), "no count"),
    ] {
        let problem = parse_coverage(report).unwrap_err();
        assert!(problem.contains(fault), "{report}: {problem}");
    }
}
