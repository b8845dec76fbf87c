//! Cobertura's XML: some `<source>` folders, and `<line number hits>` within `<class filename>`.

use std::{borrow::Cow, error::Error};

use quick_xml::{
    Reader, XmlVersion,
    escape::unescape,
    events::{BytesStart, Event},
};

use super::report::{CoverageReport, Lines, parse_line, with_slashes};
use crate::model::shorten;

type Problem = Box<dyn Error>;

pub fn parse(text: &str) -> Result<CoverageReport, String> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    read(&mut reader).map_err(|problem| {
        let read_so_far = text.bytes().take(reader.buffer_position() as usize);
        let line = read_so_far.filter(|byte| *byte == b'\n').count() + 1;
        format!("line {line}: {}", shorten(&problem.to_string(), 200))
    })
}

fn read(reader: &mut Reader<&[u8]>) -> Result<CoverageReport, Problem> {
    let mut report = CoverageReport::default();
    let mut class: Option<(String, Lines)> = None;
    let mut is_complete = false;
    loop {
        match reader.read_event()? {
            Event::Start(element) => match (element.local_name().into_inner(), &mut class) {
                ("source", _) => {
                    let folder = reader.read_text(element.name())?;
                    report.sources.push(with_slashes(&unescape(&folder.xml10_content())?));
                }
                ("class", _) => {
                    class = Some((attribute(&element, "filename")?.into(), Lines::new()))
                }
                ("line", Some((_, lines))) => {
                    let number = attribute(&element, "number")?;
                    lines.push(parse_line(&number, &attribute(&element, "hits")?)?);
                }
                _ => {}
            },
            Event::End(element) => {
                let name = element.local_name().into_inner();
                is_complete = name == "coverage";
                if let Some((path, lines)) = class.take_if(|_| name == "class") {
                    report.add(&path, &lines);
                }
            }
            Event::Eof if is_complete => return Ok(report),
            Event::Eof => return Err("it does not end with `</coverage>`".into()),
            _ => {}
        }
    }
}

fn attribute<'a>(element: &'a BytesStart, name: &str) -> Result<Cow<'a, str>, Problem> {
    let Some(attribute) = element.try_get_attribute(name)? else {
        let element = element.local_name().into_inner();
        return Err(format!("`<{element}>` lacks Cobertura's attribute `{name}`").into());
    };
    Ok(attribute.normalized_value(XmlVersion::Implicit1_0)?)
}
