//! The instructions and the locals of `run`.

use wasm_encoder::{BlockType, Instruction, MemArg};

/// A function body in which every value is an `i32`.
#[derive(Default)]
pub struct Body {
    pub operations: Vec<Op>,
    pub local_count: u32,
    free: Vec<Local>,
    /// How many blocks are open.
    depth: u32,
}

/// A place to branch to: the end of a block, or the start of a loop.
#[derive(Clone, Copy)]
pub struct Label(u32);

pub enum Op {
    Plain(Instruction<'static>),
    /// A call into `helpers.wat`, whose indices are known only once all imports are.
    Helper(&'static str),
}

#[derive(Clone, Copy)]
pub struct Local(u32);

impl Body {
    pub fn emit(&mut self, instruction: Instruction<'static>) {
        self.operations.push(Op::Plain(instruction));
    }

    pub fn helper(&mut self, name: &'static str) {
        self.operations.push(Op::Helper(name));
    }

    pub fn constants(&mut self, numbers: impl IntoIterator<Item = u32>) {
        numbers
            .into_iter()
            .for_each(|number| self.emit(Instruction::I32Const(number.cast_signed())));
    }

    pub fn get(&mut self, local: Local) {
        self.emit(Instruction::LocalGet(local.0));
    }

    pub fn set(&mut self, local: Local) {
        self.emit(Instruction::LocalSet(local.0));
    }

    /// A local that nothing else has used, so that it starts as zero.
    pub fn fresh_local(&mut self) -> Local {
        self.local_count += 1;
        Local(self.local_count - 1)
    }

    /// Moves the top of the stack into a local, which is the caller's until it is released.
    pub fn hold(&mut self) -> Local {
        let local = self.free.pop().unwrap_or_else(|| self.fresh_local());
        self.set(local);
        local
    }

    pub fn release(&mut self, local: Local) {
        self.free.push(local);
    }

    pub fn load_byte(&mut self, address: u32) {
        self.constants([address]);
        self.emit(Instruction::I32Load8U(MemArg { offset: 0, align: 0, memory_index: 0 }));
    }

    pub fn load_word(&mut self, address: u32) {
        self.constants([address]);
        self.emit(Instruction::I32Load(MemArg { offset: 0, align: 2, memory_index: 0 }));
    }

    /// Opens a `block`, a `loop` or an `if`.
    pub fn open(&mut self, instruction: Instruction<'static>) -> Label {
        self.emit(instruction);
        self.depth += 1;
        Label(self.depth)
    }

    pub fn block(&mut self) -> Label {
        self.open(Instruction::Block(BlockType::Empty))
    }

    pub fn close(&mut self) {
        self.emit(Instruction::End);
        self.depth -= 1;
    }

    pub fn branch(&mut self, to: Label) {
        self.emit(Instruction::Br(self.depth - to.0));
    }

    /// Branches unless the top of the stack is zero.
    pub fn branch_if(&mut self, to: Label) {
        self.emit(Instruction::BrIf(self.depth - to.0));
    }

    pub fn negate(&mut self) {
        self.emit(Instruction::I32Eqz);
    }

    /// Runs what `then` emits unless the top of the stack is zero.
    pub fn when(&mut self, then: impl FnOnce(&mut Self)) {
        self.open(Instruction::If(BlockType::Empty));
        then(self);
        self.close();
    }
}
