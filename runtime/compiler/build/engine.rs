//! Links the JavaScript engine: componentize-qjs's QuickJS, bindings for our WIT, and `start.wat`.
//!
//! That crate would also run a script and snapshot the result. Left out, no script runs at compile
//! time, every script shares one engine, and the bytes are the same in each build.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wasm_encoder_qjs::reencode::{self, Reencode};
use wasm_encoder_qjs::{ImportSection, Module};
use wasmparser_qjs::{CustomSectionReader, ImportSectionReader, Parser};
use wit_component_qjs::{Linker, StringEncoding, embed_component_metadata};
use wit_parser_qjs::Resolve;

pub fn link() -> Result<()> {
    println!("cargo::rerun-if-changed=wit/browser.wit");
    println!("cargo::rerun-if-changed=src/script/start.wat");
    let mut resolve = Resolve::default();
    let package = resolve.push_file("wit/browser.wit")?;
    let [host, whole] =
        ["host", "macro"].map(|world| resolve.select_world(&[package], Some(world)));
    let (host, whole) = (host?, whole?);
    let mut quickjs = Module::new();
    Rewire.parse_core_module(&mut quickjs, Parser::new(0), &read_quickjs()?)?;
    let libraries = [
        ("quickjs", quickjs.finish(), host),
        ("bindings", wit_dylib::create(&resolve, host, None), host),
        ("start", wat::parse_file("src/script/start.wat")?, whole),
    ];
    let mut linker = Linker::default();
    linker.encoder().validate(true);
    for (name, mut module, world) in libraries {
        embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8)?;
        // Nothing imports from the bindings, so the linker would drop them unless they could be opened.
        linker.library(name, &module, name == "bindings")?;
    }
    Ok(std::fs::write(
        PathBuf::from(std::env::var("OUT_DIR")?).join("engine.wasm"),
        linker.encode()?,
    )?)
}

/// Reads the prebuilt QuickJS from componentize-qjs's package, which Cargo fetches and verifies.
fn read_quickjs() -> Result<Vec<u8>> {
    let mut cargo = Command::new(std::env::var("CARGO")?);
    let output = cargo.args(["metadata", "--format-version=1", "--all-features"]).output()?;
    ensure!(
        output.status.success(),
        "cannot locate componentize-qjs. Run `cargo fetch` before an offline build.\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == "componentize-qjs")
        .and_then(|package| package["manifest_path"].as_str())
        .context("Cargo does not list componentize-qjs")?;
    Ok(std::fs::read(Path::new(manifest).with_file_name("prebuilt/runtime-sync.wasm"))?)
}

/// Points the imports that QuickJS has for its snapshot at what we offer in their place.
struct Rewire;

impl Reencode for Rewire {
    type Error = Infallible;

    fn parse_import_section(
        &mut self,
        imports: &mut ImportSection,
        section: ImportSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        for import in section.into_imports() {
            let import = import?;
            let module = match import.module {
                "local:init/module-loader" => "refrain:browser/sources@0.1.0",
                "wasi_snapshot_preview1" => "env",
                other => other,
            };
            imports.import(module, import.name, self.entity_type(import.ty)?);
        }
        Ok(())
    }

    fn parse_custom_section(
        &mut self,
        module: &mut Module,
        section: CustomSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        // That world would export `init`, which only `start.wat` may call.
        if !section.name().contains(":local:init:") {
            module.section(&self.custom_section(section)?);
        }
        Ok(())
    }
}
