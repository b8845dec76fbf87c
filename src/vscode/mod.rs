//! The extension for VS Code, packed as a `.vsix`. Its scripts are embedded as they are written.

use std::io::{Cursor, Write};

use rust_embed::Embed;
use serde_json::Value;
use zip::{ZipWriter, result::ZipResult, write::SimpleFileOptions};

#[derive(Embed)]
#[folder = "src/vscode/extension"]
struct Extension;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MANIFEST: &str = include_str!("extension.vsixmanifest");
const CONTENT_TYPES: &str = include_str!("content-types.xml");

/// The bytes of the `.vsix`. `program` is the path at which it looks for suikou, in place of PATH.
pub fn package(program: Option<&str>) -> Vec<u8> {
    let mut files = vec![
        ("[Content_Types].xml".to_owned(), CONTENT_TYPES.as_bytes().to_vec()),
        ("extension.vsixmanifest".to_owned(), MANIFEST.replace("{version}", VERSION).into_bytes()),
    ];
    for name in Extension::iter() {
        let mut bytes = Extension::get(&name).expect("a listed file is embedded").data.into_owned();
        if name == "package.json" {
            bytes = package_json(&bytes, program);
        }
        files.push((format!("extension/{name}"), bytes));
    }
    zip(&files).expect("writing to memory does not fail")
}

fn package_json(template: &[u8], program: Option<&str>) -> Vec<u8> {
    let mut package: Value = serde_json::from_slice(template).expect("package.json is valid");
    package["version"] = VERSION.into();
    if let Some(program) = program {
        let settings = &mut package["contributes"]["configuration"]["properties"];
        settings["suikou.path"]["default"] = program.into();
    }
    format!("{package:#}\n").into_bytes()
}

fn zip(files: &[(String, Vec<u8>)]) -> ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
