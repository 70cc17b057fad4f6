//! Words that people choose as passwords, or as their beginnings, and that are said for other reasons too.

/// Those of our statuses, paths and replies. Masking one in a message of ours would break it, and give the password away.
const OURS: &str = "\
    absent action afterimage already already_present appeared attachment batch batches browser buffer buffers \
    cancelled capture captures changed check checks click console current dialog done element error errors event \
    exit expected fail failed failure false fill frame frames gone handled html http https image jpeg json judged \
    junit line localhost mark never_there next none nothing null open output page pass passed passing password paused \
    pending press report reports running screen session settled setup since skipped start state states status step \
    still still_there stopped target teardown terminal test tests text timeout true type unavailable unjudged unsure \
    verdict verdicts verify wait warning window yaml";

/// What apps say around a login. "Welcome back" is no part of the password "Welcome123".
const GREETINGS: &str = "account admin change correct hello invalid login success user welcome wrong";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|own| own.eq_ignore_ascii_case(word))
}

pub fn is_ours(word: &str) -> bool {
    is_in(OURS, word)
}

pub fn is_common(word: &str) -> bool {
    is_ours(word) || is_in(GREETINGS, word)
}
