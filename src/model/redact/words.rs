//! Words that name a secret, and words that people choose as passwords although they are said for other reasons too.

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

const SECRETS: &str = "passcode passphrase passwd password pin secret token";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|own| own.eq_ignore_ascii_case(word))
}

pub fn is_ours(word: &str) -> bool {
    is_in(OURS, word)
}

pub fn is_common(word: &str) -> bool {
    is_ours(word) || is_in(GREETINGS, word)
}

/// Whether a prompt or a label asks for something like a password.
pub fn names_a_secret(label: &str) -> bool {
    label.split(|c: char| !c.is_alphabetic()).any(|word| is_in(SECRETS, word))
}

/// `DB_PASSWORD`, `PGPASSWORD` and `API_KEY`, but not `PASSWORD_FILE`.
pub fn is_secret_variable(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut endings =
        SECRETS.split(' ').filter(|word| *word != "pin").chain(["_pin", "_pass", "_pwd", "_key", "apikey"]);
    endings.any(|ending| name.ends_with(ending))
}
