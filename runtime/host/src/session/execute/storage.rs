//! Commands on cookies, local and session storage, and state files.

use std::path::PathBuf;

use refrain_language::operation::Area;
use refrain_language::storage::{Cookie, StorageState};
use refrain_language::{Error, Operation, Result};
use serde::{Deserialize, Serialize};

use super::read_text;
use crate::browse::policy::HIDDEN;
use crate::browse::session::Turn;

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Command {
    /// Save the cookies and local storage, in a file that Playwright reads too
    StateSave { filename: Option<PathBuf> },
    /// Replace the cookies and local storage with those of a file
    StateLoad {
        filename: PathBuf,
        #[arg(skip)]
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
    name: String,
    value: String,
    /// [default: the page's host]
    #[arg(long)]
    domain: Option<String>,
    #[arg(long, default_value = "/")]
    path: String,
    /// In seconds since 1970 [default: when the browser closes]
    #[arg(long, value_name = "TIME")]
    expires: Option<f64>,
    /// Keep it from scripts
    #[arg(long = "httpOnly")]
    http_only: bool,
    /// Send it only over HTTPS
    #[arg(long)]
    secure: bool,
    #[arg(long = "sameSite", default_value = "Lax", value_parser = ["Strict", "Lax", "None"])]
    same_site: String,
}

impl Command {
    pub fn read_inputs(&mut self) -> Result<()> {
        if let Self::StateLoad { filename, state } = self {
            *state = read_text(filename)?;
            crate::profile::parse_state(filename, state)?;
        }
        Ok(())
    }

    pub async fn perform(&self, turn: &mut Turn<'_>) -> Result<()> {
        use Area::{LocalStorage as Local, SessionStorage as Session};
        let write = |area, key: Option<&String>, value: Option<&String>| Operation::WriteStorage {
            area,
            key: key.cloned(),
            value: value.cloned(),
        };
        let change = match self {
            Self::StateSave { filename } => return save_state(turn, filename.as_ref()).await,
            Self::StateLoad { filename, state } => {
                let state = StorageState::parse(state)?;
                if state.origins.iter().any(|origin| !origin.databases.is_empty()) {
                    turn.reply.events.push(
                        "Note: the file's IndexedDB is not loaded. A profile keeps that.".into(),
                    );
                }
                turn.operate(Operation::LoadState(state)).await?;
                return turn.say(format!("Storage state restored from {}", filename.display()));
            }
            Self::CookieList { domain, path } => {
                let mut cookies: Vec<Cookie> = turn.ask(Operation::Cookies).await?;
                cookies.retain(|cookie| {
                    cookie.domain.contains(domain.as_deref().unwrap_or_default())
                        && cookie.path.starts_with(path.as_deref().unwrap_or_default())
                });
                let lines = cookies.iter().map(|Cookie { name, value, domain, path, .. }| {
                    format!("{name}={value} (domain: {domain}, path: {path})")
                });
                return say_bare(turn, lines, "No cookies found".into());
            }
            Self::CookieGet { name } => {
                let cookies: Vec<Cookie> = turn.ask(Operation::Cookies).await?;
                let line = cookies.iter().find(|cookie| cookie.name == *name).map(|Cookie { value, domain, path, http_only, secure, same_site, .. }| {
                    format!("{name}={value} (domain: {domain}, path: {path}, httpOnly: {http_only}, secure: {secure}, sameSite: {same_site:?})")
                });
                return say_bare(turn, line, format!("Cookie '{name}' not found"));
            }
            Self::LocalstorageList => return show_storage(turn, Local, None).await,
            Self::LocalstorageGet { key } => return show_storage(turn, Local, Some(key)).await,
            Self::SessionstorageList => return show_storage(turn, Session, None).await,
            Self::SessionstorageGet { key } => return show_storage(turn, Session, Some(key)).await,
            Self::CookieSet(cookie) => Operation::SetCookie(cookie.cookie()?),
            Self::CookieDelete { name } => Operation::DeleteCookies { name: Some(name.clone()) },
            Self::CookieClear => Operation::DeleteCookies { name: None },
            Self::LocalstorageSet { key, value } => write(Local, Some(key), Some(value)),
            Self::LocalstorageDelete { key } => write(Local, Some(key), None),
            Self::LocalstorageClear => write(Local, None, None),
            Self::SessionstorageSet { key, value } => write(Session, Some(key), Some(value)),
            Self::SessionstorageDelete { key } => write(Session, Some(key), None),
            Self::SessionstorageClear => write(Session, None, None),
        };
        turn.operate(change).await.map(drop)
    }
}

impl NewCookie {
    fn cookie(&self) -> Result<Cookie> {
        let mut cookie = Cookie::new(&self.name, &self.value);
        (cookie.domain, cookie.path) = (self.domain.clone().unwrap_or_default(), self.path.clone());
        (cookie.http_only, cookie.secure) = (self.http_only, self.secure);
        cookie.expires = self.expires.unwrap_or(cookie.expires);
        cookie.same_site = serde_json::from_value(self.same_site.clone().into())
            .map_err(|error| Error::input(error.to_string()))?;
        Ok(cookie)
    }
}

async fn save_state(turn: &mut Turn<'_>, file: Option<&PathBuf>) -> Result<()> {
    let json = format!("{:#}", turn.operate(Operation::SaveState).await?);
    if json.contains(HIDDEN) {
        turn.reply.events.push("Note: the site keeps a secret in its storage. It is masked in the file, which may then not sign in.".into());
    }
    turn.save("Storage state", file, "storage-state.json", json.as_bytes())
}

async fn show_storage(turn: &mut Turn<'_>, area: Area, key: Option<&String>) -> Result<()> {
    let mut items: Vec<(String, String)> = turn.ask(Operation::ReadStorage { area }).await?;
    items.retain(|(own, _)| key.is_none_or(|key| key == own));
    let name = if area == Area::LocalStorage { "localStorage" } else { "sessionStorage" };
    let none =
        key.map_or(format!("No {name} items found"), |key| format!("{name} key '{key}' not found"));
    say_bare(turn, items.iter().map(|(key, value)| format!("{key}={value}")), none)
}

pub fn say_bare(
    turn: &mut Turn<'_>,
    lines: impl IntoIterator<Item = String>,
    otherwise: String,
) -> Result<()> {
    turn.reply.is_bare = true;
    let lines: Vec<_> = lines.into_iter().collect();
    turn.say(if lines.is_empty() { otherwise } else { lines.join("\n") })
}
