//! The adb server: where it is, starting it, and its list of devices.

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::adapter::Options;
use crate::model::text::{clean, quote};
use crate::model::{Error, Result, ms};

const ANSWER: Duration = ms(3000);
/// The states in which a device is listed. Its serial, which comes before, may hold spaces.
const STATES: [&str; 11] = [
    "device",
    "offline",
    "unauthorized",
    "authorizing",
    "connecting",
    "no permissions",
    "recovery",
    "bootloader",
    "sideload",
    "rescue",
    "unknown",
];

#[derive(Clone, Copy)]
pub struct Server(pub SocketAddrV4);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub serial: String,
    pub state: &'static str,
    model: Option<String>,
}

impl Server {
    /// As adb itself reads its settings.
    pub async fn configured(options: &Options) -> Result<Self> {
        let host =
            options.variable("ANDROID_ADB_SERVER_ADDRESS").or_else(|| options.variable("ANDROID_ADB_SERVER_HOST"));
        let port = options.variable("ANDROID_ADB_SERVER_PORT").unwrap_or_else(|| "5037".into());
        let socket = options.variable("ADB_SERVER_SOCKET");
        let socket = socket.unwrap_or_else(|| format!("tcp:{}:{}", host.unwrap_or_default().trim(), port.trim()));
        let unusable = |why: &str| {
            Error::new(format!("The adb server's address, {}, {why}.", quote(&socket)))
                .next("Set ADB_SERVER_SOCKET to tcp:<host>:<port>, or unset it and the ANDROID_ADB_SERVER_ variables.")
        };
        let address = socket.trim().strip_prefix("tcp:").map(|rest| rest.rsplit_once(':').unwrap_or(("", rest)));
        let address = address.and_then(|(host, port)| Some((host, port.parse::<u16>().ok()?)));
        let (host, port) = address.ok_or_else(|| unusable("is not a TCP port"))?;
        if matches!(host, "" | "localhost") {
            return Ok(Self(SocketAddrV4::new(Ipv4Addr::LOCALHOST, port)));
        }
        let mut found = timeout(ANSWER, tokio::net::lookup_host((host, port))).await.into_iter().flatten().flatten();
        let v4 = found.find_map(|address| if let SocketAddr::V4(address) = address { Some(address) } else { None });
        v4.map(Self).ok_or_else(|| unusable("names no host with an IPv4 address"))
    }

    /// `None` if it is ours to start and not running.
    /// adb_client is of no use here: it has no time limit, and one odd row fails its whole list.
    pub async fn devices(self) -> Result<Option<Vec<Listed>>> {
        let ask = async {
            let mut stream = TcpStream::connect(self.0).await?;
            stream.write_all(b"000ehost:devices-l").await?;
            let mut answer = Vec::new();
            stream.take(1 << 20).read_to_end(&mut answer).await.map(|_| answer)
        };
        let problem = match timeout(ANSWER, ask).await {
            Ok(Ok(answer)) if answer.starts_with(b"OKAY") => {
                let rows = String::from_utf8_lossy(answer.get(8..).unwrap_or_default());
                return Ok(Some(rows.lines().filter_map(Listed::parse).collect()));
            }
            Ok(Err(error)) if error.kind() == std::io::ErrorKind::ConnectionRefused && self.0.ip().is_loopback() => {
                return Ok(None);
            }
            Ok(Ok(_)) => "answers, but not as adb does".into(),
            Ok(Err(error)) => format!("cannot be reached: {error}"),
            Err(_) => "does not answer".into(),
        };
        Err(Error::new(format!("The adb server at {} {problem}.", self.0))
            .next("Check that address. A remote server runs as `adb -a nodaemon server`; `adb kill-server` resets a local one."))
    }

    /// It is left running, as by every other tool that shares it. A call's `env` has no say, or it could name a program.
    pub async fn start(self) -> Result<()> {
        let mut command = Command::new(program()?);
        command.args(["-L", &format!("tcp:{}", self.0.port()), "start-server"]);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut command = tokio::process::Command::from(command);
        match timeout(ms(15_000), command.kill_on_drop(true).status()).await {
            Ok(Ok(status)) if status.success() => Ok(()),
            _ => Err(Error::new("The adb server did not start.").next("Run `adb start-server` to see why.")),
        }
    }
}

/// Hosts with a window of their own pass no PATH of the user's, so the SDK's usual places are tried too.
pub fn program() -> Result<PathBuf> {
    let named = ["ANDROID_HOME", "ANDROID_SDK_ROOT"].into_iter().filter_map(crate::config::variable);
    let usual = ["Library/Android/sdk", "Android/Sdk", "AppData/Local/Android/Sdk"];
    let sdks = named.map(PathBuf::from).chain(usual.iter().filter_map(|sdk| Some(dirs::home_dir()?.join(sdk))));
    let mut paths = std::iter::once("adb".into()).chain(sdks.map(|sdk| sdk.join("platform-tools/adb")));
    paths.find_map(|path: PathBuf| which::which(path).ok()).ok_or_else(|| {
        Error::new("No adb server is running, and adb was not found.").next(
            "Install it (`apt install adb`, `brew install android-platform-tools`, `winget install Google.PlatformTools`), or set ANDROID_HOME.",
        )
    })
}

impl Listed {
    fn parse(row: &str) -> Option<Self> {
        let row = format!("{} ", row.replace('\t', " "));
        let states = STATES.into_iter().filter_map(|state| Some((row.find(&format!(" {state} "))?, state)));
        let (at, state) = states.min()?;
        let model = row[at..].split(' ').find_map(|word| word.strip_prefix("model:"));
        Some(Self { serial: row[..at].trim().to_owned(), state, model: model.map(|model| model.replace('_', " ")) })
    }

    pub fn describe(&self) -> String {
        let model = self.model.as_ref().map(|model| format!(" {}", quote(model))).unwrap_or_default();
        let state = if self.state == "device" { String::new() } else { format!(" ({})", self.state) };
        format!("android:{}{model}{state}", clean(&self.serial))
    }
}

/// The error for a device in any state but `device`.
pub fn unready(state: &str) -> Error {
    let (cause, next) = match state {
        "unauthorized" | "authorizing" => (
            "is unauthorized",
            "Unlock it, and accept its prompt to allow USB debugging. If none shows, plug it in again.",
        ),
        "no permissions" => (
            "may not be opened by this user",
            "Add a udev rule for it (`apt install android-sdk-platform-tools-common`), and plug it in again.",
        ),
        "offline" | "connecting" => {
            ("is offline", "Wait for it to boot, plug it in again, or run `adb reconnect offline`.")
        }
        _ => ("is not running Android", "Restart it with `adb reboot`."),
    };
    Error::new(format!("The device {cause}.")).next(next)
}

/// The device with the serial `wanted`, or else the only one.
pub fn choose(devices: &[Listed], wanted: Option<&str>) -> Result<String> {
    let all = || devices.iter().map(Listed::describe).collect::<Vec<_>>().join(", ");
    let mut fitting: Vec<&Listed> =
        devices.iter().filter(|device| wanted.is_none_or(|serial| device.serial == serial)).collect();
    // adb remembers a network device that has gone, as offline.
    if fitting.iter().any(|device| device.state == "device") {
        fitting.retain(|device| device.state != "offline");
    }
    match (fitting.as_slice(), wanted) {
        ([only], _) if only.state == "device" => Ok(only.serial.clone()),
        ([only], _) => Err(unready(only.state)),
        ([], _) if devices.is_empty() => Err(Error::new("No Android device is connected.")
            .next("Start an emulator (`emulator -avd <name>`), or plug in a phone with USB debugging turned on.")),
        ([], Some(serial)) => Err(Error::new(format!("No device has the serial {}.", quote(serial)))
            .next(format!("Pass one of these as `target`: {}.", all()))),
        _ => Err(Error::new("Several Android devices are connected.")
            .next(format!("Set ANDROID_SERIAL, or pass one of these as `target`: {}.", all()))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_rows_spoil_no_others() {
        let rows = "R58M no permissions (user in plugdev group; are your udev rules wrong?); see [x] usb:1-2 transport_id:1\n\
            adb-1A (2)._adb-tls-connect._tcp device product:p model:Pixel_8 device:d transport_id:2\n\
            10.0.0.9:5555          offline\n\n";
        let devices: Vec<Listed> = rows.lines().filter_map(Listed::parse).collect();
        let described: Vec<String> = devices.iter().map(Listed::describe).collect();
        let expected = [
            "android:R58M (no permissions)",
            "android:adb-1A (2)._adb-tls-connect._tcp \"Pixel 8\"",
            "android:10.0.0.9:5555 (offline)",
        ];
        assert_eq!(described, expected);
        assert_eq!(choose(&devices[1..], None).unwrap(), devices[1].serial);
        assert!(choose(&devices, Some("R58M")).unwrap_err().to_string().contains("udev"));
    }
}
