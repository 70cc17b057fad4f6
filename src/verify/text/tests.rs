use super::*;
use crate::model::MatchMode;

const TOP: Rect = Rect { x: 0, y: 0, width: 600, height: 100 };
const BOTTOM: Rect = Rect { x: 0, y: 500, width: 600, height: 100 };

fn at(millis: u64) -> Moment {
    Moment::default() + ms(millis)
}

/// A line at the top. `gone` is 0 for one that is still there.
fn line(text: &str, shown: u64, gone: u64) -> TextSpan {
    TextSpan { line: TextLine::new(text, Some(TOP)), shown: at(shown), gone: (gone > 0).then(|| at(gone)) }
}

fn with(mut span: TextSpan, change: impl FnOnce(&mut TextLine)) -> TextSpan {
    change(&mut span.line);
    span
}

fn unread(rect: Rect, since: u64, until: u64) -> Unread {
    Unread { until: (until > 0).then(|| at(until)), ..Unread::new(Some(rect), at(since), "unread") }
}

fn record(spans: &[TextSpan], unread: &[Unread]) -> TextRecord {
    TextRecord { spans: spans.to_vec(), unread: unread.to_vec(), typed: Vec::new(), ..TextRecord::default() }
}

/// The mark is at 1000. All that came after it was painted, but for a line that ends in "(white)".
#[track_caller]
fn check_in(region: Option<Rect>, record: &TextRecord, wanted: &str, expected: &str) {
    let was_painted = |span: &TextSpan| span.shown > at(1000) && !span.line.text.ends_with("(white)");
    let pattern = Pattern::new(wanted, MatchMode::Words);
    let answers =
        find_text(record, &TextQuery { pattern: &pattern, mark: at(1000), region, was_painted: &was_painted });
    let coming = match &answers.coming {
        TextAnswer::Appeared(all) | TextAnswer::AlreadyPresent(all) => {
            format!("{} in {}", answers.coming.status(), all[0].line)
        }
        TextAnswer::Doubtful(found, doubt) => format!("{doubt:?} in {}", found.line),
        TextAnswer::Absent(Some(hint)) => format!("{hint:?}"),
        other => other.status().into(),
    };
    assert_eq!(format!("{coming}; {}", answers.going.status()), expected);
}

#[track_caller]
fn check(spans: &[TextSpan], wanted: &str, expected: &str) {
    check_in(None, &record(spans, &[]), wanted, expected);
}

#[test]
fn old_text_is_never_new() {
    check(&[line("Saved", 500, 1500)], "saved", "already_present in Saved; gone");
    check(&[line("Saved", 200, 700)], "saved", "Earlier(\"Saved\", 300ms); never_there");
    let ageing = [line("Saved just now", 500, 1500), line("Saved a minute ago", 1500, 0)];
    check(&ageing, "Saved", "already_present in Saved just now; still_there");
}

#[test]
fn text_that_comes_again_or_changes_is_new() {
    check(&[line("Saved", 500, 1100), line("Saved", 1300, 1400)], "Saved", "appeared in Saved; gone");
    check(&[line("Not saved", 500, 1100), line("Saved", 1100, 0)], "Saved", "appeared in Saved; still_there");
    check(&[line("3 rows", 500, 1100), line("4 rows", 1100, 0)], "4 rows", "appeared in 4 rows; still_there");
}

#[test]
fn a_doubtful_line_is_neither_a_yes_nor_a_no() {
    check(&[line("Not saved", 1100, 0)], "Saved", "Negated in Not saved; still_there");
    check(&[line("Saved", 500, 1100), line("Not saved", 1100, 0)], "Saved", "Negated in Not saved; still_there");
    check(&[line("Unsaved changes", 500, 0)], "Saved", "InsideWord in Unsaved changes; still_there");
    check(&[line("Unsaved changes", 500, 1100)], "Saved", "absent; gone");
}

#[test]
fn text_that_no_frame_shows_has_not_appeared() {
    check(&[line("Saved (white)", 1100, 0)], "Saved", "NotDrawn(\"Saved (white)\"); still_there");
}

#[test]
fn our_own_typing_is_no_proof() {
    let echo = with(line("> say hello", 1100, 0), |line| line.origin = TextOrigin::Echo(2..11));
    for wanted in ["hello", "say hello", "> say"] {
        check(std::slice::from_ref(&echo), wanted, "Echo(\"> say hello\"); still_there");
    }
    check(&[echo, line("hello", 1200, 0)], "hello", "appeared in hello; still_there");

    let typed = |typed: &[&str], value: &str| TextRecord {
        typed: typed.iter().map(|&text| text.to_owned()).collect(),
        ..record(&[with(line(value, 1100, 0), |line| line.origin = TextOrigin::Field)], &[])
    };
    check_in(None, &typed(&["hel", "lo\n"], "hello"), "Hello", "InField(\"hello\"); still_there");
    check_in(None, &typed(&["42424242"], "4242 4242"), "4242 4242", "InField(\"4242 4242\"); still_there");
    check_in(None, &typed(&["world"], "Hi world"), "Hi world", "InField(\"Hi world\"); still_there");
    check_in(None, &typed(&["ada"], "Ada Lovelace"), "Lovelace", "appeared in Ada Lovelace; still_there");
}

#[test]
fn what_could_not_be_read_is_never_absent() {
    check_in(None, &record(&[], &[unread(BOTTOM, 0, 0)]), "Error", "unavailable; unavailable");
    check_in(None, &record(&[], &[unread(BOTTOM, 1100, 1200)]), "Error", "unavailable; never_there");
    check_in(None, &record(&[], &[unread(BOTTOM, 0, 900)]), "Error", "absent; never_there");
    check_in(Some(TOP), &record(&[], &[unread(BOTTOM, 0, 0)]), "Error", "absent; never_there");
}

#[test]
fn a_line_is_gone_only_if_its_place_can_be_read() {
    let loading = [line("Loading", 500, 1200)];
    check_in(None, &record(&loading, &[unread(BOTTOM, 0, 0)]), "Loading", "already_present in Loading; gone");
    check_in(None, &record(&loading, &[unread(TOP, 1200, 0)]), "Loading", "already_present in Loading; unavailable");
}

#[test]
fn a_line_outside_the_region_does_not_count() {
    let both = record(&[line("Loading A", 500, 1200), with(line("Loading B", 500, 0), |b| b.rect = Some(BOTTOM))], &[]);
    check_in(Some(TOP), &both, "Loading", "already_present in Loading A; gone");
    check_in(None, &both, "Loading", "already_present in Loading A; still_there");
}

#[test]
fn what_a_closing_dialog_uncovers_is_not_new() {
    let listed = with(line("Saved", 1200, 0), |line| line.source = TextSource::Elements);
    check_in(None, &record(&[listed], &[unread(TOP, 1000, 1200)]), "Saved", "unavailable; still_there");
}
