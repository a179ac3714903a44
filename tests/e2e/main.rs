//! End-to-end tests: the real binary and a real Chromium, judged by what the server received.
//! They are one binary, so that they link once.

mod demo;
mod django;
mod drift;
mod gate;
mod har;
mod harness;
mod lifecycle;
mod pages;
mod proxy;
mod prying;
mod record;
mod recordings;
mod replay;
mod report;
mod resume;
mod sandbox;
mod seal;
mod secrets;
mod store;
mod waiting;
