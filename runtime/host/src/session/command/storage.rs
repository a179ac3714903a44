//! Commands that read and change cookies, local and session storage, and state files.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StorageCommand {
    /// Save the cookies and local storage, in a file that Playwright reads too
    StateSave { filename: Option<PathBuf> },
    /// Replace the cookies and local storage with those of a file
    StateLoad {
        filename: PathBuf,
        // The file's text, which the client reads.
        #[arg(skip)]
        #[serde(default)]
        state: String,
    },
    /// List the cookies
    CookieList {
        /// Only those whose domain holds this
        #[arg(long)]
        domain: Option<String>,
        /// Only those whose path starts with this
        #[arg(long)]
        path: Option<String>,
    },
    /// Show a cookie
    CookieGet { name: String },
    /// Set a cookie
    CookieSet(NewCookie),
    /// Delete the cookies of a name
    CookieDelete { name: String },
    /// Delete every cookie
    CookieClear,
    /// List the page's local storage
    LocalstorageList,
    /// Show an item of local storage
    LocalstorageGet { key: String },
    /// Set an item of local storage
    #[command(allow_negative_numbers = true)]
    LocalstorageSet { key: String, value: String },
    /// Delete an item of local storage
    LocalstorageDelete { key: String },
    /// Empty the page's local storage
    LocalstorageClear,
    /// List the page's session storage
    SessionstorageList,
    /// Show an item of session storage
    SessionstorageGet { key: String },
    /// Set an item of session storage
    #[command(allow_negative_numbers = true)]
    SessionstorageSet { key: String, value: String },
    /// Delete an item of session storage
    SessionstorageDelete { key: String },
    /// Empty the page's session storage
    SessionstorageClear,
}

#[derive(clap::Args, Serialize, Deserialize)]
#[command(allow_negative_numbers = true)]
pub struct NewCookie {
    pub name: String,
    pub value: String,
    /// [default: the page's host]
    #[arg(long)]
    pub domain: Option<String>,
    #[arg(long, default_value = "/")]
    pub path: String,
    /// In seconds since 1970 [default: when the browser closes]
    #[arg(long, value_name = "TIME")]
    pub expires: Option<f64>,
    /// Keep it from scripts
    #[arg(long = "httpOnly")]
    pub http_only: bool,
    /// Send it only over HTTPS
    #[arg(long)]
    pub secure: bool,
    #[arg(long = "sameSite", default_value = "Lax", value_parser = ["Strict", "Lax", "None"])]
    pub same_site: String,
}
