//! Real programs in the `tui` and `cli` adapters.

use serde_json::{Value, json};

use crate::harness::processes::{any_alive, descendants, peak_memory, running, signal};
use crate::harness::{Client, Reply, fixture, share_of, wait_until};

fn start(arguments: Value) -> (Client, Reply) {
    let mut client = Client::start();
    let first = client.call("start_buffer", arguments);
    (client, first)
}

/// A program that has drawn `text`.
fn showing(target: &str, text: &str) -> Client {
    let (mut client, _) = start(json!({ "target": target }));
    client.verify(json!({ "wait_text": text, "max_images": 0 })).has("text_status", "appeared");
    client
}

/// What a command did, once it has ended.
fn run(command: &str) -> (Client, Reply) {
    let (mut client, _) = start(json!({ "target": format!("cli:{command}") }));
    let reply = client.verify(json!({ "timeout_ms": 45_000 }));
    reply.has("source", "exited").has("timed_out", false);
    (client, reply)
}

#[track_caller]
fn act(client: &mut Client, action: &str, text: &str, awaited: &str) -> Reply {
    let reply = client.call("act", json!({ "action": action, "text": text, "wait_text": awaited }));
    reply.has("text_status", "appeared");
    reply
}

#[test]
fn vim_takes_keys_a_paste_a_click_and_a_resize() {
    let mut client = showing(
        "tui:vim -u NONE -i NONE -N -n --cmd 'set mouse=a ttymouse=sgr ruler autoindent' notes.txt",
        "notes.txt",
    );
    act(&mut client, "press", "i", "INSERT");
    act(&mut client, "fill", "  one\ntwo 日本語 three", "2,20-17");
    client
        .call("act", json!({ "action": "press", "text": "Escape", "wait_text_gone": "INSERT" }))
        .has("text_gone", true);
    client.call("native_click", json!({ "element": "本", "wait_text": "2,8-7" })).has("text_status", "appeared");
    assert_eq!(
        client.call("act", json!({ "action": "resize", "text": "60x12", "max_images": 1 })).sizes(),
        [(480, 192)]
    );
    act(&mut client, "type", ":echo &columns * &lines\n", "720");
    client.call("act", json!({ "action": "type", "text": ":wq\n" }));
    client.verify(json!({ "until": "exit" })).has("source", "exited").has("exit_code", 0);
    // Had it not been a bracketed paste, the second line would have been indented.
    assert_eq!(std::fs::read_to_string(client.project.path().join("notes.txt")).unwrap(), "  one\ntwo 日本語 three\n");
    client.refused("act", json!({ "action": "press", "text": "Enter" })).says("ended, with exit code 0");
}

#[test]
fn less_turns_a_command_into_a_screen_and_scrolls() {
    let mut client = showing("cli:seq -f 'row %g.' 500 | LESS= less", "row 29.");
    let scrolled =
        client.call("act", json!({ "action": "scroll", "direction": "down", "distance": 160, "wait_text": "row 39." }));
    assert!(
        scrolled.has("adapter", "tui").says("| row 11.").omits("| row 10.").passing().is_empty(),
        "{}",
        scrolled.text
    );
    client.refused("native_click", json!({ "element": "row 20." })).says("has not asked for the mouse");
}

#[test]
fn htop_and_dialog_are_clicked_by_their_text() {
    let mut client = showing("tui:HTOPRC=/dev/null htop", "Quit");
    client
        .call("native_click", json!({ "element": "Help", "wait_text": "CPU usage bar" }))
        .has("text_status", "appeared");

    let mut client = showing("tui:dialog --yesno 'Not sure? No way back.' 6 40", "Yes");
    client.call("list_elements", json!({})).says("< Yes >");
    client.click("No");
    client.verify(json!({ "until": "exit" })).has("exit_code", 1);
}

#[test]
fn a_message_of_30_ms_is_caught_with_its_text() {
    let mut client = showing(&format!("tui:bash {} 0.03 full", fixture("button.sh")), "Go");
    let reply = act(&mut client, "press", "s", "Saved");
    assert!(reply.passing().len() == 1 && reply.passing()[0]["text"] == "Saved your order", "{}", reply.text);
    assert!(share_of(&reply.images()[0], crate::harness::GREEN, 18 * 8 * 16) > 0.6);
}

#[test]
fn colours_styles_and_wide_characters_are_drawn() {
    let card = r"\033[?25l\033[41m \033[48;5;21m \033[48;2;1;2;3m \033[0;7m \033[0;4m \033[0mW\033[1mW\033[0m日本──\033[8mhidden\033[0m\nend";
    let mut client = showing(&format!("tui:printf '{card}'; cat"), "end");
    let reply = client.call("view_frame", json!({}));
    let image = &reply.says("WW日本──").omits("hidden").images()[0];
    let pixel = |column: u32, y: u32| image.get_pixel(column * 8 + 4, y).0;
    assert_eq!([0, 1, 2, 3].map(|column| pixel(column, 8)), [[0xcd, 0x31, 0x31], [0, 0, 255], [1, 2, 3], [0xe0; 3]]);
    assert!(pixel(4, 14) == [0xe0; 3] && pixel(4, 8) == pixel(50, 8), "an underline");
    let cells = |column: u32, width: u32| image::imageops::crop_imm(image, column * 8, 0, width * 8, 16).to_image();
    let ink = |column: u32| cells(column, 1).pixels().map(|pixel| u32::from(pixel[0])).sum::<u32>();
    assert!(ink(6) > ink(5), "bold is heavier");
    assert!(cells(7, 2) != cells(9, 2) && ink(8) > ink(50), "wide characters come from a system font");
    assert!((11 * 8..13 * 8).all(|x| image.get_pixel(x, 7).0 == [0xe0; 3]), "lines join");
}

#[test]
fn queries_are_answered_from_the_state_at_that_point() {
    let script = r#"stty -echo -icanon; printf "\e[5;9H\e[6n\e[1;1H\e[c\e]11;?\a"; read -d R a; read -d c b; read -d $(printf "\a") c; echo "${a#*[} ${b#*[} ${c#*;}""#;
    run(&format!("bash -c '{script}'")).1.says("| 5;9 ?6 rgb:1414/1414/1818");
}

#[test]
fn a_half_painted_screen_is_no_state() {
    let update = r"printf '\033[?2026h\033[2J\033[HHalf done'; sleep 0.3; printf '\033[HAll of it is there\033[?2026l'";
    let mut client = showing(&format!("tui:stty -echo; printf '\\033[?1049hReady'; read line; {update}; cat"), "Ready");
    assert!(act(&mut client, "press", "Enter", "All of it").omits("Half done").passing().is_empty());
}

#[test]
fn a_command_gives_its_output_in_order_and_how_it_ended() {
    let (_, reply) =
        run(r"echo one; echo two >&2; printf '\033[31mthree\033[0m\n'; clear; printf '%0150d\n' 4; exit 3");
    reply
        .says(&format!("| one\n| two\n| three\n| {:0>150}", 4))
        .has("exit_code", 3)
        .says("ended with exit code 3, after");
    run("kill -SEGV $$").1.has("exit_code", Value::Null).has("signal", "SIGSEGV").says("No output");
    run("no-such-program").1.has("exit_code", 127).says("not found");
}

#[test]
fn an_overwritten_line_is_a_passing_state_and_a_scrolled_one_is_not() {
    let (mut client, reply) =
        run(r"printf 'Retrying\r'; sleep 0.3; echo 'Fetched '; for n in $(seq 50); do echo line $n.; sleep 0.02; done");
    let passing: Vec<_> = reply.passing().iter().map(|state| state["text"].clone()).collect();
    assert_eq!(passing, ["Retrying"], "{}", reply.text);
    reply.says("Output:\n| Fetched\n| line 1.");
    for line in ["line 2.", "line 50."] {
        client.verify(json!({ "wait_text": line })).has("text_status", "appeared");
    }
}

#[test]
fn long_output_gives_its_ends_and_a_file() {
    let (mut client, reply) = run("seq -f 'n%g.' 200000");
    let quoted: Vec<&str> = reply.text.lines().filter(|line| line.starts_with('|')).collect();
    assert!(quoted.join("\n").len() <= 8000 && quoted[0] == "| n1." && quoted[quoted.len() - 1] == "| n200000.");
    let path = client.project.path().join(".afterimage/outputs/o1/output.txt");
    reply.says(&format!("{} lines left out here; all of it is in {}", 200_000 - quoted.len(), path.display()));
    assert!(std::fs::read_to_string(path).unwrap().lines().eq((1..=200_000).map(|number| format!("n{number}."))));
    client.verify(json!({ "wait_text": "n199000." })).has("text_status", "appeared");
    client.verify(json!({ "wait_text": "never printed" })).has("text_status", "unavailable");
}

#[test]
fn a_command_can_be_typed_to_and_keeps_a_password() {
    let mut client =
        showing(r#"cli:printf 'Name? '; read a; stty -echo; printf 'PIN? '; read b; echo; echo "$a has $b""#, "Name?");
    client.verify(json!({ "timeout_ms": 200 })).has("timed_out", true).says("still running");
    act(&mut client, "type", "Kim\n", "PIN?");
    let reply = client.call("act", json!({ "action": "type", "text": "x7k2q\n", "expected": "it ends" }));
    reply.has("exit_code", 0).says("| Kim has •••").omits("x7k2q");
}

#[test]
fn neither_an_echo_nor_an_old_status_passes_for_a_result() {
    let mut client = showing("tui:PS1='ready> ' sh", "ready>");
    let typed = client.call(
        "act",
        json!({ "action": "type", "text": "false && echo Saved\n", "wait_text": "Saved", "timeout_ms": 800 }),
    );
    typed.has("text_status", "absent").says("what you typed");
    act(&mut client, "type", "true && echo Saved\n", "Saved");

    // As over a slow line, half of the echo comes only after Enter.
    let mut client = showing("tui:stty -echo; printf '> echo S'; read a; printf 'aved\\n> '; cat", "> echo S");
    // The first key is a command to the program, and has no echo.
    for text in ["i", "echo ", "Saved"] {
        client.call("act", json!({ "action": "type", "text": text }));
    }
    client
        .call("act", json!({ "action": "press", "text": "Enter", "wait_text": "Saved", "timeout_ms": 800 }))
        .has("text_status", "absent")
        .says("what you typed");

    let mut client = showing(r"tui:stty -echo; printf 'INSERT   Saved'; read a; printf '\rNORMAL'; cat", "Saved");
    client
        .call("act", json!({ "action": "press", "text": "Enter", "wait_text": "Saved" }))
        .has("text_status", "already_present")
        .has("changed", true);
}

#[test]
fn an_answer_that_repeats_the_input_is_no_echo() {
    let mut client = showing(
        r#"tui:printf 'User: '; read a; printf "Invalid user: $a"; sleep 0.2; printf '\r\033[K'; cat"#,
        "User:",
    );
    let reply = client.call(
        "act",
        json!({ "action": "type", "text": "bob smith\n", "wait_text": "bob", "wait_text_gone": "Invalid" }),
    );
    assert_eq!(reply.has("text_status", "appeared").passing()[0]["text"], "Invalid user: bob smith");
}

#[test]
fn a_screen_that_is_cleared_and_drawn_again_has_nothing_new() {
    let redraw = r"printf '\033[2J\033[HSaved\n'";
    let mut client =
        showing(&format!("tui:stty -echo; {redraw}; read a; {redraw}; {redraw}; echo Again; cat"), "Saved");
    client
        .call("act", json!({ "action": "press", "text": "Enter", "wait_text": "Saved" }))
        .has("text_status", "already_present")
        .says("Again");
}

#[test]
fn every_line_of_a_burst_can_be_waited_for() {
    let (mut client, _) = run("for n in $(seq 60); do seq -f \"n$n-%g.\" 50; done");
    for burst in 1..=60 {
        client.verify(json!({ "wait_text": format!("n{burst}-40."), "max_images": 0 })).has("text_status", "appeared");
    }
}

#[test]
fn an_endless_title_is_cut_off_and_a_reset_loses_nothing() {
    run(r"printf 'before\n\033c\033]0;'; head -c 3000000 /dev/zero | tr '\0' x | fold -w 90; printf '\nafter'")
        .1
        .says("| before")
        .says("| after");
}

#[test]
fn invalid_text_and_binary_output_end_cleanly() {
    run(r"printf 'a\377\376b\303\n'; echo end").1.says("| end").has("exit_code", 0);
    let (mut client, mut noise) = (Client::start(), vec![0; 2 << 20]);
    fastrand::Rng::with_seed(3).fill(&mut noise);
    std::fs::write(client.project.path().join("noise"), noise).unwrap();
    client.call("start_buffer", json!({ "target": "cli:stty -echo -icanon; cat noise" }));
    let reply = client.verify(json!({ "until": "exit", "timeout_ms": 45_000 }));
    assert!(!reply.has("exit_code", 0).text.contains(|c: char| c.is_control() && c != '\n'));
}

#[test]
fn endless_output_stays_bounded_and_stops() {
    for command in ["yes 'a line of some length, to get past the cap on the output in good time'", "yes | tr -d '\\n'"]
    {
        let (mut client, _) = start(json!({ "target": format!("cli:{command}") }));
        wait_until("the output has passed its cap", || {
            client.verify(json!({ "timeout_ms": 500, "max_images": 0 })).text.contains("first 15 MiB")
        });
        client.verify(json!({ "timeout_ms": 200 })).says("still running");
        assert!(peak_memory(client.pid()).is_none_or(|mebibytes| mebibytes < 256.0));
        let started = descendants(client.pid());
        client.call("stop_buffer", json!({}));
        wait_until("it has ended", || !any_alive(&started));
    }
}

#[test]
fn stubborn_programs_and_their_strays_all_end() {
    for (ending, length) in [("stop", 86_401), ("KILL", 86_402)] {
        let sleep = format!("sleep {length}.{}", std::process::id());
        let mut client = showing(
            &format!("tui:trap '' TERM HUP INT; set -m; {sleep} & (setsid {sleep} &); echo Ready; {sleep}"),
            "Ready",
        );
        let sleepers = || running().iter().filter(|process| process.command == sleep).count();
        wait_until("all three run", || sleepers() == 3);
        if ending == "stop" {
            _ = client.call("stop_buffer", json!({}))
        } else {
            signal(client.pid(), ending)
        }
        wait_until(ending, || sleepers() == 0);
    }
    run("trap '' HUP; sleep 600 & echo Done").1.has("exit_code", 0).says("| Done");
}

#[test]
fn commands_get_their_folder_and_variables() {
    let mut client = Client::start();
    std::fs::create_dir(client.project.path().join("a b")).unwrap();
    client.refused("start_buffer", json!({ "target": "cli:pwd", "cwd": "missing" })).says("no folder");
    client.refused("start_buffer", json!({ "target": "cli:pwd", "env": ["NOVALUE"] })).says("KEY=value");
    client.refused("start_buffer", json!({ "target": "tui:top", "viewport": "1280x720" })).says("columns and rows");
    client.refused("start_buffer", json!({ "target": "cli: " })).says("no command");
    client.call(
        "start_buffer",
        json!({ "target": r#"echo "$WORD in ${PWD##*/}""#, "adapter": "cli", "cwd": "a b", "env": ["WORD=$(id)=1"] }),
    );
    client.verify(json!({})).says("| $(id)=1 in a b");
}

#[test]
fn prose_is_never_run_and_the_user_can_forbid_all_commands() {
    let mut client = Client::start();
    for target in ["touch ran", "note: touch ran"] {
        client.refused("start_buffer", json!({ "target": target })).says("cli:<command>");
    }
    let mut guarded = Client::start_with(|command, _| _ = command.env("AFTERIMAGE_NO_EXEC", "1"));
    for adapter in ["cli", "tui", "custom"] {
        guarded.refused("start_buffer", json!({ "target": format!("{adapter}:touch ran") })).says("AFTERIMAGE_NO_EXEC");
        guarded
            .refused("start_buffer", json!({ "target": "touch ran", "adapter": adapter }))
            .says("AFTERIMAGE_NO_EXEC");
    }
    guarded.call("list_targets", json!({})).says("tui: not ready");
    assert!([client, guarded].iter().all(|client| !client.project.path().join("ran").exists()));
}
