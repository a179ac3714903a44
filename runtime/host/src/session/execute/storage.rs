//! Executes the commands that read and change cookies, local and session storage, and state files.

use std::path::PathBuf;

use refrain_language::session::operation::Area;
use refrain_language::session::storage::{Cookie, StorageState};
use refrain_language::{Error, Operation, Result};

use super::permission::HIDDEN;
use crate::session::command::{NewCookie, StorageCommand};
use crate::session::context::CommandContext;

impl StorageCommand {
    pub(super) async fn execute(&self, cx: &mut CommandContext<'_>) -> Result<()> {
        use Area::{LocalStorage as Local, SessionStorage as Session};
        let write = |area, key: Option<&String>, value: Option<&String>| Operation::WriteStorage {
            area,
            key: key.cloned(),
            value: value.cloned(),
        };
        let change = match self {
            Self::StateSave { filename } => return save_state(cx, filename.as_ref()).await,
            Self::StateLoad { filename, state } => {
                let state = StorageState::parse(state)?;
                if state.origins.iter().any(|origin| !origin.databases.is_empty()) {
                    cx.reply.events.push(
                        "Note: the file's IndexedDB is not loaded. A profile keeps that.".into(),
                    );
                }
                cx.operate(Operation::LoadState(state)).await?;
                return cx.say(format!("Storage state restored from {}", filename.display()));
            }
            Self::CookieList { domain, path } => {
                let mut cookies: Vec<Cookie> = cx.ask(Operation::Cookies).await?;
                cookies.retain(|cookie| {
                    cookie.domain.contains(domain.as_deref().unwrap_or_default())
                        && cookie.path.starts_with(path.as_deref().unwrap_or_default())
                });
                let lines = cookies.iter().map(|Cookie { name, value, domain, path, .. }| {
                    format!("{name}={value} (domain: {domain}, path: {path})")
                });
                return cx.say_bare(lines, "No cookies found".into());
            }
            Self::CookieGet { name } => {
                let cookies: Vec<Cookie> = cx.ask(Operation::Cookies).await?;
                let line = cookies.iter().find(|cookie| cookie.name == *name).map(|Cookie { value, domain, path, http_only, secure, same_site, .. }| {
                    format!("{name}={value} (domain: {domain}, path: {path}, httpOnly: {http_only}, secure: {secure}, sameSite: {same_site:?})")
                });
                return cx.say_bare(line, format!("Cookie '{name}' not found"));
            }
            Self::LocalstorageList => return show_storage(cx, Local, None).await,
            Self::LocalstorageGet { key } => return show_storage(cx, Local, Some(key)).await,
            Self::SessionstorageList => return show_storage(cx, Session, None).await,
            Self::SessionstorageGet { key } => return show_storage(cx, Session, Some(key)).await,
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
        cx.operate(change).await.map(drop)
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

async fn save_state(cx: &mut CommandContext<'_>, file: Option<&PathBuf>) -> Result<()> {
    let json = format!("{:#}", cx.operate(Operation::SaveState).await?);
    if json.contains(HIDDEN) {
        cx.reply.events.push("Note: the site keeps a secret in its storage. It is masked in the file, which may then not sign in.".into());
    }
    cx.save("Storage state", file, "storage-state.json", json.as_bytes())
}

async fn show_storage(cx: &mut CommandContext<'_>, area: Area, key: Option<&String>) -> Result<()> {
    let mut items: Vec<(String, String)> = cx.ask(Operation::ReadStorage { area }).await?;
    items.retain(|(own, _)| key.is_none_or(|key| key == own));
    let name = if area == Area::LocalStorage { "localStorage" } else { "sessionStorage" };
    let none =
        key.map_or(format!("No {name} items found"), |key| format!("{name} key '{key}' not found"));
    cx.say_bare(items.iter().map(|(key, value)| format!("{key}={value}")), none)
}
