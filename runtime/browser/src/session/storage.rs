//! Reads and writes a session's cookies and storage, one by one or as a whole.

use refrain_language::session::operation::Area;
use refrain_language::session::storage::{Cookie, Item, OriginState, StorageState};
use refrain_language::{Code, Error, Result};
use serde_json::json;
use url::Url;

use crate::context::{Frame, World, gone, timeout_error};
use crate::deadline::Deadline;
use crate::locate::Attempt;
use crate::protocol::{CdpError, cookie_param};
use crate::step::{Execution, load_page};

type Pairs = Vec<(String, String)>;

impl Execution<'_> {
    pub(super) async fn cookies(&self) -> Result<Vec<Cookie>> {
        Ok(self.context.browser.storage_cookies(self.context.id.as_deref()).await?)
    }

    async fn put_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        let cookies = cookies.iter().map(cookie_param).collect();
        let set = self.context.browser.set_cookies(self.context.id.as_deref(), cookies);
        set.await.map_err(|error| match error {
            CdpError::Refused(_) => {
                Error::new(Code::Value, "the browser does not take such a cookie").hint(
                    "A name or a value has no `;` and no control character, and both fit in 4 KB.",
                )
            }
            other => other.into(),
        })
    }

    pub(super) async fn set_cookie(&mut self, cookie: &Cookie) -> Attempt {
        self.ask_hook(None).await?;
        let mut cookie = cookie.clone();
        if cookie.domain.is_empty() {
            let page = self.page_address().ok_or_else(|| no_site().hint("Pass --domain."))?;
            cookie.domain = page.host_str().unwrap_or_default().to_owned();
        }
        Ok(self.put_cookies(&[cookie]).await?)
    }

    pub(super) async fn delete_cookies(&mut self, name: Option<&str>) -> Attempt {
        self.ask_hook(None).await?;
        let Some(name) = name else {
            let cleared = self.context.browser.clear_cookies(self.context.id.as_deref());
            return Ok(cleared.await.map(drop)?);
        };
        let mut expired = self.cookies().await?;
        expired.retain(|cookie| cookie.name == name);
        expired.iter_mut().for_each(|cookie| cookie.expires = 1.0);
        Ok(self.put_cookies(&expired).await?)
    }

    pub(super) async fn use_storage(
        &mut self,
        area: Area,
        change: Option<(&Option<String>, &Option<String>)>,
    ) -> Attempt {
        self.page_address().ok_or_else(|| no_site().hint("Open one with `goto`."))?;
        let Some((key, value)) = change else {
            let world = self.context.state.lock().worlds_of_tab().into_iter().next();
            return self.set_value(json!(read(&world.ok_or_else(gone)?, area).await?));
        };
        Ok(write(&self.begin_on_tab().await?, area, key.as_deref(), value.as_deref()).await?)
    }

    pub(super) async fn save_state(&mut self) -> Attempt {
        let mut saved = StorageState::default();
        saved.cookies = self.cookies().await?;
        let origins = self.context.state.lock().observer.session().origins.clone();
        for origin in origins {
            let pairs = self
                .at_origin(&origin, async |world| read(&world, Area::LocalStorage).await)
                .await?;
            let items: Vec<_> =
                pairs.into_iter().map(|(name, value)| Item { name, value }).collect();
            saved.origins.extend((!items.is_empty()).then(|| OriginState::new(origin, items)));
        }
        self.set_value(json!(saved))
    }

    /// Replaces what the context has.
    pub(super) async fn load_state(&mut self, state: &StorageState) -> Attempt {
        // Set them once first, so that an invalid cookie fails before the old ones are deleted.
        self.put_cookies(&state.cookies).await?;
        self.delete_cookies(None).await?;
        self.put_cookies(&state.cookies).await?;
        let origin_of = |stored: &OriginState| {
            Url::parse(&stored.origin)
                .map(|url| url.origin().ascii_serialization())
                .unwrap_or_default()
        };
        let mut origins = self.context.state.lock().observer.session().origins.clone();
        origins.extend(state.origins.iter().map(origin_of));
        for origin in origins {
            let stored = state.origins.iter().filter(|stored| origin_of(stored) == origin);
            let items: Vec<_> = stored.flat_map(|stored| &stored.local_storage).collect();
            let replace = async |world: World| {
                write(&world, Area::LocalStorage, None, None).await?;
                for Item { name, value } in &items {
                    write(&world, Area::LocalStorage, Some(name), Some(value)).await?;
                }
                Ok(())
            };
            self.at_origin(&origin, replace).await?;
        }
        Ok(())
    }

    /// Storage is reachable only from a page. If no tab is on the origin, a temporary one is opened.
    async fn at_origin<T>(
        &self,
        origin: &str,
        work: impl AsyncFnOnce(World) -> Result<T>,
    ) -> Result<T> {
        let (context, _pause) = (self.context, self.deadline.pause());
        let deadline = Deadline::after(self.deadline.limit());
        let shown = context.update(|state| {
            let is_there = |frame: &Frame| frame.url.starts_with(&format!("{origin}/"));
            let tab = state.tabs.iter().find(|tab| state.frames.get(&tab.id).is_some_and(is_there));
            state.world(&tab?.id)
        });
        if let Some(world) = shown {
            return within(&deadline, work(world)).await;
        }
        let blank = Url::parse(&format!("{origin}/.refrain")).map_err(|_| no_site())?;
        let helper = context.open_tab().await?;
        let working = async {
            self.context.tab()?.bypass_service_workers().await?;
            context.state.lock().blank_page = Some(blank.clone());
            load_page(context, blank.as_str(), &deadline).await?;
            let world = context.state.lock().world(&helper).ok_or_else(gone)?;
            work(world).await
        };
        let result = within(&deadline, working).await;
        context.browser.close_tab(&helper);
        context.wait(|state| state.tabs.iter().all(|tab| tab.id != helper).then_some(())).await?;
        result
    }
}

async fn within<T>(deadline: &Deadline, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(deadline.limit(), work).await.map_err(|_| timeout_error(deadline))?
}

async fn read(world: &World, area: Area) -> Result<Pairs> {
    world.call::<Option<Pairs>>("readStorage", (area,)).await?.ok_or_else(closed)
}

async fn write(world: &World, area: Area, key: Option<&str>, value: Option<&str>) -> Result<()> {
    world.call::<bool>("writeStorage", (area, key, value)).await?.then_some(()).ok_or_else(closed)
}

fn closed() -> Error {
    Error::new(Code::Value, "the page's storage is full, or closed to scripts")
}

fn no_site() -> Error {
    Error::new(Code::Navigation, "the tab shows no site")
}
