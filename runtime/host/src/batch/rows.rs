//! The rows that a batch is given.

use refrain_language::Error;

use crate::packed::Packed;

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// What the person knows it by, such as its line.
    pub number: u32,
    /// They come on top of those of the run's options.
    pub params: Vec<(String, String)>,
    /// The cells that are not parameters. They are not part of the row's identity.
    pub rest: String,
}

/// A [`Row`] in a fifth of the memory, for a large sheet.
pub struct PackedRow {
    pub(crate) number: u32,
    cells: Packed<(Vec<(String, String)>, String)>,
}

/// What a sheet says of a row besides its parameters.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RowNote {
    /// Its parameters as the file stores them, if they are shown and sent otherwise.
    pub stored: Option<Packed<Vec<(String, String)>>>,
    /// As `stored`, with the leading zeros of a format such as `00000`, if that differs. Stores of
    /// version 0.1.0 know the row by this.
    pub padded: Option<Packed<Vec<(String, String)>>>,
    /// The cells of its key, unless they are all empty.
    pub key: Option<Packed<Vec<String>>>,
    /// Why it cannot be run.
    pub fault: Option<Box<Error>>,
}

impl From<Row> for PackedRow {
    fn from(Row { number, params, rest }: Row) -> Self {
        Self { number, cells: Packed::new(&(params, rest)) }
    }
}

impl PackedRow {
    pub fn unpack(&self) -> Row {
        let (params, rest) = self.cells.get();
        Row { number: self.number, params, rest }
    }
}
