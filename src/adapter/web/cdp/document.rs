//! The recorded tab as a document: its HTML, its mutations, and a user's script in it.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::browser::Browser;
use super::frames::RecordedTab;
use super::whole_page;
use crate::adapter::web::page::{self, Host};
use crate::adapter::web::wire::{Failure, text_of};
use crate::adapter::{Document, ScriptResult, WholePage};
use crate::model::{Error, Handle, Moment, Result};

/// What the page keeps for us while a script runs.
const GROUP: &str = "afterimage";

fn thrown(answer: &Value) -> Option<String> {
    let details = answer.get("exceptionDetails")?;
    let words = [&details["exception"]["description"], &details["exception"]["value"], &details["text"]];
    Some(words.into_iter().find_map(Value::as_str).and_then(|text| text.lines().next()).unwrap_or_default().to_owned())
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
        self.0.check_usable()?;
        let params = json!({ "expression": script, "sourceURL": "", "persistScript": false });
        let answer =
            self.0.unless_blocked(self.0.connection.call(&self.0.recorded(), "Runtime.compileScript", params)).await?;
        match answer.and_then(Result::ok).as_ref().and_then(thrown) {
            Some(why) => Err(page::invalid_script(&why)),
            None => Ok(()),
        }
    }

    async fn test(&self, script: &str) -> Result<ScriptResult> {
        self.0.check_usable()?;
        let session = self.0.recorded();
        let run = async {
            // The time limit ends a script that loops.
            let params = json!({ "expression": script, "objectGroup": GROUP, "silent": true, "timeout": 3000 });
            let answer = self.0.connection.call(&session, "Runtime.evaluate", params).await?;
            if let Some(why) = thrown(&answer) {
                return Ok(ScriptResult::NotYet(Some(why)));
            }
            let result = &answer["result"];
            let Some(object) = result.get("objectId") else {
                let is_falsy = [json!(false), json!(0), json!(""), Value::Null].contains(&result["value"])
                    && matches!(text_of(&result["unserializableValue"]), "" | "NaN" | "-0" | "0n");
                return Ok(if is_falsy { ScriptResult::NotYet(None) } else { ScriptResult::True });
            };
            let params = json!({
                "functionDeclaration": page::IS_TRUE, "objectId": object, "awaitPromise": true, "silent": true,
            });
            let answer = self.0.connection.call(&session, "Runtime.callFunctionOn", params).await?;
            Ok(match thrown(&answer) {
                Some(why) => ScriptResult::Rejected(why),
                None if answer["result"]["value"] == true => ScriptResult::True,
                None => ScriptResult::NotYet(answer["result"]["value"].as_str().map(str::to_owned)),
            })
        };
        let result = run.await;
        self.0.connection.send(&session, "Runtime.releaseObjectGroup", json!({ "objectGroup": GROUP }));
        match result {
            // The page went elsewhere meanwhile, or the script was ended.
            Err(Failure::Refused(why)) => Ok(ScriptResult::NotYet(Some(why))),
            result => Ok(result?),
        }
    }

    async fn evaluate(&self, expression: &str) -> Result<Option<String>> {
        self.0.check_usable()?;
        // The time limit ends a script that loops.
        let params = json!({ "expression": expression, "awaitPromise": true, "silent": true, "userGesture": true, "timeout": 5000 });
        let answer = tokio::select! {
            answer = self.0.connection.call(&self.0.recorded(), "Runtime.evaluate", params) => answer,
            () = self.0.wait_until(|tabs| tabs.is_blocked()) => return Ok(None),
        };
        match answer {
            Err(Failure::Refused(why)) if why.contains("terminated") || why.contains("Internal error") => {
                Err(Error::new("The script ran for 5 s without a pause, and was ended.")
                    .next("Look for an endless loop."))
            }
            Err(Failure::Refused(_)) => Ok(None),
            answer => Ok(answer?["result"]["value"].as_str().map(str::to_owned)),
        }
    }

    async fn whole_page(&self, max_height: u32) -> Result<WholePage> {
        whole_page::capture(&self.0, max_height).await
    }
}
