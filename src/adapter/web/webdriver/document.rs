//! The recorded tab as a document: its HTML, its mutations, and a user's script in it.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;

use super::browser::{Browser, PATIENCE};
use super::driver::Failure;
use super::frames::RecordedTab;
use crate::adapter::web::page::{self, Host};
use crate::adapter::{Document, ScriptResult};
use crate::model::{Handle, Moment, Result};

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
}
