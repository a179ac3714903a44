//! `refrain record`: real input to a visible window, then a replay of what was saved.

mod command;
mod django;
mod fields;
mod frames;
mod panel;
pub mod person;
mod pointer;
mod surroundings;
mod todomvc;
mod windows;
