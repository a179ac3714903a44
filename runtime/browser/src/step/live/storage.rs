//! A live context's cookies and storage, one by one or as a whole state.

use chromiumoxide_cdp::cdp::browser_protocol::network::{
    CookieParam, CookiePartitionKey, SetBypassServiceWorkerParams, TimeSinceEpoch,
};
use chromiumoxide_cdp::cdp::browser_protocol::storage::{ClearCookiesParams, GetCookiesParams};
use chromiumoxide_cdp::cdp::browser_protocol::target::CloseTargetParams;
use refrain_language::operation::Area;
use refrain_language::storage::{Cookie, Item, OriginState, StorageState};
use refrain_language::{Code, Error, Result, Value};
use serde_json::json;
use url::Url;

use crate::step::{Performance, Setback, navigate};
use crate::transport::Fault;
use crate::world::{World, gone};

type Pairs = Vec<(String, String)>;

impl Performance<'_> {
    pub(super) async fn cookies(&self) -> Result<Vec<Cookie>> {
        let all = GetCookiesParams { browser_context_id: self.context.id.clone() };
        let mut jar: Value = self.context.browser.send_as(all).await?;
        let cookies = jar["cookies"].as_array_mut().into_iter().flatten().filter_map(|cookie| {
            let partition = cookie["partitionKey"].take();
            cookie["partitionKey"] = partition["topLevelSite"].clone();
            cookie["_crHasCrossSiteAncestor"] = partition["hasCrossSiteAncestor"].clone();
            serde_json::from_value(cookie.take()).ok()
        });
        Ok(cookies.collect())
    }

    async fn put_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        let text = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let cookies: Vec<_> = (cookies.iter())
            .map(|cookie| CookieParam {
                url: cookie.url.as_ref().map(Url::to_string),
                domain: text(&cookie.domain),
                path: text(&cookie.path),
                secure: Some(cookie.secure),
                http_only: Some(cookie.http_only),
                same_site: format!("{:?}", cookie.same_site).parse().ok(),
                expires: (cookie.expires >= 0.0).then(|| TimeSinceEpoch::new(cookie.expires)),
                partition_key: cookie.partition_key.as_ref().map(|site| {
                    CookiePartitionKey::new(site, cookie.has_cross_site_ancestor.unwrap_or(true))
                }),
                ..CookieParam::new(&cookie.name, &cookie.value)
            })
            .collect();
        self.context.set_cookies(cookies).await.map_err(|fault| match fault {
            Fault::Refused(_) => Error::new(Code::Value, "the browser does not take such a cookie")
                .hint(
                    "A name or a value has no `;` and no control character, and both fit in 4 KB.",
                ),
            other => other.into(),
        })
    }

    pub(super) async fn set_cookie(&mut self, cookie: &Cookie) -> Result<(), Setback> {
        self.clear(None).await?;
        let mut cookie = cookie.clone();
        if cookie.domain.is_empty() {
            let page = self.page_address().ok_or_else(|| no_site().hint("Pass --domain."))?;
            cookie.domain = page.host_str().unwrap_or_default().to_owned();
        }
        Ok(self.put_cookies(&[cookie]).await?)
    }

    pub(super) async fn delete_cookies(&mut self, name: Option<&str>) -> Result<(), Setback> {
        self.clear(None).await?;
        let Some(name) = name else {
            let clear = ClearCookiesParams { browser_context_id: self.context.id.clone() };
            return Ok(self.context.browser.send(clear).await.map(drop)?);
        };
        let mut doomed = self.cookies().await?;
        doomed.retain(|cookie| cookie.name == name);
        doomed.iter_mut().for_each(|cookie| cookie.expires = 1.0);
        Ok(self.put_cookies(&doomed).await?)
    }

    pub(super) async fn use_storage(
        &mut self,
        area: Area,
        change: Option<(&Option<String>, &Option<String>)>,
    ) -> Result<(), Setback> {
        self.page_address().ok_or_else(|| no_site().hint("Open one with `goto`."))?;
        let Some((key, value)) = change else {
            let world = self.context.state.lock().worlds_of_tab().into_iter().next();
            return self.give(json!(read(&world.ok_or_else(gone)?, area).await?));
        };
        Ok(write(&self.begin_on_tab().await?, area, key.as_deref(), value.as_deref()).await?)
    }

    pub(super) async fn save_state(&mut self) -> Result<(), Setback> {
        let mut saved = StorageState::default();
        saved.cookies = self.cookies().await?;
        let origins = self.context.state.lock().live.origins.clone();
        for origin in origins {
            let pairs = self
                .at_origin(&origin, async |world| read(&world, Area::LocalStorage).await)
                .await?;
            let items: Vec<_> =
                pairs.into_iter().map(|(name, value)| Item { name, value }).collect();
            saved.origins.extend((!items.is_empty()).then(|| OriginState::new(origin, items)));
        }
        self.give(json!(saved))
    }

    /// Replaces what the context has.
    pub(super) async fn load_state(&mut self, state: &StorageState) -> Result<(), Setback> {
        // A cookie that the browser refuses must be found before the old ones go.
        self.put_cookies(&state.cookies).await?;
        self.delete_cookies(None).await?;
        self.put_cookies(&state.cookies).await?;
        let origin_of = |stored: &OriginState| {
            Url::parse(&stored.origin)
                .map(|url| url.origin().ascii_serialization())
                .unwrap_or_default()
        };
        let mut origins = self.context.state.lock().live.origins.clone();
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

    /// Storage is reached only from a page. If no tab shows the origin, one shows an empty page of it.
    async fn at_origin<T>(
        &self,
        origin: &str,
        work: impl AsyncFnOnce(World) -> Result<T>,
    ) -> Result<T> {
        let (context, _pause) = (self.context, self.deadline.pause());
        let deadline = crate::Deadline::after(self.deadline.limit());
        let shown = context.update(|state| {
            let is_there = |id: &str| state.frames[id].url.starts_with(&format!("{origin}/"));
            let tab = state
                .tabs
                .iter()
                .find(|tab| state.frames.contains_key(&tab.id) && is_there(&tab.id));
            state.world(&tab?.id)
        });
        if let Some(world) = shown {
            return within(&deadline, work(world)).await;
        }
        let blank = Url::parse(&format!("{origin}/.refrain")).map_err(|_| no_site())?;
        let helper = context.open_tab().await?;
        let working = async {
            self.tab()?.send(SetBypassServiceWorkerParams::new(true)).await?;
            context.state.lock().blank_page = Some(blank.clone());
            navigate::load(context, blank.as_str(), &deadline).await?;
            let world = context.state.lock().world(&helper).ok_or_else(gone)?;
            work(world).await
        };
        let result = within(&deadline, working).await;
        context.browser.fire(CloseTargetParams::new(helper.clone()));
        context.wait(|state| state.tabs.iter().all(|tab| tab.id != helper).then_some(())).await?;
        result
    }
}

async fn within<T>(deadline: &crate::Deadline, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(deadline.limit(), work)
        .await
        .map_err(|_| crate::settle::too_slow(deadline))?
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
