//! Passes one document's reports to the sink, with its boxes moved into the picture's.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{FramePlace, Line, Offset, PageError, Report, Serial, UnreadPart, UserGesture, format_message, handle};
use crate::adapter::{Observation, Sink};
use crate::model::{
    Event, EventKind, Interaction, Interval, LayoutShift, LongTask, Moment, TextLine, TextOrigin, Unread, Widget, ms,
};

pub struct TextTracker {
    document: Serial,
    /// `None` while it is hidden.
    pub place: Option<FramePlace>,
    /// By id, each with whether the sink knows of it.
    lines: BTreeMap<u32, (Line, bool)>,
    /// The ids of those that the sink knows of.
    widgets: BTreeSet<u32>,
    unread: Vec<UnreadPart>,
    /// What the sink was last told of `unread`.
    told_unread: Vec<(u32, Unread)>,
    /// Those that are pending, which end with the document.
    requests: HashSet<String>,
}

impl TextTracker {
    pub fn new(document: Serial) -> Self {
        Self {
            document,
            place: None,
            lines: BTreeMap::new(),
            widgets: BTreeSet::new(),
            unread: Vec::new(),
            told_unread: Vec::new(),
            requests: HashSet::new(),
        }
    }

    fn key(&self, id: u32) -> u64 {
        u64::from(self.document) << 32 | u64::from(id)
    }

    /// Whether it has anything that moves with its frame.
    pub fn has_content(&self) -> bool {
        !self.lines.is_empty() || !self.unread.is_empty()
    }

    /// Whether it has lines that its frame hides.
    pub fn is_withholding(&self) -> bool {
        self.lines.values().any(|(_, is_told)| !is_told)
    }

    pub fn close(mut self, sink: &Sink, at: Moment) {
        self.place = None;
        self.widgets.iter().for_each(|&id| sink.send(Observation::WidgetGone(at, self.key(id))));
        self.requests.drain().for_each(|id| sink.send(Observation::RequestEnded(id)));
        sink.send(Observation::VideoRegions { key: self.key(0), at, places: Vec::new() });
        self.tell(sink, at);
    }

    pub fn take(&mut self, sink: &Sink, at: Moment, report: Report) {
        if let Some(UserGesture { gesture, id, name }) = report.interaction {
            sink.send(Observation::Interaction(Interaction {
                at,
                gesture,
                element: Some(handle(self.document, id)),
                name,
            }));
        }
        report.input.into_iter().for_each(|input| sink.send(Observation::RealInput(at, input)));
        let is_trouble = |kind: EventKind| kind.is_error() || kind == EventKind::Permission;
        if let Some(PageError { kind, words, fault }) = report.trouble.filter(|trouble| is_trouble(trouble.kind)) {
            sink.event(Event::new(at, kind, format_message(&words)).with_fault(fault));
        }
        match report.request {
            Some((id, Some(name))) => {
                self.requests.insert(id.clone());
                sink.send(Observation::RequestStarted { id: id.clone(), name });
                report.body.into_iter().for_each(|body| sink.send(Observation::RequestBody(id.clone(), body)));
            }
            Some((id, None)) => {
                report.status.into_iter().for_each(|status| sink.send(Observation::RequestStatus(id.clone(), status)));
                self.requests.take(&id).into_iter().for_each(|id| sink.send(Observation::RequestEnded(id)))
            }
            None => {}
        }
        for id in report.gone {
            self.lines.remove(&id);
            sink.text_gone(at, self.key(id));
        }
        self.lines.extend(report.shown.into_iter().map(|line| (line.id, (line, false))));
        for &(id, area) in &report.moved {
            self.lines.entry(id).and_modify(|(line, _)| line.area = area);
        }
        if let Some(unread) = report.unread {
            self.unread = unread;
        }
        for id in report.widgets_gone {
            self.widgets.remove(&id);
            sink.send(Observation::WidgetGone(at, self.key(id)));
        }
        self.tell(sink, at);
        let Some(FramePlace { offset, .. }) = &self.place else { return };
        for shown in report.widgets {
            self.widgets.insert(shown.id);
            sink.send(Observation::WidgetShown(
                at,
                self.key(shown.id),
                Widget::new(shown.role, offset.rect(shown.area)),
            ));
        }
        for shift in report.shifts {
            let (from, to) = (offset.rect(shift.from), offset.rect(shift.to));
            sink.send(Observation::LayoutShift(LayoutShift::new(at, shift.name, from, to)));
        }
        if let Some(task) = report.task {
            sink.send(Observation::LongTask(LongTask::new(
                Interval::new(at, at + ms(task.millis as u64)),
                task.script,
            )));
        }
        report
            .moved
            .iter()
            .for_each(|&(id, area)| sink.send(Observation::TextMoved(self.key(id), Some(offset.rect(area)))));
        report.touched.iter().for_each(|&area| sink.send(Observation::ControlTouched(at, offset.rect(area))));
        report.changed.iter().for_each(|&area| sink.send(Observation::ControlChanged(at, offset.rect(area))));
        if let Some(videos) = report.videos {
            sink.send(Observation::VideoRegions {
                key: self.key(0),
                at,
                places: videos.into_iter().map(|area| offset.rect(area)).collect(),
            });
        }
        if report.lagging {
            sink.send(Observation::TextMissed(at));
        }
    }

    fn tell_unread(&mut self, sink: &Sink, at: Moment) {
        let in_view = self.unread.iter().filter_map(|part| {
            let place = self.place.as_ref()?;
            let rect =
                Some(place.offset.rect(part.area).intersection(place.visible)).filter(|rect| !rect.is_empty())?;
            Some((part.id, Unread { is_small: part.small, ..Unread::new(Some(rect), Moment::default(), &part.why) }))
        });
        let in_view: Vec<(u32, Unread)> = in_view.collect();
        for (id, _) in self.told_unread.iter().filter(|(told, _)| in_view.iter().all(|(id, _)| id != told)) {
            sink.send(Observation::UnreadEnded(at, self.key(*id)));
        }
        for (id, part) in in_view.iter().filter(|part| !self.told_unread.contains(part)) {
            sink.send(Observation::Unread(self.key(*id), Unread { since: at, ..part.clone() }));
        }
        self.told_unread = in_view;
    }

    /// Brings the sink up to date on which of the lines can be seen, and where none can be read.
    pub fn tell(&mut self, sink: &Sink, at: Moment) {
        self.tell_unread(sink, at);
        let first_key = self.key(0);
        for (&id, (line, is_told)) in &mut self.lines {
            let place = self.place.as_ref().filter(|place| place.offset.rect(line.area).overlaps(place.visible));
            match (place, std::mem::replace(is_told, place.is_some())) {
                (Some(FramePlace { offset, .. }), false) => {
                    let backing = line.backing.map(|area| Offset { x: 0.0, y: 0.0, ..*offset }.rect(area));
                    let text = TextLine::new(&line.text, Some(offset.rect(line.area)));
                    let origin = if line.edited { TextOrigin::Field } else { TextOrigin::App };
                    sink.text_shown(
                        at,
                        first_key + u64::from(id),
                        TextLine { backing, scrolled_in: line.scrolled, is_alert: line.alert, origin, ..text },
                    );
                }
                (None, true) => sink.text_gone(at, first_key + u64::from(id)),
                _ => {}
            }
        }
    }
}
