//! One recorded phone.

use std::sync::atomic::Ordering;
use std::time::Duration;

use async_trait::async_trait;

use super::Phone;
use super::input_driver::InputDriver;
use super::reader::Reader;
use super::tree::Item;
use crate::adapter::{Session, Sink};
use crate::model::{Action, Element, Handle, Moment, Placement, Result, Search};

pub struct Mobile<P>(Reader<P>);

impl<P: Phone> Mobile<P> {
    pub fn new(phone: P, sink: Sink) -> Self {
        Self(Reader::new(phone, sink))
    }
}

#[async_trait]
impl<P: Phone> Session for Mobile<P> {
    async fn prepare(&self, action: &Action) -> Result<()> {
        InputDriver(&self.0).get_ready(action).await
    }

    async fn perform(&self, action: Action) -> Result<()> {
        self.0.is_closing_keyboard.store(false, Ordering::Relaxed);
        InputDriver(&self.0).carry_out(action).await
    }

    async fn elements(&self, search: &Search) -> Result<Vec<Element>> {
        if matches!(search, Search::Css(_)) {
            return Ok(Vec::new());
        }
        Ok(self.0.read().await?.elements())
    }

    async fn elements_at_hand(&self) -> Option<Vec<Element>> {
        // Another tool may have acted since, so nothing less than the frames will do.
        self.0.still_true(Duration::ZERO, |_, _| true).map(|reading| reading.elements())
    }

    async fn locate(&self, element: &Handle) -> Result<Placement> {
        let mut reading = self.0.read_for(element).await?;
        if reading.item(element).is_some_and(Item::is_under_keyboard) {
            self.0.close_keyboard().await?;
            reading = self.0.read_for(element).await?;
        }
        Ok(reading.item(element).map_or(Placement::Gone, Item::placement))
    }

    async fn catch_up(&self) -> Result<()> {
        let due = self.0.acted.lock().map(|acted| acted + self.0.phone.delay());
        tokio::time::sleep(due.map_or(Duration::ZERO, |due| due - Moment::now())).await;
        self.0.phone.catch_up().await
    }

    async fn finish_drawing(&self) -> Result<()> {
        self.0.come_to_rest().await;
        self.0.phone.finish_drawing().await
    }

    async fn stop(&self) {
        self.0.phone.stop().await;
    }
}
