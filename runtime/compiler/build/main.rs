//! Links the JavaScript engine, which only the `scripts` feature needs.

#[cfg(feature = "scripts")]
mod engine;

fn main() {
    println!("cargo::rerun-if-changed=build");
    #[cfg(feature = "scripts")]
    engine::link().expect("the JavaScript engine could not be linked");
}
