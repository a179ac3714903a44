//! Pictures and PDFs of a page, with its secrets hidden, and highlights on it.

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::try_join_all;
use refrain_language::session::operation::Picture;
use refrain_language::{Code, Error, Target};
use serde::Deserialize;

use crate::context::gone;
use crate::locate::{Attempt, ask_every_frame, with_secrets_hidden};
use crate::protocol::{Base64File, Rect};
use crate::step::Execution;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Clip {
    area: Rect,
    is_in_view: bool,
    pixel_ratio: f64,
    /// A phone shrinks a page that was made for a desktop.
    zoom: f64,
}

impl Execution<'_> {
    pub(super) async fn picture(&mut self, picture: &Picture) -> Attempt {
        let mut area = None;
        if let Some(target) = &picture.target {
            let (found, _) = self.find(target, false).await?;
            area = Some(found.ask::<Rect>("reveal").await?);
            for (frame, parent) in &found.frames {
                area = Some(parent.call("areaOutside", (frame, area)).await?);
            }
        }
        let (tab, worlds) = (self.context.tab()?, self.context.state.lock().worlds_of_tab());
        let top = worlds.first().ok_or_else(gone)?;
        let clip: Clip = top.call("clipFor", (area, picture.is_full_page)).await?;

        let scale = if picture.is_sharp { clip.zoom } else { clip.zoom / clip.pixel_ratio };
        let quality = (picture.format != "png").then_some(90);
        let clip = Some((clip.area, scale, !clip.is_in_view));
        let capturing = async {
            let labelling =
                worlds.iter().map(|world| world.call::<()>("drawLabels", (&picture.labels,)));
            try_join_all(labelling).await?;
            tab.screenshot(&picture.format, quality, clip).await
        };
        let image = with_secrets_hidden(&worlds, None, &self.hook.secret_forms(), capturing).await;
        worlds.iter().for_each(|world| world.fire("drawLabels", ([""; 0],)));
        self.keep_file(image?)
    }

    pub(super) async fn pdf(&mut self) -> Attempt {
        let (tab, worlds) = (self.context.tab()?, self.context.state.lock().worlds_of_tab());
        // A PDF also holds the title and the links' addresses, which cannot be painted over.
        let secrets = self.hook.secret_forms();
        let mut holds_secret =
            ask_every_frame(self.context, "showsAnySecret", ()).await.contains(&true);
        for world in worlds.iter().filter(|_| !secrets.is_empty()) {
            let markup: String = world.call("markupText", ()).await?;
            holds_secret |= secrets.iter().any(|secret| secret.is_match(markup.as_bytes()));
        }
        if holds_secret {
            let why = "the page holds a secret or a password, which a PDF would give away";
            Err(Error::new(Code::Sandbox, why).hint("Use `screenshot --full-page`."))?;
        }

        let pdf = with_secrets_hidden(&worlds, None, &secrets, tab.print_to_pdf()).await;
        self.keep_file(pdf?)
    }

    fn keep_file(&mut self, file: Base64File) -> Attempt {
        let bytes = BASE64_STANDARD.decode(file.data).ok().filter(|bytes| !bytes.is_empty());
        self.done.file = Some(bytes.ok_or_else(|| {
            Error::new(Code::Browser, "the browser returned no screenshot")
                .hint("The page may be too large for that format. Try png, or a part of the page.")
        })?);
        Ok(())
    }

    /// With no style it removes the highlight, and with no target all of them.
    pub(super) async fn highlight(
        &mut self,
        target: Option<&Target>,
        style: Option<&str>,
    ) -> Attempt {
        if let Some(target) = target {
            let (found, _) = self.find(target, false).await?;
            return Ok(found.world.call("highlight", (found.handle, style)).await?);
        }
        let worlds = self.context.state.lock().worlds_of_tab();
        try_join_all(worlds.iter().map(|world| world.call::<()>("removeHighlights", ()))).await?;
        Ok(())
    }
}
