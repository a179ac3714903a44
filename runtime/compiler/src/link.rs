//! Joins a program and `helpers.wat` into a core module, and wraps that in a component.

use std::collections::HashMap;
use std::convert::Infallible;

use refrain_language::Result;
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{
    CodeSection, ConstExpr, DataSection, EntityType, ExportKind, ExportSection, Function,
    FunctionSection, GlobalSection, ImportSection, Instruction, MemorySection, MemoryType, Module,
    TypeSection, ValType,
};
use wasmparser::{Parser, Payload};
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};

use crate::body::Op;
use crate::generate::Program;
use crate::imports::World;
use crate::{data, internal};

const PAGE: u32 = 1 << 16;

pub fn component(program: &Program, world: &World) -> Result<Vec<u8>> {
    let mut module = core_module(program)?;
    embed_component_metadata(&mut module, &world.resolve, world.id, StringEncoding::UTF8)
        .map_err(internal)?;
    ComponentEncoder::default()
        .validate(true)
        .module(&module)
        .and_then(|mut encoder| encoder.encode())
        .map_err(internal)
}

/// Its functions are the imports, then the helpers, then `run`.
fn core_module(program: &Program) -> Result<Vec<u8>> {
    let import_count = program.imports.len() as u32;
    let helpers = wat::parse_str(include_str!("helpers.wat")).map_err(internal)?;
    let Helpers { mut types, mut functions, globals, mut code, indices } =
        Helpers::copy(&helpers, Shift(import_count)).map_err(internal)?;
    let helper = |name: &str| {
        indices.get(name).copied().ok_or_else(|| internal(format!("there is no helper `{name}`")))
    };

    let mut imports = ImportSection::new();
    for import in &program.imports {
        imports.import(&import.interface, &import.name, EntityType::Function(types.len()));
        types.ty().function(import.params.iter().copied(), import.results.iter().copied());
    }

    let mut exports = ExportSection::new();
    exports.export("memory", ExportKind::Memory, 0);
    exports.export("cabi_realloc", ExportKind::Func, helper("cabi_realloc")?);
    exports.export("run", ExportKind::Func, import_count + functions.len());

    let mut run = Function::new([(program.body.local_count, ValType::I32)]);
    run.instructions().i32_const(program.data.end().cast_signed()).call(helper("start-heap")?);
    for operation in &program.body.operations {
        match operation {
            Op::Plain(instruction) => run.instruction(instruction),
            Op::Helper(name) => run.instruction(&Instruction::Call(helper(name)?)),
        };
    }
    code.function(run.instruction(&Instruction::End));
    functions.function(types.len());
    types.ty().function([], [ValType::I32]);

    let mut memories = MemorySection::new();
    let minimum = u64::from(program.data.end() / PAGE + 1);
    memories.memory(MemoryType {
        minimum,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    });
    let mut constants = DataSection::new();
    constants.active(
        0,
        &ConstExpr::i32_const(data::START.cast_signed()),
        program.data.bytes.iter().copied(),
    );

    let mut module = Module::new();
    module
        .section(&types)
        .section(&imports)
        .section(&functions)
        .section(&memories)
        .section(&globals);
    module.section(&exports).section(&code).section(&constants);
    Ok(module.finish())
}

#[derive(Default)]
struct Helpers {
    types: TypeSection,
    functions: FunctionSection,
    globals: GlobalSection,
    code: CodeSection,
    indices: HashMap<String, u32>,
}

impl Helpers {
    fn copy(module: &[u8], mut shift: Shift) -> Result<Self, reencode::Error> {
        let mut helpers = Self::default();
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::TypeSection(section) => {
                    shift.parse_type_section(&mut helpers.types, section)?
                }
                Payload::FunctionSection(section) => {
                    shift.parse_function_section(&mut helpers.functions, section)?
                }
                Payload::GlobalSection(section) => {
                    shift.parse_global_section(&mut helpers.globals, section)?
                }
                Payload::CodeSectionEntry(body) => {
                    shift.parse_function_body(&mut helpers.code, body)?
                }
                Payload::ExportSection(section) => {
                    for export in section {
                        let export = export?;
                        helpers
                            .indices
                            .insert(export.name.to_owned(), shift.function_index(export.index)?);
                    }
                }
                _ => {}
            }
        }
        Ok(helpers)
    }
}

/// Moves functions up by the number of imports.
struct Shift(u32);

impl Reencode for Shift {
    type Error = Infallible;

    fn function_index(&mut self, index: u32) -> Result<u32, reencode::Error> {
        Ok(index + self.0)
    }
}
