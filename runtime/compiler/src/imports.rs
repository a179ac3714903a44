//! The functions of the WIT, and those of them that a flow uses.

use refrain_language::Result;
use wasm_encoder::ValType;
use wit_parser::abi::{AbiVariant, WasmType};
use wit_parser::{Function, Interface, Resolve, Type, TypeDefKind, WorldId, WorldItem, WorldKey};

use crate::{WIT, internal};

pub struct World {
    pub resolve: Resolve,
    pub id: WorldId,
}

/// A function that the core module imports, named as wit-component expects it.
pub struct Import {
    pub interface: String,
    pub name: String,
    pub params: Vec<ValType>,
    pub results: Vec<ValType>,
    /// It returns a `result` whose `ok` holds a handle.
    pub gives_value: bool,
}

/// The prefix that turns a resource's name into that of its destructor.
pub const DROP: &str = "[resource-drop]";

impl World {
    pub fn parse() -> Result<Self> {
        let mut resolve = Resolve::default();
        let package = resolve.push_str("browser.wit", WIT).map_err(internal)?;
        let id = resolve.select_world(&[package], Some("macro")).map_err(internal)?;
        Ok(Self { resolve, id })
    }

    /// Finds a function such as `click` or `[method]target.nth` in the one interface that has it.
    pub fn import(&self, name: &str) -> Result<Import> {
        let mut found =
            self.resolve.worlds[self.id].imports.iter().filter_map(|(key, item)| match item {
                WorldItem::Interface { id, .. } => {
                    self.import_from(key, &self.resolve.interfaces[*id], name)
                }
                _ => None,
            });
        match (found.next(), found.next()) {
            (Some(import), None) => Ok(import),
            _ => Err(internal(format!("the WIT does not have exactly one `{name}`"))),
        }
    }

    fn import_from(&self, key: &WorldKey, interface: &Interface, name: &str) -> Option<Import> {
        let (params, results, gives_value) = match name.strip_prefix(DROP) {
            Some(resource) => {
                let is_defined_here = matches!(
                    self.resolve.types[*interface.types.get(resource)?].kind,
                    TypeDefKind::Resource
                );
                is_defined_here.then_some((vec![ValType::I32], Vec::new(), false))?
            }
            None => {
                let function = interface.functions.get(name)?;
                let signature = self.resolve.wasm_signature(AbiVariant::GuestImport, function);
                let types = |flat: &[WasmType]| flat.iter().map(core_type).collect();
                (types(&signature.params), types(&signature.results), self.gives_value(function))
            }
        };
        Some(Import {
            interface: self.resolve.name_world_key(key),
            name: name.to_owned(),
            params,
            results,
            gives_value,
        })
    }

    fn gives_value(&self, function: &Function) -> bool {
        let Some(Type::Id(id)) = function.result else { return false };
        matches!(&self.resolve.types[id].kind, TypeDefKind::Result(result) if result.ok.is_some())
    }
}

fn core_type(flat: &WasmType) -> ValType {
    match flat {
        WasmType::I32 | WasmType::Pointer | WasmType::Length => ValType::I32,
        WasmType::I64 | WasmType::PointerOrI64 => ValType::I64,
        WasmType::F32 => ValType::F32,
        WasmType::F64 => ValType::F64,
    }
}
