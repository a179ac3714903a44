//! End-to-end tests: the real binary and a real Chromium, judged by what the server received.
//! They are one binary, so that they link once.

mod batch;
mod browse;
mod callees;
mod control;
mod demo;
mod django;
mod drift;
mod embedding;
mod fetch;
mod gate;
mod har;
mod harness;
mod import;
mod languages;
mod library;
mod lifecycle;
mod mcp;
mod misbehaving;
mod packaging;
mod pages;
mod proxy;
mod prying;
mod readings;
mod record;
mod recordings;
mod released;
mod replay;
mod report;
mod resume;
mod sandbox;
mod scripts;
mod seal;
mod secrets;
mod store;
mod waiting;
