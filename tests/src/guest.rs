//! Small macros written in WAT, for what no flow can do.

use serde_json::{Value, json};
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};
use wit_parser::Resolve;

use crate::{Case, Outcome, checkout};

/// The part of WASI that the guests use, and an interface that no host has.
const WORLD: &str = "package test:guest;
    world guest {
        include refrain:browser/%macro@0.1.0;
        import wasi:clocks/monotonic-clock@0.2.0;
        import wasi:clocks/wall-clock@0.2.0;
        import wasi:random/random@0.2.0;
        import wasi:cli/environment@0.2.0;
        import wasi:filesystem/preopens@0.2.0;
        import wasi:sockets/tcp-create-socket@0.2.0;
        import shell;
    }
    interface shell { open: func(); }
    package wasi:clocks@0.2.0 {
        interface monotonic-clock { now: func() -> u64; }
        interface wall-clock { record datetime { seconds: u64, nanoseconds: u32 } now: func() -> datetime; }
    }
    package wasi:random@0.2.0 { interface random { get-random-u64: func() -> u64; } }
    package wasi:cli@0.2.0 {
        interface environment {
            get-environment: func() -> list<tuple<string, string>>;
            get-arguments: func() -> list<string>;
        }
    }
    package wasi:sockets@0.2.0 { interface tcp-create-socket { create-tcp-socket: func(); } }
    package wasi:filesystem@0.2.0 {
        interface types { resource descriptor; }
        interface preopens { use types.{descriptor}; get-directories: func() -> list<tuple<descriptor, string>>; }
    }";

impl Case {
    /// Writes `guest.wasm`, whose `run` is `body`, and runs it with `--trust`.
    ///
    /// The body can call what `guest.wat` defines and what `imports` adds. In it, `"text"` stands
    /// for a pointer and a length. `manifest` holds the keys besides the name and the base.
    #[track_caller]
    pub fn run_guest(
        &self,
        manifest: Value,
        imports: &str,
        body: &str,
        options: &[&str],
    ) -> Outcome {
        let mut whole = json!({ "refrain": 1, "name": "guest", "base": self.site.base() });
        whole.as_object_mut().unwrap().extend(manifest.as_object().unwrap().clone());
        let mut component = component(&module(imports, &self.site.fill_in(body)));
        let section = format!("(component (@custom \"refrain-manifest\" {:?}))", whole.to_string());
        // Append the custom section, without its 8-byte wasm header.
        component.extend(&wat::parse_str(section).unwrap()[8..]);
        self.refrain
            .write("guest.wasm", component)
            .run(&[&["guest.wasm", "--trust"], options].concat())
    }
}

fn module(imports: &str, body: &str) -> String {
    const TEXT_START: usize = 1024;
    let (mut code, mut texts) = (String::new(), String::new());
    for (index, part) in body.split('"').enumerate() {
        if index % 2 == 0 {
            code += part;
        } else {
            code += &format!("(i32.const {}) (i32.const {})", TEXT_START + texts.len(), part.len());
            texts += part;
        }
    }
    format!(
        "(module {imports} {} (data (i32.const {TEXT_START}) \"{texts}\")
            (func (export \"run\") (result i32) (local $how i32) {code} (global.get $success)))",
        include_str!("guest.wat")
    )
}

fn component(module: &str) -> Vec<u8> {
    let mut resolve = Resolve::default();
    resolve.push_path(checkout().join("wit")).unwrap();
    let package = resolve.push_str("guest.wit", WORLD).unwrap();
    let world = resolve.select_world(&[package], Some("guest")).unwrap();
    let mut module = wat::parse_str(module).unwrap();
    embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8).unwrap();
    ComponentEncoder::default().module(&module).unwrap().validate(true).encode().unwrap()
}
