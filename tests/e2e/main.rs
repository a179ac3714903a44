//! End-to-end tests: the real binary and a real Chromium, judged by what the server received.
//! They are one binary, so that they link once.

mod django;
mod drift;
mod gate;
mod harness;
mod lifecycle;
mod pages;
mod seal;
