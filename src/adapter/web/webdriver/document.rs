//! The recorded tab as a document: its HTML, its mutations, and a user's script in it.

use std::sync::Arc;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::browser::{Browser, PATIENCE};
use super::driver::Failure;
use super::frames::RecordedTab;
use crate::adapter::web::page::{self, Host};
use crate::adapter::web::wire::text_of;
use crate::adapter::{Document, ScriptResult, WholePage};
use crate::model::{Error, Handle, Moment, Picture, Result, Size, ms};

/// Starts the script unless its promise is still pending, since waiting here would hold up every poll.
fn attempt(script: &str) -> String {
    format!(
        "const all = window.__afterimageMail?.attempts ?? new Map(), [key] = arguments;
        if (!all.has(key)) {{
          let value;
          try {{ value = (() => ({script}\n))(); }} catch (error) {{ return String(error); }}
          if (Object(value) !== value) return !!value;
          all.set(key, undefined);
          ({}).call(value).then((truth) => all.set(key, truth), (error) => all.set(key, [String(error)]));
        }}
        return new Promise((resolve) => setTimeout(resolve)).then(() => {{
          const truth = all.get(key);
          if (truth !== undefined) all.delete(key);
          return truth ?? false;
        }});",
        page::IS_TRUE
    )
}

/// An expression is often written with a semicolon.
fn bare(script: &str) -> &str {
    script.trim_end_matches([';', ' ', '\n'])
}

pub struct TabDocument(pub Arc<Browser>);

#[async_trait]
impl Document for TabDocument {
    async fn html(&self) -> Result<Option<String>> {
        (&RecordedTab(&self.0) as &dyn Host).html().await
    }

    async fn mutated_at(&self, element: Option<&Handle>) -> Result<Option<Moment>> {
        Ok((&RecordedTab(&self.0) as &dyn Host).mutated_at(element).await?.map(|at| self.0.clock.moment(at)))
    }

    async fn compile(&self, script: &str) -> Result<()> {
        match self.0.driver.turn(PATIENCE).await?.run(&[], &format!("(() => ({}\n));", bare(script)), json!([])).await {
            Err(Failure::Script(why)) => Err(page::invalid_script(why.trim_matches('"'))),
            outcome => Ok(outcome.map(drop)?),
        }
    }

    async fn test(&self, script: &str) -> Result<ScriptResult> {
        Ok(match self.0.driver.turn(PATIENCE).await?.run(&[], &attempt(bare(script)), json!([script])).await {
            Ok(result) if result == true => ScriptResult::True,
            Ok(result) => match result[0].as_str() {
                Some(why) => ScriptResult::Rejected(why.to_owned()),
                None => ScriptResult::NotYet(result.as_str().map(str::to_owned)),
            },
            // The page went elsewhere meanwhile.
            Err(Failure::Script(why)) => ScriptResult::NotYet(Some(why)),
            Err(failure) => return Err(failure.into()),
        })
    }

    /// Without BiDi the page keeps the value until it is asked for, since waiting there would hold up every poll.
    async fn evaluate(&self, expression: &str) -> Result<Option<String>> {
        if let Some(bidi) = &self.0.bidi {
            let tab = self.0.driver.turn(PATIENCE).await?.get("window").await?;
            let dialog = async {
                while !RecordedTab(&self.0).has_dialog() {
                    tokio::time::sleep(ms(50)).await;
                }
            };
            return tokio::select! {
                value = bidi.evaluate(text_of(&tab), expression) => value,
                () = dialog => Ok(None),
            };
        }
        const ALL: &str = "const all = window.__afterimageMail.attempts;";
        let mut script =
            format!("{ALL} all.set('', false); ({expression}).then((text) => all.set('', text)); return false");
        loop {
            let answer = self.0.driver.turn(PATIENCE).await?.run(&[], &script, json!([])).await;
            match answer {
                Ok(value) if value == false => tokio::time::sleep(ms(10)).await,
                Ok(value) => return Ok(value.as_str().map(str::to_owned)),
                Err(Failure::Script(_)) => return Ok(None),
                Err(_) if RecordedTab(&self.0).has_dialog() => return Ok(None),
                Err(failure) => return Err(failure.into()),
            }
            script = format!("{ALL} const text = all.get(''); if (text) all.delete(''); return text");
        }
    }

    async fn whole_page(&self, max_height: u32) -> Result<WholePage> {
        let refusal =
            || Error::new("This browser gives no picture of a whole page.").next("Use Chromium or Firefox, or scroll.");
        let (bidi, mut turn) = (self.0.bidi.as_ref().ok_or_else(refusal)?, self.0.driver.turn(PATIENCE).await?);
        let script = "const page = document.scrollingElement ?? document.documentElement; return [page.scrollWidth, page.scrollHeight, page.clientWidth]";
        let (sides, tab) = (turn.run(&[], script, json!([])).await?, turn.get("window").await?);
        drop(turn);
        let [width, height, view_width] = [0, 1, 2].map(|index| sides[index].as_f64().unwrap_or_default() as u32);
        let data =
            bidi.picture(text_of(&tab), Size::new(width.min(page::MAX_PAGE_WIDTH), height.min(max_height))).await?;
        let bytes = BASE64_STANDARD.decode(text_of(&data)).map_err(|_| Error::new("The picture was damaged."))?;
        Ok(WholePage { picture: Picture::encoded(bytes), size: Size::new(width, height), view_width })
    }
}
