//! Write Refrain macros in Rust.
//!
//! [`define!`] declares the manifest and the parameters. [`page`] and the [`Locator`]s take the
//! steps, and [`raw`] has the whole WIT contract. Build for `wasm32-unknown-unknown`, and finish the
//! module with `refrain compile`.
//!
//! ```
//! use refrain_guest::{Result, output, page, role};
//!
//! refrain_guest::define! {
//!     manifest {
//!         name: "cancel-order",
//!         base: "https://shop.example.com",
//!         gates: { cancel: ["POST /orders/*/cancel -> 3xx"] },
//!         outputs: ["message"],
//!     }
//!     struct Params {
//!         /// The order's number
//!         order: String,
//!     }
//!     run = cancel;
//! }
//!
//! fn cancel(params: Params) -> Result {
//!     page::goto("/orders")?;
//!     role("button", "Cancel").within(&role("row", &params.order)).gate("cancel").click()?;
//!     output("message", refrain_guest::any("status").text()?);
//!     Ok(())
//! }
//! # fn main() {}
//! ```

#[doc(hidden)]
pub mod define;
mod locator;
pub mod page;
mod value;

pub use define::{File, Param};
pub use locator::{Locator, any, css, label, placeholder, role, test_id, text, xpath};
pub use raw::refrain::browser::errors::Error;
pub use raw::refrain::browser::secrets::Secret;
use raw::refrain::browser::{invocation, macros};
pub use value::Value;

/// The bindings that wit-bindgen makes of `wit/browser.wit`.
pub mod raw {
    wit_bindgen::generate!({ path: "wit", world: "macro", pub_export_macro: true, export_macro_name: "export_run" });
}

/// An error is a failure that the macro may handle. A refusal or a broken rule never returns.
pub type Result<T = ()> = std::result::Result<T, Error>;

pub fn output(name: &str, value: impl Into<Value>) {
    invocation::output(name, &value.into().to_host());
}

pub fn log(message: &str) {
    invocation::log(message);
}

/// Says that the steps so far only signed in, so that the rows of a batch share that login.
pub fn set_up_done() {
    invocation::set_up_done();
}

/// Ends the macro well, as having nothing to do.
pub fn skip(reason: &str) -> ! {
    invocation::skip(reason);
    unreachable!("the host ends the macro")
}

/// Runs a macro that the manifest lists, and gives a record of its outputs.
pub fn call(name: &str, params: &[(&str, Value)]) -> Result<Value> {
    let params = Value::Record(
        params.iter().map(|(name, value)| (name.to_string(), value.clone())).collect(),
    );
    macros::call_macro(name, &params.to_host()).map(Value::from_host)
}
