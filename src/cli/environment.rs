//! Puts back variables that every Windows program expects. Hosts pass a server only a short list of their own.

/// Without `PATHEXT` no program is found by its name, and Edge is under `ProgramFiles(x86)`.
fn missing(variable: impl Fn(&str) -> Option<String>) -> Vec<(&'static str, String)> {
    let drive = variable("SystemDrive").unwrap_or_else(|| "C:".into());
    let root = variable("SystemRoot").unwrap_or_else(|| format!(r"{drive}\Windows"));
    let usual = [
        ("PATHEXT", ".COM;.EXE;.BAT;.CMD".into()),
        ("ComSpec", format!(r"{root}\System32\cmd.exe")),
        ("ProgramFiles", format!(r"{drive}\Program Files")),
        ("ProgramFiles(x86)", format!(r"{drive}\Program Files (x86)")),
    ];
    usual.into_iter().filter(|(name, _)| variable(name).is_none()).collect()
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "setting a variable is marked unsafe on every system")]
pub fn complete() {
    for (name, value) in missing(|name| Some(crate::config::variable(name)?.to_string_lossy().into_owned())) {
        // SAFETY: on Windows it is always sound.
        unsafe { std::env::set_var(name, value) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_host_withheld_is_added() {
        let given = [("SystemDrive", "D:"), ("ProgramFiles", r"E:\Programs")];
        let added = missing(|name| given.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_string()));
        assert_eq!(
            added.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>(),
            [
                "PATHEXT=.COM;.EXE;.BAT;.CMD",
                r"ComSpec=D:\Windows\System32\cmd.exe",
                r"ProgramFiles(x86)=D:\Program Files (x86)"
            ]
        );
    }
}
