//! What a flow may hold at most. Anything larger is refused before it is looked into.

pub const MAX_BYTES: usize = 1 << 20;
/// Levels of lists and maps.
pub const MAX_NESTING: usize = 32;
/// Uses of YAML aliases, which together may copy [`MAX_BYTES`].
pub const MAX_ALIASES: usize = 200;
/// At any depth, with those of `cleanup`.
pub const MAX_STEPS: usize = 2000;
/// The bound of one `repeat`.
pub const MAX_ROUNDS: u32 = 100_000;
/// Parameters, and the items of any list other than the steps.
pub const MAX_ITEMS: usize = 1000;
pub const MAX_TIMEOUT_MS: u32 = 60 * 60 * 1000;
/// The errors that are reported for one flow, and the warnings.
pub const MAX_PROBLEMS: usize = 50;
