//! `list_elements`.

use std::time::Duration;

use super::find::{self, FIRST_RENDER, RETRY};
use super::query::Query;
use crate::model::text::fold;
use crate::model::{Moment, Result, ms};
use crate::session::buffer::Buffer;
use crate::session::drawn_text::{self, Scope};
use crate::session::results::Listing;

const MAX_LISTED: usize = 300;
/// How long a page that is loading is waited for.
const LOAD_LIMIT: Duration = ms(5000);

/// Waits for a page that is loading. One that has just loaded gets time to render what is asked for.
pub async fn list_elements(buffer: &Buffer, query: Option<&str>) -> Result<Listing> {
    let (query, deadline) = (query.filter(|query| !query.trim().is_empty()), Moment::now() + LOAD_LIMIT);
    loop {
        let asked = Moment::now();
        if asked >= deadline || !find::is_loading(buffer).await {
            let listing = list_now(buffer, query).await?;
            let is_fruitless = listing.is_guess || listing.elements.is_empty();
            let since = if is_fruitless { asked - FIRST_RENDER } else { asked };
            if asked >= deadline || find::navigated(buffer, since).is_none() {
                return Ok(listing);
            }
        }
        tokio::time::sleep(RETRY).await;
    }
}

async fn list_now(buffer: &Buffer, query: Option<&str>) -> Result<Listing> {
    if query.is_none() {
        let _ = buffer.session.catch_up().await;
        buffer.ingest.drain().await;
        let frame = buffer.timeline().frames.current();
        if let screen @ Some(_) = frame.and_then(|frame| frame.picture.text()) {
            return Ok(Listing {
                buffer: buffer.info(),
                query: None,
                elements: Vec::new(),
                left_out: 0,
                screen,
                is_guess: false,
                ocr_problem: None,
            });
        }
    }
    let (mut elements, mut is_guess, mut ocr_problem) = (Vec::new(), false, None);
    if let Some(query) = query.map(Query::parse).transpose()? {
        let wanted = fold(query.text);
        elements = find::matching(buffer, &query, |element| element.has_text(&wanted)).await?;
    }
    if elements.is_empty() {
        let (all, drawn) = drawn_text::all_elements(buffer, Scope::Unread).await?;
        ocr_problem = drawn.problem;
        elements = all.iter().filter(|element| query.is_none_or(|role| element.role == fold(role))).cloned().collect();
        if let Some(query) = query.filter(|_| elements.is_empty()) {
            elements = find::nearest(all, query);
            // What was asked for may have come between the two looks.
            is_guess = !elements.iter().any(|element| element.has_text(&fold(query)));
            elements.retain(|element| is_guess || element.has_text(&fold(query)));
        }
    }
    let left_out = elements.len().saturating_sub(MAX_LISTED);
    // Text gives way first, from the end.
    let mut spare_texts = MAX_LISTED.saturating_sub(elements.iter().filter(|element| element.interactive).count());
    elements.retain(|element| {
        element.interactive || spare_texts.checked_sub(1).inspect(|&left| spare_texts = left).is_some()
    });
    elements.truncate(MAX_LISTED);
    Ok(Listing {
        buffer: buffer.info(),
        query: query.map(str::to_owned),
        elements: find::named(buffer, elements),
        left_out,
        screen: None,
        is_guess,
        ocr_problem,
    })
}
