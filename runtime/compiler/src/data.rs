//! The guest's memory: two fixed cells, then constant text, then the heap.

use std::collections::HashMap;

/// Eight zero bytes that nothing writes to, and so a `result` that is `ok`.
pub const SUCCESS: u32 = 0;
/// Where a call leaves a string or a `result`.
pub const RETURN_AREA: u32 = 8;
pub const START: u32 = 16;

/// Constants in the order of their first use, each stored once.
#[derive(Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    addresses: HashMap<String, u32>,
}

impl Data {
    /// The first address after the constants.
    pub fn end(&self) -> u32 {
        START + self.bytes.len() as u32
    }

    /// The address and the length of a `string`.
    pub fn text(&mut self, text: &str) -> [u32; 2] {
        let end = self.end();
        let address = self.addresses.entry(text.to_owned()).or_insert_with(|| {
            self.bytes.extend(text.as_bytes());
            end
        });
        [*address, text.len() as u32]
    }

    /// The address and the length of a `list<string>`.
    pub fn texts(&mut self, texts: &[String]) -> [u32; 2] {
        let items: Vec<_> =
            texts.iter().flat_map(|text| self.text(text)).flat_map(u32::to_le_bytes).collect();
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        let address = self.end();
        self.bytes.extend(items);
        [address, texts.len() as u32]
    }
}
