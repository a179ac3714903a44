//! Pictures and PDFs of a page, with its secrets hidden, and highlights on it.

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    CaptureScreenshotParams, PrintToPdfParams, Viewport,
};
use futures_util::future::try_join_all;
use refrain_language::operation::Picture;
use refrain_language::{Code, Error, Target};
use serde::{Deserialize, Serialize};

use crate::diagnose::ask_every_frame;
use crate::scene::with_secrets_hidden;
use crate::step::{Performance, Setback};
use crate::transport::Fault;
use crate::world::gone;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Area {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Clip {
    area: Area,
    is_in_view: bool,
    pixel_ratio: f64,
    /// A phone shrinks a page that was made for a desktop.
    zoom: f64,
}

impl Performance<'_> {
    pub(super) async fn picture(&mut self, picture: &Picture) -> Result<(), Setback> {
        let mut area = None;
        if let Some(target) = &picture.target {
            let (found, _) = self.find(target, false).await?;
            area = Some(found.ask::<Area>("reveal").await?);
            for (frame, parent) in &found.frames {
                area = Some(parent.call("areaOutside", (frame, area)).await?);
            }
        }
        let (tab, worlds) = (self.tab()?, self.context.state.lock().worlds_of_tab());
        let top = worlds.first().ok_or_else(gone)?;
        let clip: Clip = top.call("clipFor", (area, picture.is_full_page)).await?;
        let Area { x, y, width, height } = clip.area;
        let scale = if picture.is_sharp { clip.zoom } else { clip.zoom / clip.pixel_ratio };
        let capture = CaptureScreenshotParams {
            format: picture.format.parse().ok(),
            quality: (picture.format != "png").then_some(90),
            clip: Some(Viewport { x, y, width: width.max(1.0), height: height.max(1.0), scale }),
            capture_beyond_viewport: Some(!clip.is_in_view),
            ..Default::default()
        };
        let capturing = async {
            let labelling =
                worlds.iter().map(|world| world.call::<()>("drawLabels", (&picture.labels,)));
            try_join_all(labelling).await?;
            tab.send(capture).await
        };
        let image =
            with_secrets_hidden(&worlds, None, &self.overseer.secret_forms(), capturing).await;
        worlds.iter().for_each(|world| world.fire("drawLabels", ([""; 0],)));
        self.keep_file(image.map(|image| image.data.into()))
    }

    pub(super) async fn pdf(&mut self) -> Result<(), Setback> {
        let (tab, worlds) = (self.tab()?, self.context.state.lock().worlds_of_tab());
        // A PDF also holds the title and the links' addresses, which cannot be painted over.
        let secrets = self.overseer.secret_forms();
        let mut holds_secret =
            ask_every_frame(self.context, "showsAnySecret", ()).await.contains(&true);
        for world in worlds.iter().filter(|_| !secrets.is_empty()) {
            let markup: String = world.call("markupText", ()).await?;
            holds_secret |= secrets.iter().any(|secret| secret.is_match(markup.as_bytes()));
        }
        if holds_secret {
            let why = "the page holds a secret or a password, which a PDF would give away";
            return Err(Error::new(Code::Sandbox, why)
                .hint("Use `screenshot --full-page`.")
                .into());
        }
        let printing = async { tab.send(PrintToPdfParams::default()).await };
        let pdf = with_secrets_hidden(&worlds, None, &secrets, printing).await;
        self.keep_file(pdf.map(|pdf| pdf.data.into()))
    }

    fn keep_file(&mut self, base64: Result<String, Fault>) -> Result<(), Setback> {
        let bytes = BASE64_STANDARD.decode(base64?).ok().filter(|bytes| !bytes.is_empty());
        self.done.file = Some(bytes.ok_or_else(|| {
            Error::new(Code::Browser, "the browser made no picture")
                .hint("The page may be too large for that format. Try png, or a part of the page.")
        })?);
        Ok(())
    }

    /// With no style it removes the highlight, and with no target all of them.
    pub(super) async fn highlight(
        &mut self,
        target: Option<&Target>,
        style: Option<&str>,
    ) -> Result<(), Setback> {
        if let Some(target) = target {
            let (found, _) = self.find(target, false).await?;
            return Ok(found.world.call("highlight", (found.handle, style)).await?);
        }
        let worlds = self.context.state.lock().worlds_of_tab();
        try_join_all(worlds.iter().map(|world| world.call::<()>("removeHighlights", ()))).await?;
        Ok(())
    }
}
